//! Announcements, shown on the competition's page and mailed to its participants.

use serde::{Deserialize, Serialize};

use crate::domain::check::Checks;
use crate::domain::competition::{MAX_MARKDOWN_CHARS, RegistrationStatus};
use crate::domain::ids::{AnnouncementId, CompetitionId};
use crate::domain::timestamp::{MINUTE, Timestamp};
use crate::service::{Context, Error, Result, emails};
use crate::store::Db;
pub use crate::store::announcements::Announcement;
use crate::store::jobs::Email;

#[derive(Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewAnnouncement {
    pub title: String,
    /// Markdown.
    #[serde(default)]
    pub body: String,
    /// When it appears and is mailed. Now, if left out.
    pub publish_at: Option<Timestamp>,
}

impl NewAnnouncement {
    pub(in crate::service) fn insert(
        &self,
        db: &mut Db,
        competition: CompetitionId,
        now: Timestamp,
    ) -> Result<Announcement> {
        let mut checks = Checks::default();
        checks.line("title", "title", &self.title, 150);
        checks.text("body", "text", &self.body, MAX_MARKDOWN_CHARS);
        checks.finish()?;
        let texts = (self.title.trim(), self.body.as_str());
        Ok(db.insert_announcement(competition, texts, self.publish_at.unwrap_or(now), now)?)
    }
}

/// Only organizers get those that are scheduled.
pub fn list(cx: &Context, competition: &str) -> Result<Vec<Announcement>> {
    cx.visit(competition, |db, access| {
        let mut all = db.announcements(access.competition.id)?;
        all.retain(|it| access.organizer || it.publish_at <= cx.now);
        Ok(all)
    })
}

pub fn post(cx: &Context, competition: &str, new: &NewAnnouncement) -> Result<Announcement> {
    cx.manage(competition, "announcement.post", |db, access| {
        if new.publish_at.is_some_and(|at| at < cx.now.minus(MINUTE)) {
            return Err(Error::invalid(
                "publish_at",
                "Choose a time in the future, or none to post now",
            ));
        }
        let announcement = new.insert(db, access.competition.id, cx.now)?;
        mail_due(db, cx.now)?;
        let when = new.publish_at.map(|at| format!(", for {}", at.utc()));
        Ok((announcement, new.title.clone() + &when.unwrap_or_default()))
    })
}

/// Mails each announcement whose time has come, once.
pub(in crate::service) fn mail_due(db: &mut Db, now: Timestamp) -> anyhow::Result<()> {
    for (id, announcement) in db.announcements_to_mail(now)? {
        db.mark_mailed(announcement.id)?;
        let settings = db.competition(id)?.settings;
        for (registration, user) in db.registrants(id)? {
            if !settings.draft && registration.status != RegistrationStatus::Declined {
                emails::post_from_job(db, id, now, |site| Email {
                    to: user.email,
                    subject: format!("{}: {}", settings.title, announcement.title),
                    body: format!(
                        "{}\n\n{site}/c/{}\n",
                        emails::from_markdown(&announcement.body, site),
                        settings.slug
                    ),
                })?;
            }
        }
    }
    Ok(())
}

pub fn delete(cx: &Context, competition: &str, id: AnnouncementId) -> Result<()> {
    cx.manage(competition, "announcement.delete", |db, access| {
        let own = db
            .announcements(access.competition.id)?
            .into_iter()
            .find(|announcement| announcement.id == id);
        let announcement = own.ok_or(Error::NotFound("announcement"))?;
        db.delete_announcement(id)?;
        Ok(((), announcement.title))
    })
}
