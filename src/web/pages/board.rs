//! A phase's leaderboard, its exports, and a team's results sheet.

use anyhow::Context as _;
use askama::Template;
use serde::Serialize;

use super::PHASE;
use crate::domain::phase::PhaseState;
use crate::domain::ranking::Standing;
use crate::service::competitions::views::{self, CompetitionView, PhaseView};
use crate::service::results::boards::{self, Analysis, Board};
use crate::service::results::sheets::{self, Sheet};
use crate::service::results::{bundle, citing};
use crate::service::transfer::tables;
use crate::service::{Contents, Download, Result};
use crate::web::http::{Reply, Request, Route};
use crate::web::view::Page;
use crate::web::view::board_table::BoardTable;
use crate::web::view::sheet_tables::{SheetTable, sheet_tables};

pub fn routes() -> Vec<Route> {
    vec![
        Route::get(PHASE, show),
        Route::get(&format!("{PHASE}/leaderboard.csv"), |r| {
            Reply::spreadsheet(
                &r.cx.app,
                tables::board(&r.cx, &r.phase(), r.query.number("edition")?)?,
            )
        }),
        Route::get(&format!("{PHASE}/leaderboard.json"), json),
        Route::get(&format!("{PHASE}/sheet"), sheet),
        Route::get(&format!("{PHASE}/sheet.csv"), |r| {
            Reply::spreadsheet(&r.cx.app, tables::sheet(&r.cx, &r.phase())?)
        }),
        Route::get(&format!("{PHASE}/editions/{{number}}/bundle"), |r| {
            Reply::download(bundle::download(
                &r.cx,
                &r.phase(),
                r.parsed("number")?,
                r.query.flag("whole"),
            )?)
        }),
    ]
}

#[derive(Template)]
#[template(path = "competition/board.html")]
struct BoardPage<'a> {
    page: &'a Page,
    c: &'a CompetitionView,
    phase: &'a PhaseView,
    board: &'a Board,
    table: BoardTable<'a>,
    references: Vec<(&'a str, BoardTable<'a>)>,
    /// Links that show and hide the per-type columns, if there are any to show.
    types_toggle: Option<(String, &'static str)>,
    export_query: String,
    /// Empty for a live board.
    bibtex: String,
}

#[derive(Template)]
#[template(path = "competition/sheet.html")]
struct SheetPage<'a> {
    page: Page,
    c: &'a CompetitionView,
    phase: &'a PhaseView,
    sheet: &'a Sheet,
    tables: Vec<SheetTable>,
}

fn show(r: &mut Request) -> Result<Reply> {
    let (page, c) = (Page::new(r, "board"), views::show(&r.cx, r.competition())?);
    let (phase, edition) = (c.phase(&r.phase())?, r.query.number("edition")?);
    let board = boards::show(&r.cx, &phase.path, edition)?;
    let references = board.references.iter().map(|reference| {
        (
            reference.title.as_str(),
            BoardTable::new(
                &page,
                &reference.board,
                format!("Official results of {}", reference.title),
            ),
        )
    });
    let has_types = board
        .rows
        .first()
        .and_then(|row| row.measures.get(board.labelled_measure()))
        .is_some_and(|measure| measure.label_names().next().is_some());
    let (types, label) = if page.query("types").is_empty() {
        ("1", "Show scores per type")
    } else {
        ("", "Hide scores per type")
    };
    Reply::page(BoardPage {
        page: &page,
        c: &c,
        phase,
        board: &board,
        table: BoardTable::new(&page, &board, format!("Leaderboard of {}", phase.name)),
        references: references.collect(),
        types_toggle: has_types.then(|| (page.query_with(&[("types", types)]), label)),
        bibtex: (board.edition.as_ref()).map_or(Ok(String::new()), |it| {
            citing::bibtex(&r.cx, &phase.path, it.number)
        })?,
        export_query: edition
            .map(|number| format!("?edition={number}"))
            .unwrap_or_default(),
    })
}

fn json(r: &mut Request) -> Result<Reply> {
    let path = r.phase();
    let board = boards::show(&r.cx, &path, r.query.number("edition")?)?;
    json_file(path.file_name("leaderboard.json"), &board)
}

pub(super) fn json_file(name: String, board: &impl Serialize) -> Result<Reply> {
    let bytes = serde_json::to_vec_pretty(board).context("cannot write JSON")?;
    Reply::download(Download {
        name,
        contents: Contents::Bytes(bytes),
    })
}

fn sheet(r: &mut Request) -> Result<Reply> {
    let (page, c) = (Page::new(r, "board"), views::show(&r.cx, r.competition())?);
    let sheet = sheets::own(&r.cx, &r.phase())?;
    let tables = sheet_tables(&sheet);
    Reply::page(SheetPage {
        page,
        c: &c,
        phase: c.phase(&r.phase())?,
        sheet: &sheet,
        tables,
    })
}
