//! Writes documents and annotations: the texts for participants, example runs and ensembles.

use std::collections::BTreeMap;
use std::io;
use std::io::Write;

use super::scheme::Spans;
use crate::engine::{Corpus, Prediction};
use crate::formats::annotated::{Draft, Entity, Format, Statement, write_file};

/// The released texts, in the format that they came in.
pub(super) fn texts(corpus: &Corpus<Spans>) -> (&'static str, Vec<u8>) {
    let drafts: Vec<_> = released(corpus).collect();
    let format = corpus.inputs.format.unwrap_or(Format::BiocJson);
    let name = match format {
        Format::PubTator => "texts.pubtator.txt",
        Format::BiocXml => "texts.bioc.xml",
        Format::Brat => "texts.zip",
        Format::Conll => "tokens.conll",
        Format::BiocJson | Format::Table => "texts.bioc.json",
    };
    let format = if format == Format::Table {
        Format::BiocJson
    } else {
        format
    };
    let bytes = write_file(format, &drafts, &corpus.kind.id_separators);
    (name, bytes.expect("writing to memory cannot fail"))
}

pub(super) fn run(
    corpus: &Corpus<Spans>,
    votes: &[(Prediction, u32)],
    out: &mut dyn Write,
) -> io::Result<&'static str> {
    let scheme = &corpus.kind;
    let mut votes: Vec<_> = votes.iter().collect();
    votes.sort_by_key(|(_, votes)| std::cmp::Reverse(votes));
    let mut claimed: BTreeMap<&str, Vec<Statement>> = BTreeMap::new();
    for (prediction, _) in votes {
        let statement = with_types(serde_json::from_str(&prediction.key)?, scheme);
        claimed
            .entry(&prediction.document)
            .or_default()
            .push(statement);
    }
    let mut drafts: Vec<_> = released(corpus).collect();
    for draft in &mut drafts {
        draft.statements = claimed.remove(draft.id.as_str()).unwrap_or_default();
    }
    drafts.extend(claimed.into_iter().map(|(id, statements)| Draft {
        id: id.to_owned(),
        text: None,
        statements,
    }));
    for draft in &mut drafts {
        draft.statements = with_attributes_joined(std::mem::take(&mut draft.statements));
    }
    let is_tokenised = corpus.inputs.format == Some(Format::Conll);
    let format = Some(scheme.format)
        .filter(|&format| format != Format::Conll || is_tokenised)
        .filter(|&format| can_hold(format, &drafts, scheme))
        .or(Some(Format::BiocJson).filter(|&format| can_hold(format, &drafts, scheme)))
        .unwrap_or(Format::Brat);
    if format != Format::Conll {
        drafts.iter_mut().for_each(|draft| draft.statements.sort());
    }
    out.write_all(&write_file(format, &drafts, &scheme.id_separators)?)?;
    Ok(match format {
        Format::PubTator => "pubtator",
        Format::BiocXml => "xml",
        Format::BiocJson => "json",
        Format::Brat => "zip",
        Format::Conll => "conll",
        Format::Table => "tsv",
    })
}

fn released(corpus: &Corpus<Spans>) -> impl Iterator<Item = Draft<'_>> {
    let documents = corpus.documents.ids();
    documents.zip(&corpus.inputs.texts).map(|(id, text)| Draft {
        id: id.to_string(),
        text: Some(text),
        statements: Vec::new(),
    })
}

/// Gives each place one mention with all its attributes. Those come with the most votes first, and a
/// further value of one goes on a further mention.
fn with_attributes_joined(statements: Vec<Statement>) -> Vec<Statement> {
    let (mut others, mut joined) = (Vec::new(), BTreeMap::<Entity, Vec<_>>::new());
    let mut counts = BTreeMap::<_, u32>::new();
    for statement in statements {
        let Statement::Attribute(mut mention) = statement else {
            others.push(statement);
            continue;
        };
        mention.copy = 0;
        for (name, value) in std::mem::take(&mut mention.attributes) {
            let count = counts.entry((mention.clone(), name.clone())).or_default();
            let holder = Entity {
                copy: *count,
                ..mention.clone()
            };
            *count += 1;
            joined.entry(holder).or_default().push((name, value));
        }
    }
    others.extend(joined.into_iter().map(|(mention, mut attributes)| {
        attributes.sort();
        Statement::Mention(Entity {
            attributes,
            ..mention
        })
    }));
    others
}

/// A file needs a type even where the measure does not look at it.
fn with_types(mut statement: Statement, scheme: &Spans) -> Statement {
    let fill = |label: &mut String, names: &[String], any: &str| {
        if label.is_empty() {
            names.first().map_or(any, String::as_str).clone_into(label);
        }
    };
    let entities = match &mut statement {
        Statement::Mention(entity) | Statement::Attribute(entity) | Statement::Trigger(entity) => {
            std::slice::from_mut(entity)
        }
        Statement::Argument(_, ends) => ends,
        Statement::Relation(label, ends, _) => {
            fill(label, scheme.relation_types.scored(), "Relation");
            if scheme.relates_mentions {
                ends
            } else {
                &mut [][..]
            }
        }
    };
    for entity in entities {
        fill(&mut entity.label, scheme.entity_types.scored(), "Entity");
    }
    statement
}

pub(super) fn can_hold(format: Format, drafts: &[Draft<'_>], scheme: &Spans) -> bool {
    let is_plain = |entity: &Entity| {
        entity.spans.len() == 1 && (entity.ids.len() < 2 || !scheme.id_separators.is_empty())
    };
    let is_word = |label: &str| !label.contains(' ');
    let is_placed = |entity: &Entity| !entity.spans.is_empty() && is_word(&entity.label);
    let mut statements = drafts.iter().flat_map(|draft| &draft.statements);
    statements.all(|statement| match (format, statement) {
        (_, Statement::Attribute(_) | Statement::Trigger(_) | Statement::Argument(..)) => {
            format == Format::Brat
        }
        (_, Statement::Mention(entity)) if !entity.attributes.is_empty() => format == Format::Brat,
        (Format::BiocXml | Format::BiocJson, _) => true,
        (Format::PubTator | Format::Table, Statement::Mention(entity)) => is_plain(entity),
        (Format::PubTator, Statement::Relation(..)) => !scheme.relates_mentions,
        (Format::Brat, Statement::Mention(entity)) => is_placed(entity),
        (Format::Brat, Statement::Relation(label, ends, novelty)) => {
            is_word(label) && ends.iter().all(is_placed) && novelty.is_none()
        }
        (Format::Conll, Statement::Mention(entity)) => {
            is_plain(entity) && is_placed(entity) && entity.ids.is_empty()
        }
        (Format::Table | Format::Conll, Statement::Relation(..)) => false,
    })
}
