//! One spelling for each value, and whether a value suits its field.

use std::borrow::Cow;
use std::fmt::Write;

use icu_normalizer::ComposingNormalizerBorrowed;
use jiff::civil::{Date, Time, date, time};
use jiff::fmt::strtime;

use super::field::{Field, Type};
use crate::formats::Json;
use crate::problems::wording::listed;

const NFC: ComposingNormalizerBorrowed<'static> = ComposingNormalizerBorrowed::new_nfc();

/// In form NFC, with single spaces between words and none around them.
pub(super) fn tidy(text: &str, fold_case: bool) -> Cow<'_, str> {
    let is_plain = |c: char| match c {
        'A'..='Z' | '\u{a1}'..='ß' => !fold_case,
        '!'..='~' | 'à'..='ÿ' => true,
        _ => false,
    };
    let mut after_space = true;
    let is_tidy = text.chars().all(|c| {
        let fits = if c == ' ' { !after_space } else { is_plain(c) };
        after_space = c == ' ';
        fits
    });
    if is_tidy && !after_space {
        return Cow::Borrowed(text);
    }
    let mut tidied = String::with_capacity(text.len());
    for word in NFC.normalize(text).split_whitespace() {
        if !tidied.is_empty() {
            tidied.push(' ');
        }
        if !fold_case {
            tidied.push_str(word);
        } else if word.is_ascii() {
            tidied.extend(word.chars().map(|c| c.to_ascii_lowercase()));
        } else {
            // Through upper case, so that ß meets ss, and the micro sign the letter mu.
            let upper = word.to_lowercase().to_uppercase();
            tidied += &NFC.normalize(
                &upper
                    .chars()
                    .flat_map(char::to_lowercase)
                    .collect::<String>(),
            );
        }
    }
    Cow::Owned(tidied)
}

/// What queries are paired by: the tidied text with plain quotation marks.
pub(super) fn query_key(query: &str) -> Cow<'_, str> {
    let plain = |c| match c {
        '‘' | '’' | '‚' | '‛' | '‹' | '›' | 'ʼ' | '′' | '`' | '´' => Some('\''),
        '“' | '”' | '„' | '‟' | '«' | '»' | '″' => Some('"'),
        '\u{200b}' | '\u{2060}' | '\u{feff}' => None,
        other => Some(other),
    };
    match query.chars().all(|c| plain(c) == Some(c)) {
        true => tidy(query, false),
        false => Cow::Owned(
            tidy(&query.chars().filter_map(plain).collect::<String>(), false).into_owned(),
        ),
    }
}

/// Writes JSON that is the same for equal values, and holds no tab or line break.
pub(super) fn write(value: &Json<'_>, fold_case: bool, out: &mut String) {
    match value {
        Json::Null => out.push_str("null"),
        Json::Boolean(truth) => out.push_str(if *truth { "true" } else { "false" }),
        Json::Number(number) => drop(write!(out, "{number}")),
        Json::Text(text) => write_string(&tidy(text, fold_case), out),
        Json::List(items) => write_list(items, fold_case, false, out),
        Json::Object(entries) => {
            let filled = entries.iter().filter(|(_, value)| !value.is_empty());
            let entries = filled.map(|(key, value)| {
                let mut entry = String::new();
                write_string(key, &mut entry);
                entry.push(':');
                write(value, fold_case, &mut entry);
                entry
            });
            write_sorted('{', entries.collect(), '}', out);
        }
    }
}

/// Leaves out the items that are empty.
pub(super) fn write_list(items: &[Json<'_>], fold_case: bool, sort: bool, out: &mut String) {
    let filled = items.iter().filter(|item| !item.is_empty());
    if sort && items.len() > 1 {
        let written = filled.map(|item| {
            let mut text = String::new();
            write(item, fold_case, &mut text);
            text
        });
        return write_sorted('[', written.collect(), ']', out);
    }
    out.push('[');
    for (position, item) in filled.enumerate() {
        if position > 0 {
            out.push(',');
        }
        write(item, fold_case, out);
    }
    out.push(']');
}

fn write_sorted(open: char, mut items: Vec<String>, close: char, out: &mut String) {
    items.sort_unstable();
    out.push(open);
    out.push_str(&items.join(","));
    out.push(close);
}

pub(super) fn write_string(text: &str, out: &mut String) {
    if text
        .bytes()
        .any(|byte| byte < b' ' || byte == b'"' || byte == b'\\')
    {
        *out += &serde_json::Value::from(text).to_string();
    } else {
        out.push('"');
        out.push_str(text);
        out.push('"');
    }
}

/// How a value fails its field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Misfit {
    Type,
    Value,
}

/// Checks a single value, or one item of a list.
pub(super) fn misfit(field: &Field, value: &Json<'_>) -> Option<Misfit> {
    let is_allowed = match (field.value_type, value) {
        (Type::Json, _)
        | (Type::Text, Json::Text(_))
        | (Type::Boolean, Json::Boolean(_))
        | (Type::Number, Json::Number(_)) => true,
        (Type::Integer, Json::Number(number)) if !number.is_f64() => true,
        (Type::Code, Json::Text(_)) if field.values.is_empty() => true,
        (Type::Code, Json::Text(text)) => {
            let code = tidy(text, false);
            field.values.iter().any(|allowed| *allowed == code)
        }
        (Type::Date | Type::Time, Json::Text(text)) => is_moment(field, &tidy(text, false)),
        _ => return Some(Misfit::Type),
    };
    (!is_allowed).then_some(Misfit::Value)
}

/// What a single value of the field is, as in "a whole number".
pub(super) fn expected(field: &Field) -> String {
    let sample = || sample_moment(field).unwrap_or_default();
    match field.value_type {
        Type::Code if field.values.len() > 10 => "one of the task's codes".to_owned(),
        Type::Code if !field.values.is_empty() => format!("one of {}", listed(&field.values)),
        Type::Text | Type::Code => "a string".to_owned(),
        Type::Number => "a number".to_owned(),
        Type::Integer => "a whole number".to_owned(),
        Type::Boolean => "true or false".to_owned(),
        Type::Date => format!("a date such as {}", sample()),
        Type::Time => format!("a time such as {}", sample()),
        Type::Json => "any JSON".to_owned(),
        Type::Object => "an object".to_owned(),
    }
}

fn format_of(field: &Field) -> &str {
    let usual = match field.value_type {
        Type::Date => "%Y-%m-%d",
        _ => "%H:%M:%S",
    };
    field.format.as_deref().unwrap_or(usual)
}

/// Moments are compared as text, so only the format's own spelling will do: 08:00, never 8:00.
fn is_moment(field: &Field, text: &str) -> bool {
    let format = format_of(field);
    let again = match field.value_type {
        Type::Date => Date::strptime(format, text).and_then(|day| strtime::format(format, day)),
        _ => Time::strptime(format, text).and_then(|hour| strtime::format(format, hour)),
    };
    again.is_ok_and(|again| again == text)
}

/// A date or time in the field's format. None if it can have none.
pub(super) fn sample_moment(field: &Field) -> Option<String> {
    let sample = match field.value_type {
        Type::Date => strtime::format(format_of(field), date(2025, 1, 31)),
        Type::Time => strtime::format(format_of(field), time(8, 30, 0, 0)),
        _ => return None,
    };
    sample.ok().filter(|sample| is_moment(field, sample))
}
