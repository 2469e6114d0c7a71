//! Queueing mail. Letters are plain text, so nothing a person typed can become markup.

use super::{Context, Result};
use crate::domain::ids::CompetitionId;
use crate::domain::moment::Moment;
use crate::store::Db;
use crate::store::jobs::{Letter, NewJob, Priority, Queue, Work};

/// Queues a letter in the caller's transaction. Without SMTP it does nothing.
pub(super) fn post(
    db: &mut Db,
    cx: &Context,
    about: Option<CompetitionId>,
    priority: Priority,
    letter: Letter,
) -> Result<()> {
    if cx.app.config.sends_mail {
        queue(db, about, priority, letter, cx.now)?;
    }
    Ok(())
}

/// The same from a job, whose worker knows nothing of the site's mail. `write` gets the site's address.
pub(super) fn post_from_job(
    db: &mut Db,
    about: CompetitionId,
    now: Moment,
    write: impl FnOnce(&str) -> Letter,
) -> anyhow::Result<()> {
    let letter = db.mail_url()?.map(|url| write(&url));
    letter.map_or(Ok(()), |letter| {
        queue(db, Some(about), Priority::Bulk, letter, now)
    })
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
    letter: Letter,
    now: Moment,
) -> anyhow::Result<()> {
    let job = NewJob {
        work: &Work::Mail(letter),
        queue: Queue::Mail,
        priority,
        competition: about,
        team: None,
    };
    db.enqueue(job, now)
}
