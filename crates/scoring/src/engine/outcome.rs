//! What became of each gold and predicted item. All of it shows the gold.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::tallies::{MatchResult, MeasureInfo};

/// A run against the gold, item by item, under one measure.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcomes {
    pub measure: String,
    pub info: MeasureInfo,
    /// In the order of the scored documents. Every counted item is in exactly one.
    pub items: Vec<Outcome>,
}

/// A gold item, a predicted one, or a pair that belongs together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// Its id in the tallies.
    pub document: String,
    pub kind: OutcomeKind,
    pub gold: Option<Item>,
    pub predicted: Option<Item>,
    /// For structured answers: the fields that differ.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub differences: Vec<Difference>,
    /// A sentence, where the rest does not explain it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// The `Wrong` kinds pair a missed item with the spurious one that was meant for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OutcomeKind {
    Right,
    WrongType,
    WrongBoundary,
    WrongIdentifier,
    WrongFields,
    WrongAnswer,
    Missed,
    Spurious,
}

/// A relation, a mention, a concept, a label or an answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    /// Equal for equal items of one document, in the gold and in any run.
    pub key: String,
    /// Its row of the per-label table. Empty if it has none.
    pub label: String,
    /// For people, as in `aspirin (T1) → COX-1 (T2)`.
    pub text: String,
    /// Where it stands in the document's text.
    pub marks: Vec<Mark>,
}

/// A stretch of a document's text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    /// In characters, not bytes.
    pub span: Range<u32>,
    /// The type of the entity there.
    pub entity_type: String,
}

/// One place where a prediction departs from the gold. Long values are cut.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    pub path: String,
    pub gold: Option<String>,
    pub predicted: Option<String>,
}

/// One thing that a run claims, on any released document. Runs vote with these.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Prediction {
    pub document: String,
    /// Equal for equal claims, and enough for the task's kind to write the claim out again.
    pub key: String,
}

impl Outcomes {
    /// About how much memory they take.
    pub fn bytes(&self) -> usize {
        // An allocator's smallest piece.
        let text = |text: &String| text.len() + 24;
        let item = |item: &Item| {
            let marks = item.marks.iter();
            let marks = marks.map(|mark| size_of::<Mark>() + text(&mark.entity_type));
            text(&item.key) + text(&item.label) + text(&item.text) + marks.sum::<usize>()
        };
        let difference = |it: &Difference| {
            let texts = it.gold.iter().chain(&it.predicted).chain([&it.path]);
            size_of::<Difference>() + texts.map(text).sum::<usize>()
        };
        let outcome = |it: &Outcome| {
            let texts = it.reason.iter().chain([&it.document]).map(text);
            let items = it.gold.iter().chain(&it.predicted).map(item);
            let differences = it.differences.iter().map(difference);
            size_of::<Outcome>() + texts.chain(items).chain(differences).sum::<usize>()
        };
        self.items.iter().map(outcome).sum()
    }
}

impl Outcome {
    /// For an item that is simply there or not.
    pub(crate) fn of_match(document: &str, item: Item, result: MatchResult) -> Self {
        let (kind, gold, predicted) = match result {
            MatchResult::Found => (OutcomeKind::Right, Some(item.clone()), Some(item)),
            MatchResult::Missed => (OutcomeKind::Missed, Some(item), None),
            MatchResult::Spurious => (OutcomeKind::Spurious, None, Some(item)),
        };
        Self {
            document: document.to_owned(),
            kind,
            gold,
            predicted,
            differences: Vec::new(),
            reason: None,
        }
    }
}

impl Prediction {
    /// The keys of each document's claims, the one with the most votes first.
    pub(crate) fn by_votes(votes: &[(Self, u32)]) -> impl Iterator<Item = (&str, Vec<&str>)> {
        votes
            .chunk_by(|a, b| a.0.document == b.0.document)
            .map(|claims| {
                let mut ranked =
                    Vec::from_iter(claims.iter().filter(|(claim, _)| !claim.key.is_empty()));
                ranked.sort_by_key(|(_, votes)| std::cmp::Reverse(*votes));
                (
                    claims[0].0.document.as_str(),
                    ranked.iter().map(|(claim, _)| claim.key.as_str()).collect(),
                )
            })
    }

    /// Generated text as one claim, in which white space does not matter. None if it is blank.
    pub(crate) fn of_texts<'a>(
        document: &str,
        texts: impl IntoIterator<Item = &'a String>,
    ) -> Option<Self> {
        let words = texts.into_iter().flat_map(|text| text.split_whitespace());
        let key = words.collect::<Vec<_>>().join(" ");
        (!key.is_empty()).then(|| Self {
            document: document.to_owned(),
            key,
        })
    }
}
