//! Lists what became of an [`ItemKind`]'s items, for error analysis.

use super::aligned::{Aligned, Document};
use super::items::ItemKind;
use super::outcome::{Item, Outcome, OutcomeKind};
use super::pairing::Pairing;
use crate::metrics::{MetricInfo, Parameter, Request, mrr};
use crate::tallies::{MICRO_F1, MatchResult};

/// How a measure's errors are listed.
pub(crate) enum Listing {
    /// Every item, as right, missed or spurious.
    Items,
    /// The same with each prediction's rank. Past this rank, a gold item is missed and a wrong
    /// prediction is not listed.
    Ranks(usize),
    /// One outcome for each document, which is right if one of so many first answers is.
    Answer(usize, OutcomeKind),
    /// The same, with each row's score from 0 to 1 in place of right and wrong.
    Scores(String, Vec<f64>),
}

impl Listing {
    /// For ranked answers. With no cutoff, only a reciprocal rank looks past the first.
    pub fn of_answers(measure: &MetricInfo, request: Request<'_>, wrong: OutcomeKind) -> Self {
        let looks_further =
            measure.parameter == Parameter::Cutoff || measure.name == mrr::INFO.name;
        Self::Answer(if looks_further { request.cutoff } else { 1 }, wrong)
    }

    /// Only the measures with precision and recall count the items of a set one by one.
    pub fn of_sets(measure: &MetricInfo) -> Option<Self> {
        (measure.is_counted || measure.value_title == MICRO_F1).then_some(Self::Items)
    }
}

impl<K: ItemKind> Aligned<'_, K> {
    pub(super) fn outcomes(&self, listing: &Listing) -> Vec<Outcome> {
        let (kind, mut pairing, mut outcomes) =
            (&self.scorer.kind().kind, Pairing::default(), Vec::new());
        let shown = |item: &K::Item| Item {
            key: kind.key(item),
            label: kind
                .label(item)
                .map_or(String::new(), |it| it.name.to_owned()),
            text: kind.text(item),
            marks: Vec::new(),
        };
        let cutoff = match *listing {
            Listing::Ranks(cutoff) | Listing::Answer(cutoff, _) => cutoff,
            Listing::Items | Listing::Scores(..) => usize::MAX,
        };
        for (
            place,
            Document {
                row,
                gold,
                predicted,
            },
        ) in self.documents().enumerate()
        {
            let id = &self.scorer.scope.tallied()[row as usize];
            let gold = Vec::from_iter(gold.iter().filter(|it| kind.is_wanted(it)).cloned());
            let counted = &predicted[..predicted.len().min(cutoff)];
            let pairing = pairing.pair(&gold, counted, kind.rules().matching);
            let one = |answer: Option<&K::Item>, outcome, reason| Outcome {
                document: id.to_string(),
                kind: if answer.is_some() {
                    outcome
                } else {
                    OutcomeKind::Missed
                },
                gold: gold.first().map(|first| Item {
                    text: Vec::from_iter(gold.iter().map(|it| kind.text(it))).join(" | "),
                    ..shown(first)
                }),
                predicted: answer.map(shown),
                differences: Vec::new(),
                reason,
            };
            match listing {
                Listing::Answer(_, wrong) => outcomes.push(
                    match pairing.of_predicted.iter().position(Option::is_some) {
                        Some(at) => one(
                            predicted.get(at),
                            OutcomeKind::Right,
                            (at > 0).then(|| format!("Rank {}.", at + 1)),
                        ),
                        None => one(predicted.first(), *wrong, None),
                    },
                ),
                Listing::Scores(title, scores) => {
                    let outcome = if scores[place] == 1.0 {
                        OutcomeKind::Right
                    } else {
                        OutcomeKind::WrongAnswer
                    };
                    outcomes.push(one(
                        predicted.first(),
                        outcome,
                        Some(format!("{title} {:.4}.", scores[place])),
                    ));
                }
                Listing::Items | Listing::Ranks(_) => {
                    let is_ranked = matches!(listing, Listing::Ranks(_));
                    let results = (1..).zip(pairing.results(&gold, counted, is_ranked));
                    outcomes.extend(results.map(|(rank, (item, result))| {
                        Outcome {
                            reason: (is_ranked && result != MatchResult::Missed)
                                .then(|| format!("Rank {rank}.")),
                            ..Outcome::of_match(id, shown(item), result)
                        }
                    }));
                }
            }
        }
        outcomes
    }
}
