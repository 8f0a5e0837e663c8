//! When two pieces of text are the same label, and when they only look it.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::losses::number;

/// The one spelling of a label: `1.0` is `1` and `True` is `true`, but `007` and `1.10` stay as they are.
pub fn canonical(text: &str, ignore_case: bool) -> Cow<'_, str> {
    let text = text.trim();
    if let Some(word) = ["true", "false"].into_iter().find(|word| text.eq_ignore_ascii_case(word)) {
        return word.into();
    }
    if let Some(whole) = whole_number(text) {
        return whole;
    }
    let composed: Cow<str> =
        if text.is_ascii() || is_nfc(text) { text.into() } else { text.nfc().collect::<String>().into() };
    if ignore_case { composed.to_lowercase().into() } else { composed }
}

/// The test of `accuracy`.
pub fn same(a: &str, b: &str, ignore_case: bool) -> bool {
    a == b || canonical(a, ignore_case) == canonical(b, ignore_case)
}

/// The test of `exact_match`.
pub fn same_text(a: &str, b: &str, ignore_case: bool) -> bool {
    a == b || ignore_case && a.to_lowercase() == b.to_lowercase()
}

/// Works on the digits, because a float would merge whole numbers above 2^53.
fn whole_number(text: &str) -> Option<Cow<'_, str>> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    unsigned.bytes().next().filter(u8::is_ascii_digit)?;
    let (mantissa, exponent) = match unsigned.split_once(['e', 'E']) {
        // Programs write `1e+03` or `1.0e3`. A bare `1e3` is more often a code.
        Some((mantissa, exponent)) if mantissa.contains('.') || exponent.starts_with('+') => {
            (mantissa, usize::from(exponent.parse::<u8>().ok()?))
        }
        Some(_) => return None,
        None => (unsigned, 0),
    };
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let fraction = fraction.trim_end_matches('0');
    let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let zero = whole == "0";
    if !digits(whole) || !digits(fraction) || fraction.len() > exponent {
        return None;
    }
    match (zero, whole.starts_with('0'), text.starts_with('-')) {
        (true, ..) => fraction.is_empty().then_some("0".into()),
        (_, true, _) => None,
        (.., false) if exponent == 0 => Some(whole.into()),
        (.., negative) => Some(format!("{}{whole}{fraction:0<exponent$}", if negative { "-" } else { "" }).into()),
    }
}

/// Whether a canonical label is a whole number or a boolean.
pub fn is_class_number(label: &str) -> bool {
    label == "true" || label == "false" || whole_number(label).is_some()
}

pub fn is_fraction(label: &str) -> bool {
    number(label).is_some_and(|value| value.fract() != 0.0)
}

/// Equal for canonical labels that a person may have meant to be one.
pub fn likeness(label: &str) -> String {
    let digits = label.strip_prefix('-').unwrap_or(label);
    match label {
        "true" => "1".to_owned(),
        "false" | "0" => String::new(),
        _ if digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') => {
            let digits = if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits };
            format!("{}{}", if label.starts_with('-') { "-" } else { "" }, digits.trim_start_matches('0'))
        }
        _ => {
            let label: Cow<str> = if label.is_ascii() { label.into() } else { label.nfkc().collect::<String>().into() };
            let words = label.trim_end_matches('.').split(|c: char| c.is_whitespace() || c == '_');
            words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").to_lowercase()
        }
    }
}
