//! Calls of other `#[kernel]` functions, reached as Rust reaches them.

use striate::{Error, prelude::*};
use striate_tests::geometry::{self, *};
use striate_tests::*;

#[test]
fn a_helper_from_another_crate_brings_its_private_helpers() {
    #[kernel]
    fn lengths(x: &u32, out: &mut u32) {
        *out = squared_length((*x, 4))
            + geometry::squared_length((1, 1))
            + striate_tests::geometry::squared_length((0, *x));
    }
    check!(lengths, [0, 3] => [18, 36]);
}

#[test]
fn a_fault_in_a_helper_names_its_file_and_the_kernels_parameter() {
    #[kernel]
    fn shifted(t: Thread, row: &[u32], out: &mut u32) {
        *out = neighbour(row, t.index(), 1);
    }
    on_every_device(|device| {
        let message = fault(shifted::launch(device, &[1; 100], &mut [0; 100]));
        let ending = "geometry.rs:19: index 100 is out of bounds for `row` (length 100), in item 99";
        assert!(message.starts_with("kernel `shifted` at ") && message.ends_with(ending), "{message}");
        Ok(())
    });
}

#[test]
fn helpers_write_through_references_to_locals_items_and_elements() {
    #[kernel(helper)]
    fn order((low, high): (&mut u32, &mut u32)) {
        if *low > *high {
            (*low, *high) = (*high, *low);
        }
    }
    #[kernel]
    fn own_cell(t: &Thread, cells: &[u32]) -> (usize, u32) {
        (t.index(), cells[t.index()])
    }
    #[kernel]
    fn sort_three(t: Thread, first: &mut u32, second: &mut [u32], third: &mut u32) {
        let ((i, before), mut middle) = (own_cell(&t, second), 1 << 31);
        order((first, &mut second[i]));
        order((first, &mut middle));
        order((&mut 5, third));
        *third ^= middle ^ before;
    }
    let start = [1, 2, 3].map(|seed| random(1000, seed));
    let [mut first, mut second, mut third] = start.clone();
    (0..1000).for_each(|i| sort_three(Thread::new(i, 1000), &mut first[i], &mut second, &mut third[i]));
    on_every_device(|device| {
        let [mut a, mut b, mut c] = start.clone();
        sort_three::launch(device, &mut a, &mut b, &mut c)?;
        assert!(a == first && b == second && c == third);
        Ok(())
    });
}

#[test]
fn a_kernel_can_call_one_that_has_launchers_or_comes_later() {
    #[kernel]
    fn twice(x: &u32, out: &mut u32) {
        accumulate(x, out);
        accumulate(&(*x / 2), out);
    }
    #[kernel]
    fn accumulate(x: &u32, out: &mut u32) {
        *out += *x;
    }
    agree!(twice, finds "`+` overflows");
    agree!(accumulate, finds "`+` overflows");
}

#[test]
fn a_hundred_calls_fetch_their_helper_once() {
    #[kernel]
    fn stir(x: u32) -> u32 {
        x * 5 + 1
    }
    macro_rules! calls {
        ($($_step:tt)*) => {
            #[kernel]
            fn stirred(x: &u32, out: &mut u32) {
                *out = *x;
                $(*out = stir(stir(stir(stir(stir(stir(stir(stir(stir(stir(*out + $_step))))))))));)*
            }
        };
    }
    calls!(0 1 2 3 4 5 6 7 8 9);
    agree!(stirred, finds "`*` overflows");
}

#[test]
fn one_public_helper_can_be_stamped_twice() {
    macro_rules! stamp {
        ($module:ident) => {
            mod $module {
                #[striate::kernel]
                pub fn half(x: u32) -> u32 {
                    x / 2
                }
            }
        };
    }
    stamp!(left);
    stamp!(right);
    #[kernel]
    fn quarter(x: &u32, out: &mut u32) {
        *out = left::half(right::half(*x));
    }
    check!(quarter, [9] => [2]);
}

#[test]
fn the_crate_can_have_another_name() {
    use striate as renamed;
    #[renamed::kernel(crate = renamed)]
    fn length(x: &u32, out: &mut u32) {
        *out = squared_length((*x, *x));
    }
    check!(length, [3] => [18]);
}

#[test]
fn a_kernel_named_as_a_macro_leaves_that_macro_usable() {
    #[kernel]
    fn line(x: &u32, out: &mut u32) {
        *out = 2 * *x + 1;
    }
    #[kernel]
    fn kernel(x: &u32, out: &mut u32) {
        *out = *x;
    }
    check!(line, [line!()] => [2 * line!() + 1]);
    check!(kernel, [4] => [4]);
}

#[kernel]
fn offset(x: u32) -> u32 {
    x + 1
}

#[test]
fn an_unmarked_function_that_hides_a_helper_is_an_error_and_never_a_wrong_result() {
    fn offset(x: u32) -> u32 {
        x + 2
    }
    #[kernel]
    fn indirectly(x: u32) -> u32 {
        offset(x)
    }
    #[kernel]
    fn deceived(x: &mut u32) {
        *x = indirectly(*x);
    }
    on_every_device(|device| {
        let mut x = [0];
        let error = deceived::launch(device, &mut x).unwrap_err();
        assert!(
            matches!(error, Error::Unsupported { .. }) && error.to_string().contains("`offset`"),
            "{error}"
        );
        assert_eq!(x, [0]);
        Ok(())
    });
    assert!(deceived::kernel().ptx("sm_80").is_err());
}
