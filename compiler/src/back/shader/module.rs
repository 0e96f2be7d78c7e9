//! The naga module around one item's code: bindings, the fault recorder and the entry point.

use super::body::{Body, Expr};
use super::{item, memory};
use crate::Kernel;
use crate::back::layout::{Field, Layout};
use crate::ir::{Array, Op, ParamId, Query, Scalar, Stmt, contains};
use crate::passes::lower::{Target, lower};
use naga::{
    BinaryOperator::*, BuiltIn, Expression, GlobalVariable, Handle, Span, Statement, Type, TypeInner,
};
use std::collections::HashMap;

pub(super) fn build(kernel: &Kernel) -> naga::Module {
    let mut shader = Shader::new(Layout::shader(kernel));
    let function = lower(kernel.function(), Target::Shader);
    for (id, param) in function.params().filter(|(_, param)| param.kind.is_buffer()) {
        let unit = memory::unit(&param.form);
        // Whoever writes a narrow number shares its word with the neighbours.
        let writes_narrow = |stmt: &Stmt| matches!(stmt, Stmt::Store(place, _) if place.in_param().is_some_and(|(to, part)| to == id && part.ty.bits() < 32));
        let element = match contains(&function.body, &writes_narrow) {
            true => TypeInner::Atomic(naga_scalar(unit)),
            false => TypeInner::Scalar(naga_scalar(unit)),
        };
        let buffer = shader.storage(&param.name, element, unit.bytes(), param.kind.is_output());
        shader.buffers.insert(id, buffer);
    }
    if kernel.needs().f64 {
        // naga writes the WGSL's `enable` line only if the type is declared.
        shader.ty(Scalar::F64);
    }
    if kernel.can_fault() {
        shader.add_fault_recorder();
    }
    let item = item::function(&mut shader, &function);
    let item = shader.module.functions.append(item, Span::UNDEFINED);
    shader.add_entry_point(item);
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

pub(super) struct Shader {
    module: naga::Module,
    layout: Layout,
    arguments: Handle<GlobalVariable>,
    pub buffers: HashMap<ParamId, Handle<GlobalVariable>>,
    /// A function of the site, the item and the detail.
    pub record_fault: Option<Handle<naga::Function>>,
}

impl Shader {
    fn new(layout: Layout) -> Self {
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
        let arguments = add_global(&mut module, "arguments", naga::AddressSpace::Uniform, ty);
        Self { module, layout, arguments, buffers: HashMap::new(), record_fault: None }
    }

    pub fn ty(&mut self, ty: Scalar) -> Handle<Type> {
        add_type(&mut self.module, None, TypeInner::Scalar(naga_scalar(ty)))
    }

    pub fn array_type(&mut self, element: Scalar, len: u64) -> Handle<Type> {
        let (base, len) =
            (self.ty(element), std::num::NonZeroU32::new(len as u32).unwrap_or(std::num::NonZeroU32::MIN));
        let inner = TypeInner::Array { base, size: naga::ArraySize::Constant(len), stride: element.bytes() };
        add_type(&mut self.module, None, inner)
    }

    /// Adds a table. It holds bits, since not every float can be written as a literal.
    pub fn table(&mut self, name: String, Array { ty, table, .. }: &Array) -> Handle<GlobalVariable> {
        let (bits, wide) = (self.array_type(ty.with_sign(false), table.len() as u64), ty.bits() == 64);
        let expressions = &mut self.module.global_expressions;
        let components = table.iter().filter_map(|entry| {
            let Op::Const(entry) = *entry else { return None };
            let literal = if wide { naga::Literal::U64(entry) } else { naga::Literal::U32(entry as u32) };
            Some(expressions.append(Expression::Literal(literal), Span::UNDEFINED))
        });
        let contents = Expression::Compose { ty: bits, components: components.collect() };
        let init = Some(expressions.append(contents, Span::UNDEFINED));
        let table = add_global(&mut self.module, &name, naga::AddressSpace::Private, bits);
        (self.module.global_variables[table].binding, self.module.global_variables[table].init) =
            (None, init);
        table
    }

    /// Reads one of the uniform arguments.
    pub fn argument(&self, body: &mut Body, field: Field) -> Expr {
        let base = body.expr(Expression::GlobalVariable(self.arguments));
        let pointer = body.expr(Expression::AccessIndex { base, index: self.layout.position(field) as u32 });
        body.load(pointer)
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

    /// The first item to fault claims the record and fills it in.
    fn add_fault_recorder(&mut self) {
        let faults = self.storage("faults", TypeInner::Atomic(naga::Scalar::U32), 4, true);
        let (mut body, word) = (Body::new("record_fault"), self.ty(Scalar::U32));
        let facts = ["site", "item", "detail"].map(|name| body.argument(name, word, None));
        let record = self.argument(&mut body, Field::FaultOffset);
        let (pointer, value) = (body.element(faults, record), body.word(1));
        let before = body.expr(Expression::AtomicResult { ty: word, comparison: false });
        let fun = naga::AtomicFunction::Exchange { compare: None };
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
    }

    /// Each workgroup runs one striped tile. Tiles are numbered across the rows of a two-dimensional
    /// grid, since one dimension holds only 65,535.
    fn add_entry_point(&mut self, item: Handle<naga::Function>) {
        let (tile, mut body) = (self.layout.tile, Body::new("main"));
        let triple = TypeInner::Vector { size: naga::VectorSize::Tri, scalar: naga::Scalar::U32 };
        let triple = add_type(&mut self.module, None, triple);
        let group = body.argument("group", triple, Some(BuiltIn::WorkGroupId));
        let groups = body.argument("groups", triple, Some(BuiltIn::NumWorkGroups));
        let thread = body.argument("thread", self.ty(Scalar::U32), Some(BuiltIn::LocalInvocationIndex));
        let [column, row, columns] = [(group, 0), (group, 1), (groups, 0)]
            .map(|(base, index)| body.expr(Expression::AccessIndex { base, index }));
        let above = body.binary(Multiply, row, columns);
        let number = body.binary(Add, above, column);
        body.name(number, "tile".into());

        let count = self.argument(&mut body, Field::Extent(Query::Count));
        let last_item = body.binary_word(Subtract, count, 1);
        let last_tile = body.binary_word(Divide, last_item, tile.size());
        let spare = body.binary(Greater, number, last_tile);
        body.when(spare, |body| body.push(Statement::Return { value: None }));

        let first = body.binary_word(Multiply, number, tile.size());
        body.name(first, "first".into());
        let left = body.binary(Subtract, count, first);
        body.name(left, "left".into());
        for i in 0..tile.items {
            let offset = if i == 0 { thread } else { body.binary_word(Add, thread, i * tile.block) };
            let inside = body.binary(Less, offset, left);
            body.when(inside, |body| {
                let index = body.binary(Add, first, offset);
                body.call(item, vec![index]);
            });
        }
        self.module.entry_points.push(naga::EntryPoint {
            name: "main".into(),
            stage: naga::ShaderStage::Compute,
            early_depth_test: None,
            workgroup_size: [tile.block, 1, 1],
            workgroup_size_overrides: None,
            function: body.finish(),
            mesh_info: None,
            task_payload: None,
            incoming_ray_payload: None,
        });
    }
}

fn add_type(module: &mut naga::Module, name: Option<&str>, inner: TypeInner) -> Handle<Type> {
    module.types.insert(Type { name: name.map(Into::into), inner }, Span::UNDEFINED)
}

/// Adds a global at the next binding.
fn add_global(
    module: &mut naga::Module,
    name: &str,
    space: naga::AddressSpace,
    ty: Handle<Type>,
) -> Handle<GlobalVariable> {
    let binding = Some(naga::ResourceBinding { group: 0, binding: module.global_variables.len() as u32 });
    let memory_decorations = naga::MemoryDecorations::empty();
    let global =
        GlobalVariable { name: Some(name.into()), space, binding, ty, init: None, memory_decorations };
    module.global_variables.append(global, Span::UNDEFINED)
}
