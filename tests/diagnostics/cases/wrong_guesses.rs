mod constant_as_pattern {
    #[allow(non_upper_case_globals)]
    const nothing: () = ();

    #[striate::kernel]
    fn binds(_x: &mut u32) {
        let nothing = ();
    }
}

mod shadowed_primitive {
    #[allow(non_camel_case_types)]
    type f32 = f64;

    #[striate::kernel]
    fn halve(x: &mut f32) {
        *x /= 2.0;
    }
}

fn main() {}
