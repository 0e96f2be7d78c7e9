//! Arrays and slices: *runs* of elements in a buffer, in an argument, or in the function's own arrays.

use super::*;
use crate::ir::{Array, ArrayId, Known, ParamId, ParamKind, Part};
use std::rc::Rc;

/// Up to this many elements are gone through without a loop.
const MOST_WRITTEN_OUT: u64 = 16;

/// The most scalars in one array.
pub(super) const MOST_SCALARS: u64 = 1 << 16;

#[derive(Clone, PartialEq)]
pub(super) struct Run {
    pub base: Base,
    /// The position of its first element within the base, a `usize`.
    pub start: Value,
    pub len: Len,
    pub element: Rc<Form>,
    pub owner: Owner,
}

/// Where a run's elements are.
#[derive(Clone, PartialEq)]
pub(super) enum Base {
    /// They are those of a slice parameter.
    Buffer(ParamId),
    /// Within an argument, or within the element of a slice at an index, from an offset in bytes.
    Inside(ParamId, Option<Value>, Value),
    /// In one array for each scalar of an element.
    Columns(Vec<ArrayId>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Len {
    /// An array's, which its type says.
    Fixed(Count),
    Value(Value),
}

/// Who has an array, which says when it must be copied.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Owner {
    /// Nothing else does, so a variable can take it over.
    Temporary,
    /// It never changes, so only a mutable variable needs a copy.
    Frozen,
    /// It can change, so every read is a copy.
    Variable,
}

impl Run {
    /// Its form, if it is an array.
    pub fn form(&self) -> Option<Form> {
        let Len::Fixed(len) = self.len else { return None };
        Some(Form::Array(Box::new((*self.element).clone()), len))
    }
}

/// The type of each column of an array of this form, and the lengths of the arrays around it.
fn columns(form: &Form, lengths: &[Count]) -> Vec<(Scalar, Vec<Count>)> {
    match form {
        Form::Scalar(ty) => vec![(if *ty == Scalar::Bool { Scalar::U8 } else { *ty }, lengths.to_vec())],
        Form::Record(fields) => fields.iter().flat_map(|(_, field)| columns(field, lengths)).collect(),
        Form::Array(element, len) => columns(element, &[lengths, &[*len]].concat()),
        Form::Handle => Vec::new(),
    }
}

/// The column of each scalar of a form in turn, counting from `first`. It returns the next column.
fn column_of_each(form: &Form, first: usize, found: &mut Vec<usize>) -> usize {
    match form {
        Form::Record(fields) => {
            fields.iter().fold(first, |first, (_, field)| column_of_each(field, first, found))
        }
        Form::Array(element, Count::Fixed(len)) => {
            (0..*len).for_each(|_| _ = column_of_each(element, first, found));
            first + columns(element, &[]).len()
        }
        _ => {
            found.push(first);
            first + 1
        }
    }
}

impl Emitter<'_> {
    fn usize(&mut self, value: u64) -> Value {
        self.builder.int(Scalar::Usize, value.into())
    }

    /// `a + b` or `a * b` on positions. The builder leaves `usize` arithmetic as it is written.
    pub(super) fn position(&mut self, prim: Prim, a: Value, b: Value) -> Value {
        let neutral = self.usize((prim == Prim::Mul).into());
        if a == neutral {
            b
        } else if b == neutral {
            a
        } else {
            self.builder.apply(prim, [a, b])
        }
    }

    fn array_of(&mut self, arrays: Vec<Array>, element: &Form, len: Count, owner: Owner) -> Run {
        let base = Base::Columns(arrays.into_iter().map(|array| self.builder.array(array)).collect());
        Run { base, start: self.usize(0), len: Len::Fixed(len), element: Rc::new(element.clone()), owner }
    }

    pub(super) fn new_array(&mut self, element: &Form, len: Count) -> Flow<Run> {
        if !element.is_plain() {
            let problem = "an array in a kernel cannot yet hold slices, `&mut`s, closures or iterators";
            return Err(self.refuse(problem, "hold indices instead"));
        }
        let array = |(ty, lengths)| Array { ty, lengths, table: Vec::new() };
        let arrays: Vec<Array> = columns(element, &[len]).into_iter().map(array).collect();
        if arrays.iter().any(|array| array.cells() > Some(MOST_SCALARS)) {
            let problem = format!("an array in a kernel cannot have more than {MOST_SCALARS} elements");
            return Err(self.refuse(problem, "take a slice parameter"));
        }
        Ok(self.array_of(arrays, element, len, Owner::Temporary))
    }

    /// A value of a form with no generic length, from its scalars in order. An array of constants is a table.
    pub(super) fn assemble(
        &mut self,
        form: &Form,
        scalars: &mut dyn Iterator<Item = Value>,
    ) -> Flow<Operand> {
        let (element, len) = match form {
            Form::Record(fields) => {
                return fields
                    .iter()
                    .map(|(_, field)| self.assemble(field, scalars))
                    .collect::<Flow<_>>()
                    .map(Operand::Tuple);
            }
            Form::Array(element, Count::Fixed(len)) => (element, *len),
            _ => return scalars.next().map(Operand::Value).ok_or_else(|| self.invalid()),
        };
        let own: Vec<Value> = scalars.take(form.scalars().unwrap_or(0) as usize).collect();
        let function = self.builder.function();
        let is_settled = |value: &Value| match function.constant(*value) {
            // One that does not fit 32 bits has to reach the pass that reports it.
            Some(constant) => !constant.ty.is_size() || i32::try_from(constant.int()).is_ok(),
            None => matches!(function[*value].op, Op::Known(Known::Host(_))),
        };
        if own.is_empty() || !own.iter().all(is_settled) {
            let (array, mut own) =
                (Operand::Run(self.new_array(element, Count::Fixed(len))?), own.into_iter());
            for i in 0..len {
                let (index, value) = (self.usize(i), self.assemble(element, &mut own)?);
                self.element(&array, index).and_then(|place| self.write(&place, &value))?;
            }
            return Ok(array);
        }
        let table = |(ty, lengths)| Array { ty, lengths, table: Vec::new() };
        let (mut tables, mut each): (Vec<Array>, _) =
            (columns(form, &[]).into_iter().map(table).collect(), Vec::new());
        column_of_each(form, 0, &mut each);
        each.into_iter()
            .zip(own)
            .for_each(|(column, value)| tables[column].table.push(function[value].op.clone()));
        Ok(Operand::Run(self.array_of(tables, element, Count::Fixed(len), Owner::Frozen)))
    }

    /// The scalars of a value with no generic length, in order.
    pub(super) fn scalars(&mut self, operand: Operand) -> Flow<Vec<Value>> {
        let parts = match self.view(operand)? {
            Operand::Value(value) => return Ok(vec![value]),
            Operand::Tuple(fields) => fields,
            Operand::Ref(target) => vec![*target],
            run => {
                let len =
                    self.len(&run).map(|len| self.builder.function().constant(len))?.ok_or_else(|| {
                        self.refuse(
                            "a kernel cannot yet do this with a slice, or an array of generic length",
                            "use a loop",
                        )
                    })?;
                self.require_room_for(len.bits)?;
                (0..len.bits).map(|i| self.nth(&run, i)).collect::<Flow<_>>()?
            }
        };
        parts.into_iter().map(|part| self.scalars(part)).collect::<Flow<Vec<_>>>().map(|parts| parts.concat())
    }

    /// The places of a value that starts at an offset in an argument, or in an element of a slice.
    pub(super) fn in_memory(
        &mut self,
        param: ParamId,
        index: Option<Value>,
        mut offset: Value,
        form: &Form,
    ) -> Operand {
        match form {
            Form::Scalar(ty) => {
                let part = Part { offset, ty: ty.stored() };
                Operand::Place(
                    index.map_or(Place::Argument(param, part), |index| Place::Element(param, index, part)),
                    *ty,
                )
            }
            Form::Record(fields) => {
                let field = |(_, field): &(String, Form)| {
                    let (places, size) = (self.in_memory(param, index, offset, field), self.size_of(field));
                    offset = self.builder.apply(Prim::Add, [offset, size]);
                    places
                };
                Operand::Tuple(fields.iter().map(field).collect())
            }
            Form::Array(element, len) => {
                let (base, element) = (Base::Inside(param, index, offset), Rc::new((**element).clone()));
                Operand::Run(Run {
                    base,
                    start: self.usize(0),
                    len: Len::Fixed(*len),
                    element,
                    owner: Owner::Variable,
                })
            }
            Form::Handle => Operand::Absent,
        }
    }

    fn in_columns(
        &mut self,
        arrays: &mut std::slice::Iter<'_, ArrayId>,
        index: Value,
        form: &Form,
        owner: Owner,
    ) -> Operand {
        match form {
            Form::Scalar(ty) => {
                arrays.next().map_or(Operand::Absent, |&array| Operand::Place(Place::Cell(array, index), *ty))
            }
            Form::Record(fields) => Operand::Tuple(
                fields.iter().map(|(_, field)| self.in_columns(arrays, index, field, owner)).collect(),
            ),
            Form::Array(element, len) => {
                let base = Base::Columns(arrays.take(columns(element, &[]).len()).copied().collect());
                let each = self.count(*len, Scalar::Usize);
                let (start, element) = (self.position(Prim::Mul, index, each), Rc::new((**element).clone()));
                Operand::Run(Run { base, start, len: Len::Fixed(*len), element, owner })
            }
            Form::Handle => Operand::Absent,
        }
    }

    /// Applies a function to a run, or to each of those that it may be.
    fn across(&mut self, run: &Operand, apply: &mut impl FnMut(&mut Self, &Run) -> Operand) -> Flow<Operand> {
        match run {
            Operand::Run(run) => Ok(apply(self, run)),
            Operand::Either(cond, sides) => {
                let sides = [self.across(&sides[0], apply)?, self.across(&sides[1], apply)?];
                self.merge(*cond, sides)
            }
            _ => Err(self.invalid()),
        }
    }

    fn own_len(&mut self, run: &Run) -> Value {
        match run.len {
            Len::Fixed(len) => self.count(len, Scalar::Usize),
            Len::Value(len) => len,
        }
    }

    pub(super) fn len(&mut self, run: &Operand) -> Flow<Value> {
        match self.across(run, &mut |emitter, run| Operand::Value(emitter.own_len(run)))? {
            Operand::Value(len) => Ok(len),
            _ => Err(self.invalid()),
        }
    }

    /// The places of an element that is known to be there.
    pub(super) fn element(&mut self, run: &Operand, index: Value) -> Flow<Operand> {
        self.across(run, &mut |emitter, Run { base, start, element, owner, .. }| {
            let index = emitter.position(Prim::Add, *start, index);
            match *base {
                Base::Buffer(slice) => {
                    let offset = emitter.builder.int(Scalar::U32, 0);
                    emitter.in_memory(slice, Some(index), offset, element)
                }
                Base::Inside(param, outer, offset) => {
                    let factors = [emitter.builder.cast(index, Scalar::U32), emitter.size_of(element)];
                    let further = emitter.builder.apply(Prim::Mul, factors);
                    let offset = emitter.builder.apply(Prim::Add, [further, offset]);
                    emitter.in_memory(param, outer, offset, element)
                }
                // An array within a temporary cannot be taken over without the rest.
                Base::Columns(ref arrays) if *owner == Owner::Temporary => {
                    emitter.in_columns(&mut arrays.iter(), index, element, Owner::Variable)
                }
                Base::Columns(ref arrays) => emitter.in_columns(&mut arrays.iter(), index, element, *owner),
            }
        })
    }

    pub(super) fn nth(&mut self, run: &Operand, index: u64) -> Flow<Operand> {
        let index = self.usize(index);
        self.element(run, index)
    }

    /// The `len` elements from `first`, which are known to be there.
    pub(super) fn part(&mut self, run: &Operand, first: Value, len: Len) -> Flow<Operand> {
        self.across(run, &mut |emitter, run| {
            Operand::Run(Run { start: emitter.position(Prim::Add, run.start, first), len, ..run.clone() })
        })
    }

    /// An array as a slice.
    pub(super) fn unsize(&mut self, run: &Operand) -> Flow<Operand> {
        self.across(run, &mut |emitter, run| {
            Operand::Run(Run { len: Len::Value(emitter.own_len(run)), owner: Owner::Variable, ..run.clone() })
        })
    }

    /// What messages call a run, and the parameter if it is the whole of one.
    fn describe(&self, run: &Operand, len: Value) -> (String, Option<ParamId>) {
        let function = self.builder.function();
        match (run, &function[len].op) {
            (_, &Op::Len(slice)) => (format!("`{}`", function[slice].name), Some(slice)),
            (Operand::Run(Run { base: Base::Buffer(slice), .. }), _) => {
                (format!("a part of `{}`", function[*slice].name), None)
            }
            (Operand::Run(Run { len: Len::Fixed(_), .. }), Op::Const(len)) => {
                (format!("an array (length {len})"), None)
            }
            (Operand::Run(Run { len: Len::Fixed(_), .. }), _) => ("an array".into(), None),
            _ => ("a slice".into(), None),
        }
    }

    /// `run[index]`.
    pub(super) fn index(&mut self, run: &Operand, index: Value) -> Flow<Operand> {
        let len = self.len(run)?;
        let fault = match self.describe(run, len) {
            (_, Some(slice)) => Fault::OutOfBounds(slice),
            (name, None) => Fault::Outside(format!("index {{index}} is out of bounds for {name}")),
        };
        let (ok, site) = (self.builder.apply(Prim::Lt, [index, len]), self.builder.site(fault));
        self.builder.check(ok, site, index);
        self.element(run, index)
    }

    /// `run[start..end]`, or `run[start..]`.
    pub(super) fn range_of(&mut self, run: &Operand, start: Value, end: Option<Value>) -> Flow<Operand> {
        let len = self.len(run)?;
        let (end, (name, _)) = (end.unwrap_or(len), self.describe(run, len));
        for (less, more, problem) in
            [(end, len, "ends at {index}, out of bounds"), (start, end, "starts at {index}, past its end")]
        {
            let (ok, fault) = (
                self.builder.apply(Prim::Le, [less, more]),
                Fault::Outside(format!("a range of {name} {problem}")),
            );
            let site = self.builder.site(fault);
            self.builder.check(ok, site, less);
        }
        let len = self.distance(start, end);
        self.part(run, start, Len::Value(len))
    }

    /// `end - start` in 32 bits, as the checks of both were. In `i..i + 4` it is the constant.
    pub(super) fn distance(&mut self, start: Value, end: Value) -> Value {
        let ends = match self.builder.function().applied(end) {
            Some((Prim::Add, &[from, len])) if from == start => [len, self.usize(0)],
            _ => [end, start],
        };
        let ends = ends.map(|value| self.builder.cast(value, Scalar::U32));
        let distance = self.builder.apply(Prim::Sub, ends);
        self.builder.cast(distance, Scalar::Usize)
    }

    /// The number of elements, if they are few enough to go through without a loop.
    fn written_out(&mut self, run: &Operand) -> Flow<Option<u64>> {
        // A GPU gets each scalar of a by-value argument on its own.
        let by_value = matches!(run, Operand::Run(Run { base: Base::Inside(param, ..), .. }) if self.builder.function()[*param].kind == ParamKind::Value);
        let len = self.len(run)?;
        Ok(self
            .builder
            .function()
            .constant(len)
            .map(|len| len.bits)
            .filter(|&len| by_value || len <= MOST_WRITTEN_OUT))
    }

    /// Adds code for each position in a run.
    pub(super) fn for_each(
        &mut self,
        run: &Operand,
        mut body: impl FnMut(&mut Self, Value) -> Flow<()>,
    ) -> Flow<()> {
        self.require_room()?;
        if let Some(len) = self.written_out(run)? {
            return (0..len).try_for_each(|i| {
                let index = self.usize(i);
                body(self, index)
            });
        }
        let (len, zero) = (self.len(run)?, self.usize(0));
        let (label, counter) = (self.builder.label(), Place::Var(self.builder.var(Scalar::Usize)));
        self.builder.store(counter, zero);
        self.builder.open();
        let index = self.builder.load(counter);
        let inside = self.builder.apply(Prim::Lt, [index, len]);
        self.builder.break_unless(inside, label);
        contain(body(self, index))?;
        let next = self.builder.apply_int(Prim::Add, index, 1);
        self.builder.store(counter, next);
        let repeat = Stmt::Loop(label, self.builder.close());
        self.builder.push(repeat);
        Ok(())
    }

    pub(super) fn fill(&mut self, run: &Operand, value: &Operand) -> Flow<()> {
        self.for_each(run, |emitter, index| {
            emitter.element(run, index).and_then(|place| emitter.write(&place, value))
        })
    }

    /// Copies between runs of one length. A short copy reads first, so that its stores can be merged.
    pub(super) fn copy(&mut self, target: &Operand, source: &Operand) -> Flow<()> {
        let read =
            |emitter: &mut Self, index| emitter.element(source, index).and_then(|place| emitter.view(place));
        let Some(len) = self.written_out(source)? else {
            return self.for_each(source, |emitter, index| {
                let (value, place) = (read(emitter, index)?, emitter.element(target, index)?);
                emitter.write(&place, &value)
            });
        };
        self.require_room()?;
        let indices: Vec<Value> = (0..len).map(|i| self.usize(i)).collect();
        let moves = indices.into_iter().map(|index| Ok((self.element(target, index)?, read(self, index)?)));
        moves.collect::<Flow<Vec<_>>>()?.iter().try_for_each(|(place, value)| self.write(place, value))
    }

    /// Whether a shared reference to one of a run's elements is held as a copy.
    pub(super) fn has_copied_elements(run: &Operand) -> bool {
        match run {
            Operand::Either(_, sides) => Self::has_copied_elements(&sides[0]),
            _ => matches!(run, Operand::Run(run) if run.element.is_copied()),
        }
    }
}
