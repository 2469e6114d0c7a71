//! The front page, and starting a competition.

use actix_web::http::StatusCode;
use askama::Template;

use crate::domain::competition::{Admission, CompetitionSettings};
use crate::domain::disclosure::Disclosure;
use crate::service::Result;
use crate::service::competitions::settings::{self, FIRST_GOLD_SET};
use crate::service::competitions::views::{self, CompetitionView};
use crate::service::operation::readiness;
use crate::service::transfer::import;
use crate::web::http::{Reply, Request, Route};
use crate::web::view::{Page, assets};

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/", home),
        Route::get("/healthz", |_| Ok(Reply::text("ok\n"))),
        Route::get("/readyz", ready),
        Route::get("/static/{name}", assets::serve),
        Route::get("/new", new),
        Route::form("/new", create, new),
        Route::form("/import", import, new).with_files(1, |r| r.cx.require_creator()),
    ]
}

#[derive(Template)]
#[template(path = "site/home.html")]
struct Home {
    page: Page,
    competitions: Vec<CompetitionView>,
}

#[derive(Template)]
#[template(path = "site/new.html")]
struct New {
    page: Page,
    registration: Admission,
    disclosure: Disclosure,
}

fn home(r: &mut Request) -> Result<Reply> {
    Reply::page(Home {
        page: Page::new(r, "home"),
        competitions: views::list(&r.cx)?,
    })
}

fn ready(r: &mut Request) -> Result<Reply> {
    Ok(match readiness::check(&r.cx.app) {
        Ok(()) => Reply::text("ok\n"),
        Err(reason) => {
            Reply::text(format!("not ready: {reason}\n")).status(StatusCode::SERVICE_UNAVAILABLE)
        }
    })
}

fn new(r: &mut Request) -> Result<Reply> {
    r.cx.require_creator()?;
    Reply::page(New {
        page: Page::new(r, "new"),
        registration: Admission::Open,
        disclosure: Disclosure::Total,
    })
}

fn create(r: &mut Request) -> Result<Reply> {
    r.cx.require_creator()?;
    let title = r.form.text("title");
    let new = CompetitionSettings {
        slug: r.form.text("slug"),
        title,
        summary: r.form.text("summary"),
        registration: r.form.choice("registration")?,
        draft: true,
        ..Default::default()
    };
    let slug = settings::create(&r.cx, &new, Some(r.form.choice("disclosure")?))?;
    Reply::done(
        format!("/c/{slug}/manage/gold/{FIRST_GOLD_SET}"),
        "Created as a hidden draft. Next, load its gold.",
    )
}

fn import(r: &mut Request) -> Result<Reply> {
    let zip = r.file()?;
    let imported = import::from_zip(&r.cx, &zip, r.form.optional("slug").as_deref())?;
    Reply::done(
        format!("/c/{}/manage", imported.slug),
        "Imported as a hidden draft.",
    )
}
