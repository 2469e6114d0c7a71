//! A competition's overview, rules and data.

use askama::Template;

use super::PHASE;
use crate::domain::phase::PhaseState;
use crate::scoring::RunFormat;
use crate::service::Result;
use crate::service::competitions::announcements::{self, Announcement};
use crate::service::competitions::kit;
use crate::service::competitions::released::{self, PhaseDetail};
use crate::service::competitions::views::{self, CompetitionView, PhaseView};
use crate::web::http::{Reply, Request, Route};
use crate::web::view::Page;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/c/{c}", overview),
        Route::get("/c/{c}/rules", rules),
        Route::get("/c/{c}/data", data),
        Route::get(&format!("{PHASE}/kit.zip"), |r| {
            Reply::download(kit::download(&r.cx, &r.phase())?)
        }),
        Route::get(&format!("{PHASE}/files/{{name}}"), |r| {
            Reply::download(released::download(&r.cx, &r.phase(), r.param("name"))?)
        }),
    ]
}

#[derive(Template)]
#[template(path = "competition/overview.html")]
struct Overview {
    page: Page,
    c: CompetitionView,
    announcements: Vec<Announcement>,
}

#[derive(Template)]
#[template(path = "competition/rules.html")]
struct Rules {
    page: Page,
    c: CompetitionView,
}

#[derive(Template)]
#[template(path = "competition/data.html")]
struct Data<'a> {
    page: Page,
    c: &'a CompetitionView,
    phases: &'a [PhaseDetail],
    /// Each distinct format, with the phases that have it.
    formats: Vec<(Vec<&'a PhaseView>, &'a RunFormat)>,
}

fn overview(r: &mut Request) -> Result<Reply> {
    let c = views::show(&r.cx, r.competition())?;
    Reply::page(Overview {
        page: Page::new(r, "overview"),
        c,
        announcements: announcements::list(&r.cx, r.competition())?,
    })
}

fn rules(r: &mut Request) -> Result<Reply> {
    Reply::page(Rules {
        page: Page::new(r, "rules"),
        c: views::show(&r.cx, r.competition())?,
    })
}

fn data(r: &mut Request) -> Result<Reply> {
    let c = views::show(&r.cx, r.competition())?;
    let phases = c
        .phases()
        .into_iter()
        .map(|phase| released::phase(&r.cx, &phase.path))
        .collect::<Result<Vec<_>>>()?;
    let mut formats: Vec<(Vec<&PhaseView>, &RunFormat)> = Vec::new();
    for (phase, format) in phases
        .iter()
        .filter_map(|it| Some((&it.phase, it.run_format.as_ref()?)))
    {
        // Examples name a phase's own documents, so only one track's phases share a section.
        let is_same = |(users, known): &&mut (Vec<&PhaseView>, &RunFormat)| {
            known.description == format.description && users[0].path.track == phase.path.track
        };
        match formats.iter_mut().find(is_same) {
            Some((users, _)) => users.push(phase),
            None => formats.push((vec![phase], format)),
        }
    }
    Reply::page(Data {
        page: Page::new(r, "data"),
        c: &c,
        phases: &phases,
        formats,
    })
}
