//! Reads a file and checks it as a whole, against released material alone.

use std::io;

use super::scheme::Spans;
use super::texts::Texts;
use super::{ends, offsets, repeats};
use crate::Severity::{Note, Warning};
use crate::engine::{Parsed, Purpose, Reading};
use crate::formats::annotated::{Format, Found, Role, Text};
use crate::kinds::spans::collect::{Collected, collect};
use crate::kinds::spans::records::Collection;
use crate::metrics::MatchLevel;
use crate::problems::catalogue::spans::OTHER_TEXT;
use crate::problems::log::ProblemLog;
use crate::problems::wording::{counted, listed, quoted};
use crate::problems::{Code, Problem};

/// Reads a run or the gold.
pub(super) fn read(
    mut reading: Reading<'_>,
    scheme: &Spans,
    released: Texts<'_>,
) -> io::Result<Parsed<(Collection, Found)>> {
    let role = if reading.purpose == Purpose::Run {
        Role::Run
    } else {
        Role::Gold
    };
    let mut read = collect(reading.file, role, scheme, released, reading.options)?;
    if read.log.error_count() == 0
        && let Some(problem) = read.emptiness(role)
    {
        read.log.abort(problem.in_file(reading.file.name()));
    }
    let is_sound = read.log.error_count() == 0;
    for (id, content) in read
        .collection
        .documents
        .ids()
        .zip(&read.collection.contents)
    {
        match is_sound {
            true => reading.visit(
                id.borrowed(),
                read.places.visit(&content.place, &mut read.log),
                &mut read.log,
            ),
            false => reading.number(id.borrowed()),
        };
    }
    let (file, log) = (reading.file, std::mem::take(&mut read.log));
    let parsed = reading.finish(read, log, |read, log| {
        read.check_texts(released, log);
        ends::check(&mut read.collection, scheme, &read.places, log);
        repeats::check(&mut read.collection, role, scheme, &read.places, log);
        read.doubts(role, scheme, released)
            .into_iter()
            .for_each(|problem| log.push(problem.in_file(file.name())));
        None
    });
    Ok(parsed.map(|read| (read.collection, read.found)))
}

impl Collected {
    fn emptiness(&self, role: Role) -> Option<Problem> {
        let documents = self.collection.documents.ids();
        // Tagging every token O is an answer.
        if self.annotations == 0 && (role == Role::Gold || self.sentences == 0) {
            let (code, noun) = match role {
                Role::Run => (Code::NoPredictions, "predictions"),
                _ => (Code::NoRows, "gold annotations"),
            };
            let message = match documents.len() {
                0 => format!("The file has no {noun}: it is empty or holds no rows."),
                count => format!(
                    "The file has {} but no {noun}.",
                    counted(count as u64, "document")
                ),
            };
            let fix = "Check that it is the right file and was written in full.";
            return Some(Problem::error(code, message, fix));
        }
        None
    }

    fn check_texts(&self, released: Texts<'_>, log: &mut ProblemLog) {
        let Self {
            collection, places, ..
        } = self;
        let mut texts = Vec::new();
        for (id, content) in collection.documents.ids().zip(&collection.contents) {
            let own = Some(&content.text).filter(|text| !text.is_empty());
            let given = released.of(&id);
            if own
                .zip(given)
                .is_some_and(|(own, given)| !is_part_of(own, given))
            {
                let line = places.visit(&content.place, log);
                log.add_with(&OTHER_TEXT, line, || quoted(&id.to_string()));
            }
            texts.push(given.filter(|text| !text.is_empty()).or(own));
        }
        let mentions = collection.mentions.iter();
        let scored = mentions.filter(|mention| collection.entity_types.is_scored(mention.label));
        offsets::check(
            scored.map(|mention| (mention, texts[mention.document as usize])),
            places,
            log,
        );
    }

    /// What makes a run valid but probably not what was meant.
    fn doubts(&self, role: Role, scheme: &Spans, released: Texts<'_>) -> Vec<Problem> {
        let collection = &self.collection;
        let mut problems = Vec::new();
        if role != Role::Run {
            return problems;
        }
        if self.sentences > 0 && released.texts.is_empty() && scheme.format != Format::Conll {
            problems.push(Problem::new(
                Warning,
                Code::UnplacedTokens,
                "Tagged tokens get their documents and offsets from the released texts, and there are none.",
                "Write each mention with its document and offsets.",
            ));
        }
        let ids = collection.documents.ids().map(|id| id.to_string());
        // A DOI has a slash too.
        let mut paths = ids.filter(|id| id.contains(['/', '\\']) && !id.starts_with("10."));
        if let Some(path) = paths.next().filter(|_| released.texts.is_empty()) {
            let message = format!("A document's id looks like a path: {}.", quoted(&path));
            let fix = "Leave out the folders, unless the task's ids have them.";
            problems.push(Problem::new(Warning, Code::PathAsId, message, fix));
        }
        let labels = collection.entity_types.scored();
        let is_tag = |label: &String| label.starts_with("B-") || label.starts_with("I-");
        if scheme.entity_types.is_open() && !labels.is_empty() && labels.iter().all(is_tag) {
            let message = format!("The types look like tags of tokens: {}.", listed(labels));
            let fix = "Join each mention's tokens, and give its type without B- or I-.";
            problems.push(Problem::new(Warning, Code::TagAsLabel, message, fix));
        }
        let has_nothing_for = |level: MatchLevel| match level {
            _ if level.is_of_relations() => collection.relations.is_empty(),
            MatchLevel::Events => collection.event_count() == 0,
            _ if level.is_of_attributes() => collection.attribute_sets.is_empty(),
            MatchLevel::Concepts => collection.mentions.iter().all(|each| each.ids().is_empty()),
            _ if level.has_ids() => (collection.mentions.iter())
                .all(|each| each.ids().is_empty() || each.is_concept_only),
            _ => collection.mentions.iter().all(|each| each.is_concept_only),
        };
        let unanswered: Vec<_> = scheme
            .certain_levels()
            .filter(|&level| has_nothing_for(level))
            .collect();
        if let Some(&first) = unanswered.first() {
            let names: Vec<_> = unanswered.iter().map(|level| level.name()).collect();
            problems.push(Problem::new(
                if first == scheme.levels[0] {
                    Warning
                } else {
                    Note
                },
                Code::UnansweredMeasures,
                format!(
                    "The run predicts nothing for: {}. It scores 0 there.",
                    listed(&names)
                ),
                "Nothing to do if you take part in the other measures only. If not, compare your file with the task's example run.",
            ));
        }

        problems
    }
}

/// Whether each passage stands in the released text at its offset. A run may leave some out.
fn is_part_of(own: &Text, released: &Text) -> bool {
    let same = |a: char, b: char| a == b || (a.is_whitespace() && b.is_whitespace());
    own.as_str() == released.as_str()
        || own.sections().all(|(section, words)| {
            let mut there = released.from(section.offset).chars();
            (words.trim_end().chars()).all(|a| there.next().is_some_and(|b| same(a, b)))
        })
}
