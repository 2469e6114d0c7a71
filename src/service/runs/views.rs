//! Submissions as their team and the organizers see them.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use serde::Serialize;
use utoipa::ToSchema;

use super::moderation::mark;
use super::{admission, editing, find};
use crate::domain::choice::choices;
use crate::domain::disclosure::{Disclosed, IntervalView, MeasureView, Visibility, disclose};
use crate::domain::fields::{Answers, FieldDefinition, Subject};
use crate::domain::ids::{SubmissionId, TeamId};
use crate::domain::phase::PhaseState;
use crate::domain::ranking::Statistic;
use crate::domain::ranking::{Counted, Standing};
use crate::domain::revision::Revision;
use crate::domain::timestamp::Timestamp;
use crate::scoring::Problem;
use crate::service::access::Access;
use crate::service::people::consent;
use crate::service::{Context, Download, Error, Paged, Paging, PhasePath, Result};
use crate::store::Db;
use crate::store::evaluations::{Evaluation, EvaluationState};
use crate::store::files::StoredFile;
use crate::store::gold::Version;
use crate::store::jobs::{Queue, Work};
use crate::store::submissions::{Charge, Submission};
use crate::store::teams::Team;

choices! {
    Status {
        Queued = "queued", "Queued";
        Running = "running", "Scoring";
        Scored = "scored", "Scored";
        /// Valid, with its score withheld.
        Accepted = "accepted", "Accepted";
        Rejected = "rejected", "Rejected";
        Failed = "failed", "Failed";
        /// It was valid, and does not fit the released files as they are now.
        Unscorable = "unscorable", "No longer valid";
    }
}

impl Status {
    pub fn is_pending(self) -> bool {
        matches!(self, Self::Queued | Self::Running)
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct SubmissionView {
    pub id: SubmissionId,
    pub status: Status,
    pub revision: Revision,
    /// The name of the person who sent it. Lists leave it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sent_by: Option<String>,
    /// Set where the gold has been corrected since the results were published.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub correction: Option<Correction>,
    /// How far a judge is with it, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub progress: Option<String>,
    /// Whether a model scores it, which takes a while.
    #[serde(skip)]
    pub judged: bool,
    pub name: String,
    #[serde(flatten)]
    pub path: PhasePath,
    #[serde(skip)]
    pub phase_name: String,
    pub team_id: TeamId,
    pub team: String,
    pub receipt: Receipt,
    /// The file's format, and the column behind each role.
    pub read_as: Option<String>,
    #[schema(value_type = Vec<ProblemSchema>)]
    pub problems: Vec<Problem>,
    /// The number that ranks the phase's board; null without a score to show.
    pub value: Option<f64>,
    pub interval: Option<IntervalView>,
    /// The measure that `value` is from.
    #[serde(skip)]
    pub ranking_measure: Option<String>,
    /// Which of that measure's figures `value` is.
    #[serde(skip)]
    pub rank_by: Statistic,
    /// As far as disclosure allows; empty without a score to show.
    #[schema(value_type = HashMap<String, MeasureView>)]
    pub measures: Disclosed,
    pub signature: Option<String>,
    #[serde(flatten)]
    pub visibility: Visibility,
    /// Why the phase shows less than its settings say, and until when.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub withheld: Option<String>,
    /// Why it is no longer valid, which limit its scoring went past or, for organizers only, why
    /// scoring failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    #[serde(skip)]
    pub is_over_limit: bool,
    /// Whether the organizers' program gave it no scores.
    #[serde(skip)]
    pub has_failed_program: bool,
    /// Whether the organizers are still to give it scores.
    #[serde(skip)]
    pub is_awaited: bool,
    /// Whether the caller can have its program's log.
    #[serde(skip)]
    pub has_log: bool,
    /// Whether the measure that ranks it is known only as a whole.
    #[serde(skip)]
    pub is_total: bool,
    /// Whether Goldboard can say which of its items are wrong.
    #[serde(skip)]
    pub has_items: bool,
    pub withdrawn: bool,
    pub primary: bool,
    /// Its own mark or its team's, whichever is more severe.
    pub standing: Standing,
    pub standing_reason: String,
    /// The mark on this run alone.
    pub own_standing: Standing,
    pub fields: Answers,
    #[serde(skip)]
    pub questions: Vec<FieldDefinition>,
    /// Required fields that have no answer yet.
    pub missing_fields: Vec<String>,
    #[serde(skip)]
    pub may: Options,
}

/// Organizers see a run under the gold in use, and its team under that of the published results.
#[derive(Debug, Serialize, ToSchema)]
pub struct Correction {
    pub published_version: i32,
    pub version_in_use: i32,
    /// The run's figure in the published results. Null if it came after them.
    pub published_value: Option<f64>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Receipt {
    #[serde(flatten)]
    pub file: StoredFile,
    pub parts: bool,
    /// When the last byte arrived.
    pub received_at: Timestamp,
    /// Whether the file can still be downloaded.
    pub kept: bool,
    /// When the file of a rejected run, or one that organizers deleted, is or was given up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kept_until: Option<Timestamp>,
}

/// What the caller can do with a submission now.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub edit: bool,
    pub withdraw: bool,
    pub replace: bool,
    pub make_primary: bool,
}

/// Problems of one kind in a file, grouped.
#[derive(ToSchema)]
#[schema(as = Problem)]
#[expect(
    dead_code,
    reason = "describes scoring::Problem to OpenAPI, which the library must not depend on"
)]
pub struct ProblemSchema {
    /// `error` (rejected), `warning` (scored, but probably not as meant) or `note`.
    severity: String,
    code: String,
    count: u64,
    file: Option<String>,
    line: Option<u64>,
    /// The first few places, each with `line` and `excerpt`.
    #[schema(value_type = Vec<Object>)]
    examples: Vec<()>,
    message: String,
    fix: String,
}

impl SubmissionView {
    /// The measure that ranks the phase's board.
    pub fn headline(&self) -> Option<&MeasureView> {
        self.measures.get(self.ranking_measure.as_ref()?)
    }
}

pub fn show(cx: &Context, id: SubmissionId) -> Result<SubmissionView> {
    cx.read(|db| {
        let (access, submission) = find(db, cx, id)?;
        let team = access.any_team(db, submission.team_id)?;
        let sender = submission.user_id.map_or(Ok(None), |user| db.user(user))?;
        let version = access.run_version(access.phase_by_id(submission.phase_id)?);
        let mut view = view(&access, &db.evaluations(&[id])?, &team, submission)?;
        view.sent_by = sender.map(|user| user.name);
        if access.organizer && view.status != Status::Rejected {
            view.may.edit |= consent::is_organizers_team(db, &access, view.team_id)?;
        }
        if let Some(version) = version.filter(|_| view.judged && view.status == Status::Running) {
            let mut jobs = Vec::new();
            for accepts_unresolved in [false, true] {
                let work = Work::Score {
                    submission: id,
                    version: version.id,
                    accepts_unresolved,
                };
                jobs.extend(db.jobs_with(Queue::Judging, &work)?);
            }
            view.progress = jobs
                .pop()
                .map(|job| job.progress)
                .filter(|words| !words.is_empty());
        }
        Ok(view)
    })
}

/// Waits up to `patience` for a score. A server on which many wait already answers at once.
pub fn show_when_settled(
    cx: &Context,
    id: SubmissionId,
    patience: Duration,
) -> Result<SubmissionView> {
    /// On SQLite, no signal comes from a worker in another process.
    const LOOK_AGAIN: Duration = Duration::from_millis(500);
    let (start, notifier) = (Instant::now(), cx.app.settled(id));
    let place = cx.app.capacity.waiting.try_acquire(());
    loop {
        let seen = notifier.count();
        let view = show(cx, id)?;
        match patience.checked_sub(start.elapsed()) {
            Some(left) if view.status.is_pending() && place.is_some() => {
                notifier.wait_past(seen, left.min(LOOK_AGAIN))
            }
            _ => return Ok(view),
        }
    }
}

#[derive(Debug, Default)]
pub struct Filter {
    pub phase: Option<PhasePath>,
    pub team: Option<TeamId>,
}

/// The caller's team's submissions, newest first.
pub fn of_own_team(
    cx: &Context,
    competition: &str,
    phase: Option<PhasePath>,
    paging: Paging,
) -> Result<Paged<SubmissionView>> {
    cx.visit(competition, |db, access| {
        list(
            db,
            access,
            &Filter {
                phase,
                team: Some(access.own_team()?.id),
            },
            paging,
        )
    })
}

/// Everybody's submissions, for organizers.
pub fn of_all_teams(
    cx: &Context,
    competition: &str,
    filter: &Filter,
    paging: Paging,
) -> Result<Paged<SubmissionView>> {
    cx.inspect(competition, |db, access| list(db, access, filter, paging))
}

pub(in crate::service) fn list(
    db: &mut Db,
    access: &Access,
    filter: &Filter,
    paging: Paging,
) -> Result<Paged<SubmissionView>> {
    let mut phases = match &filter.phase {
        Some(path) => vec![access.phase(path)?.id],
        None => access.phase_ids(),
    };
    phases.retain(|&id| {
        access
            .phase_by_id(id)
            .and_then(|it| access.require_released(it))
            .is_ok()
    });
    let (submissions, total) = db.submissions(&phases, filter.team, paging.window())?;
    let mut evaluations = HashMap::<_, Vec<Evaluation>>::new();
    for evaluation in db.evaluations(&submissions.iter().map(|it| it.id).collect::<Vec<_>>())? {
        evaluations
            .entry(evaluation.submission_id)
            .or_default()
            .push(evaluation);
    }
    let teams = db.teams(access.competition.id)?.into_iter();
    let teams: HashMap<_, _> = teams.map(|team| (team.id, team)).collect();
    let views = submissions.into_iter().map(|submission| {
        let team = teams
            .get(&submission.team_id)
            .ok_or(Error::NotFound("team"))?;
        view(
            access,
            &evaluations.remove(&submission.id).unwrap_or_default(),
            team,
            submission,
        )
    });
    Ok(paging.of((views.collect::<Result<_>>()?, total)))
}

fn view(
    access: &Access,
    evaluations: &[Evaluation],
    team: &Team,
    submission: Submission,
) -> Result<SubmissionView> {
    let phase = access.phase_by_id(submission.phase_id)?;
    let visibility = access.visibility(phase);
    let under = |version: Option<&Version>| {
        evaluations
            .iter()
            .find(|it| Some(it.version_id) == version.map(|it| it.id))
    };
    // Whether a run fits the released files is no secret. Apart from that, a withheld run has no
    // evaluation from here on: not even its progress can show.
    let unscorable =
        under(access.run_version(phase)).filter(|it| it.state == EvaluationState::Unscorable);
    let withheld =
        visibility.is_blind() || (submission.charge == Charge::Refunded && !access.organizer);
    let version = access.run_version(phase).filter(|_| !withheld);
    let evaluation = unscorable.or(under(version));
    let scores = evaluation.and_then(|it| it.scores.as_ref());
    let measures = scores.and_then(|scores| disclose(scores, visibility));
    let rules = phase.settings.ranking();
    let corrected = access
        .corrected(phase)
        .filter(|_| submission.valid && !withheld);
    let correction = corrected.map(|(published, in_use)| Correction {
        published_version: published.number,
        version_in_use: in_use.number,
        published_value: under(Some(published))
            .and_then(|it| rules.value(it.scores.as_ref()?, visibility)),
    });
    let standing = team.standing_of(submission.standing);
    let status = match evaluation.map(|it| it.state) {
        _ if !submission.valid => Status::Rejected,
        None => Status::Accepted,
        Some(EvaluationState::Queued) => Status::Queued,
        Some(EvaluationState::Running) => Status::Running,
        Some(EvaluationState::Scored) => Status::Scored,
        Some(EvaluationState::Awaited) => Status::Accepted,
        Some(
            EvaluationState::Failed | EvaluationState::OverLimit | EvaluationState::ProgramFailed,
        ) => Status::Failed,
        Some(EvaluationState::Unscorable) => Status::Unscorable,
    };

    let is_in = |state| evaluation.is_some_and(|it| it.state == state);
    let is_over_limit = is_in(EvaluationState::OverLimit);
    let own = access.is_own(submission.team_id);
    let live = submission.valid && submission.withdrawn_at.is_none();
    let changeable = own && live && access.state(phase) == PhaseState::Open;
    let asked = if live {
        access.fields(Subject::Run)
    } else {
        Vec::new()
    };
    Ok(SubmissionView {
        id: submission.id,
        status,
        revision: Revision::of(&editing::details(&submission))
            .and(&mark(submission.standing, &submission.standing_reason))
            .and(&editing::terms_of_withdrawal(access, phase)),
        sent_by: None,
        correction,
        progress: None,
        judged: version.is_some_and(|version| version.material.judged.is_some()),
        path: access.path_of(phase),
        phase_name: access.name_of(phase),
        team_id: submission.team_id,
        team: team.name.clone(),
        receipt: Receipt {
            file: submission.file(),
            parts: submission.parts,
            received_at: submission.received_at,
            kept: submission.has_file(access.now),
            kept_until: submission.file_expires_at,
        },
        signature: version
            .filter(|_| measures.is_some())
            .map(|version| version.material.signature.clone()),
        value: scores.and_then(|scores| rules.value(scores, visibility)),
        interval: scores.and_then(|scores| rules.interval(scores, visibility)),
        rank_by: rules.rank_by,
        ranking_measure: (measures.as_ref())
            .and_then(|measures| rules.measure.or(measures.keys().next().cloned())),
        measures: measures.unwrap_or_default(),
        visibility,
        withheld: access
            .withheld_notice(phase)
            .filter(|_| live && !access.organizer),
        questions: submission.declined.added_to(access.fields(Subject::Run)),
        failure: evaluation
            .filter(|_| access.organizer || unscorable.is_some() || is_over_limit)
            .map(|it| it.error.clone())
            .filter(|error| !error.is_empty()),
        is_over_limit,
        has_failed_program: is_in(EvaluationState::ProgramFailed),
        is_awaited: is_in(EvaluationState::Awaited),
        has_log: access.organizer
            && [Status::Scored, Status::Failed].contains(&status)
            && version.is_some_and(|it| it.material.settings.runs_program()),
        is_total: version.is_some_and(|it| it.material.is_total(phase.settings.measure.as_deref())),
        has_items: version.is_some_and(|it| it.material.summary.gold_items.is_some()),
        withdrawn: submission.withdrawn_at.is_some(),
        primary: submission.is_primary,
        standing,
        own_standing: submission.standing,
        missing_fields: submission.answers.missing(&asked),
        may: Options {
            edit: own && submission.valid,
            withdraw: changeable,
            replace: changeable && admission::refunds(access, phase),
            make_primary: changeable
                && phase.settings.counted_run == Counted::Primary
                && !submission.is_primary,
        },
        name: submission.name,
        read_as: submission.read_as,
        problems: submission.problems.0,
        standing_reason: if standing == submission.standing {
            submission.standing_reason
        } else {
            team.standing_reason.clone()
        },
        fields: submission.answers,
    })
}

/// The file exactly as it was uploaded.
pub fn download(cx: &Context, id: SubmissionId) -> Result<Download> {
    let file = cx.write(|db| {
        let (access, submission) = find(db, cx, id)?;
        super::storage::require_file(&submission, cx.now)?;
        if access.previewing || !access.is_own(submission.team_id) {
            let run = access.describe_run(db, &submission)?;
            access.audit(db, "run.download", &run)?;
        }
        Ok::<_, Error>(submission.file())
    })?;
    Download::stored(&cx.app, &file)
}
