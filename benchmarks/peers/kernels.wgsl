// The kernels as they would be written by hand, with one item to a thread and no checks but of the item's number.

struct Arguments {
    a: f32,
    width: u32,
    height: u32,
    limit: u32,
}

var<immediate> arguments: Arguments;
@group(0) @binding(0) var<storage, read> input: array<f32>;
@group(0) @binding(1) var<storage, read_write> output: array<f32>;
@group(0) @binding(2) var<storage, read_write> counts: array<u32>;

@compute @workgroup_size(256)
fn saxpy(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < arguments.width {
        output[id.x] += arguments.a * input[id.x];
    }
}

@compute @workgroup_size(256)
fn stencil(@builtin(global_invocation_id) id: vec3<u32>) {
    let width = arguments.width;
    if id.x >= width {
        return;
    }
    let i = id.y * width + id.x;
    let here = input[i];
    var left = here;
    var right = here;
    var above = here;
    var below = here;
    if id.x > 0u { left = input[i - 1u]; }
    if id.x + 1u < width { right = input[i + 1u]; }
    if id.y > 0u { above = input[i - width]; }
    if id.y + 1u < arguments.height { below = input[i + width]; }
    output[i] = left + right + above + below - 4.0 * here;
}

@compute @workgroup_size(256)
fn mandelbrot(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= arguments.width {
        return;
    }
    let re = -2.0 + f32(id.x) * (3.0 / f32(arguments.width));
    let im = -1.0 + f32(id.y) * (2.0 / f32(arguments.height));
    var x = 0.0;
    var y = 0.0;
    var steps = 0u;
    while steps < arguments.limit && x * x + y * y <= 4.0 {
        let next = x * x - y * y + re;
        y = 2.0 * x * y + im;
        x = next;
        steps++;
    }
    counts[id.y * arguments.width + id.x] = steps;
}
