//! glam's types. Each method is compared with glam's own, which the plain function calls.

#![allow(clippy::all, reason = "each method is called for its own sake, where another may be shorter")]

use glam_034::*;
use striate::prelude::*;
use striate_tests::*;

/// The numbers of one result.
type Slot = [f32; 16];

#[kernel]
trait Numbers {
    /// Writes them from a position on, and gives the next.
    fn put(self, slot: &mut Slot, at: usize) -> usize;
}

macro_rules! numbers {
    ($($($ty:ty),*: |$it:ident| $parts:expr;)*) => {$($(
        #[kernel]
        impl Numbers for $ty {
            fn put(self, slot: &mut Slot, at: usize) -> usize {
                let $it = self;
                $parts.put(slot, at)
            }
        }
    )*)*};
}
numbers! {
    bool, usize: |it| it as u32 as f32;
    u32, i32: |it| ((it >> 16) as f32, (it & 0xffff) as f32);
    f64: |it| (it as f32, (it.to_bits() & 0xff_ffff) as f32 / (1u64 << 40) as f32);
    Vec2, Vec3, Vec3A, Vec4, DVec2, DVec3, DVec4, IVec2, IVec3, IVec4, UVec2, UVec3, UVec4, Quat: |it| it.to_array();
    BVec2, BVec3, BVec3A, BVec4, BVec4A: |it| it.bitmask();
    Mat2, Mat3, Mat4: |it| it.to_cols_array();
}

#[kernel]
impl Numbers for f32 {
    fn put(self, slot: &mut Slot, at: usize) -> usize {
        slot[at] = self;
        at + 1
    }
}

#[kernel]
impl<A: Numbers, B: Numbers> Numbers for (A, B) {
    fn put(self, slot: &mut Slot, at: usize) -> usize {
        let next = self.0.put(slot, at);
        self.1.put(slot, next)
    }
}

#[kernel]
impl<A: Numbers + Copy, const N: usize> Numbers for [A; N] {
    fn put(self, slot: &mut Slot, mut at: usize) -> usize {
        for i in 0..N {
            at = self[i].put(slot, at);
        }
        at
    }
}

/// Tests expressions on each input, all in one kernel. Those that are `close` call a transcendental function.
macro_rules! cases {
    (
        $test:ident, $inputs:expr, |$x:ident| { $($setup:tt)* }
        same { $($same:expr,)* } close { $($close:expr,)* }
    ) => {
        #[test]
        fn $test() {
            #[kernel(scalar)]
            fn evaluate(row: &u32, $x: &[f32; 32], out: &mut [Slot]) {
                let mut next = *row as usize;
                $($setup)*
                $(next += 1; $same.put(&mut out[next - 1], 0);)*
                $(next += 1; $close.put(&mut out[next - 1], 0);)*
            }
            let cases = [$((stringify!($same), true),)* $((stringify!($close), false),)*];
            compare_cases(&$inputs, &cases, evaluate, |device, rows, inputs, out| {
                evaluate::launch(device, rows, inputs, out)
            });
        }
    };
}

fn compare_cases(
    inputs: &[[f32; 32]],
    cases: &[(&str, bool)],
    plain: impl Fn(&u32, &[f32; 32], &mut [Slot]),
    launch: impl Fn(&Device, &[u32], &[[f32; 32]], &mut [Slot]) -> striate::Result<()>,
) {
    let rows = Vec::from_iter((0..inputs.len()).map(|i| (i * cases.len()) as u32));
    let unwritten = vec![Slot::default(); inputs.len() * cases.len()];
    let mut expected = unwritten.clone();
    rows.iter().zip(inputs).for_each(|(row, input)| plain(row, input, &mut expected));
    // Elsewhere, and with fused products, glam's own SIMD types round in other places.
    let is_same_host = cfg!(all(target_arch = "x86_64", not(target_feature = "fma")));
    on_devices_and_checked(&["`f64`", "64-bit integers"], |device| {
        let mut found = unwritten.clone();
        launch(device, &rows, inputs, &mut found)
            .or_else(|error| if is_finding(&error) { Ok(()) } else { Err(error) })?;
        let is_strict = is_same_host && exact(device);
        for (at, (found, expected)) in found.iter().zip(&expected).enumerate() {
            let item = at / cases.len();
            let (case, is_same) = cases[at % cases.len()];
            let agree = |(a, b): (&f32, &f32)| match is_same && is_strict {
                _ if a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan()) => true,
                true => false,
                false => (a - b).abs() <= 2e-4 * b.abs().max(1.0),
            };
            // Rounding can decide a branch at an edge.
            let is_excused = item >= ORDINARY && !(is_same && is_strict);
            assert!(
                is_excused || found.iter().zip(expected).all(agree),
                "`{case}` on {:?}: {found:?}, not {expected:?}",
                inputs[item]
            );
        }
        Ok(())
    });
}

/// How many of the inputs have no special values.
const ORDINARY: usize = 100;

/// Numbers between -4 and 4, and then rows of the `edges`.
fn inputs(edges: &[f32]) -> Vec<[f32; 32]> {
    let number = |(i, bits): (usize, u32)| match i / 32 {
        ..ORDINARY => (bits >> 8) as f32 / 2_097_000.0 - 4.0,
        row => edges[(bits >> 16) as usize % edges.len().min(2 + row % 16)],
    };
    Vec::from_iter(random(32 * 300, 7).into_iter().enumerate().map(number)).as_chunks().0.to_vec()
}

const FINITE: [f32; 9] = [-0.0, 0.0, 1.0, -1.0, 0.5, -0.5, -0.25, 2.5, 9e6];
const ANY: [f32; 11] = [-0.0, 0.0, 1.0, f32::NAN, -1.0, 0.5, -0.5, -0.25, 2.5, 9e6, f32::INFINITY];

/// What every vector has. `$make` gives one of some of the input.
macro_rules! vectors {
    ($test:ident, $V:ident, $edges:expr, |$a:ident, $b:ident, $c:ident, $s:ident| $make:expr, same { $($same:tt)* } $($close:tt)*) => {
        cases! { $test, inputs(&$edges), |x| {
                let make = $make;
                let ($a, $b, $c) = (make(Vec4::from_slice(x)), make(Vec4::from_slice(&x[4..])), make(Vec4::from_slice(&x[8..])));
                let ($s, index) = (make(Vec4::splat(x[12])).x, (x[13] > 0.0) as usize);
            }
            same {
                ($V::ZERO, $V::X), ($V::ONE, $V::AXES[index]), $V::MIN.cmplt($a) & $V::MAX.cmpgt($b), $V::default(),
                ($a + $b - &$c) * $s, (&$s - $a) * &$b + $s, $V::splat($s).with_y($a.x),
                { let mut v = $a; v += $b; v *= $s; v -= &$c; v[index] = $a[1 - index]; v },
                $a.map(|x| x * $s), $V::from_array($a.to_array()), { let mut all = $a.to_array(); $b.write_to_slice(&mut all); $V::from(all) },
                $V::select($a.cmplt($b), $a, $c), $V::from($a.cmple($b) ^ !$a.cmpge($c)), $a.cmpeq($b) | $a.cmpne($c), $a == $b,
                $a.clamp($b.min($c), $b.max($c)), ($a.min_element(), $a.max_element()), ($a.min_position(), $a.max_position()),
                ($a.element_sum(), $a.element_product()), $a.length_squared(), $a.dot_into_vec($b),
                [$a, $b, $c].iter().sum::<$V>(), [$a, $b].into_iter().product::<$V>(), $a.yx(), $a.yxxy(),
                $($same)*
            }
            $($close)*
        }
    };
}

macro_rules! float_vectors {
    ($test:ident, $V:ident, |$a:ident, $b:ident, $c:ident, $s:ident| $make:expr, same { $($same:tt)* } close { $($close:tt)* }) => {
        vectors! { $test, $V, ANY, |$a, $b, $c, $s| $make,
            same {
                $V::NEG_ONE * $V::NEG_Y, $V::NAN.is_nan() & ($V::INFINITY == -$V::NEG_INFINITY), -&$a / $b, $s / $a, $a % $b,
                $a.abs().copysign($b), $a.signum(), $a.div_euclid($b), $a.rem_euclid($b), $a.recip(), $a.abs().sqrt(),
                $a.round(), $a.floor(), $a.ceil(), $a.trunc(), $a.fract(), $a.fract_gl(), $a.step($b), $a.smoothstep($b, $c),
                ($a.is_negative_bitmask(), ($a.is_finite(), $a.is_normalized())), $a.abs_diff_eq($b, 2.0), $a.mul_add($b, $c),
                ($a.distance($b), $a.distance_squared($b)), $a.normalize(), $a.try_normalize().unwrap_or($b), $a.normalize_or_zero(),
                $a.normalize_and_length(), $a.clamp_length(2.0, 3.0), $a.clamp_length_min(3.0), $a.reject_from($b),
                $a.reject_from_normalized($b), $a.reflect($b), $a.refract($b, $s), $a.lerp($b, $s), $a.lerp_monotonic($b, $s),
                $a.midpoint($b), $a.move_towards($b, $s),
                $($same)*
            }
            close { $($close)* }
        }
    };
}

float_vectors! { vec2_gives_glams_results, Vec2, |a, b, c, s| |v: Vec4| v.xy(),
    same {
        (a.is_finite_mask(), (a.is_nan_mask(), a.is_negative_mask())), (a.saturate(), a.normalize_or(b)), a.as_dvec2(),
        (a.project_onto(b), a.project_onto_normalized(b)), (a.clamp_length_max(2.0), a.perp_dot(b)),
        (a.perp(), a.rotate(b)), a.angle_to(b), a.extend(s), vec2(s, 1.0), Vec2::from((s, a.x)), (a.as_ivec2(), a.as_uvec2()),
    }
    close {
        (a.exp(), a.exp2()), (a.abs().ln(), a.abs().log2()), a.abs().powf(s), a.sin_cos(), (a.sin(), a.cos()),
        (Vec2::from_angle(s), a.rotate_angle(s)),
        a.to_angle(), if a.angle_to(b).is_nan() { a } else { a.rotate_towards(b, s) },
    }
}

float_vectors! { vec3_gives_glams_results, Vec3, |a, b, c, s| |v: Vec4| v.truncate(),
    same {
        a.cross(b), a.angle_between(b), a.any_orthogonal_vector(), a.any_orthonormal_pair(), a.any_orthonormal_vector(),
        Vec3::from_homogeneous(a.to_homogeneous() * s), Vec3::from((a.truncate(), s)), (a.zxy(), vec3(s, 1.0, 2.0)),
        { let (x, y, z) = a.into(); let Vec3 { x: first, .. } = b; Vec3 { x: z + first, y: x, z: y } },
    }
    close {
        a.angle_to(b, c), a.rotate_x(s).rotate_y(s).rotate_z(s), a.rotate_axis(b, s), a.slerp(b, 0.3),
        if a.angle_between(b).is_nan() { a } else { a.rotate_towards(b, s) },
    }
}

float_vectors! { vec3a_gives_glams_results, Vec3A, |a, b, c, s| |v: Vec4| Vec3A::from_vec4(v),
    same { a.cross(b), Vec3A::from(Vec3::from(a)).zzy(), (Vec4::from((a, s)), Vec4::from((s, a))), vec3a(s, 1.0, 2.0).to_vec3(), }
    close { a.slerp(b, 0.3), }
}

float_vectors! { vec4_gives_glams_results, Vec4, |a, b, c, s| |v: Vec4| v,
    same {
        a.project(), (a.wzyx(), a.zwx()), vec4(s, 1.0, 2.0, 3.0), (Vec4::from((a.xy(), b.zw())), Vec4::from((a.xy(), s, s))),
        (Vec4::from((a.xyz(), s)), Vec4::from((s, a.xyz()))),
    }
    close {}
}

float_vectors! { dvec4_gives_glams_results, DVec4, |a, b, c, s| |v: Vec4| DVec4::from(v) * 1.1,
    same { a.as_vec4(), a.xyz().cross(dvec3(s, 1.0, 2.0)), }
    close { a.xyz().angle_between(b.xyz()), a.xy().angle_to(b.xy()), }
}

macro_rules! integer_vectors {
    ($test:ident, $V:ident, |$a:ident, $b:ident, $c:ident, $s:ident| $make:expr, $($same:tt)*) => {
        vectors! { $test, $V, FINITE, |$a, $b, $c, $s| $make,
            same {
                ($a / ($b << 1u32 | 1), $a % ($s | 1)), (!$a & $b) ^ $c ^ $s, { let mut v = $a >> ($b & 7); v <<= 3u8; v |= $c; v },
                ($a.manhattan_distance($b), $a.chebyshev_distance($b)), $a.checked_manhattan_distance($b).unwrap_or(7),
                ($a.checked_add($b).unwrap_or($c), $a.checked_sub($b).unwrap_or($c)),
                ($a.checked_mul($b).unwrap_or($c), $a.checked_div($b).unwrap_or($c)),
                ($a.wrapping_add($b), $a.wrapping_sub($b)), ($a.wrapping_mul($b), $a.wrapping_div($b | 1)),
                ($a.saturating_add($b), $a.saturating_sub($b)), ($a.saturating_mul($b), $a.saturating_div($b | 1)),
                $($same)*
            }
            close {}
        }
    };
}

integer_vectors! { ivec3_gives_glams_results, IVec3, |a, b, c, s| |v: Vec4| (v * 200.0).as_ivec4().xyz(),
    (-a.abs(), b.signum()), a.cross(b), (a.is_negative_bitmask(), a.distance_squared(b)), (a.as_vec3(), ivec3(s, 1, 2).as_vec3a()),
    (a.div_euclid(b | 1), a.rem_euclid(b | 1)),
    (a.checked_add_unsigned(b.as_uvec3()).unwrap_or(c), a.checked_sub_unsigned(b.as_uvec3()).unwrap_or(c)),
    (a.wrapping_add_unsigned(b.as_uvec3()), a.wrapping_sub_unsigned(b.as_uvec3())),
    (a.saturating_add_unsigned(b.as_uvec3()), a.saturating_sub_unsigned(b.as_uvec3())),
}

integer_vectors! { uvec2_gives_glams_results, UVec2, |a, b, c, s| |v: Vec4| (v * 400.0).abs().as_uvec4().xy(),
    a.checked_add_signed(b.as_ivec2()).unwrap_or(c), uvec2(s, 1).extend(2).extend(3),
    (a.wrapping_add_signed(b.as_ivec2()), a.saturating_add_signed(b.as_ivec2())),
}

/// What every matrix has.
macro_rules! matrices {
    ($test:ident, $M:ident, |$a:ident, $b:ident, $v:ident, $q:ident, $s:ident| same { $($same:tt)* } $($close:tt)*) => {
        cases! { $test, inputs(&ANY), |x| {
                let ($a, $b, $s) = ($M::from_cols_slice(x), $M::from_rows_slice(&x[16..]), x[31]);
                let ($v, $q, index) = ($b.x_axis, Quat::from_slice(&x[20..]), (x[30] > 0.0) as usize);
            }
            same {
                $M::default() + $M::ZERO, ($M::NAN.is_nan(), ($a.is_finite(), ($a == $b, $a.abs_diff_eq($b, 5.0)))),
                $M::from_rows_array(&$M::from_cols_array(&$a.to_rows_array()).to_cols_array()),
                $M::from_cols_array_2d(&$a.to_cols_array_2d()), $M::from_diagonal($a.diagonal()), ($a.col(index), $a.row(index)),
                { let mut m = $a; *m.col_mut(index) = $v; m.set_row(index, $b.y_axis); m },
                $a.determinant(), $a.inverse_or_zero(), $a * $v, &$a * $b, (-$a.abs() - $b.recip()) / $s,
                $s * $a.mul_diagonal_scale($v).mul_scalar($s).div_scalar(3.0), [$a, $b].iter().sum::<$M>(),
                $($same)*
            }
            $($close)*
        }
    };
}

matrices! { mat2_gives_glams_results, Mat2, |a, b, v, _q, s|
    same {
        mat2(v, a.y_axis), Mat2::from_rows(v, a.y_axis), a.mul_mat2(&b).add_mat2(&a).sub_mat2(&b), s / a, a.transpose_mul_vec2(v),
        { let mut m = a; m *= b; m += a; m /= s; m }, [a, b].iter().product::<Mat2>(), Mat2::from_mat3(Mat3::from_mat2(a)),
        Mat2::from_cols(v, a.mul_vec2(v)).transpose(), a.try_inverse().unwrap_or(b.inverse()),
        { let mut all = [s; 5]; a.write_cols_to_slice(&mut all); all },
    }
    close { Mat2::from_scale_angle(v, s), Mat2::from_angle(s), }
}

matrices! { mat3_gives_glams_results, Mat3, |a, b, v, q, s|
    same {
        Mat3::from_quat(q), a * v.to_vec3a(), (a.transform_point2(v.xy()), a.transform_vector2(v.xy())),
        Mat3::from_translation(v.xy()), Mat3::from_scale(v.xy()), Mat3::from_mat4(Mat4::from_mat3(a)), Quat::from_mat3(&a),
        Mat4::from_mat3_translation(a, v), (a.mul_vec3(v), a.mul_vec3a(v.into())), Quat::from_rotation_axes(v, a.y_axis, b.z_axis),
    }
    close { Mat3::from_axis_angle(v, s), Mat3::from_scale_angle_translation(v.xy(), s, v.yz()), }
}

matrices! { mat4_gives_glams_results, Mat4, |a, b, v, q, s|
    same {
        Mat4::from_scale_rotation_translation(v.xyz(), q, v.wzy()), Mat4::from_rotation_translation(q, v.xyz()),
        Mat4::from_translation(v.xyz()), Mat4::from_scale(v.xyz()), a.transpose_mul_vec4(v), Quat::from_mat4(&a),
        (a.transform_point3(v.xyz()), (a.transform_vector3(v.xyz()), a.project_point3(v.xyz()))),
        { let v = Vec3A::from_vec4(v); (a.transform_point3a(v), (a.transform_vector3a(v), a.project_point3a(v))) },
        { let (scale, rotation, offset) = a.to_scale_rotation_translation(); (scale, (rotation, offset)) },
    }
    close { Mat4::from_axis_angle(v.xyz(), s), Mat4::from_rotation_x(s), Mat4::from_rotation_y(s), Mat4::from_rotation_z(s), }
}

cases! { quat_gives_glams_results, inputs(&ANY), |x| {
        let (a, b, s) = (Quat::from_slice(x).normalize(), Quat::from_array([x[4], x[5], x[6], x[7]]).normalize(), x[8]);
        let (v, w) = (Vec3::from_slice(&x[9..]).normalize(), Vec3::from_slice(&x[12..]).normalize());
    }
    same {
        (Quat::default(), quat(s, 1.0, 2.0, 3.0)), (a * b, -a + b * s - a / s), (a * v, &a * v.to_vec3a()), (a.inverse(), Vec4::from(a)),
        ((a.dot(b), a.length_squared()), (a.length(), a.length_recip())), a.angle_between(b), a.lerp(b, s),
        ((a.is_finite(), Quat::NAN.is_nan()), (a.is_normalized(), (a.is_near_identity(), a.abs_diff_eq(b, 1.0)))),
        (Quat::from_rotation_arc(v, w), Quat::from_rotation_arc(v, -v)), Quat::from_rotation_arc_colinear(v, w),
        (a.mul_quat(b.conjugate()), (a.mul_vec3(v), a.mul_vec3a(v.into()))),
        Quat::from_rotation_arc_2d(v.xy(), w.xy()), ([a, b].iter().product::<Quat>(), [a, b].into_iter().sum::<Quat>()),
    }
    close {
        (Quat::from_rotation_x(s), (Quat::from_rotation_y(s), Quat::from_rotation_z(s))), Quat::from_scaled_axis(v * s),
        (a.to_scaled_axis(), a.to_axis_angle()), (a.slerp(b, 0.3), a.slerp_long(b, 0.3)),
    }
}

cases! { masks_give_glams_results, inputs(&FINITE), |x| { let (a, index) = (x[0] > 0.0, (x[1] > 0.0) as usize); }
    same {
        (BVec2::TRUE ^ bvec2(a, true), BVec3::FALSE | BVec3::from([a, false, true])), BVec4::from_array([a, true, false, a]),
        { let mut mask = BVec3A::splat(a); mask.set(index, false); mask &= bvec3a(true, a, true); mask },
        (bvec2(a, false).test(index), (bvec2(a, false).any(), bvec2(a, true).all())), <[bool; 2]>::from(bvec2(a, false)),
    }
    close {}
}

#[test]
fn an_index_past_the_last_component_is_a_fault() {
    #[kernel(scalar)]
    fn pick(index: u32, vector: &Vec3, out: &mut f32) {
        *out = vector[index as usize];
    }
    on_devices_and_checked(&[], |device| {
        let error = pick::launch(device, 3, &[Vec3::ONE], &mut [0.0]).unwrap_err();
        assert!(error.to_string().contains("index out of bounds"), "{error}");
        Ok(())
    });
}

/// The version that Bevy uses, in every place that a type can be.
mod older {
    use glam_033::{BVec3, Mat2, Mat4, Quat, Vec3, Vec3A, Vec3Swizzles, Vec4 as Colour, vec3};
    use striate::prelude::*;
    use striate_tests::*;

    type Point = Vec3;

    const GRAVITY: Vec3 = vec3(0.0, -9.8, 0.25);
    const FLIP: Mat2 = Mat2::from_cols_array(&[0.0, 1.0, 2.0, 3.0]);
    const TINTS: [Colour; 2] = [Colour::X, Colour::new(1.0, 2.0, 3.0, 4.0)];
    const FREE: BVec3 = BVec3::new(true, true, false);

    #[kernel]
    const WIND: Vec3A = Vec3A::new(1.0, 0.0, 0.5);

    #[kernel]
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    struct Body {
        mass: f32,
        position: Point,
        speed: Vec3A,
        turn: Quat,
        tint: Colour,
    }

    #[kernel]
    fn twice<T: Copy + std::ops::Add<Output = T>>(value: T) -> T {
        value + value
    }

    #[test]
    fn its_types_are_in_arguments_buffers_structs_and_constants() {
        #[kernel]
        fn step(view: Mat4, start: &Vec3A, body: &mut Body) {
            const UP: Vec3 = vec3(0.0, 1.0, 0.0);
            *body = Body { mass: start.x, ..Body::default() };
            body.speed = twice(*start) + WIND;
            body.position = view.transform_point3(Vec3::select(FREE, GRAVITY * body.mass, UP)).zxy();
            body.turn *= glam_033::Quat::from_xyzw(0.5, -0.5, start.y, 0.5);
            body.tint = TINTS[(start.x > 9.0) as usize] * (FLIP * start.xz()).y;
        }
        let view = Mat4::from_cols_array(&std::array::from_fn(|i| i as f32 - 2.5));
        as_plain!(step(view), Vec::from_iter((0..100).map(|i| Vec3A::new(i as f32, 0.3, -2.0))));
    }

    #[test]
    fn a_type_is_plain_unless_it_has_padding_or_bools() {
        fn is_plain<T: striate::Element>() -> bool {
            T::IS_PLAIN
        }
        assert!(is_plain::<Vec3>() && is_plain::<Colour>() && is_plain::<Mat4>() && is_plain::<Quat>());
        assert!(!is_plain::<Vec3A>() && !is_plain::<BVec3>() && !is_plain::<Body>());
    }
}

mod own {
    use striate::prelude::*;

    #[kernel]
    #[derive(Clone, Copy)]
    pub struct Vec3(pub f32);

    #[kernel]
    pub fn vec3(x: f32) -> Vec3 {
        Vec3(x + 1.0)
    }
}

mod by_glob {
    use super::own::*;
    use striate::prelude::*;
    use striate_tests::*;

    #[test]
    fn a_marked_item_of_the_same_name_is_the_users() {
        #[kernel(scalar)]
        fn next(x: &f32, out: &mut f32) {
            let own: Vec3 = vec3(*x);
            *out = own.0 + glam_034::Vec3::splat(*x).z;
        }
        as_plain!(next(), [1.0, 2.5]);
    }
}
