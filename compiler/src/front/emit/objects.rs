//! `dyn` values. Each is its type and its places, or a choice between several such, so a call of a method is a branch.

use super::calls::Callable;
use super::*;

impl Emitter<'_> {
    /// A reference, as one to a `dyn`.
    pub(super) fn erase(&mut self, reference: &Expr) -> Flow<Operand> {
        let (Ty::Ref(ty) | Ty::Mut(ty)) = self.ty(&reference.ty) else { return Err(self.invalid()) };
        let reference = self.value(reference)?;
        if matches!(*ty, Ty::Object(..)) {
            return Ok(reference);
        }
        let target = self.follow(reference)?;
        Ok(Operand::Function(Callable::Object(*ty, Box::new(target))).reference())
    }

    /// Calls a trait's method on a `dyn`, given the generic arguments and the operands that follow `self`.
    pub(super) fn call_on_object(
        &mut self,
        (function, types): (Id, &[Ty]),
        object: &Operand,
        args: &[Operand],
    ) -> Flow<Operand> {
        match object {
            Operand::Ref(object) => self.call_on_object((function, types), object, args),
            Operand::Function(Callable::Either(cond, sides)) => self.call_either(*cond, |emitter, side| {
                emitter.call_on_object((function, types), &sides[side], args)
            }),
            Operand::Function(Callable::Object(ty, target)) => {
                let instance = self.frame().instance;
                let types = [std::slice::from_ref(ty), &types[1..]].concat();
                let receiver = instance.template.library.signature(function).params[0].substitute(&types);
                let receiver = self.reference_as((**target).clone(), &receiver)?;
                let (function, types) = self.pick(function, types)?;
                self.call_in(instance, function, types, [&[receiver], args].concat())
            }
            Operand::Absent => Err(self.panic("a `None` was followed".into())),
            _ => Err(self.invalid()),
        }
    }
}
