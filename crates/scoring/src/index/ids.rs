//! Document and entity ids, however people and spreadsheets spell them.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::BuildHasher;

use crate::input::composed;

const LONGEST_NAME: usize = 200;
const MAX_DIGITS: usize = 18;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum DocumentId<'a> {
    Number(u64),
    Name(Cow<'a, str>),
}

impl<'a> DocumentId<'a> {
    /// `None` for what cannot be an id: a sentence, a missing value, a spreadsheet error.
    pub fn parse(field: &'a str) -> Option<Self> {
        let field = without_prefix(field, "pmid")
            .filter(|rest| rest.starts_with(char::is_numeric))
            .unwrap_or(field);
        if let Some(number) = whole_number(field) {
            return Some(Self::Number(number));
        }
        let missing = [
            "na", "n/a", "nan", "<na>", "null", "none", "inf", "-inf", "infinity", "-",
        ];
        let invalid = field.is_empty()
            || field.len() > LONGEST_NAME
            || field.starts_with('#')
            || field.contains(|c: char| {
                c.is_whitespace() || c.is_control() || matches!(c, '"' | ',' | ';' | '\u{fffd}')
            })
            || missing.iter().any(|word| field.eq_ignore_ascii_case(word));
        (!invalid).then(|| Self::name(field))
    }

    /// Whether `field` is in a notation like `1.25E+07`, which may have lost the last digits.
    pub fn may_be_rounded(field: &str) -> bool {
        !field.bytes().all(|byte| byte.is_ascii_digit())
            && scientific(field).is_some_and(|(_, padding)| padding > 0)
    }

    /// The order of the ids as strings.
    pub fn cmp_as_text(&self, other: &Self) -> Ordering {
        // Padded to one length, numbers compare as their digits do.
        let padded = |number: u64| {
            let exponent = number.checked_ilog10().unwrap_or(0);
            (u128::from(number) * 10_u128.pow(19 - exponent), exponent)
        };
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => padded(*a).cmp(&padded(*b)),
            (Self::Name(a), Self::Name(b)) => a.cmp(b),
            _ => self.to_string().cmp(&other.to_string()),
        }
    }

    /// An id that is compared as it is written.
    pub fn name(id: &'a str) -> Self {
        Self::Name(composed(id))
    }

    pub fn borrowed(&self) -> DocumentId<'_> {
        match self {
            Self::Number(number) => DocumentId::Number(*number),
            Self::Name(name) => DocumentId::Name(Cow::Borrowed(name)),
        }
    }

    pub fn into_owned(self) -> DocumentId<'static> {
        match self {
            Self::Number(number) => DocumentId::Number(number),
            Self::Name(name) => DocumentId::Name(Cow::Owned(name.into_owned())),
        }
    }
}

impl fmt::Display for DocumentId<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Name(name) => name.fmt(f),
        }
    }
}

/// Reads `1248`, `1248.0`, `1,248` and `1.248E+03`.
pub(crate) fn whole_number(field: &str) -> Option<u64> {
    if let Some(number) = digits(field) {
        return Some(number);
    }
    if !field.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let without_zero_decimals = || {
        let (whole, decimals) = field.rsplit_once(['.', ','])?;
        // Three zeros after a short number are a thousand.
        let is_group = decimals.len() == 3 && digits(whole).is_none_or(|number| number < 1000);
        (!is_group && decimals.bytes().all(|byte| byte == b'0')).then_some(whole)
    };
    let whole = without_zero_decimals().unwrap_or(field);
    digits(whole)
        .or_else(|| grouped(whole))
        .or_else(|| scientific(field).map(|(number, _)| number))
}

fn digits(text: &str) -> Option<u64> {
    if text.is_empty() || text.len() > MAX_DIGITS {
        return None;
    }
    text.bytes().try_fold(0, |number, byte| {
        byte.is_ascii_digit()
            .then(|| number * 10 + u64::from(byte - b'0'))
    })
}

fn grouped(text: &str) -> Option<u64> {
    let mark = text
        .chars()
        .find(|c| !c.is_ascii_digit())
        .filter(|&c| ",.' \u{a0}\u{202f}’".contains(c))?;
    let mut groups = text.split(mark);
    let first = groups
        .next()
        .filter(|first| first.len() <= 3 && !first.starts_with('0'));
    first.and(
        groups
            .all(|group| group.len() == 3)
            .then(|| digits(&text.replace(mark, "")))?,
    )
}

/// The number, and how many zeros had to be added to its digits.
fn scientific(text: &str) -> Option<(u64, u32)> {
    let (mantissa, exponent) = text.split_once(['e', 'E'])?;
    let (whole, decimals) = mantissa.split_once(['.', ',']).unwrap_or((mantissa, ""));
    // Without a sign or a point, `12e4` is more likely a name.
    let exponent = exponent
        .strip_prefix('+')
        .or((!decimals.is_empty()).then_some(exponent))?;
    let exponent = usize::try_from(digits(exponent)?).ok()?;
    let (kept, fraction) = decimals.split_at_checked(exponent.min(decimals.len()))?;
    let padding = u32::try_from(exponent - kept.len()).ok()?;
    let number = digits(&format!("{whole}{kept}"))?.checked_mul(10_u64.checked_pow(padding)?)?;
    fraction
        .bytes()
        .all(|byte| byte == b'0')
        .then_some((number, padding))
}

/// Takes off `prefix`, in any case, and the punctuation after it.
fn without_prefix<'a>(field: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = field.split_at_checked(prefix.len())?;
    start
        .eq_ignore_ascii_case(prefix)
        .then(|| rest.trim_start_matches([':', ' ', '_', '-', '=']))
}

/// An entity's id within its document, such as `T12`, in 30 bits: a letter and a number.
///
/// An id of any other shape can name no released entity. It is kept as a hash, which is enough
/// to tell a repeated row from a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct EntityId(pub(super) u32);

impl EntityId {
    const NUMBER_BITS: u32 = 25;
    const HASHED: u32 = 1 << 31;

    /// Reads `T12`, `t12` and `Arg1:T12`.
    pub fn parse(field: &str) -> Option<Self> {
        let argument = || without_prefix(field, "arg1").or_else(|| without_prefix(field, "arg2"));
        let id = argument().unwrap_or(field);
        let letter = id.bytes().next().filter(u8::is_ascii_alphabetic)?;
        if let Some(number) = digits(&id[1..]).filter(|number| number >> Self::NUMBER_BITS == 0) {
            return Some(Self::new(letter, number as u32));
        }
        let plausible = id.len() <= 32
            && id.ends_with(|c: char| c.is_ascii_digit())
            && id
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let hash = || foldhash::quality::FixedState::default().hash_one(id.to_ascii_uppercase());
        plausible.then(|| Self(hash() as u32 | Self::HASHED))
    }

    /// `number` must be below 2^25.
    #[inline]
    pub fn new(letter: u8, number: u32) -> Self {
        Self(u32::from(letter & 0x1f) << Self::NUMBER_BITS | number)
    }

    /// Whether `field` starts with `Arg1:` or `Arg2:`, as `number` says.
    pub fn is_argument(field: &str, number: u8) -> bool {
        without_prefix(field, if number == 1 { "arg1" } else { "arg2" }).is_some()
    }

    /// Unlike its name, this differs between ids of other shapes too.
    pub fn key(self) -> String {
        match self.is_regular() {
            true => self.to_string(),
            false => format!("#{:x}", self.0),
        }
    }

    pub fn is_regular(self) -> bool {
        self.0 & Self::HASHED == 0
    }

    pub(super) fn number(self) -> u32 {
        self.0 & ((1 << Self::NUMBER_BITS) - 1)
    }
}

impl fmt::Display for EntityId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.is_regular() {
            return f.write_str("an id of another form");
        }
        write!(
            f,
            "{}{}",
            char::from(0x40 | (self.0 >> Self::NUMBER_BITS) as u8),
            self.number()
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_number_is_one_document() {
        for spelling in [
            "12488248",
            "012488248",
            "12488248.0",
            "12488248,00",
            "12488248.000",
            "PMID:12488248",
            "pmid 12488248",
            "12,488,248",
            "12.488.248",
            "12\u{a0}488\u{a0}248",
            "12,488,248.00",
            "1.2488248E+07",
            "1.248824800e7",
        ] {
            assert_eq!(
                DocumentId::parse(spelling),
                Some(DocumentId::Number(12_488_248)),
                "{spelling}"
            );
            assert!(!DocumentId::may_be_rounded(spelling), "{spelling}");
        }
        assert_eq!(
            DocumentId::parse("12,000"),
            Some(DocumentId::Number(12_000))
        );
        assert_eq!(
            DocumentId::parse("12,488,000"),
            Some(DocumentId::Number(12_488_000))
        );
        assert!(DocumentId::may_be_rounded("1.24882E+07"));
    }

    #[test]
    fn names_stay_and_missing_values_are_no_ids() {
        for name in ["PMC123", "12e4", "12.5", "pmids"] {
            assert_eq!(DocumentId::parse(name), Some(DocumentId::Name(name.into())));
        }
        for field in ["", "NaN", "#N/A", "about 12", "12\u{1b}"] {
            assert_eq!(DocumentId::parse(field), None, "{field}");
        }
    }

    #[test]
    fn ids_compare_as_their_strings_do() {
        let ids = [
            "0", "1", "10", "100", "11", "9", "98", "1e+19", "9a", "PMC1",
        ];
        let ids = ids.map(|id| DocumentId::parse(id).unwrap());
        for (a, b) in ids.iter().flat_map(|a| ids.iter().map(move |b| (a, b))) {
            assert_eq!(a.cmp_as_text(b), a.to_string().cmp(&b.to_string()));
        }
    }

    #[test]
    fn every_spelling_of_an_entity_is_one_id() {
        for spelling in ["T12", "t12", "Arg1:T12", "arg2:t12", "ARG1: T12"] {
            assert_eq!(
                EntityId::parse(spelling)
                    .map(|id| id.to_string())
                    .as_deref(),
                Some("T12")
            );
        }
        for field in ["", "T", "Arg2:", "Arg2", "12", "0.93", "aspirin"] {
            assert_eq!(EntityId::parse(field), None, "{field}");
        }
        assert!(!EntityId::parse("T99999999999").unwrap().is_regular());
    }
}
