//! Notices a run that stopped early.
//!
//! Many documents have no relation, so a complete run leaves many out. What gives a cut-off run
//! away is how few it covers, or a long gap at the end of some natural order.

use std::cmp::Ordering;

use crate::scoring::index::{DocumentId, Documents};
use crate::scoring::wording::thousands;
use crate::scoring::{Problem, Severity};

/// A final gap this unlikely, given the coverage before it, is no accident.
const CHANCE: f64 = 1e-6;

/// Looks only at the documents in which a relation `is_possible`.
pub(in crate::scoring) fn check(
    documents: &Documents,
    is_possible: impl Fn(u32) -> bool,
    covered: &[bool],
) -> Option<Problem> {
    let possible = || (0..documents.len()).filter(|&document| is_possible(document));
    let reached = || possible().filter(|&document| covered[document as usize]);
    let (all, count) = (possible().count(), reached().count());
    if count == all {
        return None;
    }
    let ends_early = |order: &dyn Fn(u32, u32) -> Ordering| {
        let last = reached().max_by(|&a, &b| order(a, b));
        let is_later = |&document: &u32| {
            !covered[document as usize] && last.is_none_or(|last| order(document, last).is_gt())
        };
        let gap = possible().filter(is_later).count();
        let rate = count as f64 / (all - gap + 1) as f64;
        gap * 20 >= all && (1.0 - rate).powf(gap as f64) < CHANCE
    };
    let as_number = |document| match documents.id(document) {
        DocumentId::Number(number) => (*number, ""),
        DocumentId::Name(name) => (0, name.as_ref()),
    };
    let suspect = count * 2 <= all
        || ends_early(&|a, b| a.cmp(&b))
        || ends_early(&|a, b| as_number(a).cmp(&as_number(b)))
        || ends_early(&|a, b| documents.id(a).cmp_as_text(documents.id(b)));
    suspect.then(|| low_coverage(covered))
}

pub(in crate::scoring) fn low_coverage(covered: &[bool]) -> Problem {
    let count = covered.iter().filter(|&&covered| covered).count();
    let message = format!(
        "The run covers only {} of the {} released documents ({:.0}%). It may have stopped early.",
        thousands(count as u64),
        thousands(covered.len() as u64),
        (100.0 * count as f64 / covered.len() as f64).min(99.0),
    );
    let fix = "Check that your system ran to the end. If it found nothing in the other documents, all is well.";
    Problem::new(Severity::Warning, "low-coverage", message, fix)
}
