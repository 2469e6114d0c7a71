//! Runs that vote, for organizers.

use serde::Serialize;
use utoipa::ToSchema;

use super::{Vantage, leading_runs, note_access, nothing_scored};
use crate::analysis::Threshold;
use crate::domain::disclosure::{Disclosed, MeasureView, Scores, disclose};
use crate::domain::ids::SubmissionId;
use crate::domain::ranking::RankingRules;
use crate::service::reading::errands::{Vote, WriteSilver};
use crate::service::results::boards;
use crate::service::{Context, Download, Error, PhasePath, Result};
use crate::store::submissions::Submission;

const MAX_RUNS: usize = 50;
/// The best this many teams vote unless runs are chosen.
const USUAL_RUNS: usize = 5;

#[derive(Serialize, ToSchema)]
pub struct EnsembleView {
    pub runs: Vec<SubmissionId>,
    /// The one that ranks the phase. Its predictions are voted on.
    pub measure: String,
    /// The figure that ranks the phase, in words.
    pub ranked_by: String,
    pub thresholds: Vec<ThresholdView>,
}

#[derive(Serialize, ToSchema)]
pub struct ThresholdView {
    /// What has at least this many is kept.
    pub votes: u32,
    /// On all released documents.
    pub predictions: u64,
    /// The figure that ranks the phase.
    pub value: Option<f64>,
    /// Empty if nothing is left to score.
    #[schema(value_type = HashMap<String, MeasureView>)]
    pub measures: Disclosed,
}

struct Voters {
    vantage: Vantage,
    rules: RankingRules,
    measure: String,
    runs: Vec<Submission>,
}

fn voters(cx: &Context, path: &PhasePath, chosen: &[SubmissionId]) -> Result<Voters> {
    let (vantage, rules, measure, runs) = cx.inspect(&path.competition, |db, access| {
        let phase = access.phase(path)?;
        let mut runs = leading_runs(
            db,
            cx,
            access,
            phase,
            if chosen.is_empty() { USUAL_RUNS } else { 0 },
        )?;
        if chosen.len() > MAX_RUNS {
            return Err(Error::invalid(
                "runs",
                format!("Choose at most {MAX_RUNS} runs"),
            ));
        }
        for &id in chosen {
            let run = db
                .submission(id)?
                .filter(|run| run.phase_id == phase.id && run.valid);
            let foreign = || {
                Error::invalid(
                    "runs",
                    format!("Choose valid runs of this phase; {id} is not one"),
                )
            };
            if runs.iter().all(|known| known.id != id) {
                runs.push(run.ok_or_else(foreign)?);
            }
        }
        let vantage = Vantage::new(cx, access, phase)?;
        let rules = boards::board(db, cx, access, phase, phase.published())?.rules;
        let measure = vantage.measure("", rules.measure.as_deref())?;
        Ok((vantage, rules, measure, runs))
    })?;
    if runs.is_empty() {
        return Err(nothing_scored());
    }
    Ok(Voters {
        vantage,
        rules,
        measure,
        runs,
    })
}

impl Voters {
    fn vote(&self) -> Vote {
        Vote {
            measure: self.measure.clone(),
        }
    }

    fn thresholds(&self) -> Result<Vec<Threshold>> {
        (self.vantage.read(&self.runs, &self.vote())?).ok_or_else(no_items)
    }
}

fn no_items() -> Error {
    Error::refused(
        "no-items",
        "These runs make no separate predictions to vote on.",
    )
}

pub(super) fn thresholds(
    cx: &Context,
    path: &PhasePath,
    chosen: &[SubmissionId],
) -> Result<Vec<Threshold>> {
    voters(cx, path, chosen)?.thresholds()
}

/// Whether the phase's runs make separate predictions. Texts and raw scores do not.
pub fn is_possible(cx: &Context, path: &PhasePath) -> Result<bool> {
    let vantage = cx.inspect(&path.competition, |_, access| {
        Vantage::new(cx, access, access.phase(path)?)
    })?;
    Ok(cx.app.released(&vantage.version)?.can_vote())
}

pub fn show(cx: &Context, path: &PhasePath, chosen: &[SubmissionId]) -> Result<EnsembleView> {
    let voted = voters(cx, path, chosen)?;
    let view = |Threshold {
                    votes,
                    predictions,
                    measures,
                }| {
        let (scores, visibility) = (
            measures.map(|it| Scores::new(it, None)),
            voted.vantage.visibility,
        );
        let shown = scores.as_ref().and_then(|it| disclose(it, visibility));
        ThresholdView {
            votes,
            predictions,
            value: scores.and_then(|it| voted.rules.value(&it, visibility)),
            measures: shown.unwrap_or_default(),
        }
    };
    Ok(EnsembleView {
        thresholds: voted.thresholds()?.into_iter().map(view).collect(),
        ranked_by: voted.rules.title(Some(&voted.measure), |name| {
            voted.vantage.version.material.settings.describe(name)
        }),
        runs: voted.runs.iter().map(|run| run.id).collect(),
        measure: voted.measure,
    })
}

/// What has at least `votes`, on all released documents, as a run. It depends on nothing hidden.
pub fn silver(
    cx: &Context,
    path: &PhasePath,
    chosen: &[SubmissionId],
    votes: Option<u32>,
) -> Result<Download> {
    note_access(cx, path, "silver.download")?;
    let voted = voters(cx, path, chosen)?;
    let voters = voted.runs.len() as u32;
    let votes = votes.unwrap_or(voters / 2 + 1);
    if !(1..=voters).contains(&votes) {
        return Err(Error::invalid(
            "votes",
            format!("Ask for 1 to {voters} votes"),
        ));
    }
    let file = cx.app.files.shared_scratch_file()?;
    let errand = WriteSilver {
        vote: voted.vote(),
        votes,
        to: (&file).into(),
    };
    let extension = (voted.vantage.read(&voted.runs, &errand)?).ok_or_else(no_items)?;
    let name = path.file_name(&format!("silver-{votes}-of-{voters}.{extension}"));
    Ok(Download::written(name, file))
}
