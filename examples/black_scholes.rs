//! Prices a million options on the best device present: `cargo run --release --example black_scholes`.

use std::error::Error;
use std::process::ExitCode;
use std::time::Instant;
use striate::prelude::*;

/// The terms of a European option. The rate and the volatility are yearly.
#[kernel]
#[derive(Clone, Copy, Debug)]
struct Contract {
    spot: f32,
    strike: f32,
    rate: f32,
    volatility: f32,
    years: f32,
}

#[kernel]
#[derive(Clone, Copy, Debug, Default)]
struct Prices {
    call: f32,
    put: f32,
}

/// Those of formula 26.2.17 in Abramowitz and Stegun's handbook, with the highest power first.
#[kernel]
const COEFFICIENTS: [f32; 5] = [1.330_274_5, -1.821_255_9, 1.781_477_9, -0.356_563_78, 0.319_381_53];

/// The chance that a standard normal variable is below `x`.
#[kernel]
fn normal_cdf(x: f32) -> f32 {
    let k = 1.0 / (1.0 + 0.231_641_9 * x.abs());
    let density = (-0.5 * x * x).exp() / std::f32::consts::TAU.sqrt();
    let tail = density * COEFFICIENTS.iter().fold(0.0, |sum, &coefficient| (sum + coefficient) * k);
    if x < 0.0 { tail } else { 1.0 - tail }
}

#[kernel]
fn black_scholes(contract: &Contract, prices: &mut Prices) {
    let Contract { spot, strike, rate, volatility, years } = *contract;
    let deviation = volatility * years.sqrt();
    let d1 = ((spot / strike).ln() + rate * years) / deviation + 0.5 * deviation;
    let d2 = d1 - deviation;
    let discounted = strike * (-rate * years).exp();
    prices.call = spot * normal_cdf(d1) - discounted * normal_cdf(d2);
    prices.put = discounted * normal_cdf(-d2) - spot * normal_cdf(-d1);
}

const TEXTBOOK: Contract = Contract { spot: 100.0, strike: 100.0, rate: 0.05, volatility: 0.2, years: 1.0 };
const TEXTBOOK_PRICES: Prices = Prices { call: 10.4506, put: 5.5735 };

/// The textbook gives four decimals, and an `f32` of 100 or so has hardly five.
const TOLERANCE: f32 = 2e-4;

/// A thousand strikes from 50 to 150, for each of `weeks` weekly expiry dates.
fn contracts(weeks: u16) -> Vec<Contract> {
    let contract = |week: u16, step: u16| Contract {
        strike: 50.0 + f32::from(step) / 10.0,
        years: f32::from(week) / 52.0,
        ..TEXTBOOK
    };
    (1..=weeks).flat_map(|week| (0..1000).map(move |step| contract(week, step))).collect()
}

fn price(device: &Device, contracts: &[Contract]) -> striate::Result<Vec<Prices>> {
    let mut prices = vec![Prices::default(); contracts.len()];
    black_scholes::launch(device, contracts, &mut prices)?;
    Ok(prices)
}

fn close(a: f32, b: f32) -> bool {
    (a - b).abs() <= TOLERANCE
}

fn check_textbook(found: Prices) -> Result<(), String> {
    if close(found.call, TEXTBOOK_PRICES.call) && close(found.put, TEXTBOOK_PRICES.put) {
        Ok(())
    } else {
        Err(format!("found {found:?}, but the textbook has {TEXTBOOK_PRICES:?}"))
    }
}

/// Put-call parity: buying a call and selling a put is the same as agreeing to buy at the strike.
fn check_parity(contracts: &[Contract], prices: &[Prices]) -> Result<(), String> {
    for (contract, prices) in contracts.iter().zip(prices) {
        let forward = contract.spot - contract.strike * (-contract.rate * contract.years).exp();
        if !close(prices.call - prices.put, forward) {
            return Err(format!("{prices:?} break put-call parity for {contract:?}"));
        }
    }
    Ok(())
}

fn run() -> Result<(), Box<dyn Error>> {
    let device = Device::best()?;
    println!("device: {} [{}]", device.name(), device.spec());

    let found = price(&device, &[TEXTBOOK])?[0];
    check_textbook(found)?;
    println!("call {:.4} and put {:.4}, as in the textbook, for {TEXTBOOK:?}", found.call, found.put);

    let contracts = contracts(1000);
    let start = Instant::now();
    let prices = price(&device, &contracts)?;
    println!("priced {} calls and puts in {:.1?}", prices.len(), start.elapsed());
    check_parity(&contracts, &prices)?;
    println!("put-call parity holds for all of them");
    Ok(())
}

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

#[test]
fn every_device_gives_the_textbook_prices_and_keeps_parity() -> striate::Result<()> {
    let contracts = contracts(52);
    for device in Device::all() {
        assert_eq!(check_textbook(price(&device, &[TEXTBOOK])?[0]), Ok(()), "{}", device.spec());
        assert_eq!(check_parity(&contracts, &price(&device, &contracts)?), Ok(()), "{}", device.spec());
    }
    Ok(())
}
