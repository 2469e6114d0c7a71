//! The checks that need released entities or earlier rows, and the verdict on the whole file.

use std::io;

use super::kinds::{self, COUNTED_DUPLICATE, COUNTED_UNKNOWN_DOCUMENT, DUPLICATE, NEGATIVE};
use super::plain::PlainRows;
use super::screen::{Kept, Screen, Screened, UNNUMBERED};
use super::{Distinct, Purpose, Relation, Relations};
use crate::scoring::Problem;
use crate::scoring::collection::{FIRST_IDS, UNKNOWN_DOCUMENT, coverage, no_rows};
use crate::scoring::formats::{Blocks, Layout, Row, RowSink, map_blocks};
use crate::scoring::index::{DocumentId, Documents, Side};
use crate::scoring::input::Stop;
use crate::scoring::log::{Line, Log};
use crate::scoring::task::switches::Duplicates;
use crate::scoring::wording::thousands;

/// Relations between released entities are bounded by the task. Invented ones are bounded by
/// this, plus one for each released mention.
const INVENTED_RELATIONS: usize = 1_000_000;

const BATCH_ROWS: u64 = 4096;
/// Few enough for their pages to stay in the processor's table of addresses.
const PREFETCHED_ROWS: usize = 128;

pub(super) struct Collector<'a> {
    screen: Screen<'a>,
    purpose: Purpose,
    /// Rows that came one by one and are not absorbed yet.
    batch: Screened,
    items: Distinct,
    repeats: Vec<Relation>,
    others: Documents,
    rows: u64,
    first_ids: Vec<DocumentId<'static>>,
    /// Whether each released document has a row of any kind.
    covered: Vec<bool>,
    has_relation: bool,
    /// What is kept although no released entities bound it.
    invented: usize,
    /// The same for hidden documents.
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
            .map(|separator| PlainRows::new(&screen.released.scheme.labels, separator));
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
        let covered = vec![false; screen.released.collection.documents.len() as usize];
        Self {
            screen,
            purpose,
            batch: Screened::default(),
            items: Distinct::default(),
            repeats: Vec::new(),
            others: screen.unreleased.clone(),
            rows: 0,
            first_ids: Vec::new(),
            covered,
            has_relation: false,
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
        let released = self.screen.released;
        let (collection, switches) = (&released.collection, released.scheme.switches);
        let counts_repeats =
            self.purpose == Purpose::Run && switches.duplicates == Duplicates::Count;
        self.rows += screened.rows;
        let room = FIRST_IDS - self.first_ids.len();
        self.first_ids
            .extend(screened.first_ids.into_iter().take(room));
        log.absorb(screened.log, lines_before);
        log.absorb_kind(&NEGATIVE, screened.negative, lines_before);
        if !collection.is_open() {
            let kind = match self.screen.keeps_all {
                true => &COUNTED_UNKNOWN_DOCUMENT,
                false => &UNKNOWN_DOCUMENT,
            };
            log.absorb_kind(kind, screened.unknown_document, lines_before);
        }
        let mut unnumbered = screened.unnumbered.into_iter();
        for (position, kept) in screened.kept.iter().enumerate() {
            if position.is_multiple_of(PREFETCHED_ROWS) {
                self.prefetch(&screened.kept[position..]);
            }
            let mut document = kept.document;
            if document == UNNUMBERED
                && let Some(id) = unnumbered.next()
            {
                // A run's other rows would take memory that nothing bounds.
                if kept.label.is_none() && self.purpose == Purpose::Run {
                    continue;
                }
                document = collection.number(&mut self.others, id);
            }
            if let Some(covered) = self.covered.get_mut(document as usize) {
                *covered = true;
            }
            let Some(label) = kept.label else { continue };
            let [a, b] = kept.entities;
            let relation = Relation {
                document,
                label,
                entities: match switches.is_directed() {
                    true => [a, b],
                    false => [a.min(b), a.max(b)],
                },
            };
            let line = || Line {
                number: lines_before + kept.line,
                text: &screened.texts[kept.text.clone()],
            };
            let is_new = self.items.insert(relation);
            let is_checked = collection.checks(document);
            self.has_relation |= is_checked;
            let is_invented = if !is_new {
                if is_checked {
                    log.add(
                        if counts_repeats {
                            &COUNTED_DUPLICATE
                        } else {
                            &DUPLICATE
                        },
                        line(),
                    );
                }
                self.repeats.extend(counts_repeats.then_some(relation));
                counts_repeats
            } else if !is_checked || released.entities_file.is_none() {
                true
            } else {
                !released.is_possible(&relation) && self.log_pair(relation, line(), log)
            };
            match is_checked || self.screen.keeps_all {
                true => self.invented += usize::from(is_invented),
                false => self.of_unreleased += usize::from(is_invented),
            }
        }
        self.check_bounds(log)
    }

    /// With millions of documents, rows in no order would otherwise wait for memory one by one.
    fn prefetch(&self, coming: &[Kept]) {
        let documents = coming.iter().take(PREFETCHED_ROWS).map(|row| row.document);
        if !documents.clone().is_sorted() {
            let documents = Vec::from_iter(documents);
            self.items.prefetch(&documents);
            self.screen.released.entities.prefetch(&documents);
        }
    }

    /// Logs why no relation can join the pair, and says whether an entity is unknown.
    #[cold]
    fn log_pair(&self, relation: Relation, line: Line<'_>, log: &mut Log) -> bool {
        let released = self.screen.released;
        let kinds = match self.purpose {
            Purpose::Run => &kinds::IN_RUN,
            Purpose::Gold => &kinds::IN_GOLD,
        };
        let Relation {
            document, entities, ..
        } = relation;
        let [first, second] = released.scheme.arguments.each_ref().map(|end| &end.noun);
        let sides = entities.map(|id| released.entities.side_of(document, id));
        let [Some(a), Some(b)] = sides else {
            let unknown = entities[usize::from(sides[0].is_some())];
            log.add_with(&kinds.unknown_entity, line, || {
                format!(
                    "{unknown} in {}",
                    released.collection.documents.id(document)
                )
            });
            return true;
        };
        log.add_with(&kinds.impossible_pair, line, || match (a, b) {
            (Side::First, Side::First) => format!("two {first}s"),
            (Side::Second, Side::Second) => format!("two {second}s"),
            (Side::Neither, _) | (_, Side::Neither) => {
                "an entity of a type that takes part in no relation".to_owned()
            }
            _ if entities[0] == entities[1] => "an entity and itself".to_owned(),
            _ => format!("the {second} before the {first}"),
        });
        false
    }

    fn check_bounds(&self, log: &Log) -> Result<(), Stop> {
        let most = INVENTED_RELATIONS + self.screen.released.entities.len();
        if self.invented > most {
            let message = format!(
                "More rows than the limit of {} are no new relation between released entities.",
                thousands(most as u64)
            );
            return Err(Problem::error(
                "too-many-unknown-entities",
                message,
                "Use the ids of the released entities file, and give each relation once.",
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

    pub fn finish(self, log: Log, file: &str) -> Relations {
        Relations {
            problems: log.conclude(file, || self.verdict()),
            items: self.items,
            repeats: self.repeats,
            others: self.others,
        }
    }

    /// What is wrong with the file as a whole.
    fn verdict(&self) -> Option<Problem> {
        let released = self.screen.released;
        let collection = &released.collection;
        if self.rows == 0 {
            return Some(no_rows(self.purpose, "pmid, type, arg1 and arg2"));
        }
        if !collection.is_open() && !self.covered.contains(&true) {
            return Some(collection.wrong_split(&self.first_ids));
        }
        if !self.has_relation {
            let message = "No row gives a released document a relation of one of the task's types.";
            let fix = "Check the type column.";
            return Some(Problem::new(
                self.purpose.severity(),
                "no-relations",
                message,
                fix,
            ));
        }
        let is_possible = |document: u32| {
            let has_pair = released.has_pair.get(document as usize).copied();
            has_pair.unwrap_or(released.entities_file.is_none())
        };
        coverage::check(&collection.documents, is_possible, &self.covered)
            .filter(|_| self.purpose == Purpose::Run)
    }
}
