//! The code of blocks, branches, loops and calls of closures.

use super::*;
use crate::front::refusal::refuse_at;
use crate::ir::Stmt;

impl Emitter<'_> {
    pub(super) fn block(&mut self, stmts: &[Expr], tail: Option<&Expr>) -> Flow<Operand> {
        stmts.iter().try_for_each(|stmt| self.operand(stmt).map(drop))?;
        tail.map_or(Ok(Operand::UNIT), |tail| self.value(tail))
    }

    pub(super) fn branch(&mut self, whole: &Expr, cond: &Expr, arms: [&Expr; 2]) -> Flow<Operand> {
        let (cond, result) = (self.scalar(cond)?, self.allocate(&whole.ty, whole.span)?);
        let mut arm = |body: &Expr, truth: bool| {
            self.builder.open_arm(cond, truth);
            contain(self.value_into(body, &result)).map(|()| self.builder.close())
        };
        let (then, otherwise) = (arm(arms[0], true)?, arm(arms[1], false)?);
        self.builder.push(Stmt::If { cond, then, otherwise });
        Ok(self.read(result))
    }

    /// A labelled block, or a loop if it `repeats`.
    pub(super) fn labelled(
        &mut self,
        whole: &Expr,
        target: Target,
        body: &Expr,
        repeats: bool,
    ) -> Flow<Operand> {
        let (label, result) = (self.builder.label(), self.allocate(&whole.ty, whole.span)?);
        self.targets.insert(target, (label, result.clone()));
        self.builder.open();
        contain(if repeats { self.operand(body).map(drop) } else { self.value_into(body, &result) })?;
        let body = self.builder.close();
        self.builder.push(if repeats { Stmt::Loop(label, body) } else { Stmt::Block(label, body) });
        Ok(self.read(result))
    }

    pub(super) fn leave(&mut self, target: Target, value: &Expr) -> Flow<Operand> {
        let (label, result) = self.targets[&target].clone();
        self.value_into(value, &result)?;
        self.builder.push(Stmt::Break(label));
        Err(Halt::Diverged)
    }

    /// A closure is only its number, so it can have no state of its own, nor give out what has.
    pub(super) fn closure(&mut self, whole: &Expr) -> Flow<Operand> {
        let Ty::Closure(number) = whole.ty else { return Err(Stop::Invalid(whole.span).into()) };
        let Closure { copies, body, .. } = &self.tree.closures[number as usize];
        if !self.tree.inference.finish(&body.ty).is_data() {
            let problem = "a closure in a kernel cannot yet return a slice, a closure or an iterator";
            return Err(refuse_at(whole.span, problem, "return numbers, tuples or `Option`s").into());
        }
        for copy in copies.iter().filter_map(|copy| self.locals[copy.0].clone()) {
            copy.map(&mut |part| {
                if let Operand::Place(place) = part {
                    self.moved.insert(place);
                }
                part
            });
        }
        Ok(Operand::Closure(number))
    }

    pub(super) fn invoke(&mut self, closure: u32, args: Vec<Operand>) -> Flow<Operand> {
        let Closure { params, body, .. } = &self.tree.closures[closure as usize];
        self.require_room(0, body.span)?;
        params.iter().zip(args).try_for_each(|((pattern, _), arg)| self.bind(pattern, arg))?;
        self.value(body)
    }
}
