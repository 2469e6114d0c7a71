//! The scoring of one submission against one gold version.

use std::collections::HashMap;

use anyhow::Result;
use diesel::prelude::*;
use serde::{Deserialize, Serialize};

use super::Db;
use super::columns::{from_json, json};
use super::schema::{evaluations, submissions, teams};
use super::standings::IDS_AT_ONCE;
use super::submissions::{Submission, numbers};
use super::tallies::StoredTallies;
use super::teams::Team;
use crate::domain::choice::{Choice, choices};
use crate::domain::disclosure::Scores;
use crate::domain::ids::{CompetitionId, PhaseId, SubmissionId, TeamId, VersionId};
use crate::domain::ranking::Standing;
use crate::domain::results::ScoredRun;
use crate::programs::Output;
use crate::scoring::{Recording, Tallies, Verdicts};

choices! {
    EvaluationState {
        Queued = "queued", "Queued";
        Running = "running", "Scoring";
        /// The job gave up; an organizer can retry it.
        Failed = "failed", "Failed";
        /// The same, because scoring went past a limit on memory or time. Its team is told which.
        OverLimit = "over-limit", "Failed";
        /// The organizers' program gave no scores, for which the run is most often to blame.
        ProgramFailed = "program-failed", "Failed";
        /// The organizers have yet to give it scores.
        Awaited = "awaited", "Waiting for scores";
        /// The run was valid when uploaded, but is not under this version's released files.
        Unscorable = "unscorable", "Cannot be scored";
        Scored = "scored", "Scored";
    }
}

#[derive(Clone, Debug, Queryable, Selectable)]
#[diesel(table_name = evaluations)]
pub struct Evaluation {
    pub submission_id: SubmissionId,
    pub version_id: VersionId,
    pub state: EvaluationState,
    pub error: String,
    pub scores: Option<Scores>,
}

/// A result, written out before the transaction that saves it so that the transaction is short.
#[derive(Serialize, Deserialize)]
pub struct Scored {
    scores: String,
    tallies: StoredTallies,
    verdicts: Option<String>,
    recording: Option<String>,
}

impl Scored {
    pub fn new(scores: &Scores, tallies: Tallies, verdicts: Option<&Verdicts>) -> Result<Self> {
        Ok(Self {
            scores: json(scores)?,
            tallies: StoredTallies::new(tallies)?,
            verdicts: verdicts.map(json).transpose()?,
            recording: None,
        })
    }

    /// Adds the answers that its verdicts rest on, if it has any.
    pub fn resting_on(self, recording: &Recording) -> Result<Self> {
        let recording = self.verdicts.as_ref().map(|_| json(recording));
        Ok(Self {
            recording: recording.transpose()?,
            ..self
        })
    }
}

impl Db {
    pub fn insert_evaluation(
        &mut self,
        submission: SubmissionId,
        version: VersionId,
    ) -> Result<()> {
        let row = (
            evaluations::submission_id.eq(submission.0),
            evaluations::version_id.eq(version.0),
            evaluations::state.eq(EvaluationState::Queued.word()),
            evaluations::error.eq(""),
        );
        diesel::insert_into(evaluations::table)
            .values(row)
            .execute(self)?;
        Ok(())
    }

    pub fn delete_evaluation(
        &mut self,
        submission: SubmissionId,
        version: VersionId,
    ) -> Result<()> {
        diesel::delete(evaluations::table.find((submission.0, version.0))).execute(self)?;
        Ok(())
    }

    pub fn save_program_output(
        &mut self,
        submission: SubmissionId,
        version: VersionId,
        output: &Output,
    ) -> Result<()> {
        diesel::update(evaluations::table.find((submission.0, version.0)))
            .set(evaluations::program_output.eq(json(output)?))
            .execute(self)?;
        Ok(())
    }

    pub fn program_output(
        &mut self,
        submission: SubmissionId,
        version: VersionId,
    ) -> Result<Option<Output>> {
        let own = evaluations::table.find((submission.0, version.0));
        let text: Option<Option<String>> = own
            .select(evaluations::program_output)
            .first(self)
            .optional()?;
        Ok(from_json(text.flatten())?)
    }

    pub fn set_evaluation_state(
        &mut self,
        submission: SubmissionId,
        version: VersionId,
        state: EvaluationState,
        error: &str,
    ) -> Result<()> {
        let row = (
            evaluations::state.eq(state.word()),
            evaluations::error.eq(error),
        );
        diesel::update(evaluations::table.find((submission.0, version.0)))
            .set(row)
            .execute(self)?;
        Ok(())
    }

    pub fn save_scores(
        &mut self,
        submission: &Submission,
        version: VersionId,
        scored: &Scored,
    ) -> Result<()> {
        let row = (
            evaluations::state.eq(EvaluationState::Scored.word()),
            evaluations::error.eq(""),
            evaluations::scores.eq(&scored.scores),
            evaluations::packed_tallies.eq(&scored.tallies.0),
            evaluations::verdicts.eq(&scored.verdicts),
            evaluations::recording.eq(&scored.recording),
        );
        diesel::update(evaluations::table.find((submission.id.0, version.0)))
            .set(row)
            .execute(self)?;
        let revision = self.revise_board(submission.phase_id)?;
        diesel::update(submissions::table.find(submission.id.0))
            .set(submissions::revision.eq(revision))
            .execute(self)?;
        Ok(())
    }

    /// The per-document counts of those of `ids` that have been scored under `version`.
    pub fn tallies(
        &mut self,
        ids: &[SubmissionId],
        version: VersionId,
    ) -> Result<HashMap<SubmissionId, StoredTallies>> {
        let mut found = HashMap::new();
        for chunk in ids.chunks(IDS_AT_ONCE) {
            let rows: Vec<(SubmissionId, Option<Vec<u8>>)> = evaluations::table
                .filter(evaluations::submission_id.eq_any(chunk.iter().map(|id| id.0)))
                .filter(evaluations::version_id.eq(version.0))
                .select((evaluations::submission_id, evaluations::packed_tallies))
                .load(self)?;
            for (id, bytes) in rows {
                found.extend(bytes.map(|bytes| (id, StoredTallies(bytes))));
            }
        }
        Ok(found)
    }

    /// The evaluations of these submissions under every version.
    pub fn evaluations(&mut self, ids: &[SubmissionId]) -> Result<Vec<Evaluation>> {
        let mut found = Vec::new();
        for chunk in ids.chunks(IDS_AT_ONCE) {
            let own = evaluations::table
                .filter(evaluations::submission_id.eq_any(chunk.iter().map(|id| id.0)));
            found.extend(
                own.select(Evaluation::as_select())
                    .load::<Evaluation>(self)?,
            );
        }
        Ok(found)
    }

    /// A team's runs whose scoring ended in one of these `states` under `version`.
    pub fn runs_in_state(
        &mut self,
        team: TeamId,
        version: VersionId,
        states: &[EvaluationState],
    ) -> Result<Vec<SubmissionId>> {
        Ok(evaluations::table
            .inner_join(submissions::table)
            .filter(evaluations::version_id.eq(version.0))
            .filter(evaluations::state.eq_any(states.iter().map(|state| state.word())))
            .filter(submissions::team_id.eq(team.0))
            .select(submissions::id)
            .load(self)?)
    }

    /// The runs in play that are not valid under `version`, each with the reason. Oldest first.
    pub fn unscorable_runs(
        &mut self,
        version: VersionId,
    ) -> Result<Vec<(Submission, Team, String)>> {
        Ok(evaluations::table
            .inner_join(submissions::table.inner_join(teams::table))
            .filter(evaluations::version_id.eq(version.0))
            .filter(evaluations::state.eq(EvaluationState::Unscorable.word()))
            .filter(submissions::withdrawn_at.is_null())
            .order(submissions::id)
            .select((
                Submission::as_select(),
                Team::as_select(),
                evaluations::error,
            ))
            .load(self)?)
    }

    /// How many runs that could appear on a board still await a result under `version`.
    pub fn unfinished_evaluations(
        &mut self,
        version: VersionId,
        phases: &[PhaseId],
    ) -> Result<i64> {
        let unfinished = [
            EvaluationState::Queued,
            EvaluationState::Running,
            EvaluationState::Failed,
            EvaluationState::OverLimit,
        ];
        let off_board = [Standing::Hidden.word(), Standing::Disqualified.word()];
        Ok(evaluations::table
            .inner_join(submissions::table.inner_join(teams::table))
            .filter(evaluations::version_id.eq(version.0))
            .filter(evaluations::state.eq_any(unfinished.map(Choice::word)))
            .filter(submissions::phase_id.eq_any(numbers(phases)))
            .filter(submissions::withdrawn_at.is_null())
            .filter(submissions::standing.ne_all(off_board))
            .filter(teams::standing.ne_all(off_board))
            .count()
            .get_result(self)?)
    }

    /// A phase's runs that have scores under `version`, oldest first. Refunded runs are left out.
    pub fn scored_runs(
        &mut self,
        competition: CompetitionId,
        phase: PhaseId,
        version: VersionId,
    ) -> Result<Vec<ScoredRun>> {
        let teams: HashMap<_, _> = self
            .teams(competition)?
            .into_iter()
            .map(|team| (team.id, team))
            .collect();
        let (ids, mut runs) = (self.runs_changed(phase, None)?, Vec::new());
        self.each_scored(&ids, version, |run, scores| {
            runs.extend(teams.get(&run.team_id).map(|team| ScoredRun {
                submission: run.id,
                name: run.name,
                team: team.id,
                team_name: team.name.clone(),
                team_alias: team.alias(),
                affiliation: team.affiliation.clone(),
                received_at: run.received_at,
                standing: team.standing_of(run.standing),
                withdrawn: run.withdrawn_at.is_some(),
                primary: run.is_primary,
                scores,
            }));
        })?;
        Ok(runs)
    }
}
