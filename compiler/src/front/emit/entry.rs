//! The outermost function: where its arguments come from, and where its results go.

use super::calls::Callable;
use super::printing::Log;
use super::runs::{Base, Len, Owner, Run};
use super::*;
use crate::front::Variant;
use crate::front::bundle::Bundle;
use crate::ir::{Function, Param, ParamId, ParamKind};
use crate::limits::{MOST_BY_VALUE, MOST_SCALARS};
use crate::passes::waiting::SharedWrites;

/// Builds a function with `body`, which gives the values of its results.
fn build<'a>(
    instance: &'a Instance,
    watching: bool,
    body: impl FnOnce(&mut Emitter<'a>) -> Flow<Vec<Value>>,
) -> Result<Function, Refusal> {
    let mut builder = Builder::new(instance.template.name().to_owned(), Vec::new());
    builder.watching = watching;
    builder.set_threads(
        instance.tuning().block.filter(|_| instance.template.signature().params.contains(&Ty::Block)),
    );
    let mut emitter = Emitter {
        builder,
        frames: Vec::new(),
        current: 0,
        span: Span::default(),
        depth: 0,
        calls: 0,
        copied: HashSet::new(),
        changed: HashSet::new(),
        reference_vars: Vec::new(),
        borrowed: Vec::new(),
        shared_slices: 0,
        derives: Derives::new(),
        cooperation: Default::default(),
        log: Log::Unused,
        is_quoting: true,
    };
    let results =
        emitter.enter(instance, instance.template.entry, instance.template.own_types()).and_then(|_| {
            emitter.move_to(emitter.tree().span);
            body(&mut emitter)
        });
    let Emitter { mut builder, cooperation, .. } = emitter;
    let keep = |value: Value| {
        let var = builder.var(builder.ty(value));
        builder.store(Place::Var(var), value);
        var
    };
    let results = match results {
        Ok(values) => values.into_iter().map(keep).collect(),
        Err(Halt::Diverged) => Vec::new(),
        Err(Halt::Refused(refusal)) => return Err(refusal),
    };
    let mut function = builder.finish(results);
    cooperation.require_sound(&mut function).map(|()| function)
}

/// A kernel. Each `&mut T` is held in variables, read at the start and written back at the end, so back
/// ends can move whole vectors, and an output that every path overwrites is never read.
pub fn kernel(instance: &Instance, watching: bool, is_quoting: bool) -> Result<Function, Refusal> {
    build(instance, watching, |emitter| {
        emitter.is_quoting = is_quoting;
        // The macro's instance stands for all, so that what builds also launches.
        emitter.cooperation.shared_writes = instance.functions.is_none().then_some(SharedWrites::All);
        let tree = emitter.tree();
        let mut args = Vec::new();
        let mut outputs = Vec::new();
        for ((name, _), ty) in tree.params.iter().zip(&tree.signature.params) {
            args.push(match ty {
                Ty::Thread | Ty::Block => Operand::UNIT,
                _ if Bundle::is_parameter(ty, &instance.template.library) => {
                    emitter.bundle(name, ty, true)?
                }
                Ty::Function(params, result) => {
                    let position = args.iter().filter(|arg| matches!(arg, Operand::Function(_))).count();
                    Operand::Function(emitter.function_parameter(name, position, params, result)?)
                }
                Ty::Ref(target) | Ty::Mut(target) => {
                    emitter.buffer(name, target, matches!(ty, Ty::Mut(_)), &mut outputs)?
                }
                _ => emitter.by_value(name, emitter.form(ty))?,
            });
        }
        for arg in &mut args {
            if let Operand::Function(Callable::Given(position, captures, _)) = arg {
                let given =
                    instance.functions.iter().flatten().nth(*position).ok_or_else(|| emitter.invalid())?;
                emitter.borrow_buffers(given, captures)?;
            }
        }
        emitter.call_entry(args)?;
        for (places, variables) in outputs {
            let value = emitter.view(variables)?;
            emitter.write(&places, &value)?;
        }
        Ok(Vec::new())
    })
}

/// A function value, on its own.
pub fn function_value(instance: &Instance) -> Result<Function, Refusal> {
    let mut result_types = Vec::new();
    let mut function = build(instance, false, |emitter| {
        emitter.log = Log::Missing;
        let signature = &emitter.tree().signature;
        let mut captures = emitter.by_value("captures", emitter.form(&instance.template.captures().0))?;
        let (caller, [arguments, result]) =
            emitter.signature("caller", ParamKind::Caller, &signature.params[1..], &signature.result)?;
        result_types = result.leaves();
        emitter.borrow_buffers(instance, &mut captures)?;
        let Operand::Tuple(args) = emitter.passed(caller, &arguments)? else { return Err(emitter.invalid()) };
        let result = emitter.call_entry([vec![captures], args].concat())?;
        emitter.stored_scalars(result)
    })?;
    // One that always faults has results all the same.
    for leaf in result_types.into_iter().skip(function.results.len()) {
        function.results.push(crate::ir::Var(function.vars.len() as u32));
        function.vars.push(leaf.ty.stored());
    }
    Ok(function)
}

/// What the generic types of an open instance must derive.
pub fn derives(instance: &Instance) -> Vec<(u8, String)> {
    let mut derives = Derives::new();
    // Any refusal is reported when the code itself is built.
    let _ = build(instance, true, |emitter| {
        let args = emitter.tree().signature.params.iter().map(|ty| emitter.any(ty)).collect::<Flow<_>>()?;
        let called = emitter.call_entry(args);
        derives = std::mem::take(&mut emitter.derives);
        called.map(|_| Vec::new())
    });
    derives.into_iter().collect()
}

/// Builds a helper's code for arguments of which nothing is known, to find what it cannot do.
#[cfg(feature = "syntax")]
pub fn trial(instance: &Instance) -> Result<(), Refusal> {
    let tried = build(instance, false, |emitter| {
        emitter.log = Log::Tried;
        let params = &emitter.tree().signature.params;
        // Whether a loop moves on may be up to a closure, and here each gives zeros.
        let takes_closure = params.iter().any(|ty| ty.has(&|part| matches!(part, Ty::Function(..))));
        emitter.cooperation.shared_writes = (!takes_closure).then_some(SharedWrites::Atomics);
        let args = params.iter().map(|ty| emitter.any(ty)).collect::<Flow<_>>()?;
        emitter.call_entry(args).map(|_| Vec::new())
    });
    tried.map(drop)
}

/// The scalars that a function of no parameters gives, if they come down to constants.
#[cfg(feature = "syntax")]
pub fn constant(instance: &Instance) -> Option<Vec<Const>> {
    let mut direct = None;
    let function = build(instance, false, |emitter| {
        let scalars = emitter.call_entry(Vec::new()).and_then(|value| emitter.scalars(value))?;
        direct = scalars.iter().map(|&scalar| emitter.builder.function().constant(scalar)).collect();
        Ok(scalars)
    });
    direct.or_else(|| {
        let function =
            crate::passes::optimize(function.ok().filter(|function| !function.results.is_empty())?);
        let value = |stmt: &Stmt| {
            if let Stmt::Store(Place::Var(var), value) = *stmt {
                Some((var, function.constant(value)?))
            } else {
                None
            }
        };
        let values: HashMap<_, _> = function.body.iter().map(value).collect::<Option<_>>()?;
        function.results.iter().map(|var| values.get(var).copied()).collect()
    })
}

impl Emitter<'_> {
    fn call_entry(&mut self, args: Vec<Operand>) -> Flow<Operand> {
        let instance = self.frame().instance;
        self.call_in(instance, instance.template.entry, instance.template.own_types(), args)
    }

    /// Adds a parameter, and gives the places of its value or of this item's element.
    fn own_places(&mut self, name: &str, kind: ParamKind, form: Form) -> Flow<Operand> {
        if kind == ParamKind::Value && form.scalars() > Some(MOST_BY_VALUE) {
            let problem =
                format!("`{name}` has more than {MOST_BY_VALUE} numbers, which is too many to pass by value");
            return Err(self.refuse(problem, "take a slice"));
        }
        let stored = if kind.is_buffer() { form.spaced() } else { form.clone() };
        let param = self.builder.param(Param::new(name, kind, stored));
        let start = self.builder.int(Scalar::U32, 0);
        Ok(self.in_memory(param, None, start, &form))
    }

    pub(super) fn by_value(&mut self, name: &str, form: Form) -> Flow<Operand> {
        let places = self.own_places(name, ParamKind::Value, form)?;
        Ok(self.read(places)?.owned_as(Owner::Frozen))
    }

    pub(super) fn slice(&mut self, name: &str, element: &Ty, mutable: bool) -> Flow<Operand> {
        self.slice_of(name, element, self.form(element), mutable)
    }

    /// Adds a parameter for each buffer that a function value borrows, and those to its captures.
    fn borrow_buffers(&mut self, function: &Instance, captures: &mut Operand) -> Flow<()> {
        let Operand::Tuple(captures) = captures else { return Err(self.invalid()) };
        for (name, element) in function.template.captures().1 {
            self.borrowed.push(ParamId(self.builder.function().params.len() as u32));
            let form = function.template.library.form(element, &function.generics);
            captures.push(self.slice_of(name, element, form, false)?);
        }
        Ok(())
    }

    fn slice_of(&mut self, name: &str, element: &Ty, form: Form, mutable: bool) -> Flow<Operand> {
        let kind = if mutable { ParamKind::SliceMut } else { ParamKind::Slice };
        if form.scalars() > Some(MOST_SCALARS) {
            let problem = format!("an element of a slice cannot have more than {MOST_SCALARS} numbers");
            return Err(self.refuse(problem, "take a slice of the numbers, and work out their indices"));
        }
        let (kind, stored) = if let Ty::Atomic(ty) = *element {
            (ParamKind::SliceMut, Form::Scalar(ty))
        } else {
            (kind, form.spaced())
        };
        let param = self.builder.param(Param::new(name, kind, stored));
        let start = self.builder.int(Scalar::Usize, 0);
        let len = Len::Value(self.builder.value(Op::Len(param), Scalar::Usize));
        Ok(Operand::Run(Run {
            base: Base::Buffer(param),
            start,
            len,
            element: form.into(),
            owner: Owner::Variable,
        })
        .reference())
    }

    fn buffer(
        &mut self,
        name: &str,
        target: &Ty,
        mutable: bool,
        outputs: &mut Vec<(Operand, Operand)>,
    ) -> Flow<Operand> {
        if let Ty::Slice(element) = target {
            return self.slice(name, element, mutable);
        }
        let form = self.form(target);
        let is_copied = form.is_copied();
        let places =
            self.own_places(name, if mutable { ParamKind::ItemMut } else { ParamKind::Item }, form)?;
        let value = self.read(places.clone())?;
        if !mutable {
            return self.share(value, is_copied);
        }
        let variables = self.addressable(value)?;
        outputs.push((places, variables.clone()));
        Ok(variables.reference())
    }

    /// Adds a parameter whose form is a function's arguments and result.
    fn signature(
        &mut self,
        name: &str,
        kind: ParamKind,
        params: &[Ty],
        result: &Ty,
    ) -> Flow<(ParamId, [Form; 2])> {
        let forms = [Form::tuple(params.iter().map(|ty| self.form(ty))), self.form(result)];
        if forms.iter().any(|form| form.scalars().is_none()) {
            let problem = "a function value cannot yet take or give an array of generic length";
            return Err(self.refuse(problem, "call it for each element"));
        } else if forms.iter().any(|form| form.scalars() > Some(MOST_BY_VALUE)) {
            return Err(self.refuse(
                format_args!("a function value can take or give at most {MOST_BY_VALUE} numbers"),
                "call it for each element",
            ));
        }
        Ok((self.builder.param(Param::new(name, kind, Form::tuple(forms.clone()))), forms))
    }

    fn function_parameter(
        &mut self,
        name: &str,
        position: usize,
        params: &[Ty],
        result: &Ty,
    ) -> Flow<Callable> {
        let Some(functions) = &self.frame().instance.functions else {
            let (param, [_, result]) = self.signature(name, ParamKind::Function, params, result)?;
            return Ok(Callable::Open(param, result));
        };
        let Some(Instance { template, generics, .. }) = functions.get(position) else {
            return self.by_value(name, Form::tuple([])).map(|_| Callable::Zeros(self.form(result)));
        };
        let captures = self.by_value(name, template.library.form(&template.captures().0, generics))?;
        Ok(Callable::Given(position, Box::new(captures), self.form(result)))
    }

    /// An argument of a type, of which nothing else is known.
    fn any(&mut self, ty: &Ty) -> Flow<Operand> {
        let form = self.form(ty);
        match ty {
            // Nothing can be said of these until they are given.
            Ty::Object(..) => Err(Halt::Diverged),
            Ty::Array(element, _) | Ty::Slice(element) if !self.form(element).is_plain() => {
                Err(Halt::Diverged)
            }
            Ty::Ref(target) if matches!(**target, Ty::Atomic(_)) => {
                let slice = self.slice("", target, false).and_then(|slice| self.follow(slice))?;
                self.nth(&slice, 0).map(Operand::reference)
            }
            _ if form.is_plain() => self.allocate(&form).and_then(|places| self.view(places)),
            Ty::Ref(target) | Ty::Mut(target) => match &**target {
                Ty::Slice(element) if self.form(element).is_plain() => {
                    self.slice("", element, matches!(ty, Ty::Mut(_)))
                }
                text if text.as_standard("str").is_some() => self.slice("", &Ty::Scalar(Scalar::U8), false),
                _ => self.any(target).and_then(|target| self.addressable(target)).map(Operand::reference),
            },
            Ty::Tuple(fields) => {
                fields.iter().map(|field| self.any(field)).collect::<Flow<_>>().map(Operand::Tuple)
            }
            Ty::Named(id, arguments) => {
                let library = &self.frame().instance.template.library;
                let tag = library.variants(*id).and_then(|variants| Variant::tag(variants, 0));
                let parts = tag
                    .map(|tag| Ty::Scalar(tag.value.ty))
                    .into_iter()
                    .chain(library.contents(*id, arguments));
                self.any(&library.normalize(&Ty::Tuple(parts.collect())))
            }
            Ty::Function(_, result) => Ok(Operand::Function(Callable::Zeros(self.form(result)))),
            _ => self.allocate(&form),
        }
    }
}
