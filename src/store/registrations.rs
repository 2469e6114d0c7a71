//! Who takes part in a competition. The key allows one registration, and so one team, per person.

use anyhow::Result;
use diesel::prelude::*;

use super::Db;
use super::columns::json;
use super::schema::{registrations, users};
use super::users::User;
use crate::domain::choice::Choice;
use crate::domain::competition::RegistrationStatus;
use crate::domain::fields::Answers;
use crate::domain::ids::{CompetitionId, TeamId, UserId};
use crate::domain::timestamp::Timestamp;

#[derive(Clone, Debug, Queryable)]
pub struct Registration {
    pub competition_id: CompetitionId,
    pub user_id: UserId,
    pub status: RegistrationStatus,
    pub team_id: Option<TeamId>,
    /// The terms word for word as this person accepted them.
    pub accepted_terms: String,
    pub terms_accepted_at: Option<Timestamp>,
    pub created_at: Timestamp,
    /// These two came with the request to take part, and are offered when the person creates a team.
    pub affiliation: String,
    pub answers: Answers,
}

impl Db {
    pub fn registration(
        &mut self,
        competition: CompetitionId,
        user: UserId,
    ) -> Result<Option<Registration>> {
        Ok(registrations::table
            .find((competition.0, user.0))
            .first(self)
            .optional()?)
    }

    pub fn save_registration(&mut self, registration: &Registration) -> Result<()> {
        let key = (registration.competition_id.0, registration.user_id.0);
        diesel::delete(registrations::table.find(key)).execute(self)?;
        let row = (
            registrations::competition_id.eq(key.0),
            registrations::user_id.eq(key.1),
            registrations::status.eq(registration.status.word()),
            registrations::team_id.eq(registration.team_id.map(|id| id.0)),
            registrations::accepted_terms.eq(&registration.accepted_terms),
            registrations::terms_accepted_at.eq(registration.terms_accepted_at.map(|at| at.0)),
            registrations::created_at.eq(registration.created_at.0),
            registrations::affiliation.eq(&registration.affiliation),
            registrations::answers.eq(json(&registration.answers)?),
        );
        diesel::insert_into(registrations::table)
            .values(row)
            .execute(self)?;
        Ok(())
    }

    /// In the order they registered.
    pub fn registrants(&mut self, competition: CompetitionId) -> Result<Vec<(Registration, User)>> {
        Ok(registrations::table
            .inner_join(users::table)
            .filter(registrations::competition_id.eq(competition.0))
            .order((registrations::created_at, users::id))
            .select((registrations::all_columns, User::as_select()))
            .load(self)?)
    }

    pub fn members(&mut self, team: TeamId) -> Result<Vec<(Registration, User)>> {
        Ok(registrations::table
            .inner_join(users::table)
            .filter(registrations::team_id.eq(team.0))
            .order((registrations::created_at, users::id))
            .select((registrations::all_columns, User::as_select()))
            .load(self)?)
    }
}
