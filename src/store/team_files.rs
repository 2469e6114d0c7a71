//! Teams' answers to the questions that ask for a file.

use anyhow::Result;
use diesel::prelude::*;

use super::Db;
use super::columns::json;
use super::files::StoredFile;
use super::schema::team_files;
use crate::domain::ids::TeamId;
use crate::domain::timestamp::Timestamp;

#[derive(Clone, Debug, Queryable, serde::Serialize, utoipa::ToSchema)]
pub struct TeamFile {
    #[serde(skip)]
    pub team_id: TeamId,
    /// The question's key.
    pub question: String,
    pub file: StoredFile,
    pub received_at: Timestamp,
}

impl Db {
    pub fn team_files(&mut self, team: TeamId) -> Result<Vec<TeamFile>> {
        let own = team_files::table.filter(team_files::team_id.eq(team.0));
        Ok(own.order(team_files::question).load(self)?)
    }

    /// In place of the team's earlier answer.
    pub fn save_team_file(&mut self, answer: &TeamFile) -> Result<()> {
        diesel::delete(team_files::table.find((answer.team_id.0, &answer.question)))
            .execute(self)?;
        let row = (
            team_files::team_id.eq(answer.team_id.0),
            team_files::question.eq(&answer.question),
            team_files::file.eq(json(&answer.file)?),
            team_files::received_at.eq(answer.received_at.0),
        );
        diesel::insert_into(team_files::table)
            .values(row)
            .execute(self)?;
        Ok(())
    }
}
