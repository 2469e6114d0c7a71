//! The one way from stored scores to what somebody is shown.
//!
//! [`Scores`] keeps its numbers private to `domain`. Everything else has to ask [`disclose`],
//! whose result holds nothing beyond what the [`Lens`] allows.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::choice::choices;
use super::phase::PhaseSettings;
use crate::scoring::{Counted, Measure, Measures};

choices! {
    /// How much of a score a participant sees, from least to most.
    Disclosure {
        Blind = "blind", "Blind: valid or not, and a receipt";
        Total = "total", "Totals: overall scores and the leaderboard";
        Labels = "labels", "Per type: also scores for each type";
        Full = "full", "Full: also exact counts";
    }
}

/// A run's scores on the whole gold and, where the phase has a private part, on its public part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scores {
    whole: Measures,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    public: Option<Measures>,
}

impl Scores {
    pub fn new(whole: Measures, public: Option<Measures>) -> Self {
        Self { whole, public }
    }

    /// Without the public part, which official results do not use.
    pub fn official(self) -> Self {
        Self {
            public: None,
            ..self
        }
    }

    /// The unrounded numbers behind a view. With a private part there is no falling back on the whole.
    pub(super) fn through(&self, lens: Lens) -> Option<&Measures> {
        match lens.level {
            Disclosure::Blind => None,
            _ if lens.public_only => self.public.as_ref(),
            _ => Some(&self.whole),
        }
    }
}

/// What one viewer may see of one phase.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
pub struct Lens {
    #[serde(rename = "disclosure")]
    pub level: Disclosure,
    pub decimals: u8,
    /// Scores are computed on the public documents only.
    pub public_only: bool,
}

impl Lens {
    pub fn participant(phase: &PhaseSettings, published: bool) -> Self {
        Self {
            level: phase.disclosure,
            decimals: phase.decimals,
            public_only: phase.private_percent > 0 && !published,
        }
    }

    pub fn organizer(decimals: u8) -> Self {
        Self {
            level: Disclosure::Full,
            decimals,
            public_only: false,
        }
    }

    pub fn is_blind(self) -> bool {
        self.level == Disclosure::Blind
    }

    /// Rounds below `full`, since an exact ratio gives its counts away.
    pub(super) fn number(self, exact: f64) -> f64 {
        if self.level == Disclosure::Full {
            exact
        } else {
            rounded(exact, self.decimals)
        }
    }
}

/// Rounds as formatting does, so that a page and the API never disagree on a digit.
pub(super) fn rounded(exact: f64, decimals: u8) -> f64 {
    format!("{exact:.*}", usize::from(decimals))
        .parse()
        .unwrap_or(0.0)
}

/// Measures by name, the primary one first.
pub type Disclosed = IndexMap<String, MeasureView>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct MeasureView {
    pub value: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub micro: Option<RatesView>,
    /// From `labels` disclosure on.
    #[serde(rename = "macro", skip_serializing_if = "Option::is_none")]
    pub macro_average: Option<RatesView>,
    /// From `labels` disclosure on.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    #[schema(value_type = HashMap<String, RatesView>)]
    pub labels: IndexMap<String, RatesView>,
}

impl MeasureView {
    /// Each label's rates, and then the averages.
    pub fn lines(&self) -> Vec<(&str, RatesView)> {
        let averages = [
            ("Micro average", self.micro),
            ("Macro average", self.macro_average),
        ];
        let labels = self
            .labels
            .iter()
            .map(|(label, rates)| (label.as_str(), *rates));
        labels
            .chain(
                averages
                    .into_iter()
                    .filter_map(|(name, rates)| Some((name, rates?))),
            )
            .collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RatesView {
    /// Under `full` disclosure only.
    #[serde(flatten)]
    pub counts: Option<Counts>,
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Counts {
    pub tp: u64,
    pub fp: u64,
    #[serde(rename = "fn")]
    pub fn_: u64,
}

/// What `lens` lets through of `scores`: nothing at all in a blind phase.
pub fn disclose(scores: &Scores, lens: Lens) -> Option<Disclosed> {
    let measures = scores.through(lens)?;
    Some(
        measures
            .iter()
            .map(|(name, measure)| (name.clone(), view(measure, lens)))
            .collect(),
    )
}

fn view(measure: &Measure, lens: Lens) -> MeasureView {
    let rates = |precision, recall, f1| RatesView {
        counts: None,
        precision: lens.number(precision),
        recall: lens.number(recall),
        f1: lens.number(f1),
    };
    let counted = |c: &Counted| RatesView {
        counts: (lens.level == Disclosure::Full).then_some(Counts {
            tp: c.tp,
            fp: c.fp,
            fn_: c.fn_,
        }),
        ..rates(c.precision, c.recall, c.f1)
    };
    let by_label = lens.level >= Disclosure::Labels;
    let labels = measure.labels.iter().filter(|_| by_label);
    MeasureView {
        value: lens.number(measure.value),
        micro: measure.micro.as_ref().map(counted),
        macro_average: (measure.macro_average.filter(|_| by_label))
            .map(|r| rates(r.precision, r.recall, r.f1)),
        labels: labels
            .map(|(label, c)| (label.clone(), counted(c)))
            .collect(),
    }
}

/// Folds several runs into one view, number by number: their mean, say. It has no counts, and is
/// rounded only after folding.
pub(super) fn disclose_folded(
    runs: &[&Scores],
    lens: Lens,
    fold: fn(&mut [f64]) -> f64,
) -> Option<Disclosed> {
    let exact = Lens {
        level: Disclosure::Full,
        ..lens
    };
    let views: Vec<Disclosed> = runs
        .iter()
        .filter_map(|scores| disclose(scores, exact))
        .collect();
    let mut folded = disclose(runs.first()?, lens)?;
    for (name, measure) in &mut folded {
        let all: Vec<&MeasureView> = views.iter().filter_map(|view| view.get(name)).collect();
        let number = |pick: &dyn Fn(&MeasureView) -> Option<f64>| {
            lens.number(fold(
                &mut all.iter().filter_map(|m| pick(m)).collect::<Vec<_>>(),
            ))
        };
        let rates = |pick: &dyn Fn(&MeasureView) -> Option<RatesView>| RatesView {
            counts: None,
            precision: number(&|m| pick(m).map(|r| r.precision)),
            recall: number(&|m| pick(m).map(|r| r.recall)),
            f1: number(&|m| pick(m).map(|r| r.f1)),
        };
        measure.value = number(&|m| Some(m.value));
        measure.micro = measure.micro.map(|_| rates(&|m| m.micro));
        measure.macro_average = measure.macro_average.map(|_| rates(&|m| m.macro_average));
        for (label, of_label) in &mut measure.labels {
            *of_label = rates(&|m| m.labels.get(label).copied());
        }
    }
    Some(folded)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::domain::testing::measures;

    fn shown(scores: &Scores, level: Disclosure, private_percent: u8, published: bool) -> Value {
        let phase = PhaseSettings {
            disclosure: level,
            private_percent,
            ..Default::default()
        };
        json!(disclose(scores, Lens::participant(&phase, published)))
    }

    #[test]
    fn each_level_shows_its_part_and_nothing_else() {
        let scores = Scores::new(measures(1, 2, 0), None);
        let rates = json!({"precision": 0.3333, "recall": 1.0, "f1": 0.5});
        assert_eq!(shown(&scores, Disclosure::Blind, 0, false), Value::Null);
        assert_eq!(
            shown(&scores, Disclosure::Total, 0, false),
            json!({"relations": {"value": 0.5, "micro": rates}})
        );
        assert_eq!(
            shown(&scores, Disclosure::Labels, 0, false),
            json!({"relations": {"value": 0.5, "micro": rates, "macro": rates, "labels": {"A": rates}}})
        );
        assert_eq!(
            shown(&scores, Disclosure::Full, 0, false),
            json!(measures(1, 2, 0))
        );
    }

    #[test]
    fn the_private_part_counts_only_once_results_are_published() {
        let split = Scores::new(measures(1, 2, 0), Some(measures(1, 0, 0)));
        assert_eq!(
            shown(&split, Disclosure::Full, 50, false),
            json!(measures(1, 0, 0))
        );
        assert_eq!(
            shown(&split, Disclosure::Full, 50, true),
            json!(measures(1, 2, 0))
        );
        assert_eq!(
            shown(&split.official(), Disclosure::Full, 50, false),
            Value::Null
        );
    }
}
