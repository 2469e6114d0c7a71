//! What organizers decide about a phase, and when it takes runs.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::check::{Checks, FieldError};
use super::choice::choices;
use super::disclosure::Disclosure;
use super::quota::DailyLimit;
use super::ranking::{Counted, RankingRules, Statistic, Ties};
use super::timestamp::{Timestamp, Zone};

/// More decimals than this would give a ratio's counts away.
pub(super) const MAX_DECIMALS: u8 = 6;
/// Every score tells something about the gold, so a phase that shows scores and sets no quota has this one.
pub const DEFAULT_RUNS_PER_DAY: u32 = 5;

choices! {
    #[derive(Default)]
    PhaseKind {
        Practice = "practice", "Practice";
        #[default]
        Test = "test", "Test";
        PostEvaluation = "post-evaluation", "Post-evaluation";
    }
}

choices! {
    /// Who may download a phase's released files once it has opened.
    #[derive(Default)]
    Downloads {
        #[default]
        Registered = "registered", "Approved participants";
        Anyone = "anyone", "Anyone";
    }
}

choices! {
    PhaseState {
        Upcoming = "upcoming", "Not open yet";
        Open = "open", "Open";
        Closed = "closed", "Closed";
        Published = "published", "Results published";
    }
}

/// One `[[tracks.phases]]` table of `competition.toml`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PhaseSettings {
    pub slug: String,
    pub title: String,
    pub kind: PhaseKind,
    /// The short name of the gold set.
    pub task: String,
    pub opens: Option<Timestamp>,
    pub closes: Option<Timestamp>,
    /// The zone that the phase's times are entered in, and whose midnight renews the daily quota.
    #[schema(value_type = String)]
    pub time_zone: Zone,
    pub disclosure: Disclosure,
    /// The share of scored documents that count only in the official results.
    pub private_percent: u8,
    /// Accepted runs per team.
    pub runs: Option<u32>,
    /// A number or `"unlimited"`. If this and `runs` are left out, it is 5 under `total` and `labels`.
    #[schema(value_type = Option<Value>)]
    pub runs_per_day: Option<DailyLimit>,
    /// The most calls to a judge that one run may take before it pauses for an organizer.
    pub judge_budget: Option<u64>,
    /// The measure that ranks the board; the preset's primary one if left out.
    pub measure: Option<String>,
    pub rank_by: Statistic,
    pub decimals: u8,
    pub ties: Ties,
    pub counted_run: Counted,
    pub downloads: Downloads,
    /// Anyone may take part in this phase, whatever the competition's registration rule.
    pub open_registration: bool,
}

impl Default for PhaseSettings {
    fn default() -> Self {
        Self {
            slug: String::new(),
            title: String::new(),
            kind: PhaseKind::default(),
            task: String::new(),
            opens: None,
            closes: None,
            time_zone: Zone::default(),
            disclosure: Disclosure::Blind,
            private_percent: 0,
            runs: None,
            runs_per_day: None,
            judge_budget: None,
            measure: None,
            rank_by: Statistic::default(),
            decimals: 4,
            ties: Ties::default(),
            counted_run: Counted::default(),
            downloads: Downloads::default(),
            open_registration: false,
        }
    }
}

impl PhaseSettings {
    pub fn check(&self) -> Result<(), Vec<FieldError>> {
        let mut checks = Checks::default();
        checks.line("title", "title", &self.title, 120);
        checks.slug("slug", &self.slug);
        if let (Some(opens), Some(closes)) = (self.opens, self.closes) {
            checks.require(
                opens < closes,
                "closes",
                "Set the deadline after the opening time",
            );
        }
        let per_day = self.daily_limit(self.disclosure);
        for (field, quota) in [("runs", self.runs), ("runs_per_day", per_day)] {
            checks.require(
                quota != Some(0),
                field,
                "Allow at least 1 run, or set no limit",
            );
        }
        let decimals = format!("Show between 1 and {MAX_DECIMALS} decimals");
        checks.require(
            (1..=MAX_DECIMALS).contains(&self.decimals),
            "decimals",
            decimals,
        );
        let percent =
            "Keep between 0 and 99 percent private. To hide every score, make the phase blind";
        checks.require(self.private_percent < 100, "private_percent", percent);
        checks.finish()
    }

    /// The runs that a team may send in a day while the phase shows this much.
    pub fn daily_limit(&self, shown: Disclosure) -> Option<u32> {
        let hides_counts = matches!(shown, Disclosure::Total | Disclosure::Labels);
        match self.runs_per_day {
            Some(DailyLimit::Runs(runs)) => Some(runs),
            Some(DailyLimit::Unlimited) => None,
            None => (hides_counts && self.runs.is_none()).then_some(DEFAULT_RUNS_PER_DAY),
        }
    }

    /// Whether teams can tune their runs on the very documents that decide the results.
    pub fn invites_probing(&self) -> bool {
        self.kind == PhaseKind::Test
            && matches!(self.disclosure, Disclosure::Total | Disclosure::Labels)
            && self.private_percent == 0
    }

    /// The deadline of a team that may have an extension. An extension never shortens a phase.
    pub fn deadline(&self, extension: Option<Timestamp>) -> Option<Timestamp> {
        self.closes
            .map(|closes| extension.map_or(closes, |extended| extended.max(closes)))
    }

    /// Where the phase stands for such a team. The deadline's own instant is still on time.
    pub fn state(
        &self,
        now: Timestamp,
        extension: Option<Timestamp>,
        published: bool,
    ) -> PhaseState {
        if published {
            PhaseState::Published
        } else if self.opens.is_some_and(|opens| now < opens) {
            PhaseState::Upcoming
        } else if self
            .deadline(extension)
            .is_some_and(|deadline| now > deadline)
        {
            PhaseState::Closed
        } else {
            PhaseState::Open
        }
    }

    pub fn ranking(&self) -> RankingRules {
        RankingRules {
            measure: self.measure.clone(),
            rank_by: self.rank_by,
            decimals: self.decimals,
            ties: self.ties,
            counted_run: self.counted_run,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_includes_both_its_ends_and_extensions_only_lengthen_it() {
        let phase = PhaseSettings {
            opens: Some(Timestamp(100)),
            closes: Some(Timestamp(200)),
            ..Default::default()
        };
        let state = |now, extension: Option<i64>| {
            phase.state(Timestamp(now), extension.map(Timestamp), false)
        };
        assert_eq!(state(99, None), PhaseState::Upcoming);
        assert_eq!(state(100, None), PhaseState::Open);
        assert_eq!(state(200, Some(150)), PhaseState::Open);
        assert_eq!(state(201, None), PhaseState::Closed);
        assert_eq!(state(201, Some(300)), PhaseState::Open);
        assert_eq!(
            phase.state(Timestamp(150), None, true),
            PhaseState::Published
        );
    }
}
