//! Organizers' announcements.

use anyhow::Result;
use diesel::prelude::*;

use super::Db;
use super::columns::returned;
use super::schema::announcements;
use crate::domain::ids::{AnnouncementId, CompetitionId};
use crate::domain::timestamp::Timestamp;

#[derive(Clone, Debug, Queryable, Selectable, serde::Serialize, utoipa::ToSchema)]
#[diesel(table_name = announcements)]
pub struct Announcement {
    pub id: AnnouncementId,
    pub title: String,
    /// Markdown.
    pub body: String,
    pub created_at: Timestamp,
}

impl Db {
    pub fn insert_announcement(
        &mut self,
        competition: CompetitionId,
        title: &str,
        body: &str,
        now: Timestamp,
    ) -> Result<Announcement> {
        let row = (
            announcements::competition_id.eq(competition.0),
            announcements::title.eq(title),
            announcements::body.eq(body),
            announcements::created_at.eq(now.0),
        );
        let insert = diesel::insert_into(announcements::table).values(row);
        Ok(insert
            .returning(returned::<Announcement>())
            .get_result(self)?)
    }

    /// Newest first.
    pub fn announcements(&mut self, competition: CompetitionId) -> Result<Vec<Announcement>> {
        let own = announcements::table.filter(announcements::competition_id.eq(competition.0));
        Ok(own
            .order(announcements::id.desc())
            .select(Announcement::as_select())
            .load(self)?)
    }

    pub fn delete_announcement(&mut self, id: AnnouncementId) -> Result<()> {
        diesel::delete(announcements::table.find(id.0)).execute(self)?;
        Ok(())
    }
}
