//! One item's code, as a naga function of the item's index. A block kernel's also takes the thread's number, and how many
//! threads can shuffle, and one in a patch the item's coordinates. The shader's arguments may come last. It may give its fault.

use super::body::{Body, Expr};
use super::cooperation::Barriers;
use super::floats::{Floats, Strictness};
use super::matrices::Matrices;
use super::module::{Shader, naga_scalar};
use crate::back::bindings::Bindings;
use crate::back::layout::Field;
use crate::ir::*;
use crate::sorted::SortedMap;
use naga::{
    BinaryOperator as Binary, Expression, Literal, MathFunction as Math, Statement, UnaryOperator as Unary,
};
use std::collections::HashMap;

/// Mesa nests all that follows an early exit in a branch, and its llvmpipe ignores conditions from a depth of 80 on. It does not in
/// a loop that might go round again, so a body with more exits than this becomes one.
const MOST_EXITS: usize = 16;

fn has_many_exits(body: &[Stmt]) -> bool {
    let mut exits = 0;
    walk(body, &mut |stmt| exits += usize::from(matches!(stmt, Stmt::Check { .. } | Stmt::Break(_))));
    exits > MOST_EXITS
}

pub(super) fn function(
    shader: &mut Shader,
    function: &Function,
    matrices: Matrices,
    strictness: Strictness,
    bindings: &Bindings,
) -> naga::Function {
    let mut out = Body::new("item");
    let index = out.argument("index", shader.ty(Scalar::U32), None);
    let member = function
        .threads
        .map(|_| ["member", "lanes"].map(|name| out.argument(name, shader.ty(Scalar::U32), None)));
    let coordinates =
        bindings.patch.map(|_| ["x", "y", "z"].map(|name| out.argument(name, shader.ty(Scalar::U32), None)));
    out.given = shader.passed_arguments().map(|ty| out.argument("given", ty, None));
    let zero = function.computes(|op| op.operands().iter().any(|&operand| function[operand].ty.is_float()));
    let zero =
        zero.then(|| shader.argument(&mut out, Field::Zero)).inspect(|&zero| out.name(zero, "zero".into()));
    let (values, vars, arrays, exits) = Default::default();
    let barriers = Barriers::of(function);
    let mut item = Item {
        shader,
        function,
        out,
        index,
        member,
        coordinates,
        barriers,
        matrices,
        floats: Floats::of(function, strictness),
        zero,
        values,
        vars,
        arrays,
        exits,
        innermost: None,
        spare_exits: bindings.workarounds.spare_exits,
    };
    if !function.sites.is_empty() && function.threads.is_none() && has_many_exits(&function.body) {
        item.labelled(Label(function.labels), &function.body, false);
    } else {
        item.body(&function.body);
    }
    if !function.results.is_empty() {
        let components = function.results.iter().map(|&var| item.load(Place::Var(var))).collect();
        let ty = match function.results.len() {
            2 => item.shader.pair_type(),
            len => item.shader.array_type(Scalar::U32, len as u64, false),
        };
        let fault = item.out.expr(Expression::Compose { ty, components });
        item.out.returns(ty, fault);
    }
    item.out.finish()
}

pub(super) struct Item<'a> {
    pub shader: &'a mut Shader,
    pub function: &'a Function,
    pub out: Body,
    pub index: Expr,
    /// The other arguments of a block kernel.
    member: Option<[Expr; 2]>,
    coordinates: Option<[Expr; 3]>,
    pub barriers: Barriers,
    pub matrices: Matrices,
    pub floats: Floats,
    /// The argument that is zero, read once if the function computes with floats.
    pub zero: Option<Expr>,
    values: HashMap<Value, Expr>,
    pub vars: HashMap<Var, Expr>,
    pub arrays: HashMap<ArrayId, Expr>,
    /// A shader's `break` leaves only the innermost construct. Each enclosing label that is left
    /// from further in has a flag, which is tested after every construct on the way out.
    exits: SortedMap<Label, Expr>,
    innermost: Option<Label>,
    /// Whether every loop gets an exit that is never taken.
    spare_exits: bool,
}

impl Item<'_> {
    /// The arguments of the function that records a fault.
    fn facts(&mut self, site: SiteId, item: Expr, words: &[Value]) -> Vec<Expr> {
        let mut facts = vec![self.out.word(site.0), item];
        facts.extend(words.iter().map(|&word| self.operand(word)));
        facts.resize_with(3 + self.function.quoted_words(), || self.out.word(0));
        facts
    }

    fn body(&mut self, body: &[Stmt]) {
        for stmt in body {
            if *stmt == Stmt::Sync {
                self.matrices.staged.clear();
            }
            match stmt {
                _ if self.handle_statement(stmt) => {}
                Stmt::Let(value) => {
                    let expr = self.compute(*value);
                    self.out.name(expr, format!("v{}", value.0));
                    self.values.insert(*value, expr);
                    self.prepare_disguises(*value, expr);
                }
                Stmt::Store(place, value) => {
                    let value = self.operand(*value);
                    self.store(*place, value);
                }
                Stmt::Check { ok, site, detail, quoted } => {
                    let facts = self.facts(*site, self.index, &[&[*detail], &quoted[..]].concat());
                    let ok = self.operand(*ok);
                    let record = self.shader.record_fault.expect("the kernel can fault");
                    let failed = self.out.expr(Expression::Unary { op: Unary::LogicalNot, expr: ok });
                    self.out.when(failed, |out| {
                        out.call(record, facts);
                        out.push(Statement::Return { value: None });
                    });
                }
                Stmt::Report(site, words) => {
                    let first =
                        self.out.binary_word(Binary::Multiply, self.index, self.shader.layout.tile.block);
                    let item = self
                        .member
                        .map_or(self.index, |[member, _]| self.out.binary(Binary::Add, first, member));
                    let facts = self.facts(*site, item, words);
                    self.out.call(self.shader.record_fault.expect("the kernel can fault"), facts);
                }
                Stmt::Sync => self.barrier(),
                Stmt::Watch(..) | Stmt::Call(..) => unreachable!("no GPU is given this statement"),
                Stmt::If { cond, then, otherwise } => {
                    let condition = self.operand(*cond);
                    let accept = self.block(then);
                    let reject = self.block(otherwise);
                    self.out.push(Statement::If { condition, accept, reject });
                }
                Stmt::Block(label, body) => self.labelled(*label, body, false),
                Stmt::Loop(label, body) => self.labelled(*label, body, true),
                Stmt::Break(label) => {
                    if self.innermost != Some(*label) {
                        let raised = self.out.literal(Literal::Bool(true));
                        self.out.store(self.exits[label], raised);
                    }
                    self.out.push(Statement::Break);
                }
            }
        }
    }

    fn block(&mut self, body: &[Stmt]) -> naga::Block {
        self.out.open();
        self.body(body);
        self.out.close()
    }

    fn labelled(&mut self, label: Label, body: &[Stmt], repeats: bool) {
        let left_from_inside = |stmt: &Stmt| matches!(stmt, Stmt::Block(_, inner) | Stmt::Loop(_, inner) if breaks_to(inner, label));
        if contains(body, &left_from_inside) {
            let flag = self.out.local(format!("leave{}", label.0), self.shader.ty(Scalar::Bool));
            let lowered = self.out.literal(Literal::Bool(false));
            self.out.store(flag, lowered);
            self.exits.insert(label, flag);
        }
        let outer = self.innermost.replace(label);
        self.out.open();
        // WGSL allows no loop without an exit.
        if repeats
            && (self.spare_exits || !self.exits.keys().chain([&label]).any(|exit| breaks_to(body, *exit)))
        {
            let zero = self.shader.argument(&mut self.out, Field::Zero);
            // A comparison with 0 would tell the driver what the argument is in the rest of the loop.
            let never = self.out.binary_word(Binary::Equal, zero, u32::MAX);
            self.out.when(never, |out| out.push(Statement::Break));
        }
        self.body(body);
        let inner = self.out.close();
        self.innermost = outer;
        self.exits.remove(&label);

        let statement = if repeats {
            Statement::Loop { body: inner, continuing: naga::Block::new(), break_if: None }
        } else if has_many_exits(body) {
            let zero = self.shader.argument(&mut self.out, Field::Zero);
            let always = self.out.binary_word(Binary::NotEqual, zero, u32::MAX);
            Statement::Loop { body: inner, continuing: naga::Block::new(), break_if: Some(always) }
        } else {
            let only =
                naga::SwitchCase { value: naga::SwitchValue::Default, body: inner, fall_through: false };
            Statement::Switch { selector: self.out.word(0), cases: vec![only] }
        };
        self.out.push(statement);
        for (_, &flag) in self.exits.iter().filter(|(outer, _)| breaks_to(body, **outer)) {
            let raised = self.out.load(flag);
            self.out.when(raised, |out| out.push(Statement::Break));
        }
    }

    pub fn operand(&mut self, value: Value) -> Expr {
        let Some(constant) = self.function.constant(value) else { return self.values[&value] };
        let bits = constant.bits;
        self.out.literal(match constant.ty {
            Scalar::F32 | Scalar::F64 => return self.float_constant(constant),
            Scalar::Bool => Literal::Bool(bits != 0),
            Scalar::I32 => Literal::I32(bits as i32),
            Scalar::I64 => Literal::I64(bits as i64),
            Scalar::U64 => Literal::U64(bits),
            _ => Literal::U32(bits as u32),
        })
    }

    pub fn convert(&mut self, expr: Expr, ty: Scalar) -> Expr {
        let naga::Scalar { kind, width } = naga_scalar(ty);
        self.out.expr(Expression::As { expr, kind, convert: Some(width) })
    }

    /// The thread's number in its block.
    pub fn member(&self) -> Expr {
        self.member.expect("it is a block kernel")[0]
    }

    fn compute(&mut self, value: Value) -> Expr {
        let Definition { op, ty, .. } = &self.function[value];
        let field = match op {
            Op::Known(_) | Op::Passed(..) => unreachable!("all is known when a GPU's code is written"),
            Op::Len(slice) => Field::Len(*slice),
            Op::Thread(Query::Index) => {
                let first = self.shader.argument(&mut self.out, Field::First);
                return self.out.binary(Binary::Add, first, self.index);
            }
            Op::Thread(query @ (Query::Member | Query::Lanes)) => {
                return self.member.expect("it is a block kernel")[usize::from(*query == Query::Lanes)];
            }
            Op::Thread(query @ (Query::X | Query::Y | Query::Z)) => {
                return self.coordinates.expect("they are lowered otherwise")
                    [*query as usize - Query::X as usize];
            }
            Op::Thread(query) => Field::Extent(*query),
            Op::Atomic(operation, place, operands) => return self.atomic(*operation, *place, operands),
            Op::Faulted => return self.faulted(),
            // The other operations give handles.
            Op::Matrix(_, entry, operands) => return self.entry_of_sums(operands[0], (*entry).into()),
            Op::Const(_) => return self.operand(value),
            Op::Load(place) => return self.load(*place),
            Op::Apply(prim, operands) => return self.apply(*prim, operands, *ty),
        };
        self.shader.argument(&mut self.out, field)
    }

    fn apply(&mut self, prim: Prim, operands: &[Value], ty: Scalar) -> Expr {
        let args = self.arguments(prim, operands);
        if self.function[operands[0]].ty.is_float()
            && let Some(result) = self.on_floats(prim, operands, &args)
        {
            return result;
        }
        let math = |fun| Expression::Math {
            fun,
            arg: args[0],
            arg1: args.get(1).copied(),
            arg2: args.get(2).copied(),
            arg3: None,
        };
        let unary = |op| Expression::Unary { op, expr: args[0] };
        let binary = |op| Expression::Binary { op, left: args[0], right: args[1] };
        let expression = match prim {
            Prim::Neg => unary(Unary::Negate),
            Prim::Not if ty == Scalar::Bool => unary(Unary::LogicalNot),
            Prim::Not => unary(Unary::BitwiseNot),
            Prim::Abs => math(Math::Abs),
            Prim::Sqrt => math(Math::Sqrt),
            Prim::Floor => math(Math::Floor),
            Prim::Ceil => math(Math::Ceil),
            Prim::Trunc => math(Math::Trunc),
            Prim::RoundTiesEven => math(Math::Round),
            Prim::CountOnes => math(Math::CountOneBits),
            Prim::LeadingZeros => math(Math::CountLeadingZeros),
            Prim::Min => math(Math::Min),
            Prim::Max => math(Math::Max),
            Prim::MulAdd | Prim::Contracted => math(Math::Fma),
            Prim::Exp2 => math(Math::Exp2),
            Prim::Log2 => math(Math::Log2),
            Prim::Sin => math(Math::Sin),
            Prim::Cos => math(Math::Cos),
            Prim::Add => binary(Binary::Add),
            Prim::Sub => binary(Binary::Subtract),
            Prim::Mul => binary(Binary::Multiply),
            Prim::Div => binary(Binary::Divide),
            Prim::Rem => binary(Binary::Modulo),
            Prim::And => binary(Binary::And),
            Prim::Or => binary(Binary::InclusiveOr),
            Prim::Xor if ty == Scalar::Bool => binary(Binary::NotEqual),
            Prim::Xor => binary(Binary::ExclusiveOr),
            Prim::Eq => binary(Binary::Equal),
            Prim::Lt => binary(Binary::Less),
            Prim::Le => binary(Binary::LessEqual),
            Prim::Select => Expression::Select { condition: args[0], accept: args[1], reject: args[2] },
            Prim::Shl | Prim::Shr => {
                let op = if prim == Prim::Shl { Binary::ShiftLeft } else { Binary::ShiftRight };
                let right = match self.function.constant(operands[1]) {
                    Some(by) => self.out.word(by.bits as u32),
                    None if ty == Scalar::U32 => args[1],
                    None => self.convert(args[1], Scalar::U32),
                };
                Expression::Binary { op, left: args[0], right }
            }
            Prim::DotBytes if ty == Scalar::U32 => math(Math::Dot4U8Packed),
            Prim::DotBytes => {
                let [arg, other] = [args[0], args[1]].map(|word| self.out.bitcast(word, Scalar::U32));
                Expression::Math { fun: Math::Dot4I8Packed, arg, arg1: Some(other), arg2: None, arg3: None }
            }
            Prim::Agreed => return self.agreed(operands[0]),
            Prim::Shuffle => return self.shuffle(args[0], args[1], ty),
            Prim::Bitcast => return self.out.bitcast(args[0], ty),
            Prim::Cast => return self.cast(args[0], self.function[operands[0]].ty, ty),
            Prim::IsNan | Prim::Opaque | Prim::Residual => unreachable!("`{}` takes a float", prim.name()),
            Prim::WordOf | Prim::WithWord => unreachable!("no type is generic"),
            Prim::Ne | Prim::MulHigh | Prim::WidenHalf | Prim::NarrowHalf | Prim::NarrowBf16 => {
                unreachable!("`{}` is lowered for shaders", prim.name())
            }
        };
        self.out.expr(expression)
    }

    /// Between integers, the width changes first, so that the source's sign decides the extension.
    pub fn cast(&mut self, mut expr: Expr, from: Scalar, to: Scalar) -> Expr {
        if from.is_float() || to.is_float() {
            return self.convert(expr, to);
        }
        let resized = to.with_sign(from.is_signed());
        if resized != from {
            expr = self.convert(expr, resized);
        }
        if resized == to { expr } else { self.out.bitcast(expr, to) }
    }
}
