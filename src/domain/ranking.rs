//! Which run counts for a team, and in what order teams stand.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::choice::{Choice, choices};
use super::columns::full_title;
use super::disclosure::{IntervalView, Scores, Visibility, rounded};
use super::ids::{SubmissionId, TeamId};
use super::results::ScoredRun;
use super::timestamp::Timestamp;
use crate::scoring::{self, Measure, MeasureInfo};

choices! {
    /// The number of a measure that ranks the board.
    #[derive(Default)]
    Statistic {
        #[default]
        Value = "value", "The main figure, such as micro F1 or accuracy";
        Precision = "precision", "Precision";
        Recall = "recall", "Recall";
        MacroF1 = "macro-f1", "Macro F1";
    }
}

choices! {
    #[derive(Default)]
    Ties {
        #[default]
        Shared = "shared", "Exactly equal scores share a rank";
        Rounded = "rounded", "Scores that are equal as shown share a rank";
        Earliest = "earliest", "Of equal scores, the earlier upload ranks higher";
    }
}

choices! {
    /// Which of a team's runs stands for it.
    #[derive(Default)]
    Counted {
        #[default]
        Best = "best", "Each team’s best run";
        Last = "last", "Each team’s last run";
        Primary = "primary", "The run each team names as primary, or else its last";
    }
}

choices! {
    /// How organizers have marked a run or a whole team, from mildest to most severe.
    #[derive(Default)]
    Standing {
        #[default]
        Regular = "regular", "Regular";
        Baseline = "baseline", "Baseline";
        Late = "late", "Late, unofficial";
        Hidden = "hidden", "Hidden";
        Disqualified = "disqualified", "Disqualified";
    }
}

impl From<scoring::Statistic> for Statistic {
    fn from(statistic: scoring::Statistic) -> Self {
        match statistic {
            scoring::Statistic::Value => Self::Value,
            scoring::Statistic::Precision => Self::Precision,
            scoring::Statistic::Recall => Self::Recall,
            scoring::Statistic::MacroF1 => Self::MacroF1,
        }
    }
}

impl From<Statistic> for scoring::Statistic {
    fn from(statistic: Statistic) -> Self {
        match statistic {
            Statistic::Value => Self::Value,
            Statistic::Precision => Self::Precision,
            Statistic::Recall => Self::Recall,
            Statistic::MacroF1 => Self::MacroF1,
        }
    }
}

impl Standing {
    pub fn is_on_board(self) -> bool {
        self < Self::Hidden
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RankingRules {
    pub measure: Option<String>,
    pub rank_by: Statistic,
    pub decimals: u8,
    pub ties: Ties,
    pub counted_run: Counted,
}

/// One line of a board. Baselines, late runs and undefined scores are listed without a rank.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placing {
    pub rank: Option<u32>,
    pub submission: SubmissionId,
}

/// What ranking needs to know of a run.
#[derive(Clone, Copy, Debug)]
pub struct Contender {
    pub submission: SubmissionId,
    pub team: TeamId,
    pub received_at: Timestamp,
    /// The run's own standing or its team's, whichever is more severe.
    pub standing: Standing,
    pub withdrawn: bool,
    pub primary: bool,
    pub value: Exact,
}

/// A ranking number before rounding. It can be ranked, and not read.
#[derive(Clone, Copy, Debug)]
pub struct Exact {
    value: f64,
    /// The better run's is higher, also where a lower value is better.
    merit: f64,
}

impl Contender {
    pub fn is_in_play(&self) -> bool {
        self.standing.is_on_board() && !self.withdrawn
    }
}

impl RankingRules {
    /// The board's lines from top to bottom: none in a blind phase.
    pub fn rank(&self, runs: &[ScoredRun], visibility: Visibility) -> Vec<Placing> {
        let contender = |run: &ScoredRun| {
            Some(Contender {
                submission: run.submission,
                team: run.team,
                received_at: run.received_at,
                standing: run.standing,
                withdrawn: run.withdrawn,
                primary: run.primary,
                value: self.exact_value(&run.scores, visibility)?,
            })
        };
        self.place(&runs.iter().filter_map(contender).collect::<Vec<_>>())
    }

    pub fn place(&self, runs: &[Contender]) -> Vec<Placing> {
        let mut contenders = BTreeMap::<_, Vec<(&Contender, f64)>>::new();
        for run in runs.iter().filter(|run| run.is_in_play()) {
            // Every baseline has a line of its own, even when one team uploaded them all.
            let alone = (run.standing == Standing::Baseline).then_some(run.submission);
            contenders
                .entry((run.team, run.standing, alone))
                .or_default()
                .push((run, run.value.merit));
        }
        let mut lines: Vec<_> = contenders
            .into_values()
            .filter_map(|runs| self.counted(runs))
            .collect();
        lines.sort_by(|a, b| {
            b.1.total_cmp(&a.1)
                .then(upload_order(a.0).cmp(&upload_order(b.0)))
        });

        let (mut ranked, mut above) = (0, None::<(u32, f64)>);
        let place = |(run, value): (&Contender, f64)| {
            let rank =
                (run.standing == Standing::Regular && !run.value.value.is_nan()).then(|| {
                    ranked += 1;
                    let tied = above.filter(|&(_, higher)| self.tied(higher, value));
                    let rank = tied.map_or(ranked, |(rank, _)| rank);
                    above = Some((rank, value));
                    rank
                });
            Placing {
                rank,
                submission: run.submission,
            }
        };
        lines.into_iter().map(place).collect()
    }

    /// The number that ranks, in words. `primary` is the task's primary measure, if it is known.
    pub fn title(&self, primary: Option<&str>, describe: impl Fn(&str) -> MeasureInfo) -> String {
        match self.measure.as_deref().or(primary) {
            Some(name) => {
                let info = describe(name);
                let direction = if info.lower_is_better {
                    ", lowest first"
                } else {
                    ""
                };
                full_title(name, &info, self.rank_by) + direction
            }
            None if self.rank_by == Statistic::Value => "The task’s main score".to_owned(),
            None => self.rank_by.title().to_owned(),
        }
    }

    /// The ranking number of a run as `visibility` shows it.
    pub fn value(&self, scores: &Scores, visibility: Visibility) -> Option<f64> {
        let exact = self.exact_value(scores, visibility)?;
        Some(visibility.number(exact.value))
    }

    /// The 95% interval of that number.
    pub fn interval(&self, scores: &Scores, visibility: Visibility) -> Option<IntervalView> {
        let interval = self
            .measure_in(scores, visibility)?
            .1
            .interval_of(self.rank_by.into())?;
        Some(visibility.interval(interval))
    }

    pub fn exact_value(&self, scores: &Scores, visibility: Visibility) -> Option<Exact> {
        let (name, measure) = self.measure_in(scores, visibility)?;
        let value = measure.statistic(self.rank_by.into())?;
        Some(Exact {
            value,
            merit: measure.merit(name, value),
        })
    }

    fn measure_in<'a>(
        &self,
        scores: &'a Scores,
        visibility: Visibility,
    ) -> Option<(&'a String, &'a Measure)> {
        let measures = scores.through(visibility)?;
        match &self.measure {
            Some(name) => measures.get_key_value(name),
            None => measures.first(),
        }
    }

    fn counted<'a>(&self, runs: Vec<(&'a Contender, f64)>) -> Option<(&'a Contender, f64)> {
        runs.into_iter().max_by(|(a, a_value), (b, b_value)| {
            let later = upload_order(a).cmp(&upload_order(b));
            match self.counted_run {
                Counted::Best => a_value.total_cmp(b_value).then(later.reverse()),
                Counted::Last => later,
                Counted::Primary => a.primary.cmp(&b.primary).then(later),
            }
        })
    }

    fn tied(&self, a: f64, b: f64) -> bool {
        match self.ties {
            Ties::Shared => a == b,
            Ties::Rounded => rounded(a, self.decimals) == rounded(b, self.decimals),
            Ties::Earliest => false,
        }
    }
}

fn upload_order(run: &Contender) -> impl Ord {
    (run.received_at, run.submission)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::phase::PhaseSettings;
    use crate::domain::testing::run;

    fn board(runs: &[ScoredRun], change: impl Fn(&mut RankingRules)) -> Vec<(Option<u32>, i64)> {
        let mut rules = PhaseSettings::default().ranking();
        change(&mut rules);
        let placings = rules.rank(runs, Visibility::organizer(4));
        placings
            .iter()
            .map(|line| (line.rank, line.submission.0))
            .collect()
    }

    #[test]
    fn ties_follow_the_rule() {
        // F1: 1/2, 1/2 from other counts, just under 1/2, 1/3.
        let runs = [
            run(1, 1, 1, 2, 0),
            run(2, 2, 3, 3, 3),
            run(3, 3, 50_000, 100_001, 0),
            run(4, 4, 1, 4, 0),
        ];
        let ranks = |ties| {
            board(&runs, |r| r.ties = ties)
                .iter()
                .map(|l| l.0.unwrap())
                .collect::<Vec<_>>()
        };
        assert_eq!(ranks(Ties::Shared), [1, 1, 3, 4]);
        assert_eq!(ranks(Ties::Rounded), [1, 1, 1, 4]);
        assert_eq!(
            board(&runs[..2], |r| r.ties = Ties::Earliest),
            [(Some(1), 1), (Some(2), 2)]
        );
    }

    #[test]
    fn the_counted_run_follows_the_rule() {
        let mut runs = [
            run(1, 1, 1, 5, 0),
            run(2, 1, 1, 0, 0),
            run(3, 1, 2, 0, 0),
            run(4, 1, 1, 1, 0),
        ];
        let counted = |runs: &[ScoredRun], rule| board(runs, |r| r.counted_run = rule)[0].1;
        assert_eq!(counted(&runs, Counted::Best), 2);
        assert_eq!(counted(&runs, Counted::Last), 4);
        assert_eq!(counted(&runs, Counted::Primary), 4);
        runs[0].primary = true;
        assert_eq!(counted(&runs, Counted::Primary), 1);
        runs[0].withdrawn = true;
        assert_eq!(counted(&runs, Counted::Primary), 4);
    }

    #[test]
    fn marked_runs_take_no_rank() {
        let mut runs = [1, 2, 3, 4, 5, 6].map(|id| run(id, 1, 1, id as u64, 0));
        let marks = [
            Standing::Disqualified,
            Standing::Hidden,
            Standing::Late,
            Standing::Baseline,
        ];
        for (run, standing) in runs.iter_mut().zip(marks) {
            run.standing = standing;
        }
        runs[5].standing = Standing::Baseline;
        assert_eq!(
            board(&runs, |_| {}),
            [(None, 3), (None, 4), (Some(1), 5), (None, 6)]
        );
    }

    #[test]
    fn the_statistic_decides_the_order_and_a_blind_board_has_none() {
        let runs = [run(1, 1, 1, 0, 3), run(2, 2, 4, 4, 0)];
        assert_eq!(board(&runs, |r| r.rank_by = Statistic::Precision)[0].1, 1);
        assert_eq!(board(&runs, |r| r.rank_by = Statistic::Recall)[0].1, 2);
        let blind = PhaseSettings::default();
        assert_eq!(
            blind
                .ranking()
                .rank(&runs, Visibility::participant(&blind, false)),
            []
        );
    }
}
