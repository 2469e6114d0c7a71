//! Reads a file of pairs, gold or run, and checks it against released material.

use std::collections::BTreeMap;
use std::io;

use foldhash::HashSet;

use crate::engine::{Lists, Parsed, Purpose, Reading};
use crate::formats::numbers::{decimal, is_missing};
use crate::formats::{Row, RowSink, read_rows, tables};
use crate::index::whole_number;
use crate::input::{Stop, composed};
use crate::kinds::ranking::Pair;
use crate::kinds::ranking::order::{Numbers, Order, Survey};
use crate::problems::catalogue::ranking::{BAD_IDENTIFIER, BAD_NUMBER};
use crate::problems::catalogue::repeats::{REFUSED_PAIR, REPEATED_PAIR};
use crate::problems::log::ProblemLog;
use crate::problems::wording::{counted, quoted};
use crate::problems::{Code, Problem, Severity};
use crate::rules::Rules;

const LONGEST_ID: usize = 100;

/// Gives each document's pairs, the best first.
pub(super) fn pairs(
    reading: Reading<'_>,
    directed: bool,
    rules: Rules,
) -> io::Result<Parsed<Lists<Pair>>> {
    let (source, options, purpose) = (reading.file, reading.options, reading.purpose);
    let mut collector = Collector {
        reading,
        directed,
        rules,
        rows: Vec::new(),
        seen: HashSet::default(),
        survey: Survey::default(),
        seconds: Seconds::default(),
        bare: Vec::new(),
    };
    let mut log = read_rows(source, tables::PAIRS, options, &mut collector)?;
    let Collector {
        reading,
        rows,
        survey,
        seconds,
        bare,
        ..
    } = collector;
    if log.error_count() == 0 {
        let doubt = seconds
            .doubt()
            .or_else(|| negatives(&rows).filter(|_| purpose == Purpose::Gold));
        doubt
            .into_iter()
            .for_each(|problem| log.abort(problem.in_file(source.name())));
    }
    if seconds.is_trec() {
        let message = "This is a TREC file, which judges or ranks single documents for each topic. That is a retrieval task, and this preset ranks pairs of identifiers.";
        log.abort(
            Problem::error(
                Code::WrongFileType,
                message,
                "Use the retrieval preset, or give each row a document's id and two identifiers.",
            )
            .in_file(source.name()),
        );
    }

    let order = match purpose {
        Purpose::Run if log.error_count() == 0 => survey.conclude(rules, source.name(), &mut log),
        _ => Order::NONE,
    };
    let (mut lists, ties) = ranked(rows, &order, rules);
    bare.into_iter()
        .for_each(|document| _ = lists.entry(document).or_default());
    if purpose == Purpose::Run && ties > 0 && log.error_count() == 0 {
        log.push(tied(ties, &order, rules).in_file(source.name()));
    }
    if purpose == Purpose::Gold {
        lists.values_mut().for_each(|pairs| pairs.sort_unstable());
    }
    Ok(reading.finish(lists.into(), log, |_, _| None))
}

struct Ranked {
    document: u32,
    pair: Pair,
    numbers: Numbers,
}

struct Collector<'a> {
    reading: Reading<'a>,
    directed: bool,
    rules: Rules,
    rows: Vec<Ranked>,
    seen: HashSet<(u32, Pair)>,
    survey: Survey,
    seconds: Seconds,
    /// Documents that are named with no pair.
    bare: Vec<u32>,
}

/// What has been seen of the second identifiers. In a row that lacks a column, they are its rank.
#[derive(Default)]
struct Seconds {
    rows: u64,
    /// Those that are numbers, beside a first one that is not.
    numbers: u64,
    highest: f64,
    /// Rows whose first identifier is what TREC's files have in their unused column.
    trec_rows: u64,
}

impl Seconds {
    fn add(&mut self, first: &str, second: &str) {
        self.rows += 1;
        self.trec_rows += u64::from(first == "Q0" || first == "0");
        if let Some(number) = decimal(second).filter(|_| decimal(first).is_none()) {
            self.numbers += 1;
            self.highest = self.highest.max(number);
        }
    }

    fn is_trec(&self) -> bool {
        self.rows > 0 && self.trec_rows == self.rows
    }

    fn doubt(&self) -> Option<Problem> {
        (self.rows > 0 && self.numbers == self.rows && self.highest <= self.rows as f64).then(
            || {
                Problem::error(
                    Code::MisplacedColumns,
                    "The column that was read as the second identifier looks like a rank or a confidence.",
                    "A row holds a document, two identifiers, and then numbers. If it has other columns, name them all in a header.",
                )
            },
        )
    }
}

/// Gold that is labelled 0 and 1 lists false pairs too.
fn negatives(rows: &[Ranked]) -> Option<Problem> {
    let all_are = |values: &[f64]| {
        rows.iter().all(|row| {
            row.numbers[0]
                .or(row.numbers[1])
                .is_some_and(|it| values.contains(&it))
        })
    };
    let message = "The number after each pair is 0 or 1, as if some pairs were false, but every row of the gold would count as true.";
    let fix = "Leave out the false pairs and that column. Or name the columns in a header, and choose the true rows with layout = { where = { label = 1 } } in the task's settings.";
    (all_are(&[0.0, 1.0]) && !all_are(&[1.0]))
        .then(|| Problem::error(Code::NegativePairs, message, fix))
}

impl RowSink for Collector<'_> {
    fn row(&mut self, row: &Row<'_>, log: &mut ProblemLog) -> Result<(), Stop> {
        let line = row.line;
        let [document, a, b, fourth, fifth, ..] = row.values;
        let document = self.reading.visit_row(document, line, log)?;
        if row.is_bare() {
            self.bare.extend(document);
            return Ok(());
        }
        self.seconds.add(a, b);
        let is_bad = |id: &&str| {
            id.len() > LONGEST_ID
                || id.contains(['\t', '\n', '\r', '"'])
                || id.starts_with("#N/A")
                || id.eq_ignore_ascii_case("nan")
        };
        if let Some(bad) = [a, b].into_iter().find(is_bad) {
            log.add_with(&BAD_IDENTIFIER, line, || quoted(bad));
            return Ok(());
        }
        let numbers = [fourth, fifth].map(decimal);
        let mut written = [fourth, fifth].into_iter().zip(numbers);
        if let Some((bad, _)) =
            written.find(|(field, number)| number.is_none() && !is_missing(field))
        {
            log.add_with(&BAD_NUMBER, line, || quoted(bad));
            return Ok(());
        }
        let Some(document) = document else {
            return Ok(());
        };
        let mut ids = [a, b].map(identifier);
        if !self.directed {
            ids.sort();
        }
        let pair: Pair = ids.join("\t").into();
        if self.reading.released.admits(document) && !self.seen.insert((document, pair.clone())) {
            let is_refused = self.reading.purpose == Purpose::Run && self.rules == Rules::Official;
            log.add(
                if is_refused {
                    &REFUSED_PAIR
                } else {
                    &REPEATED_PAIR
                },
                line,
            );
        }
        self.survey.add(document, &pair, numbers, row.named, line);
        self.rows.push(Ranked {
            document,
            pair,
            numbers,
        });
        Ok(())
    }
}

/// A data frame turns the gene 7157 into `7157.0`.
fn identifier(field: &str) -> String {
    let whole = field
        .strip_suffix(".0")
        .filter(|whole| whole_number(whole).is_some());
    composed(whole.unwrap_or(field)).to_uppercase()
}

/// Also counts the pairs that tie with the one before them.
fn ranked(mut rows: Vec<Ranked>, order: &Order, rules: Rules) -> (BTreeMap<u32, Vec<Pair>>, usize) {
    rows.sort_by(|a, b| {
        let places = a
            .document
            .cmp(&b.document)
            .then_with(|| order.compare(&a.numbers, &b.numbers));
        match rules {
            Rules::Exact => places.then_with(|| a.pair.cmp(&b.pair)),
            Rules::Official => places,
        }
    });
    let mut ties = 0;
    let lists = rows.chunk_by(|a, b| a.document == b.document).map(|rows| {
        let mut seen = HashSet::default();
        let rows: Vec<_> = rows.iter().filter(|row| seen.insert(&row.pair)).collect();
        ties += rows
            .windows(2)
            .filter(|two| order.compare(&two[0].numbers, &two[1].numbers).is_eq())
            .count();
        (
            rows[0].document,
            rows.iter().map(|row| row.pair.clone()).collect(),
        )
    });
    (lists.collect(), ties)
}

fn tied(count: usize, order: &Order, rules: Rules) -> Problem {
    let how = match rules {
        Rules::Exact => "in the order of their identifiers",
        Rules::Official => "in the order of the file",
    };
    let fix = "To choose their order, give each pair of a document a rank of its own.";
    if order.is_none() {
        let message =
            format!("The rows have no rank or confidence. Each document's pairs are ranked {how}.");
        return Problem::new(Severity::Warning, Code::Unranked, message, fix);
    }
    let message = format!(
        "Found {} tied with another of its document. Ties are ranked {how}.",
        counted(count as u64, "pair")
    );
    Problem::new(Severity::Note, Code::TiedPairs, message, fix).times(count)
}
