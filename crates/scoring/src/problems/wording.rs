//! Small pieces of the sentences in problems.

const EXCERPT_CHARS: usize = 160;
const QUOTE_CHARS: usize = 60;
const LISTED_NAMES: usize = 10;

/// `1234567` as `1,234,567`.
pub fn thousands(number: u64) -> String {
    let digits = number.to_string();
    let mut grouped = String::new();
    for (position, digit) in digits.chars().enumerate() {
        if position > 0 && (digits.len() - position).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// `1 row`, `1,200 rows`.
pub fn counted(count: u64, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        thousands(count),
        if count == 1 { "" } else { "s" }
    )
}

/// Text from a file with everything that could steer a terminal or hide itself spelled out.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        let invisible = matches!(
            c,
            '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}'
        );
        if invisible || (c.is_control() && c != '\t') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// The start of a line, safe to show.
pub fn excerpt(line: &str) -> String {
    shortened(line, EXCERPT_CHARS)
}

/// A value from a file, in quotes and safe to show.
pub fn quoted(value: &str) -> String {
    format!("\"{}\"", shortened(value, QUOTE_CHARS))
}

/// The first few names, and how many more there are.
pub fn listed<S: AsRef<str>>(names: &[S]) -> String {
    let shown: Vec<_> = names
        .iter()
        .take(LISTED_NAMES)
        .map(|name| excerpt(name.as_ref()))
        .collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {} more", shown.join(", "), thousands(more as u64)),
    }
}

pub fn shortened(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => printable(&text[..end]) + "…",
        None => printable(text),
    }
}

/// Markdown for a name that is the organizer's text, and may itself hold backticks.
pub fn code_span(text: &str) -> String {
    match text.matches('`').count() {
        0 => format!("`{text}`"),
        ticks => format!("{0} {text} {0}", "`".repeat(ticks + 1)),
    }
}
