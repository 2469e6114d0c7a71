//! Notices a run that stopped early.
//!
//! Many documents have no relation, so a complete run leaves many out. What gives a cut-off run
//! away is how few it covers, or a long gap at the end of some natural order.

use super::Corpus;
use crate::scoring::index::DocumentId;
use crate::scoring::wording::thousands;
use crate::scoring::{Problem, Severity};

/// A final gap this unlikely, given the coverage before it, is no accident.
const CHANCE: f64 = 1e-6;

pub(super) fn check(released: &Corpus, covered: &[bool]) -> Option<Problem> {
    let is_covered = |document: &u32| covered[*document as usize];
    let mut possible: Vec<u32> = (0..released.documents.len())
        .filter(|&document| released.entities.has_pair(document))
        .collect();
    let reached = possible.iter().copied().filter(is_covered).count();
    if reached == possible.len() {
        return None;
    }
    let ends_early = |order: &[u32]| {
        let gap = order
            .iter()
            .rev()
            .take_while(|document| !is_covered(document))
            .count();
        let rate = reached as f64 / (order.len() - gap + 1) as f64;
        gap * 20 >= order.len() && (1.0 - rate).powf(gap as f64) < CHANCE
    };
    let suspect = reached * 2 <= possible.len() || ends_early(&possible) || {
        possible.sort_by_key(|&document| match released.documents.id(document) {
            DocumentId::Number(number) => (*number, ""),
            DocumentId::Name(name) => (0, name.as_ref()),
        });
        ends_early(&possible) || {
            possible.sort_by_cached_key(|&document| released.documents.id(document).to_string());
            ends_early(&possible)
        }
    };
    let (count, all) = (
        covered.iter().filter(|&&covered| covered).count(),
        covered.len(),
    );
    let message = format!(
        "The run covers only {} of the {} released documents ({:.0}%). It may have stopped early.",
        thousands(count as u64),
        thousands(all as u64),
        100.0 * count as f64 / all as f64,
    );
    let fix = "Check that your system ran to the end. If it found nothing in the other documents, all is well.";
    suspect.then(|| Problem::new(Severity::Warning, "low-coverage", message, fix))
}
