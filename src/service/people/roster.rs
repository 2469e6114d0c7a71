//! The organizers' view of who takes part, and their changes to it.

use std::collections::HashMap;

use serde::Serialize;
use utoipa::ToSchema;

use super::invitations::Invitation;
use super::registration;
use super::teams::{self, NewTeam, TeamChanges, TeamView};
use crate::domain::competition::RegistrationStatus;
use crate::domain::duplicates::{Likeness, Person, likely_duplicates};
use crate::domain::fields::{Answers, Subject};
use crate::domain::ids::{TeamId, UserId};
use crate::domain::ranking::Standing;
use crate::domain::revision::Revision;
use crate::domain::timestamp::Timestamp;
use crate::service::accounts::identities;
use crate::service::runs::moderation;
use crate::service::{Context, Error, PhasePath, Result};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Registrant {
    pub id: UserId,
    pub name: String,
    pub email: String,
    /// False only on a site with mail. Such a person gets none from the competition.
    pub is_verified: bool,
    /// Their name at the site's OpenID provider, such as an ORCID iD.
    pub identity: Option<String>,
    pub status: RegistrationStatus,
    /// Of the status.
    pub revision: Revision,
    /// These two came with the request to take part.
    pub affiliation: String,
    pub fields: Answers,
    pub team: Option<TeamId>,
    pub team_name: Option<String>,
    pub registered_at: Timestamp,
    pub terms_accepted_at: Option<Timestamp>,
    /// The terms word for word as this person accepted them.
    pub accepted_terms: String,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct TeamSummary {
    pub id: TeamId,
    pub name: String,
    pub alias: String,
    pub affiliation: String,
    pub fields: Answers,
    pub missing_fields: Vec<String>,
    pub standing: Standing,
    /// Valid runs in all phases.
    pub runs: i64,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct TeamDossier {
    #[serde(flatten)]
    pub team: TeamView,
    pub grants: Vec<GrantView>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct GrantView {
    #[serde(flatten)]
    pub path: PhasePath,
    pub closes: Option<Timestamp>,
    pub extra_runs: i32,
    pub revision: Revision,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Organizer {
    pub id: UserId,
    pub name: String,
    pub email: String,
}

pub fn registrants(cx: &Context, competition: &str) -> Result<Vec<Registrant>> {
    cx.inspect(competition, |db, access| {
        let id = access.competition.id;
        let names: HashMap<_, _> = db
            .teams(id)?
            .into_iter()
            .map(|team| (team.id, team.name))
            .collect();
        let registrants = db.registrants(id)?.into_iter().map(|(registration, user)| {
            Ok(Registrant {
                id: user.id,
                is_verified: user.is_verified || !cx.app.config.sends_mail,
                identity: identities::of(db, cx, user.id)?.map(|it| it.subject),
                name: user.name,
                email: user.email,
                status: registration.status,
                revision: Revision::of(&registration::state(&registration)),
                affiliation: registration.affiliation,
                fields: registration.answers,
                team: registration.team_id,
                team_name: registration
                    .team_id
                    .and_then(|team| names.get(&team).cloned()),
                registered_at: registration.created_at,
                terms_accepted_at: registration.terms_accepted_at,
                accepted_terms: registration.accepted_terms,
            })
        });
        registrants.collect()
    })
}

/// Accounts that may be one person's. It is for organizers to look into, and blocks nobody.
#[derive(Debug, Serialize, ToSchema)]
pub struct Duplicates {
    pub reason: Likeness,
    pub people: Vec<Registrant>,
}

pub fn duplicates(registrants: &[Registrant]) -> Vec<Duplicates> {
    let active = Vec::from_iter(
        registrants
            .iter()
            .filter(|it| it.status != RegistrationStatus::Declined),
    );
    let people = active.iter().map(|it| Person {
        name: &it.name,
        email: &it.email,
        team: it.team,
    });
    let groups = likely_duplicates(&Vec::from_iter(people)).into_iter();
    let listed = |(reason, places): (_, Vec<usize>)| Duplicates {
        reason,
        people: places.iter().map(|&place| active[place].clone()).collect(),
    };
    groups.map(listed).collect()
}

pub fn teams(cx: &Context, competition: &str) -> Result<Vec<TeamSummary>> {
    cx.inspect(competition, |db, access| {
        let runs: HashMap<_, _> = db.run_counts(&access.phase_ids())?.into_iter().collect();
        let asked = access.fields(Subject::Team);
        let summaries = db
            .teams(access.competition.id)?
            .into_iter()
            .map(|team| TeamSummary {
                id: team.id,
                alias: team.alias(),
                missing_fields: team.answers.missing(&asked),
                runs: runs.get(&team.id).copied().unwrap_or(0),
                name: team.name,
                affiliation: team.affiliation,
                fields: team.answers,
                standing: team.standing,
            });
        Ok(summaries.collect())
    })
}

pub fn team(cx: &Context, competition: &str, id: TeamId) -> Result<TeamDossier> {
    cx.inspect(competition, |db, access| {
        let team = access.any_team(db, id)?;
        let grants = db.grants_of_team(id)?.into_iter().map(|grant| {
            let path = access.path_of(access.phase_by_id(grant.phase_id)?);
            Ok(GrantView {
                path,
                closes: grant.closes,
                extra_runs: grant.extra_runs,
                revision: moderation::grant_revision(grant.closes, grant.extra_runs),
            })
        });
        Ok(TeamDossier {
            grants: grants.collect::<Result<_>>()?,
            team: teams::view(db, access, team)?,
        })
    })
}

/// A team without members, for baselines or for runs that reached the organizers another way.
pub fn add_team(cx: &Context, competition: &str, new: &NewTeam) -> Result<TeamView> {
    cx.manage(competition, "team.add", |db, access| {
        let team = teams::insert(db, access, new)?;
        let name = team.name.clone();
        Ok((teams::view(db, access, team)?, name))
    })
}

pub fn update_team(
    cx: &Context,
    competition: &str,
    id: TeamId,
    changes: &TeamChanges,
) -> Result<TeamView> {
    cx.manage(competition, "team.update", |db, access| {
        let old = access.any_team(db, id)?;
        let team = teams::edit(db, cx, access, old.clone(), changes)?;
        let detail = format!(
            "“{}” ({}) is now “{}” ({})",
            old.name, old.affiliation, team.name, team.affiliation
        );
        Ok((teams::view(db, access, team)?, detail))
    })
}

/// Only a team with no members and no valid runs, since no upload is ever deleted.
pub fn delete_team(cx: &Context, competition: &str, id: TeamId) -> Result<()> {
    cx.manage(competition, "team.delete", |db, access| {
        let team = access.any_team(db, id)?;
        if !db.members(id)?.is_empty() || teams::has_runs(db, &access.competition, id)? {
            return Err(Error::refused(
                "in-use",
                "This team has members or runs. To take it off the boards, mark it as hidden.",
            ));
        }
        teams::dissolve(db, &access.competition, id)?;
        Ok(((), team.name))
    })
}

pub fn remove_member(cx: &Context, competition: &str, team: TeamId, user: UserId) -> Result<()> {
    cx.manage(competition, "team.remove-member", |db, access| {
        let team = access.any_team(db, team)?;
        teams::remove_member(db, &access.competition, team.id, user, cx.now)?;
        let email = db.user(user)?.map(|user| user.email).unwrap_or_default();
        Ok(((), format!("{email} from {}", team.name)))
    })
}

pub fn invitations(cx: &Context, competition: &str) -> Result<Vec<Invitation>> {
    cx.inspect(competition, |db, access| {
        Ok(db.invitations(access.competition.id, cx.now)?)
    })
}

pub fn organizers(cx: &Context, competition: &str) -> Result<Vec<Organizer>> {
    cx.inspect(competition, |db, access| {
        let users = db.organizers(access.competition.id)?.into_iter();
        Ok(users
            .map(|user| Organizer {
                id: user.id,
                name: user.name,
                email: user.email,
            })
            .collect())
    })
}

pub fn remove_organizer(cx: &Context, competition: &str, user: UserId) -> Result<()> {
    cx.manage(competition, "organizer.remove", |db, access| {
        let id = access.competition.id;
        let organizers = db.organizers(id)?;
        let leaving = organizers
            .iter()
            .find(|it| it.id == user)
            .ok_or(Error::NotFound("organizer"))?;
        if organizers.len() == 1 && !cx.is_admin() {
            return Err(Error::refused(
                "last-organizer",
                "You are the only organizer. Invite another first.",
            ));
        }
        db.remove_organizer(id, user)?;
        db.delete_invitations_by(user, id)?;
        Ok(((), leaving.email.clone()))
    })
}
