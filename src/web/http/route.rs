//! The description of a route.

use actix_web::http::Method;

use super::{Reply, Request};
use crate::service::Result;

pub type Handler = fn(&mut Request) -> Result<Reply>;
pub type Guard = fn(&Request) -> Result<()>;
type AnyHandler = Box<dyn Fn(&mut Request) -> Result<Reply> + Send + Sync>;

pub struct Route {
    pub method: Method,
    pub path: String,
    pub(super) handler: AnyHandler,
    /// Present where the route takes files.
    pub(super) upload: Option<Upload>,
    /// The page that holds the form, shown again with what was typed when the form is refused.
    pub(super) form_page: Option<Handler>,
}

#[derive(Clone, Copy)]
pub(super) struct Upload {
    /// Runs before any of the body is read, so that strangers cannot write to the disk.
    pub guard: Guard,
    pub most_files: usize,
}

impl Route {
    pub fn new(
        method: Method,
        path: &str,
        handler: impl Fn(&mut Request) -> Result<Reply> + Send + Sync + 'static,
    ) -> Self {
        Self {
            method,
            path: path.to_owned(),
            handler: Box::new(handler),
            upload: None,
            form_page: None,
        }
    }

    pub fn get(path: &str, handler: Handler) -> Self {
        Self::new(Method::GET, path, handler)
    }

    pub fn form(path: &str, handler: Handler, form_page: Handler) -> Self {
        Self {
            form_page: Some(form_page),
            ..Self::new(Method::POST, path, handler)
        }
    }

    /// For a link whose refusal is shown on the page that holds it.
    pub fn on_page(self, page: Handler) -> Self {
        Self {
            form_page: Some(page),
            ..self
        }
    }

    pub fn with_files(self, most_files: usize, guard: Guard) -> Self {
        Self {
            upload: Some(Upload { guard, most_files }),
            ..self
        }
    }
}
