//! Resolves names and infers types, turning syn's items into typed trees.

mod assumptions;
mod atomics;
mod bounds;
mod build;
mod built_in;
mod calls;
mod closures;
mod coercions;
mod constants;
mod consumers;
mod control;
mod cooperation;
mod declaration_site;
mod declarations;
mod derives;
mod enums;
mod expansions;
mod expressions;
mod formatting;
mod functions;
mod glam;
mod iterators;
mod launchable;
mod linking;
mod macro_rules;
mod macros;
mod matching;
mod members;
mod methods;
mod neighbours;
mod obligations;
mod operators;
mod outside;
mod paths;
mod patterns;
mod placeholders;
mod ranges;
mod refusal;
mod runtime_items;
mod scanner;
mod scopes;
mod shapes;
mod signature;
mod slices;
mod standard_types;
mod structs;
mod twin;
mod types;
mod unit;
mod widths;

pub use super::bundle::{Bundle, is_data};
pub use assumptions::Assumptions;
pub use declaration_site::DeclarationSite;
pub use declarations::is_kernel;
pub use derives::DERIVABLE;
pub use launchable::require_launchable;
pub use refusal::Stop;
pub use twin::field_witness;
pub use types::function_bound;
pub use unit::{FunctionValue, Import, Need, OtherUnits, Unit, import_name};

use super::infer::{Class, Inference};
use super::tree::*;
use super::{Generic, GenericKind, Id, Item, Predicate, Signature, Span, Ty};
use crate::ir::{Const, Scalar};
use control::Exit;
use outside::Outside;
use refusal::{Problems, Result, not_yet, refuse, refuse_at};
use signature::Context;
use syn::ext::IdentExt;
use twin::Twin;

/// Checks one function, or reads the types of one item.
struct Checker<'u, 'a> {
    unit: &'u mut Unit<'a>,
    context: Context<'a>,
    /// The function's id, and its name.
    id: Id,
    span: Span,
    inference: Inference,
    locals: Vec<Local>,
    closures: Vec<Closure>,
    /// The variables in scope, innermost last.
    scope: Vec<(syn::Ident, LocalId)>,
    /// The values of those that are the body's own `const` items.
    local_constants: Vec<(LocalId, Vec<Const>)>,
    /// What can be left from here, innermost last.
    exits: Vec<Exit>,
    /// The host's constants and the captured variables that it uses.
    outside: Vec<Outside>,
    /// What may come from outside.
    reach: outside::Reach,
    /// Constants that an operator made numbers of, though it may be overloaded for their real type.
    doubtful: Vec<syn::Path>,
    /// Types that must turn out to derive a trait, so that its meaning is known.
    derived: Vec<(Ty, &'static str, Span)>,
    /// The bounds in force, with all that they imply.
    assumed: Vec<Predicate>,
    /// The bounds of what it calls, while their types are being inferred; and those that no `impl` meets.
    pending: Vec<(Predicate, Span)>,
    unmet: Vec<(Predicate, Span)>,
    /// The functions, macros and `use`s of the blocks that it is in, innermost last.
    nested: Vec<(String, scopes::Nested)>,
    expansions: expansions::Expansions,
    /// What gives it the constants of the function that it is in.
    prologue: Vec<Expr>,
    /// Where the syntax was found, if it is a neighbour's.
    elsewhere: Option<neighbours::Site>,
    /// What is wrong with the statements so far.
    problems: Problems,
    /// Whether the current syntax is a parameter's type, and whether it is a struct or an enum.
    is_in_parameter: bool,
    is_in_type: bool,
    /// A `ref mut` in one of its patterns, and whether it calls an `Index` or a `Deref`.
    ref_mut: Option<Span>,
    overloads_places: bool,
    /// Whether it has an expression of a 128-bit type.
    has_wide: bool,
    /// The variables that it has named so far, each as often as it has.
    named: Vec<LocalId>,
    /// What rustc is to confirm of its calls.
    twin: Twin,
    /// Whether the current syntax is as the user wrote it.
    is_written: bool,
    /// Whether it is a constant that the checker works out, and so is in no twin.
    is_constant: bool,
    /// Whether a name in the current pattern can be a constant's.
    refutable: bool,
    uses: Vec<Id>,
    targets: usize,
    depth: usize,
}

/// A variable that the checker made for its own use.
struct Temporary {
    id: LocalId,
    ty: Ty,
    span: Span,
}

impl Temporary {
    fn expr(&self) -> Expr {
        Expr::new(Kind::Local(self.id), self.ty.clone(), self.span)
    }
}

impl<'u, 'a> Checker<'u, 'a> {
    fn new(unit: &'u mut Unit<'a>, context: Context<'a>, span: Span) -> Self {
        Self {
            id: unit.id,
            assumed: unit.library.elaborate(&context.bounds),
            unit,
            context,
            span,
            inference: Inference::default(),
            locals: Vec::new(),
            closures: Vec::new(),
            scope: Vec::new(),
            local_constants: Vec::new(),
            exits: Vec::new(),
            outside: Vec::new(),
            reach: outside::Reach::default(),
            doubtful: Vec::new(),
            derived: Vec::new(),
            pending: Vec::new(),
            unmet: Vec::new(),
            nested: Vec::new(),
            expansions: Default::default(),
            prologue: Vec::new(),
            elsewhere: None,
            problems: Problems::default(),
            is_in_parameter: false,
            is_in_type: false,
            ref_mut: None,
            overloads_places: false,
            has_wide: false,
            named: Vec::new(),
            twin: Twin::default(),
            is_written: true,
            is_constant: false,
            refutable: false,
            uses: Vec::new(),
            targets: 0,
            depth: 0,
        }
    }

    /// Checks a body whose parameters have these patterns, and gives the whole tree and its twin.
    fn function<'p>(
        mut self,
        name: String,
        signature: Signature,
        patterns: impl Iterator<Item = &'p syn::Pat>,
        body: impl FnOnce(&mut Self, &Ty) -> Result<Expr>,
    ) -> Result<(Tree, Twin)> {
        let params = self.parameters(patterns, &signature.params)?;
        let body = self.function_body(&signature.result, |checker| body(checker, &signature.result));
        let body = self.outcome(body)?;
        let prologue = std::mem::take(&mut self.prologue);
        let body = if prologue.is_empty() { body } else { Expr::sequence(prologue, body) };
        self.finish(name, signature, params, body)
    }

    /// A body that has been checked, or all that is wrong with it.
    fn outcome(&mut self, body: Result<Expr>) -> Result<Expr> {
        let mut problems = std::mem::take(&mut self.problems);
        match body.and_then(|body| self.settle_bounds().map(|()| body)) {
            Ok(body) => problems.report().map(|()| body),
            Err(stop) => {
                let stop = if matches!(stop, Stop::Invalid(_)) {
                    self.require_met().err().unwrap_or(stop)
                } else {
                    stop
                };
                problems.add(self.unless_doubtful(stop))?;
                Err(problems.report().err().unwrap_or(Stop::Invalid(self.span)))
            }
        }
    }

    fn parameters<'p>(
        &mut self,
        patterns: impl Iterator<Item = &'p syn::Pat>,
        types: &[Ty],
    ) -> Result<Vec<(String, Pattern)>> {
        let parameter = |(position, (pattern, ty))| {
            let name = patterns::sole_name(pattern)
                .map_or(format!("arg{position}"), |name| name.unraw().to_string());
            Ok((name, self.irrefutable(pattern, ty)?))
        };
        patterns.zip(types).enumerate().map(parameter).collect()
    }

    fn finish(
        mut self,
        name: String,
        signature: Signature,
        params: Vec<(String, Pattern)>,
        body: Expr,
    ) -> Result<(Tree, Twin)> {
        self.settle_constants()?;
        self.settle_methods()?;
        let derives = self.settle_derives()?;
        if let Some(span) = self.ref_mut.filter(|_| self.overloads_places) {
            return Err(refuse_at(
                span,
                "a kernel cannot yet have `ref mut` in a function that indexes or dereferences a struct",
                "match on `&mut` of the value",
            ));
        }
        self.settle_wide();
        let Self { span, locals, closures, inference, mut uses, twin, .. } = self;
        uses.extend(signature.named());
        // The methods of numbers give these.
        uses.extend(["Option", "Ordering"].map(super::standard::id));
        uses.sort();
        uses.dedup();
        let tree = Tree {
            name,
            span,
            files: Vec::new(),
            fast_math: false,
            signature,
            params,
            body,
            locals,
            closures,
            inference,
            importer: None,
            uses,
            derives,
        };
        Ok((tree, twin))
    }

    fn target(&mut self) -> Target {
        self.targets += 1;
        Target(self.targets)
    }

    fn temporary(&mut self, ty: Ty, span: Span) -> Temporary {
        self.locals.push(Local { ty: ty.clone(), mutable: false, is_named: false, span });
        Temporary { id: LocalId(self.locals.len() - 1), ty, span }
    }

    /// A statement that evaluates an expression once, and the variable that then stands for it.
    fn hold(&mut self, value: Expr, binding: Binding) -> (Expr, Temporary) {
        let held = self.temporary(value.ty.clone(), value.span);
        (Expr::bind(Pattern::Bind(held.id, binding), value), held)
    }

    /// Checks what a method stands for, written in Rust. There the operands are `__a`, `__b` and `__c`,
    /// each evaluated once; the first is not read.
    fn desugar(
        &mut self,
        operands: Vec<Expr>,
        meaning: proc_macro2::TokenStream,
        span: Span,
    ) -> Result<Expr> {
        let outer = self.scope.len();
        let mut steps = Vec::new();
        for (operand, name) in operands.into_iter().zip(["__a", "__b", "__c"]) {
            let (step, held) =
                self.hold(operand, if steps.is_empty() { Binding::Alias } else { Binding::Move });
            self.scope.push((syn::Ident::new(name, span.token()), held.id));
            steps.push(step);
        }
        let was_written = std::mem::replace(&mut self.is_written, false);
        let value = self.expr(&syn::parse2(refusal::placed_at(meaning, span)).map_err(Stop::Refused)?)?;
        self.is_written = was_written;
        self.scope.truncate(outer);
        Ok(Expr::sequence(steps, value))
    }

    fn unknown(&mut self) -> Ty {
        self.inference.fresh(Class::Any)
    }

    fn unify(&mut self, a: &Ty, b: &Ty, span: Span) -> Result<()> {
        if self.inference.unify(a, b) { Ok(()) } else { Err(Stop::Invalid(span)) }
    }

    /// `*expr`, or `expr` again if it is no reference.
    fn deref(&self, expr: Expr) -> Expr {
        match self.inference.shallow(&expr.ty) {
            Ty::Ref(to) | Ty::Mut(to) => {
                Expr { ty: (**to).clone(), span: expr.span, kind: Kind::Deref(Box::new(expr)) }
            }
            _ => expr,
        }
    }

    /// What is behind all of an expression's references.
    fn peel(&self, expr: Expr) -> Expr {
        (0..self.indirection(&expr.ty)).fold(expr, |expr, _| self.deref(expr))
    }

    /// How many references a type is behind.
    fn indirection(&self, ty: &Ty) -> usize {
        match self.inference.shallow(ty) {
            Ty::Ref(to) | Ty::Mut(to) => 1 + self.indirection(to),
            _ => 0,
        }
    }

    /// What is behind all of a type's references.
    fn behind(&self, ty: &Ty) -> Ty {
        match self.inference.shallow(ty) {
            Ty::Ref(to) | Ty::Mut(to) => self.behind(to),
            other => self.inference.resolve(other),
        }
    }

    /// The struct or enum behind all of a type's references.
    fn named_behind(&self, ty: &Ty) -> Option<Id> {
        match self.inference.shallow(ty) {
            Ty::Ref(to) | Ty::Mut(to) => self.named_behind(to),
            Ty::Named(id, _) => Some(*id),
            _ => None,
        }
    }
}
