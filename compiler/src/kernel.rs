//! A function that is ready for the back ends, and what a launch needs to know about it.

use crate::ir::*;
use crate::passes;
use nanoserde::{DeBin, SerBin};

/// The tile shape that a kernel's author asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, SerBin, DeBin)]
pub struct Tuning {
    /// Threads in a block.
    pub block: Option<u32>,
    /// Items for each thread.
    pub items: Option<u32>,
}

/// The optional GPU features that a kernel uses.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Needs {
    /// `f64`.
    pub f64: bool,
    /// `i64` or `u64`.
    pub int64: bool,
}

/// A verified function in the form that [`passes::close`] gives.
#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub struct Kernel {
    function: Function,
    tuning: Tuning,
}

impl Kernel {
    /// Closes a function from the front end. An error is a bug in the compiler.
    pub fn new(function: &Function, tuning: Tuning) -> Result<Self, String> {
        function.verify()?;
        let function = passes::close(function);
        function.verify()?;
        Ok(Self { function, tuning })
    }

    /// The closed function.
    pub fn function(&self) -> &Function {
        &self.function
    }

    /// The tile shape that its author asked for.
    pub fn tuning(&self) -> Tuning {
        self.tuning
    }

    /// Whether any item could fault.
    pub fn can_fault(&self) -> bool {
        !self.function.sites.is_empty()
    }

    /// Whether it has a loop, so that an item's cost is unknown.
    pub fn has_loop(&self) -> bool {
        contains(&self.function.body, &|stmt| matches!(stmt, Stmt::Loop(..)))
    }

    /// How many statements it has: a rough measure of an item's cost, loops aside.
    pub fn size(&self) -> usize {
        let mut size = 0;
        walk(&self.function.body, &mut |_| size += 1);
        size
    }

    /// Whether it asks `Thread` one of these.
    pub fn asks(&self, queries: &[Query]) -> bool {
        self.function.computes(|op| matches!(op, Op::Thread(query) if queries.contains(query)))
    }

    /// Whether it can depend on what this buffer held before the launch.
    pub fn reads(&self, param: ParamId) -> bool {
        self.function.computes(
            |op| matches!(op, Op::Param(read) | Op::Load(Place::Element(read, _)) if *read == param),
        )
    }

    /// The optional GPU features that it uses.
    pub fn needs(&self) -> Needs {
        let function = &self.function;
        let uses = |ty: Scalar| {
            function.params.iter().any(|param| param.ty == ty)
                || contains(
                    &function.body,
                    &|stmt| matches!(stmt, Stmt::Let(value) if function[*value].ty == ty),
                )
        };
        Needs { f64: uses(Scalar::F64), int64: uses(Scalar::I64) || uses(Scalar::U64) }
    }
}
