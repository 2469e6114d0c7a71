//! The JSON API. Each operation is declared once, and both its route and its OpenAPI entry come from that.

mod accounts;
mod competitions;
mod insight;
mod openapi;
mod operation;
mod people;
mod reference;
mod results;
mod runs;
mod workshop;

use std::sync::LazyLock;

use actix_web::http::Method;

use self::operation::Operation;
use super::http::{Reply, Route};

const ROOT: &str = "/api/v1";
const COMPETITION: &str = "/competitions/{c}";
const PHASE: &str = "/competitions/{c}/tracks/{t}/phases/{p}";

/// Every operation, as Markdown.
pub static REFERENCE: LazyLock<String> = LazyLock::new(|| {
    let groups = groups();
    reference::markdown(&openapi::document(&groups), &groups.map(|(name, _)| name))
});

fn groups() -> [(&'static str, Vec<Operation>); 7] {
    [
        ("Accounts", accounts::operations()),
        ("Competitions", competitions::operations()),
        ("People", people::operations()),
        ("Images, questions and files", workshop::operations()),
        ("Runs", runs::operations()),
        ("Gold and results", results::operations()),
        ("Analysis", insight::operations()),
    ]
}

pub fn routes() -> Vec<Route> {
    let groups = groups();
    let document = openapi::document(&groups);
    let describe = Route::new(Method::GET, &format!("{ROOT}/openapi.json"), move |_| {
        Reply::json(&document)
    });
    groups
        .into_iter()
        .flat_map(|(_, operations)| operations)
        .map(|operation| operation.route)
        .chain([describe])
        .collect()
}
