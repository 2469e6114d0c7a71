//! Teams, and the exceptions that organizers grant them.

use std::collections::HashSet;

use anyhow::Result;
use diesel::dsl::{exists, not};
use diesel::prelude::*;

use super::Db;
use super::columns::{json, returned};
use super::schema::{grants, registrations, submissions, teams};
use super::submissions::Charge;
use crate::domain::check::is_invisible;
use crate::domain::choice::Choice;
use crate::domain::consent::Declined;
use crate::domain::fields::Answers;
use crate::domain::ids::{CompetitionId, PhaseId, TeamId};
use crate::domain::ranking::Standing;
use crate::domain::timestamp::Timestamp;

#[derive(Clone, Debug, Queryable, Selectable)]
#[diesel(table_name = teams)]
pub struct Team {
    pub id: TeamId,
    pub competition_id: CompetitionId,
    pub number: i32,
    pub name: String,
    pub affiliation: String,
    pub answers: Answers,
    pub declined: Declined,
    pub standing: Standing,
    pub standing_reason: String,
}

impl Team {
    pub fn alias(&self) -> String {
        format!("Anonymous {}", self.number)
    }

    /// That of one of its runs: the run's own or the team's, whichever is more severe.
    pub fn standing_of(&self, own: Standing) -> Standing {
        own.max(self.standing)
    }

    pub fn is_alias(name: &str) -> bool {
        name_key(name)
            .strip_prefix("anonymous ")
            .is_some_and(|number| number.parse::<u32>().is_ok())
    }
}

/// A later deadline or more runs for one team in one phase.
#[derive(Clone, Copy, Debug, Queryable)]
pub struct Grant {
    pub phase_id: PhaseId,
    pub team_id: TeamId,
    pub closes: Option<Timestamp>,
    pub extra_runs: i32,
}

/// Names that differ only in case, spacing or invisible characters would pass for each other on a board.
fn name_key(name: &str) -> String {
    name.replace(is_invisible, "")
        .to_lowercase()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

impl Db {
    pub fn insert_team(
        &mut self,
        competition: CompetitionId,
        name: &str,
        now: Timestamp,
    ) -> Result<Team> {
        let own = teams::table.filter(teams::competition_id.eq(competition.0));
        let last: Option<i32> = own.select(diesel::dsl::max(teams::number)).first(self)?;
        let row = (
            teams::competition_id.eq(competition.0),
            teams::number.eq(last.unwrap_or(0) + 1),
            teams::name.eq(name),
            teams::name_key.eq(name_key(name)),
            teams::affiliation.eq(""),
            teams::answers.eq(json(&Answers::default())?),
            teams::standing.eq(Standing::Regular.word()),
            teams::standing_reason.eq(""),
            teams::created_at.eq(now.0),
        );
        Ok(diesel::insert_into(teams::table)
            .values(row)
            .returning(returned::<Team>())
            .get_result(self)?)
    }

    pub fn update_team(&mut self, team: &Team) -> Result<()> {
        let row = (
            teams::name.eq(&team.name),
            teams::name_key.eq(name_key(&team.name)),
            teams::affiliation.eq(&team.affiliation),
            teams::answers.eq(json(&team.answers)?),
            teams::declined.eq(json(&team.declined)?),
            teams::standing.eq(team.standing.word()),
            teams::standing_reason.eq(&team.standing_reason),
        );
        diesel::update(teams::table.find(team.id.0))
            .set(row)
            .execute(self)?;
        self.revise_boards(team.competition_id)
    }

    pub fn delete_team(&mut self, id: TeamId) -> Result<()> {
        diesel::delete(teams::table.find(id.0)).execute(self)?;
        Ok(())
    }

    pub fn team(&mut self, id: TeamId) -> Result<Option<Team>> {
        Ok(teams::table
            .find(id.0)
            .select(Team::as_select())
            .first(self)
            .optional()?)
    }

    pub fn team_named(&mut self, competition: CompetitionId, name: &str) -> Result<Option<TeamId>> {
        let own = teams::table.filter(teams::competition_id.eq(competition.0));
        Ok(own
            .filter(teams::name_key.eq(name_key(name)))
            .select(teams::id)
            .first(self)
            .optional()?)
    }

    pub fn teams(&mut self, competition: CompetitionId) -> Result<Vec<Team>> {
        let own = teams::table.filter(teams::competition_id.eq(competition.0));
        Ok(own
            .order(teams::number)
            .select(Team::as_select())
            .load(self)?)
    }

    /// The teams that nobody but the organizers stands behind: they have no members, and the
    /// organizers sent all their runs.
    pub fn organizers_teams(&mut self, competition: CompetitionId) -> Result<HashSet<TeamId>> {
        let members = registrations::table.filter(registrations::team_id.eq(teams::id.nullable()));
        let own_runs = submissions::table
            .filter(submissions::team_id.eq(teams::id))
            .filter(submissions::charge.ne(Charge::Free.word()));
        let ids: Vec<TeamId> = teams::table
            .filter(teams::competition_id.eq(competition.0))
            .filter(not(exists(members)).and(not(exists(own_runs))))
            .select(teams::id)
            .load(self)?;
        Ok(ids.into_iter().collect())
    }

    pub fn team_count(&mut self, competition: CompetitionId) -> Result<i64> {
        Ok(teams::table
            .filter(teams::competition_id.eq(competition.0))
            .count()
            .get_result(self)?)
    }

    pub fn grants_of_team(&mut self, team: TeamId) -> Result<Vec<Grant>> {
        Ok(grants::table
            .filter(grants::team_id.eq(team.0))
            .load(self)?)
    }

    pub fn grants_in(&mut self, phase: PhaseId) -> Result<Vec<Grant>> {
        Ok(grants::table
            .filter(grants::phase_id.eq(phase.0))
            .load(self)?)
    }

    pub fn latest_extension(&mut self, phase: PhaseId) -> Result<Option<Timestamp>> {
        Ok(grants::table
            .filter(grants::phase_id.eq(phase.0))
            .select(diesel::dsl::max(grants::closes))
            .first(self)?)
    }

    pub fn set_grant(&mut self, grant: Grant) -> Result<()> {
        diesel::delete(grants::table.find((grant.phase_id.0, grant.team_id.0))).execute(self)?;
        let row = (
            grants::phase_id.eq(grant.phase_id.0),
            grants::team_id.eq(grant.team_id.0),
            grants::closes.eq(grant.closes.map(|at| at.0)),
            grants::extra_runs.eq(grant.extra_runs),
        );
        diesel::insert_into(grants::table)
            .values(row)
            .execute(self)?;
        Ok(())
    }
}
