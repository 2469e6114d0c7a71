//! Queueing mail. Letters are plain text, so nothing a person typed can become markup.

use super::{Context, Result};
use crate::domain::ids::CompetitionId;
use crate::store::Db;
use crate::store::jobs::{Letter, NewJob, Priority, Queue, Work};

/// Queues a letter in the caller's transaction. Without SMTP it does nothing.
pub fn post(
    db: &mut Db,
    cx: &Context,
    about: Option<CompetitionId>,
    priority: Priority,
    letter: Letter,
) -> Result<()> {
    if cx.app.config.sends_mail {
        let job = NewJob {
            work: &Work::Mail(letter),
            queue: Queue::Mail,
            priority,
            competition: about,
            team: None,
        };
        db.enqueue(job, cx.now)?;
    }
    Ok(())
}
