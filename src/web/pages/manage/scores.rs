//! Uploading scores that were given elsewhere.

use askama::Template;

use super::{MANAGE_PHASE, competition, organizers_only};
use crate::service::Result;
use crate::service::competitions::views::{CompetitionView, PhaseView};
use crate::service::runs::given_scores::{self, Preview, ScoreTable};
use crate::web::http::{Reply, Request, Route};
use crate::web::view::Page;

pub fn routes() -> Vec<Route> {
    let scores = format!("{MANAGE_PHASE}/scores");
    vec![
        Route::get(&scores, show),
        Route::get(&format!("{scores}.csv"), |r| {
            Reply::spreadsheet(&r.cx.app, given_scores::download(&r.cx, &r.phase())?)
        }),
        Route::form(&format!("{scores}/preview"), preview, show).with_files(1, organizers_only),
        Route::form(&scores, apply, show),
    ]
}

#[derive(Template)]
#[template(path = "manage/scores.html")]
struct ScoresPage<'a> {
    page: Page,
    c: &'a CompetitionView,
    phase: &'a PhaseView,
    /// None where Goldboard works the scores out itself.
    measures: Option<Vec<String>>,
    /// With the table that it is of.
    preview: Option<(Preview, String)>,
}

fn draw(r: &Request, preview: Option<(Preview, String)>) -> Result<Reply> {
    let c = competition(r)?;
    let phase = c.phase(&r.phase())?;
    let measures = phase
        .is_scored_elsewhere
        .then(|| given_scores::measures(&r.cx, &r.phase()));
    Reply::page(ScoresPage {
        page: Page::new(r, "manage/runs"),
        c: &c,
        phase,
        measures: measures.transpose()?,
        preview,
    })
}

fn show(r: &mut Request) -> Result<Reply> {
    draw(r, None)
}

fn preview(r: &mut Request) -> Result<Reply> {
    let table = ScoreTable::read(&r.file()?)?;
    draw(
        r,
        Some((
            given_scores::preview(&r.cx, &r.phase(), &table)?,
            table.table,
        )),
    )
}

fn apply(r: &mut Request) -> Result<Reply> {
    let table = ScoreTable {
        table: r.form.raw("table").to_owned(),
    };
    let changed = given_scores::apply(&r.cx, &r.phase(), &table)?
        .changes
        .len();
    super::done(r, "/runs", &format!("Runs with new scores: {changed}."))
}
