//! Tells ranks, which ascend, from confidences, which descend.
//!
//! Mistaking one for the other reverses every list, so where no header says which a column holds,
//! its values must.

use std::cmp::Ordering;

use foldhash::HashMap;

use crate::problems::catalogue::ranking::{MISSING_RANK, OUT_OF_RANGE};
use crate::problems::log::{Line, Occurrences, ProblemLog};
use crate::problems::{Code, Problem, Severity};
use crate::rules::Rules;

/// Two identifiers in capitals, with a tab between them. They are in ascending order unless the
/// task's pairs are directed.
pub(super) type Pair = Box<str>;

/// A row's fourth and fifth value. A header makes them the rank and the confidence.
pub(super) type Numbers = [Option<f64>; 2];

/// What has been seen of those two columns.
#[derive(Default)]
pub(super) struct Survey {
    columns: [Column; 2],
    has_unnamed_rows: bool,
}

#[derive(Default)]
struct Column {
    values: u64,
    missing: Occurrences,
    outside_unit: Occurrences,
    has_fraction: bool,
    /// Whether a value is not what averaging tied ranks can give: 1, 1.5, 2 and so on.
    has_no_rank: bool,
    has_above_one: bool,
    /// The lowest value of each document, and its pair unless several have it.
    lowest: HashMap<u32, (f64, Option<Pair>)>,
}

/// The columns to sort by in turn, each with whether it ascends.
pub(super) struct Order(Vec<(usize, bool)>);

impl Order {
    pub const NONE: Self = Self(Vec::new());

    pub fn is_none(&self) -> bool {
        self.0.is_empty()
    }

    /// The better one is less.
    pub fn compare(&self, a: &Numbers, b: &Numbers) -> Ordering {
        let mut orders = self.0.iter().map(|&(column, ascends)| {
            let order = a[column].partial_cmp(&b[column]).unwrap_or(Ordering::Equal);
            if ascends { order } else { order.reverse() }
        });
        orders
            .find(|order| order.is_ne())
            .unwrap_or(Ordering::Equal)
    }
}

impl Survey {
    pub fn add(
        &mut self,
        document: u32,
        pair: &Pair,
        numbers: Numbers,
        named: bool,
        line: Line<'_>,
    ) {
        self.has_unnamed_rows |= !named;
        for (column, number) in self.columns.iter_mut().zip(numbers) {
            match number {
                Some(number) => column.add(document, pair, number, line),
                None => column.missing.add(line),
            }
        }
    }

    pub fn conclude(self, rules: Rules, file: &str, log: &mut ProblemLog) -> Order {
        let (mut keys, mut partial) = (Vec::new(), None);
        let has_both = self.columns.iter().all(|column| column.values > 0);
        let mut first_ascends = false;
        for (position, column) in self.columns.into_iter().enumerate() {
            if column.values == 0 {
                continue;
            }
            let ascends = match (self.has_unnamed_rows, position) {
                (false, _) => position == 0,
                (true, 1) if first_ascends => false,
                (true, _) => column.holds_ranks().unwrap_or_else(|doubt| {
                    if !(has_both && position == 1) {
                        log.push((*doubt).in_file(file));
                    }
                    position == 0
                }),
            };
            // A column of ones is as good a confidence as a rank.
            first_ascends = ascends && column.has_above_one;
            if !ascends && rules == Rules::Official {
                log.absorb_kind(&OUT_OF_RANGE, column.outside_unit, 0);
            }
            match column.missing.is_empty() {
                true => keys.push((position, ascends)),
                false => partial = partial.or(Some(column.missing)),
            }
        }
        if let Some(missing) = partial.filter(|_| keys.is_empty()) {
            log.absorb_kind(&MISSING_RANK, missing, 0);
        }
        keys.sort_by_key(|&(_, ascends)| !ascends);
        Order(keys)
    }
}

impl Column {
    fn add(&mut self, document: u32, pair: &Pair, number: f64, line: Line<'_>) {
        self.values += 1;
        self.has_fraction |= number.fract() != 0.0;
        self.has_no_rank |= number < 0.0 || (2.0 * number).fract() != 0.0 || number == 0.5;
        self.has_above_one |= number > 1.0;
        if number <= 0.0 || number > 1.0 {
            self.outside_unit.add(line);
        }
        let lowest = self.lowest.entry(document).or_insert((f64::INFINITY, None));
        if number < lowest.0 {
            *lowest = (number, Some(pair.clone()));
        } else if number == lowest.0 {
            lowest.1.take_if(|own| own != pair);
        }
    }

    /// The error is for values that could be either. As a warning, it means ranks.
    fn holds_ranks(&self) -> Result<bool, Box<Problem>> {
        let doubt = |severity, message: &str| {
            let fix = "Name the column rank or confidence in a header.";
            Err(Box::new(Problem::new(
                severity,
                Code::RankOrConfidence,
                message,
                fix,
            )))
        };
        let lowest = || self.lowest.values();
        let has_zero = lowest().any(|&(value, _)| value == 0.0);
        let tops = lowest()
            .filter(|(value, pair)| *value <= 1.0 && pair.is_some())
            .count();
        if self.has_no_rank {
            Ok(false)
        } else if self.has_fraction {
            doubt(
                Severity::Error,
                "Values such as 1.5 could be tied ranks or scores, which sort the other way.",
            )
        } else if !self.has_above_one && !has_zero {
            Ok(true)
        } else if !self.has_above_one
            && (tops < lowest().len() || lowest().any(|&(value, _)| value == 1.0))
        {
            doubt(
                Severity::Error,
                "The values 0 and 1 could be ranks or confidences, which sort the other way.",
            )
        } else if tops * 2 > lowest().len() {
            Ok(true)
        } else {
            doubt(
                Severity::Warning,
                "The whole numbers were read as ranks, the lowest first, although most documents have no single rank 1.",
            )
        }
    }
}
