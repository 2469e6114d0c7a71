//! Finalising, reviewing and publishing a phase's official results.

use askama::Template;

use super::{MANAGE_PHASE, competition};
use crate::domain::disclosure::Disclosure;
use crate::service::competitions::views::{CompetitionView, PhaseView};
use crate::service::results::bundle;
use crate::service::results::finals::{self, Finals, Publication};
use crate::service::{Reasoned, Result};
use crate::web::http::{Reply, Request, Route};
use crate::web::view::Page;
use crate::web::view::board_table::BoardTable;

pub fn routes() -> Vec<Route> {
    let results = format!("{MANAGE_PHASE}/results");
    vec![
        Route::get(&results, show),
        Route::form(&format!("{results}/finalise"), finalise, show),
        Route::form(&format!("{results}/discard"), discard, show),
        Route::form(&format!("{results}/publish"), publish, show),
        Route::form(
            &format!("{MANAGE_PHASE}/editions/{{number}}/release"),
            release,
            show,
        ),
    ]
}

#[derive(Template)]
#[template(path = "manage/results.html")]
struct Results<'a> {
    page: &'a Page,
    c: &'a CompetitionView,
    phase: &'a PhaseView,
    finals: &'a Finals,
    review: Option<BoardTable<'a>>,
    disclosure: Disclosure,
}

fn show(r: &mut Request) -> Result<Reply> {
    let (page, c, finals) = (
        Page::new(r, "manage/dashboard"),
        competition(r)?,
        finals::show(&r.cx, &r.phase())?,
    );
    let phase = c.phase(&r.phase())?;
    let review = finals
        .review
        .as_ref()
        .map(|board| BoardTable::new(&page, board, "Results under review"));
    let disclosure = phase.settings.disclosure.max(Disclosure::Total);
    Reply::page(Results {
        page: &page,
        c: &c,
        phase,
        finals: &finals,
        review,
        disclosure,
    })
}

fn back(r: &Request, notice: &str) -> Result<Reply> {
    Reply::done(format!("{}/results", r.phase().manage_url()), notice)
}

fn finalise(r: &mut Request) -> Result<Reply> {
    finals::finalise(
        &r.cx,
        &r.phase(),
        &Reasoned {
            reason: r.form.text("reason"),
        },
    )?;
    back(
        r,
        "The results are sealed. Only organizers see them until you publish.",
    )
}

fn discard(r: &mut Request) -> Result<Reply> {
    finals::discard(&r.cx, &r.phase())?;
    back(r, "The unpublished results are discarded.")
}

fn publish(r: &mut Request) -> Result<Reply> {
    finals::publish(
        &r.cx,
        &r.phase(),
        &Publication {
            disclosure: r.form.choice("disclosure")?,
        },
    )?;
    back(r, "The results are published.")
}

fn release(r: &mut Request) -> Result<Reply> {
    let release = bundle::Release {
        without_unshared_runs: r.form.flag("without_unshared_runs"),
    };
    bundle::release(&r.cx, &r.phase(), r.parsed("number")?, &release)?;
    back(r, "The bundle is public.")
}
