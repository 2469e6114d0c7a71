//! A competition's overview, rules, data and further pages.

use actix_web::http::header::CACHE_CONTROL;
use askama::Template;

use super::PHASE;
use crate::domain::competition::ExtraPage;
use crate::domain::phase::PhaseState;
use crate::scoring::RunFormat;
use crate::service::competitions::announcements::{self, Announcement};
use crate::service::competitions::released::{self, PhaseDetail};
use crate::service::competitions::views::{self, CompetitionView, PhaseView};
use crate::service::competitions::{images, kit, schedule};
use crate::service::{Error, Result};
use crate::web::http::{Reply, Request, Route};
use crate::web::view::Page;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/c/{c}", overview),
        Route::get("/c/{c}/rules", rules),
        Route::get("/c/{c}/data", data),
        Route::get("/c/{c}/pages/{slug}", extra_page),
        Route::get("/c/{c}/images/{name}", image),
        Route::get("/c/{c}/calendar.ics", |r| {
            let calendar = schedule::calendar(&r.cx, r.competition())?;
            Ok(Reply::bytes(
                "text/calendar; charset=utf-8",
                calendar.into_bytes(),
            ))
        }),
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

#[derive(Template)]
#[template(path = "competition/extra.html")]
struct Extra<'a> {
    page: Page,
    c: &'a CompetitionView,
    extra: &'a ExtraPage,
}

fn extra_page(r: &mut Request) -> Result<Reply> {
    let c = views::show(&r.cx, r.competition())?;
    let extra = c
        .settings
        .pages
        .iter()
        .find(|it| it.slug == r.param("slug"));
    Reply::page(Extra {
        page: Page::new(r, ""),
        c: &c,
        extra: extra.ok_or(Error::NotFound("page"))?,
    })
}

fn image(r: &mut Request) -> Result<Reply> {
    let (image, media_type) = images::download(&r.cx, r.competition(), r.param("name"))?;
    // Pages add the image's hash to its address, so a new version is fetched at once.
    let caching = if r.query.raw("v").is_empty() {
        "no-store"
    } else {
        "private, max-age=86400"
    };
    Ok(Reply::inline(image, media_type).header(CACHE_CONTROL, caching))
}

fn overview(r: &mut Request) -> Result<Reply> {
    let c = views::show(&r.cx, r.competition())?;
    let mut announcements = announcements::list(&r.cx, r.competition())?;
    announcements.retain(|it| it.publish_at <= r.cx.now);
    Reply::page(Overview {
        page: Page::new(r, "overview"),
        c,
        announcements,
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
