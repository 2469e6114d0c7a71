//! The released half of an extraction task: its schema and its queries.

use std::cmp::Reverse;
use std::io::{self, Write};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use serde_json::Value;

use super::kinds::GOLD_AS_TEXTS;
use super::pairing::{Query, QueryList};
use super::run::{self, Run};
use super::schema::Schema;
use super::values::query_key;
use super::{FIELDS, Gold, QUERIES, WITHOUT_QUOTES, run_format};
use crate::scoring::formats::Json;
use crate::scoring::formats::queries::{self, Record};
use crate::scoring::log::Log;
use crate::scoring::task::{HiddenHalf, Loader, ReleasedHalf};
use crate::scoring::{
    FileRole, Prediction, Problem, ReadOptions, RunFormat, Source, TaskError, TaskSpec,
};

#[derive(Debug)]
pub(super) struct Queries {
    pub schema: Arc<Schema>,
    /// None while they are known from the gold alone.
    pub list: Option<QueryList>,
    by_id: OnceLock<HashMap<String, usize>>,
}

impl Queries {
    pub fn new(schema: Arc<Schema>, list: Option<QueryList>) -> Self {
        Self {
            schema,
            list,
            by_id: OnceLock::new(),
        }
    }

    pub fn load(schema: Schema, spec: &TaskSpec, loader: &mut Loader) -> Result<Self, TaskError> {
        let Some(source) = spec.files.get(&FileRole::Texts) else {
            return Ok(Self::new(schema.into(), None));
        };
        let work = |record: &Record<'_>, log: &mut Log| {
            if has_answer(record) {
                log.add(&GOLD_AS_TEXTS, record.place());
            }
            Query::new(record.query)
        };
        let mut list = QueryList::default();
        read_task_file(source, loader, work, |query, _| list.push(query))?;
        Ok(Self::new(schema.into(), Some(list)))
    }

    pub fn read(&self, run: &Source, options: &ReadOptions) -> io::Result<Run> {
        run::read(run, &self.schema, self.list.as_ref(), options)
    }

    pub fn texts(&self) -> &[Box<str>] {
        self.list.as_ref().map_or(&[], QueryList::texts)
    }

    /// The queries' places in an order that does not show the gold's. Repeats keep theirs.
    pub fn sorted(&self) -> Vec<usize> {
        let mut places = Vec::from_iter(0..self.texts().len());
        places.sort_by_cached_key(|&index| query_key(&self.texts()[index]));
        places
    }

    fn index_of(&self, id: &str) -> Option<usize> {
        let list = self.list.as_ref()?;
        let ids = || {
            (0..list.texts().len())
                .map(|index| (list.id(index), index))
                .collect()
        };
        self.by_id.get_or_init(ids).get(id).copied()
    }
}

/// Reads the gold or the released queries, neither of which may be empty.
pub(super) fn read_task_file<T: Send>(
    source: &Source,
    loader: &mut Loader,
    work: impl Fn(&Record<'_>, &mut Log) -> T + Sync,
    mut take: impl FnMut(T, &mut Log),
) -> Result<(), TaskError> {
    let mut is_empty = true;
    let mut log = queries::read(source, &loader.options, work, |result, log| {
        is_empty = false;
        take(result, log);
    })
    .map_err(|error| TaskError::unreadable(source.name(), &error))?;
    if is_empty && log.error_count() == 0 {
        let problem = Problem::error(
            "no-rows",
            "The file holds no queries.",
            "Check that this is the file you meant.",
        );
        log.push(problem.in_file(source.name()));
    }
    loader.problems.extend(log.into_problems());
    Ok(())
}

/// Whether a record holds anything that could be an answer, under whatever key.
pub(super) fn has_answer(record: &Record<'_>) -> bool {
    let nests = |value: &Json<'_>| match value {
        Json::List(_) | Json::Object(_) => !value.is_empty(),
        Json::Text(text) => text.contains('{'),
        _ => false,
    };
    record.entities.is_some_and(|answer| !answer.is_empty())
        || record.others.iter().any(|(_, value)| nests(value))
}

impl ReleasedHalf for Queries {
    fn validate(&self, run: &Source, options: &ReadOptions) -> io::Result<Vec<Problem>> {
        Ok(self.read(run, options)?.problems)
    }

    fn document_count(&self) -> Option<u64> {
        self.list.as_ref().map(|list| list.texts().len() as u64)
    }

    fn measures(&self) -> Vec<String> {
        let names = [QUERIES, WITHOUT_QUOTES, FIELDS].into_iter();
        let names = names.filter(|&name| name != WITHOUT_QUOTES || self.schema.has_quotes);
        names.map(str::to_owned).collect()
    }

    fn run_format(&self) -> RunFormat {
        run_format::describe(self)
    }

    fn text(&self, document: &str) -> io::Result<Option<String>> {
        Ok(self
            .index_of(document)
            .map(|index| self.texts()[index].to_string()))
    }

    /// A claim is a whole answer.
    fn predictions(
        &self,
        run: &Source,
        options: &ReadOptions,
        sink: &mut dyn FnMut(Prediction),
    ) -> io::Result<()> {
        let (Some(list), Some(replies)) = (&self.list, self.read(run, options)?.replies) else {
            return Ok(());
        };
        for (index, reply) in replies.iter().enumerate() {
            if let Some(answer) = reply.as_ref().and_then(|reply| reply.answer()) {
                sink(Prediction {
                    document: list.id(index),
                    key: answer.to_json(&self.schema).to_string(),
                });
            }
        }
        Ok(())
    }

    /// Every query gets a record, since repeated texts are paired by their order.
    fn write_run(
        &self,
        votes: &[(Prediction, u32)],
        out: &mut dyn Write,
    ) -> io::Result<&'static str> {
        let mut answers = vec!["null"; self.texts().len()];
        for rivals in votes.chunk_by(|a, b| a.0.document == b.0.document) {
            if let Some((winner, _)) = rivals.iter().min_by_key(|(_, votes)| Reverse(*votes))
                && let Some(index) = self.index_of(&winner.document)
            {
                answers[index] = &winner.key;
            }
        }
        for index in self.sorted() {
            let (text, answer) = (&self.texts()[index], answers[index]);
            writeln!(
                out,
                "{{\"query\":{},\"entities\":{answer}}}",
                Value::from(&**text)
            )?;
        }
        Ok("jsonl")
    }

    fn with_gold(
        self: Arc<Self>,
        spec: &TaskSpec,
        loader: &mut Loader,
    ) -> Result<Arc<dyn HiddenHalf>, TaskError> {
        Ok(Arc::new(Gold::load(self, spec, loader)?))
    }
}
