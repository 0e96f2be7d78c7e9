use striate::prelude::*;

#[kernel] fn map(f: impl Fn(f32) -> f32, x: &mut f32) { *x = f(*x); }
#[kernel] fn same<T: Number>(x: T) -> T { x }
#[kernel] fn first(x: &[f32]) -> f32 { x[0] }

fn main() -> striate::Result<()> {
    let (device, x, table, scale) = (&Device::cpu(), &mut [0.0], [1.0f32], 2.0f32);
    map::launch(device, op!(|a| a), x)?;
    map::launch(device, op!(|a: f32| a + table[0] as f32), x)?;
    map::launch(device, op!(|a: f32| a * scale.sqrt()), x)?;
    map::launch(device, op!(|a: f32| { println!("{a}"); a }), x)?;
    map::launch(device, op!(same), x)?;
    map::launch(device, op!(first), x)?;
    map::launch(device, op!(1 + 1), x)?;
    map::launch(device, op!(|a: f32| a as u32), x)?;
    map::launch(device, |a: f32| a, x)
}
