//! What a lens lets through of comparisons and of item-by-item outcomes.

use super::{Disclosure, Lens};
use crate::scoring::{Comparison, Contrast, Outcomes, Verdicts};

/// Nothing in a blind phase. `comparison` must be over the documents that the lens takes in.
pub fn disclose_comparison(comparison: &Comparison, lens: Lens) -> Option<Comparison> {
    let rounded = |exact: &Contrast| Contrast {
        a: lens.number(exact.a),
        b: lens.number(exact.b),
        difference: lens.number(exact.difference),
        interval: exact.interval.map(|it| it.map(|end| lens.number(end))),
        p_value: exact.p_value,
    };
    let labels = comparison
        .labels
        .iter()
        .filter(|_| lens.level >= Disclosure::Labels);
    (!lens.is_blind()).then(|| Comparison {
        measure: comparison.measure.clone(),
        statistic: comparison.statistic,
        coefficient: comparison.coefficient,
        whole: rounded(&comparison.whole),
        labels: labels
            .map(|(label, it)| (label.clone(), rounded(it)))
            .collect(),
        documents: comparison.documents.filter(|_| lens.is_full()),
        resamples: comparison.resamples,
        seed: comparison.seed,
    })
}

/// Outcomes are the gold itself: nothing below `full`, and only the documents that `lens` takes in.
pub fn disclose_outcomes(
    mut outcomes: Outcomes,
    lens: Lens,
    takes_in: impl Fn(&str) -> bool,
) -> Option<Outcomes> {
    outcomes.items.retain(|outcome| takes_in(&outcome.document));
    lens.is_full().then_some(outcomes)
}

/// The same for a judge's verdicts, which quote the gold.
pub fn disclose_verdicts(
    mut verdicts: Verdicts,
    lens: Lens,
    takes_in: impl Fn(&str) -> bool,
) -> Option<Verdicts> {
    verdicts.examples.retain(|example| takes_in(&example.id));
    lens.is_full().then_some(verdicts)
}
