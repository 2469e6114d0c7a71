//! Numbers as text.

use crate::tallies::Interval;

const UNDEFINED: &str = "undefined";

pub fn score(value: f64, decimals: u8) -> String {
    match value.is_nan() {
        true => UNDEFINED.to_owned(),
        false => fixed(value, decimals),
    }
}

/// The text of `{value:.decimals$}`, which is slow enough to show on a board of 800 numbers,
/// but with no sign on a zero.
pub fn fixed(value: f64, decimals: u8) -> String {
    let width = usize::from(decimals);
    if (1..=9).contains(&decimals) && value.is_sign_positive() {
        let scale = 10_u64.pow(decimals.into());
        let scaled = value * scale as f64;
        // Away from a tie, the product's rounding error cannot change a digit.
        if scaled < 1e12 && (scaled - scaled.round()).abs() < 0.49 {
            let units = scaled.round() as u64;
            return format!("{}.{:0width$}", units / scale, units % scale);
        }
    }
    let written = format!("{value:.width$}");
    match written.strip_prefix('-') {
        Some(zero) if zero.bytes().all(|byte| matches!(byte, b'0' | b'.')) => zero.to_owned(),
        _ => written,
    }
}

/// Unrounded, for a table that a program reads.
pub fn exact(value: f64) -> String {
    match value.is_nan() {
        true => UNDEFINED.to_owned(),
        false => value.to_string(),
    }
}

/// With its sign, unless it is shown as 0.
pub fn signed(value: f64, decimals: u8) -> String {
    let size = score(value.abs(), decimals);
    match size.contains(|digit| ('1'..='9').contains(&digit)) {
        true if value < 0.0 => format!("−{size}"),
        true => format!("+{size}"),
        false => size,
    }
}

/// Such as "0.41 to 0.47". Empty if there is none.
pub fn range(interval: Option<Interval>, number: impl Fn(f64) -> String) -> String {
    let ends = interval.map(|it| [it.low, it.high].map(number));
    ends.map(|ends| ends.join(" to ")).unwrap_or_default()
}

pub fn p_value(p: f64) -> String {
    match p < 0.001 {
        true => "< 0.001".to_owned(),
        false => score(p, 3),
    }
}

#[cfg(test)]
mod tests {
    use super::fixed;

    #[test]
    fn fixed_writes_what_the_standard_library_does_and_never_signs_a_zero() {
        let ratios = (1..130).flat_map(|of| (0..=of).map(move |part| part as f64 / of as f64));
        let ties = (0..2000).map(|units| (units as f64 + 0.5) / 1000.0);
        let odd = [-0.0, 1e-300, 0.99995, 1e11, 1e300, f64::INFINITY, f64::NAN];
        for value in ratios.chain(ties).chain(odd) {
            for value in [value, value.next_up(), value * 100.0, -value] {
                for decimals in [0, 1, 2, 3, 4, 6, 9, 10, 30] {
                    let is_zero = format!("{value:.*}", decimals.into()).parse() == Ok(0.0);
                    let expected =
                        format!("{:.*}", decimals.into(), if is_zero { 0.0 } else { value });
                    assert_eq!(fixed(value, decimals), expected, "{value}");
                }
            }
        }
    }
}
