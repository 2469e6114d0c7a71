//! The front page, and starting a competition.

use actix_web::http::StatusCode;
use askama::Template;

use crate::domain::competition::{Admission, CompetitionSettings};
use crate::domain::disclosure::Disclosure;
use crate::scoring::Preset;
use crate::service::competitions::settings::{self, FIRST_GOLD_SET};
use crate::service::competitions::views::{self, CompetitionView};
use crate::service::operation::readiness;
use crate::service::transfer::import;
use crate::service::{Error, Result};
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
    /// Each preset's name, and what its participants predict.
    predictions: Vec<(String, String)>,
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
    let mut presets = Vec::from_iter(Preset::all());
    // "Several of these" reads best after them.
    presets.sort_by_key(|preset| preset.has_setting("subtasks"));
    let predictions = presets.into_iter().filter_map(|preset| {
        let words = format!("{} ({})", preset.predicts.as_ref()?, preset.title);
        Some((preset.name.to_owned(), words))
    });
    let other = "The task of a known corpus, such as DrugProt or BC5CDR, or I will choose later";
    Reply::page(New {
        predictions: predictions
            .chain([(String::new(), other.to_owned())])
            .collect(),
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
    let named = |name: String| {
        Preset::named(&name).map_err(|_| Error::invalid("preset", "Choose one of the answers"))
    };
    let preset = r.form.optional("preset").map(named).transpose()?;
    let query = preset.map_or_else(String::new, |it| format!("?preset={}", it.name));
    let slug = settings::create(&r.cx, &new, Some(r.form.choice("disclosure")?))?;
    Reply::done(
        format!("/c/{slug}/manage/gold/{FIRST_GOLD_SET}{query}"),
        "Created as a hidden draft. Next, load its gold.",
    )
}

fn import(r: &mut Request) -> Result<Reply> {
    let zip = r.file()?;
    let imported = import::from_zip(&r.cx, &zip, r.form.optional("slug").as_deref())?;
    let manage = format!("/c/{}/manage", imported.slug);
    match imported.notes.is_empty() {
        true => Reply::done(manage, "Imported as a hidden draft."),
        false => Reply::done(
            manage + "/audit",
            "Imported as a hidden draft. The entries below that are marked import.note list what could not be carried over.",
        ),
    }
}
