//! Products of vectors and matrices, and the transpose.

use super::{Entry, Grid, scalar_result};
use crate::lineage::{Operation, Shape};
use crate::vecmath;
use striate::{Result, prelude::*};

/// An item for each entry. Neighbouring items read neighbouring entries of `b`, and the same one of `a`.
#[kernel]
fn product<T: Number>(t: Thread, inner: usize, a: &[T], b: &[T], out: &mut T) {
    let mut sum = T::ZERO;
    for k in 0..inner {
        sum += a[t.y() * inner + k] * b[k * t.width() + t.x()];
    }
    *out = sum;
}

/// A block for each row, so that neighbouring threads read neighbouring entries.
#[kernel(block = 32)]
fn row_dots<T: Number>(b: Block, matrix: &[T], x: &[T], out: &mut [T]) {
    let (first, mut sum, mut done) = (b.index() * x.len(), T::ZERO, 0);
    while done < x.len() {
        let column = done + b.thread();
        if column < x.len() {
            sum += matrix[first + column] * x[column];
        }
        done += b.size();
    }
    let sum = b.reduce(sum, |p, q| p + q);
    if b.thread() == 0 {
        out[b.index()] = sum;
    }
}

#[kernel]
fn transposed<T: Number>(t: Thread, x: &[T], out: &mut T) {
    *out = x[t.x() * t.height() + t.y()];
}

pub fn dot<T: Entry>(a: &Grid<T>, b: &Grid<T>) -> Result<T> {
    scalar_result(&a.trace(Operation::Dot, Some(b))?, || vecmath::dot(a.device(), &a.view(), &b.view()))
}

pub fn outer<T: Entry>(a: &Grid<T>, b: &Grid<T>) -> Result<Grid<T>> {
    let (device, extent) = (a.device(), [b.shape().len(), a.shape().len()]);
    let write = |out: &mut Buffer<T>| product::over(extent).launch(device, 1, &a.view(), &b.view(), out);
    Grid::computed(a.trace(Operation::Outer, Some(b))?, device, write)
}

pub fn matmul<T: Entry>(a: &Grid<T>, b: &Grid<T>) -> Result<Grid<T>> {
    let (device, (inner, columns)) = (a.device(), b.shape().sides());
    let rows = if let Shape::Matrix(rows, _) = a.shape() { rows } else { 1 };
    Grid::computed(a.trace(Operation::Matmul, Some(b))?, device, |out| match b.shape() {
        Shape::Vector(_) => row_dots::blocks(rows).launch(device, &a.view(), &b.view(), out),
        _ => product::over([columns, rows]).launch(device, inner, &a.view(), &b.view(), out),
    })
}

pub fn transpose<T: Entry>(x: &Grid<T>) -> Result<Grid<T>> {
    let (device, (rows, columns)) = (x.device(), x.shape().sides());
    let write = |out: &mut Buffer<T>| transposed::over([rows, columns]).launch(device, &x.view(), out);
    Grid::computed(x.trace(Operation::Transpose, None)?, device, write)
}
