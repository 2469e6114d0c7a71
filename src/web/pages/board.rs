//! A phase's leaderboard, its exports, and a team's results sheet.

use anyhow::Context as _;
use askama::Template;

use super::PHASE;
use crate::domain::phase::PhaseState;
use crate::domain::ranking::Standing;
use crate::service::competitions::views::{self, CompetitionView, PhaseView};
use crate::service::results::boards::{self, Board};
use crate::service::results::bundle;
use crate::service::results::sheets::{self, Sheet};
use crate::service::transfer::tables;
use crate::service::{Contents, Download, Result};
use crate::web::http::{Reply, Request, Route};
use crate::web::view::Page;
use crate::web::view::board_table::BoardTable;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get(PHASE, show),
        Route::get(&format!("{PHASE}/leaderboard.csv"), |r| {
            Reply::download(tables::board(
                &r.cx,
                &r.phase(),
                r.query.number("edition")?,
            )?)
        }),
        Route::get(&format!("{PHASE}/leaderboard.json"), json),
        Route::get(&format!("{PHASE}/sheet"), sheet),
        Route::get(&format!("{PHASE}/sheet.csv"), |r| {
            Reply::download(tables::sheet(&r.cx, &r.phase())?)
        }),
        Route::get(&format!("{PHASE}/editions/{{number}}/bundle"), |r| {
            Reply::download(bundle::download(&r.cx, &r.phase(), r.parsed("number")?)?)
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
}

#[derive(Template)]
#[template(path = "competition/sheet.html")]
struct SheetPage<'a> {
    page: Page,
    c: &'a CompetitionView,
    phase: &'a PhaseView,
    sheet: &'a Sheet,
    tables: Vec<SheetTable<'a>>,
}

/// One measure: a line per type or average, with precision, recall and F1 for each series.
struct SheetTable<'a> {
    measure: &'a str,
    lines: Vec<(&'a str, Vec<String>)>,
    types: usize,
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
        .and_then(|row| board.measure(row))
        .is_some_and(|measure| !measure.labels.is_empty());
    let (types, label) = if page.query("types").is_empty() {
        ("1", "Show F1 per type")
    } else {
        ("", "Hide F1 per type")
    };
    Reply::page(BoardPage {
        page: &page,
        c: &c,
        phase,
        board: &board,
        table: BoardTable::new(&page, &board, format!("Leaderboard of {}", phase.name)),
        references: references.collect(),
        types_toggle: has_types.then(|| (page.query_with(&[("types", types)]), label)),
        export_query: edition
            .map(|number| format!("?edition={number}"))
            .unwrap_or_default(),
    })
}

fn json(r: &mut Request) -> Result<Reply> {
    let path = r.phase();
    let board = serde_json::to_vec_pretty(&boards::show(&r.cx, &path, r.query.number("edition")?)?)
        .context("cannot write JSON")?;
    Reply::download(Download {
        name: format!(
            "{}-{}-{}-leaderboard.json",
            path.competition, path.track, path.phase
        ),
        contents: Contents::Bytes(board),
    })
}

fn sheet(r: &mut Request) -> Result<Reply> {
    let (page, c) = (Page::new(r, "board"), views::show(&r.cx, r.competition())?);
    let sheet = sheets::own(&r.cx, &r.phase())?;
    let series = sheet.series();
    let tables = series[0].1.iter().map(|(name, measure)| {
        let columns: Vec<_> = series
            .iter()
            .map(|(_, measures)| measures.get(name).map(|it| it.lines()).unwrap_or_default())
            .collect();
        let line = |(position, (label, _))| {
            let rates = columns.iter().map(|lines| {
                lines
                    .get(position)
                    .map(|(_, rates): &(_, crate::domain::disclosure::RatesView)| *rates)
            });
            let cells = rates.flat_map(|rates| {
                [
                    rates.map(|it| it.precision),
                    rates.map(|it| it.recall),
                    rates.map(|it| it.f1),
                ]
            });
            (
                label,
                cells
                    .map(|cell| {
                        cell.map(|value| page.decimal(&value, &sheet.lens.decimals))
                            .unwrap_or_default()
                    })
                    .collect(),
            )
        };
        SheetTable {
            measure: name,
            lines: measure.lines().into_iter().enumerate().map(line).collect(),
            types: measure.labels.len(),
        }
    });
    let tables = tables.collect();
    Reply::page(SheetPage {
        page,
        c: &c,
        phase: c.phase(&r.phase())?,
        sheet: &sheet,
        tables,
    })
}
