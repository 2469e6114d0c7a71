//! Scores and probabilities, however people and spreadsheets spell them.

/// Reads `0.93`, `0,93`, `9.3e-1` and `93%`.
pub(crate) fn decimal(field: &str) -> Option<f64> {
    let plain = |text: &str| text.parse::<f64>().ok().filter(|value| value.is_finite());
    plain(field).or_else(|| {
        let text = field.replace(',', ".").replace('\u{2212}', "-");
        match text.strip_suffix('%') {
            // Shifting the point is exact, where a division may round.
            Some(percent) => plain(&format!("{}e-2", percent.trim_end())),
            None => plain(&text),
        }
    })
}

/// Nothing, or what a data frame writes for nothing.
pub(crate) fn is_missing(field: &str) -> bool {
    let words = ["", "nan", "na", "n/a", "<na>", "null", "none"];
    words.iter().any(|word| field.eq_ignore_ascii_case(word))
}

/// Reads 0 and 1, and the words for them.
pub(crate) fn flag(field: &str) -> Option<bool> {
    let is_any = |words: [&str; 5]| words.iter().any(|word| field.eq_ignore_ascii_case(word));
    [
        (["1", "1.0", "true", "yes", "y"], true),
        (["0", "0.0", "false", "no", "n"], false),
    ]
    .into_iter()
    .find_map(|(words, value)| is_any(words).then_some(value))
}
