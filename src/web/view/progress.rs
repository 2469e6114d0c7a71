//! A team's scores over time.

use crate::analysis::charts::{self, Progress, ProgressPoint};
use crate::scoring::Interval;
use crate::service::competitions::views::PhaseView;
use crate::service::runs::views::SubmissionView;

/// From those of `runs` that are in the phase and have a score to show. None for fewer than two.
pub fn chart(phase: &PhaseView, runs: &[SubmissionView]) -> Option<Progress> {
    let shown: Vec<_> = runs
        .iter()
        .filter(|run| run.path == phase.path && !run.withdrawn)
        .collect();
    let point = |run: &&SubmissionView| {
        Some(ProgressPoint {
            name: run.name.clone(),
            time: run.receipt.received_at.0,
            when: run.receipt.received_at.utc(),
            value: run.value?,
            interval: run.interval.map(|it| Interval::new(it.low, it.high)),
        })
    };
    let points: Vec<_> = shown.iter().filter_map(point).collect();
    let title = phase.ranked_by(&phase.settings.ranking());
    let measure = phase
        .settings
        .measure
        .as_ref()
        .or(phase.primary_measure.as_ref())?;
    charts::progress(
        &title,
        &points,
        shown.first()?.visibility.decimals,
        phase.describe(measure).lower_is_better,
    )
}
