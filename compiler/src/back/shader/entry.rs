//! The entry point, which deals the items out to threads.

use super::body::{Body, Expr};
use super::module::{Shader, add_type};
use crate::back::bindings::LOOP_CUT_SHORT;
use crate::back::layout::Field;
use crate::ir::Scalar;
use naga::{BinaryOperator::*, BuiltIn, Expression, GlobalVariable, Handle, Statement, TypeInner};

impl Shader {
    /// Each workgroup runs one striped tile, or one block. Tiles are numbered across the rows of a two-dimensional
    /// grid, since one dimension holds only 65,535.
    ///
    /// Given the fault records, it also guards the loops.
    pub fn add_entry_point(
        &mut self,
        item: Handle<naga::Function>,
        subgroups: bool,
        faults: Option<Handle<GlobalVariable>>,
    ) {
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

        let count = self.argument(&mut body, Field::Items);
        let last_item = body.binary_word(Subtract, count, 1);
        let last_tile = body.binary_word(Divide, last_item, tile.size());
        let spare = body.binary(Greater, number, last_tile);
        body.when(spare, |body| body.push(Statement::Return { value: None }));

        if tile.is_block {
            let [member, lanes] =
                if subgroups { self.number_by_subgroup(&mut body, thread) } else { [thread, body.word(1)] };
            body.call(item, vec![number, member, lanes]);
        } else {
            self.run_stripes(&mut body, item, [number, thread, count]);
        }
        if let Some(faults) = faults {
            self.guard_loops(&mut body, faults);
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

    fn run_stripes(&self, body: &mut Body, item: Handle<naga::Function>, [number, thread, count]: [Expr; 3]) {
        let tile = self.layout.tile;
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
    }

    /// A thread's number, and how many can shuffle. Subgroups have no set relation to the usual numbers, so if they
    /// are all full, threads are numbered by them instead.
    fn number_by_subgroup(&mut self, body: &mut Body, thread: Expr) -> [Expr; 2] {
        let facts = [
            ("subgroups", BuiltIn::NumSubgroups),
            ("subgroup", BuiltIn::SubgroupId),
            ("lanes", BuiltIn::SubgroupSize),
            ("lane", BuiltIn::SubgroupInvocationId),
        ];
        let [subgroups, subgroup, lanes, lane] =
            facts.map(|(name, builtin)| body.argument(name, self.ty(Scalar::U32), Some(builtin)));
        let (room, first, one) =
            (body.binary(Multiply, subgroups, lanes), body.binary(Multiply, subgroup, lanes), body.word(1));
        let (condition, member) =
            (body.binary_word(Equal, room, self.layout.tile.block), body.binary(Add, first, lane));
        [(member, thread), (lanes, one)]
            .map(|(accept, reject)| body.expr(Expression::Select { condition, accept, reject }))
    }

    /// Some versions of llvmpipe give all of a shader's loops one budget of iterations, and once it is spent
    /// leave each loop after one. So a last loop of two, whose length the driver cannot know, shows whether it was.
    fn guard_loops(&mut self, body: &mut Body, faults: Handle<GlobalVariable>) {
        let (turns, zero) =
            (body.local("turns".into(), self.ty(Scalar::U32)), self.argument(body, Field::Zero));
        body.store(turns, zero);
        body.open();
        let before = body.load(turns);
        let after = body.binary_word(Add, before, 1);
        body.store(turns, after);
        let last = body.binary_word(Greater, before, 0);
        body.when(last, |body| body.push(Statement::Break));
        let repeated = body.close();
        body.push(Statement::Loop { body: repeated, continuing: naga::Block::new(), break_if: None });

        let turns = body.load(turns);
        let cut_short = body.binary_word(NotEqual, turns, 2);
        let record = self.argument(body, Field::FaultOffset);
        // This outranks any fault that followed from it, so it has a mark in the word that claims the record.
        body.when(cut_short, |body| {
            let (pointer, value) = (body.element(faults, record), body.word(LOOP_CUT_SHORT));
            body.push(Statement::Atomic { pointer, fun: naga::AtomicFunction::Max, value, result: None });
        });
    }
}
