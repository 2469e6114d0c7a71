//! Queueing mail. Emails are plain text, so nothing a person typed can become markup.

use super::{Context, Result};
use crate::domain::ids::CompetitionId;
use crate::domain::timestamp::Timestamp;
use crate::store::Db;
use crate::store::jobs::{Email, NewJob, Priority, Queue, Work};

/// Queues an email in the caller's transaction. Without SMTP it does nothing, and neither does
/// it for an account that has yet to verify its address.
pub(super) fn post(
    db: &mut Db,
    cx: &Context,
    about: Option<CompetitionId>,
    priority: Priority,
    email: Email,
) -> Result<()> {
    match cx.app.config.sends_mail && is_verified(db, &email)? {
        true => post_to_anyone(db, cx, about, priority, email),
        false => Ok(()),
    }
}

/// For the links that bring people in.
pub(super) fn post_to_anyone(
    db: &mut Db,
    cx: &Context,
    about: Option<CompetitionId>,
    priority: Priority,
    email: Email,
) -> Result<()> {
    if cx.app.config.sends_mail {
        queue(db, about, priority, email, cx.now)?;
    }
    Ok(())
}

/// The same from a job, whose worker knows nothing of the site's mail. `write` gets the site's address.
pub(super) fn post_from_job(
    db: &mut Db,
    about: CompetitionId,
    now: Timestamp,
    write: impl FnOnce(&str) -> Email,
) -> anyhow::Result<()> {
    let email = db.mail_url()?.map(|url| write(&url));
    match email {
        Some(email) if is_verified(db, &email)? => {
            queue(db, Some(about), Priority::Bulk, email, now)
        }
        _ => Ok(()),
    }
}

fn is_verified(db: &mut Db, email: &Email) -> anyhow::Result<bool> {
    Ok(db
        .user_by_email(&email.to)?
        .is_some_and(|(user, _)| user.is_verified))
}

/// A server calls this as it starts, for [`post_from_job`].
pub fn tell_workers(cx: &Context) -> Result<()> {
    let config = &cx.app.config;
    cx.write(|db| Ok(db.set_mail_url(config.sends_mail.then_some(&config.public_url))?))
}

fn queue(
    db: &mut Db,
    about: Option<CompetitionId>,
    priority: Priority,
    email: Email,
    now: Timestamp,
) -> anyhow::Result<()> {
    let job = NewJob {
        work: &Work::Mail(email),
        queue: Queue::Mail,
        priority,
        competition: about,
        team: None,
    };
    db.enqueue(job, now)
}

/// Markdown reads well enough as plain text, once its links to the site are whole.
pub(super) fn from_markdown(markdown: &str, site: &str) -> String {
    markdown.replace("](/", &format!("]({site}/"))
}
