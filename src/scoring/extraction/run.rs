//! Reads a run against the released queries.

use std::io;

use super::check::{self, Reply};
use super::kinds::{DUPLICATE, IN_RUN, REPEATED_QUERY, UNKNOWN_QUERY};
use super::pairing::{QueryList, Turns};
use super::schema::Schema;
use crate::scoring::formats::queries::{self, Record};
use crate::scoring::log::{Line, Log};
use crate::scoring::wording::{quoted, thousands};
use crate::scoring::{Problem, ReadOptions, Severity, Source};

const SHOWN_QUERIES: usize = 3;

pub(super) struct Run {
    /// For each released query, its reply if it has a record. None if the run is rejected.
    pub replies: Option<Vec<Option<Reply>>>,
    pub problems: Vec<Problem>,
}

/// With no `list`, only the records' form is checked.
pub(super) fn read(
    source: &Source,
    schema: &Schema,
    list: Option<&QueryList>,
    options: &ReadOptions,
) -> io::Result<Run> {
    let no_queries = QueryList::default();
    let released = list.unwrap_or(&no_queries);
    let work = |record: &Record<'_>, log: &mut Log| {
        let first = released.find(record.query);
        if first.is_none() && list.is_some() {
            log.add_with(&UNKNOWN_QUERY, record.place(), || {
                format!("record {}", record.number)
            });
        }
        let reply = check::read(record, schema, &IN_RUN, log);
        let place = (record.number, record.line);
        (
            record.entities.is_some(),
            first.map(|first| (first, place, reply)),
        )
    };
    let mut replies = vec![None; released.texts().len()];
    let mut turns = Turns::new(released);
    let mut has_answers = false;
    let mut log = queries::read(source, options, work, |(has_answer, known), log| {
        has_answers |= has_answer;
        let Some((first, (record, line), reply)) = known else {
            return;
        };
        let place = Line {
            number: line,
            text: released.texts()[first].as_bytes(),
        };
        match turns.next(first) {
            Some(index) => replies[index] = Some(reply),
            None if replies[first].as_ref() == Some(&reply) => log.add(&DUPLICATE, place),
            None => log.add_with(&REPEATED_QUERY, place, || format!("record {record}")),
        }
    })?;
    if log.error_count() == 0 {
        let problem = match has_answers {
            true => coverage(released, &replies),
            false => Some(Problem::error(
                "no-predictions",
                "The file holds no predictions.",
                "Give a list of records, each with its query and its answer under \"entities\".",
            )),
        };
        match problem.map(|problem| problem.in_file(source.name())) {
            Some(problem) if problem.is_error() => log.abort(problem),
            Some(problem) => log.push(problem),
            None => {}
        }
    }
    Ok(Run {
        replies: (log.error_count() == 0).then_some(replies),
        problems: log.into_problems(),
    })
}

fn coverage(released: &QueryList, replies: &[Option<Reply>]) -> Option<Problem> {
    let missing = || {
        released
            .texts()
            .iter()
            .zip(replies)
            .filter(|(_, reply)| reply.is_none())
    };
    let (count, all) = (missing().count(), replies.len());
    if count == 0 {
        return None;
    }
    let mut shown: Vec<_> = missing()
        .take(SHOWN_QUERIES)
        .map(|(text, _)| quoted(text))
        .collect();
    shown.extend((count > SHOWN_QUERIES).then(|| "…".to_owned()));
    let shown = shown.join(", ");
    if count == all {
        return Some(Problem::error(
            "wrong-split",
            format!("None of the run's queries is among the released ones, which are: {shown}."),
            "Check that the run is for this task's queries, and repeats their texts.",
        ));
    }
    let message = format!(
        "The run covers only {} of the {} released queries. It lacks: {shown}.",
        thousands((all - count) as u64),
        thousands(all as u64),
    );
    let fix = "Check that your system ran to the end. A query with no record counts as wrong.";
    Some(Problem::new(Severity::Warning, "low-coverage", message, fix).times(count))
}
