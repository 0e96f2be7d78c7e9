//! The code of blocks, branches and loops.

use super::*;
use crate::ir::{Prim, Stmt};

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

    /// The counter is tested before it grows, so it never overflows, even up to `..=MAX`.
    pub(super) fn for_loop(&mut self, repeat: &ForLoop) -> Flow<()> {
        let (start, end) = (self.scalar(&repeat.start)?, self.scalar(&repeat.end)?);
        let ty = self.builder.ty(start);
        if !ty.is_integer() {
            return Err(Stop::Invalid(repeat.start.span).into());
        }
        let (label, counter) = (self.builder.label(), Place::Var(self.builder.var(ty)));
        self.targets.insert(repeat.target, (label, Operand::UNIT));
        self.builder.store(counter, start);
        let entered = if repeat.inclusive {
            self.builder.apply(Prim::Le, [start, end])
        } else {
            self.builder.constant(true)
        };

        self.builder.open();
        let current = self.builder.load(counter);
        let before_end = self.builder.apply(Prim::Lt, [current, end]);
        if !repeat.inclusive {
            self.builder.break_unless(before_end, label);
        }
        self.bind(&repeat.pattern, Operand::Value(current))?;
        contain(self.operand(&repeat.body).map(drop))?;
        if repeat.inclusive {
            self.builder.break_unless(before_end, label);
        }
        let next = self.builder.apply_int(Prim::Add, current, 1);
        self.builder.store(counter, next);
        let then = vec![Stmt::Loop(label, self.builder.close())];
        self.builder.push(Stmt::If { cond: entered, then, otherwise: Vec::new() });
        Ok(())
    }
}
