//! The one way from stored scores to what somebody is shown.
//!
//! [`Scores`] keeps its numbers private to `domain`. Everything else has to ask [`disclose`],
//! whose result holds nothing beyond what the [`Visibility`] allows.

mod analyses;
mod views;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::analyses::{disclose_comparison, disclose_outcomes, disclose_verdicts};
pub use self::views::*;
use super::choice::choices;
use super::phase::PhaseSettings;
use crate::scoring::{Counted, Interval, Measure, MeasureInfo, Measures, RateIntervals, Share};

choices! {
    /// How much of a score a participant sees, from least to most.
    Disclosure {
        Blind = "blind", "Blind: valid or not, and a receipt";
        Total = "total", "Totals: overall scores and the leaderboard";
        Labels = "labels", "Per type: also scores for each type";
        Full = "full", "Full: also exact counts, errors and the gold";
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

    /// Intervals are estimates, and stay out of the comparison.
    pub fn same_as(&self, other: &Self) -> bool {
        fn strip(measure: &Measure) -> Measure {
            let mut bare = measure.clone();
            bare.interval = None;
            bare.macro_average
                .iter_mut()
                .for_each(|rates| rates.intervals = None);
            let counted = bare.micro.iter_mut().chain(bare.labels.values_mut());
            counted.for_each(|counted| counted.intervals = None);
            bare.parts
                .values_mut()
                .for_each(|part| part.interval = None);
            bare
        }
        // As JSON, in which two undefined scores are equal.
        let bare = |measures: &Measures| {
            let each = measures.iter().map(|(name, it)| (name.clone(), strip(it)));
            serde_json::json!(each.collect::<Measures>())
        };
        bare(&self.whole) == bare(&other.whole)
            && self.public.as_ref().map(bare) == other.public.as_ref().map(bare)
    }

    /// The unrounded numbers behind a view. With a private part there is no falling back on the whole.
    pub(super) fn through(&self, visibility: Visibility) -> Option<&Measures> {
        match visibility.level {
            Disclosure::Blind => None,
            _ if visibility.public_only => self.public.as_ref(),
            _ => Some(&self.whole),
        }
    }
}

/// What one viewer may see of one phase.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Lens)]
pub struct Visibility {
    #[serde(rename = "disclosure")]
    pub level: Disclosure,
    pub decimals: u8,
    /// Scores are computed on the public documents only.
    pub public_only: bool,
}

impl Visibility {
    /// Rows that name the gold's own codes are shown only with the gold.
    fn shows_labels(self, about: Option<&MeasureInfo>) -> bool {
        match about.is_some_and(|it| it.lists_gold) {
            true => self.is_full(),
            false => self.level >= Disclosure::Labels,
        }
    }

    pub fn participant(phase: &PhaseSettings, published: bool) -> Self {
        Self {
            level: phase.disclosure,
            decimals: phase.decimals,
            public_only: phase.private_percent > 0 && !published,
        }
    }

    /// This visibility, narrowed to show no more than an unpublished `test` phase on the same gold does.
    /// `hides_its_private_part` says whether the public documents here are all public there too.
    pub fn within(self, test: &PhaseSettings, hides_its_private_part: bool) -> Self {
        let shows_private =
            test.private_percent > 0 && !(self.public_only && hides_its_private_part);
        let level = if shows_private {
            Disclosure::Blind
        } else {
            self.level.min(test.disclosure)
        };
        let is_rounded = level != Disclosure::Blind && test.disclosure != Disclosure::Full;
        Self {
            level,
            decimals: if is_rounded {
                self.decimals.min(test.decimals)
            } else {
                self.decimals
            },
            public_only: self.public_only,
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

    /// Whether counts may show, and with them anything item by item.
    pub fn is_full(self) -> bool {
        self.level == Disclosure::Full
    }

    pub(super) fn interval(self, exact: Interval) -> IntervalView {
        IntervalView {
            low: self.number(exact.low),
            high: self.number(exact.high),
        }
    }

    /// Rounds below `full`, since an exact ratio gives its counts away.
    pub(super) fn number(self, exact: f64) -> f64 {
        if self.is_full() {
            exact
        } else {
            rounded(exact, self.decimals)
        }
    }
}

/// Rounds as formatting does, so that a page and the API never disagree on a digit.
pub(super) fn rounded(exact: f64, decimals: u8) -> f64 {
    let written = format!("{exact:.*}", usize::from(decimals));
    // Adding 0 turns -0 into 0. Its sign would tell which of two scores that look equal is higher.
    written.parse().unwrap_or(0.0) + 0.0
}

/// What `visibility` lets through of `scores`: nothing at all in a blind phase.
pub fn disclose(scores: &Scores, visibility: Visibility) -> Option<Disclosed> {
    Some(views(scores.through(visibility)?, visibility))
}

/// Everything, for those who have the gold: the command line and the pack.
pub fn disclose_all(measures: &Measures) -> Disclosed {
    views(measures, Visibility::organizer(0))
}

fn views(measures: &Measures, visibility: Visibility) -> Disclosed {
    let each = measures.iter();
    each.map(|(name, measure)| (name.clone(), view(measure, visibility)))
        .collect()
}

fn view(measure: &Measure, visibility: Visibility) -> MeasureView {
    let figure = |value, interval: Option<Interval>, share: Option<Share>, count: Option<u64>| {
        let share = share.filter(|_| visibility.is_full());
        Figure {
            value: visibility.number(value),
            interval: interval.map(|interval| visibility.interval(interval)),
            right: share.map(|share| share.right),
            total: share.map(|share| share.total),
            count: count.filter(|_| visibility.is_full()),
        }
    };
    let rates = |precision, recall, f1, intervals: Option<RateIntervals>| RatesView {
        counts: None,
        precision: visibility.number(precision),
        recall: visibility.number(recall),
        f1: visibility.number(f1),
        intervals: intervals.map(|of| RateIntervalsView {
            precision: visibility.interval(of.precision),
            recall: visibility.interval(of.recall),
            f1: visibility.interval(of.f1),
        }),
    };
    let counted = |c: &Counted| RatesView {
        counts: visibility.is_full().then_some(Counts {
            tp: c.tp,
            tp_predicted: c.tp_predicted,
            fp: c.fp,
            fn_: c.fn_,
        }),
        ..rates(c.precision, c.recall, c.f1, c.intervals)
    };
    let by_label = visibility.level >= Disclosure::Labels;
    let labels = (measure.labels.iter()).filter(|_| visibility.shows_labels(measure.about()));
    let parts = measure.parts.iter().filter(|_| by_label);
    MeasureView {
        main: figure(
            measure.value,
            measure.interval,
            measure.share,
            measure.count,
        ),
        coefficient: measure.coefficient,
        about: measure.about().cloned(),
        confusion: match visibility.is_full() {
            true => measure.confusion.clone(),
            false => IndexMap::new(),
        },
        confusion_shares: match visibility.level {
            Disclosure::Labels => confusion_shares(measure, visibility),
            _ => IndexMap::new(),
        },
        micro: measure.micro.as_ref().map(counted),
        macro_average: (measure.macro_average.filter(|_| by_label))
            .map(|r| rates(r.precision, r.recall, r.f1, r.intervals)),
        labels: labels
            .map(|(label, c)| (label.clone(), counted(c)))
            .collect(),
        parts: parts
            .map(|(label, p)| (label.clone(), figure(p.value, p.interval, p.share, p.count)))
            .collect(),
    }
}

/// A share that is rounded to 0 is left out, or its key would tell that its count is not.
fn confusion_shares(
    measure: &Measure,
    visibility: Visibility,
) -> IndexMap<String, IndexMap<String, f64>> {
    let rows = measure.confusion.iter().filter_map(|(gold, counts)| {
        let items = measure.labels.get(gold).map(|it| it.tp + it.fn_)?;
        let share = |count: u64| visibility.number(count as f64 / items as f64);
        let shares = counts
            .iter()
            .map(|(class, &count)| (class.clone(), share(count)));
        let shares = IndexMap::<_, _>::from_iter(shares.filter(|&(_, share)| share > 0.0));
        (!shares.is_empty()).then(|| (gold.clone(), shares))
    });
    rows.collect()
}

/// Folds several runs into one view, number by number: their mean, say. It has no counts, intervals
/// or confusion matrix, leaves out what is undefined, and is rounded only after folding.
pub(super) fn disclose_folded(
    runs: &[&Scores],
    visibility: Visibility,
    fold: fn(&mut [f64]) -> f64,
) -> Option<Disclosed> {
    let exact = Visibility {
        level: Disclosure::Full,
        ..visibility
    };
    let views: Vec<Disclosed> = runs
        .iter()
        .filter_map(|scores| disclose(scores, exact))
        .collect();
    let mut folded = disclose(runs.first()?, visibility)?;
    for (name, measure) in &mut folded {
        let all: Vec<&MeasureView> = views.iter().filter_map(|view| view.get(name)).collect();
        let number = |pick: &dyn Fn(&MeasureView) -> Option<f64>| {
            let mut values: Vec<_> = all.iter().filter_map(|m| pick(m)).collect();
            let given = values.len();
            values.retain(|value| !value.is_nan());
            match given > 0 && values.is_empty() {
                true => f64::NAN,
                false => visibility.number(fold(&mut values)),
            }
        };
        let rates = |pick: &dyn Fn(&MeasureView) -> Option<RatesView>| RatesView {
            counts: None,
            precision: number(&|m| pick(m).map(|r| r.precision)),
            recall: number(&|m| pick(m).map(|r| r.recall)),
            f1: number(&|m| pick(m).map(|r| r.f1)),
            intervals: None,
        };
        let figure = |pick: &dyn Fn(&MeasureView) -> Option<f64>| Figure {
            value: number(pick),
            ..Figure::default()
        };
        (measure.confusion, measure.confusion_shares) = Default::default();
        measure.main = figure(&|m| Some(m.main.value));
        for (label, part) in &mut measure.parts {
            *part = figure(&|m| m.of_label(label));
        }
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
        json!(disclose(scores, Visibility::participant(&phase, published)))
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
    fn a_rounded_zero_has_no_sign() {
        assert_eq!(json!(rounded(-0.00001, 4)).to_string(), "0.0");
        assert_eq!(rounded(-0.00006, 4), -0.0001);
    }

    #[test]
    fn a_visibility_shows_no_more_than_a_test_on_its_gold() {
        use Disclosure::*;
        let phase = |disclosure, private_percent, decimals| PhaseSettings {
            disclosure,
            private_percent,
            decimals,
            ..Default::default()
        };
        let narrowed = |own, test, hides| {
            let visibility = Visibility::participant(&own, false).within(&test, hides);
            (visibility.level, visibility.decimals)
        };
        assert_eq!(
            narrowed(phase(Full, 0, 4), phase(Blind, 0, 2), true),
            (Blind, 4)
        );
        assert_eq!(
            narrowed(phase(Full, 0, 4), phase(Total, 0, 2), true),
            (Total, 2)
        );
        assert_eq!(
            narrowed(phase(Total, 0, 4), phase(Full, 0, 2), true),
            (Total, 4)
        );
        assert_eq!(
            narrowed(phase(Total, 0, 4), phase(Total, 30, 4), true).0,
            Blind
        );
        assert_eq!(
            narrowed(phase(Total, 30, 4), phase(Total, 30, 4), false).0,
            Blind
        );
        assert_eq!(
            narrowed(phase(Labels, 30, 4), phase(Total, 30, 4), true).0,
            Total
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
