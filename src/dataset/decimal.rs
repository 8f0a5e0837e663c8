//! Reads plain decimals such as `-12.375`, eight digits at a time.
//!
//! Parsing is most of the work of scoring numbers, and a general parser spends it on branches that follow the count of
//! digits. Whatever this one is not sure of, it leaves to the general one.

use super::row::Cell;

const MOST_DIGITS: usize = 19;
const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);

/// For each power of ten: itself, the top 64 bits of its reciprocal, and the power of two that those are scaled by.
const POWERS: [(u64, u64, u32); MOST_DIGITS + 1] = {
    let (mut powers, mut index) = ([(1, 0, 0); MOST_DIGITS + 1], 0);
    while index <= MOST_DIGITS {
        let power = 10u64.pow(index as u32);
        let shift = 63 + (u64::BITS - (power - 1).leading_zeros());
        powers[index] = (power, ((1u128 << shift) / power as u128) as u64, shift);
        index += 1;
    }
    powers
};

/// Enough for a sign, a point and every digit, with room to load a word at any of them.
type Window = [u8; 32];

/// The eight bytes from `start` as digit values.
#[inline(always)]
fn word(window: &Window, start: usize) -> u64 {
    window[start..].first_chunk().map_or(u64::MAX, |bytes| u64::from_le_bytes(*bytes) ^ ZEROS)
}

/// The high bit of each byte that is not a digit value. Only the lowest set bit is sure.
#[inline(always)]
fn others(word: u64) -> u64 {
    (word | word.wrapping_add(0x7676_7676_7676_7676)) & 0x8080_8080_8080_8080
}

/// The number that the first `count` bytes spell, for a count from 1 to 8, if they are all digits.
#[inline(always)]
fn value(word: u64, count: usize) -> Option<u64> {
    let word = word << (64 - 8 * count);
    let pairs = (word.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    (others(word) == 0).then_some(fours.wrapping_mul(10_000 << 32 | 1) >> 32)
}

/// The correctly rounded value, or nothing. The decimals follow a point or `mark`.
#[inline(always)]
pub(super) fn plain(Cell { onward, len }: Cell<'_>, mark: u8) -> Option<f64> {
    let window: &Window = onward.first_chunk()?;
    let sign = usize::from(window[0] == b'-');
    let first = word(window, sign);
    let whole = others(first).trailing_zeros() as usize / 8;
    let signed = |size: f64| f64::from_bits(size.to_bits() | (sign as u64) << 63);
    if whole > 0 && sign + whole == len {
        return Some(signed(value(first, whole)? as i64 as f64));
    }
    let count = len.wrapping_sub(sign + 1);
    if !(1..8).contains(&whole)
        || count <= whole
        || count > MOST_DIGITS
        || ![b'.', mark].contains(&window[sign + whole])
    {
        return None;
    }
    // With the point taken out, the digits are one run.
    let before_point = (1 << (8 * whole)) - 1;
    let mut number = value(first & before_point | word(window, sign + 1) & !before_point, count.min(8))?;
    for done in [8, 16] {
        if count > done {
            let more = (count - done).min(8);
            number = number * POWERS[more].0 + value(word(window, sign + 1 + done), more)?;
        }
    }
    let places = count - whole;
    // Up to 15 digits, both operands are exact, and so the one division rounds correctly.
    Some(signed(if count <= 15 {
        number as i64 as f64 / POWERS[places].0 as i64 as f64
    } else {
        divide(number, places)?
    }))
}

/// `number` over ten to the power of `places`. The product with the cut-off reciprocal is under two units too small,
/// so if both ends of that range round to the same float, the true quotient does too.
#[inline(always)]
fn divide(number: u64, places: usize) -> Option<f64> {
    if number == 0 {
        return Some(0.0);
    }
    let ((_, reciprocal, shift), room) = (POWERS[places], number.leading_zeros());
    let product = ((u128::from(number << room) * u128::from(reciprocal)) >> 66) as i64;
    let unit = f64::from_bits(u64::from(1023 + 66 - shift - room) << 52);
    (product as f64 == (product + 2) as f64).then_some(product as f64 * unit)
}
