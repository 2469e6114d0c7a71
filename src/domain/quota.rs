//! How many more runs a team may send.

use std::collections::BTreeMap;

use serde::Serialize;

use super::moment::Moment;
use super::phase::PhaseSettings;

#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct Allowance {
    pub used: u32,
    /// Runs left in the whole phase; null without a limit.
    pub left: Option<u32>,
    /// Runs left today; null without a daily limit.
    pub left_today: Option<u32>,
    /// When the daily limit renews.
    pub renews: Option<Moment>,
}

impl Allowance {
    /// `charged` holds the upload time of each run that counts. `extra` runs lift both limits,
    /// but each is spent once, however many days the phase has.
    pub fn of(phase: &PhaseSettings, extra: u32, charged: &[Moment], now: Moment) -> Self {
        let zone = &phase.time_zone;
        let mut by_day = BTreeMap::<_, u32>::new();
        for moment in charged {
            *by_day.entry(moment.in_zone(zone).date()).or_default() += 1;
        }
        let used = by_day.values().sum();
        let today = now.in_zone(zone);
        let used_today = by_day.remove(&today.date()).unwrap_or(0);
        let left_today = phase.runs_per_day.map(|limit| {
            let spent: u32 = by_day.values().map(|runs| runs.saturating_sub(limit)).sum();
            limit
                .saturating_add(extra.saturating_sub(spent))
                .saturating_sub(used_today)
        });
        let midnight = || today.tomorrow().and_then(|day| day.start_of_day()).ok();
        Self {
            used,
            left: phase
                .runs
                .map(|limit| limit.saturating_add(extra).saturating_sub(used)),
            left_today,
            renews: left_today
                .and_then(|_| midnight())
                .map(|start| start.timestamp().into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::testing::{at, zone};

    #[test]
    fn the_day_turns_at_midnight_in_the_phases_zone() {
        let phase = PhaseSettings {
            runs: Some(5),
            runs_per_day: Some(2),
            time_zone: zone("AoE"),
            ..Default::default()
        };
        let runs = [at("2027-03-01T13:00:00Z"), at("2027-03-02T01:00:00Z")];

        let before = Allowance::of(&phase, 0, &runs, at("2027-03-02T11:59:59Z"));
        assert_eq!(
            (before.used, before.left, before.left_today),
            (2, Some(3), Some(0))
        );
        assert_eq!(before.renews, Some(at("2027-03-02T12:00:00Z")));

        let after = Allowance::of(&phase, 0, &runs, at("2027-03-02T12:00:00Z"));
        assert_eq!((after.left, after.left_today), (Some(3), Some(2)));
    }

    #[test]
    fn an_extra_run_is_spent_once() {
        let phase = PhaseSettings {
            runs_per_day: Some(1),
            ..Default::default()
        };
        let monday = at("2027-03-01T10:00:00Z");
        let tuesday = at("2027-03-02T10:00:00Z");
        assert_eq!(
            Allowance::of(&phase, 1, &[monday], monday).left_today,
            Some(1)
        );
        assert_eq!(
            Allowance::of(&phase, 1, &[monday], tuesday).left_today,
            Some(2)
        );
        assert_eq!(
            Allowance::of(&phase, 1, &[monday, monday], tuesday).left_today,
            Some(1)
        );
        assert_eq!(Allowance::of(&phase, 1, &[monday], monday).left, None);
    }
}
