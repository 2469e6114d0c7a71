//! Declaring an operation from its handler's types.

use std::any::TypeId;

use actix_web::http::{Method, StatusCode, header};
use anyhow::Context as _;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use utoipa::ToSchema;

use super::ROOT;
use crate::service::transfer::read_settings;
use crate::service::{Download, Error, Paged, Paging, Result};
use crate::web::http::{Guard, Reply, Request, Route};

/// A name and what it is for.
pub type Described = (&'static str, &'static str);
pub type Edit<'a, T> = &'a dyn Fn(&mut T) -> Result<()>;

pub struct Operation {
    pub route: Route,
    pub summary: &'static str,
    pub status: StatusCode,
    /// OpenAPI `content` objects.
    pub request: Option<Value>,
    pub response: Option<Value>,
    pub query: Vec<Described>,
    pub components: Map<String, Value>,
}

pub trait Output: Serialize + ToSchema + 'static {}
impl<T: Serialize + ToSchema + 'static> Output for T {}

/// The schema of `T`. Those of the types it refers to go into `components`.
pub fn schema_of<T: ToSchema>(components: &mut Map<String, Value>) -> Value {
    let mut referred = Vec::new();
    T::schemas(&mut referred);
    components.extend(
        referred
            .into_iter()
            .map(|(name, schema)| (name, json!(schema))),
    );
    json!(T::schema())
}

impl Operation {
    fn new<O: Output>(
        method: Method,
        path: &str,
        summary: &'static str,
        handler: impl Fn(&mut Request) -> Result<O> + Send + Sync + 'static,
    ) -> Self {
        let has_body = TypeId::of::<O>() != TypeId::of::<()>();
        let status = match (has_body, &method) {
            (false, _) => StatusCode::NO_CONTENT,
            (true, &Method::POST) => StatusCode::CREATED,
            (true, _) => StatusCode::OK,
        };
        let route = Route::new(method, &format!("{ROOT}{path}"), move |request| {
            let output = handler(request)?;
            Ok(if has_body {
                Reply::json(&output)?.status(status)
            } else {
                Reply::empty()
            })
        });
        let mut components = Map::new();
        let response = has_body
            .then(|| json!({"application/json": {"schema": schema_of::<O>(&mut components)}}));
        Self {
            route,
            summary,
            status,
            request: None,
            response,
            query: Vec::new(),
            components,
        }
    }

    fn taking<I: ToSchema>(mut self) -> Self {
        self.request =
            Some(json!({"application/json": {"schema": schema_of::<I>(&mut self.components)}}));
        self
    }

    pub fn get<O: Output>(
        path: &str,
        summary: &'static str,
        handler: fn(&Request) -> Result<O>,
    ) -> Self {
        Self::new(Method::GET, path, summary, move |request| handler(request))
    }

    /// For something with a `revision`, which is its ETag too.
    pub fn revised<O: Output>(
        path: &str,
        summary: &'static str,
        handler: fn(&Request) -> Result<O>,
    ) -> Self {
        let route = Route::new(Method::GET, &format!("{ROOT}{path}"), move |request| {
            let output = serde_json::to_value(handler(request)?).context("cannot write JSON")?;
            let revision = output["revision"].as_str().context("it has no revision")?;
            Ok(Reply::json(&output)?.header(header::ETAG, format!("\"{revision}\"")))
        });
        Self {
            route,
            ..Self::get(path, summary, handler)
        }
    }

    pub fn list<O>(
        path: &str,
        summary: &'static str,
        handler: fn(&Request, Paging) -> Result<Paged<O>>,
    ) -> Self
    where
        O: Output,
        Paged<O>: Output,
    {
        let mut operation = Self::new(Method::GET, path, summary, move |request| {
            handler(request, request.paging()?)
        });
        // A generic schema refers to its item's without listing it.
        let item = schema_of::<O>(&mut operation.components);
        operation.components.insert(O::name().into_owned(), item);
        operation
            .query(("page", "From 1."))
            .query(("per_page", "50 by default, at most 500."))
    }

    pub fn download(
        path: &str,
        summary: &'static str,
        handler: fn(&Request) -> Result<Download>,
    ) -> Self {
        let route = Route::new(Method::GET, &format!("{ROOT}{path}"), move |request| {
            Reply::download(handler(request)?)
        });
        let response = Some(json!({"application/octet-stream": {}}));
        Self {
            route,
            summary,
            status: StatusCode::OK,
            request: None,
            response,
            query: Vec::new(),
            components: Map::new(),
        }
    }

    /// An action without a body.
    pub fn act(
        method: Method,
        path: &str,
        summary: &'static str,
        handler: fn(&Request) -> Result<()>,
    ) -> Self {
        Self::new(method, path, summary, move |request| handler(request))
    }

    pub fn send<I, O>(
        method: Method,
        path: &str,
        summary: &'static str,
        handler: fn(&Request, &I) -> Result<O>,
    ) -> Self
    where
        I: DeserializeOwned + ToSchema + 'static,
        O: Output,
    {
        Self::new(method, path, summary, move |request| {
            handler(request, &read_settings(body(request)?.into())?)
        })
        .taking::<I>()
    }

    /// Changes the settings that the body names, and leaves the rest.
    pub fn patch<T: DeserializeOwned + Output>(
        path: &str,
        summary: &'static str,
        handler: fn(&Request, Edit<T>) -> Result<T>,
    ) -> Self {
        let patching = move |request: &mut Request| {
            let changes = body(request)?;
            handler(request, &|settings| {
                let current = serde_json::to_value(&*settings).and_then(serde_json::from_value);
                let mut merged: Map<String, Value> =
                    current.context("settings are not an object")?;
                merged.extend(changes.clone());
                *settings = read_settings(merged.into())?;
                Ok(())
            })
        };
        Self::new(Method::PATCH, path, summary, patching).taking::<T>()
    }

    pub fn upload<O: Output>(
        path: &str,
        summary: &'static str,
        (files, texts): (&[Described], &[Described]),
        guard: Guard,
        handler: fn(&mut Request) -> Result<O>,
    ) -> Self {
        let file = |(name, about): &Described| {
            (
                name.to_string(),
                json!({"type": "string", "format": "binary", "description": about}),
            )
        };
        let text = |(name, about): &Described| {
            (
                name.to_string(),
                json!({"type": "string", "description": about}),
            )
        };
        let properties: Map<_, _> = files
            .iter()
            .map(file)
            .chain(texts.iter().map(text))
            .collect();
        let operation = Self::new(Method::POST, path, summary, handler);
        Self {
            route: operation.route.with_files(files.len(), guard),
            request: Some(
                json!({"multipart/form-data": {"schema": {"type": "object", "properties": properties}}}),
            ),
            ..operation
        }
    }

    pub fn query(mut self, parameter: Described) -> Self {
        self.query.push(parameter);
        self
    }
}

/// Every operation with a body needs a caller, so that is checked before the body is.
fn body(request: &Request) -> Result<Map<String, Value>> {
    request.cx.signed_in()?;
    match request
        .json
        .strip_prefix("\u{feff}".as_bytes())
        .unwrap_or(&request.json)
        .trim_ascii()
    {
        [] => Ok(Map::new()),
        json => serde_json::from_slice(json)
            .map_err(|error| Error::invalid("body", format!("Send one JSON object: {error}"))),
    }
}
