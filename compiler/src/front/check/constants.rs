//! Constants, and what else comes from outside a function.
//!
//! The checker works out the value of a `#[kernel]` constant where it can. Of any other, it infers the
//! type and leaves the value to rustc. What an `op!` captures is found and typed in the same way.

use super::*;
use crate::Tuning;
use crate::back::rust::rust_type;
use crate::front::emit;
use quote::ToTokens;
use syn::Expr as Written;

/// The most scalars that a constant may have.
const MOST_SCALARS: u64 = 1 << 14;

/// What an expression may take from outside.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Reach {
    /// The host's constants.
    #[default]
    Constants,
    /// Those, and variables.
    Variables,
    /// Only values that the checker has. It gives up on any other.
    Values,
    /// The same, but it asks for the others.
    ImportedValues,
}

/// An expression that rustc evaluates.
pub(super) struct Outside {
    written: Written,
    /// What stands for it: a host constant, or the variable of a capture.
    pub expr: Expr,
}

/// Whether a path is written as a constant's is.
pub(super) fn is_capitalised(path: &syn::Path) -> bool {
    path.segments.last().is_some_and(|last| {
        last.ident.unraw().to_string().trim_start_matches('_').starts_with(char::is_uppercase)
    })
}

impl Checker<'_, '_> {
    pub(super) fn define_constant(&mut self, item: &syn::ItemConst) -> Result<Item> {
        let ty = self.written_out(&item.ty)?;
        // A `usize` has the attribute so as to be a length, which needs its value.
        let reach =
            if ty == Ty::USIZE && self.unit.is_single() { Reach::ImportedValues } else { Reach::Values };
        match self.evaluate(&item.expr, &ty, reach) {
            Err(stop @ Stop::Import(_))
                if reach == Reach::ImportedValues
                    && matches!(&stop, Stop::Import(path) if is_capitalised(path)) =>
            {
                Err(stop)
            }
            value => Ok(Item::Constant(ty, value.ok().flatten())),
        }
    }

    /// A `const` item in a body, as a `let`.
    pub(super) fn local_constant(&mut self, item: &syn::ItemConst) -> Result<Expr> {
        refusal::attributes(&item.attrs)?;
        let (ty, span) = (self.written_out(&item.ty)?, Span::of(&item.ident));
        let known = self.evaluate(&item.expr, &ty, Reach::Values).ok().flatten();
        let value = match &known {
            Some(scalars) => Expr::new(Kind::Const(scalars.clone()), ty, span),
            None => self.expr_as(&item.expr, &ty)?,
        };
        let (step, held) = self.hold(value, Binding::Move);
        self.scope.push((item.ident.unraw(), held.id));
        self.local_constants.extend(known.map(|scalars| (held.id, scalars)));
        Ok(step)
    }

    /// The scalars of a constant expression, if they can be worked out.
    fn evaluate(&mut self, written: &Written, ty: &Ty, reach: Reach) -> Result<Option<Vec<Const>>> {
        let (context, id) =
            (Context { generics: Vec::new(), ..self.context.clone() }, self.unit.id.child("a constant"));
        let mut inner = Checker::new(self.unit, context, self.span);
        (inner.reach, inner.depth) = (reach, self.depth);
        let mut steps = Vec::new();
        for (name, local) in &self.scope {
            if let Some((_, scalars)) = self.local_constants.iter().find(|(known, _)| known == local) {
                let (step, held) = inner.hold(
                    Expr::new(Kind::Const(scalars.clone()), self.locals[local.0].ty.clone(), self.span),
                    Binding::Move,
                );
                inner.scope.push((name.clone(), held.id));
                inner.local_constants.push((held.id, scalars.clone()));
                steps.push(step);
            }
        }
        let signature =
            Signature { generics: Vec::new(), owner: None, params: Vec::new(), result: ty.clone() };
        let tree = inner.function(String::new(), signature, [].iter(), |inner, _| {
            Ok(Expr::sequence(steps, inner.expr(written)?))
        })?;
        self.unit.add(id, tree, written.to_token_stream())?;
        let scalars = emit::constant(&self.unit.template(id, Tuning::default()).open());
        self.unit.library.functions.remove(&id);
        // rustc has to agree to the bit, and need not for a NaN.
        Ok(scalars.filter(|all| {
            !all.iter()
                .any(|scalar| !scalar.ty.is_integer() && scalar.ty.is_number() && scalar.float().is_nan())
        }))
    }

    /// An array's length, or another const generic argument.
    pub(super) fn const_argument(&mut self, written: &Written, ty: Scalar) -> Result<Ty> {
        let value = match expressions::bare(written) {
            Written::Infer(_) => return Ok(self.unknown()),
            Written::Lit(syn::ExprLit { lit: syn::Lit::Int(number), .. }) => number.base10_parse().ok(),
            Written::Path(name) if self.generic(&name.path).is_some() => return self.named(&name.path),
            Written::Block(block) if matches!(&block.block.stmts[..], [syn::Stmt::Expr(_, None)]) => {
                let [syn::Stmt::Expr(inner, _)] = &block.block.stmts[..] else {
                    return Err(Stop::Invalid(self.span));
                };
                return self.const_argument(inner, ty);
            }
            _ => self
                .evaluate(written, &Ty::Scalar(ty), Reach::ImportedValues)?
                .and_then(|scalars| Some(scalars.first()?.bits)),
        };
        value.map(Ty::Const).ok_or_else(|| unknown_value(written))
    }

    /// The value of a path that names no variable and nothing within a type.
    pub(super) fn constant(&mut self, written: &syn::ExprPath) -> Result<Expr> {
        let (path, span) = (&written.path, Span::of(written));
        let ty = match self.unit.known(path)? {
            Some(Item::Constant(ty, Some(scalars))) => {
                self.uses.extend(ty.named());
                if scalars.iter().any(|scalar| {
                    scalar.ty.is_size()
                        && Const::from_int(scalar.ty.stored(), scalar.int()).int() != scalar.int()
                }) {
                    return Err(refuse(
                        written,
                        "this does not fit a kernel's `usize` or `isize`, which have 32 bits",
                        "use `u64` or `i64`",
                    ));
                }
                return Ok(Expr::new(Kind::Const(scalars), ty, span));
            }
            Some(Item::Constant(ty, None)) => Some(ty),
            Some(Item::Type(..)) => return Ok(Expr::new(Kind::Tuple(Vec::new()), self.named(path)?, span)),
            Some(Item::Function(_)) => return Err(function_as_value(written)),
            None => None,
        };
        match self.reach {
            Reach::ImportedValues if ty.is_none() && is_capitalised(path) => Err(Stop::Import(path.clone())),
            Reach::ImportedValues | Reach::Values => Err(unknown_value(written)),
            Reach::Constants if !is_capitalised(path) && ty.is_none() => {
                // A misspelt variable, which rustc will report, or a function.
                Err(if path.get_ident().is_some() { Stop::Invalid(span) } else { function_as_value(written) })
            }
            _ => Ok(self.take_from_outside(
                Written::Path(written.clone()),
                ty.clone(),
                ty.is_none() && !is_capitalised(path),
            )),
        }
    }

    fn take_from_outside(&mut self, written: Written, ty: Option<Ty>, is_capture: bool) -> Expr {
        let (text, span) = (written.to_token_stream().to_string(), Span::of(&written));
        if let Some(known) =
            self.outside.iter().find(|known| known.written.to_token_stream().to_string() == text)
        {
            return Expr { span, ..known.expr.clone() };
        }
        let ty = ty.unwrap_or_else(|| self.unknown());
        let expr = if is_capture {
            self.temporary(ty, span).expr()
        } else {
            Expr::new(Kind::Host(self.unit.id.child(&text)), ty, span)
        };
        self.outside.push(Outside { written, expr: expr.clone() });
        expr
    }

    /// Whether an expression is a variable from outside, or a field of one.
    fn is_captured(&self, written: &Written) -> bool {
        match expressions::bare(written) {
            Written::Field(field) => self.is_captured(&field.base),
            Written::Path(name) => {
                let is_free = name.path.get_ident().is_some() && self.local(&name.path).is_none();
                self.reach == Reach::Variables && is_free && !is_capitalised(&name.path)
            }
            _ => false,
        }
    }

    /// `settings.scale`, captured on its own, as a closure would.
    pub(super) fn captured_field(&mut self, written: &syn::ExprField) -> Option<Expr> {
        self.is_captured(&written.base)
            .then(|| self.take_from_outside(Written::Field(written.clone()), None, true))
    }

    /// `written as ty`, if rustc can evaluate it. The cast then fixes a type that nothing else may.
    pub(super) fn outside_cast(
        &mut self,
        written: &Written,
        ty: Scalar,
        is_written: bool,
    ) -> Result<Option<Expr>> {
        let is_capture = self.is_captured(written);
        let can_reach = matches!(self.reach, Reach::Constants | Reach::Variables) && !ty.is_generic();
        // An overloaded shift may take a count of any type.
        let may_be_overloaded = !is_written
            && self
                .unit
                .library
                .types
                .values()
                .any(|def| def.members.iter().any(|(name, _)| name.starts_with("Sh")));
        if !can_reach
            || may_be_overloaded
            || !(is_capture || self.host_names(written)?.is_some_and(|names| names > 0))
        {
            return Ok(None);
        }
        let target = rust_type(ty);
        Ok(Some(self.take_from_outside(
            syn::parse_quote!((#written) as #target),
            Some(Ty::Scalar(ty)),
            is_capture,
        )))
    }

    /// How many of the host's constants an expression names, if it has nothing else but literals and operators.
    fn host_names(&mut self, written: &Written) -> Result<Option<usize>> {
        Ok(match expressions::bare(written) {
            Written::Lit(_) => Some(0),
            Written::Unary(unary) => self.host_names(&unary.expr)?,
            Written::Binary(binary) => match self.host_names(&binary.right)? {
                Some(right) => self.host_names(&binary.left)?.map(|left| left + right),
                None => None,
            },
            Written::Path(name)
                if is_capitalised(&name.path)
                    && !paths::has_owner(name)
                    && self.local(&name.path).is_none() =>
            {
                let is_host =
                    self.generic(&name.path).is_none() && paths::standard_constant(&name.path).is_none();
                (is_host && self.unit.known(&name.path)?.is_none()).then_some(1)
            }
            _ => None,
        })
    }

    /// The constant whose type this is, if nothing has said what that is yet.
    pub(super) fn open_constant(&self, ty: &Ty) -> Option<syn::Path> {
        self.open_outside(ty).and_then(|outside| match (&outside.expr.kind, &outside.written) {
            (Kind::Host(_), Written::Path(name)) => Some(name.path.clone()),
            _ => None,
        })
    }

    fn open_outside(&self, ty: &Ty) -> Option<&Outside> {
        let is_it =
            |outside: &&Outside| self.inference.shallow(&outside.expr.ty) == self.inference.shallow(ty);
        self.outside.iter().find(is_it).filter(|_| self.inference.class(ty).is_some())
    }

    /// Stops if a type that is needed now is that of something from outside.
    pub(super) fn require_known(&self, ty: &Ty) -> Result<()> {
        self.open_outside(ty).map_or(Ok(()), |outside| Err(outside.untyped()))
    }

    /// A mistake may be the checker's own, if it took a constant for a number because of an operator.
    pub(super) fn unless_doubtful(&self, stop: Stop) -> Stop {
        let has_operators = self
            .unit
            .library
            .types
            .values()
            .any(|def| def.members.iter().any(|(name, _)| name.starts_with("Mul")));
        let is_about_types = matches!(&stop, Stop::Invalid(_))
            || matches!(&stop, Stop::Refused(error) if error.to_string().contains("`impl "));
        self.doubtful
            .last()
            .filter(|_| has_operators && is_about_types)
            .map_or(stop, |path| Stop::Import(path.clone()))
    }

    /// Records the host's constants, now that their types are known.
    pub(super) fn settle_constants(&mut self) -> Result<()> {
        for outside @ Outside { written, expr } in &self.outside {
            if !self.inference.is_fixed(&expr.ty) {
                return Err(outside.untyped());
            }
            let ty = self.inference.finish(&expr.ty);
            let form = self.unit.library.form(&ty, &[]);
            let Kind::Host(id) = expr.kind else {
                if launchable::is_data(&ty) {
                    continue;
                }
                return Err(refuse(
                    written,
                    "`op!` can capture only values, not references or functions",
                    "copy the value to a variable, or pass it as a parameter",
                ));
            };
            let scalars = form
                .scalars()
                .filter(|scalars| *scalars <= MOST_SCALARS && !form.is_generic() && launchable::is_data(&ty));
            let scalars = scalars.ok_or_else(|| {
                let problem = format!(
                    "a constant in a kernel can have up to {MOST_SCALARS} numbers, and no references"
                );
                refuse(written, problem, "make it an array, or pass it as a slice parameter")
            })?;
            self.uses.extend(ty.named().into_iter().chain([id]));
            if self.unit.library.constants.insert(id, scalars as u32).is_none() {
                self.unit.assumptions.hosts.push((id, written.clone(), ty));
            }
        }
        Ok(())
    }

    /// The expression of each capture, and its variable.
    pub(super) fn captures(&self) -> Vec<(Written, LocalId)> {
        let capture = |Outside { written, expr }: &Outside| {
            if let Kind::Local(local) = expr.kind { Some((written.clone(), local)) } else { None }
        };
        self.outside.iter().filter_map(capture).collect()
    }
}

impl Outside {
    fn untyped(&self) -> Stop {
        match (&self.expr.kind, &self.written) {
            (Kind::Host(_), Written::Path(name)) => Stop::Import(name.path.clone()),
            (_, written) => {
                let name = written.to_token_stream().to_string().replace(' ', "");
                refuse(
                    written,
                    format_args!("`op!` cannot tell the type of `{name}` from its use"),
                    format_args!("start the closure with `let value: Type = {name};`"),
                )
            }
        }
    }
}

fn unknown_value(written: impl ToTokens) -> Stop {
    refuse(
        written,
        "a kernel needs this value when it is compiled, and cannot work it out",
        "make it of literals, operators and `#[kernel]` constants",
    )
}

fn function_as_value(written: &syn::ExprPath) -> Stop {
    not_yet(written, "a function's name as a value here", "write a closure that calls it")
}
