//! Numbers as text.

use crate::scoring::Interval;

const UNDEFINED: &str = "undefined";

pub(crate) fn score(value: f64, decimals: u8) -> String {
    match value.is_nan() {
        true => UNDEFINED.to_owned(),
        false => format!("{value:.*}", decimals.into()),
    }
}

/// Unrounded, for a table that a program reads.
pub(crate) fn exact(value: f64) -> String {
    match value.is_nan() {
        true => UNDEFINED.to_owned(),
        false => value.to_string(),
    }
}

/// With its sign, unless it is shown as 0.
pub(crate) fn signed(value: f64, decimals: u8) -> String {
    let size = score(value.abs(), decimals);
    match size.contains(|digit| ('1'..='9').contains(&digit)) {
        true if value < 0.0 => format!("−{size}"),
        true => format!("+{size}"),
        false => size,
    }
}

/// Such as "0.41 to 0.47". Empty if there is none.
pub(crate) fn range(interval: Option<Interval>, number: impl Fn(f64) -> String) -> String {
    let ends = interval.map(|it| [it.low, it.high].map(number));
    ends.map(|ends| ends.join(" to ")).unwrap_or_default()
}

pub(crate) fn p_value(p: f64) -> String {
    match p < 0.001 {
        true => "< 0.001".to_owned(),
        false => score(p, 3),
    }
}
