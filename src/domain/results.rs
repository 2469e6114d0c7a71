//! A phase's scored runs with their ranking: a live board, or a frozen edition.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::disclosure::{Disclosed, Scores, Visibility, disclose_folded};
use super::ids::{SubmissionId, TeamId};
use super::ranking::{Placing, RankingRules, Standing};
use super::timestamp::Timestamp;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScoredRun {
    pub submission: SubmissionId,
    pub name: String,
    pub team: TeamId,
    pub team_name: String,
    pub team_alias: String,
    pub affiliation: String,
    pub received_at: Timestamp,
    /// The run's own standing or its team's, whichever is more severe.
    pub standing: Standing,
    pub withdrawn: bool,
    pub primary: bool,
    pub scores: Scores,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Results {
    pub signature: String,
    pub rules: RankingRules,
    pub ranking: Vec<Placing>,
    pub runs: Vec<ScoredRun>,
}

impl Results {
    pub fn new(
        signature: String,
        rules: RankingRules,
        runs: Vec<ScoredRun>,
        visibility: Visibility,
    ) -> Self {
        Self {
            signature,
            ranking: rules.rank(&runs, visibility),
            rules,
            runs,
        }
    }

    /// The board's lines from top to bottom, each with its rank if it has one.
    pub fn lines(&self) -> Vec<(Option<u32>, &ScoredRun)> {
        let by_id: HashMap<_, _> = self.runs.iter().map(|run| (run.submission, run)).collect();
        let line = |placing: &Placing| Some((placing.rank, *by_id.get(&placing.submission)?));
        self.ranking.iter().filter_map(line).collect()
    }

    /// The mean over ranked teams, each represented by its counted run.
    pub fn mean(&self, visibility: Visibility) -> Option<Disclosed> {
        disclose_folded(&self.ranked_scores(), visibility, |values| {
            values.iter().sum::<f64>() / values.len().max(1) as f64
        })
    }

    /// The median over ranked teams, each represented by its counted run.
    pub fn median(&self, visibility: Visibility) -> Option<Disclosed> {
        disclose_folded(&self.ranked_scores(), visibility, |values| {
            values.sort_by(f64::total_cmp);
            match values.len() {
                0 => 0.0,
                count => values[(count - 1) / 2].midpoint(values[count / 2]),
            }
        })
    }

    fn ranked_scores(&self) -> Vec<&Scores> {
        self.lines()
            .into_iter()
            .filter_map(|(rank, run)| rank.map(|_| &run.scores))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::disclosure::Disclosure;
    use crate::domain::phase::PhaseSettings;
    use crate::domain::testing::run;

    #[test]
    fn mean_and_median_are_over_counted_runs_and_obey_the_visibility() {
        // Counted F1: 1, 2/3, 1/2, 1/3. Team 1's worse run and the baseline stay out.
        let mut runs: Vec<_> = [(1, 0), (2, 1), (3, 2), (4, 4)]
            .map(|(id, fp)| run(id, id, 1, fp, 0))
            .into();
        runs.push(run(5, 1, 0, 9, 1));
        runs.push(ScoredRun {
            standing: Standing::Baseline,
            ..run(6, 6, 0, 9, 1)
        });
        let phase = PhaseSettings {
            disclosure: Disclosure::Total,
            ..Default::default()
        };
        let visibility = Visibility::participant(&phase, true);
        let results = Results::new(String::new(), phase.ranking(), runs, visibility);

        let (mean, median) = (
            results.mean(visibility).unwrap(),
            results.median(visibility).unwrap(),
        );
        assert_eq!(
            (mean["relations"].main.value, median["relations"].main.value),
            (0.625, 0.5833)
        );
        assert!(mean["relations"].labels.is_empty());
        let per_type = results.mean(Visibility::organizer(4)).unwrap()["relations"].labels["A"];
        assert_eq!((per_type.counts, per_type.recall), (None, 1.0));
        assert_eq!(
            results.mean(Visibility {
                level: Disclosure::Blind,
                ..visibility
            }),
            None
        );
    }
}
