//! The lines that the kit's runner reads: a tag and its fields, with tabs between. The programs in `peers/` print them too.

/// What a launch does, by which its rate is measured.
#[derive(Clone, Copy)]
pub enum Work {
    /// The bytes that it must move to and from memory.
    Bytes(usize),
    /// Its floating-point operations.
    Operations(usize),
    /// No one number describes it.
    Other,
}

/// One side's result in a case.
#[derive(Clone, Copy)]
pub struct Timing {
    /// The least time of a launch.
    pub seconds: f64,
    /// The [`checksum`] of the output after one launch, or zero if the two sides have been compared already.
    pub checksum: u64,
}

/// The sum of the words, each times one more than the remainder of its place by 3.
pub fn checksum(words: impl IntoIterator<Item = u32>) -> u64 {
    words.into_iter().zip(0..).map(|(word, place)| u64::from(word) * (place % 3 + 1)).sum()
}

pub fn device(name: &str, is_gpu: bool) {
    println!("@device\t{name}\t{}", if is_gpu { "gpu" } else { "other" });
}

pub fn cases(names: &[&str]) {
    names.iter().for_each(|name| println!("@case\t{name}"));
}

/// Striate's result on buffers of `len` elements.
pub fn row(Timing { seconds, checksum }: Timing, len: usize, work: Work) {
    let (bytes, operations) = match work {
        Work::Bytes(bytes) => (bytes, 0),
        Work::Operations(operations) => (0, operations),
        Work::Other => (0, 0),
    };
    println!("@row\t{seconds}\t{checksum}\t{len}\t{bytes}\t{operations}");
}

pub fn peer(name: &str, Timing { seconds, checksum }: Timing) {
    println!("@peer\t{name}\t{seconds}\t{checksum}");
}
