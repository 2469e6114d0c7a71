//! A draft whose judges have yet to see anything. An organizer lets it go on, and a job then has
//! its gold completed and its runs scored.

use std::sync::Arc;

use anyhow::{Context as _, anyhow};

use crate::domain::ids::VersionId;
use crate::service::gold::checking::{self, Judges};
use crate::service::gold::{VersionPath, switching};
use crate::service::jobs::{self, Job, JobView, Queue, Work};
use crate::service::secrecy::screening::{Incoming, screen};
use crate::service::{App, Context, Error, Result, clock};
use crate::store::Db;
use crate::store::gold::GoldSet;
use crate::store::jobs::{NewJob, Priority};

pub fn start(cx: &Context, path: &VersionPath) -> Result<()> {
    cx.manage(&path.competition, "gold.judge", |db, access| {
        let (_, version) = path.find_to_change(cx, access)?;
        if !version.material.is_held() || job(db, version.id)?.is_some() {
            return Err(Error::refused(
                "not-held",
                "This version has been given to its judges already.",
            ));
        }
        let job = NewJob {
            work: &Work::CompleteGold {
                version: version.id,
            },
            queue: Queue::Judging,
            priority: Priority::Now,
            competition: Some(access.competition.id),
            team: None,
        };
        db.enqueue(job, cx.now)?;
        let judges = version.material.settings.judge_names().join(", ");
        Ok(((), format!("{path}, to {judges}")))
    })
}

pub(in crate::service) fn job(db: &mut Db, version: VersionId) -> Result<Option<JobView>> {
    Ok(db
        .jobs_with(Queue::Judging, &Work::CompleteGold { version })?
        .pop()
        .map(jobs::view))
}

/// A version never changes, so the completed one takes the draft's place and its number.
pub fn run(app: &Arc<App>, job: &Job, id: VersionId) -> anyhow::Result<()> {
    let competition = job.competition_id.context("the job names no competition")?;
    let has_draft = |set: &&GoldSet| set.pending().is_some_and(|draft| draft.id == id);
    let before = app.store.read(|db| app.competition(db, competition))?;
    let set = before.gold_sets.iter().find(has_draft);
    let Some((set, draft)) = set.zip(set.and_then(GoldSet::pending)) else {
        return jobs::complete(app, job);
    };
    let judging = super::for_job(app, job, None);
    let checked = checking::check(app, &app.supplied_spec(draft)?, Judges::Now(&judging));
    let plain = |error| match error {
        Error::Internal(error) => error,
        other => anyhow!("{other}"),
    };
    let task = checked.map_err(plain)?;
    let incoming = Incoming {
        tasks: vec![(&set.slug, &task)],
        ..Incoming::default()
    };
    let latest = app.store.read(|db| app.competition(db, competition))?;
    let screened = screen(app, Some(&latest), &incoming).map_err(plain)?;
    let material = task.keep(app).map_err(plain)?;
    jobs::complete_with(app, job, |db| {
        let now = db.competition(competition)?;
        match now.gold_sets.iter().find(has_draft) {
            Some(set) => {
                let version = db.insert_version_as(draft.number, set, &material, clock())?;
                screened
                    .admit(db, competition, Some(&now), "gold", clock())
                    .map_err(plain)?;
                switching::queue_rescoring(db, &now, set, &version, clock())
            }
            None => Ok(()),
        }
    })
}
