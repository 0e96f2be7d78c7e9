//! Dot products of the four bytes in a word, which GPUs have an instruction for.

/// The sum of the products of the four `i8`s in each word. It cannot overflow.
///
/// ```
/// let [a, b] = [[1, -2, 3, -128], [4, 5, 6, -128]].map(|bytes| u32::from_le_bytes(bytes.map(i8::cast_unsigned)));
/// assert_eq!(striate::dot4_i8(a, b), 4 - 10 + 18 + 16384);
/// ```
#[inline]
pub fn dot4_i8(a: u32, b: u32) -> i32 {
    let product = |(a, b): (u8, u8)| i32::from(a.cast_signed()) * i32::from(b.cast_signed());
    a.to_le_bytes().into_iter().zip(b.to_le_bytes()).map(product).sum()
}

/// The same for `u8`s.
#[inline]
pub fn dot4_u8(a: u32, b: u32) -> u32 {
    a.to_le_bytes().into_iter().zip(b.to_le_bytes()).map(|(a, b)| u32::from(a) * u32::from(b)).sum()
}
