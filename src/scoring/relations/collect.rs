//! The checks that need released entities or earlier rows, and the verdict on the whole file.

use std::io;

use foldhash::HashSet;

use super::kinds::{DUPLICATE, IN_GOLD, IN_RUN, NEGATIVE, Purpose, UNKNOWN_DOCUMENT};
use super::plain::PlainRows;
use super::screen::{Screen, Screened};
use super::{Relation, Relations, coverage};
use crate::scoring::formats::{Blocks, Layout, Row, RowSink, map_blocks};
use crate::scoring::index::Side;
use crate::scoring::input::Stop;
use crate::scoring::log::{Line, Log};
use crate::scoring::wording::{counted, listed, thousands};
use crate::scoring::{Problem, Severity};

/// Relations between released entities are bounded by the task. Invented ones are bounded by
/// this, plus one for each released mention.
const INVENTED_RELATIONS: usize = 1_000_000;

const BATCH_ROWS: u64 = 4096;

pub(super) struct Collector<'a> {
    screen: Screen<'a>,
    purpose: Purpose,
    /// Rows that came one by one and are not absorbed yet.
    batch: Screened,
    items: HashSet<Relation>,
    rows: u64,
    /// Whether each released document has a row of any kind.
    covered: Vec<bool>,
    invented: usize,
    of_unreleased: usize,
}

impl RowSink for Collector<'_> {
    fn row(&mut self, row: &Row<'_>, log: &mut Log) -> Result<(), Stop> {
        self.screen.row(row, &mut self.batch, log);
        self.batch.lines += 1;
        if self.batch.lines < BATCH_ROWS {
            Ok(())
        } else {
            self.flush(log)
        }
    }

    fn flush(&mut self, log: &mut Log) -> Result<(), Stop> {
        let batch = std::mem::take(&mut self.batch);
        self.absorb(batch, 0, log)
    }

    fn table(
        &mut self,
        layout: &Layout,
        blocks: &mut Blocks<'_>,
        log: &mut Log,
    ) -> Result<(), Stop> {
        let screen = self.screen;
        let plain = layout
            .usual_separator()
            .map(|separator| PlainRows::new(&screen.released.labels, separator));
        let mut lines_before = blocks.lines_skipped();
        map_blocks(
            |block| blocks.next(block),
            |block: &Vec<u8>| screen.block(block, layout, plain.as_ref()),
            |screened| {
                let lines = screened.lines;
                self.absorb(screened, lines_before, log)?;
                lines_before += lines;
                Ok(())
            },
        )
    }
}

impl<'a> Collector<'a> {
    pub fn new(screen: Screen<'a>, purpose: Purpose) -> Self {
        let covered = vec![false; screen.released.documents.len() as usize];
        Self {
            screen,
            purpose,
            batch: Screened::default(),
            items: HashSet::default(),
            rows: 0,
            covered,
            invented: 0,
            of_unreleased: 0,
        }
    }

    pub fn absorb(
        &mut self,
        screened: Screened,
        lines_before: u64,
        log: &mut Log,
    ) -> Result<(), Stop> {
        self.rows += screened.rows;
        log.absorb(screened.log, lines_before);
        log.absorb_kind(&NEGATIVE, screened.negative, lines_before);
        log.absorb_kind(&UNKNOWN_DOCUMENT, screened.unknown_document, lines_before);
        for kept in screened.kept {
            let is_released = self
                .covered
                .get_mut(kept.document as usize)
                .map(|covered| *covered = true)
                .is_some();
            let Some(label) = kept.label else { continue };
            let [a, b] = kept.entities;
            let relation = Relation {
                document: kept.document,
                label,
                entities: [a.min(b), a.max(b)],
            };
            let is_new = self.items.insert(relation);
            if is_released {
                let line = Line {
                    number: lines_before + kept.line,
                    text: &screened.texts[kept.text],
                };
                if is_new {
                    self.check_pair(relation, line, log)
                } else {
                    log.add(&DUPLICATE, line)
                }
            } else {
                self.of_unreleased += usize::from(is_new);
            }
        }
        self.check_bounds(log)
    }

    fn check_pair(&mut self, relation: Relation, line: Line<'_>, log: &mut Log) {
        let released = self.screen.released;
        let kinds = if self.purpose == Purpose::Gold {
            &IN_GOLD
        } else {
            &IN_RUN
        };
        let Relation {
            document, entities, ..
        } = relation;
        let arguments = &released.kind.arguments;
        match entities.map(|id| released.entities.side_of(document, id)) {
            [Some(Side::First), Some(Side::Second)] | [Some(Side::Second), Some(Side::First)] => {}
            [Some(a), Some(b)] => log.add_with(&kinds.impossible_pair, line, || match (a, b) {
                (Side::First, Side::First) => format!("two {}s", arguments[0].noun),
                (Side::Second, Side::Second) => format!("two {}s", arguments[1].noun),
                _ => format!(
                    "an entity that is no {} or {}",
                    arguments[0].noun, arguments[1].noun
                ),
            }),
            [first, _] => {
                self.invented += 1;
                let unknown = entities[usize::from(first.is_some())];
                log.add_with(&kinds.unknown_entity, line, || {
                    format!("{unknown} in {}", released.documents.id(document))
                });
            }
        }
    }

    fn check_bounds(&self, log: &Log) -> Result<(), Stop> {
        let most = INVENTED_RELATIONS + self.screen.released.entities.len();
        if self.invented > most {
            let message = format!(
                "More relations name entities that do not exist than the limit of {}.",
                thousands(most as u64)
            );
            return Err(Problem::error(
                "too-many-unknown-entities",
                message,
                "Use the ids of the released entities file.",
            )
            .into());
        }
        log.check_patience()?;
        // Not a problem of the run: a problem would show that these documents are scored.
        if self.of_unreleased > most {
            let why = "the run has too many relations in scored documents that were never released";
            return Err(Stop::Failed(io::Error::new(
                io::ErrorKind::OutOfMemory,
                why,
            )));
        }
        Ok(())
    }

    pub fn finish(self, mut log: Log, file: &str) -> Relations {
        if log.error_count() == 0
            && let Some(problem) = self.verdict()
        {
            let problem = problem.in_file(file);
            if problem.is_error() {
                log.abort(problem)
            } else {
                log.push(problem)
            }
        }
        Relations {
            items: self.items,
            problems: log.into_problems(),
        }
    }

    /// What is wrong with the file as a whole.
    fn verdict(&self) -> Option<Problem> {
        let released = self.screen.released;
        let (code, noun) = match self.purpose {
            Purpose::Run => ("no-predictions", "predictions"),
            Purpose::Gold => ("no-rows", "gold relations"),
        };
        if self.rows == 0 {
            let fix = "Check that it is the right file and was written in full. A row holds pmid, type, arg1 and arg2.";
            return Some(Problem::error(
                code,
                format!("The file has no {noun}: it is empty or holds no rows."),
                fix,
            ));
        }
        if !self.covered.contains(&true) {
            let examples: Vec<_> = released
                .documents
                .ids()
                .iter()
                .take(3)
                .map(ToString::to_string)
                .collect();
            let message = format!(
                "No document in this file is among the {}. It is probably for another split of the corpus.",
                counted(released.documents.len().into(), "released document"),
            );
            let fix = format!(
                "Use the file made for this task's documents, such as {}.",
                listed(&examples)
            );
            return Some(Problem::error("wrong-split", message, fix));
        }
        if self.items.len() == self.of_unreleased {
            let message = "No row gives a released document a relation of one of the task's types.";
            let severity = if self.purpose == Purpose::Gold {
                Severity::Error
            } else {
                Severity::Warning
            };
            return Some(Problem::new(
                severity,
                "no-relations",
                message,
                "Check the type column.",
            ));
        }
        coverage::check(released, &self.covered).filter(|_| self.purpose == Purpose::Run)
    }
}
