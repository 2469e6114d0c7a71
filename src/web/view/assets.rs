//! The embedded style sheet, script and icon.

use std::sync::LazyLock;

use actix_web::http::header::CACHE_CONTROL;

use crate::domain::commitment::sha256_hex;
use crate::service::{Error, Result};
use crate::web::http::{Reply, Request};

const STYLE: &str = concat!(
    include_str!("../../../static/theme.css"),
    include_str!("../../../static/layout.css"),
    include_str!("../../../static/forms.css"),
    include_str!("../../../static/results.css"),
    include_str!("../../../static/analysis.css"),
    include_str!("../../../static/judged.css"),
);
const ASSETS: [(&str, &str, &str); 3] = [
    ("site.css", "text/css; charset=utf-8", STYLE),
    (
        "site.js",
        "text/javascript; charset=utf-8",
        include_str!("../../../static/site.js"),
    ),
    (
        "icon.svg",
        "image/svg+xml",
        include_str!("../../../static/icon.svg"),
    ),
];

/// Changes with any asset, so that browsers can keep them for good.
static VERSION: LazyLock<String> =
    LazyLock::new(|| sha256_hex(ASSETS.map(|asset| asset.2).concat())[..10].to_owned());

pub fn url(name: &str) -> String {
    format!("/static/{name}?v={}", *VERSION)
}

pub fn serve(request: &mut Request) -> Result<Reply> {
    let (_, content_type, text) = ASSETS
        .iter()
        .find(|asset| asset.0 == request.param("name"))
        .ok_or(Error::NotFound("file"))?;
    let caching = if request.query.raw("v") == *VERSION {
        "public, max-age=31536000, immutable"
    } else {
        "no-cache"
    };
    Ok(Reply::bytes(content_type, text.as_bytes().to_vec()).header(CACHE_CONTROL, caching))
}
