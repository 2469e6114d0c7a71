//! Teams' consent to share their runs.

use std::collections::HashMap;

use crate::domain::consent::{Declined, Sharing};
use crate::domain::fields::{Answers, FieldDefinition, FieldKind, Subject};
use crate::domain::ids::{SubmissionId, TeamId};
use crate::domain::ranking::Standing;
use crate::domain::results::ScoredRun;
use crate::service::access::Access;
use crate::service::{Error, Result};
use crate::store::competitions::{Competition, Phase};
use crate::store::submissions::Charge;
use crate::store::{Db, Window};

/// Call this with the consent questions that are about to go, so that each no outlives its question.
pub(in crate::service) fn keep_refusals(
    db: &mut Db,
    competition: &Competition,
    dropped: &[FieldDefinition],
) -> Result<()> {
    if dropped.is_empty() {
        return Ok(());
    }
    let (of_teams, of_runs): (Vec<_>, _) = dropped
        .iter()
        .cloned()
        .partition(|it| it.on == Subject::Team);
    for mut team in db.teams(competition.id)? {
        if team.declined.keep(&of_teams, &team.answers) {
            db.update_team(&team)?;
        }
    }
    let phases = Vec::from_iter(competition.phases().map(|(_, phase)| phase.id));
    for mut run in db.submissions(&phases, None, Window::ALL)?.0 {
        if run.declined.keep(&of_runs, &run.answers) {
            db.update_submission(&run)?;
        }
    }
    Ok(())
}

/// Whether nobody but the organizers stands behind a team: it has no members, and they sent all its runs.
pub(in crate::service) fn is_organizers_team(
    db: &mut Db,
    access: &Access,
    team: TeamId,
) -> Result<bool> {
    if !db.members(team)?.is_empty() {
        return Ok(false);
    }
    let runs = db
        .submissions(&access.phase_ids(), Some(team), Window::ALL)?
        .0;
    Ok(runs.iter().all(|run| run.charge == Charge::Free))
}

/// Saves the `given` answers about a team or one of its runs. Consent is the team's alone to give.
pub(in crate::service) fn answer(
    db: &mut Db,
    access: &Access,
    (team, on): (TeamId, Subject),
    (answers, declined): (&mut Answers, &mut Declined),
    given: &Answers,
) -> Result<()> {
    let (asked, before) = (declined.added_to(access.fields(on)), answers.clone());
    answers.update(given, &asked)?;
    declined.follow(answers);
    let changed = asked
        .iter()
        .find(|it| it.kind == FieldKind::Consent && answers.to(it) != before.to(it));
    match changed {
        Some(question) if !access.is_own(team) && !is_organizers_team(db, access, team)? => {
            Err(Error::invalid(
                &question.input_name(),
                format!(
                    "Leave “{}” as it is: only the team can answer that",
                    question.label
                ),
            ))
        }
        _ => Ok(()),
    }
}

/// Where each of a phase's `runs` stands. The organizers' own baselines need no yes.
pub(in crate::service) fn sharing(
    db: &mut Db,
    access: &Access,
    phase: &Phase,
    runs: &[ScoredRun],
) -> Result<HashMap<SubmissionId, Sharing>> {
    let of = |on, answers: &Answers, declined: &Declined| {
        Sharing::of(answers, &declined.added_to(access.fields(on)))
    };
    let teams = db.teams(access.competition.id)?.into_iter();
    let teams: HashMap<_, _> = teams
        .map(|it| (it.id, of(Subject::Team, &it.answers, &it.declined)))
        .collect();
    let submissions = db
        .submissions(&[phase.id], None, Window::ALL)?
        .0
        .into_iter();
    let submissions: HashMap<_, _> = submissions
        .map(|it| (it.id, of(Subject::Run, &it.answers, &it.declined)))
        .collect();
    let mut sharing = HashMap::new();
    for run in runs {
        let said = teams.get(&run.team).max(submissions.get(&run.submission));
        let said = said.copied().unwrap_or(Sharing::Unanswered);
        let is_own_baseline = said == Sharing::Unanswered
            && run.standing == Standing::Baseline
            && is_organizers_team(db, access, run.team)?;
        sharing.insert(
            run.submission,
            if is_own_baseline {
                Sharing::Agreed
            } else {
                said
            },
        );
    }
    Ok(sharing)
}
