//! Sets of integers, each as a few intervals. One interval would lose all that is known of an index that wraps.

use crate::ir::{Const, Prim, Prim::*, Scalar};
use crate::passes::interval::Range;

/// With more, the closest are merged.
const MOST_INTERVALS: usize = 8;

/// Intervals in order, with a gap between each two. A value of code that never runs has none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Numbers(Vec<Range>);

impl FromIterator<Range> for Numbers {
    fn from_iter<I: IntoIterator<Item = Range>>(intervals: I) -> Self {
        Self::merged(Vec::from_iter(intervals))
    }
}

impl Numbers {
    fn merged(mut intervals: Vec<Range>) -> Self {
        intervals.retain(|range| range.low <= range.high);
        intervals.sort_unstable_by_key(|range| range.low);
        intervals.dedup_by(|next, kept| {
            let touches = next.low <= kept.high + 1;
            if touches {
                *kept = kept.join(*next);
            }
            touches
        });
        while intervals.len() > MOST_INTERVALS {
            let closest =
                (1..intervals.len()).min_by_key(|&i| intervals[i].low - intervals[i - 1].high).unwrap_or(1);
            intervals[closest - 1].high = intervals.remove(closest).high;
        }
        Self(intervals)
    }
}

impl Numbers {
    pub(super) fn of(range: Range) -> Self {
        Self::from_iter([range])
    }

    /// All of a type's.
    pub fn any(ty: Scalar) -> Self {
        Self::of(Range::of(ty))
    }

    pub fn only(number: i128) -> Self {
        Self::of(Range::only(number))
    }

    pub(super) fn intervals(&self) -> impl Iterator<Item = Range> {
        self.0.iter().copied()
    }

    /// From the least to the greatest.
    pub(super) fn hull(&self) -> Option<Range> {
        self.intervals().reduce(Range::join)
    }

    pub fn single(&self) -> Option<i128> {
        self.hull().filter(|hull| hull.low == hull.high).map(|hull| hull.low)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn union(&self, other: &Self) -> Self {
        self.intervals().chain(other.intervals()).collect()
    }

    pub fn intersection(&self, other: &Self) -> Self {
        let overlap = |a: Range, b: Range| Range { low: a.low.max(b.low), high: a.high.min(b.high) };
        self.intervals().flat_map(|a| other.intervals().map(move |b| overlap(a, b))).collect()
    }

    pub fn between(&self, low: i128, high: i128) -> Self {
        self.intersection(&Self::of(Range { low, high }))
    }

    pub fn without(&self, number: i128) -> Self {
        self.between(i128::MIN, number - 1).union(&self.between(number + 1, i128::MAX - 1))
    }

    /// One interval that has both sets. An end that `next` passes goes to the type's, so that a loop's analysis ends.
    pub fn widened(&self, next: &Self, ty: Scalar) -> Self {
        let (Some(old), Some(new)) = (self.hull(), next.hull()) else { return self.union(next) };
        if self.union(next) == *self {
            return self.clone();
        }
        let all = Range::of(ty);
        Self::of(Range {
            low: if new.low < old.low { all.low } else { old.low },
            high: if new.high > old.high { all.high } else { old.high },
        })
    }

    /// All that a primitive can give. One that has a single operand is given that twice.
    pub fn apply(prim: Prim, [a, b]: [&Self; 2], operand: Scalar, result: Scalar) -> Self {
        let on_intervals = |a: Range, b: Range| match (prim, b.low == b.high) {
            (_, true) if a.low == a.high => {
                let operands = [a, b].map(|range| Const::from_int(operand, range.low));
                Self::only(prim.evaluate(&operands, result).int())
            }
            (Rem, true) if b.low > 0 => {
                let negative = modulo(Range { high: a.high.min(-1), ..a }, 1 - b.low, b.low);
                negative.union(&modulo(Range { low: a.low.max(0), ..a }, 0, b.low))
            }
            (And, _) if is_mask(b) => modulo(a, 0, b.low + 1),
            (And, _) if is_mask(a) => modulo(b, 0, a.low + 1),
            _ => {
                let all = Range::of(result);
                let exact = Range::apply(prim, [a, b], result)
                    .filter(|range| range.high.checked_sub(range.low).is_some());
                exact.map_or(Self::of(all), |range| modulo(range, all.low, all.high - all.low + 1))
            }
        };
        let results =
            Vec::from_iter(a.intervals().flat_map(|a| b.intervals().map(move |b| on_intervals(a, b))));
        results.iter().flat_map(Self::intervals).collect()
    }
}

/// Whether it is one number, whose set bits are its lowest.
fn is_mask(range: Range) -> bool {
    range.low == range.high && range.low >= 0 && range.low & (range.low + 1) == 0
}

/// The numbers from `least` on, fewer than `modulus` above it, that are congruent to those of a range.
fn modulo(range: Range, least: i128, modulus: i128) -> Numbers {
    let greatest = least + modulus - 1;
    if range.low > range.high {
        return Numbers::default();
    } else if range.high - range.low >= modulus {
        return Numbers::of(Range { low: least, high: greatest });
    }
    let low = least + (range.low.rem_euclid(modulus) - least).rem_euclid(modulus);
    let high = low + (range.high - range.low);
    Numbers::from_iter([Range { low, high: high.min(greatest) }, Range { low: least, high: high - modulus }])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_result_is_in_the_set() {
        let prims = [Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr, Min, Max, Lt, Le, Eq];
        for ty in [Scalar::I8, Scalar::U8] {
            let ends = Vec::from_iter(
                [-128, -9, -1, 0, 1, 3, 7, 20, 127, 255].into_iter().filter(|&end| Range::only(end).fits(ty)),
            );
            let ranges = ends
                .iter()
                .flat_map(|&low| [0, 2, 11].map(|more| Range { low, high: (low + more).min(ty.max()) }));
            let ranges = Vec::from_iter(ranges);
            for (prim, &a, &b) in prims.into_iter().flat_map(|prim| {
                let ranges = &ranges;
                ranges.iter().flat_map(move |a| ranges.iter().map(move |b| (prim, a, b)))
            }) {
                let result = if prim.is_test() { Scalar::Bool } else { ty };
                let set = Numbers::apply(prim, [&Numbers::of(a), &Numbers::of(b)], ty, result);
                for (x, y) in (a.low..=a.high).flat_map(|x| (b.low..=b.high).map(move |y| (x, y))) {
                    let exact =
                        prim.evaluate(&[x, y].map(|number| Const::from_int(ty, number)), result).int();
                    let is_checked = matches!(prim, Div | Rem) && y == 0;
                    assert!(
                        is_checked || !set.between(exact, exact).is_empty(),
                        "{x} {prim:?} {y} is not in {set:?}"
                    );
                }
            }
        }
    }

    #[test]
    fn an_index_that_wraps_stays_two_short_intervals() {
        let rows = Numbers::of(Range { low: 99, high: 108 });
        let wrapped = Numbers::apply(Rem, [&rows, &Numbers::only(100)], Scalar::U32, Scalar::U32);
        assert_eq!(wrapped.0, [Range { low: 0, high: 8 }, Range::only(99)]);
    }
}
