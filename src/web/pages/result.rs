//! One team's published result at its permanent address, and an edition's BibTeX.

use askama::Template;

use super::PHASE;
use crate::domain::columns::Column;
use crate::domain::ids::SubmissionId;
use crate::domain::ranking::Standing;
use crate::service::competitions::views::{self, CompetitionView, Edition, PhaseView};
use crate::service::results::boards::{self, Board, Row};
use crate::service::results::citing::{self, NO_RESULT};
use crate::service::{Contents, Download, Result};
use crate::web::http::{Reply, Request, Route};
use crate::web::view::Page;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/results/{id}/{number}", show),
        Route::get("/results/{seal}", |r| {
            Ok(Reply::redirect(citing::edition_url(
                &r.cx,
                r.param("seal"),
            )?))
        }),
        Route::get(&format!("{PHASE}/editions/{{number}}/citation.bib"), |r| {
            Reply::download(citation(r)?)
        }),
    ]
}

#[derive(Template)]
#[template(path = "competition/result.html")]
struct ResultPage<'a> {
    page: Page,
    c: &'a CompetitionView,
    phase: &'a PhaseView,
    board: &'a Board,
    edition: &'a Edition,
    row: &'a Row,
    ranked_teams: usize,
    columns: Vec<Column>,
    permanent_link: Option<String>,
    bibtex: String,
}

fn citation(r: &Request) -> Result<Download> {
    let (path, number) = (r.phase(), r.parsed("number")?);
    Ok(Download {
        contents: Contents::Bytes(citing::bibtex(&r.cx, &path, number)?.into_bytes()),
        name: path.file_name(&format!("edition-{number}.bib")),
    })
}

fn show(r: &mut Request) -> Result<Reply> {
    let (run, number): (SubmissionId, i32) = (r.id()?, r.parsed("number")?);
    let path = citing::phase_of(&r.cx, run, number)?;
    let (c, board) = (
        views::show(&r.cx, &path.competition)?,
        boards::show(&r.cx, &path, Some(number))?,
    );
    Reply::page(ResultPage {
        page: Page::new(r, "board").about(&path),
        c: &c,
        phase: c.phase(&path)?,
        board: &board,
        edition: board.edition.as_ref().ok_or(NO_RESULT)?,
        row: board
            .rows
            .iter()
            .find(|row| row.counted == run)
            .ok_or(NO_RESULT)?,
        ranked_teams: board.rows.iter().filter(|row| row.rank.is_some()).count(),
        columns: board.columns(),
        permanent_link: r.cx.app.public_link(&citing::result_path(run, number)),
        bibtex: citing::bibtex(&r.cx, &path, number)?,
    })
}
