//! Reads the released queries, the gold and runs.

use std::io;

use rayon::prelude::*;

use super::answer::Answer;
use super::check;
use super::check::Reply;
use super::pairing::{Query, QueryList, Turns};
use super::schema::Extraction;
use crate::engine::{FileRole, Loader, Parsed, Reading};
use crate::formats::queries::{Join, Record};
use crate::formats::{Json, queries};
use crate::index::Documents;
use crate::input::Source;
use crate::problems::catalogue::queries::{
    GOLD_AS_TEXTS, IN_GOLD, IN_RUN, OTHER_TEXT, REPEATED_ID, REPEATED_QUERY, UNKNOWN_ID,
    UNKNOWN_QUERY, UNRELEASED_QUERY,
};
use crate::problems::catalogue::repeats::REPEATED_ANSWER;
use crate::problems::log::{Line, ProblemLog};
use crate::problems::wording::quoted;
use crate::problems::{Code, Problem, TaskError};

/// For each released query, its reply if the run has a record of it.
pub(super) type Replies = Vec<Option<Reply>>;

#[derive(Debug, Default)]
pub(crate) struct Gold {
    /// The answer to each query that is scored, by the query's place.
    pub(super) answers: Vec<Option<Answer>>,
    /// The gold's own queries, where none are released.
    pub(super) queries: QueryList,
}

pub(super) fn queries(join: Join, loader: &mut Loader) -> Result<QueryList, TaskError> {
    let mut list = QueryList::default();
    if let Some(file) = loader.file(FileRole::Texts) {
        let work = |record: &Record<'_>, log: &mut ProblemLog| {
            if has_answer(record) {
                log.add(&GOLD_AS_TEXTS, record.place());
            }
            (Query::of(record), record.line)
        };
        read_task_file(&file, join, loader, work, |(query, line), log| {
            push(&mut list, query, line, log);
        })?;
    }
    Ok(list)
}

/// False, and an error in the log, if the query has the id of an earlier one.
fn push(list: &mut QueryList, query: Query, number: u64, log: &mut ProblemLog) -> bool {
    if list.repeats_id(&query) {
        let text = query.name().as_bytes();
        log.add_with(&REPEATED_ID, Line { number, text }, || quoted(query.name()));
        return false;
    }
    list.push(query);
    true
}

/// The released query that a record is about.
fn find(
    released: &QueryList,
    documents: &Documents,
    record: &Record<'_>,
    log: &mut ProblemLog,
) -> Option<usize> {
    let first = released.find(record, documents)?;
    if released.contradicts(first, record) {
        log.add_with(&OTHER_TEXT, record.place(), || quoted(released.name(first)));
    }
    Some(first)
}

pub(super) fn gold(
    &Extraction { ref schema, join }: &Extraction,
    released: &QueryList,
    reading: Reading<'_>,
    loader: &mut Loader,
) -> Result<Parsed<Gold>, TaskError> {
    let answer_of = |record: &Record<'_>, log: &mut ProblemLog| match check::read(
        record, schema, &IN_GOLD, log,
    ) {
        Reply::Answer(answer) => Some(answer),
        // The error that was logged fails the task.
        _ => Some(Answer::default()),
    };
    let mut gold = Gold {
        answers: vec![None; released.texts().len()],
        ..Gold::default()
    };
    if reading.released.is_empty() {
        let work = |record: &Record<'_>, log: &mut ProblemLog| {
            (Query::of(record), record.line, answer_of(record, log))
        };
        read_task_file(
            reading.file,
            join,
            loader,
            work,
            |(query, line, answer), log| {
                if push(&mut gold.queries, query, line, log) {
                    gold.answers.push(answer);
                }
            },
        )?;
    } else {
        let work = |record: &Record<'_>, log: &mut ProblemLog| {
            let name = record.id.unwrap_or(record.query).to_owned();
            let first = find(released, reading.released, record, log);
            (
                first,
                (name, record.number, record.line),
                answer_of(record, log),
            )
        };
        let mut turns = Turns::new(released);
        let take = |(first, place, answer): (Option<usize>, (String, u64, u64), _),
                    log: &mut ProblemLog| {
            let (name, record, number) = place;
            let text = name.as_bytes();
            match first.and_then(|first| turns.next(first)) {
                Some(index) => gold.answers[index] = answer,
                None if first.is_some() && join == Join::Id => {
                    log.add_with(&REPEATED_ID, Line { number, text }, || quoted(&name));
                }
                None => log.add_with(&UNRELEASED_QUERY, Line { number, text }, || {
                    format!("record {record}")
                }),
            }
        };
        read_task_file(reading.file, join, loader, work, take)?;
    }
    Ok(reading.finish_records(gold, |gold| {
        let queries = if released.texts().is_empty() {
            &gold.queries
        } else {
            released
        };
        (0..gold.answers.len())
            .into_par_iter()
            .filter(|&index| gold.answers[index].is_some())
            .map(|index| queries.id(index))
            .collect()
    }))
}

/// With no queries released, only the records' form is checked.
pub(super) fn run(
    &Extraction { ref schema, join }: &Extraction,
    released: &QueryList,
    mut reading: Reading<'_>,
) -> io::Result<Parsed<Replies>> {
    let documents = reading.released;
    let work = |record: &Record<'_>, log: &mut ProblemLog| {
        let first = find(released, documents, record, log);
        if first.is_none() && !released.texts().is_empty() {
            match record.id {
                Some(id) => log.add_with(&UNKNOWN_ID, record.place(), || quoted(id)),
                None => log.add_with(&UNKNOWN_QUERY, record.place(), || {
                    format!("record {}", record.number)
                }),
            }
        }
        let reply = check::read(record, schema, &IN_RUN, log);
        (
            record.entities.is_some(),
            first.map(|first| (first, (record.number, record.line), reply)),
        )
    };
    let (mut replies, mut turns, mut has_answers) = (
        vec![None; released.texts().len()],
        Turns::new(released),
        false,
    );
    let (file, options) = (reading.file, reading.options);
    let mut log = queries::read(file, join, options, work, |(has_answer, known), log| {
        has_answers |= has_answer;
        reading.count_rows(1, []);
        let Some((first, (record, number), reply)) = known else {
            return;
        };
        let place = Line {
            number,
            text: released.name(first).as_bytes(),
        };
        match turns.next(first) {
            Some(index) => {
                reading.cover(index as u32);
                replies[index] = Some(reply);
            }
            None if replies[first].as_ref() == Some(&reply) => log.add(&REPEATED_ANSWER, place),
            None => log.add_with(&REPEATED_QUERY, place, || format!("record {record}")),
        }
    })?;
    if log.error_count() == 0 && !has_answers {
        let fix = format!(
            "Give a list of records, each with its {} and its answer under \"entities\".",
            join.key()
        );
        log.abort(
            Problem::error(Code::NoPredictions, "The file holds no predictions.", fix)
                .in_file(file.name()),
        );
    }
    Ok(reading.finish(replies, log, |_, _| None))
}

/// Reads the gold or the released queries, neither of which may be empty.
fn read_task_file<T: Send>(
    file: &Source,
    join: Join,
    loader: &mut Loader,
    work: impl Fn(&Record<'_>, &mut ProblemLog) -> T + Sync,
    mut take: impl FnMut(T, &mut ProblemLog),
) -> Result<(), TaskError> {
    let mut is_empty = true;
    let read = queries::read(file, join, &loader.options, work, |result, log| {
        is_empty = false;
        take(result, log);
    });
    let mut log = read.map_err(TaskError::reading(file))?;
    if is_empty && log.error_count() == 0 {
        log.push(
            Problem::error(
                Code::NoRows,
                "The file holds no queries.",
                "Check that this is the file you meant.",
            )
            .in_file(file.name()),
        );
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
        || record.others.iter().any(|value| nests(value))
}
