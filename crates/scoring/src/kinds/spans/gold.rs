//! The gold of a task of annotated text, and how a run compares with it.

use std::io;

use foldhash::HashMap;
use rayon::prelude::*;

use super::claims::{Side, labels};
use super::matching::Matched;
use super::options::MatchRules;
use super::outcomes::Scene;
use super::prefixes::Prefixes;
use super::records::Collection;
use super::scheme::Spans;
use super::statements::event_lines;
use super::texts::{Inputs, TextIds};
use crate::engine::{FileRole, GoldCounts, Loader, Outcome, Parsed, Scorer};
use crate::formats::annotated::{Format, Found, Statement, Text, offsets};
use crate::index::{DocumentId, Documents};
use crate::metrics::{Annotations, MatchLevel};
use crate::problems::wording::listed;
use crate::problems::{Code, Problem, Severity};
use crate::tallies::{MeasureTallies, NO_LABEL, Tally};

/// The row of predictions for unknown documents, where they count. No id has a space.
const OTHER_DOCUMENTS: &str = "other documents";
const DOCUMENTS_IN_A_BATCH: usize = 2048;
/// How many of a document's latest cells are searched for a label.
const LABELS_MERGED: usize = 8;

#[derive(Debug)]
pub(crate) struct Gold {
    collection: Collection,
    format: Option<Format>,
    /// The task's, as the gold's header changes them.
    rules: MatchRules,
    pub(super) levels: Vec<MatchLevel>,
    prefixes: Prefixes,
}

impl Gold {
    pub(super) fn new(kind: &Spans, mut collection: Collection, found: &Found) -> Self {
        collection.adopt_types([
            &kind.entity_types,
            &kind.relation_types,
            &kind.attribute_names,
        ]);
        let rules = match kind.rules.quirks.has_distemist_variant && found.has_distemist_header {
            true => kind.rules.clone().for_distemist(),
            false => kind.rules.clone(),
        };
        let prefixes = if kind.is_exact {
            Prefixes::of(&collection)
        } else {
            Prefixes::default()
        };
        prefixes.apply(&mut collection);
        Self {
            collection,
            format: found.format,
            prefixes,
            rules,
            levels: kind.levels.clone(),
        }
    }

    fn side(&self, id: &DocumentId<'_>) -> Side<'_> {
        Side {
            collection: &self.collection,
            document: self.collection.documents.find(id),
        }
    }

    /// With no texts released, a run's record that has no id can still have the gold's text.
    fn found_by_text(&self, run: &Documents) -> Documents {
        let (
            mut made,
            Collection {
                documents,
                contents,
                ..
            },
        ) = (TextIds::default(), &self.collection);
        let own = documents
            .ids()
            .zip(contents)
            .filter(|(id, content)| !content.text.is_empty() && run.find(id).is_none());
        let by_text =
            HashMap::from_iter(own.map(|(id, content)| (made.next(content.text.as_str()), id)));
        let mut found = Documents::default();
        found.extend(
            run.ids()
                .map(|id| by_text.get(&id.to_string()).cloned().unwrap_or(id)),
        );
        found
    }

    /// Numbers a run's types, and spells its ids, as the gold does.
    fn adopt(&self, mut run: Collection) -> Collection {
        self.prefixes.apply(&mut run);
        if run
            .documents
            .ids()
            .any(|id| matches!(id, DocumentId::Name(name) if name.starts_with(TextIds::PREFIX)))
        {
            run.documents = self.found_by_text(&run.documents);
        }
        run.adopt_types(self.collection.types());
        run
    }
}

/// Sorted, since a gold file may have its scored documents before its background ones. Sentences
/// are numbered by their place, and so keep it.
pub(super) fn take_texts(
    Gold {
        collection, format, ..
    }: &mut Gold,
) -> (Documents, Inputs) {
    let has_text = |&document: &u32| !collection.contents[document as usize].text.is_empty();
    let mut order = Vec::from_iter((0..collection.documents.len()).filter(has_text));
    order.sort_by_key(|&document| match collection.documents.id(document) {
        DocumentId::Number(number) => ("".into(), number),
        DocumentId::Name(name) => (name, 0),
    });
    Inputs::take(collection, order, *format)
}

pub(super) fn settle(scorer: &mut Scorer<Spans>, loader: &mut Loader) {
    let rest = scorer
        .gold
        .rules
        .unknown_documents
        .counts()
        .then_some(OTHER_DOCUMENTS);
    scorer
        .scope
        .extend(&scorer.corpus.documents, std::iter::empty(), rest);
    let mut levels = scorer.gold.levels.clone();
    levels.retain(|level| !scorer.kind().if_in_gold.contains(level) || scorer.has_gold_for(*level));
    scorer.gold.levels = levels;
    if !loader.has_errors(FileRole::Gold) && !scorer.scope.scored().is_empty() {
        let doubts = [
            scorer.unknown_documents(),
            scorer.unscored_gold(),
            scorer.empty_measures(),
        ];
        loader.report(FileRole::Gold, doubts.into_iter().flatten());
    }
}

pub(super) fn compare(scorer: &Scorer<Spans>, run: Parsed<Collection>) -> Annotations {
    let run = scorer.gold.adopt(run.content);
    let counted = |&level: &MatchLevel| {
        if level == MatchLevel::DocumentF1 {
            return (level, scorer.mean_f1(&run, level));
        }
        let labels = labels(&run, level, &scorer.gold.rules).into();
        (
            level,
            MeasureTallies::counts(labels, scorer.cells(&run, level).into_iter()),
        )
    };
    Annotations(scorer.gold.levels.iter().map(counted).collect())
}

pub(super) fn outcomes(
    scorer: &Scorer<Spans>,
    run: Parsed<Collection>,
    measure: &str,
) -> io::Result<Option<Vec<Outcome>>> {
    let (run, rules) = (scorer.gold.adopt(run.content), &scorer.gold.rules);
    Ok(scorer
        .gold
        .levels
        .iter()
        .find(|level| level.name() == measure)
        .map(|&level| {
            let labels = &labels(&run, level, rules);
            let mut outcomes = Vec::new();
            for (row, sides) in scorer.sides(&run, level) {
                let document = &scorer.scope.tallied()[row as usize];
                let scene = Scene {
                    document,
                    text: scorer.text_of(document),
                    sides,
                    level,
                    rules,
                    labels,
                };
                scene.add_outcomes(&scorer.matched(row, sides, level), &mut outcomes);
            }
            outcomes.shrink_to_fit();
            outcomes
        }))
}

pub(super) fn counts(scorer: &Scorer<Spans>) -> GoldCounts {
    let Gold {
        collection,
        rules,
        levels,
        ..
    } = &scorer.gold;
    let claims = |level| {
        scorer
            .unanswered(level)
            .flat_map(|(_, matched)| matched.gold)
    };
    GoldCounts {
        by_measure: levels
            .iter()
            .map(|&level| (level.name().to_owned(), claims(level).count() as u64))
            .collect(),
        ..GoldCounts::of(
            &labels(collection, levels[0], rules),
            claims(levels[0]).map(|claim| claim.label),
        )
    }
}

pub(super) fn lines(scorer: &Scorer<Spans>) -> Vec<(String, String)> {
    let Gold {
        collection, rules, ..
    } = &scorer.gold;
    let documents = scorer.scored().filter_map(|id| {
        collection
            .documents
            .find(&id)
            .map(|document| (id, document))
    });
    let lines = documents.flat_map(|(id, document)| {
        let statements = Statement::all_in(collection, document, rules.directed);
        let statements = statements.map(|(statement, text)| match rules.match_text {
            true => format!("{statement} {text}").trim_end().to_owned(),
            false => statement.to_string(),
        });
        let mut lines = Vec::from_iter(statements.chain(event_lines(collection, document)));
        if !rules.multisets.is_empty() {
            number_repeats(&mut lines);
        }
        lines.into_iter().map(move |line| (id.to_string(), line))
    });
    lines.collect()
}

/// Lines are compared as sets, in which a repeat that counts would not show.
fn number_repeats(lines: &mut [String]) {
    lines.sort();
    for equal in lines.chunk_by_mut(|a, b| a == b) {
        for (line, count) in equal.iter_mut().zip(1..).skip(1) {
            *line += &format!(" ({count})");
        }
    }
}

/// Each measure's apart, so that a file with mentions alone is held against the mentions.
pub(super) fn answers(scorer: &Scorer<Spans>) -> Vec<(String, String)> {
    let Gold {
        collection,
        rules,
        levels,
        ..
    } = &scorer.gold;
    let mut answers = Vec::new();
    for &level in levels.iter().filter(|level| {
        !scorer
            .corpus
            .given_measures
            .iter()
            .any(|it| it == level.name())
    }) {
        for (id, matched) in scorer.unanswered(level) {
            let answer = |claim| {
                (
                    format!("{id} {}", level.name()),
                    Statement::of(claim, collection, level, rules).key(),
                )
            };
            answers.extend(matched.gold.iter().map(answer));
        }
        if level.is_of_events() {
            answers.extend(trigger_answers(scorer));
        }
    }
    answers
}

/// A file with no events gives their triggers away too, if it has them as mentions. Each type is
/// apart, so that only the types of the gold's triggers are held against it.
fn trigger_answers(scorer: &Scorer<Spans>) -> Vec<(String, String)> {
    let collection = &scorer.gold.collection;
    let has_events = collection.event_count() > 0;
    let mut answers = Vec::new();
    for id in scorer.scored() {
        let Some(document) = collection.documents.find(&id) else {
            continue;
        };
        let content = &collection.contents[document as usize];
        let triggers = match has_events {
            true => content.events.iter().map(|event| event.trigger).collect(),
            false => content.mentions.clone(),
        };
        answers.extend(triggers.into_iter().map(|index| {
            let trigger = &collection.mentions[index as usize];
            let label = collection.entity_types.common_name(trigger.label);
            (format!("{id} triggers of {label}"), offsets(&trigger.spans))
        }));
    }
    answers
}

impl Scorer<Spans> {
    pub(super) fn text_of(&self, document: &str) -> Option<&Text> {
        Some(&self.corpus.inputs.texts[self.corpus.find(document)?])
    }

    /// The ids of the scored documents, by row.
    fn scored(&self) -> impl Iterator<Item = DocumentId<'_>> {
        self.scope
            .documents()
            .iter()
            .map(|&document| self.corpus.documents.id_among(&self.scope.others, document))
    }

    /// Each scored document against a run that predicts nothing.
    fn unanswered(&self, level: MatchLevel) -> impl Iterator<Item = (DocumentId<'_>, Matched<'_>)> {
        self.scored().map(move |id| {
            let gold = self.gold.side(&id);
            (
                id,
                Matched::new(
                    gold,
                    Side {
                        document: None,
                        ..gold
                    },
                    level,
                    &self.gold.rules,
                ),
            )
        })
    }

    fn has_gold_for(&self, level: MatchLevel) -> bool {
        self.unanswered(level)
            .any(|(_, matched)| !matched.gold.is_empty())
    }

    fn unknown_documents(&self) -> Option<Problem> {
        let (known, lacking) = match self.corpus.documents.is_empty() {
            true => (&self.gold.collection.documents, "gold"),
            false => (&self.corpus.documents, "released text"),
        };
        let unknown = Vec::from_iter(
            self.scored()
                .filter(|id| known.find(id).is_none())
                .map(|id| id.to_string()),
        );
        let problem = self
            .scope
            .lacking(&unknown, lacking, "the list, the texts and the gold");
        // A table leaves out the documents that have no mention.
        problem.filter(|it| it.is_error() || !self.corpus.documents.is_empty())
    }

    fn unscored_gold(&self) -> Option<Problem> {
        let contents = self
            .gold
            .collection
            .documents
            .ids()
            .zip(&self.gold.collection.contents);
        let unscored =
            contents.filter(|(id, _)| self.scope.find(&self.corpus.documents, id).is_none());
        self.scope.ignored_gold(
            unscored
                .map(|(_, each)| each.mentions.len() + each.relations.len())
                .sum(),
            "annotation",
        )
    }

    fn empty_measures(&self) -> Option<Problem> {
        let levels = &self.gold.levels;
        let empty = Vec::from_iter(
            levels
                .iter()
                .filter(|&&level| !self.has_gold_for(level))
                .map(|level| level.name()),
        );
        let severity = if empty.len() == levels.len() {
            Severity::Error
        } else {
            Severity::Warning
        };
        let message = format!(
            "The scored gold has nothing for: {}. Every run scores 0 there.",
            listed(&empty)
        );
        let fix = "Check the gold and the labels, or list the other measures under measures in the task's settings.";
        (!empty.is_empty()).then(|| Problem::new(severity, Code::EmptyMeasure, message, fix))
    }

    /// Each document that counts under a measure: its row, and its gold and predicted sides.
    fn sides<'a>(
        &'a self,
        run: &'a Collection,
        level: MatchLevel,
    ) -> impl Iterator<Item = (u32, [Side<'a>; 2])> {
        let rules = &self.gold.rules;
        let is_plain = rules.quirks.scores_only_relations && !level.is_of_relations();
        let is_skipped = move |id: &DocumentId<'_>| {
            !is_plain && !rules.unanswered_documents.counts() && run.documents.find(id).is_none()
        };
        let is_unknown = move |id: &DocumentId<'_>| {
            !is_plain
                && rules.unknown_documents.counts()
                && self
                    .corpus
                    .documents
                    .find_among(&self.scope.others, id)
                    .is_none()
                && self.gold.side(id).document.is_none()
        };
        let scored = (0..)
            .zip(self.scored())
            .filter(move |(_, id)| !is_skipped(id));
        let unknown = run.documents.ids().filter(is_unknown);
        let rows = scored.chain(unknown.map(|id| (self.scope.scored().len() as u32, id)));
        rows.map(move |(row, id)| {
            (
                row,
                [
                    self.gold.side(&id),
                    Side {
                        collection: run,
                        document: run.documents.find(&id),
                    },
                ],
            )
        })
    }

    /// An unknown document is not an empty one: its predictions are there to be counted.
    fn matched<'a>(&self, row: u32, [gold, run]: [Side<'a>; 2], level: MatchLevel) -> Matched<'a> {
        if (row as usize) < self.scope.scored().len() {
            return Matched::new(gold, run, level, &self.gold.rules);
        }
        let mut rules = self.gold.rules.clone();
        rules.empty_documents = rules.unknown_documents;
        Matched::new(gold, run, level, &rules)
    }

    fn cells(&self, run: &Collection, level: MatchLevel) -> Vec<(u32, u32, Tally)> {
        let of_batch = |batch: &[(u32, [Side<'_>; 2])]| {
            let mut cells: Vec<(u32, u32, Tally)> = Vec::new();
            for &(row, sides) in batch {
                let first = cells.len();
                for (label, tally) in self.matched(row, sides, level).tallies() {
                    // Tallies merge any cells that are left apart here.
                    let mut latest = cells[first..].iter_mut().rev().take(LABELS_MERGED);
                    match latest.find(|cell| cell.1 == label) {
                        Some(cell) => cell.2 += tally,
                        None => cells.push((row, label, tally)),
                    }
                }
            }
            cells
        };
        let sides = Vec::from_iter(self.sides(run, level));
        // A small task never starts a thread.
        match sides.len() <= DOCUMENTS_IN_A_BATCH {
            true => of_batch(&sides),
            false => {
                Vec::from_par_iter(sides.par_chunks(DOCUMENTS_IN_A_BATCH).map(of_batch)).concat()
            }
        }
    }

    /// A scored document with no gold and no prediction is right, unless empty ones are ignored.
    fn mean_f1(&self, run: &Collection, level: MatchLevel) -> MeasureTallies {
        let values = self.sides(run, level).filter_map(|(row, sides)| {
            let matched = self.matched(row, sides, level);
            let right = matched.partners.iter().flatten().count();
            let is_scored = (row as usize) < self.scope.scored().len();
            let f1 = match matched.gold.len() + matched.predicted.len() {
                0 => (is_scored && self.gold.rules.empty_documents.counts()).then_some(1.0)?,
                items => 2.0 * right as f64 / items as f64,
            };
            Some((row, NO_LABEL, f1))
        });
        MeasureTallies::mean(Default::default(), values)
    }
}
