//! The generator's state: the features that a program drew, and the names in scope.

use crate::cursors::Cursor;
use crate::types::{Type, U32};
use fastrand::Rng;

/// A part of the language. A program draws only a few, so that each is used densely and a failure is short.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Feature {
    Arrays,
    /// Barriers under conditions and in loops, and early returns around them.
    Barriers,
    Cells,
    Closures,
    Collectives,
    Constants,
    Enums,
    Faults,
    Floats,
    GenericHelpers,
    GenericKernel,
    Halves,
    /// References that are pointed elsewhere, `dyn`s, ranges as values and the like.
    Handles,
    Helpers,
    /// Iterators and closures that keep a state.
    Iterators,
    /// Indices and counts near 2³².
    Large,
    /// Loops that would not end without a value that a faulting thread loses.
    LostValues,
    Methods,
    /// A buffer of tuples, enums or padded structs.
    MixedCells,
    Narrow,
    Ops,
    Options,
    References,
    SharedMemory,
    SharedStores,
    Sizes,
    Slices,
    Structs,
    Traits,
    Tuples,
    Values,
    /// Enums with fields, and `Result`.
    Variants,
    Wide,
}

impl Feature {
    /// Any of these makes the kernel a block kernel.
    pub const OF_BLOCKS: [Self; 4] =
        [Self::Barriers, Self::Collectives, Self::LostValues, Self::SharedMemory];

    /// Those that make the most code.
    pub const LENGTHY: [Self; 5] =
        [Self::Handles, Self::Iterators, Self::MixedCells, Self::Traits, Self::Variants];

    /// Those that any kernel may draw.
    #[rustfmt::skip]
    pub const GENERAL: [Self; 29] = {
        use Feature::*;
        [
            Arrays, Cells, Closures, Constants, Enums, Faults, Floats, GenericHelpers, GenericKernel, Halves,
            Handles, Helpers, Iterators, Large, Methods, MixedCells, Narrow, Ops, Options, References, SharedStores,
            Sizes, Slices, Structs, Traits, Tuples, Values, Variants, Wide,
        ]
    };
}

/// A variable, or any other text that stands for a value.
#[derive(Clone)]
pub struct Variable {
    pub text: String,
    pub ty: Type,
    pub mutable: bool,
}

/// A function, method, operator or closure.
#[derive(Clone, PartialEq)]
pub struct Callee {
    /// A call, with `$0`, `$1` and so on for the arguments.
    pub template: String,
    pub parameters: Vec<Type>,
    /// With none, it changes its first argument.
    pub result: Option<Type>,
}

/// What the function being written can see.
#[derive(Clone, Default)]
pub struct Scope {
    pub variables: Vec<Variable>,
    pub callees: Vec<Callee>,
    pub cursors: Vec<Cursor>,
    pub types: Vec<Type>,
    /// The labels of the enclosing loops.
    pub loops: Vec<String>,
    /// What it returns.
    pub result: Option<Type>,
    /// Whether it has the kernel's parameters.
    pub in_kernel: bool,
    /// The label to break to in place of a return, since a barrier follows.
    pub exit: Option<String>,
    /// The `u32`s that are the same in all threads of a block.
    pub agreed: Vec<String>,
    /// The labels of the enclosing loops that those threads run together.
    pub agreed_loops: Vec<String>,
}

/// Writes one program.
pub struct Generator {
    pub random: Rng,
    pub features: Vec<Feature>,
    /// Whether it leaves out what wgpu need not do as Rust does: division, `sqrt`, `mul_add` and subnormal numbers.
    pub portable_floats: bool,
    /// Whether the kernel gets SIMD code.
    pub has_gangs: bool,
    pub scope: Scope,
    /// What has been defined and still awaits its first call.
    pub uncalled: Vec<Callee>,
    /// The statements that the function being written may still have.
    pub fuel: u32,
    pub names: u32,
}

impl Generator {
    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    pub fn one_in(&mut self, chances: u32) -> bool {
        self.random.u32(..chances) == 0
    }

    /// Whether to leave out a guard here.
    pub fn dares(&mut self) -> bool {
        self.has(Feature::Faults) && self.one_in(3)
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    pub fn type_that(&mut self, fits: impl Fn(&Type) -> bool) -> Option<Type> {
        self.random.choice(Vec::from_iter(self.scope.types.iter().filter(|ty| fits(ty)))).cloned()
    }

    pub fn any_type(&mut self) -> Type {
        self.type_that(|_| true).unwrap_or(U32)
    }

    pub fn variable_that(&mut self, fits: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let fitting = Vec::from_iter(self.scope.variables.iter().filter(|variable| fits(variable)));
        self.random.choice(fitting).cloned()
    }

    pub fn callee_that(&mut self, fits: impl Fn(&Callee) -> bool) -> Option<Callee> {
        self.random.choice(Vec::from_iter(self.scope.callees.iter().filter(|callee| fits(callee)))).cloned()
    }

    pub fn name(&mut self, kind: &str) -> String {
        self.names += 1;
        format!("{kind}{}", self.names)
    }

    pub fn declare(&mut self, text: &str, ty: &Type, mutable: bool) {
        match ty {
            Type::Function(argument, result) => {
                self.define(format!("{text}($0)"), vec![(**argument).clone()], Some((**result).clone()));
            }
            _ => self.scope.variables.push(Variable { text: text.into(), ty: ty.clone(), mutable }),
        }
    }

    /// Declares a variable that cannot change, and gives its new name.
    pub fn bind(&mut self, ty: &Type) -> String {
        let name = self.name("x");
        self.declare(&name, ty, false);
        name
    }

    pub fn define(&mut self, template: String, parameters: Vec<Type>, result: Option<Type>) {
        let callee = Callee { template, parameters, result };
        self.scope.callees.push(callee.clone());
        self.uncalled.push(callee);
    }

    /// Forgets afterwards what `write` declares.
    pub fn nested<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let written = write(self);
        self.scope = outer;
        written
    }
}
