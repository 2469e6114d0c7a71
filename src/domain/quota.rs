//! How many more runs a team may send.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::disclosure::Disclosure;
use super::phase::PhaseSettings;
use super::timestamp::Timestamp;

const UNLIMITED: &str = "unlimited";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Value", try_from = "Value")]
pub enum DailyLimit {
    Runs(u32),
    Unlimited,
}

impl FromStr for DailyLimit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.eq_ignore_ascii_case(UNLIMITED) {
            return Ok(Self::Unlimited);
        }
        let runs = text.parse().map(Self::Runs);
        runs.map_err(|_| format!("Enter a whole number or “{UNLIMITED}”, not “{text}”"))
    }
}

impl fmt::Display for DailyLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Runs(runs) => runs.fmt(f),
            Self::Unlimited => f.write_str(UNLIMITED),
        }
    }
}

impl TryFrom<Value> for DailyLimit {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        value
            .as_str()
            .map_or_else(|| value.to_string().parse(), str::parse)
    }
}

impl From<DailyLimit> for Value {
    fn from(limit: DailyLimit) -> Self {
        match limit {
            DailyLimit::Runs(runs) => runs.into(),
            DailyLimit::Unlimited => UNLIMITED.into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct Allowance {
    pub used: u32,
    /// Runs left in the whole phase; null without a limit.
    pub left: Option<u32>,
    /// Runs left today; null without a daily limit.
    pub left_today: Option<u32>,
    /// When the daily limit renews.
    pub renews: Option<Timestamp>,
}

impl Allowance {
    /// How many runs the team can send now. None without a limit.
    pub fn slots(&self) -> Option<u32> {
        self.left.into_iter().chain(self.left_today).min()
    }

    /// `charged` holds the upload time of each run that counts. `extra` runs lift both limits,
    /// but each is spent once, however many days the phase has.
    pub fn of(
        phase: &PhaseSettings,
        shown: Disclosure,
        extra: u32,
        charged: &[Timestamp],
        now: Timestamp,
    ) -> Self {
        let zone = &phase.time_zone;
        let mut by_day = BTreeMap::<_, u32>::new();
        for moment in charged {
            *by_day.entry(moment.in_zone(zone).date()).or_default() += 1;
        }
        let used = by_day.values().sum();
        let today = now.in_zone(zone);
        let used_today = by_day.remove(&today.date()).unwrap_or(0);
        let left_today = phase.daily_limit(shown).map(|limit| {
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
            runs_per_day: Some(DailyLimit::Runs(2)),
            time_zone: zone("AoE"),
            ..Default::default()
        };
        let runs = [at("2027-03-01T13:00:00Z"), at("2027-03-02T01:00:00Z")];

        let before = Allowance::of(
            &phase,
            Disclosure::Total,
            0,
            &runs,
            at("2027-03-02T11:59:59Z"),
        );
        assert_eq!(
            (before.used, before.left, before.left_today),
            (2, Some(3), Some(0))
        );
        assert_eq!(before.renews, Some(at("2027-03-02T12:00:00Z")));

        let after = Allowance::of(
            &phase,
            Disclosure::Total,
            0,
            &runs,
            at("2027-03-02T12:00:00Z"),
        );
        assert_eq!((after.left, after.left_today), (Some(3), Some(2)));
    }

    #[test]
    fn an_extra_run_is_spent_once() {
        let phase = PhaseSettings {
            runs_per_day: Some(DailyLimit::Runs(1)),
            ..Default::default()
        };
        let monday = at("2027-03-01T10:00:00Z");
        let tuesday = at("2027-03-02T10:00:00Z");
        assert_eq!(
            Allowance::of(&phase, Disclosure::Total, 1, &[monday], monday).left_today,
            Some(1)
        );
        assert_eq!(
            Allowance::of(&phase, Disclosure::Total, 1, &[monday], tuesday).left_today,
            Some(2)
        );
        assert_eq!(
            Allowance::of(&phase, Disclosure::Total, 1, &[monday, monday], tuesday).left_today,
            Some(1)
        );
        assert_eq!(
            Allowance::of(&phase, Disclosure::Total, 1, &[monday], monday).left,
            None
        );
    }
}
