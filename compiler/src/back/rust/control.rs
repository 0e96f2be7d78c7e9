//! Control flow: Rust's own where it is uniform, and masks where lanes part.
//!
//! Each arm of a varying branch, and each divergent block or loop, is a *region* with its own mask
//! of active lanes. A region is left once that mask is empty, before any statement that would
//! do harm, so a uniform store or loop can assume that some lane wants it run.

use super::Emitter;
use crate::ir::*;
use crate::passes::cpu::access::{Access, commits};
use crate::passes::cpu::uniformity::Shape;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::Lifetime;

/// The most statements that an arm may have and still run without a test for active lanes.
const MOST_IN_ARM: usize = 12;

/// The same, for those that follow an exit. They are wasted only when the last lane leaves.
const MOST_AFTER_EXIT: usize = 24;

/// The most statements in a loop whose speed depends on where in a cache line it starts.
const MOST_IN_SHORT_LOOP: usize = 64;

pub(super) struct Region {
    pub mask: Ident,
    pub label: Lifetime,
    /// Whether it is that of the whole body, and so has all lanes but those that have returned.
    pub is_outermost: bool,
}

impl Emitter<'_> {
    pub(super) fn region(&mut self) -> Region {
        self.regions += 1;
        let mask = format_ident!("__mask{}", self.regions);
        let label = lifetime("region", self.regions);
        Region { mask, label, is_outermost: self.regions == 1 }
    }

    pub(super) fn body(&mut self, body: &[Stmt], region: &Region) -> TokenStream {
        let mut code = TokenStream::new();
        let mut test_is_due = false;
        for (at, stmt) in body.iter().enumerate() {
            code.extend(self.stmt(stmt, &body[..at], region));
            test_is_due |= self.narrows(stmt);
            // Putting the test off until something needs it keeps a loop's arithmetic in one block.
            if test_is_due && !(at + 1 < body.len() && self.is_harmless(&body[at + 1..], MOST_AFTER_EXIT)) {
                let Region { mask, label, .. } = region;
                code.extend(quote!(if !#mask.any() { break #label; }));
                test_is_due = false;
            }
        }
        code
    }

    /// Whether lanes can leave the current region from within a region of this statement's own.
    fn narrows(&self, stmt: &Stmt) -> bool {
        match stmt {
            Stmt::If { cond, .. } => self.uniformity.value(*cond) != Shape::Uniform && escapes(stmt),
            Stmt::Block(label, _) | Stmt::Loop(label, _) => self.uniformity.diverges(*label) && escapes(stmt),
            _ => false,
        }
    }

    fn stmt(&mut self, stmt: &Stmt, earlier: &[Stmt], region: &Region) -> TokenStream {
        self.committed |= self.uniformity.lanes_are_items() && commits(self.function, stmt);
        match stmt {
            Stmt::Let(value) => self.define(*value, region),
            Stmt::Store(place, value) => {
                self.count(stmt, earlier, region).unwrap_or_else(|| self.store(stmt, *place, *value, region))
            }
            Stmt::Check { ok, site, detail, quoted } => self.check(*ok, *site, *detail, quoted, region),
            Stmt::Call(param, arguments) => self.call(*param, arguments, region),
            Stmt::Watch(..) | Stmt::Report(..) => unreachable!("the CPU is not given this statement"),
            Stmt::Sync => TokenStream::new(),
            Stmt::Block(label, body) if self.phases.contains(label) => self.phase(body),
            Stmt::If { cond, then, otherwise } if self.uniformity.value(*cond) == Shape::Uniform => {
                let held = self.held(*cond);
                let then = self.body(then, region);
                let otherwise = self.body(otherwise, region);
                // Under `if const`, the arm for another type is not compiled.
                let cond = match &self.function[*cond].op {
                    op @ Op::Known(Known::Is(..)) => super::types::settled(op, Scalar::Bool),
                    _ => quote!(#held.0),
                };
                quote!(if #cond { #then } else { #otherwise })
            }
            Stmt::If { cond, .. } => self.varying_branch(stmt, *cond, region),
            Stmt::Block(label, body) | Stmt::Loop(label, body) => {
                if let Some(transfer) = self.transfer(stmt) {
                    return transfer;
                }
                let keyword = matches!(stmt, Stmt::Loop(..)).then(|| quote!(loop));
                let rows = self.start_rows(*label);
                if self.uniformity.diverges(*label) {
                    let code = self.divergent(stmt, *label, body, keyword, region);
                    return quote!(#rows #code);
                }
                let entry = keyword.as_ref().and_then(|_| self.aligned_entry(body, region));
                let name = lifetime("label", label.0);
                let body = self.body(body, region);
                let code = match entry {
                    Some(entry) => quote!(#name: { #entry loop { #body } }),
                    None => quote!(#rows #name: #keyword { #body }),
                };
                match self.vector_loops.and_then(|loops| loops.get(label)) {
                    Some(vector) => self.vector_loop(vector, code),
                    None => code,
                }
            }
            Stmt::Break(label) if self.uniformity.diverges(*label) => {
                let (Region { mask, label: own, .. }, arrived) = (region, arrived_name(*label));
                let collect = self.collecting.contains(label).then(|| quote!(#arrived = #arrived.or(#mask);));
                quote!(#collect #mask = __lanes.none(); break #own;)
            }
            Stmt::Break(label) => {
                let label = lifetime("label", label.0);
                quote!(break #label;)
            }
        }
    }

    /// What puts the first instruction of a short scalar loop with branches at the start of a cache line. Such a loop is bound by
    /// fetching its instructions, and is up to a quarter slower elsewhere. Its first test is made beforehand, or it would come between.
    fn aligned_entry(&mut self, body: &[Stmt], region: &Region) -> Option<TokenStream> {
        let function = self.function;
        let is_fork = |stmt: &Stmt| {
            matches!(stmt, Stmt::If { .. }) && stmt.bodies().all(|arm| function.falls_through(arm))
        };
        let mut size = 0;
        walk(body, &mut |stmt| size += if matches!(stmt, Stmt::Loop(..)) { MOST_IN_SHORT_LOOP } else { 1 });
        if self.wide || size > MOST_IN_SHORT_LOOP || !contains(body, &is_fork) {
            return None;
        }
        let can_repeat = |stmt: &Stmt| matches!(*stmt, Stmt::Let(value) if function.can_speculate(value));
        let test = body.iter().position(|stmt| !can_repeat(stmt))?;
        let is_exit = matches!(body[test], Stmt::If { .. })
            && body[test].bodies().flatten().all(|stmt| matches!(stmt, Stmt::Break(_)));
        let first_test = is_exit.then(|| self.body(&body[..=test], region));
        Some(quote!(#first_test __cpu::align_code();))
    }

    fn varying_branch(&mut self, stmt: &Stmt, cond: Value, outer: &Region) -> TokenStream {
        let cond = self.gang(cond);
        let outer_mask = &outer.mask;
        let mut code = TokenStream::new();
        let mut survivors = Vec::new();
        for (arm, taken) in stmt.bodies().zip([quote!(#cond), quote!(#cond.not())]) {
            let region = self.region();
            let Region { mask, label, .. } = &region;
            let body = self.body(arm, &region);
            code.extend(quote!(let mut #mask = #outer_mask.and(#taken);));
            if !self.is_harmless(arm, MOST_IN_ARM) {
                code.extend(quote!(if #mask.any() { #label: { #body } }));
            } else if !arm.is_empty() {
                code.extend(quote!(#label: { #body }));
            }
            survivors.extend(self.function.falls_through(arm).then_some(region.mask));
        }
        code.extend(escapes(stmt).then(|| go_on(outer, &survivors)));
        code
    }

    /// Whether statements do no harm with no active lane, and are few enough to run without a test.
    fn is_harmless(&self, stmts: &[Stmt], most: usize) -> bool {
        let mut size = 0;
        walk(stmts, &mut |_| size += 1);
        size <= most
            && stmts.iter().all(|stmt| match stmt {
                Stmt::If { cond, .. } if self.uniformity.value(*cond) != Shape::Uniform => stmt
                    .bodies()
                    .all(|arm| self.function.falls_through(arm) && self.is_harmless(arm, MOST_IN_ARM)),
                Stmt::Let(value) => match self.function[*value].op {
                    Op::Load(Place::Cell(_, index)) => self.uniformity.value(index) == Shape::Uniform,
                    Op::Load(place @ Place::Element(slice, ..)) => {
                        let access = Access::read(self.function, self.uniformity, place);
                        matches!(access, Access::Broadcast | Access::Neighbours)
                            && !self.function[slice].kind.is_output()
                    }
                    // Idle lanes must not end a span.
                    _ if self.hoisted.is_guarded_late(self.uniformity, *value) => false,
                    _ => self.function.can_speculate(*value),
                },
                // A uniform break would go on within the region, past the test that was put off.
                Stmt::Break(label) => self.uniformity.diverges(*label),
                // A check fails only in active lanes.
                stmt => matches!(stmt, Stmt::Store(Place::Var(_), _) | Stmt::Check { .. }),
            })
    }

    /// If no lane can leave for an outer label, all that enter come out, and none need be tracked.
    fn divergent(
        &mut self,
        stmt: &Stmt,
        label: Label,
        body: &[Stmt],
        keyword: Option<TokenStream>,
        outer: &Region,
    ) -> TokenStream {
        let region = self.region();
        let arrived = arrived_name(label);
        let outer_mask = &outer.mask;
        let tracked = escapes(stmt);
        self.collecting.extend(tracked.then_some(label));
        let Region { mask, label, .. } = &region;
        let body = self.body(body, &region);
        let code = quote!(let mut #mask = #outer_mask; #label: #keyword { #body });
        if !tracked {
            return code;
        }
        let rest = go_on(outer, &[arrived.clone(), region.mask]);
        quote!(let mut #arrived = __lanes.none(); #code #rest)
    }
}

/// Narrows a region to the lanes that are still in it.
fn go_on(Region { mask, .. }: &Region, survivors: &[Ident]) -> TokenStream {
    match survivors {
        [] => quote!(#mask = __lanes.none();),
        [first, rest @ ..] => quote!(#mask = #first #(.or(#rest))*;),
    }
}

/// Whether a statement has a break to a label outside itself.
pub(super) fn escapes(stmt: &Stmt) -> bool {
    let mut inside = Vec::new();
    let mut escapes = false;
    walk(std::slice::from_ref(stmt), &mut |stmt| match stmt {
        Stmt::Block(label, _) | Stmt::Loop(label, _) => inside.push(*label),
        Stmt::Break(label) => escapes |= !inside.contains(label),
        _ => {}
    });
    escapes
}

fn arrived_name(label: Label) -> Ident {
    format_ident!("__arrived{}", label.0)
}

fn lifetime(kind: &str, number: u32) -> Lifetime {
    Lifetime::new(&format!("'{kind}{number}"), proc_macro2::Span::call_site())
}
