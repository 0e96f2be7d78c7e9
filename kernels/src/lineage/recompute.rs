//! Runs a lineage again.

use super::{Binary, Lineage, Operation, Shape};
use crate::array::{Array, Entry, Formula, Grid, Matrix, Vector, products};
use crate::nary::{self, Term};
use std::collections::HashMap;
use striate::{Device, Error, Result};

/// An input or a result of [`Lineage::recompute`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Value<T: Entry> {
    /// A number.
    Scalar(T),
    /// A vector.
    Vector(Vector<T>),
    /// A matrix.
    Matrix(Matrix<T>),
}

impl<T: Entry> Value<T> {
    /// Its numbers, row by row.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        match self {
            Self::Scalar(number) => Ok(vec![*number]),
            Self::Vector(vector) => vector.to_vec(),
            Self::Matrix(matrix) => matrix.to_vec(),
        }
    }
}

impl<T: Entry, const N: usize> From<Array<T, N>> for Value<T> {
    fn from(array: Array<T, N>) -> Self {
        Self::of(array.into_grid())
    }
}

impl<T: Entry, const N: usize> From<&Array<T, N>> for Value<T> {
    fn from(array: &Array<T, N>) -> Self {
        array.clone().into()
    }
}

impl<T: Entry> Value<T> {
    fn of(grid: Grid<T>) -> Self {
        match grid.shape() {
            Shape::Vector(_) => Self::Vector(Array::of(grid)),
            _ => Self::Matrix(Array::of(grid)),
        }
    }
}

impl Lineage {
    /// Computes the value again on a device, from arrays there with the names and shapes of its inputs.
    ///
    /// The device need not be the first one, but the type must. Names that it does not use are ignored.
    pub fn recompute<T: Entry>(&self, device: &Device, inputs: &[(&str, Value<T>)]) -> Result<Value<T>> {
        if self.kind() != T::KIND {
            let (own, asked) = (self.kind().name(), T::KIND.name());
            return Err(Error::invalid_argument(format!("the lineage is of `{own}`, not of `{asked}`")));
        }
        let (steps, named) =
            (self.steps(), HashMap::from_iter(inputs.iter().map(|(name, value)| (*name, value))));
        let (mut uses, mut values) = (vec![0; steps.len()], Vec::<Option<Formula<T>>>::new());
        steps.iter().flat_map(|(_, inputs)| inputs).for_each(|&input| uses[input] += 1);
        for (place, (step, inputs)) in steps.iter().enumerate() {
            // A value is dropped at its last use.
            let operands = inputs.iter().filter_map(|&input| {
                uses[input] -= 1;
                if uses[input] == 0 { values[input].take() } else { values[input].clone() }
            });
            let value = apply(device, step, &Vec::from_iter(operands), &named)?;
            // What is used once stays lazy, and fuses with its user.
            values.push(Some(if uses[place] > 1 && value.number().is_none() {
                value.eval()?.into()
            } else {
                value
            }));
        }
        let result = values.pop().flatten().expect("the last step is the result, which nothing has used");
        result.number().map_or_else(|| result.eval().map(Value::of), |number| Ok(Value::Scalar(number)))
    }
}

fn input<T: Entry>(device: &Device, name: &str, shape: Shape, value: Option<&Value<T>>) -> Result<Grid<T>> {
    let grid = match value {
        Some(Value::Vector(vector)) => vector.grid(),
        Some(Value::Matrix(matrix)) => matrix.grid(),
        _ => return Err(Error::invalid_argument(format!("the lineage needs {shape} named `{name}`"))),
    };
    if grid.shape() != shape {
        let found = grid.shape();
        return Err(Error::length_mismatch(format!("`{name}` is {found}, but the lineage needs {shape}")));
    }
    grid.require_on(device, name)?;
    grid.clone().named(name)
}

/// One step. Its operands suit it, since no lineage is made otherwise.
fn apply<T: Entry>(
    device: &Device,
    step: &Lineage,
    operands: &[Formula<T>],
    named: &HashMap<&str, &Value<T>>,
) -> Result<Formula<T>> {
    let array = |place: usize| operands[place].eval();
    let term = |operand: &Formula<T>| {
        operand.number().map_or_else(|| operand.eval().map(Term::Array), |number| Ok(Term::Number(number)))
    };
    let grid = match *step.step() {
        Operation::Scalar(bits) => return Formula::scalar(T::cast_from(f64::from_bits(bits))),
        Operation::Unary(unary) => {
            return operands[0].unary(unary, unary.needs_floats().then_some(T::FUNCTIONS));
        }
        Operation::Binary(binary) => {
            return operands[0].binary(binary, &operands[1], (binary == Binary::Pow).then_some(T::FUNCTIONS));
        }
        Operation::Max => return Formula::scalar(array(0)?.max()?),
        Operation::Min => return Formula::scalar(array(0)?.min()?),
        Operation::Sum => return Formula::scalar(array(0)?.sum()?),
        Operation::Dot => return Formula::scalar(products::dot(&array(0)?, &array(1)?)?),
        Operation::Nary(operation) => {
            match nary::apply(operation, &operands.iter().map(term).collect::<Result<Vec<_>>>()?, device)? {
                Term::Number(number) => return Formula::scalar(number),
                Term::Array(grid) => grid,
            }
        }
        Operation::Input(ref name, shape) => input(device, name, shape, named.get(&**name).copied())?,
        Operation::Fill(shape) => Grid::filled(device, shape, operands[0].number().unwrap_or(T::ZERO))?,
        Operation::Part(start, shape) => array(0)?.part(start, shape)?,
        Operation::Write(start) => {
            let mut whole = array(0)?;
            whole.write(start, &array(1)?).map(|()| whole)?
        }
        Operation::Outer => products::outer(&array(0)?, &array(1)?)?,
        Operation::Matmul => products::matmul(&array(0)?, &array(1)?)?,
        Operation::Transpose => products::transpose(&array(0)?)?,
    };
    Ok(grid.into())
}
