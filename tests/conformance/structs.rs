//! Structs, enums, aliases, constants and modules of them.

use std::cmp::Ordering;
use striate::prelude::*;
use striate_tests::*;

#[kernel]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Span(i16, i16);

#[kernel]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Particle {
    mass: f32,
    life: Span,
    charge: i8,
    colour: [u8; 3],
}

#[kernel]
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Phase {
    Solid = -2,
    Liquid,
    Gas = 7,
    Plasma = 300,
}

#[kernel]
type Pair = (Span, Phase);

#[kernel]
fn phase_of(x: u32) -> Phase {
    [Phase::Solid, Phase::Liquid, Phase::Gas, Phase::Plasma][x as usize % 4]
}

#[test]
fn structs_are_built_copied_compared_and_matched() {
    #[kernel]
    fn build(x: &u32, out: &mut [Particle; 2]) {
        let mut order = 0;
        let mut next = || {
            order += 1;
            order
        };
        // Fields are evaluated as they are written, not as they are declared.
        let life = Span(next(), (*x % 5) as i16);
        let first = Particle { charge: next() as i8, mass: next() as f32, life, ..Default::default() };
        let mut second = Particle { colour: [*x as u8; 3], ..first };
        second.colour[*x as usize % 3] = 0;
        let Particle { life: Span(birth, death), charge, .. } = &mut second;
        if *x & 16 != 0 {
            std::mem::swap(birth, death);
            *charge = -*charge;
        }
        let mass = match second {
            same if same == first => 10.0,
            Particle { life: Span(0, n) | Span(n, 0), .. } => n as f32,
            Particle { charge: ..0, colour: [0, ..], mass, .. } => mass * 4.0,
            Particle { life, .. } if life != Span(1, 2) => 20.0,
            _ => 30.0,
        };
        out[*x as usize % 2] = Particle { mass, ..second };
        Span(out[0].life.1, out[1].life.0) = first.life;
    }
    as_plain!(build(), assorted());
}

#[test]
fn enums_keep_their_discriminants_and_their_order() {
    #[kernel]
    fn heated((span, phase): Pair) -> Option<Pair> {
        let next = match phase {
            Phase::Solid => Phase::Liquid,
            Phase::Liquid | Phase::Gas if span.0 > 2 => Phase::Plasma,
            Phase::Liquid => Phase::Gas,
            _ => return None,
        };
        Some((Span(span.1, span.0), next))
    }
    #[kernel]
    fn compare(limit: Phase, x: &u32, out: &mut [i32; 7]) {
        let (p, q) = (phase_of(*x), phase_of(*x / 4));
        let order = (*x % 3).cmp(&(*x / 3 % 3)).then((p as i32).cmp(&(q as i32)).reverse());
        *out = [
            p as i32 + 1000 * q as u8 as i32,
            (p == q) as i32 + 2 * (p < q) as i32 + 4 * (p >= limit) as i32,
            heated((Span((*x % 5) as i16, 9), p)).map_or(-1, |(span, phase)| span.1 as i32 + phase as i32),
            matches!((p, q), (Phase::Gas, _) | (_, Phase::Solid)) as i32,
            order as i32,
            order.is_lt() as i32 + 2 * order.is_ge() as i32 + 4 * (order == Ordering::Equal) as i32,
            match order {
                Ordering::Less => (*x as isize - 40).abs() as i32,
                Ordering::Equal => 5,
                Ordering::Greater => (-(*x as isize) / 7) as i32,
            },
        ];
    }
    as_plain!(compare(Phase::Gas), assorted());
}

#[test]
fn floats_are_ordered_totally_or_partly() {
    #[kernel]
    fn order(x: &[f32; 2], out: &mut [i32; 3]) {
        let [a, b] = *x;
        let same = Particle { mass: a, ..Default::default() } == Particle { mass: b, ..Default::default() };
        *out = [a.total_cmp(&b) as i32, a.partial_cmp(&b).map_or(9, |order| order as i32), same as i32];
    }
    let edges = [0.0, 1.5, f32::MAX, f32::INFINITY, f32::NAN].map(|x| [x, -x]).concat();
    as_plain!(order(), Vec::from_iter(edges.iter().flat_map(|&a| edges.iter().map(move |&b| [a, b]))));
}

#[test]
fn buffers_of_structs_have_the_hosts_layout() {
    #[kernel]
    fn collide(t: Thread, others: &[Particle], own: &mut Particle, log: &mut [Particle], span: &mut Span) {
        let (i, mirrored) = (t.index(), t.count() - 1 - t.index());
        let other = &others[own.colour[i % 3] as usize % others.len()];
        if other.charge < own.charge {
            log[mirrored] = std::mem::replace(own, *other);
        } else {
            log[mirrored].colour[i % 3] = other.colour[2];
            log[mirrored].life.1 ^= others[0].life.0;
            own.mass += other.mass;
        }
        span.1 = own.life.0.min(span.0);
    }
    let particle = |x: u32| Particle {
        mass: (x % 1000) as f32,
        life: Span(x as i16, (x >> 9) as i16),
        charge: (x >> 24) as i8,
        colour: [0, 5, 13].map(|by| (x >> by) as u8),
    };
    let particles = |len, seed| Vec::from_iter(random(len, seed).into_iter().map(particle));
    on_devices_and_checked(&[], |device| {
        for len in [0, 1, 53, 1001] {
            let others = particles(29, 1);
            let mut found = (particles(len, 2), particles(len, 3), vec![Span(-5, 5); len]);
            let mut expected = found.clone();
            collide::launch(device, &others, &mut found.0, &mut found.1, &mut found.2)?;
            for i in 0..len {
                collide(
                    Thread::new(i, len),
                    &others,
                    &mut expected.0[i],
                    &mut expected.1,
                    &mut expected.2[i],
                );
            }
            assert!(found == expected, "length {len}");
        }
        Ok(())
    });
}

#[test]
fn wide_and_narrow_fields_share_an_element() {
    #[kernel]
    #[derive(Clone, Copy, Debug, Default)]
    struct Entry {
        key: u64,
        count: u32,
        low: i16,
        tags: [i8; 2],
    }
    #[kernel]
    fn rekey(entry: &Entry, out: &mut Entry) {
        *out = Entry { key: entry.key.rotate_left(entry.count) ^ entry.low as u64, ..*entry };
        out.tags.swap(0, entry.count as usize % 2);
    }
    let entry = |x: u32| Entry { key: (x as u64) << 27, count: x % 67, low: x as i16, tags: [x as i8, -3] };
    as_plain!(rekey(), Vec::from_iter(random(333, 1).into_iter().map(entry)), needs "64-bit integers");
}

#[test]
fn an_argument_may_be_any_value_even_one_with_padding() {
    #[kernel]
    #[derive(Clone, Copy)]
    struct Settings {
        enabled: bool,
        offset: isize,
        phase: Phase,
        floor: Option<u8>,
        spans: [Span; 2],
        stride: usize,
    }
    #[kernel]
    fn configure(settings: Settings, extra: Option<Pair>, x: &u32, out: &mut [i32; 4]) {
        let Settings { enabled, offset, phase, floor, spans, stride } = settings;
        let Span(low, high) = spans[*x as usize % 2];
        *out = [
            if enabled { (offset + (*x as usize * stride) as isize) as i32 } else { phase as i32 },
            floor.map_or(-1, |floor| (*x).max(floor as u32) as i32),
            low as i32 - high as i32,
            if let Some((span, phase)) = extra { span.1 as i32 * phase as i32 } else { 0 },
        ];
    }
    let spans = [Span(-30_000, 7), Span(1, 30_000)];
    let on =
        Settings { enabled: true, offset: -70_000, phase: Phase::Plasma, floor: Some(200), spans, stride: 3 };
    let off = Settings { enabled: false, phase: Phase::Solid, floor: None, ..on };
    for (settings, extra) in [(on, None), (off, Some((spans[1], Phase::Liquid)))] {
        as_plain!(configure(settings, extra), assorted());
    }
}

#[kernel]
mod space {
    use std::ops::{Add, AddAssign, Mul, MulAssign, Neg, Not, Sub};

    pub type Scalar = f32;
    pub const AXES: usize = 3;

    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Vec3(pub [Scalar; AXES]);

    #[derive(Clone, Copy, PartialEq)]
    pub enum Side {
        Front,
        Back,
    }

    fn twice(x: Scalar) -> Scalar {
        x + x
    }

    pub fn side_of(point: Vec3) -> Side {
        if point.dot(&Vec3::UP) > 2.0 { Side::Front } else { Side::Back }
    }

    impl Vec3 {
        pub const UP: Self = Self([0.0, 1.0, 0.0]);

        pub fn splat(x: Scalar) -> Self {
            Self([x; AXES])
        }

        pub fn dot(&self, other: &Self) -> Scalar {
            (0..AXES).map(|axis| self.0[axis] * other.0[axis]).sum()
        }

        pub fn reflect(&mut self, normal: Self) {
            *self = *self - twice(self.dot(&normal)) * normal;
        }

        pub fn axis_mut(&mut self, axis: usize) -> &mut Scalar {
            &mut self.0[axis % AXES]
        }
    }

    impl Side {
        pub fn sign(self) -> Scalar {
            match self {
                Self::Front => 1.0,
                Self::Back => -1.0,
            }
        }
    }

    impl Default for Vec3 {
        fn default() -> Self {
            Self::splat(0.5)
        }
    }

    impl From<u32> for Vec3 {
        fn from(bits: u32) -> Self {
            Self([0, 3, 6].map(|by| ((bits >> by) & 7) as Scalar))
        }
    }

    impl Add for Vec3 {
        type Output = Self;
        fn add(self, other: Self) -> Self {
            Self(std::array::from_fn(|axis| self.0[axis] + other.0[axis]))
        }
    }

    impl Sub for Vec3 {
        type Output = Self;
        fn sub(self, other: Self) -> Self {
            self.add(-other)
        }
    }

    impl Neg for Vec3 {
        type Output = Self;
        fn neg(self) -> Self {
            Self(self.0.map(|x| -x))
        }
    }

    impl Mul for Vec3 {
        type Output = Scalar;
        fn mul(self, other: Self) -> Scalar {
            self.dot(&other)
        }
    }

    impl Mul<Scalar> for Vec3 {
        type Output = Self;
        fn mul(self, k: Scalar) -> Self {
            Self(self.0.map(|x| x * k))
        }
    }

    impl Mul<Vec3> for f32 {
        type Output = Vec3;
        fn mul(self, v: Vec3) -> Vec3 {
            v * self
        }
    }

    impl AddAssign for Vec3 {
        fn add_assign(&mut self, other: Self) {
            *self = *self + other;
        }
    }

    impl MulAssign<Scalar> for Vec3 {
        fn mul_assign(&mut self, k: Scalar) {
            *self = k * *self;
        }
    }

    impl Not for Side {
        type Output = Self;
        fn not(self) -> Self {
            if self == Self::Front { Self::Back } else { Self::Front }
        }
    }
}

#[test]
fn a_module_brings_its_methods_operators_and_constants() {
    use space::{Scalar, Vec3};
    #[kernel]
    fn bounce(wind: Vec3, x: &u32, out: &mut [Vec3; 2]) {
        let mut v = Vec3::from(*x);
        let side = space::side_of(v);
        if side == space::Side::Front {
            v.reflect(Vec3::UP);
        }
        v *= (!side).sign();
        *v.axis_mut(*x as usize) += space::AXES as Scalar;
        let along: Scalar = v * wind;
        // Each result has a fraction, so none is a zero whose sign a driver may choose.
        out[*x as usize % 2] += 2.0 * -v + wind * along;
        out[1] = out[1] - Vec3::default() + Vec3::splat(Vec3::dot(&v, &v) + 0.25);
    }
    as_plain!(bounce(Vec3([1.0, -2.0, 4.0])), assorted());
}

const SCALE: f32 = 2.5;
const COUNT: usize = 7;
const MASK: u8 = !0 << 3;
const LUCKY: u32 = u32::from_le_bytes([13, 0, 0, 0]);
const VERBOSE: bool = COUNT > 5;

#[kernel]
const TAPS: usize = 2 + 1;
#[kernel]
const WEIGHTS: [i32; TAPS] = [1, -2, 4];
#[kernel]
const LIFE: Span = Span(-4, TAPS as i16 * 100);
#[kernel]
const START: Phase = Phase::Liquid;

#[test]
fn constants_come_from_the_host_from_marked_items_and_from_the_body() {
    #[kernel]
    fn constants(x: &u32, out: &mut [i32; 8]) {
        const STEP: u32 = 1 << TAPS;
        let window = [*x as i32; TAPS];
        *out = [
            (*x as f32 * SCALE + COUNT as f32) as i32,
            (*x as u8 & MASK) as i32 + (*x as usize % COUNT) as i32,
            match *x {
                LUCKY => 1,
                0..STEP => 2,
                STEP..=LUCKY if VERBOSE => 3,
                _ => 4,
            },
            WEIGHTS[*x as usize % TAPS] + WEIGHTS.len() as i32,
            WEIGHTS.iter().zip(window).map(|(weight, value)| weight * value).sum(),
            (*x as i16).clamp(LIFE.0, LIFE.1) as i32,
            matches!(phase_of(*x), START) as i32,
            (TAPS.min(*x as usize) as u32 + *x / STEP) as i32,
        ];
    }
    as_plain!(constants(), assorted());
}
