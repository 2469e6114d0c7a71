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
    /// Until then only organizers see it.
    pub publish_at: Timestamp,
}

impl Db {
    pub fn insert_announcement(
        &mut self,
        competition: CompetitionId,
        (title, body): (&str, &str),
        publish_at: Timestamp,
        now: Timestamp,
    ) -> Result<Announcement> {
        let row = (
            announcements::competition_id.eq(competition.0),
            announcements::title.eq(title),
            announcements::body.eq(body),
            announcements::created_at.eq(now.0),
            announcements::publish_at.eq(publish_at.0),
            announcements::awaits_mailing.eq(true),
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
            .order((announcements::publish_at.desc(), announcements::id.desc()))
            .select(Announcement::as_select())
            .load(self)?)
    }

    /// Those whose time has come, oldest first.
    pub fn announcements_to_mail(
        &mut self,
        now: Timestamp,
    ) -> Result<Vec<(CompetitionId, Announcement)>> {
        let due = announcements::table
            .filter(announcements::awaits_mailing.eq(true))
            .filter(announcements::publish_at.le(now.0));
        let columns = (announcements::competition_id, Announcement::as_select());
        Ok(due
            .order(announcements::publish_at)
            .select(columns)
            .load(self)?)
    }

    pub fn mark_mailed(&mut self, id: AnnouncementId) -> Result<()> {
        diesel::update(announcements::table.find(id.0))
            .set(announcements::awaits_mailing.eq(false))
            .execute(self)?;
        Ok(())
    }

    pub fn delete_announcement(&mut self, id: AnnouncementId) -> Result<()> {
        diesel::delete(announcements::table.find(id.0)).execute(self)?;
        Ok(())
    }
}
