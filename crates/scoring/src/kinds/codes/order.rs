//! Puts each of a run's lists in order, the best first.

use serde::{Deserialize, Serialize};

use super::Entry;
use crate::engine::{Lists, Reading};
use crate::problems::catalogue::codes::{AGAINST_ORDER, PARTLY_RANKED, RANK_OR_SCORE};
use crate::problems::log::ProblemLog;

/// What orders a list. Where a file lacks scores or ranks it is the other, or else the file's order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Order {
    /// Ties go by falling id, as in trec_eval.
    #[default]
    Score,
    Rank,
    File,
}

/// Gives the order that was used. `is_named` is false if no header says what a lone number is.
pub(crate) fn put_in_order(
    lists: &mut Lists<Entry>,
    wanted: Order,
    is_named: bool,
    reading: &Reading<'_>,
    log: &mut ProblemLog,
) -> Order {
    let has = |lists: &Lists<Entry>, number: fn(&Entry) -> f32| {
        lists.items().any(|it| !number(it).is_nan())
    };
    let report = |kind: &crate::problems::ProblemKind, log: &mut ProblemLog| {
        log.push(kind.about_file(&[]).in_file(reading.file.name()))
    };
    if !is_named && wanted != Order::File && !has(lists, |it| it.score) {
        match holds_scores(lists) {
            Some(true) => lists.each_mut(|_, entries| {
                entries
                    .iter_mut()
                    .for_each(|it| (it.score, it.rank) = (it.rank, f32::NAN))
            }),
            Some(false) => {}
            None => report(&RANK_OR_SCORE, log),
        }
    }
    let (order, number): (_, fn(&Entry) -> f32) =
        match (wanted, has(lists, |it| it.score), has(lists, |it| it.rank)) {
            (Order::File, ..) | (_, false, false) => return Order::File,
            (Order::Score, true, _) | (_, _, false) => (Order::Score, |it| it.score),
            _ => (Order::Rank, |it| it.rank),
        };
    let several = || lists.iter().filter(|(_, entries)| entries.len() > 1);
    let lacking = several().flat_map(|(document, entries)| {
        entries
            .iter()
            .filter(|it| number(it).is_nan())
            .map(move |_| document)
    });
    reading.log_lists(&PARTLY_RANKED, &Vec::from_iter(lacking), log);
    let rises =
        |entries: &[Entry]| entries.is_sorted_by(|a, b| a.rank < b.rank && a.score < b.score);
    if order == Order::Score
        && several().next().is_some()
        && several().all(|(_, entries)| rises(entries))
    {
        report(&AGAINST_ORDER, log);
    }
    // Adding 0 makes a negative zero tie with the other.
    lists.each_mut(|_, entries| match order {
        // A list of answers can share its row's one score, and then keeps its order.
        Order::Score
            if entries.is_sorted_by(|a, b| a.score == b.score) && wanted != Order::Score => {}
        Order::Score => entries.sort_by(|a, b| {
            (b.score + 0.0)
                .total_cmp(&(a.score + 0.0))
                .then_with(|| b.key.cmp(&a.key))
        }),
        _ => entries.sort_by(|a, b| a.rank.total_cmp(&b.rank)),
    });
    order
}

/// Whether the numbers that were read as ranks are scores. Whole ones must follow the file's order.
fn holds_scores(lists: &Lists<Entry>) -> Option<bool> {
    let all_are = |in_order: fn(f32, f32) -> bool| {
        lists
            .iter()
            .all(|(_, it)| it.is_sorted_by(|a, b| in_order(a.rank, b.rank)))
    };
    let is_rank = |it: &Entry| it.rank.is_nan() || (it.rank >= 0.0 && it.rank.fract() == 0.0);
    match lists.items().all(is_rank) {
        true if all_are(|a, b| a < b || a.is_nan() || b.is_nan()) => Some(false),
        true => all_are(|a, b| a >= b).then_some(true),
        false => Some(true),
    }
}
