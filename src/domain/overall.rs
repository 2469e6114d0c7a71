//! One ranking across a competition's tracks.
//!
//! It is worked out from the ranks and the scores that the tracks' boards show, at their decimals.
//! So it tells nothing that they do not, and anyone can recompute it from them.

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

use super::choice::choices;
use super::disclosure::rounded;
use super::ids::TeamId;
use super::phase::MAX_DECIMALS;

/// Scores are added as whole numbers of this many parts, so that equal means are exactly equal.
const PARTS: f64 = 10_u32.pow(MAX_DECIMALS as u32) as f64;

choices! {
    #[derive(Default)]
    OverallBy {
        #[default]
        Off = "off", "No overall board";
        MeanScore = "mean-score", "Mean score";
        MeanRank = "mean-rank", "Mean rank";
    }
}

choices! {
    /// What follows for a team that has no rank in one of the tracks.
    #[derive(Default)]
    MissingTrack {
        #[default]
        Worst = "worst", "It counts as a score of 0, or as the rank after the last";
        Unranked = "unranked", "The team gets no overall rank";
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
pub struct OverallRules {
    pub by: OverallBy,
    pub missing: MissingTrack,
}

/// The ranked lines of one track's board.
pub struct TrackRanking {
    pub lower_is_better: bool,
    pub decimals: u8,
    /// Each team's rank and score.
    pub teams: BTreeMap<TeamId, (u32, f64)>,
}

#[derive(Debug, PartialEq)]
pub struct OverallPlacing {
    pub team: TeamId,
    /// The team's rank and its mean. None if it lacks a track and the rules ask for all.
    pub place: Option<(u32, f64)>,
    /// What each track adds to the mean.
    pub counted: Vec<Option<f64>>,
}

impl OverallRules {
    /// Every team that has a rank in some track, in the order of their ids.
    pub fn place(self, tracks: &[TrackRanking]) -> Vec<OverallPlacing> {
        let mut counted = BTreeMap::<TeamId, Vec<Option<f64>>>::new();
        let missing = Vec::from_iter(tracks.iter().map(|track| self.for_missing(track)));
        for (at, track) in tracks.iter().enumerate() {
            for (&team, &line) in &track.teams {
                counted.entry(team).or_insert_with(|| missing.clone())[at] =
                    Some(self.for_line(track, line));
            }
        }
        let sum = |parts: &[Option<f64>]| parts.iter().copied().sum::<Option<f64>>();
        let cost = |sum: f64| match self.by {
            OverallBy::MeanRank => sum,
            _ => -sum,
        };
        let mut costs = Vec::from_iter(counted.values().filter_map(|it| sum(it)).map(cost));
        costs.sort_by(f64::total_cmp);
        let place = |sum: f64| {
            let ahead = costs.partition_point(|&other| other < cost(sum));
            (ahead as u32 + 1, sum / (PARTS * tracks.len() as f64))
        };
        let placing = |(team, parts): (TeamId, Vec<Option<f64>>)| OverallPlacing {
            team,
            place: sum(&parts).map(place),
            counted: parts.iter().map(|it| Some((*it)? / PARTS)).collect(),
        };
        counted.into_iter().map(placing).collect()
    }

    /// The rules in words, for the board, the rules page and the pack.
    pub fn statement(self) -> String {
        let mean = match self.by {
            OverallBy::MeanRank => "Teams are ranked by the mean of their ranks in the tracks.",
            _ => {
                "Teams are ranked by the mean of their scores in the tracks, at the decimals that \
                 the boards show. Where lower is better, 1 minus the score counts."
            }
        };
        let missing = match (self.missing, self.by) {
            (MissingTrack::Unranked, _) => "A team with no rank in a track gets no overall rank.",
            (_, OverallBy::MeanRank) => {
                "A team with no rank in a track counts as ranked just after all who have one."
            }
            _ => {
                "A team with no rank in a track counts 0 there, or the track’s worst score if that \
                 is below 0."
            }
        };
        format!("{mean} {missing} Equal means share a rank.")
    }

    fn for_line(self, track: &TrackRanking, (rank, score): (u32, f64)) -> f64 {
        let shown = (rounded(score, track.decimals) * PARTS).round();
        match self.by {
            OverallBy::MeanRank => f64::from(rank) * PARTS,
            _ if track.lower_is_better => PARTS - shown,
            _ => shown,
        }
    }

    /// Staying out of a track never counts for more than taking part in it.
    fn for_missing(self, track: &TrackRanking) -> Option<f64> {
        let lines = track.teams.values();
        (self.missing == MissingTrack::Worst).then(|| match self.by {
            OverallBy::MeanRank => (lines.len() + 1) as f64 * PARTS,
            _ => lines.fold(0.0, |worst, &line| self.for_line(track, line).min(worst)),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::MissingTrack::{Unranked, Worst};
    use super::OverallBy::{MeanRank, MeanScore};
    use super::*;

    /// Takes each team's id, rank and score.
    fn track(lines: &[(i64, u32, f64)]) -> TrackRanking {
        let lines = lines.iter();
        TrackRanking {
            lower_is_better: false,
            decimals: 4,
            teams: lines
                .map(|&(team, rank, score)| (TeamId(team), (rank, score)))
                .collect(),
        }
    }

    fn places(
        by: OverallBy,
        missing: MissingTrack,
        tracks: &[TrackRanking],
    ) -> Vec<Option<(u32, f64)>> {
        let placings = OverallRules { by, missing }.place(tracks);
        placings.iter().map(|it| it.place).collect()
    }

    #[test]
    fn a_missing_track_counts_as_the_rules_say() {
        let tracks = [
            track(&[(3, 1, 0.9), (1, 2, 0.8), (2, 3, 0.2)]),
            track(&[(2, 1, 0.6), (1, 2, 0.5)]),
        ];
        assert_eq!(
            places(MeanScore, Worst, &tracks),
            [Some((1, 0.65)), Some((3, 0.4)), Some((2, 0.45))]
        );
        assert_eq!(
            places(MeanScore, Unranked, &tracks),
            [Some((1, 0.65)), Some((2, 0.4)), None]
        );
        assert_eq!(places(MeanRank, Worst, &tracks), [Some((1, 2.0)); 3]);
        assert_eq!(
            places(MeanRank, Unranked, &tracks),
            [Some((1, 2.0)), Some((1, 2.0)), None]
        );
    }

    #[test]
    fn equal_means_share_a_rank_and_the_next_is_skipped() {
        // As floating-point numbers, 0.1 + 0.2 is more than 0.3 + 0.
        let tracks = [
            track(&[(2, 1, 0.3), (1, 2, 0.1), (3, 2, 0.1)]),
            track(&[(1, 1, 0.2), (3, 2, 0.1), (2, 3, 0.0)]),
        ];
        assert_eq!(
            places(MeanScore, Worst, &tracks),
            [Some((1, 0.15)), Some((1, 0.15)), Some((3, 0.1))]
        );
        assert_eq!(
            places(MeanRank, Worst, &tracks),
            [Some((1, 1.5)), Some((2, 2.0)), Some((2, 2.0))]
        );
    }

    #[test]
    fn digits_that_a_board_does_not_show_do_not_count() {
        let tracks = [TrackRanking {
            decimals: 2,
            ..track(&[(1, 1, 0.504), (2, 2, 0.496)])
        }];
        assert_eq!(places(MeanScore, Worst, &tracks), [Some((1, 0.5)); 2]);
    }

    #[test]
    fn a_loss_counts_as_its_complement_and_staying_out_gains_nothing() {
        let loss = TrackRanking {
            lower_is_better: true,
            ..track(&[(1, 1, 0.1), (2, 2, 0.3)])
        };
        let correlation = track(&[(3, 1, 0.5), (2, 2, -0.2)]);
        let rules = OverallRules {
            by: MeanScore,
            missing: Worst,
        };
        let placings = rules.place(&[loss, correlation]);
        let counted = Vec::from_iter(placings.iter().map(|it| it.counted.clone()));
        assert_eq!(
            counted,
            [[0.9, -0.2], [0.7, -0.2], [0.0, 0.5]].map(|parts| parts.map(Some))
        );
        assert_eq!(placings[0].place, Some((1, 0.35)));
    }
}
