//! Which deadline reminders have been sent.

use std::collections::HashSet;

use anyhow::Result;
use diesel::prelude::*;

use super::Db;
use super::schema::reminders;
use crate::domain::ids::TeamId;
use crate::domain::timestamp::Timestamp;

impl Db {
    /// Each team that has been reminded of `subject`, with when that reminder was due.
    pub fn reminded(&mut self, subject: &str) -> Result<HashSet<(TeamId, Timestamp)>> {
        let own = reminders::table.filter(reminders::subject.eq(subject));
        let rows = own
            .select((reminders::team_id, reminders::due_at))
            .load(self)?;
        Ok(rows.into_iter().collect())
    }

    pub fn record_reminder(
        &mut self,
        subject: &str,
        team: TeamId,
        due_at: Timestamp,
    ) -> Result<()> {
        let row = (
            reminders::subject.eq(subject),
            reminders::team_id.eq(team.0),
            reminders::due_at.eq(due_at.0),
        );
        diesel::insert_into(reminders::table)
            .values(row)
            .execute(self)?;
        Ok(())
    }
}
