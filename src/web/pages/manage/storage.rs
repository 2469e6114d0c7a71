//! What each team keeps on the site.

use askama::Template;

use super::{MANAGE, competition, done};
use crate::service::Result;
use crate::service::competitions::views::CompetitionView;
use crate::service::runs::storage::{self, StorageView};
use crate::web::http::{Reply, Request, Route};
use crate::web::view::Page;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get(&format!("{MANAGE}/storage"), show),
        Route::form(&format!("{MANAGE}/teams/{{id}}/free-storage"), free, show),
    ]
}

#[derive(Template)]
#[template(path = "manage/storage.html")]
struct StoragePage {
    page: Page,
    c: CompetitionView,
    storage: StorageView,
}

fn show(r: &mut Request) -> Result<Reply> {
    Reply::page(StoragePage {
        page: Page::new(r, "manage/storage"),
        c: competition(r)?,
        storage: storage::show(&r.cx, r.competition())?,
    })
}

fn free(r: &mut Request) -> Result<Reply> {
    storage::free(&r.cx, r.competition(), r.id()?)?;
    done(r, "/storage", "The files are deleted. Their receipts stay.")
}
