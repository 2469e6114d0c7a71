//! An interval for every figure of a report.

use foldhash::HashSet;
use rayon::prelude::*;

use crate::stats::resampling::{Sample, interval};
use crate::tallies::{Interval, Measure, Measures, Model, Over, Rate, RateIntervals, Tallies};

/// Fewer than for a board, since these are drawn whenever a run is scored.
pub(crate) const RESAMPLES: usize = 2000;
/// Where a run may invent labels, those past this many get no interval.
pub(crate) const MAX_LABELS: usize = 1000;

/// The scores over the documents that `wanted` accepts. With fewer than two there are no intervals.
pub fn with_intervals(tallies: &Tallies, wanted: impl Fn(&str) -> bool) -> Measures {
    let mut measures = tallies.measures_where(&wanted);
    let mut model = Model::new(&[tallies]);
    let (mut formulas, mut slots) = (Vec::new(), Vec::new());
    for (name, measure) in &mut measures {
        let shown = HashSet::from_iter(
            (measure.labels.keys().chain(measure.parts.keys()))
                .take(MAX_LABELS)
                .map(String::as_str),
        );
        let labels = model
            .labels(name)
            .into_iter()
            .filter(|label| shown.contains(label));
        let overs = [Over::All, Over::Macro]
            .into_iter()
            .chain(labels.map(Over::Label));
        let rates: &[Rate] = match measure.micro {
            Some(_) => &[Rate::Precision, Rate::Recall, Rate::Value],
            None => &[Rate::Value],
        };
        for over in overs {
            let found = rates.iter().map(|&rate| model.formula(name, over, rate));
            if let Some(found) = found.collect::<Option<Vec<_>>>() {
                slots.push((
                    name.clone(),
                    over,
                    formulas.len()..formulas.len() + found.len(),
                ));
                formulas.extend(found);
            }
        }
    }
    let Some(resampled) = Sample::new(&model, wanted).bootstrap(&formulas, RESAMPLES) else {
        return measures;
    };
    let intervals = (0..formulas.len()).into_par_iter();
    let intervals: Vec<_> = intervals.map(|at| interval(resampled.of(0, at))).collect();
    for (name, over, places) in slots {
        fill(&mut measures[&name], over, &intervals[places]);
    }
    measures
}

fn fill(measure: &mut Measure, over: Over, intervals: &[Option<Interval>]) {
    let value = intervals.last().copied().flatten();
    let rates = match *intervals {
        [Some(precision), Some(recall), Some(f1)] => Some(RateIntervals {
            precision,
            recall,
            f1,
        }),
        _ => None,
    };
    match over {
        Over::All => {
            measure.interval = value;
            if let Some(micro) = &mut measure.micro {
                micro.intervals = rates;
            }
        }
        Over::Macro => {
            if let Some(average) = &mut measure.macro_average {
                average.intervals = rates;
            }
        }
        Over::Label(label) => {
            if let Some(counted) = measure.labels.get_mut(label) {
                counted.intervals = rates;
            }
            if let Some(part) = measure.parts.get_mut(label) {
                part.interval = value;
            }
        }
    }
}
