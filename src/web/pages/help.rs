//! The manual and the API's reference, under Help.

use actix_web::http::header::CACHE_CONTROL;
use askama::Template;

use crate::manual;
use crate::service::{Error, Result};
use crate::web::api;
use crate::web::http::{Reply, Request, Route};
use crate::web::view::Page;
use crate::web::view::manual::{Rendered, render};

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/help", |r| show(r, manual::page(manual::INDEX))),
        Route::get("/help/api-reference", |r| show(r, Some(&api::REFERENCE))),
        Route::get("/help/{page}", |r| show(r, manual::page(r.param("page")))),
        Route::get("/help/images/{name}", image),
    ]
}

#[derive(Template)]
#[template(path = "site/help.html")]
struct Help {
    page: Page,
    text: Rendered,
}

fn show(r: &Request, markdown: Option<&str>) -> Result<Reply> {
    Reply::page(Help {
        page: Page::new(r, "help"),
        text: render(markdown.ok_or(Error::NotFound("page"))?),
    })
}

fn image(r: &mut Request) -> Result<Reply> {
    let name = r.param("name");
    let bytes = manual::image(name).ok_or(Error::NotFound("image"))?;
    let kind = match name.ends_with(".svg") {
        true => "image/svg+xml",
        false => "image/png",
    };
    Ok(Reply::bytes(kind, bytes.to_vec()).header(CACHE_CONTROL, "public, max-age=3600"))
}
