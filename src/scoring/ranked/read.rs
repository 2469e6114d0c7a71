//! Reads a file of pairs, gold or run, and checks it against released material.

use std::io;

use foldhash::HashSet;

use super::order::{Numbers, Order, Survey};
use super::{Pair, Ranking};
use crate::scoring::collection::{Purpose, Visits, coverage};
use crate::scoring::formats::numbers::{decimal, is_missing};
use crate::scoring::formats::{Row, RowSink, read_rows, tables};
use crate::scoring::index::{Documents, whole_number};
use crate::scoring::input::Stop;
use crate::scoring::log::{Kind, Log};
use crate::scoring::wording::{counted, quoted};
use crate::scoring::{Problem, ReadOptions, Rules, Severity, Source};

const LONGEST_ID: usize = 100;

static BAD_IDENTIFIER: Kind = Kind {
    severity: Severity::Error,
    code: "bad-identifier",
    message: "Found {rows} with something else where an identifier belongs: {details}.",
    fix: "A row holds a document, two identifiers of up to 100 characters, and then a rank or a confidence.",
};

static BAD_NUMBER: Kind = Kind {
    severity: Severity::Error,
    code: "bad-value",
    message: "Found {rows} with something else where a rank or a confidence belongs: {details}.",
    fix: "A row holds a document, two identifiers, and then numbers. If it has other columns, name them all in a header.",
};

static DUPLICATE: Kind = Kind {
    severity: Severity::Note,
    code: "duplicate-rows",
    message: "Found {rows} repeating an earlier pair. Each pair counts once, at its best place.",
    fix: "Nothing to do. Leaving the repeats out gives the same scores.",
};

static REFUSED_DUPLICATE: Kind = Kind {
    severity: Severity::Error,
    code: "duplicate-rows",
    message: "Found {rows} repeating an earlier pair, which the official scorer refuses.",
    fix: "Give each pair of a document once.",
};

pub(super) struct Lists {
    /// Each document's pairs, the best first.
    pub lists: Vec<(u32, Vec<Pair>)>,
    /// The documents that follow the released ones.
    pub others: Documents,
    pub problems: Vec<Problem>,
}

/// `others` only decides how documents are numbered, so it may be hidden.
pub(super) fn read(
    source: &Source,
    purpose: Purpose,
    task: &Ranking,
    others: Documents,
    options: &ReadOptions,
) -> io::Result<Lists> {
    let mut collector = Collector {
        task,
        purpose,
        visits: Visits::new(&task.collection, others),
        rows: Vec::new(),
        seen: HashSet::default(),
        survey: Survey::default(),
        seconds: Seconds::default(),
    };
    let mut log = read_rows(source, &tables::PAIRS, options, &mut collector)?;
    let Collector {
        visits,
        rows,
        survey,
        seconds,
        ..
    } = collector;
    if log.error_count() == 0 {
        let doubts = [seconds.doubt(), negatives(source, purpose, &rows, options)?];
        for problem in doubts.into_iter().flatten() {
            log.push(problem.in_file(source.name()));
        }
    }
    let rules = task.scheme.rules;
    let order = match purpose {
        Purpose::Run if log.error_count() == 0 => survey.conclude(rules, source.name(), &mut log),
        _ => Order::NONE,
    };
    let (lists, ties) = ranked(rows, &order, rules);
    if purpose == Purpose::Run && ties > 0 && log.error_count() == 0 {
        log.push(tied(ties, &order, rules).in_file(source.name()));
    }
    let verdict = || {
        let covers = || coverage::check(&task.collection.documents, |_| true, &visits.covered);
        let refusal = visits.refusal(purpose, "a document's id and two identifiers");
        refusal.or_else(|| covers().filter(|_| purpose == Purpose::Run))
    };
    Ok(Lists {
        problems: log.conclude(source.name(), verdict),
        lists,
        others: visits.others,
    })
}

struct Ranked {
    document: u32,
    pair: Pair,
    numbers: Numbers,
}

struct Collector<'a> {
    task: &'a Ranking,
    purpose: Purpose,
    visits: Visits<'a>,
    rows: Vec<Ranked>,
    seen: HashSet<(u32, Pair)>,
    survey: Survey,
    seconds: Seconds,
}

/// What has been seen of the second identifiers. In a row that lacks a column, they are its rank.
#[derive(Default)]
struct Seconds {
    rows: u64,
    /// Those that are numbers, beside a first one that is not.
    numbers: u64,
    highest: f64,
}

impl Seconds {
    fn add(&mut self, first: &str, second: &str) {
        self.rows += 1;
        if let Some(number) = decimal(second).filter(|_| decimal(first).is_none()) {
            self.numbers += 1;
            self.highest = self.highest.max(number);
        }
    }

    fn doubt(&self) -> Option<Problem> {
        (self.rows > 0 && self.numbers == self.rows && self.highest <= self.rows as f64).then(|| {
            Problem::new(
                Severity::Warning,
                "misplaced-columns",
                "The column that was read as the second identifier looks like a rank or a confidence.",
                "A row holds a document, two identifiers, and then numbers. If it has other columns, name them all in a header.",
            )
        })
    }
}

/// Gold that is labelled 0 and 1 lists false pairs too.
fn negatives(
    source: &Source,
    purpose: Purpose,
    rows: &[Ranked],
    options: &ReadOptions,
) -> io::Result<Option<Problem>> {
    if purpose == Purpose::Run {
        return Ok(None);
    }
    let all_are = |values: &[f64]| {
        rows.iter()
            .all(|row| row.numbers[0].is_some_and(|it| values.contains(&it)))
    };
    let mut found = all_are(&[0.0, 1.0]) && !all_are(&[1.0]);
    // A pipe can be read only once.
    if source.path().is_file() {
        let mut note = |row: &Row<'_>, _: &mut Log| {
            found |= row.named
                && ["0", "0.0", "false", "no"].contains(&row.values[1].to_lowercase().as_str());
        };
        read_rows(source, &tables::LABELLED_PAIRS, options, &mut note)?;
    }
    let message =
        "Some rows are labelled as false, but every row of the gold counts as a true pair.";
    let fix = "Leave out the false pairs, and the column of labels.";
    Ok(found.then(|| Problem::new(Severity::Warning, "negative-pairs", message, fix)))
}

impl RowSink for Collector<'_> {
    fn row(&mut self, row: &Row<'_>, log: &mut Log) -> Result<(), Stop> {
        let (task, line) = (self.task, row.line);
        let [document, a, b, fourth, fifth, ..] = row.values;
        let id = task.collection.read_id(document, line, log);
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
        let Some(id) = id else { return Ok(()) };
        let document = self.visits.visit(id, line, log)?;
        self.seconds.add(a, b);
        let mut ids = [a, b].map(identifier);
        if !task.scheme.directed {
            ids.sort();
        }
        let pair: Pair = ids.join("\t").into();
        if task.collection.checks(document) && !self.seen.insert((document, pair.clone())) {
            let is_refused = self.purpose == Purpose::Run && task.scheme.rules == Rules::Official;
            log.add(
                if is_refused {
                    &REFUSED_DUPLICATE
                } else {
                    &DUPLICATE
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
    whole.unwrap_or(field).to_uppercase()
}

/// Also counts the pairs that tie with the one before them.
fn ranked(mut rows: Vec<Ranked>, order: &Order, rules: Rules) -> (Vec<(u32, Vec<Pair>)>, usize) {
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
        return Problem::new(Severity::Warning, "unranked", message, fix);
    }
    let message = format!(
        "Found {} tied with another of its document. Ties are ranked {how}.",
        counted(count as u64, "pair")
    );
    Problem::new(Severity::Note, "tied-pairs", message, fix).times(count)
}
