//! Teams' consent to share their runs.

use std::collections::{HashMap, HashSet};

use crate::domain::consent::{Declined, Sharing};
use crate::domain::fields::{Answers, FieldDefinition, FieldKind, Subject};
use crate::domain::ids::{SubmissionId, TeamId};
use crate::domain::ranking::Standing;
use crate::domain::results::ScoredRun;
use crate::service::access::Access;
use crate::service::{Error, Result};
use crate::store::competitions::{Competition, Phase};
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
    let phases = competition.phase_ids();
    for mut run in db.submissions(&phases, None, Window::ALL)?.0 {
        if run.declined.keep(&of_runs, &run.answers) {
            db.update_submission(&run)?;
        }
    }
    Ok(())
}

pub(in crate::service) fn is_organizers_team(
    db: &mut Db,
    access: &Access,
    team: TeamId,
) -> Result<bool> {
    Ok(db.organizers_teams(access.competition.id)?.contains(&team))
}

/// The organizers' own baselines need neither consent nor an alias.
pub(in crate::service) fn is_own_baseline(
    organizers_teams: &HashSet<TeamId>,
    team: TeamId,
    standing: Standing,
) -> bool {
    standing == Standing::Baseline && organizers_teams.contains(&team)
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
    let (own_teams, mut sharing) = (db.organizers_teams(access.competition.id)?, HashMap::new());
    for run in runs {
        let said = teams.get(&run.team).max(submissions.get(&run.submission));
        let said = said.copied().unwrap_or(Sharing::Unanswered);
        let is_own_baseline =
            said == Sharing::Unanswered && is_own_baseline(&own_teams, run.team, run.standing);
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
