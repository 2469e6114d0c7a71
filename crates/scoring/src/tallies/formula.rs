//! A score as a function of column sums, worked out for many resamples at once.

use std::array::from_fn;

use crate::tallies::correlated::of_means;
use crate::tallies::{Coefficient, Curve};

/// Numbers are columns of a [`Model`](super::Model).
#[derive(Clone, Debug)]
pub enum Formula {
    Ratio(usize, usize),
    /// A ratio in which 0/0 is undefined.
    Quotient(usize, usize),
    Column(usize),
    /// The correlation of systems' means, from their sums of scores, of ratings and of items.
    OfMeans(Coefficient, Vec<[usize; 3]>),
    F1(Box<[Formula; 2]>),
    Rounded(Box<Formula>, u8),
    Mean(Vec<(Weight, Formula)>),
    /// Matched and all n-grams of each order, and then the outputs' and the references' length.
    Bleu(Box<[[usize; 2]; 5]>),
    Area {
        curve: Curve,
        gold: usize,
        /// Predictions and hits.
        steps: Vec<[usize; 2]>,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Weight {
    One,
    /// One if the column's sum is not 0.
    IfAny(usize),
    Sum(usize),
}

impl Formula {
    /// The score in each of `N` lanes, from each column's sums in those lanes.
    #[inline(always)]
    pub fn values<const N: usize>(&self, sums: &[[f64; N]]) -> [f64; N] {
        // The commonest case is inlined, so that it gets its caller's vector instructions.
        match *self {
            Self::Ratio(part, whole) => ratios(&sums[part], &sums[whole]),
            _ => self.compound_values(sums),
        }
    }

    pub fn value(&self, sums: &[f64]) -> f64 {
        self.values::<1>(sums.as_chunks().0)[0]
    }

    fn compound_values<const N: usize>(&self, sums: &[[f64; N]]) -> [f64; N] {
        match self {
            Self::Ratio(part, whole) => ratios(&sums[*part], &sums[*whole]),
            Self::Quotient(part, whole) => from_fn(|lane| sums[*part][lane] / sums[*whole][lane]),
            Self::Column(column) => sums[*column],
            Self::OfMeans(coefficient, systems) => from_fn(|lane| {
                let systems = systems.iter().map(|it| it.map(|at| sums[at][lane]));
                of_means(*coefficient, systems)
            }),
            Self::F1(pair) => {
                let [p, r] = [0, 1].map(|side| pair[side].compound_values(sums));
                from_fn(|lane| ratio(2.0 * p[lane] * r[lane], p[lane] + r[lane]))
            }
            Self::Rounded(formula, places) => formula.compound_values(sums).map(|value| {
                // Formatting rounds the exact binary value, as Python does; scaling would not.
                let text = format!("{value:.*}", usize::from(*places));
                text.parse().unwrap_or(value)
            }),
            Self::Mean(terms) => {
                let (mut total, mut weights) = ([0.0; N], [0.0; N]);
                for (weight, formula) in terms {
                    let values = formula.compound_values(sums);
                    let weight = match *weight {
                        Weight::One => [1.0; N],
                        Weight::IfAny(column) => sums[column].map(|sum| f64::from(sum > 0.0)),
                        Weight::Sum(column) => sums[column],
                    };
                    for lane in 0..N {
                        total[lane] += weight[lane] * values[lane];
                        weights[lane] += weight[lane];
                    }
                }
                ratios(&total, &weights)
            }
            Self::Bleu(pairs) => {
                from_fn(|lane| bleu(pairs.map(|pair| pair.map(|at| sums[at][lane]))))
            }
            Self::Area { curve, gold, steps } => from_fn(|lane| {
                let steps = steps.iter().map(|step| step.map(|at| sums[at][lane]));
                curve.area(sums[*gold][lane], steps)
            }),
        }
    }
}

/// With sacreBLEU's default smoothing: each order with no match counts as half the one before it.
fn bleu([orders @ .., [length, reference]]: [[f64; 2]; 5]) -> f64 {
    if orders[0][0] == 0.0 || orders[3][1] == 0.0 {
        return 0.0;
    }
    let mut stand_in = 1.0;
    let logarithms = orders.map(|[matched, all]| {
        if matched == 0.0 {
            stand_in /= 2.0;
            return (stand_in / all).ln();
        }
        (matched / all).ln()
    });
    (logarithms.iter().sum::<f64>() / 4.0 + (1.0 - reference / length).min(0.0)).exp()
}

/// 0/0 is 0.
#[inline(always)]
pub(super) fn ratio(part: f64, whole: f64) -> f64 {
    if whole == 0.0 { 0.0 } else { part / whole }
}

#[inline(always)]
fn ratios<const N: usize>(parts: &[f64; N], wholes: &[f64; N]) -> [f64; N] {
    let mut values = [0.0; N];
    for lane in 0..N {
        values[lane] = ratio(parts[lane], wholes[lane]);
    }
    values
}
