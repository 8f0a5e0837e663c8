//! Tails and quantiles of the distributions behind the intervals and tests.

use std::f64::consts::{LN_2, SQRT_2};

use statrs::function::{beta::beta_reg, erf::erfc, factorial::ln_binomial};

/// The normal quantile of a two-sided 95% interval.
pub const Z: f64 = 1.959_963_984_540_054;

/// P(T > t) for Student's t.
pub fn t_tail(t: f64, freedom: f64) -> f64 {
    let beyond = if freedom < 10_000.0 {
        0.5 * beta_reg(freedom / 2.0, 0.5, freedom / (freedom + t * t))
    } else {
        // The beta function loses digits as the freedom grows, while Hill's normalising series (1970) gains them.
        let a = freedom - 0.5;
        let y = a * (t * t / freedom).ln_1p();
        0.5 * erfc((1.0 + (y + 3.0) / (48.0 * a * a)) * y.sqrt() / SQRT_2)
    };
    if t < 0.0 { 1.0 - beyond } else { beyond }
}

/// The t that leaves `tail` above it, for tails from 0.005 to 0.5.
pub fn t_quantile(tail: f64, freedom: f64) -> f64 {
    let (mut low, mut high) = (0.0, 64.0);
    for _ in 0..56 {
        let middle = f64::midpoint(low, high);
        if t_tail(middle, freedom) > tail { low = middle } else { high = middle }
    }
    high
}

/// The chance of at most `heads` in `tosses` of a fair coin.
pub fn coin_tail(heads: u64, tosses: u64) -> f64 {
    if heads >= tosses {
        return 1.0;
    }
    if 2 * heads > tosses {
        return 1.0 - coin_tail(tosses - heads - 1, tosses);
    }
    let mut term = (ln_binomial(tosses, heads) - tosses as f64 * LN_2).exp();
    let mut sum = term;
    for k in (1..=heads).rev() {
        term *= k as f64 / (tosses - k + 1) as f64;
        sum += term;
    }
    sum
}
