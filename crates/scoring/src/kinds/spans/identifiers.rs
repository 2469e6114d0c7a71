//! Concept ids, however they are joined and prefixed.

use compact_str::{CompactString, format_compact};

pub(super) type Id = CompactString;

/// What corpora and data frames write for "no id".
const NO_ID: [&str; 8] = ["", "-1", "-", "none", "null", "nan", "na", "n/a"];

/// The ids in a field, each in its one spelling.
pub(super) fn split<'a>(
    field: &'a str,
    separators: &'a str,
    namespace: Option<&'a str>,
    dash_is_id: bool,
) -> impl Iterator<Item = Id> {
    // The plus of a rounded number, as in 1.2E+08, joins nothing.
    let separators = if is_rounded(field) { "" } else { separators };
    let parts = field.split(move |c| c == '\n' || separators.contains(c));
    parts.filter_map(move |part| match part.trim() {
        "-" if dash_is_id => Some("-".into()),
        part => canonical(&crate::input::composed(part), namespace),
    })
}

pub(super) fn is_rounded(field: &str) -> bool {
    let parts = field
        .split_once('+')
        .and_then(|(before, exponent)| Some((before.strip_suffix(['E', 'e'])?, exponent)));
    let (mantissa, exponent) = parts.unzip();
    [mantissa, exponent]
        .into_iter()
        .all(|digits| digits.is_some_and(|digits| digits.replace(',', ".").parse::<f32>().is_ok()))
}

/// MeSH ids lose their prefix, since corpora differ on it. Other prefixes go into capitals.
fn canonical(id: &str, namespace: Option<&str>) -> Option<Id> {
    let is_name = |prefix: &str| prefix.bytes().all(|byte| byte.is_ascii_alphabetic());
    let (prefix, id) = match id.split_once(':') {
        Some((prefix, rest)) if !prefix.is_empty() && is_name(prefix) => {
            (Some(prefix), rest.trim())
        }
        _ => (namespace, id),
    };
    if NO_ID.iter().any(|word| id.eq_ignore_ascii_case(word)) {
        return None;
    }
    let is_long_number = |text: &str| text.len() >= 6 && text.bytes().all(|b| b.is_ascii_digit());
    // A data frame writes codes as floats once one is missing. Short codes have real decimals.
    let id = (id.strip_suffix(".0").filter(|whole| is_long_number(whole))).unwrap_or(id);
    Some(match prefix {
        Some(prefix) if !prefix.eq_ignore_ascii_case("mesh") => {
            format_compact!("{}:{id}", prefix.to_ascii_uppercase())
        }
        _ if id.strip_prefix(['c', 'd']).is_some_and(is_long_number) => {
            id.to_ascii_uppercase().into()
        }
        _ => id.into(),
    })
}
