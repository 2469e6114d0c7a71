//! What a visibility lets through of comparisons and of item-by-item outcomes.

use super::Visibility;
use crate::scoring::{Comparison, Contrast, Outcomes, Verdicts};

/// Nothing in a blind phase. `comparison` must be over the documents that the visibility takes in.
pub fn disclose_comparison(comparison: &Comparison, visibility: Visibility) -> Option<Comparison> {
    let rounded = |exact: &Contrast| Contrast {
        a: visibility.number(exact.a),
        b: visibility.number(exact.b),
        difference: visibility.number(exact.difference),
        interval: exact
            .interval
            .map(|it| it.map(|end| visibility.number(end))),
        p_value: exact.p_value,
    };
    let labels = comparison
        .labels
        .iter()
        .filter(|_| visibility.shows_labels(comparison.about.as_ref()));
    (!visibility.is_blind()).then(|| Comparison {
        measure: comparison.measure.clone(),
        about: comparison.about.clone(),
        statistic: comparison.statistic,
        coefficient: comparison.coefficient,
        whole: rounded(&comparison.whole),
        labels: labels
            .map(|(label, it)| (label.clone(), rounded(it)))
            .collect(),
        documents: comparison.documents.filter(|_| visibility.is_full()),
        resamples: comparison.resamples,
        seed: comparison.seed,
    })
}

/// Outcomes are the gold itself: nothing below `full`, and only the documents that `visibility` takes in.
pub fn disclose_outcomes(
    mut outcomes: Outcomes,
    visibility: Visibility,
    takes_in: impl Fn(&str) -> bool,
) -> Option<Outcomes> {
    outcomes.items.retain(|outcome| takes_in(&outcome.document));
    visibility.is_full().then_some(outcomes)
}

/// The same for a judge's verdicts, which quote the gold.
pub fn disclose_verdicts(
    mut verdicts: Verdicts,
    visibility: Visibility,
    takes_in: impl Fn(&str) -> bool,
) -> Option<Verdicts> {
    verdicts.examples.retain(|example| takes_in(&example.id));
    visibility.is_full().then_some(verdicts)
}
