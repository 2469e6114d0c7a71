//! The hidden half of an extraction task: the right answer to each scored query.

use std::collections::BTreeSet;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use serde_json::json;

use super::align::align;
use super::answer::{Answer, Part};
use super::check::{self, Reply};
use super::explain::{self, Case};
use super::kinds::{IN_GOLD, UNRELEASED_QUERY};
use super::pairing::{Query, QueryList, Turns};
use super::queries::{Queries, read_task_file};
use super::schema::Schema;
use super::{FIELDS, QUERIES, WITHOUT_QUOTES};
use crate::scoring::formats::queries::Record;
use crate::scoring::log::{Line, Log};
use crate::scoring::measures::Verdict;
use crate::scoring::task::{HiddenHalf, Loader, ReleasedHalf};
use crate::scoring::{
    FileRole, Outcomes, Problem, ReadOptions, Source, Tallies, TaskError, TaskSpec,
};

#[derive(Debug)]
pub(in crate::scoring) struct Gold {
    released: Arc<Queries>,
    /// Those of the scored queries, sorted.
    ids: Arc<[String]>,
    /// In the order of `ids`.
    scored: Vec<Scored>,
}

#[derive(Debug)]
struct Scored {
    /// Its place among the released queries.
    index: usize,
    answer: Answer,
}

type Replies = [Option<Reply>];

/// Queries that one core compares at a time.
const BLOCK_ROWS: usize = 2048;

#[derive(Default)]
struct Compared {
    /// For each query: as it is, and without quotes.
    right: Vec<[bool; 2]>,
    /// Row, field and verdict.
    fields: Vec<(u32, u32, Verdict)>,
}

impl Gold {
    pub(super) fn load(
        released: Arc<Queries>,
        spec: &TaskSpec,
        loader: &mut Loader,
    ) -> Result<Self, TaskError> {
        let source = spec.required(FileRole::Gold)?;
        let schema = &released.schema;
        let answer_of = |record: &Record<'_>, log: &mut Log| {
            match check::read(record, schema, &IN_GOLD, log) {
                Reply::Answer(answer) => answer,
                // The error that was logged fails the task.
                _ => Answer::default(),
            }
        };
        let mut scored = Vec::new();
        let Some(list) = &released.list else {
            let mut list = QueryList::default();
            let work = |record: &Record<'_>, log: &mut Log| {
                (Query::new(record.query), answer_of(record, log))
            };
            read_task_file(source, loader, work, |(query, answer), _| {
                list.push(query);
                let index = scored.len();
                scored.push(Scored { index, answer });
            })?;
            return Ok(Self::new(
                Arc::new(Queries::new(schema.clone(), Some(list))),
                scored,
            ));
        };
        let work = |record: &Record<'_>, log: &mut Log| {
            (
                record.query.to_owned(),
                record.number,
                record.line,
                answer_of(record, log),
            )
        };
        let mut turns = Turns::new(list);
        read_task_file(
            source,
            loader,
            work,
            |(query, record, number, answer), log| match list
                .find(&query)
                .and_then(|first| turns.next(first))
            {
                Some(index) => scored.push(Scored { index, answer }),
                None => {
                    let place = Line {
                        number,
                        text: query.as_bytes(),
                    };
                    log.add_with(&UNRELEASED_QUERY, place, || format!("record {record}"));
                }
            },
        )?;
        Ok(Self::new(released, scored))
    }

    /// Rows go by id, so that tallies do not depend on the order of any file.
    fn new(released: Arc<Queries>, scored: Vec<Scored>) -> Self {
        let with_id = |query: Scored| Some((released.list.as_ref()?.id(query.index), query));
        let mut rows: Vec<_> = scored.into_par_iter().filter_map(with_id).collect();
        rows.par_sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let (ids, scored): (Vec<_>, _) = rows.into_iter().unzip();
        Self {
            released,
            ids: ids.into(),
            scored,
        }
    }

    /// Like [`HiddenHalf::tally`], along with a report on the wrong queries for people to read.
    pub fn tally_and_explain(
        &self,
        run: &Source,
        options: &ReadOptions,
    ) -> io::Result<(Option<Tallies>, Vec<Problem>, String)> {
        let run = self.released.read(run, options)?;
        let Some(replies) = run.replies else {
            return Ok((None, run.problems, String::new()));
        };
        let report = explain::report(self.schema(), self.cases(&replies).collect());
        Ok((Some(self.tallies(&replies)), run.problems, report))
    }

    fn schema(&self) -> &Schema {
        &self.released.schema
    }

    fn cases<'a>(&'a self, replies: &'a Replies) -> impl Iterator<Item = Case<'a>> {
        (0..self.ids.len()).map(|row| self.case(row, replies))
    }

    fn case<'a>(&'a self, row: usize, replies: &'a Replies) -> Case<'a> {
        let Scored { index, answer } = &self.scored[row];
        Case {
            id: &self.ids[row],
            index: *index,
            text: &self.released.texts()[*index],
            gold: answer,
            reply: replies[*index].as_ref().unwrap_or(&Reply::Missing),
        }
    }

    fn tallies(&self, replies: &Replies) -> Tallies {
        let (schema, rows) = (self.schema(), self.ids.len());
        let blocks: Vec<_> = (0..rows.div_ceil(BLOCK_ROWS))
            .into_par_iter()
            .map(|block| block * BLOCK_ROWS)
            .map(|first| self.compare(first..rows.min(first + BLOCK_ROWS), replies))
            .collect();
        let right = |which: usize| {
            let rows = blocks.iter().flat_map(|block| &block.right);
            rows.map(move |right| right[which])
        };
        let mut tallies = Tallies::new(self.ids.clone()).with_share(QUERIES, right(0));
        if schema.has_quotes {
            tallies = tallies.with_share(WITHOUT_QUOTES, right(1));
        }
        let labels = schema.fields.iter().map(|field| field.path.clone());
        let fields = blocks.iter().flat_map(|block| &block.fields);
        tallies.with_counted(FIELDS, labels.collect(), fields.copied())
    }

    fn compare(&self, rows: Range<usize>, replies: &Replies) -> Compared {
        let (mut compared, nothing) = (Compared::default(), Answer::default());
        for row in rows {
            let case = self.case(row, replies);
            let nearly_right = case.is_right_without_quotes(self.schema());
            compared.right.push([case.is_right(), nearly_right]);
            let first = compared.fields.len();
            let mut count =
                |id: u16, verdict| compared.fields.push((row as u32, u32::from(id), verdict));
            for pair in align(case.gold, case.reply.answer().unwrap_or(&nothing)) {
                for (id, [gold, predicted]) in pair.fields() {
                    if gold == predicted {
                        count(id, Verdict::Found);
                        continue;
                    }
                    gold.inspect(|_| count(id, Verdict::Missed));
                    predicted.inspect(|_| count(id, Verdict::Spurious));
                }
            }
            // Tallies take cells that are in order in one pass.
            compared.fields[first..].sort_unstable_by_key(|&(_, id, _)| id);
        }
        compared
    }
}

impl HiddenHalf for Gold {
    fn tally(
        &self,
        run: &Source,
        options: &ReadOptions,
    ) -> io::Result<(Option<Tallies>, Vec<Problem>)> {
        let run = self.released.read(run, options)?;
        Ok((
            run.replies.map(|replies| self.tallies(&replies)),
            run.problems,
        ))
    }

    fn outcomes(
        &self,
        run: &Source,
        options: &ReadOptions,
        measure: &str,
    ) -> io::Result<Option<Outcomes>> {
        if !self.measures().iter().any(|name| name == measure) {
            return Ok(None);
        }
        let replies = self.released.read(run, options)?.replies;
        Ok(replies.map(|replies| {
            let outcomes = |case: Case<'_>| case.outcomes(self.schema(), measure);
            Outcomes {
                measure: measure.to_owned(),
                items: self.cases(&replies).flat_map(outcomes).collect(),
            }
        }))
    }

    fn released(&self) -> &dyn ReleasedHalf {
        &*self.released
    }

    fn scored_documents(&self) -> &[String] {
        &self.ids
    }

    fn gold_counts(&self) -> (u64, Vec<(String, u64)>) {
        let fields = self.schema().fields.iter();
        let mut labels: Vec<_> = fields.map(|field| (field.path.clone(), 0)).collect();
        let parts = self.scored.iter().flat_map(|query| query.answer.parts());
        for (id, _) in parts.flat_map(Part::fields) {
            labels[usize::from(id)].1 += 1;
        }
        (self.scored.len() as u64, labels)
    }

    fn gold_lines(&self) -> BTreeSet<String> {
        let queries = self.ids.iter().zip(&self.scored);
        queries
            .map(|(id, query)| format!("{id} {}", query.answer.to_json(self.schema())))
            .collect()
    }

    fn answers(&self) -> BTreeSet<(String, String)> {
        let queries = self.ids.iter().zip(&self.scored);
        let answer = |query: &Scored| query.answer.to_json(self.schema()).to_string();
        queries
            .map(|(id, query)| (id.clone(), answer(query)))
            .collect()
    }

    fn derived_texts(&self) -> Option<(&'static str, Vec<u8>)> {
        let texts = (self.released.sorted().into_iter()).map(|index| &self.released.texts()[index]);
        let records: Vec<_> = texts
            .map(|text| json!({ "query": text }).to_string())
            .collect();
        let file = format!("[\n  {}\n]\n", records.join(",\n  "));
        Some(("queries.json", file.into_bytes()))
    }
}
