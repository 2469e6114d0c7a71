//! Tells participants how to write a run, from released material alone.

use crate::layout::{Ends, Layout};
use serde_json::{Value, json};

use super::scheme::Spans;
use crate::engine::{Corpus, Extent, RunFormat};
use crate::formats::annotated::{
    Draft, Entity, Format, Novelty, Passage, Position, Span, Statement, Text, Unit, write_file,
};
use crate::kinds::spans::types::Types;
use crate::kinds::spans::write::can_hold;
use crate::metrics::MatchLevel;
use crate::problems::wording::code_span;

/// A longer text is cut to this many characters in an example.
const SHOWN_CHARACTERS: usize = 600;

const STANDOFF: &str = "A run is a zip with an `.ann` file for each document, named after it, in brat's standoff format.";

pub(super) fn describe(corpus: &Corpus<Spans>, extent: Extent) -> RunFormat {
    let scheme = &corpus.kind;
    let (id, text) = example_document(corpus);
    let released = corpus.documents.ids().zip(&corpus.inputs.texts);
    let texts = match extent {
        Extent::Whole if !corpus.inputs.texts.is_empty() => {
            Vec::from_iter(released.map(|(id, text)| (id.to_string(), text)))
        }
        _ => vec![(id, &text)],
    };
    let drafts = &Vec::from_iter(texts.into_iter().map(|(id, text)| Draft {
        id,
        statements: example_statements(text, scheme),
        text: Some(text),
    }));
    let draft = &drafts[0];
    let formats: &[Format] = match scheme.format {
        _ if scheme.has(MatchLevel::needs_standoff) => &[Format::Brat],
        Format::Conll => &[Format::Conll],
        Format::Table => &[Format::Table, Format::BiocJson],
        Format::Brat => &[Format::Brat, Format::BiocJson],
        Format::BiocXml => &[Format::BiocXml, Format::BiocJson, Format::PubTator],
        _ => &[Format::PubTator, Format::BiocXml, Format::BiocJson],
    };
    let mut formats = formats.to_vec();
    formats.retain(|&format| can_hold(format, drafts, scheme));
    if formats.is_empty() {
        formats.push(match scheme.has(MatchLevel::needs_standoff) {
            true => Format::Brat,
            false => Format::BiocJson,
        });
    }
    if extent == Extent::Whole {
        formats.truncate(1);
    }
    let archive = drafts
        .iter()
        .filter(|_| extent == Extent::Whole && formats[0] == Format::Brat);
    let archive = archive.map(|it| (it.file_name("ann"), it.brat())).collect();
    let example = |format| {
        let name = match format {
            Format::Brat => return (format!("brat: {}.ann", draft.id), draft.brat()),
            Format::PubTator => "PubTator",
            Format::BiocXml => "BioC XML",
            Format::BiocJson => "BioC JSON",
            Format::Conll => "CoNLL",
            Format::Table => "TSV",
        };
        let bytes = write_file(format, drafts, &scheme.id_separators).unwrap_or_default();
        (
            name.to_owned(),
            String::from_utf8_lossy(&bytes).into_owned(),
        )
    };
    RunFormat {
        description: description(scheme, &corpus.layouts.run),
        items: (drafts.iter())
            .flat_map(|it| items(it, &corpus.layouts.run, scheme))
            .collect(),
        archive,
        examples: formats.into_iter().map(example).collect(),
    }
}

/// The draft's mentions or relations as rows, with offsets as the layout counts them. A layout of
/// tagged tokens takes the usual example too.
fn items(draft: &Draft<'_>, layout: &Layout, scheme: &Spans) -> Vec<Value> {
    let has = |role: &str| layout.roles.contains_key(role);
    if scheme.has(MatchLevel::needs_standoff)
        || has("tokens")
        || has("tags")
        || (scheme.format == Format::Conll && !has("start") && !has("spans"))
    {
        return Vec::new();
    }
    let section = draft
        .text
        .and_then(|text| text.sections().next())
        .map(|(section, _)| section);
    let rows = draft.statements.iter().filter_map(|statement| match statement {
        Statement::Mention(entity) if !has("arg1") => {
            let base = section.filter(|_| has("passage")).map_or(0, |it| it.offset);
            let (start, end) = (entity.spans[0].start - base, entity.spans[0].end - base - u32::from(layout.ends == Ends::Inclusive));
            let offsets = match has("spans") {
                true => vec![("spans", json!(format!("{start}-{end}")))],
                false => vec![("start_span", json!(start)), ("end_span", json!(end))],
            };
            let others = [
                ("text", draft.text.and_then(|text| text.words(&entity.spans))),
                ("code", entity.ids.first().cloned()),
                ("passage", section.filter(|_| has("passage")).map(|it| it.kind.to_string())),
            ];
            let others = others.into_iter().filter_map(|(title, value)| Some((title, json!(value?))));
            Some([("filename", json!(draft.id)), ("label", json!(entity.label))].into_iter().chain(offsets).chain(others).collect())
        }
        Statement::Relation(label, [a, b], _) if has("arg1") => Some(json!({"filename": draft.id, "label": label, "entity1": a.ids.first()?, "entity2": b.ids.first()?})),
        _ => None,
    });
    rows.collect()
}

fn description(scheme: &Spans, layout: &Layout) -> String {
    let list = |what: &str, types: &Types| {
        let names: Vec<_> = types.scored().iter().map(|name| code_span(name)).collect();
        match types.is_open() {
            true => format!("Use the {what} types of the training data."),
            false => format!("The {what} types are {}.", names.join(", ")),
        }
    };
    let mut paragraphs = vec![
        match scheme.format {
            _ if scheme.has(MatchLevel::needs_standoff) => STANDOFF,
            Format::Conll => "A run has a line for each released token, in their order: the token, then its tag in BIO, IOB1 or BIOES. A blank line ends a sentence.",
            Format::Table => "A run is a table with a row for each mention that you predict: the document (`filename`), `label`, `start_span`, `end_span`, `text` and, if you have one, `code`. Send TSV, CSV, xlsx, JSON or JSON Lines.",
            Format::Brat => STANDOFF,
            _ => "A run is the released documents with your annotations added, as PubTator, BioC XML or BioC JSON. The texts may be left out.",
        }
        .to_owned(),
    ];
    if layout.ends == Ends::Inclusive || layout.roles.contains_key("passage") {
        paragraphs.push("Offsets count characters from 0.".to_owned());
    } else if scheme.format != Format::Conll {
        paragraphs.push("Offsets count characters from the start of the document, from 0, and the end is the offset after the last character. One character stands between a title and its abstract.".to_owned());
    }
    paragraphs.push(list("entity", &scheme.entity_types));
    if scheme.has(MatchLevel::has_ids) {
        let joined =
            scheme.id_separators.chars().next().map(|separator| {
                format!(" Join several with {}.", code_span(&separator.to_string()))
            });
        paragraphs.push(format!(
            "Give a mention the id of its concept, if you have one. MeSH ids are the same with or without `MESH:`.{}",
            joined.unwrap_or_default()
        ));
    }
    if scheme.has(MatchLevel::is_of_relations) {
        let ends = match scheme.relates_mentions {
            true => "two mentions",
            false => "the ids of two concepts, once for each document",
        };
        let order = match scheme.rules.directed {
            true => "Their order matters.",
            false => "Their order does not matter.",
        };
        let types = list("relation", &scheme.relation_types);
        let novelty = match scheme.has(MatchLevel::has_novelty) {
            true => " Mark each as `Novel` or `No`.",
            false => "",
        };
        paragraphs.push(format!("A relation joins {ends}. {order} {types}{novelty}"));
    }
    if scheme.has(MatchLevel::is_of_attributes) {
        paragraphs.push(format!(
            "Give a mention or an event its attributes in `A` lines, each with one value or none. {}",
            list("attribute", &scheme.attribute_names)
        ));
    }
    if scheme.has(MatchLevel::is_of_events) {
        let roles = match scheme.rules.match_role {
            true => "Its role must be right too.",
            false => "Roles are not compared.",
        };
        paragraphs.push(format!("Write each event as an `E` line, with its trigger and then its arguments. A trigger must overlap a gold trigger of its type. Under such a trigger, an argument with an attribute must have the right type and value, and any other the right type and offsets. {roles}"));
    }
    paragraphs.push("Send the run as it is, or packed with gzip, zip or tar.".to_owned());
    paragraphs.join("\n\n") + "\n"
}

/// The start of the first released text, or an invented one.
fn example_document(corpus: &Corpus<Spans>) -> (String, Text) {
    let mut released = corpus.documents.ids().zip(&corpus.inputs.texts);
    let first = released.find_map(|(id, text)| Some((id.to_string(), text.sections().next()?)));
    let (id, offset, kind, words) = match &first {
        Some((id, (section, words))) => (&**id, section.offset, &*section.kind, *words),
        None => ("1", 0, "title", "Velorin causes migraine"),
    };
    let cut = words
        .char_indices()
        .nth(SHOWN_CHARACTERS)
        .map(|(end, _)| end);
    let words = cut.map_or(words, |end| {
        words[..end]
            .rsplit_once(' ')
            .map_or(&words[..end], |cut| cut.0)
    });
    let passage = Passage {
        position: Position::Offset(offset),
        kind: kind.into(),
        text: words.into(),
    };
    (id.to_owned(), Text::of(passage))
}

/// The first two words as mentions, and a relation or an event that joins them.
fn example_statements(text: &Text, scheme: &Spans) -> Vec<Statement> {
    let name = |types: &Types, place: usize, any: &str| {
        let name = types.scored().iter().cycle().nth(place);
        name.map_or(any, String::as_str).to_owned()
    };
    let all = text.as_str();
    let words = all.split_whitespace().take(2).enumerate();
    let entities = words.map(|(place, word)| {
        let byte = (word.as_ptr().addr() - all.as_ptr().addr()) as u32;
        let start = text.convert(byte, Unit::Byte, Unit::Character);
        let end = start + word.chars().count() as u32;
        let has_id = scheme.has(MatchLevel::has_ids) || scheme.has(MatchLevel::is_of_relations);
        Entity {
            spans: vec![Span { start, end }],
            label: match &scheme.arguments {
                Some(arguments) => arguments[place][0].clone(),
                None => name(&scheme.entity_types, place, "Entity"),
            },
            ids: Vec::from_iter(has_id.then(|| format!("D00000{}", place + 1))),
            attributes: Vec::from_iter(
                (place == 1 && scheme.has(MatchLevel::needs_standoff)).then(|| {
                    (
                        name(&scheme.attribute_names, 0, "Attribute"),
                        "value".to_owned(),
                    )
                }),
            ),
            copy: 0,
        }
    });
    let entities: Vec<_> = entities.collect();
    let relation = match &entities[..] {
        [a, b] if scheme.has(MatchLevel::is_of_relations) => Some(Statement::Relation(
            name(&scheme.relation_types, 0, "Relation"),
            [a, b].map(|entity| match scheme.relates_mentions {
                true => entity.clone(),
                false => Entity::concept(&entity.ids[0]),
            }),
            scheme
                .has(MatchLevel::has_novelty)
                .then_some(Novelty::Novel),
        )),
        _ => None,
    };
    let event = match &entities[..] {
        _ if !scheme.has(MatchLevel::is_of_events) => None,
        [a, b] => Some(Statement::Argument(
            "Role".to_owned(),
            [a.clone(), b.clone()],
        )),
        only => only.first().cloned().map(Statement::Trigger),
    };
    let mentions = entities.into_iter().map(Statement::Mention);
    mentions.chain(relation).chain(event).collect()
}
