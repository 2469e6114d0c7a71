//! A competition's dates: the calendar file, and the mail that is due at a certain time.

use icalendar::{Calendar, Component, Event, EventLike};

use super::{announcements, reminders};
use crate::domain::commitment::sha256_hex;
use crate::domain::timestamp::Timestamp;
use crate::service::{App, Context, Result, clock};

/// Any number of processes can call this. Each message is queued once.
pub fn send_what_is_due(app: &App) -> anyhow::Result<()> {
    // Looking first keeps this out of the writers' way.
    let is_due = app.store.read(|db| {
        let now = clock();
        anyhow::Ok(!db.announcements_to_mail(now)?.is_empty() || reminders::are_due(app, db, now)?)
    })?;
    if is_due {
        app.store.write(|db| {
            announcements::mail_due(db, clock())?;
            reminders::mail_due(app, db, clock())
        })?;
        app.job_queued.notify();
    }
    Ok(())
}

/// An iCalendar file of the openings and deadlines, with the caller's team's extensions.
pub fn calendar(cx: &Context, slug: &str) -> Result<String> {
    cx.visit(slug, |db, access| {
        let (competition, site) = (&access.competition, db.site_identity()?);
        let title = &competition.settings.title;
        let mut calendar = Calendar::new();
        calendar.name(title);
        // A stable id lets a calendar move an event whose time has changed.
        let mut add = |id: String, what: String, at: Option<Timestamp>, path: &str| {
            let Some(at) = at.and_then(moment) else {
                return;
            };
            let mut event = Event::new();
            event.uid(&format!("{id}@{:.16}.goldboard", sha256_hex(&site)));
            event
                .summary(&format!("{title}: {what}"))
                .starts(at)
                .ends(at);
            if let Some(link) = cx.app.public_link(path) {
                event.url(&link);
            }
            calendar.push(event.done());
        };
        for (_, phase) in competition.phases() {
            let (name, path) = (access.name_of(phase), access.path_of(phase).url());
            let deadline = phase
                .settings
                .deadline(access.grant(phase).and_then(|grant| grant.closes));
            add(
                format!("opens-{}", phase.id),
                format!("{name} opens"),
                phase.settings.opens,
                &path,
            );
            add(
                format!("closes-{}", phase.id),
                format!("deadline of {name}"),
                deadline,
                &path,
            );
        }
        for question in competition.settings.file_questions() {
            let id = format!("file-{}-{}", competition.id, question.key);
            add(
                id,
                format!("deadline for {}", question.label),
                question.closes,
                &format!("/c/{slug}/team"),
            );
        }
        Ok(calendar.to_string())
    })
}

fn moment(at: Timestamp) -> Option<time::OffsetDateTime> {
    time::OffsetDateTime::from_unix_timestamp(at.0.div_euclid(1000)).ok()
}
