//! Announcements, shown on the competition's page and mailed to its participants.

use serde::Deserialize;

use crate::domain::check::Checks;
use crate::domain::competition::{MAX_MARKDOWN_CHARS, RegistrationStatus};
use crate::domain::ids::AnnouncementId;
use crate::service::{Context, Error, Result, emails};
pub use crate::store::announcements::Announcement;
use crate::store::jobs::{Email, Priority};

#[derive(Debug, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewAnnouncement {
    pub title: String,
    /// Markdown.
    #[serde(default)]
    pub body: String,
}

pub fn list(cx: &Context, competition: &str) -> Result<Vec<Announcement>> {
    cx.visit(competition, |db, access| {
        Ok(db.announcements(access.competition.id)?)
    })
}

pub fn post(cx: &Context, competition: &str, new: &NewAnnouncement) -> Result<Announcement> {
    cx.manage(competition, "announcement.post", |db, access| {
        let mut checks = Checks::default();
        checks.line("title", "title", &new.title, 150);
        checks.text("body", "text", &new.body, MAX_MARKDOWN_CHARS);
        checks.finish()?;
        let (id, settings) = (access.competition.id, &access.competition.settings);
        let announcement = db.insert_announcement(id, new.title.trim(), &new.body, cx.now)?;

        let subject = format!("{}: {}", settings.title, announcement.title);
        let body = format!(
            "{}\n\n{}\n",
            new.body,
            cx.app.link(&format!("/c/{}", settings.slug))
        );
        for (registration, user) in db.registrants(id)? {
            if !settings.draft && registration.status != RegistrationStatus::Declined {
                let email = Email {
                    to: user.email,
                    subject: subject.clone(),
                    body: body.clone(),
                };
                emails::post(db, cx, Some(id), Priority::Bulk, email)?;
            }
        }
        Ok((announcement, new.title.clone()))
    })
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
