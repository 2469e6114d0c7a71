//! Tagged tokens as JSON: a record for each sentence or each token, or seqeval's lists of tags.

use super::tags::{Sentence, Tag, names_tags, sentence_column, token_column};
use super::{Role, Sink};
use crate::formats::Json;
use crate::formats::json::{Flaw, reason};
use crate::formats::json_records::{Records, wrapped_list};
use crate::formats::names::{Name, on_side};
use crate::formats::records::{find, first_value};
use crate::formats::schema::{Unnamed, compete};
use crate::input::{Limits, Peeked, Stop, decode_line};
use crate::layout::Layout;
use crate::problems::catalogue::annotated::BAD_JSON;
use crate::problems::log::{Line, ProblemLog};
use crate::problems::wording::quoted;

const FORMAT: &str = "JSON of tagged tokens";

/// Where a record has its tokens and its tags, each with the key's name.
type Parts<'j> = [Option<(&'j str, &'j Json<'j>)>; 2];

fn lists_sentences(list: &[u8]) -> bool {
    matches!(list[1..].trim_ascii_start().first(), Some(b'{' | b'['))
}

/// Goes by the keys of the first record, whatever its tokens are.
pub(super) fn recognises(head: &[u8], layout: &Layout) -> bool {
    let is_tagged = |record: &Json<'_>| match parts(record, layout, Role::Run) {
        Ok([tokens, Some((_, Json::List(tags)))]) => {
            tags.iter().all(|tag| tag.text().is_some())
                && (tokens.is_some() || are_tags(tags, layout))
        }
        Ok([Some(_), Some(_)]) => record.at("start").is_none(),
        Ok(_) => false,
        Err(_) => token_column(&keys(record)).is_some(),
    };
    let first = |start: usize| {
        first_value(&head[start..]).is_some_and(|value| match value.nth(0) {
            Some(record @ (Json::Object(_) | Json::List(_))) if matches!(value, Json::List(_)) => {
                is_tagged(record)
            }
            _ => is_tagged(&value),
        })
    };
    first(0) || wrapped_list(head, &lists_sentences).is_some_and(first)
}

fn are_tags(values: &[Json<'_>], layout: &Layout) -> bool {
    !values.is_empty()
        && values.iter().all(|value| {
            value
                .text()
                .is_some_and(|text| Tag::parse(&text, layout).is_some())
        })
}

fn keys<'j>(record: &'j Json<'_>) -> Vec<&'j str> {
    record.members().iter().map(|(key, _)| &**key).collect()
}

/// The error says which keys compete.
fn parts<'j>(record: &'j Json<'j>, layout: &'j Layout, role: Role) -> Result<Parts<'j>, String> {
    let declared = |role: &str| {
        let selector = layout.roles.get(role)?;
        let value = find(record, selector)?;
        Some((
            record
                .members()
                .iter()
                .find(|(_, it)| std::ptr::eq(it, value))
                .map_or("", |(key, _)| &**key),
            value,
        ))
    };
    let members = || record.members().iter().map(|(key, value)| (&**key, value));
    if matches!(record, Json::List(values) if values.iter().all(|value| value.text().is_some())) {
        return Ok([None, Some(("", record))]);
    }
    let is_plain =
        |(_, value): &(&str, &Json<'_>)| value.nth(0).is_none_or(|first| first.text().is_some());
    let tokens = declared("tokens")
        .or_else(|| members().nth(token_column(&keys(record))?))
        .filter(is_plain);
    let mut tags =
        Vec::from_iter(members().filter(|member| names_tags(member.0) && is_plain(member)));
    if let Some(own) = declared("tags") {
        // A run may keep the gold under the layout's name, beside its predictions.
        tags.retain(|(name, _)| {
            role == Role::Run
                && *name != own.0
                && on_side(vec![own.0, name], role.purpose(), |it| it) == [*name]
        });
        tags.push(own);
        return only(tags).map(|tags| [tokens, tags]);
    } else if tags.is_empty() {
        tags.extend(members().filter(|(name, value)| {
            Some(*name) != tokens.map(|it| it.0)
                && matches!(value, Json::List(values) if are_tags(values, layout))
        }));
    }
    // A list that is named after a model may be the run, and the one named as tags the gold.
    if let (Role::Run, &[(own, Json::List(known))]) = (role, &tags[..]) {
        let is_chunk = |tag: &Json<'_>| tag.text().is_some_and(|it| it != "O" && it != "0");
        tags.extend(members().filter(|&(name, value)| {
            ![Some(own), tokens.map(|it| it.0)].contains(&Some(name))
                && !Name::new(name)
                    .has_word(&["pos", "upos", "xpos", "chunk", "ids", "mask", "head"])
                && matches!(value, Json::List(values) if values.len() == known.len()
                    && are_tags(values, layout)
                    && values.iter().zip(known).any(|(tag, other)| tag == other && is_chunk(tag)))
        }));
    }
    // Hugging Face's data sets often have the same tags as numbers too.
    let is_numbered = |value: &Json<'_>| matches!(value.nth(0), Some(Json::Number(_)));
    let mut tags = on_side(tags, role.purpose(), |it| it.0);
    if role != Role::Run && tags.iter().any(|it| !is_numbered(it.1)) {
        tags.retain(|it| !is_numbered(it.1));
    }
    only(tags).map(|tags| [tokens, tags])
}

fn only<T>(mut tags: Vec<(&str, T)>) -> Result<Option<(&str, T)>, String> {
    match tags.len() {
        0 | 1 => Ok(tags.pop()),
        _ => Err(compete(tags.iter().map(|it| it.0), "the tags")),
    }
}

pub(super) fn read(
    text: &mut Peeked<'_>,
    role: Role,
    layout: &Layout,
    limits: Limits,
    sink: &mut dyn Sink,
    log: &mut ProblemLog,
) -> Result<(), Stop> {
    let is_record =
        first_value(text.head()).is_some_and(|first| token_column(&keys(&first)).is_some());
    let is_list = |list: &[u8]| !is_record && lists_sentences(list);
    let mut records = Records::new(text, limits, false, &is_list)?;
    let mut sentence = Sentence::new(layout, limits);
    while let Some(line) = records.next()? {
        let text = decode_line(line.text);
        if role != Role::Texts && sentence.take_plain_list(&text, line.number) {
            log.describe(FORMAT, Vec::new);
            sentence.send(sink, log)?;
            continue;
        }
        match serde_json::from_str::<Json<'_>>(&text) {
            Ok(record) => {
                let id = sentence_column(&keys(&record)).and_then(|at| record.nth(at)?.text());
                sentence.enter(&id.unwrap_or_default(), sink, log)?;
                match parts(&record, layout, role) {
                    Ok(parts) if push(parts, role, &mut sentence, line, log)? => {
                        sentence.send(sink, log)?
                    }
                    Ok(_) => {}
                    Err(why) => Flaw::Unnamed(Unnamed::Ambiguous(why)).log(line, log),
                }
            }
            Err(error) => log.add_with(&BAD_JSON, line, || reason(&error)),
        }
        log.check_error_limit()?;
    }
    sentence.send(sink, log)
}

/// Says whether the record is a whole sentence, and not a single token.
fn push(
    parts: Parts<'_>,
    role: Role,
    sentence: &mut Sentence<'_>,
    line: Line<'_>,
    log: &mut ProblemLog,
) -> Result<bool, Stop> {
    let named = ["tokens", "tags"]
        .into_iter()
        .zip(parts)
        .filter_map(|(role, part)| Some((role, quoted(part.filter(|it| !it.0.is_empty())?.0))));
    log.describe(FORMAT, || named.collect());
    let is_whole = parts
        .iter()
        .flatten()
        .all(|(_, value)| matches!(value, Json::List(_)));
    let [tokens, tags] = parts.map(|part| match part?.1 {
        Json::List(values) if is_whole => Some(values.as_slice()),
        only => Some(std::slice::from_ref(only)),
    });
    let count = tokens.or(tags).map_or(0, <[_]>::len);
    let flaw = match (tokens, tags) {
        (Some(tokens), Some(tags)) if tokens.len() != tags.len() => {
            Some(format!("{} tags for {} tokens", tags.len(), tokens.len()))
        }
        (None, _) if role == Role::Texts || (!is_whole && tags.is_some()) => {
            Some("no \"tokens\"".to_owned())
        }
        (_, None) if role != Role::Texts => Some("no \"tags\"".to_owned()),
        _ => tokens
            .into_iter()
            .chain(tags)
            .flatten()
            .any(|it| it.text().is_none())
            .then(|| "a list or an object where a token or a tag belongs".to_owned()),
    };
    if let Some(flaw) = flaw {
        log.add_with(&BAD_JSON, line, || flaw);
        return Ok(false);
    }
    for at in 0..count {
        let [token, tag] = [tokens, tags].map(|values| values?[at].text());
        sentence.push(
            &token.unwrap_or_default(),
            tag.as_deref().map_or("O", str::trim),
            line,
            log,
        )?;
    }
    Ok(is_whole)
}
