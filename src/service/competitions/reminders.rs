//! Mail that reminds each team of a deadline. It holds no score, so it is the same in a blind phase.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use crate::domain::competition::RegistrationStatus;
use crate::domain::ids::{PhaseId, TeamId};
use crate::domain::phase::PhaseState;
use crate::domain::timestamp::{DAY, Timestamp, Zone};
use crate::service::{App, PhasePath, emails};
use crate::store::competitions::{Competition, Phase};
use crate::store::jobs::Email;
use crate::store::teams::Team;
use crate::store::{Db, Window};

/// How long before a deadline reminders go, the latest first.
const LEADS: [Duration; 2] = [DAY, DAY.saturating_mul(7)];
const LISTED_RUNS: usize = 10;

/// One deadline of a competition.
struct Occasion {
    competition: Arc<Competition>,
    /// Names it in the record of sent reminders.
    subject: String,
    title: String,
    zone: Zone,
    /// The page at which to act.
    path: String,
    wanted: Wanted,
    /// Later deadlines than `closes`.
    extensions: HashMap<TeamId, Timestamp>,
    closes: Timestamp,
}

enum Wanted {
    Runs(PhaseId),
    /// By the key of its question.
    File(String),
}

pub(super) fn are_due(app: &App, db: &mut Db, now: Timestamp) -> Result<bool> {
    for occasion in occasions(app, db, now)? {
        if !occasion.teams_to_remind(db, now)?.is_empty() {
            return Ok(true);
        }
    }
    Ok(false)
}

pub(super) fn mail_due(app: &App, db: &mut Db, now: Timestamp) -> Result<()> {
    for occasion in occasions(app, db, now)? {
        for (team, due_at) in occasion.teams_to_remind(db, now)? {
            db.record_reminder(&occasion.subject, team.id, due_at)?;
            occasion.mail(db, &team, now)?;
        }
    }
    Ok(())
}

/// When the reminder that applies now became due. A team that missed an earlier one gets only this.
fn due_at(deadline: Timestamp, now: Timestamp) -> Option<Timestamp> {
    let times = LEADS.map(|lead| deadline.minus(lead));
    times.into_iter().find(|&due| due <= now && now < deadline)
}

fn occasions(app: &App, db: &mut Db, now: Timestamp) -> Result<Vec<Occasion>> {
    let mut occasions = Vec::new();
    let ids = if db.mail_url()?.is_some() {
        db.competition_ids()?
    } else {
        Vec::new()
    };
    for id in ids {
        let competition = app.competition(db, id)?;
        let settings = &competition.settings;
        if settings.draft {
            continue;
        }
        for (_, phase) in competition.phases() {
            occasions.extend(of_phase(db, &competition, phase, now)?);
        }
        occasions.extend(settings.file_questions().filter_map(|question| {
            Some(Occasion {
                closes: question
                    .closes
                    .filter(|&closes| due_at(closes, now).is_some())?,
                competition: Arc::clone(&competition),
                subject: format!("file {id} {}", question.key),
                title: question.label.clone(),
                zone: Zone::anywhere_on_earth(),
                path: format!("/c/{}/team", settings.slug),
                wanted: Wanted::File(question.key.clone()),
                extensions: HashMap::new(),
            })
        }));
    }
    Ok(occasions)
}

fn of_phase(
    db: &mut Db,
    competition: &Arc<Competition>,
    phase: &Phase,
    now: Timestamp,
) -> Result<Option<Occasion>> {
    let settings = &phase.settings;
    let state = settings.state(now, None, phase.published().is_some());
    let (Some(closes), PhaseState::Open | PhaseState::Closed, Some(track)) =
        (settings.closes, state, competition.track_of(phase))
    else {
        return Ok(None);
    };
    let grants = db.grants_in(phase.id)?.into_iter();
    let extensions: HashMap<_, _> = grants
        .filter_map(|it| Some((it.team_id, settings.deadline(it.closes)?)))
        .collect();
    let is_near = extensions
        .values()
        .chain([&closes])
        .any(|&at| due_at(at, now).is_some());
    let path = PhasePath {
        competition: competition.settings.slug.clone(),
        track: track.settings.slug.clone(),
        phase: settings.slug.clone(),
    };
    Ok(is_near.then(|| Occasion {
        competition: Arc::clone(competition),
        subject: format!("phase {}", phase.id),
        title: competition.name_of(phase),
        zone: settings.time_zone.clone(),
        path: format!("{}/submit", path.url()),
        wanted: Wanted::Runs(phase.id),
        extensions,
        closes,
    }))
}

impl Occasion {
    fn deadline_of(&self, team: &Team) -> Timestamp {
        self.extensions
            .get(&team.id)
            .copied()
            .unwrap_or(self.closes)
    }

    /// Each with when its reminder became due.
    fn teams_to_remind(&self, db: &mut Db, now: Timestamp) -> Result<Vec<(Team, Timestamp)>> {
        let reminded = db.reminded(&self.subject)?;
        let teams = db
            .teams(self.competition.id)?
            .into_iter()
            .filter_map(|team| {
                let due = due_at(self.deadline_of(&team), now)?;
                (!reminded.contains(&(team.id, due))).then_some((team, due))
            });
        Ok(teams.collect())
    }

    fn mail(&self, db: &mut Db, team: &Team, now: Timestamp) -> Result<()> {
        let (deadline, so_far) = (self.deadline_of(team), self.sent_by(db, team)?);
        let when = match self.zone == Zone::default() {
            true => deadline.utc(),
            false => format!("{} ({})", deadline.utc(), deadline.written_in(&self.zone)),
        };
        let Self {
            competition,
            title,
            path,
            ..
        } = self;
        for (registration, user) in db.members(team.id)? {
            if user.wants_reminders && registration.status != RegistrationStatus::Declined {
                emails::post_from_job(db, competition.id, now, |site| Email {
                    to: user.email,
                    subject: format!(
                        "{}: reminder of the deadline for “{title}”",
                        competition.settings.title
                    ),
                    body: format!(
                        "The deadline for “{title}” is {when}.\n\n{so_far}\n\n{site}{path}\n\n\
                         To turn these reminders off:\n{site}/account#mail\n"
                    ),
                })?;
            }
        }
        Ok(())
    }

    /// What the team has submitted so far, in words.
    fn sent_by(&self, db: &mut Db, team: &Team) -> Result<String> {
        let lines: Vec<_> = match &self.wanted {
            Wanted::Runs(phase) => {
                let runs = db
                    .submissions(&[*phase], Some(team.id), Window::ALL)?
                    .0
                    .into_iter();
                let standing = runs.filter(|run| run.valid && run.withdrawn_at.is_none());
                standing
                    .map(|run| format!("- {}, on {}", run.name, run.received_at.utc()))
                    .collect()
            }
            Wanted::File(key) => {
                let files = db
                    .team_files(team.id)?
                    .into_iter()
                    .filter(|it| it.question == *key);
                files
                    .map(|it| format!("- {}, on {}", it.file.name, it.received_at.utc()))
                    .collect()
            }
        };
        let listed = lines[..lines.len().min(LISTED_RUNS)].join("\n");
        Ok(match lines.len() {
            0 => format!("“{}” has submitted nothing yet.", team.name),
            1..=LISTED_RUNS => format!("So far “{}” has submitted:\n\n{listed}", team.name),
            runs => format!(
                "So far “{}” has submitted {runs} runs. The latest are:\n\n{listed}",
                team.name
            ),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::timestamp::HOUR;

    #[test]
    fn a_reminder_is_due_a_week_and_a_day_before_and_never_after() {
        let deadline = Timestamp(0).plus(DAY * 30);
        let lead = |left| due_at(deadline, deadline.minus(left)).map(|due| deadline.since(due));
        assert_eq!(
            [DAY * 8, DAY * 3, HOUR, Duration::ZERO].map(lead),
            [None, Some(DAY * 7), Some(DAY), None]
        );
    }
}
