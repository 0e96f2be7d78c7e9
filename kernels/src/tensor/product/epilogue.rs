//! What is done to a product's sums as they are written.

use super::{Factor, Product, Sizes, Tensor};
use striate::{Result, prelude::*};

/// What a sum is multiplied by, and what is added to it.
pub struct Epilogue<'a, S: Number> {
    pub scale: S,
    bias: Option<Tensor<S>>,
    residual: Option<Tensor<S>>,
    /// What a kernel takes for a term that is left out: none of the device's memory.
    nothing: View<'a, S>,
}

/// What the function of an entry is given. `place` is the entry's among all of the result's.
#[kernel]
pub fn shifted<S: Number>(
    sum: S,
    scale: S,
    (bias, column): (&[S], u32),
    (residual, place): (&[S], u32),
) -> S {
    let mut entry = sum * scale;
    if !bias.is_empty() {
        entry += bias[column as usize];
    }
    if !residual.is_empty() {
        entry += residual[place as usize];
    }
    entry
}

#[kernel]
fn finish<S: Number, R: Number>(
    t: Thread,
    scale: S,
    f: impl Fn(S) -> R,
    bias: &[S],
    residual: &[S],
    sum: &S,
    out: &mut R,
) {
    *out = f(shifted(*sum, scale, (bias, t.x() as u32), (residual, t.index() as u32)));
}

impl<'a, S: Number> Epilogue<'a, S> {
    pub fn of<T: Factor<Sum = S>>(product: &Product<'a, T>) -> Result<Self> {
        Ok(Self {
            scale: product.scale,
            bias: product.bias.map(Tensor::contiguous).transpose()?,
            residual: product.residual.map(Tensor::contiguous).transpose()?,
            nothing: product.left.buffer.slice(..0)?.cast()?,
        })
    }

    /// The bias and the residual.
    pub fn terms(&self) -> Result<(View<'_, S>, View<'_, S>)> {
        let [bias, residual] =
            [&self.bias, &self.residual].map(|term| term.as_ref().map_or(Ok(self.nothing), Tensor::span));
        Ok((bias?, residual?))
    }

    /// Runs it by itself, on sums that a kernel has left.
    pub fn apply<R: Number>(
        &self,
        sizes: Sizes,
        sums: &Buffer<S>,
        f: impl Op<(S,), R>,
        out: &mut ViewMut<'_, R>,
    ) -> Result<()> {
        let each_entry = finish::over([sizes.columns as usize, sums.len() / sizes.columns as usize]);
        let (bias, residual) = &self.terms()?;
        each_entry.launch(sums.device(), self.scale, f, bias, residual, sums, out)
    }
}
