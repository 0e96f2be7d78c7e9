//! The naga module around one item's code: the bindings and the fault recorder.

use super::body::{Body, Expr};
use super::floats::Strictness;
use super::item;
use super::matrices::Matrices;
use super::vectors::{Moved, vector_of};
use crate::Kernel;
use crate::back::bindings::{Bindings, Storage, is_atomic, shared_unit, unit};
use crate::back::layout::{Field, Layout};
use crate::back::vectors::{Alignment, OwnBuffer, OwnElements, has_vector_elements};
use crate::ir::{Array, Function, MatrixUnits, Op, ParamId, Scalar, Stmt, contains};
use crate::passes::gpu::lower::{Target, lower};
use naga::{BinaryOperator::*, Expression, GlobalVariable, Handle, Span, Statement, Type, TypeInner};
use std::collections::HashMap;

pub(super) fn build(kernel: &Kernel, bindings: &Bindings) -> naga::Module {
    let mut shader = Shader::new(Layout::shader(kernel, bindings), bindings);
    let target =
        Target::Shader { fast_math: kernel.has_fast_math(), has_coordinates: bindings.patch.is_some() };
    let lowered = |units| lower(kernel.function(), target, (!bindings.subgroups).then_some(1), units);
    let cooperative = bindings.matrix_side.and_then(|side| {
        let function = lowered(Some(MatrixUnits::Cooperative));
        Matrices::of(&function, side).map(|matrices| (function, matrices))
    });
    let (function, matrices) = cooperative.unwrap_or_else(|| (lowered(None), Matrices::default()));
    let is_known = bindings.alignment != Alignment::Unknown && bindings.patch.is_none();
    let own = is_known.then(|| OwnElements::in_shader(kernel)).flatten();
    for storage in &bindings.storage {
        let param = storage.params[0];
        match own.as_ref().and_then(|own| own.find(param)) {
            Some(buffer) => shader.bind_own(&function, buffer, storage.writable),
            None => {
                let is_aligned = bindings.alignment == Alignment::Aligned;
                shader.bind(&function, storage, is_aligned && has_vector_elements(kernel.function(), param));
            }
        }
    }
    let faults = bindings.has_record(kernel).then(|| shader.add_fault_recorder(function.quoted_words()));
    let item = item::function(&mut shader, &function, matrices, Strictness::of(kernel, bindings), bindings);
    let item = shader.module.functions.append(item, Span::UNDEFINED);
    shader.add_entry_point(item, bindings, faults.filter(|_| bindings.workarounds.guards_loops));
    shader.module
}

pub(super) fn naga_scalar(ty: Scalar) -> naga::Scalar {
    let kind = match ty {
        Scalar::Bool => naga::ScalarKind::Bool,
        _ if ty.is_float() => naga::ScalarKind::Float,
        _ if ty.is_signed() => naga::ScalarKind::Sint,
        _ => naga::ScalarKind::Uint,
    };
    naga::Scalar { kind, width: ty.bytes() as u8 }
}

/// Where a shader finds a buffer.
#[derive(Clone)]
pub(super) struct Bound {
    /// Its binding, or its windows in order.
    pub globals: Vec<Handle<GlobalVariable>>,
    /// The elements in a window.
    pub window: u32,
    /// What each is an array of.
    pub unit: Scalar,
    /// Whether those are in vectors of four.
    pub is_in_vectors: bool,
}

pub(super) struct Shader {
    pub module: naga::Module,
    pub layout: Layout,
    arguments: Handle<GlobalVariable>,
    pub buffers: HashMap<ParamId, Bound>,
    /// The buffers that the entry point moves for the items, if any.
    pub moved: Vec<Moved>,
    /// A function of the site, the item, the detail and the words that are quoted.
    pub record_fault: Option<Handle<naga::Function>>,
    /// The binding of the fault records.
    pub faults: Option<Handle<GlobalVariable>>,
    pub private_tables: bool,
}

impl Shader {
    fn new(layout: Layout, &Bindings { immediate, private_tables, .. }: &Bindings) -> Self {
        let mut module = naga::Module::default();
        let members = layout.slots.iter().map(|slot| naga::StructMember {
            name: Some(slot.name.replace('.', "_")),
            ty: add_type(&mut module, None, TypeInner::Scalar(naga_scalar(slot.ty))),
            binding: None,
            offset: slot.offset,
        });
        let alignment = layout.slots.iter().map(|slot| slot.ty.bytes()).fold(4, u32::max);
        let inner = TypeInner::Struct {
            members: members.collect(),
            span: layout.bytes().next_multiple_of(alignment),
        };
        let ty = add_type(&mut module, Some("Arguments"), inner);
        let space = if immediate { naga::AddressSpace::Immediate } else { naga::AddressSpace::Uniform };
        let arguments = add_global(&mut module, "arguments", space, ty);
        Self {
            module,
            layout,
            arguments,
            buffers: HashMap::new(),
            moved: Vec::new(),
            record_fault: None,
            faults: None,
            private_tables,
        }
    }

    pub fn ty(&mut self, ty: Scalar) -> Handle<Type> {
        add_type(&mut self.module, None, TypeInner::Scalar(naga_scalar(ty)))
    }

    /// The type of two words.
    pub fn pair_type(&mut self) -> Handle<Type> {
        add_type(
            &mut self.module,
            None,
            TypeInner::Vector { size: naga::VectorSize::Bi, scalar: naga::Scalar::U32 },
        )
    }

    /// The type of what `atomicCompareExchangeWeak` gives.
    pub fn exchange_type(&mut self, ty: Scalar) -> Handle<Type> {
        self.module.generate_predeclared_type(naga::PredeclaredType::AtomicCompareExchangeWeakResult(
            naga_scalar(ty),
        ))
    }

    pub fn array_type(&mut self, element: Scalar, len: u64, is_atomic: bool) -> Handle<Type> {
        let base = if is_atomic { TypeInner::Atomic } else { TypeInner::Scalar }(naga_scalar(element));
        self.array_of(base, element.bytes(), len)
    }

    pub fn array_of(&mut self, element: TypeInner, stride: u32, len: u64) -> Handle<Type> {
        let base = add_type(&mut self.module, None, element);
        let len = std::num::NonZeroU32::new(len as u32).unwrap_or(std::num::NonZeroU32::MIN);
        add_type(
            &mut self.module,
            None,
            TypeInner::Array { base, size: naga::ArraySize::Constant(len), stride },
        )
    }

    /// Adds an array that a workgroup shares.
    pub fn shared(&mut self, name: &str, ty: Handle<Type>) -> Handle<GlobalVariable> {
        add_global(&mut self.module, name, naga::AddressSpace::WorkGroup, ty)
    }

    /// Adds a table, and gives its value or, if tables are private, a pointer to it. It holds bits, since not every float
    /// can be written as a literal.
    pub fn table(&mut self, name: String, Array { ty, table, .. }: &Array) -> Expression {
        let bits = self.array_type(ty.with_sign(false), table.len() as u64, false);
        let wide = ty.bits() == 64;
        let expressions = &mut self.module.global_expressions;
        let components = table.iter().filter_map(|entry| {
            let Op::Const(entry) = *entry else { return None };
            let literal = if wide { naga::Literal::U64(entry) } else { naga::Literal::U32(entry as u32) };
            Some(expressions.append(Expression::Literal(literal), Span::UNDEFINED))
        });
        let contents = Expression::Compose { ty: bits, components: components.collect() };
        let init = expressions.append(contents, Span::UNDEFINED);
        if !self.private_tables {
            let constant = naga::Constant { name: Some(name), ty: bits, init };
            return Expression::Constant(self.module.constants.append(constant, Span::UNDEFINED));
        }
        let table = add_global(&mut self.module, &name, naga::AddressSpace::Private, bits);
        self.module.global_variables[table].init = Some(init);
        Expression::GlobalVariable(table)
    }

    /// Their type, if the entry point reads all the arguments once and passes them on. Many would not stay in registers.
    pub fn passed_arguments(&self) -> Option<Handle<Type>> {
        const MOST_PASSED: usize = 32;
        (self.layout.slots.len() <= MOST_PASSED).then_some(self.module.global_variables[self.arguments].ty)
    }

    /// Reads them, if so.
    pub fn read_arguments(&self, body: &mut Body) {
        if self.passed_arguments().is_some() {
            let pointer = body.expr(Expression::GlobalVariable(self.arguments));
            let all = body.load(pointer);
            body.name(all, "given".into());
            body.given = Some(all);
        }
    }

    /// One of the uniform arguments.
    pub fn argument(&self, body: &mut Body, field: Field) -> Expr {
        if let Some(base) = body.given {
            return body.expr(Expression::AccessIndex { base, index: self.layout.position(field) as u32 });
        }
        let base = body.expr(Expression::GlobalVariable(self.arguments));
        let pointer = body.expr(Expression::AccessIndex { base, index: self.layout.position(field) as u32 });
        body.load(pointer)
    }

    fn bind_own(&mut self, function: &Function, buffer: OwnBuffer, writable: bool) {
        let OwnBuffer { param, ty, .. } = buffer;
        let name = &function[param].name;
        let global = self.storage(name, vector_of(ty), 4 * ty.bytes(), writable);
        self.buffers.insert(param, Bound { globals: vec![global], window: 0, unit: ty, is_in_vectors: true });
        let promoted = self.ty(ty.promoted());
        let element =
            add_global(&mut self.module, &format!("own_{name}"), naga::AddressSpace::Private, promoted);
        self.moved.push(Moved { buffer, is_slice: function[param].kind.is_slice(), element });
    }

    fn bind(
        &mut self,
        function: &Function,
        Storage { params, writable, window }: &Storage,
        in_vectors: bool,
    ) {
        let first = &function[params[0]];
        let (name, unit) = match (params.len(), window) {
            (1, None) => (first.name.clone(), unit(function, params[0])),
            (1, Some(window)) => {
                (format!("{}_window{}", first.name, window.number), unit(function, params[0]))
            }
            _ => (format!("{}_and_others", first.name), shared_unit(function, params[0])),
        };
        // Whoever writes a narrow number shares its word with the neighbours.
        let writes_narrow = |stmt: &Stmt| {
            let Stmt::Store(place, _) = stmt else { return false };
            place.in_param().is_some_and(|(to, part)| params.contains(&to) && part.ty.bits() < 32)
        };
        let is_in_vectors = in_vectors && unit.bits() == 32;
        let (element, stride) = if is_in_vectors {
            (vector_of(unit), 4 * unit.bytes())
        } else if contains(&function.body, &writes_narrow) || params.iter().any(|&it| is_atomic(function, it))
        {
            (TypeInner::Atomic(naga_scalar(unit)), unit.bytes())
        } else {
            (TypeInner::Scalar(naga_scalar(unit)), unit.bytes())
        };
        let global = self.storage(&name, element, stride, *writable);
        let window = window.map_or(0, |window| window.elements);
        for &param in params {
            self.buffers
                .entry(param)
                .or_insert(Bound { globals: Vec::new(), window, unit, is_in_vectors })
                .globals
                .push(global);
        }
    }

    fn storage(
        &mut self,
        name: &str,
        element: TypeInner,
        stride: u32,
        writable: bool,
    ) -> Handle<GlobalVariable> {
        let base = add_type(&mut self.module, None, element);
        let ty = add_type(
            &mut self.module,
            None,
            TypeInner::Array { base, size: naga::ArraySize::Dynamic, stride },
        );
        let mut access = naga::StorageAccess::LOAD;
        access.set(naga::StorageAccess::STORE, writable);
        add_global(&mut self.module, name, naga::AddressSpace::Storage { access }, ty)
    }

    /// The first item to fault claims the record and fills it in. This gives the records' binding.
    fn add_fault_recorder(&mut self, quoted: usize) -> Handle<GlobalVariable> {
        let faults = self.storage("faults", TypeInner::Atomic(naga::Scalar::U32), 4, true);
        let mut body = Body::new("record_fault");
        let word = self.ty(Scalar::U32);
        let names = ["site", "item", "detail"].into_iter().chain(std::iter::repeat_n("quoted", quoted));
        let facts = Vec::from_iter(names.map(|name| body.argument(name, word, None)));
        let record = self.argument(&mut body, Field::FaultOffset);
        let pointer = body.element(faults, record);
        let value = body.word(1);
        let before = body.expr(Expression::AtomicResult { ty: word, comparison: false });
        let fun = naga::AtomicFunction::Max;
        body.push(Statement::Atomic { pointer, fun, value, result: Some(before) });
        let claimed = body.binary_word(Equal, before, 0);
        body.when(claimed, |body| {
            for (offset, fact) in (1..).zip(facts) {
                let index = body.binary_word(Add, record, offset);
                let pointer = body.element(faults, index);
                body.store(pointer, fact);
            }
        });
        self.record_fault = Some(self.module.functions.append(body.finish(), Span::UNDEFINED));
        *self.faults.insert(faults)
    }
}

pub(super) fn add_type(module: &mut naga::Module, name: Option<&str>, inner: TypeInner) -> Handle<Type> {
    module.types.insert(Type { name: name.map(Into::into), inner }, Span::UNDEFINED)
}

/// Adds a global, at the next binding if it is a buffer.
fn add_global(
    module: &mut naga::Module,
    name: &str,
    space: naga::AddressSpace,
    ty: Handle<Type>,
) -> Handle<GlobalVariable> {
    let bound = module.global_variables.iter().filter(|(_, global)| global.binding.is_some()).count();
    let is_buffer = matches!(space, naga::AddressSpace::Uniform | naga::AddressSpace::Storage { .. });
    let binding = is_buffer.then_some(naga::ResourceBinding { group: 0, binding: bound as u32 });
    let memory_decorations = naga::MemoryDecorations::empty();
    let global =
        GlobalVariable { name: Some(name.into()), space, binding, ty, init: None, memory_decorations };
    module.global_variables.append(global, Span::UNDEFINED)
}
