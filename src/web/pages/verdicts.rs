//! What the judge made of a run.

use askama::Template;

use crate::analysis::VerdictsView;
use crate::service::Result;
use crate::service::competitions::views::{self as competitions, CompetitionView};
use crate::service::judging::verdicts;
use crate::service::runs::views::{self, SubmissionView};
use crate::web::http::{Reply, Request, Route};
use crate::web::view::Page;

pub fn routes() -> Vec<Route> {
    vec![Route::get("/submissions/{id}/verdicts", show)]
}

#[derive(Template)]
#[template(path = "competition/verdicts.html")]
struct VerdictsPage<'a> {
    page: Page,
    c: CompetitionView,
    run: &'a SubmissionView,
    view: VerdictsView<'a>,
}

fn show(r: &mut Request) -> Result<Reply> {
    let run = views::show(&r.cx, r.id()?)?;
    let verdicts = verdicts::of(&r.cx, &run)?;
    Reply::page(VerdictsPage {
        page: Page::new(r, "submit").about(&run.path),
        c: competitions::show(&r.cx, &run.path.competition)?,
        run: &run,
        view: VerdictsView::new(&verdicts, r.query.number("page")?.unwrap_or(1)),
    })
}
