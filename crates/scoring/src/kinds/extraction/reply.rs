//! Finds the JSON in a language model's reply, in time that is linear in its length.

use std::fmt;

use crate::formats::Json;
use crate::kinds::extraction::align::MAX_PARTS;
use crate::kinds::extraction::repair::repair;
use crate::problems::wording::thousands;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Unreadable {
    NoJson,
    Broken,
    CutOff,
    TwoAnswers,
    TooManyParts,
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoJson => f.write_str("it holds no JSON list or object"),
            Self::Broken => f.write_str("its JSON is broken"),
            Self::CutOff => f.write_str("it is cut off"),
            Self::TwoAnswers => f.write_str("it has the key entities twice"),
            Self::TooManyParts => write!(
                f,
                "it lists more than {} items",
                thousands(MAX_PARTS as u64)
            ),
        }
    }
}

pub(super) struct Found<'a> {
    pub value: Json<'a>,
    pub is_repaired: bool,
    /// How many bytes of the text follow it.
    left: usize,
}

impl Found<'_> {
    /// Whether `reply` goes on with more of an answer, whole or not.
    pub fn is_followed_in(&self, reply: &str, is_key: IsKey<'_>) -> bool {
        match search(&reply[reply.len() - self.left..], is_key) {
            Ok(next) => has_key(&next.value, is_key),
            Err(why) => why == Unreadable::CutOff,
        }
    }
}

/// Whether an answer's outermost objects may have a key of this name.
type IsKey<'a> = &'a dyn Fn(&str) -> bool;

/// Tries the whole reply, then its first fenced block, then all of it that follows any reasoning.
pub(super) fn recover<'a>(reply: &'a str, is_key: IsKey<'_>) -> Result<Found<'a>, Unreadable> {
    if let Ok(value) = serde_json::from_str(reply) {
        return Ok(Found {
            value,
            is_repaired: false,
            left: 0,
        });
    }
    let reply = match reply.rsplit_once("</think>") {
        Some((_, after)) => after,
        None if reply.trim_start().starts_with("<think>") => return Err(Unreadable::CutOff),
        None => reply,
    };
    let mut pieces = reply.splitn(3, "```").skip(1);
    match pieces.next().map(|block| search(block, is_key)) {
        Some(Ok(found)) => Ok(Found {
            left: found.left + pieces.next().map_or(0, |after| "```".len() + after.len()),
            ..found
        }),
        _ => search(reply, is_key),
    }
}

/// The first list or object with a key of the schema, or else the first of any kind. Nothing is
/// taken from inside one that is broken or cut off: half an answer could pass for a whole one.
fn search<'a>(text: &'a str, is_key: IsKey<'_>) -> Result<Found<'a>, Unreadable> {
    let mut fallback = Err(Unreadable::NoJson);
    let mut rest = text;
    while let Some(start) = memchr::memchr2(b'[', b'{', rest.as_bytes()) {
        rest = &rest[start..];
        if !opens_json(rest) {
            rest = &rest[1..];
            continue;
        }
        let (found, length) = parse_start(rest)?;
        rest = &rest[length..];
        match found {
            Some(found) if has_key(&found.value, is_key) => return Ok(found),
            Some(found) if matches!(fallback, Err(Unreadable::NoJson)) => fallback = Ok(found),
            Some(_) => {}
            None => fallback = Err(Unreadable::Broken),
        }
    }
    fallback
}

/// Tells the start of an answer from the brackets of prose, as in `[1]` or `{dose}`.
fn opens_json(text: &str) -> bool {
    let next = text[1..].trim_start().as_bytes();
    match text.as_bytes()[0] {
        b'[' => matches!(next, [] | [b'{' | b']', ..] | [b'/', b'/', ..]),
        _ => matches!(next, [] | [b'"' | b'\'' | b'}', ..] | [b'/', b'/', ..]),
    }
}

/// The value that `text` starts with unless it is broken, and its length.
fn parse_start(text: &str) -> Result<(Option<Found<'_>>, usize), Unreadable> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    if let Some(Ok(value)) = values.next() {
        return Ok((
            Some(Found {
                value,
                is_repaired: false,
                left: text.len() - values.byte_offset(),
            }),
            values.byte_offset(),
        ));
    }
    let (repaired, length) = repair(text).ok_or(Unreadable::CutOff)?;
    let found = serde_json::from_str(&repaired)
        .ok()
        .map(|value: Json<'_>| Found {
            value: value.into_owned(),
            is_repaired: true,
            left: text.len() - length,
        });
    Ok((found, length))
}

fn has_key(value: &Json<'_>, is_key: IsKey<'_>) -> bool {
    match value {
        Json::Object(entries) => entries.iter().any(|(name, _)| is_key(name)),
        Json::List(items) => items.iter().any(|item| has_key(item, is_key)),
        _ => false,
    }
}
