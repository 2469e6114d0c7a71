//! The overall board, and its exports.

use askama::Template;

use crate::domain::overall::OverallBy;
use crate::service::Result;
use crate::service::competitions::views::{self, CompetitionView};
use crate::service::results::overall::{self, OverallBoard, OverallRow, TrackResult};
use crate::service::transfer::tables;
use crate::web::http::{Reply, Request, Route};
use crate::web::view::Page;
use crate::web::view::board_table::BoardPaging;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/c/{c}/overall", show),
        Route::get("/c/{c}/overall.csv", |r| {
            Reply::spreadsheet(&r.cx.app, tables::overall(&r.cx, r.competition())?)
        }),
        Route::get("/c/{c}/overall.json", |r| {
            let board = overall::show(&r.cx, r.competition())?;
            super::board::json_file(format!("{}-overall.json", r.competition()), &board)
        }),
    ]
}

#[derive(Template)]
#[template(path = "competition/overall.html")]
struct OverallPage<'a> {
    page: Page,
    c: CompetitionView,
    board: &'a OverallBoard,
    paging: BoardPaging<&'a OverallRow>,
}

impl OverallPage<'_> {
    /// What a track adds to the mean, where its cell does not show that already.
    fn counts_as(&self, result: &TrackResult, lower_is_better: &bool, decimals: &u8) -> String {
        match (result.counted, self.board.rules.by, result.rank) {
            (Some(rank), OverallBy::MeanRank, None) => format!("counts as rank {rank}"),
            (Some(score), OverallBy::MeanScore, rank) if rank.is_none() || *lower_is_better => {
                format!("counts as {}", self.page.decimal(&score, decimals))
            }
            _ => String::new(),
        }
    }
}

fn show(r: &mut Request) -> Result<Reply> {
    let (page, c) = (
        Page::new(r, "overall"),
        views::show(&r.cx, r.competition())?,
    );
    let board = overall::show(&r.cx, r.competition())?;
    Reply::page(OverallPage {
        paging: BoardPaging::new(&page, board.rows.iter().collect(), |row| row.own),
        page,
        c,
        board: &board,
    })
}
