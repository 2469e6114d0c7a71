//! Asking the site for an address from within, as a stranger would from outside.

use std::sync::Arc;

use actix_web::dev::{Path, ResourceDef};
use actix_web::http::{Method, StatusCode};
use percent_encoding::percent_decode_str;

use super::{Request, Route};
use crate::service::accounts::Secret;
use crate::service::{App, Contents, Context, Error, Result};

pub struct Visitor {
    cx: Context,
    routes: Vec<(ResourceDef, Route)>,
}

pub struct Answer {
    pub contents: Contents,
    pub is_page: bool,
    /// Of a download.
    pub file_name: Option<String>,
}

impl Visitor {
    pub fn new(app: Arc<App>, mut routes: Vec<Route>) -> Self {
        routes.retain(|route| route.method == Method::GET);
        // The order in which the server tries them.
        routes.sort_by(|a, b| a.path.cmp(&b.path));
        let with_pattern = |route: Route| (ResourceDef::new(route.path.as_str()), route);
        Self {
            cx: Context::anonymous(app, String::new()),
            routes: routes.into_iter().map(with_pattern).collect(),
        }
    }

    /// None if a stranger gets nothing there.
    pub fn get(&self, path: &str, query: &str) -> Result<Option<Answer>> {
        let mut matched = Path::new(path);
        let mut routes = self.routes.iter();
        let Some((_, route)) = routes.find(|(pattern, _)| pattern.capture_match_info(&mut matched))
        else {
            return Ok(None);
        };
        let decoded = |(name, value): (&str, &str)| {
            (
                name.to_owned(),
                percent_decode_str(value)
                    .decode_utf8_lossy()
                    .replace('\0', ""),
            )
        };
        let mut request = Request {
            params: matched.iter().map(decoded).collect(),
            ..Request::bare(self.cx.clone(), path, query, Secret::generate()?)
        };
        match (route.handler)(&mut request) {
            Ok(reply) => Ok((reply.status == StatusCode::OK).then(|| Answer {
                is_page: reply.is_page(),
                contents: reply.contents,
                file_name: reply.file_name,
            })),
            // A passing failure must not be taken for an address that is closed.
            Err(error @ (Error::Internal(_) | Error::Limited { .. })) => Err(error),
            Err(_) => Ok(None),
        }
    }
}
