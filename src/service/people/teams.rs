//! A participant's own team.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::invitations::Invitation;
use super::registration::Entry;
use super::{consent, registration};
use crate::domain::check::Checks;
use crate::domain::competition::RegistrationStatus;
use crate::domain::fields::{Answers, FieldDefinition, Subject};
use crate::domain::ids::{TeamId, UserId};
use crate::domain::ranking::Standing;
use crate::domain::revision::Revision;
use crate::domain::timestamp::Timestamp;
use crate::service::access::Access;
use crate::service::gold::switching::switch_if_ready;
use crate::service::runs::moderation::mark;
use crate::service::{Context, Error, Result};
use crate::store::Db;
use crate::store::competitions::Competition;
use crate::store::registrations::Registration;
use crate::store::team_files::TeamFile;
use crate::store::teams::Team;

/// The reason for a mark that Goldboard sets, and takes back, by itself.
const ALL_DECLINED: &str = "The organizers have declined the registration of each of its members.";

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewTeam {
    pub name: String,
    #[serde(default)]
    pub affiliation: String,
    #[serde(default)]
    pub fields: Answers,
    /// Needed where the competition has terms that the caller has not accepted yet.
    #[serde(default)]
    pub accept_terms: bool,
}

/// What is left out stays as it is.
#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TeamChanges {
    pub name: Option<String>,
    pub affiliation: Option<String>,
    pub fields: Answers,
}

/// A team as its members and the organizers see it.
#[derive(Debug, Serialize, ToSchema)]
pub struct TeamView {
    pub id: TeamId,
    pub revision: Revision,
    pub name: String,
    pub alias: String,
    pub affiliation: String,
    pub fields: Answers,
    #[serde(skip)]
    pub questions: Vec<FieldDefinition>,
    /// Its answers to the questions that ask for a file.
    pub files: Vec<TeamFile>,
    /// Required fields that have no answer yet.
    pub missing_fields: Vec<String>,
    pub standing: Standing,
    pub standing_reason: String,
    /// Members can leave only while this is false.
    pub has_runs: bool,
    pub members: Vec<Member>,
    pub invitations: Vec<Invitation>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Member {
    pub id: UserId,
    pub name: String,
    pub email: String,
    pub status: RegistrationStatus,
}

impl TeamView {
    pub fn file_for(&self, question: &FieldDefinition) -> Option<&TeamFile> {
        self.files.iter().find(|it| it.question == question.key)
    }
}

fn details(team: &Team) -> Value {
    json!({"name": team.name, "affiliation": team.affiliation, "fields": team.answers})
}

pub(super) fn view(db: &mut Db, access: &Access, team: Team) -> Result<TeamView> {
    let members = db
        .members(team.id)?
        .into_iter()
        .map(|(registration, user)| Member {
            id: user.id,
            name: user.name,
            email: user.email,
            status: registration.status,
        });
    let mut invitations = db.invitations(access.competition.id, access.now)?;
    invitations.retain(|invitation| invitation.team_id == Some(team.id));
    let mut questions = team.declined.added_to(access.fields(Subject::Team));
    questions.retain(|question| !question.is_file());
    Ok(TeamView {
        id: team.id,
        revision: Revision::of(&details(&team)).and(&mark(team.standing, &team.standing_reason)),
        alias: team.alias(),
        has_runs: has_runs(db, &access.competition, team.id)?,
        questions,
        files: db.team_files(team.id)?,
        missing_fields: team.answers.missing(&access.fields(Subject::Team)),
        name: team.name,
        affiliation: team.affiliation,
        fields: team.answers,
        standing: team.standing,
        standing_reason: team.standing_reason,
        members: members.collect(),
        invitations,
    })
}

pub fn own(cx: &Context, competition: &str) -> Result<TeamView> {
    cx.visit(competition, |db, access| {
        view(db, access, access.own_team()?.clone())
    })
}

/// Creates the caller's team, and registers the caller where that needs nobody's approval.
pub fn create(cx: &Context, competition: &str, new: &NewTeam) -> Result<TeamView> {
    cx.act(competition, |db, access| {
        require_no_team(access)?;
        registration::require_door(access)?;
        let registration =
            registration::drawn_up(db, cx, access, Entry::by_themselves(new.accept_terms))?;
        let status = access.status().unwrap_or(registration.status);
        if status != RegistrationStatus::Approved && !access.organizer && !access.has_open_door() {
            return Err(Error::forbidden(
                "You can create a team once an organizer has approved your registration.",
            ));
        }
        let mut team = insert(db, access, new)?;
        // What the person said in their request stands, unless they have said otherwise now.
        for (key, answer) in &registration.answers.0 {
            team.answers
                .0
                .entry(key.clone())
                .or_insert_with(|| answer.clone());
        }
        db.update_team(&team)?;
        db.save_registration(&Registration {
            team_id: Some(team.id),
            ..registration
        })?;
        view(db, access, team)
    })
}

pub(super) fn insert(db: &mut Db, access: &Access, new: &NewTeam) -> Result<Team> {
    check(db, access, &new.name, &new.affiliation, None)?;
    let mut team = db.insert_team(access.competition.id, new.name.trim(), access.now)?;
    team.affiliation = new.affiliation.trim().to_owned();
    team.answers
        .update(&new.fields, &access.fields(Subject::Team))?;
    db.update_team(&team)?;
    Ok(team)
}

/// Possible at any time, also after the deadline. Published results keep the name they were sealed with.
pub fn update(cx: &Context, competition: &str, changes: &TeamChanges) -> Result<TeamView> {
    cx.act(competition, |db, access| {
        let team = edit(db, cx, access, access.own_team()?.clone(), changes)?;
        view(db, access, team)
    })
}

pub(super) fn edit(
    db: &mut Db,
    cx: &Context,
    access: &Access,
    mut team: Team,
    changes: &TeamChanges,
) -> Result<Team> {
    cx.require_current(&details(&team))?;
    team.name = changes
        .name
        .as_ref()
        .unwrap_or(&team.name)
        .trim()
        .to_owned();
    team.affiliation = changes
        .affiliation
        .as_ref()
        .unwrap_or(&team.affiliation)
        .trim()
        .to_owned();
    check(db, access, &team.name, &team.affiliation, Some(team.id))?;
    let answered = (&mut team.answers, &mut team.declined);
    consent::answer(
        db,
        access,
        (team.id, Subject::Team),
        answered,
        &changes.fields,
    )?;
    db.update_team(&team)?;
    Ok(team)
}

/// Only before the team has a valid run: a new team would have a new quota.
pub fn leave(cx: &Context, competition: &str) -> Result<()> {
    cx.act(competition, |db, access| {
        let team = access.own_team()?;
        if has_runs(db, &access.competition, team.id)? {
            return Err(Error::refused(
                "team-has-runs",
                "Your team has runs, so only an organizer can move you.",
            ));
        }
        remove_member(db, &access.competition, team.id, cx.signed_in()?.id, cx.now)
    })
}

/// A team that is left with no members and no runs goes too, or at least frees its name.
pub(in crate::service) fn remove_member(
    db: &mut Db,
    competition: &Competition,
    team: TeamId,
    user: UserId,
    now: Timestamp,
) -> Result<()> {
    let own = db
        .registration(competition.id, user)?
        .filter(|it| it.team_id == Some(team));
    db.save_registration(&Registration {
        team_id: None,
        ..own.ok_or(Error::NotFound("member"))?
    })?;
    if !db.is_organizer(competition.id, user)? {
        db.delete_invitations_by(user, competition.id)?;
    }
    match db.members(team)?.is_empty() && !has_runs(db, competition, team)? {
        true => dissolve(db, competition, team),
        false => follow_members(db, competition, team, now),
    }
}

/// A team with rejected runs or with files for the organizers stays under another name, so that those do.
pub(super) fn dissolve(db: &mut Db, competition: &Competition, team: TeamId) -> Result<()> {
    if db.submission_count(&competition.phase_ids(), Some(team))? == 0
        && db.team_files(team)?.is_empty()
    {
        return Ok(db.delete_team(team)?);
    }
    let old = db.team(team)?.ok_or(Error::NotFound("team"))?;
    let ending = format!(" (dissolved, no. {})", old.number);
    Ok(db.update_team(&Team {
        name: format!("{}{ending}", old.name.trim_end_matches(&ending)),
        ..old
    })?)
}

/// Keeps a team off the boards for as long as all its members are declined.
pub(super) fn follow_members(
    db: &mut Db,
    competition: &Competition,
    team: TeamId,
    now: Timestamp,
) -> Result<()> {
    let (members, old) = (
        db.members(team)?,
        db.team(team)?.ok_or(Error::NotFound("team"))?,
    );
    let are_declined = members
        .iter()
        .all(|(it, _)| it.status == RegistrationStatus::Declined);
    let (standing, reason) = match old.standing {
        _ if members.is_empty() => return Ok(()),
        standing if are_declined && standing.is_on_board() => (Standing::Hidden, ALL_DECLINED),
        _ if !are_declined && old.standing_reason == ALL_DECLINED => (Standing::Regular, ""),
        _ => return Ok(()),
    };
    db.update_team(&Team {
        standing,
        standing_reason: reason.to_owned(),
        ..old
    })?;
    Ok(switch_if_ready(db, competition.id, now)?)
}

pub(super) fn has_runs(db: &mut Db, competition: &Competition, team: TeamId) -> Result<bool> {
    Ok(db
        .run_counts(&competition.phase_ids())?
        .iter()
        .any(|(id, _)| *id == team))
}

pub(super) fn require_no_team(access: &Access) -> Result<()> {
    match &access.team {
        Some(team) => Err(Error::refused(
            "already-in-team",
            format!(
                "You are in “{}”, and can be in only one team of this competition.",
                team.name
            ),
        )),
        None => Ok(()),
    }
}

fn check(
    db: &mut Db,
    access: &Access,
    name: &str,
    affiliation: &str,
    own: Option<TeamId>,
) -> Result<()> {
    let mut checks = Checks::default();
    checks.line("name", "team’s name", name, 100);
    checks.require(
        !Team::is_alias(name),
        "name",
        "Choose a name that cannot be taken for another team’s alias",
    );
    checks.optional_line("affiliation", "affiliation", affiliation, 200);
    checks.finish()?;
    match db.team_named(access.competition.id, name)? {
        Some(other) if Some(other) != own => Err(Error::invalid(
            "name",
            "Another team has this name. Choose another, or ask that team to invite you",
        )),
        _ => Ok(()),
    }
}
