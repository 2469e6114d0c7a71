//! Builders for the tests of this module.

use serde_json::json;

use super::disclosure::Scores;
use super::ids::{SubmissionId, TeamId};
use super::ranking::Standing;
use super::results::ScoredRun;
use super::timestamp::{Timestamp, Zone};
use crate::scoring::Measures;

pub fn at(time: &str) -> Timestamp {
    Timestamp::try_from(time.to_owned()).unwrap()
}

pub fn zone(name: &str) -> Zone {
    Zone::try_from(name.to_owned()).unwrap()
}

/// One measure, `relations`, with one label, `A`.
pub fn measures(tp: u64, fp: u64, fn_: u64) -> Measures {
    let ratio = |above: u64, below: u64| above as f64 / below.max(1) as f64;
    let (precision, recall, f1) = (
        ratio(tp, tp + fp),
        ratio(tp, tp + fn_),
        ratio(2 * tp, 2 * tp + fp + fn_),
    );
    let counted =
        json!({"tp": tp, "fp": fp, "fn": fn_, "precision": precision, "recall": recall, "f1": f1});
    let average = json!({"precision": precision, "recall": recall, "f1": f1});
    let measure =
        json!({"value": f1, "micro": counted, "macro": average, "labels": {"A": counted}});
    serde_json::from_value(json!({"relations": measure})).unwrap()
}

/// A run uploaded at the time of its id.
pub fn run(id: i64, team: i64, tp: u64, fp: u64, fn_: u64) -> ScoredRun {
    ScoredRun {
        submission: SubmissionId(id),
        name: format!("run {id}"),
        team: TeamId(team),
        team_name: format!("team {team}"),
        team_alias: format!("alias {team}"),
        affiliation: String::new(),
        received_at: Timestamp(id),
        standing: Standing::Regular,
        withdrawn: false,
        primary: false,
        scores: Scores::new(measures(tp, fp, fn_), None),
    }
}
