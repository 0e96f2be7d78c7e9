//! Rust calls a method of the user's, where a kernel would run another.

mod by_reference {
    use striate::prelude::*;

    /// GLSL's `fract`, which is never negative.
    trait Glsl {
        fn fract(&self) -> f32;
    }
    impl Glsl for f32 {
        fn fract(&self) -> f32 {
            *self - self.floor()
        }
    }

    trait Interval {
        fn contains(&self, x: &f32) -> bool;
    }
    impl Interval for [f32; 2] {
        fn contains(&self, x: &f32) -> bool {
            self[0] <= *x && *x <= self[1]
        }
    }

    #[kernel]
    fn shade(band: [f32; 2], x: &f32, out: &mut [f32; 2]) {
        *out = [x.fract(), if band.contains(x) { 1.0 } else { 0.0 }];
    }

    #[kernel]
    fn anywhere(x: &f32, out: &mut f32) {
        assert!(x.fract() < 1.0);
        *out = [x].iter().fold(0.0, |sum, y| sum + y.fract());
    }

    fn in_a_function_value() {
        op!(|x: f32| (&x).fract());
    }

    #[kernel]
    mod in_a_module {
        use super::Glsl;

        pub struct Turn(f32);

        impl std::ops::Neg for &Turn {
            type Output = f32;

            fn neg(self) -> Self::Output {
                (&-self.0).fract()
            }
        }
    }
}

mod in_place {
    trait InPlace {
        fn abs(&mut self) -> i32;
    }
    impl InPlace for i32 {
        fn abs(&mut self) -> i32 {
            std::mem::take(self)
        }
    }

    #[striate::kernel]
    fn take(x: &mut i32, out: &mut i32) {
        *out = x.abs();
    }
}

mod by_value {
    trait Eager: Sized {
        fn is_some(self) -> bool {
            false
        }
        fn any(self, _: impl Fn(u32) -> bool) -> bool {
            false
        }
    }
    impl<T> Eager for T {}

    #[striate::kernel]
    fn tests(x: u32) -> bool {
        x.checked_sub(1).is_some() && (0..x).any(|i| i == 3)
    }
}

mod where_there_is_no_other {
    use striate::{half::f16, prelude::*};

    trait Extra: Sized {
        const ONE: f32 = 2.0;

        fn sqrt(self) -> Self {
            self
        }
        fn count_zeros(self) -> u32 {
            0
        }
        fn cmp(&self, _: &Self) -> std::cmp::Ordering {
            std::cmp::Ordering::Equal
        }
    }
    impl Extra for f16 {}
    impl Extra for f32 {}
    impl Extra for i32 {}

    #[kernel]
    fn root(x: f16) -> f16 {
        x.sqrt()
    }

    #[kernel]
    fn one() -> f32 {
        f32::ONE
    }

    #[kernel]
    fn is_less(x: f32) -> bool {
        x.cmp(&0.0).is_lt()
    }

    mod bounded {
        #[striate::kernel]
        fn zeros<T: striate::Integer + super::Extra>(x: T) -> u32 {
            x.count_zeros()
        }
    }
}

mod kernel_types {
    use striate::kernel;

    #[kernel]
    mod shapes {
        #[derive(Clone, Copy, Default)]
        pub struct Square(pub f32);

        impl Square {
            pub fn area(&self) -> f32 {
                self.0 * self.0
            }
            fn side(self) -> f32 {
                self.0
            }
        }
    }
    use shapes::Square;

    trait Measure {
        fn area(self) -> f32;
        fn side(self) -> f32;
    }
    impl Measure for Square {
        fn area(self) -> f32 {
            0.0
        }
        fn side(self) -> f32 {
            0.0
        }
    }

    impl Square {
        fn default() -> Self {
            Self(1.0)
        }
    }

    #[kernel]
    fn beaten(square: Square) -> f32 {
        square.area()
    }

    #[kernel]
    fn private(square: Square) -> f32 {
        square.side()
    }

    #[kernel]
    fn qualified(square: Square) -> f32 {
        <Square as Measure>::side(square)
    }

    #[kernel]
    fn unseen() -> Square {
        Square::default()
    }
}

fn main() {}
