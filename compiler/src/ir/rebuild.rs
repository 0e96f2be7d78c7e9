//! Copies one function into another, letting a pass replace statements on the way.

use super::*;

/// A pass that works by copying.
pub trait Rewrite {
    /// Adds what `stmt` becomes. [`Rebuild::copy`] is the way to leave it as it is.
    fn stmt(&mut self, rebuild: &mut Rebuild<'_>, stmt: &Stmt);

    /// Adds what the whole body becomes.
    fn function(&mut self, rebuild: &mut Rebuild<'_>)
    where
        Self: Sized,
    {
        rebuild.body(self, &rebuild.old.body);
    }

    /// The type that values and variables of type `ty` get.
    fn retype(ty: Scalar) -> Scalar
    where
        Self: Sized,
    {
        ty
    }

    /// Rewrites a whole function. Parameters and fault sites keep their numbers.
    fn rewrite(&mut self, old: &Function) -> Function
    where
        Self: Sized,
    {
        let mut builder = Builder::new(old.name.clone(), old.params.clone());
        builder.adopt_sites(old);
        builder.set_threads(old.threads);
        let mut rebuild = Rebuild::new(old, &mut builder, Self::retype);
        self.function(&mut rebuild);
        let results = old.results.iter().map(|&var| rebuild.var(var)).collect();
        Function { unrolled: old.unrolled, ..builder.finish(results) }
    }
}

/// The state of a copy: what each part of the old function has become.
pub struct Rebuild<'a> {
    /// The function being read.
    pub old: &'a Function,
    /// The function being written.
    pub new: &'a mut Builder,
    retype: fn(Scalar) -> Scalar,
    values: Vec<Option<Value>>,
    vars: Vec<Option<Var>>,
    arrays: Vec<Option<ArrayId>>,
    labels: Vec<Option<Label>>,
}

impl<'a> Rebuild<'a> {
    /// Prepares to copy `old` to the end of `new`.
    fn new(old: &'a Function, new: &'a mut Builder, retype: fn(Scalar) -> Scalar) -> Self {
        let values = vec![None; old.values.len()];
        let vars = vec![None; old.vars.len()];
        Self {
            old,
            new,
            retype,
            values,
            vars,
            arrays: vec![None; old.arrays.len()],
            labels: vec![None; old.labels as usize],
        }
    }

    /// What an old value has become.
    pub fn value(&mut self, old: Value) -> Value {
        let Some(constant) = self.old.constant(old) else {
            return self.values[old.index()].expect("a value is defined before it is used");
        };
        let constant = self.retyped(constant);
        self.new.constant(constant)
    }

    fn retyped(&self, constant: Const) -> Const {
        let ty = (self.retype)(constant.ty);
        if ty == constant.ty { constant } else { Const::from_int(ty, constant.int()) }
    }

    /// What each of several old values has become.
    pub fn values(&mut self, old: &[Value]) -> Vec<Value> {
        old.iter().map(|&value| self.value(value)).collect()
    }

    /// Records what an old value becomes.
    pub fn define(&mut self, old: Value, new: Value) {
        self.values[old.index()] = Some(new);
    }

    /// What an old variable has become.
    pub fn var(&mut self, old: Var) -> Var {
        *self.vars[old.index()].get_or_insert_with(|| self.new.var((self.retype)(self.old[old])))
    }

    /// What an old array has become.
    fn array(&mut self, old: ArrayId) -> ArrayId {
        if let Some(known) = self.arrays[old.index()] {
            return known;
        }
        let Array { ty, ref lengths, ref table, shared } = self.old[old];
        let entry = |entry: &Op| match *entry {
            Op::Const(bits) => Op::Const(self.retyped(Const { ty, bits }).bits),
            _ => entry.clone(),
        };
        let array = Array {
            ty: (self.retype)(ty),
            lengths: lengths.clone(),
            table: table.iter().map(entry).collect(),
            shared,
        };
        *self.arrays[old.index()].insert(self.new.array(array))
    }

    /// Lets a body be copied once more, by giving the blocks and loops in it new labels.
    pub fn forget_labels(&mut self, body: &[Stmt]) {
        walk(body, &mut |stmt| {
            if let Stmt::Block(label, _) | Stmt::Loop(label, _) = stmt {
                self.labels[label.index()] = None;
            }
        });
    }

    /// What an old value has become, if it is known to be a constant.
    pub fn constant(&self, old: Value) -> Option<Const> {
        self.old.constant(old).or_else(|| self.new.function().constant(self.values[old.index()]?))
    }

    /// What an old label has become.
    pub fn label(&mut self, old: Label) -> Label {
        *self.labels[old.index()].get_or_insert_with(|| self.new.label())
    }

    /// What an old place has become.
    pub fn place(&mut self, old: Place) -> Place {
        match old {
            Place::Var(var) => Place::Var(self.var(var)),
            Place::Cell(array, index) => Place::Cell(self.array(array), self.value(index)),
            Place::Argument(param, part) => {
                Place::Argument(param, Part { offset: self.value(part.offset), ..part })
            }
            Place::Element(slice, index, part) => {
                Place::Element(slice, self.index(index), Part { offset: self.value(part.offset), ..part })
            }
        }
    }

    /// What an old index has become. That of a `get` is a select, which the test of its `Option` decides.
    fn index(&mut self, old: Value) -> Value {
        let index = self.value(old);
        match self.new.function().applied(index) {
            Some((Prim::Select, &[cond, a, b])) => {
                self.new.truth(cond).map_or(index, |is_a| if is_a { a } else { b })
            }
            _ => index,
        }
    }

    /// Makes an old span the current one.
    pub fn move_to(&mut self, old: Span) {
        if let Some(file) = self.old.files.get(old.file as usize) {
            self.new.span = self.new.span_at(file, old.line);
        }
    }

    /// Runs the pass on each statement, up to the first that cannot be reached.
    pub fn body(&mut self, pass: &mut dyn Rewrite, body: &[Stmt]) {
        for stmt in body {
            if !self.new.reachable() {
                break;
            }
            if let Stmt::Let(value) = stmt {
                self.move_to(self.old[*value].span);
            }
            pass.stmt(self, stmt);
        }
    }

    /// Runs the pass on a body that runs only if `cond` is `truth`, and returns the new body.
    pub fn arm(&mut self, pass: &mut dyn Rewrite, body: &[Stmt], cond: Value, truth: bool) -> Vec<Stmt> {
        self.new.open_arm(cond, truth);
        self.body(pass, body);
        self.new.close()
    }

    /// Runs the pass on the body of a block or loop, and returns the new body.
    pub fn nested(&mut self, pass: &mut dyn Rewrite, body: &[Stmt]) -> Vec<Stmt> {
        self.new.open();
        self.body(pass, body);
        self.new.close()
    }

    /// Copies a statement that reads or writes a place, with a new place instead.
    pub fn access(&mut self, stmt: &Stmt, place: Place) {
        match *stmt {
            Stmt::Let(value) => {
                let op = match &self.old[value].op {
                    Op::Atomic(atomic, _, operands) => Op::Atomic(*atomic, place, self.values(operands)),
                    _ => Op::Load(place),
                };
                let new = self.new.value(op, (self.retype)(self.old[value].ty));
                self.define(value, new);
            }
            Stmt::Store(_, value) => {
                let value = self.value(value);
                self.new.store(place, value);
            }
            _ => unreachable!("this statement has no place"),
        }
    }

    /// Copies a statement, running the pass on the bodies inside it.
    pub fn copy(&mut self, pass: &mut dyn Rewrite, stmt: &Stmt) {
        match stmt {
            Stmt::Let(value) => {
                let Definition { op, ty, .. } = &self.old[*value];
                let op = match op {
                    Op::Load(place) => Op::Load(self.place(*place)),
                    Op::Atomic(atomic, place, operands) => {
                        Op::Atomic(*atomic, self.place(*place), self.values(operands))
                    }
                    Op::Apply(prim, operands) => Op::Apply(*prim, self.values(operands)),
                    Op::Matrix(operation, result, operands) => {
                        Op::Matrix(*operation, *result, self.values(operands))
                    }
                    op => op.clone(),
                };
                let new = self.new.value(op, (self.retype)(*ty));
                self.define(*value, new);
            }
            Stmt::Store(place, value) => {
                let place = self.place(*place);
                let value = self.value(*value);
                self.new.store(place, value);
            }
            Stmt::Check { ok, site, detail, quoted } => {
                let ok = self.value(*ok);
                let detail = self.value(*detail);
                let quoted = self.values(quoted);
                self.new.check_quoting(ok, *site, detail, quoted);
            }
            Stmt::Watch(ok, site) => {
                let watch = Stmt::Watch(self.value(*ok), *site);
                self.new.push(watch);
            }
            Stmt::Report(site, words) => {
                let report = Stmt::Report(*site, self.values(words));
                self.new.push(report);
            }
            Stmt::Sync => self.new.push(Stmt::Sync),
            Stmt::Call(function, arguments) => {
                let call = Stmt::Call(*function, self.values(arguments));
                self.new.push(call);
            }
            Stmt::If { cond, then, otherwise } => {
                let cond = self.value(*cond);
                let then = self.arm(pass, then, cond, true);
                let otherwise = self.arm(pass, otherwise, cond, false);
                let ends = [&then, &otherwise].map(|arm| !self.new.function().falls_through(arm));
                self.new.push(Stmt::If { cond, then, otherwise });
                if ends[0] != ends[1] {
                    self.new.assume(cond, ends[1]);
                }
            }
            Stmt::Block(label, body) => {
                let block = Stmt::Block(self.label(*label), self.nested(pass, body));
                self.new.push(block);
            }
            Stmt::Loop(label, body) => {
                let repeat = Stmt::Loop(self.label(*label), self.nested(pass, body));
                self.new.push(repeat);
            }
            Stmt::Break(label) => {
                let label = self.label(*label);
                self.new.push(Stmt::Break(label));
            }
        }
    }
}
