//! Which loops are written out, and which arrays stay in memory.

use crate::compile::launchable;
use striate_compiler::ir::{Array, Function, Op, Place, Stmt, walk};
use striate_compiler::passes::{cpu::planes, gpu::lower, optimize, settle};

fn finalized(params: &str, body: &str) -> Function {
    let template = launchable(&syn::parse_str(&format!("fn k({params}) {{ {body} }}")).unwrap()).expect(body);
    template.open().kernel(false).expect(body).function().clone()
}

fn for_cpu(params: &str, body: &str) -> Function {
    settle::for_cpu(&finalized(params, body))
}

fn for_gpu(params: &str, body: &str) -> Function {
    lower::lower(
        &finalized(params, body),
        lower::Target::Ptx { has_coordinates: false, has_bf16: false },
        Some(32),
        None,
    )
}

fn count(function: &Function, test: impl Fn(&Stmt) -> bool) -> usize {
    let mut count = 0;
    walk(&function.body, &mut |stmt| count += usize::from(test(stmt)));
    count
}

fn size(function: &Function) -> usize {
    count(function, |_| true)
}

fn loops(function: &Function) -> usize {
    count(function, |stmt| matches!(stmt, Stmt::Loop(..)))
}

fn slice_reads(function: &Function) -> usize {
    count(
        function,
        |stmt| matches!(stmt, Stmt::Let(value) if matches!(function[*value].op, Op::Load(Place::Element(..)))),
    )
}

/// The size of each private array.
fn arrays(function: &Function) -> Vec<u64> {
    function.arrays.iter().filter(|array| array.is_private()).filter_map(Array::cells).collect()
}

const SCALARS: &str = "x: &f32, out: &mut f32";

const GRID: &str = "t: Thread, n: usize, x: &[f32], out: &mut f32";

const BLOCK: &str = "b: Block, n: usize, x: &[f32], out: &mut [f32]";

fn tree(len: usize) -> String {
    format!(
        "let mut values: [f32; {len}] = std::array::from_fn(|i| *x + i as f32);
        for step in (1..{len}).rev() {{
            for k in 0..step {{ values[k] = (values[k] * 0.48 + values[k + 1] * 0.52) * 0.999; }}
        }}
        *out = values[0];"
    )
}

#[test]
fn a_nest_is_judged_whole() {
    let small = for_cpu(SCALARS, &tree(10));
    let large = for_cpu(SCALARS, &tree(32));
    assert_eq!((loops(&small), arrays(&small)), (0, vec![]), "{small}");
    assert_eq!((loops(&large), arrays(&large)), (3, vec![32]), "{large}");
    assert!(size(&large) < 80, "{large}");
}

#[test]
fn a_gpu_has_a_larger_budget_which_also_ends() {
    assert_eq!(arrays(&for_gpu(SCALARS, &tree(32))), []);
    assert_eq!(arrays(&for_gpu(SCALARS, &tree(64))), [64]);
}

#[test]
fn one_budget_holds_for_all_nests_and_for_repeated_calls() {
    let nests =
        |copies| for_cpu(SCALARS, &format!("{{ let x = &(*x + *out); {} }}", tree(12)).repeat(copies));
    let one = nests(1);
    let mut many = nests(12);
    assert_eq!(loops(&one), 0, "{one}");
    assert!(size(&many) < 5 * size(&one), "{} against {}", size(&many), size(&one));
    let first = size(&many);
    for _ in 0..3 {
        many = optimize(many);
    }
    assert_eq!(size(&many), first);
}

#[test]
fn polynomials_are_written_out_when_the_budget_is_spent() {
    let body = "*out = out.exp() + (*x as f64 + *out as f64).ln() as f32;".repeat(40);
    let function = for_cpu(SCALARS, &body);
    assert_eq!((loops(&function), function.arrays.len()), (0, 0));
}

#[test]
fn a_tile_of_sums_is_in_variables_within_loops_that_stay() {
    let function = for_cpu(
        BLOCK,
        "let (mut left, mut right) = (b.shared::<[f32; 32], 16>(), b.shared::<[f32; 32], 16>());
        let column = b.thread() % 8;
        let row = b.thread() / 8;
        let mut sums = [[0.0f32; 4]; 4];
        for start in 0..n {
            (left[column][row], right[row][column]) = (x[start], x[start + b.thread()]);
            b.sync();
            for k in 0..16 {
                for i in 0..4 { for j in 0..4 { sums[i][j] += left[k][row * 4 + i] * right[k][column * 4 + j]; } }
            }
            b.sync();
        }
        for i in 0..4 { for j in 0..4 { out[(row * 4 + i) * n + column * 4 + j] = sums[i][j]; } }",
    );
    let reads_shared = |stmt: &Stmt| matches!(stmt, Stmt::Let(value) if matches!(function[*value].op, Op::Load(Place::Cell(..))));
    assert_eq!((count(&function, reads_shared), arrays(&function)), (2 * 16, vec![]), "{function}");
}

#[test]
fn an_array_that_data_indexes_is_no_reason() {
    let function = for_cpu(
        SCALARS,
        "let mut a = [0.0; 40]; for i in 0..40 { a[i] = *x * i as f32; } *out = a[*x as usize];",
    );
    assert_eq!((loops(&function), arrays(&function)), (2, vec![40]), "{function}");
}

#[test]
fn an_array_of_one_constant_takes_no_memory() {
    let function = for_cpu(BLOCK, "out[0] = b.shared::<[f32; 100], 4>()[n][b.thread()];");
    assert_eq!(arrays(&function), [], "{function}");
    let function = for_cpu(SCALARS, "let mut a = [0.0; 100]; a[*x as usize] = -0.0; *out = a[7];");
    assert_eq!(arrays(&function), [100], "{function}");
}

#[test]
fn long_loops_over_large_elements_and_shared_memory_stay() {
    for (params, body, expected) in [
        (
            "t: Thread, left: &[[f32; 64]], right: &[[f32; 64]], out: &mut f32",
            "*out = (0..64).map(|i| left[t.y()][i] * right[i][t.x()]).sum();",
            1,
        ),
        ("t: Thread, rows: &mut [[f32; 384]]", "for i in 0..384 { rows[t.index()][i] *= 2.0; }", 1),
        ("t: Thread, rows: &mut [[f32; 24]]", "for i in 0..24 { rows[t.index()][i] *= 2.0; }", 1),
        (GRID, "for i in 0..32 { *out += x[t.index() * 32 + i]; }", 1),
        (
            BLOCK,
            "let tile = b.shared::<[f32; 16], 16>(); let (x, y) = (b.thread() % 16, b.thread() / 16);
            out[b.thread()] = (0..16).map(|k| tile[y][k] * tile[k][x]).sum();",
            2,
        ),
    ] {
        assert_eq!(loops(&for_cpu(params, body)), expected, "{body}");
    }
}

#[test]
fn offsets_in_small_elements_become_constants() {
    for (params, body) in [
        ("t: Thread, x: &[[f32; 8]], out: &mut f32", "for i in 0..8 { *out += x[t.index()][i]; }"),
        ("t: Thread, x: &[[u8; 32]], out: &mut u8", "for i in 0..32 { *out ^= x[t.index()][i]; }"),
        ("x: &[u8; 32], out: &mut [u8; 32]", "for i in 0..32 { out[i] = x[31 - i]; }"),
    ] {
        let function = for_cpu(params, body);
        assert_eq!((loops(&function), arrays(&function)), (0, vec![]), "{function}");
    }
}

#[test]
fn a_shared_array_of_short_arrays_can_become_planes() {
    let function = for_cpu(
        BLOCK,
        "let mut cells = b.shared::<[f32; 3], 64>();
        for c in 0..3 { cells[b.thread()][c] = x[c]; }
        b.sync();
        for i in 0..64 { for c in 0..3 { out[b.thread()] += cells[i][c]; } }",
    );
    assert_eq!(loops(&function), 2, "{function}");
    assert_ne!(planes::separate(function.clone()), function);
}

#[test]
fn each_neighbour_in_a_small_stencil_has_its_own_read() {
    let clamped =
        "let at = |own: usize, by: i32, len: usize| (own as i32 + by).clamp(0, len as i32 - 1) as usize;";
    let cell = "x[at(t.y(), dy, t.height()) * t.width() + at(t.x(), dx, t.width())]";
    let square = |reach: u32| {
        format!("for dy in -{reach}..={reach} {{ for dx in -{reach}..={reach} {{ *out += {cell}; }} }}")
    };
    let cube = "for dz in -1..=1 { for dy in -1..=1 { for dx in -1..=1 {
        *out += x[(at(t.z(), dz, t.depth()) * t.height() + at(t.y(), dy, t.height())) * t.width() + at(t.x(), dx, t.width())];
    } } }";
    let listed = format!("for (dx, dy) in [(0, -1), (-1, 0), (1, 0), (0, 1)] {{ *out += {cell}; }}");
    let guarded = "for dy in -2..=2 { for dx in -2..=2 {
        let column = t.x() as i32 + dx;
        let row = t.y() as i32 + dy;
        if dx == 0 && dy == 0 || column < 0 || row < 0 || column >= t.width() as i32 || row >= t.height() as i32 { continue; }
        *out += x[row as usize * t.width() + column as usize];
    } }";
    for (body, expected) in [
        (&*square(1), (0, 9)),
        (&square(2), (0, 25)),
        (cube, (0, 27)),
        (&listed, (0, 4)),
        (guarded, (0, 24)),
        (&square(4), (1, 9)),
        (&square(8), (2, 1)),
    ] {
        let function = for_cpu(GRID, &format!("{clamped} {body}"));
        assert_eq!((loops(&function), slice_reads(&function)), expected, "{body}");
    }
}

#[test]
fn a_short_loop_stays_if_it_does_much_besides_reading() {
    let function = for_cpu(GRID, "for i in 0..4 { *out += x[t.index() + i].sin().exp(); }");
    assert_eq!(slice_reads(&function), 1, "{function}");
}

#[test]
fn striped_items_are_in_registers() {
    let body = |items: usize| {
        format!(
            "let items = b.load_striped::<f32, {items}>(x, 0.0);
            let total = b.reduce(items.iter().sum::<f32>(), |p, q| p + q);
            b.store_striped(out, items.map(|item| item / total));"
        )
    };
    assert_eq!(arrays(&for_cpu(BLOCK, &body(12))), []);
    for items in [4, 24, 32, 64] {
        assert_eq!(arrays(&for_gpu(BLOCK, &body(items))), [], "{items}");
    }
}
