//! Operations on what surrounds the scoring: images, teams' questions and their files.

use actix_web::http::Method;

use super::COMPETITION as C;
use super::operation::Operation as Op;
use crate::service::competitions::{enquiries, images};
use crate::service::people::team_files;

pub fn operations() -> Vec<Op> {
    vec![
        Op::upload(
            &format!("{C}/images"),
            "Add an image for the pages, or replace one of the same name (organizers)",
            (
                &[("file", "A PNG, JPEG, GIF or WebP file.")],
                &[("logo", "`true` makes it the logo.")],
            ),
            |r| r.cx.require_organizer(r.competition()),
            |r| {
                r.file().and_then(|file| {
                    images::upload(&r.cx, r.competition(), file, r.form.flag("logo"))
                })
            },
        ),
        Op::act(
            Method::DELETE,
            &format!("{C}/images/{{name}}"),
            "Remove an image (organizers)",
            |r| images::remove(&r.cx, r.competition(), r.param("name")),
        ),
        Op::list(
            &format!("{C}/answers"),
            "The answers that organizers have published, newest first",
            |r, paging| Ok(paging.cut(enquiries::published(&r.cx, r.competition())?)),
        ),
        Op::list(
            &format!("{C}/team/questions"),
            "What the caller's team has asked, with the answers",
            |r, paging| Ok(paging.cut(enquiries::of_own_team(&r.cx, r.competition())?)),
        ),
        Op::send(
            Method::POST,
            &format!("{C}/team/questions"),
            "Ask the organizers in private",
            |r, new| enquiries::ask(&r.cx, r.competition(), new),
        ),
        Op::list(
            &format!("{C}/inbox"),
            "Every team's questions, the unanswered first (organizers)",
            |r, paging| Ok(paging.cut(enquiries::all(&r.cx, r.competition())?)),
        ),
        Op::send(
            Method::PUT,
            &format!("{C}/inbox/{{id}}"),
            "Answer a question, for its team or for everyone (organizers)",
            |r, reply| enquiries::answer(&r.cx, r.competition(), r.id()?, reply),
        ),
        Op::upload(
            &format!("{C}/team/files/{{key}}"),
            "Send or replace a file that the organizers ask for",
            (&[("file", "The file.")], &[]),
            |r| team_files::require_team(&r.cx, r.competition(), r.param("key")),
            |r| {
                r.file().and_then(|file| {
                    team_files::upload(&r.cx, r.competition(), r.param("key"), file)
                })
            },
        ),
        Op::download(&format!("{C}/team/files/{{key}}"), "That file", |r| {
            team_files::download(&r.cx, r.competition(), None, r.param("key"))
        }),
        Op::download(
            &format!("{C}/files/{{key}}"),
            "A zip of every team's file for one question (organizers)",
            |r| team_files::download_all(&r.cx, r.competition(), r.param("key")),
        ),
    ]
}
