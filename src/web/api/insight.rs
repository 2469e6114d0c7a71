//! Operations that look into scores.

use super::PHASE as P;
use super::operation::{Described, Operation as Op};
use crate::service::Error;
use crate::service::insight::{audit, comparison, copies, ensemble, errors, pack};
use crate::service::judging::verdicts;

const MEASURE: Described = ("measure", "The one that ranks the board by default.");
const VOTERS: Described = (
    "runs",
    "Submissions, with commas; the five best teams' by default.",
);

pub fn operations() -> Vec<Op> {
    vec![
        Op::list(
            "/submissions/{id}/errors",
            "A run's errors, under `full` disclosure",
            |r, paging| errors::list(&r.cx, r.id()?, r.query.raw("measure"), paging),
        )
        .query(MEASURE),
        Op::download("/submissions/{id}/errors.csv", "The same as CSV", |r| {
            errors::table(&r.cx, r.id()?, r.query.raw("measure"))
        })
        .query(MEASURE),
        Op::get(
            "/submissions/{id}/verdicts",
            "A judge's verdicts on a run, under `full` disclosure",
            |r| verdicts::body(&r.cx, r.id()?),
        ),
        Op::get(
            &format!("{P}/comparison"),
            "A paired test between two runs of the board or of the caller's team",
            |r| {
                let pair = r
                    .run_pair()?
                    .ok_or_else(|| Error::invalid("a", "Name two runs, as a and b"))?;
                comparison::show(&r.cx, &r.phase(), pair, r.query.raw("measure"))?.into_body()
            },
        )
        .query(("a", "A submission's id, or a board row's `counted`."))
        .query(("b", "Another."))
        .query(MEASURE),
        Op::download(
            &format!("{P}/overview.zip"),
            "Tables, figures and data for an overview paper (organizers)",
            |r| pack::download(&r.cx, &r.phase(), &r.chosen_runs()?),
        )
        .query((
            "runs",
            "Submissions, with commas, whose ensemble gets a table.",
        )),
        Op::get(
            &format!("{P}/ensemble"),
            "A voting ensemble's scores at each threshold (organizers)",
            |r| ensemble::show(&r.cx, &r.phase(), &r.chosen_runs()?),
        )
        .query(VOTERS),
        Op::download(
            &format!("{P}/silver"),
            "An ensemble's predictions on all released documents (organizers)",
            |r| {
                ensemble::silver(
                    &r.cx,
                    &r.phase(),
                    &r.chosen_runs()?,
                    r.query.number("votes")?,
                )
            },
        )
        .query(VOTERS)
        .query((
            "votes",
            "How many a prediction needs; a majority by default.",
        )),
        Op::get(
            &format!("{P}/gold-audit"),
            "Likely errors in the gold (organizers)",
            |r| Ok(audit::show(&r.cx, &r.phase(), r.query.raw("measure"))?.into_body()),
        )
        .query(MEASURE),
        Op::get(
            &format!("{P}/similar-runs"),
            "Runs of different teams that are identical or nearly so (organizers)",
            |r| copies::list(&r.cx, &r.phase(), None),
        ),
    ]
}
