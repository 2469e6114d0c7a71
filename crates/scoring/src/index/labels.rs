//! A task's labels, found whatever their case and hyphens.

use std::sync::Arc;

use compact_str::CompactString;
use foldhash::HashMap;

use crate::input::composed;
use crate::problems::wording::quoted;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Label {
    /// Its place in the task's list.
    Scored(u32),
    /// Says that there is no relation.
    Negative,
}

#[derive(Clone, Debug)]
pub(crate) struct Labels {
    names: Arc<[String]>,
    /// Each label under its own spelling and under its key.
    spellings: HashMap<String, Label>,
}

impl Labels {
    pub fn new(names: Vec<String>, negatives: &[impl AsRef<str>]) -> Self {
        let scored = names
            .iter()
            .zip(0..)
            .map(|(name, index)| (name.as_str(), Label::Scored(index)));
        let negative = negatives
            .iter()
            .map(AsRef::as_ref)
            .filter(|negative| !names.iter().any(|name| same_label(name, negative)));
        let mut spellings = HashMap::default();
        for (name, label) in negative.map(|name| (name, Label::Negative)).chain(scored) {
            spellings.extend([name.to_owned(), label_key(name)].map(|spelling| (spelling, label)));
        }
        Self {
            names: names.into(),
            spellings,
        }
    }

    pub fn find(&self, written: &str) -> Option<Label> {
        self.spellings
            .get(written)
            .or_else(|| self.spellings.get(&label_key(written)))
            .or_else(|| self.spellings.get(as_whole_number(written)?))
            .copied()
    }

    /// The label that `written` is probably a slip for.
    pub fn suggest(&self, written: &str) -> Option<&str> {
        let written: String = label_key(written).chars().take(100).collect();
        let distance = |name: &String| strsim::osa_distance(&written, &label_key(name));
        let nearest = self.names.iter().min_by_key(|name| distance(name))?;
        (distance(nearest) <= nearest.len().div_ceil(4)
            && !are_opposed(&written, &label_key(nearest)))
        .then_some(nearest)
    }

    /// An unknown label in quotes, with the one that was probably meant.
    pub fn with_suggestion(&self, written: &str) -> String {
        match self.suggest(written) {
            Some(meant) => format!("{} (did you mean {meant}?)", quoted(written)),
            None => quoted(written),
        }
    }

    pub fn names(&self) -> &Arc<[String]> {
        &self.names
    }

    /// Spellings that are found as they stand.
    pub fn spellings(&self) -> impl Iterator<Item = (&str, Label)> {
        self.spellings
            .iter()
            .map(|(spelling, &label)| (spelling.as_str(), label))
    }
}

/// Data frames write a class 1 as `1.0` or as `True`.
fn as_whole_number(written: &str) -> Option<&str> {
    match written {
        "True" | "TRUE" | "true" => Some("1"),
        "False" | "FALSE" | "false" => Some("0"),
        _ => written
            .strip_suffix(".0")
            .filter(|whole| whole.parse::<i64>().is_ok()),
    }
}

/// Whether two keys differ by a negation or a number, which is no slip.
fn are_opposed(a: &str, b: &str) -> bool {
    const NEGATIONS: [&str; 11] = [
        "ir", "in", "im", "il", "un", "non", "not", "no", "dis", "ab", "anti",
    ];
    let negates = |long: &str, short: &str| {
        long.strip_suffix(short)
            .is_some_and(|prefix| NEGATIONS.contains(&prefix.trim_end_matches('-')))
    };
    let digits = |key: &str| String::from_iter(key.chars().filter(char::is_ascii_digit));
    negates(a, b)
        || negates(b, a)
        || (digits(a) != digits(b) && !digits(a).is_empty() && !digits(b).is_empty())
}

pub(crate) fn same_label(a: &str, b: &str) -> bool {
    a == b || label_key(a) == label_key(b)
}

/// What is left of a label when its case, its hyphens and the form of its accents are set aside.
pub(crate) fn label_key(label: &str) -> String {
    let is_joiner = |c| {
        matches!(
            c,
            '_' | ' ' | '\u{a0}' | '\u{2010}'..='\u{2015}' | '\u{2212}'
        )
    };
    composed(label)
        .trim_end_matches('.')
        .chars()
        .map(move |c| if is_joiner(c) { '-' } else { c })
        .flat_map(char::to_lowercase)
        .collect()
}

/// What is left of a code when its case, and what programs add to it, are set aside.
pub(crate) fn code_key(code: &str) -> CompactString {
    let key = CompactString::from_str_to_uppercase(&composed(code));
    let bare = ["MESH:", "UMLS:"]
        .iter()
        .find_map(|prefix| key.strip_prefix(prefix));
    without_float(bare.unwrap_or(&key)).into()
}

/// A data frame writes 7157 as `7157.0` once a code is missing. ICD-9's `428.0` is a code of its own.
pub(crate) fn without_float(code: &str) -> &str {
    let whole = code.strip_suffix(".0");
    whole
        .filter(|it| it.len() > 3 && it.bytes().all(|byte| byte.is_ascii_digit()))
        .unwrap_or(code)
}

/// The same for a class that no list of the task's spells out.
pub(crate) fn class_key(class: &str) -> String {
    label_key(as_whole_number(class).unwrap_or(class))
}
