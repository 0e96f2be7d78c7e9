//! A portfolio's drawdown, with `scan` and `windows`.

use striate::prelude::*;

#[kernel]
fn risk(prices: &[f64; 12], drawdown: &mut f64, up_days: &mut u32) {
    *drawdown = prices
        .iter()
        .scan(f64::MIN, |peak, &p| {
            *peak = peak.max(p);
            Some(*peak - p)
        })
        .fold(0.0, f64::max);
    *up_days = prices.windows(2).filter(|w| w[1] > w[0]).count() as u32;
}

pub fn check(device: &Device) -> striate::Result<()> {
    let p: Vec<[f64; 12]> =
        (0..300).map(|i| std::array::from_fn(|k| ((i + 3) * (k + 5) % 37) as f64)).collect();
    let mut d = vec![0.0; 300];
    let mut u = vec![0; 300];
    let mut ed = vec![0.0; 300];
    let mut eu = vec![0; 300];
    for i in 0..300 {
        risk(&p[i], &mut ed[i], &mut eu[i]);
    }
    risk::launch(device, &p, &mut d, &mut u)?;
    assert_eq!((d, u), (ed, eu));
    Ok(())
}
