//! The checks that need released entities or earlier rows, and the verdict on the whole file.

use std::io;
use std::sync::Arc;

use super::distinct::Distinct;
use super::inputs::Inputs;
use super::matching::Relation;
use crate::engine::{Corpus, Duplicates, Parsed, Purpose, Reading};
use crate::formats::{
    AlikeRecords, Blocks, Row, RowSink, TableShape, map_blocks, read_rows, tables,
};
use crate::index::Side;
use crate::input::Stop;
use crate::kinds::relations::Relations;
use crate::kinds::relations::fast_path::FastPath;
use crate::kinds::relations::row_checks::{CheckedRows, Kept, RowChecks, UNNUMBERED};
use crate::problems::catalogue::documents::UNKNOWN_DOCUMENT;
use crate::problems::catalogue::relations::{COUNTED_UNKNOWN_DOCUMENT, IN_GOLD, IN_RUN, NEGATIVE};
use crate::problems::catalogue::repeats::{COUNTED_RELATION, REPEATED_RELATION};
use crate::problems::log::{Line, ProblemLog};
use crate::problems::wording::thousands;
use crate::problems::{Code, Problem};

/// Relations between released entities are bounded by the task. Invented ones are bounded by
/// this, plus one for each released mention.
const INVENTED_RELATIONS: usize = 1_000_000;

const BATCH_ROWS: u64 = 4096;
/// Few enough for their pages to stay in the processor's table of addresses.
const PREFETCHED_ROWS: usize = 128;

/// The relations of a file.
#[derive(Default)]
pub(crate) struct Collected {
    pub(super) items: Distinct,
    /// The extra copies, where they count.
    pub(super) repeats: Vec<Relation>,
}

pub(super) fn read<'a>(
    released: &'a Corpus<Relations>,
    reading: Reading<'a>,
) -> io::Result<Parsed<Collected>> {
    let (file, options) = (reading.file, reading.options);
    let mut collector = Collector::new(released, reading);
    let log = read_rows(file, tables::RELATIONS, options, &mut collector)?;
    Ok(collector.finish(log))
}

pub(super) struct Collector<'a> {
    row_checks: RowChecks<'a>,
    plain: Arc<FastPath>,
    reading: Reading<'a>,
    /// Rows that came one by one and are not absorbed yet.
    batch: CheckedRows,
    found: Collected,
    has_relation: bool,
    /// What is kept although no released entities bound it.
    invented: usize,
    /// The same for hidden documents.
    of_unreleased: usize,
}

impl RowSink for Collector<'_> {
    fn row(&mut self, row: &Row<'_>, log: &mut ProblemLog) -> Result<(), Stop> {
        self.row_checks.row(row, &mut self.batch, log);
        self.batch.lines += 1;
        if self.batch.lines < BATCH_ROWS {
            Ok(())
        } else {
            self.flush(log)
        }
    }

    fn raw_rows(&mut self, rows: &mut AlikeRecords<'_>, log: &mut ProblemLog) -> Result<(), Stop> {
        let (row_checks, plain) = (self.row_checks, &*self.plain);
        let stretches = rows.fold(
            #[inline(always)]
            |out: &mut CheckedRows, row| {
                let Some(plain) = plain.row(row) else {
                    return false;
                };
                row_checks.plain_row(&plain, row.line, out);
                true
            },
        );
        for (checked, lines_before) in stretches.map_err(Stop::Failed)? {
            if checked.rows > 0 {
                self.flush(log)?;
                self.absorb(checked, lines_before, log)?;
            }
        }
        Ok(())
    }

    fn flush(&mut self, log: &mut ProblemLog) -> Result<(), Stop> {
        let batch = std::mem::take(&mut self.batch);
        self.absorb(batch, 0, log)
    }

    fn table(
        &mut self,
        shape: &TableShape,
        blocks: &mut Blocks<'_>,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        let (row_checks, plain) = (self.row_checks, self.plain.clone());
        let mut lines_before = blocks.lines_skipped();
        map_blocks(
            |block| blocks.next(block),
            |block: &Vec<u8>| row_checks.block(block, shape, Some(&plain)),
            |checked| {
                let lines = checked.lines;
                self.absorb(checked, lines_before, log)?;
                lines_before += lines;
                Ok(())
            },
        )
    }
}

impl<'a> Collector<'a> {
    pub fn new(released: &'a Corpus<Relations>, mut reading: Reading<'a>) -> Self {
        let Inputs {
            has_pair,
            entities_file,
            ..
        } = &released.inputs;
        reading.excuse(|document| {
            !has_pair
                .get(document as usize)
                .copied()
                .unwrap_or(entities_file.is_none())
        });
        Self {
            row_checks: RowChecks::new(released, reading.unreleased, reading.purpose),
            plain: Arc::new(FastPath::new(&released.kind.labels)),
            reading,
            batch: CheckedRows::default(),
            found: Collected::default(),
            has_relation: false,
            invented: 0,
            of_unreleased: 0,
        }
    }

    pub fn absorb(
        &mut self,
        checked: CheckedRows,
        lines_before: u64,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        let released = self.row_checks.released;
        let (documents, rules) = (&released.documents, released.kind.rules);
        let counts_repeats =
            self.reading.purpose == Purpose::Run && rules.duplicates == Duplicates::Count;
        self.reading.count_rows(checked.rows, &checked.first_ids);
        log.absorb(checked.log, lines_before);
        log.absorb_kind(&NEGATIVE, checked.negative, lines_before);
        if !documents.is_empty() {
            let kind = match self.row_checks.keeps_all {
                true => &COUNTED_UNKNOWN_DOCUMENT,
                false => &UNKNOWN_DOCUMENT,
            };
            log.absorb_kind(kind, checked.unknown_document, lines_before);
        }
        let mut unnumbered = checked.unnumbered.into_iter();
        for (position, kept) in checked.kept.iter().enumerate() {
            if position.is_multiple_of(PREFETCHED_ROWS) {
                self.prefetch(&checked.kept[position..]);
            }
            let mut document = kept.document;
            if document == UNNUMBERED
                && let Some(id) = unnumbered.next()
            {
                // A run's other rows would take memory that nothing bounds.
                if kept.label.is_none() && self.reading.purpose == Purpose::Run {
                    continue;
                }
                document = self.reading.number(id);
            }
            self.reading.cover(document);
            let Some(label) = kept.label else { continue };
            let [a, b] = kept.entities;
            let relation = Relation {
                document,
                label,
                entities: match rules.is_directed() {
                    true => [a, b],
                    false => [a.min(b), a.max(b)],
                },
            };
            let line = || Line {
                number: lines_before + kept.line,
                text: &checked.texts[kept.text.clone()],
            };
            let is_new = self.found.items.insert(relation);
            let is_checked = documents.admits(document);
            self.has_relation |= is_checked;
            let is_invented = if !is_new {
                if is_checked {
                    log.add(
                        if counts_repeats {
                            &COUNTED_RELATION
                        } else {
                            &REPEATED_RELATION
                        },
                        line(),
                    );
                }
                self.found
                    .repeats
                    .extend(counts_repeats.then_some(relation));
                counts_repeats
            } else if !is_checked || released.inputs.entities_file.is_none() {
                true
            } else {
                !released.is_possible(&relation) && self.log_pair(relation, line(), log)
            };
            match is_checked || self.row_checks.keeps_all {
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
            self.found.items.prefetch(&documents);
            self.row_checks
                .released
                .inputs
                .entities
                .prefetch(&documents);
        }
    }

    /// Logs why no relation can join the pair, and says whether an entity is unknown.
    #[cold]
    fn log_pair(&self, relation: Relation, line: Line<'_>, log: &mut ProblemLog) -> bool {
        let released = self.row_checks.released;
        let kinds = match self.reading.purpose {
            Purpose::Run => &IN_RUN,
            Purpose::Gold => &IN_GOLD,
        };
        let Relation {
            document, entities, ..
        } = relation;
        let [first, second] = released.kind.arguments.each_ref().map(|end| &end.noun);
        let sides = entities.map(|id| released.inputs.entities.side_of(document, id));
        let [Some(a), Some(b)] = sides else {
            let unknown = entities[usize::from(sides[0].is_some())];
            log.add_with(&kinds.unknown_entity, line, || {
                format!("{unknown} in {}", released.documents.id(document))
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

    fn check_bounds(&self, log: &ProblemLog) -> Result<(), Stop> {
        let most = INVENTED_RELATIONS + self.row_checks.released.inputs.entities.len();
        if self.invented > most {
            let message = format!(
                "More rows than the limit of {} are no new relation between released entities.",
                thousands(most as u64)
            );
            return Err(Problem::error(
                Code::TooManyUnknownEntities,
                message,
                "Use the ids of the released entities file, and give each relation once.",
            )
            .into());
        }
        log.check_error_limit()?;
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

    pub fn finish(self, log: ProblemLog) -> Parsed<Collected> {
        let message = "No row gives a released document a relation of one of the task's types.";
        let problem = Problem::new(
            self.reading.purpose.severity(),
            Code::NoRelations,
            message,
            "Check the type column.",
        );
        self.reading.finish(self.found, log, |_, _| {
            (!self.has_relation).then_some(problem)
        })
    }
}
