//! Whether two runs differ.

use indexmap::IndexSet;

use super::comparison::{Comparison, Contrast};
use crate::metrics::implied_by;
use crate::stats::intervals::MAX_LABELS;
use crate::stats::resampling::{RESAMPLES, SEED, Sample, interval};
use crate::stats::target::figure_title;
use crate::stats::{AnalysisError, Target, figures};
use crate::tallies::{Coefficient, MeasureInfo, Model, Over, Tallies};

/// Runs whose p-value is at most this are said to differ.
pub const LEVEL: f64 = 0.05;

/// Compares two runs over the documents that `wanted` accepts.
pub fn compare(
    a: &Tallies,
    b: &Tallies,
    target: &Target,
    wanted: impl Fn(&str) -> bool,
) -> Result<Comparison, AnalysisError> {
    let mut model = Model::new(&[a, b]);
    let (measure, whole) = target.resolve(&mut model)?;
    let (mut labels, mut formulas) = (Vec::new(), vec![whole]);
    // The whole is one of a correlation's parts.
    let same = a.coefficient(&measure).map(Coefficient::name);
    // Only those that a report on these documents names.
    let reports = [a, b].map(|run| run.measures_where(&wanted));
    let shown = reports
        .iter()
        .map(|it| &it[&measure])
        .flat_map(|it| it.labels.keys().chain(it.parts.keys()));
    let others = IndexSet::<&str>::from_iter(shown.map(String::as_str));
    for label in others
        .into_iter()
        .filter(|&it| Some(it) != same)
        .take(MAX_LABELS)
    {
        if let Some(formula) = model.formula(&measure, Over::Label(label), target.rate()) {
            labels.push(label.to_owned());
            formulas.push(formula);
        }
    }
    let sample = Sample::new(&model, wanted);
    let resampled = sample.bootstrap(&formulas, RESAMPLES);
    let contrast = |at: usize, p_value| {
        let [a, b] = [0, 1].map(|run| sample.value(run, &formulas[at]));
        let differences = resampled.as_ref().map(|resampled| {
            let pairs = resampled.of(0, at).into_iter().zip(resampled.of(1, at));
            pairs.map(|(a, b)| a - b).collect()
        });
        Contrast {
            a,
            b,
            difference: a - b,
            interval: differences.and_then(interval),
            p_value: if (a - b).is_nan() { f64::NAN } else { p_value },
        }
    };
    let test = |formulas| sample.randomise(&[[0, 1]], formulas, RESAMPLES);
    let by_label = (1..).zip(test(&formulas[1..]));
    let by_label = by_label.map(|(at, p_values)| contrast(at, p_values.corrected));
    Ok(Comparison {
        coefficient: a.coefficient(&measure),
        about: a.about(&measure).cloned(),
        measure,
        statistic: target.statistic,
        whole: contrast(0, test(&formulas[..1])[0].alone),
        labels: labels.into_iter().zip(by_label).collect(),
        documents: Some(sample.documents()),
        resamples: RESAMPLES,
        seed: SEED,
    })
}

impl Comparison {
    /// Such as "F1".
    pub fn title(&self) -> String {
        figure_title(&self.info(), self.statistic).to_owned()
    }

    pub fn info(&self) -> MeasureInfo {
        self.about
            .clone()
            .unwrap_or_else(|| implied_by(&self.measure))
            .correlated(self.coefficient.is_some())
    }

    /// The verdict, for runs that are called A and B.
    pub fn sentence(&self) -> &'static str {
        match (self.whole.is_significant(), self.whole.difference > 0.0) {
            _ if self.whole.difference.is_nan() => "A score is undefined, so nothing can be said.",
            (true, true) if self.info().lower_is_better => {
                "B scores lower than A, and so better, by more than chance would explain."
            }
            (true, false) if self.info().lower_is_better => {
                "A scores lower than B, and so better, by more than chance would explain."
            }
            (true, true) => "A scores higher than B, by more than chance would explain.",
            (true, false) => "B scores higher than A, by more than chance would explain.",
            (false, _) => "A and B cannot be told apart on these documents.",
        }
    }
}

impl Contrast {
    pub fn is_significant(&self) -> bool {
        self.p_value <= LEVEL
    }

    /// A, B, the difference, its interval and the p-value.
    pub fn texts(&self, decimals: u8) -> [String; 5] {
        let signed = |value| figures::signed(value, decimals);
        [
            figures::score(self.a, decimals),
            figures::score(self.b, decimals),
            signed(self.difference),
            figures::range(self.interval, signed),
            figures::p_value(self.p_value),
        ]
    }
}
