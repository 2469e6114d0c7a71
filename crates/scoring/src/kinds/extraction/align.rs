//! Pairs the parts of a gold and a predicted answer so that the most fields agree.

use std::cmp::Ordering;

use crate::kinds::assignment::assign;
use crate::kinds::extraction::answer::{Answer, Part};

/// The most parts of an answer. Pairing takes cubic time at worst, and this is its bound.
pub(super) const MAX_PARTS: usize = 1000;

/// An agreeing field outweighs any number of fields that are merely filled on both sides.
const AGREEMENT: i64 = 1 << 24;

/// A gold part and its prediction. One of them is missing if the other answer has too few.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pair<'a> {
    pub gold: Option<Part<'a>>,
    pub predicted: Option<Part<'a>>,
}

impl<'a> Pair<'a> {
    /// Each field that either side fills, by id, with its gold and predicted value.
    pub fn fields(self) -> impl Iterator<Item = (u16, [Option<&'a str>; 2])> {
        let [gold, predicted] =
            [self.gold, self.predicted].map(|part| part.into_iter().flat_map(Part::fields));
        merge(gold, predicted, |a, b| a.0.cmp(&b.0)).filter_map(|sides| {
            let id = sides[0].or(sides[1])?.0;
            Some((id, sides.map(|side| side.map(|(_, value)| value))))
        })
    }
}

/// Parts come sorted, so the order in which they were written breaks no tie.
pub(super) fn align<'a>(gold: &'a Answer, predicted: &'a Answer) -> Vec<Pair<'a>> {
    let (mut pairs, mut golds, mut predictions) = (Vec::new(), Vec::new(), Vec::new());
    // Parting two equal parts can never gain anything.
    for sides in merge(gold.parts(), predicted.parts(), |a, b| a.text.cmp(b.text)) {
        match sides {
            [Some(gold), None] => golds.push(gold),
            [None, Some(predicted)] => predictions.push(predicted),
            [gold, predicted] => pairs.push(Pair { gold, predicted }),
        }
    }
    let gold_is_fewer = golds.len() <= predictions.len();
    let (fewer, more) = match gold_is_fewer {
        true => (golds, predictions),
        false => (predictions, golds),
    };
    let partners = match (fewer.len(), more.len()) {
        (1, 1) => vec![Some(0)],
        _ => assign(&likenesses(&fewer, &more), more.len()),
    };
    pairs.extend(more.into_iter().zip(partners).map(|(part, partner)| {
        let partner = partner.map(|index| fewer[index]);
        let (gold, predicted) = match gold_is_fewer {
            true => (partner, Some(part)),
            false => (Some(part), partner),
        };
        Pair { gold, predicted }
    }));
    pairs
}

/// Walks two sorted lists side by side.
fn merge<T>(
    a: impl Iterator<Item = T>,
    b: impl Iterator<Item = T>,
    compare: impl Fn(&T, &T) -> Ordering,
) -> impl Iterator<Item = [Option<T>; 2]> {
    let (mut a, mut b) = (a.peekable(), b.peekable());
    std::iter::from_fn(move || {
        let order = match (a.peek(), b.peek()) {
            (Some(a), Some(b)) => compare(a, b),
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
            (None, None) => return None,
        };
        Some([a.next_if(|_| order.is_le()), b.next_if(|_| order.is_ge())])
    })
}

fn likenesses<'a>(rows: &[Part<'a>], columns: &[Part<'a>]) -> Vec<Vec<i64>> {
    let [rows, columns]: [Vec<Vec<_>>; 2] =
        [rows, columns].map(|parts| parts.iter().map(|part| part.fields().collect()).collect());
    let likeness = |a: &[(u16, &str)], b: &[(u16, &str)]| {
        let weights = merge(a.iter(), b.iter(), |a, b| a.0.cmp(&b.0)).map(|sides| match sides {
            [Some(a), Some(b)] if a == b => AGREEMENT + 1,
            [Some(_), Some(_)] => 1,
            _ => 0,
        });
        weights.sum()
    };
    rows.iter()
        .map(|row| columns.iter().map(|column| likeness(row, column)).collect())
        .collect()
}
