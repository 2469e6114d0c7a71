//! Operations on runs.

use std::time::Duration;

use actix_web::http::Method;
use serde::Serialize;

use super::operation::{Described, Operation as Op};
use super::{COMPETITION as C, PHASE as P};
use crate::domain::ids::SubmissionId;
use crate::domain::ranking::Standing;
use crate::service::programs::{self, Part};
use crate::service::runs::views::{self, Filter, SubmissionView};
use crate::service::runs::{batches, editing, given_scores, moderation, pieces, storage, upload};
use crate::service::transfer::export;
use crate::service::{PhasePath, Result};
use crate::web::http::Request;

const MAX_WAIT_SECONDS: u64 = 30;
const RUN: &[Described] = &[(
    "file",
    "The run, in the task's format, plain or compressed.",
)];
const NAME: Described = ("name", "The run's name; the file's by default.");
const PARTS: Described = (
    "parts",
    "`true` if the archive's files are parts of one run.",
);

#[derive(Serialize, utoipa::ToSchema)]
struct Submitted {
    submissions: Vec<SubmissionView>,
}

fn sender(request: &Request) -> Result<()> {
    upload::require_sender(&request.cx, &request.phase())
}

fn phase_filter(request: &Request) -> Option<PhasePath> {
    let (track, phase) = (request.query.text("track"), request.query.text("phase"));
    (!track.is_empty() || !phase.is_empty()).then(|| PhasePath {
        competition: request.competition().into(),
        track,
        phase,
    })
}

fn shown(request: &Request, id: SubmissionId) -> Result<SubmissionView> {
    views::show(&request.cx, id)
}

pub fn operations() -> Vec<Op> {
    let in_phase = |operation: Op| {
        operation
            .query(("track", "With `phase`: only that phase's."))
            .query(("phase", "With `track`."))
    };
    vec![
        Op::upload(
            &format!("{P}/submissions"),
            "Submit a run. An `Idempotency-Key` header makes a repeated request harmless",
            (
                RUN,
                &[
                    NAME,
                    PARTS,
                    (
                        "replaces",
                        "In a blind phase, a submission to withdraw if this one is valid.",
                    ),
                    (
                        "pieces",
                        "In place of `file`: the SHA-256 of each of its pieces, in order, with commas.",
                    ),
                    ("file_name", "With `pieces`."),
                    ("sha256", "With `pieces`: that of the whole file."),
                ],
            ),
            sender,
            |r| {
                let run = r.run_upload()?;
                let id = upload::submit(&r.cx, &r.phase(), run)?;
                pieces::discard(&r.cx, &r.pieces())?;
                shown(r, id)
            },
        ),
        Op::get(
            &format!("{P}/pieces"),
            "The pieces of the caller's unfinished uploads",
            |r| pieces::list(&r.cx, &r.phase()),
        ),
        Op::upload(
            &format!("{P}/pieces"),
            "Send one piece of a large run",
            (&[("file", "Any stretch of the run's bytes.")], &[]),
            sender,
            |r| {
                r.file()
                    .and_then(|piece| pieces::add(&r.cx, &r.phase(), piece))
            },
        ),
        Op::upload(
            &format!("{P}/checks"),
            "Validate a file at no cost",
            (RUN, &[PARTS]),
            |r| upload::require_checker(&r.cx, &r.phase()),
            |r| {
                r.file()
                    .and_then(|file| upload::check(&r.cx, &r.phase(), &file, r.form.flag("parts")))
            },
        ),
        Op::upload(
            &format!("{P}/batches"),
            "Preview an archive of several runs",
            (&[("file", "A zip or tar.gz.")], &[]),
            sender,
            |r| {
                r.file().and_then(|archive| {
                    batches::show(&r.cx, batches::preview(&r.cx, &r.phase(), archive)?)
                })
            },
        ),
        Op::get("/batches/{id}", "A preview", |r| {
            batches::show(&r.cx, r.id()?)
        }),
        Op::send(
            Method::POST,
            "/batches/{id}/submissions",
            "Submit runs from a preview: all that are chosen, or none",
            |r, chosen| {
                let ids = batches::confirm(&r.cx, r.id()?, chosen)?;
                Ok(Submitted {
                    submissions: ids
                        .into_iter()
                        .map(|id| shown(r, id))
                        .collect::<Result<_>>()?,
                })
            },
        ),
        in_phase(Op::list(
            &format!("{C}/team/submissions"),
            "The caller's team's submissions, newest first",
            |r, paging| views::of_own_team(&r.cx, r.competition(), phase_filter(r), paging),
        )),
        in_phase(Op::list(
            &format!("{C}/submissions"),
            "Every submission, newest first (organizers)",
            |r, paging| {
                views::of_all_teams(
                    &r.cx,
                    r.competition(),
                    &Filter {
                        phase: phase_filter(r),
                        team: r.query.number("team")?,
                    },
                    paging,
                )
            },
        ))
        .query(("team", "Only this team's, by id.")),
        Op::download(
            &format!("{C}/runs.zip"),
            "Every run, with a table of them (organizers)",
            |r| export::runs(&r.cx, r.competition(), false),
        ),
        Op::download(
            "/submissions/{id}/program.log",
            "What the scoring program printed (organizers)",
            |r| programs::output(&r.cx, r.id()?, Part::Log),
        ),
        Op::download(
            "/submissions/{id}/program-report.html",
            "The scoring program's own report (organizers)",
            |r| programs::output(&r.cx, r.id()?, Part::Report),
        ),
        Op::download(
            &format!("{P}/scores.csv"),
            "The table for scores from elsewhere (organizers)",
            |r| given_scores::download(&r.cx, &r.phase()),
        ),
        Op::send(
            Method::POST,
            &format!("{P}/scores/preview"),
            "What a table of scores would change (organizers)",
            |r, table| given_scores::preview(&r.cx, &r.phase(), table),
        ),
        Op::send(
            Method::POST,
            &format!("{P}/scores"),
            "Give runs the scores of a table (organizers)",
            |r, table| given_scores::apply(&r.cx, &r.phase(), table),
        ),
        Op::get(
            &format!("{C}/storage"),
            "What each team keeps on the site (organizers)",
            |r| storage::show(&r.cx, r.competition()),
        ),
        Op::act(
            Method::POST,
            &format!("{C}/teams/{{id}}/free-storage"),
            "Delete the files of a team's rejected runs, and of those withdrawn unseen (organizers)",
            |r| storage::free(&r.cx, r.competition(), r.id()?),
        ),
        Op::upload(
            &format!("{P}/teams/{{id}}/submissions"),
            "Upload a run for a team (organizers)",
            (
                RUN,
                &[
                    NAME,
                    PARTS,
                    ("reason", "Required."),
                    (
                        "standing",
                        "`regular` by default, `baseline`, `late` or `hidden`.",
                    ),
                ],
            ),
            |r| r.cx.require_organizer(r.competition()),
            |r| {
                let run = r.run_upload()?;
                let standing = r
                    .form
                    .optional("standing")
                    .map_or(Ok(Standing::Regular), |_| r.form.choice("standing"))?;
                shown(
                    r,
                    upload::submit_for(
                        &r.cx,
                        &r.phase(),
                        r.id()?,
                        run,
                        standing,
                        &r.form.text("reason"),
                    )?,
                )
            },
        ),
        Op::revised(
            "/submissions/{id}",
            "A submission, with its scores as far as disclosure allows",
            |r| {
                let patience = r.query.number("wait")?.unwrap_or(0).min(MAX_WAIT_SECONDS);
                views::show_when_settled(&r.cx, r.id()?, Duration::from_secs(patience))
            },
        )
        .query((
            "wait",
            "Seconds, up to 30, to wait while it is queued or running.",
        )),
        Op::send(
            Method::PATCH,
            "/submissions/{id}",
            "Change a run's name or answers",
            |r, changes| {
                editing::update(&r.cx, r.id()?, changes)?;
                shown(r, r.id()?)
            },
        ),
        Op::download("/submissions/{id}/file", "The file as uploaded", |r| {
            views::download(&r.cx, r.id()?)
        }),
        Op::act(
            Method::POST,
            "/submissions/{id}/withdraw",
            "Withdraw a run before the deadline",
            |r| editing::withdraw(&r.cx, r.id()?),
        ),
        Op::act(
            Method::POST,
            "/submissions/{id}/primary",
            "Name the team's primary run",
            |r| editing::make_primary(&r.cx, r.id()?),
        ),
        Op::send(
            Method::PUT,
            "/submissions/{id}/standing",
            "Hide, disqualify or mark a run (organizers)",
            |r, ruling| moderation::rule_on_run(&r.cx, r.id()?, ruling),
        ),
    ]
}
