//! Operations on competitions, tracks and phases.

use actix_web::http::Method;

use super::operation::Operation as Op;
use super::{COMPETITION as C, PHASE as P};
use crate::domain::competition::{CompetitionSettings, TrackSettings};
use crate::domain::phase::PhaseSettings;
use crate::service::competitions::{
    announcements, dashboard, kit, released, settings, structure, views,
};
use crate::service::jobs;
use crate::service::judging::agreement;
use crate::service::transfer::{export, import};
use crate::web::archive;

pub fn operations() -> Vec<Op> {
    let zipped = (
        &[("file", "A zip of a competition folder.")][..],
        &[("slug", "In place of the folder's own.")][..],
    );
    vec![
        Op::list(
            "/competitions",
            "The competitions that the caller can see",
            |r, paging| Ok(paging.cut(views::list(&r.cx)?)),
        ),
        Op::send(
            Method::POST,
            "/competitions",
            "Create a competition",
            |r, new: &CompetitionSettings| views::show(&r.cx, &settings::create(&r.cx, new, None)?),
        ),
        Op::upload(
            "/imports",
            "Import a competition as a draft",
            zipped,
            |r| r.cx.require_creator(),
            |r| {
                let zip = r.file()?;
                views::show(
                    &r.cx,
                    &import::from_zip(&r.cx, &zip, r.form.optional("slug").as_deref())?.slug,
                )
            },
        ),
        Op::revised(C, "A competition with its tracks and phases", |r| {
            views::show(&r.cx, r.competition())
        }),
        Op::patch(C, "Change its settings (organizers)", |r, edit| {
            settings::update(&r.cx, r.competition(), edit)
        }),
        Op::download(
            &format!("{C}/export"),
            "The competition as a zipped folder, gold included (organizers)",
            |r| export::competition(&r.cx, r.competition()),
        ),
        Op::download(
            &format!("{C}/archive.zip"),
            "A static copy of what the public sees (organizers)",
            |r| archive::zip(&r.cx, r.competition()),
        ),
        Op::send(
            Method::POST,
            &format!("{C}/tracks"),
            "Add a track (organizers)",
            |r, new: &TrackSettings| structure::add_track(&r.cx, r.competition(), new),
        ),
        Op::patch(
            &format!("{C}/tracks/{{t}}"),
            "Change a track (organizers)",
            |r, edit| structure::update_track(&r.cx, r.competition(), r.param("t"), edit),
        ),
        Op::act(
            Method::DELETE,
            &format!("{C}/tracks/{{t}}"),
            "Delete a track without uploads (organizers)",
            |r| structure::delete_track(&r.cx, r.competition(), r.param("t")),
        ),
        Op::upload(
            &format!("{C}/tracks/{{t}}/agreement"),
            "Show how well a track's judge agrees with people (organizers)",
            (
                &[("file", "The result of `goldboard gauge meta-eval`.")],
                &[],
            ),
            |r| r.cx.require_organizer(r.competition()),
            |r| {
                let file = r.file()?;
                agreement::attach(&r.cx, r.competition(), r.param("t"), &file)
            },
        ),
        Op::act(
            Method::DELETE,
            &format!("{C}/tracks/{{t}}/agreement"),
            "Stop showing that (organizers)",
            |r| agreement::remove(&r.cx, r.competition(), r.param("t")),
        ),
        Op::send(
            Method::POST,
            &format!("{C}/tracks/{{t}}/phases"),
            "Add a phase (organizers)",
            |r, new: &PhaseSettings| {
                structure::add_phase(&r.cx, r.competition(), r.param("t"), new)
            },
        ),
        Op::revised(
            P,
            "A phase with its files, run format and the caller's quota",
            |r| released::phase(&r.cx, &r.phase()),
        ),
        Op::patch(P, "Change a phase (organizers)", |r, edit| {
            structure::update_phase(&r.cx, &r.phase(), edit)
        }),
        Op::act(
            Method::DELETE,
            P,
            "Delete a phase without uploads (organizers)",
            |r| structure::delete_phase(&r.cx, &r.phase()),
        ),
        Op::upload(
            &format!("{P}/files"),
            "Release a further file with a phase (organizers)",
            (
                &[("file", "The file, under the name to release it by.")],
                &[],
            ),
            |r| r.cx.require_organizer(r.competition()),
            |r| {
                r.file()
                    .and_then(|file| released::attach(&r.cx, &r.phase(), file))
            },
        ),
        Op::download(
            &format!("{P}/kit.zip"),
            "The starting kit: a task folder, a sample run and a README",
            |r| kit::download(&r.cx, &r.phase()),
        ),
        Op::download(&format!("{P}/files/{{name}}"), "A released file", |r| {
            released::download(&r.cx, &r.phase(), r.param("name"))
        }),
        Op::act(
            Method::DELETE,
            &format!("{P}/files/{{name}}"),
            "Remove a further file (organizers)",
            |r| released::detach(&r.cx, &r.phase(), r.param("name")),
        ),
        Op::list(
            &format!("{C}/announcements"),
            "Announcements, newest first",
            |r, paging| Ok(paging.cut(announcements::list(&r.cx, r.competition())?)),
        ),
        Op::send(
            Method::POST,
            &format!("{C}/announcements"),
            "Post and mail an announcement, now or later (organizers)",
            |r, new| announcements::post(&r.cx, r.competition(), new),
        ),
        Op::act(
            Method::DELETE,
            &format!("{C}/announcements/{{id}}"),
            "Delete an announcement (organizers)",
            |r| announcements::delete(&r.cx, r.competition(), r.id()?),
        ),
        Op::get(
            &format!("{C}/dashboard"),
            "Warnings and activity (organizers)",
            |r| dashboard::show(&r.cx, r.competition()),
        ),
        Op::list(
            &format!("{C}/jobs"),
            "The queue, failed jobs first (organizers)",
            |r, paging| jobs::list(&r.cx, r.competition(), paging),
        ),
        Op::act(
            Method::POST,
            &format!("{C}/jobs/{{id}}/retry"),
            "Retry a failed job (organizers)",
            |r| jobs::retry(&r.cx, r.competition(), r.id()?),
        ),
        Op::act(
            Method::POST,
            &format!("{C}/jobs/{{id}}/accept"),
            "Score a run although its judge leaves more than a fifth unresolved (organizers)",
            |r| jobs::accept(&r.cx, r.competition(), r.id()?),
        ),
        Op::list(
            &format!("{C}/audit"),
            "The audit log, newest first (organizers)",
            |r, paging| dashboard::audit_log(&r.cx, r.competition(), paging),
        ),
    ]
}
