//! Operations on gold sets, boards and official results.

use actix_web::http::Method;

use super::operation::{Described, Operation as Op};
use super::{COMPETITION as C, PHASE as P};
use crate::service::gold;
use crate::service::gold::{loading, review, switching};
use crate::service::judging::{self, completing};
use crate::service::results::{boards, bundle, finals, overall, sheets};
use crate::service::transfer::tables;

const EDITION: Described = ("edition", "An earlier edition of the official results.");
const GOLD_FILES: &[Described] = &[
    (
        "archive",
        "A zip of the task's files, in place of the separate ones.",
    ),
    ("gold", "Hidden."),
    ("documents", "Hidden: the scored documents."),
    ("entities", "Released."),
    ("texts", "Released."),
    ("codes", "Released: the valid codes."),
    ("program", "Hidden: the organizers' own scoring program."),
    ("sample", "Hidden: a run to try that on."),
    ("lock", "Hidden: the lock of its packages."),
    ("checker", "Released: a program that checks runs."),
];
const GOLD_SETTINGS: &[Described] = &[
    ("preset", "As in task.toml."),
    ("rules", "`exact` or `official`."),
    ("labels", "One to a line."),
    (
        "judge",
        "For tasks that a model scores: one of the site's judges, by name.",
    ),
    ("more_settings", "The other keys of task.toml, as TOML."),
    (
        "without",
        "A role whose file in the version in use is not carried over. Can repeat.",
    ),
];

pub fn operations() -> Vec<Op> {
    let version = format!("{C}/gold-sets/{{g}}/versions/{{number}}");
    vec![
        Op::list(
            &format!("{C}/gold-sets"),
            "Gold sets and their versions (organizers)",
            |r, paging| Ok(paging.cut(review::list(&r.cx, r.competition())?)),
        ),
        Op::upload(
            &format!("{C}/gold-sets/{{g}}/versions"),
            "Load a draft version; what is left out is carried over (organizers)",
            (GOLD_FILES, GOLD_SETTINGS),
            |r| r.cx.require_organizer(r.competition()),
            |r| {
                r.gold_upload().and_then(|upload| {
                    review::review(
                        &r.cx,
                        &loading::load(&r.cx, r.competition(), r.param("g"), upload)?,
                    )
                })
            },
        ),
        Op::act(
            Method::DELETE,
            &format!("{C}/gold-sets/{{g}}"),
            "Remove a gold set that no phase uses (organizers)",
            |r| gold::delete_set(&r.cx, r.competition(), r.param("g")),
        ),
        Op::revised(
            &version,
            "A version's summary, changes and rank moves (organizers)",
            |r| review::review(&r.cx, &r.version()?),
        ),
        Op::act(
            Method::DELETE,
            &version,
            "Discard a version that is not in use yet (organizers)",
            |r| switching::discard(&r.cx, &r.version()?),
        ),
        Op::send(
            Method::POST,
            &format!("{version}/apply"),
            "Switch to a version once every run is rescored (organizers)",
            |r, reason| switching::apply(&r.cx, &r.version()?, reason),
        ),
        Op::act(
            Method::POST,
            &format!("{version}/judge"),
            "Let a held version go to its judges (organizers)",
            |r| completing::start(&r.cx, &r.version()?),
        ),
        Op::list(
            &format!("{C}/judges"),
            "The judges that the site offers (organizers)",
            |r, paging| Ok(paging.cut(judging::list(&r.cx, r.competition())?)),
        ),
        Op::download(
            &format!("{version}/files/{{role}}"),
            "One of a version's files (organizers)",
            |r| review::download(&r.cx, &r.version()?, r.param("role")),
        ),
        Op::get(&format!("{P}/leaderboard"), "The board", |r| {
            boards::show(&r.cx, &r.phase(), r.query.number("edition")?)
        })
        .query(EDITION),
        Op::download(&format!("{P}/leaderboard.csv"), "The board as CSV", |r| {
            tables::board(&r.cx, &r.phase(), r.query.number("edition")?)
        })
        .query(EDITION),
        Op::get(
            &format!("{C}/overall"),
            "The board across all tracks",
            |r| overall::show(&r.cx, r.competition()),
        ),
        Op::download(&format!("{C}/overall.csv"), "That board as CSV", |r| {
            tables::overall(&r.cx, r.competition())
        }),
        Op::get(
            &format!("{P}/sheet"),
            "The caller's team's official results",
            |r| sheets::own(&r.cx, &r.phase()),
        ),
        Op::download(&format!("{P}/sheet.csv"), "The same as CSV", |r| {
            tables::sheet(&r.cx, &r.phase())
        }),
        Op::revised(
            &format!("{P}/results"),
            "Editions, and the one under review (organizers)",
            |r| finals::show(&r.cx, &r.phase()),
        ),
        Op::send(
            Method::POST,
            &format!("{P}/results/finalise"),
            "Seal a new edition for review (organizers)",
            |r, reason| finals::finalise(&r.cx, &r.phase(), reason),
        ),
        Op::act(
            Method::POST,
            &format!("{P}/results/discard"),
            "Discard the edition under review (organizers)",
            |r| finals::discard(&r.cx, &r.phase()),
        ),
        Op::send(
            Method::POST,
            &format!("{P}/results/publish"),
            "Publish the edition under review (organizers)",
            |r, publication| finals::publish(&r.cx, &r.phase(), publication),
        ),
        Op::download(
            &format!("{P}/editions/{{number}}/bundle"),
            "The sealed bundle (organizers, until released)",
            |r| {
                bundle::download(
                    &r.cx,
                    &r.phase(),
                    r.parsed("number")?,
                    r.query.flag("whole"),
                )
            },
        )
        .query((
            "whole",
            "For organizers: `true` adds the runs that a released bundle lacks.",
        )),
        Op::send(
            Method::POST,
            &format!("{P}/editions/{{number}}/release"),
            "Make a bundle public (organizers)",
            |r, release| bundle::release(&r.cx, &r.phase(), r.parsed("number")?, release),
        ),
    ]
}
