//! Errors as responses: one JSON shape for the API, and a page for people.

use actix_web::http::{StatusCode, header};
use askama::Template;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Handler, Reply, Request};
use crate::domain::check::FieldError;
use crate::scoring::Problem;
use crate::service::competitions::views;
use crate::service::runs::views::ProblemSchema;
use crate::service::{Error, Result};
use crate::store::Outage;
use crate::web::view::Page;

const OUR_FAULT: &str =
    "Something went wrong on the server, and nothing was changed. Try again in a moment.";

#[derive(Serialize, ToSchema)]
pub struct ErrorBody {
    error: Failure,
}

#[derive(Serialize, ToSchema)]
struct Failure {
    /// A stable word for programs, such as `quota-used`.
    code: &'static str,
    message: String,
    /// What is wrong with which field of the request.
    fields: Vec<FieldError>,
    /// What is wrong in the files sent.
    #[schema(value_type = Vec<ProblemSchema>)]
    problems: Vec<Problem>,
}

#[derive(Template)]
#[template(path = "site/error.html")]
struct ErrorPage {
    page: Page,
    title: &'static str,
    message: String,
    /// Where to go on from here, with the words for it.
    ways_back: Vec<(String, &'static str)>,
}

fn classify(error: &Error) -> (StatusCode, &'static str) {
    match error {
        Error::Unauthenticated => (StatusCode::UNAUTHORIZED, "unauthenticated"),
        Error::Forbidden(_) => (StatusCode::FORBIDDEN, "forbidden"),
        Error::NotFound(_) => (StatusCode::NOT_FOUND, "not-found"),
        Error::Invalid(_) => (StatusCode::UNPROCESSABLE_ENTITY, "invalid"),
        Error::BadFiles { .. } => (StatusCode::UNPROCESSABLE_ENTITY, "bad-files"),
        Error::Refused {
            code: code @ "wrong-method",
            ..
        } => (StatusCode::METHOD_NOT_ALLOWED, code),
        Error::Refused {
            code: code @ "too-slow",
            ..
        } => (StatusCode::REQUEST_TIMEOUT, code),
        Error::Refused {
            code: code @ "storage-full",
            ..
        } => (StatusCode::PAYLOAD_TOO_LARGE, code),
        Error::Refused {
            code: code @ "file-deleted",
            ..
        } => (StatusCode::GONE, code),
        Error::Refused { code, .. } => (StatusCode::CONFLICT, code),
        Error::Stale(_) => (StatusCode::CONFLICT, "stale"),
        Error::Limited { code, .. } => (StatusCode::TOO_MANY_REQUESTS, code),
        Error::TooLarge(_) => (StatusCode::PAYLOAD_TOO_LARGE, "too-large"),
        Error::Internal(cause) => match Outage::of(cause) {
            Some(_) => (StatusCode::SERVICE_UNAVAILABLE, "unavailable"),
            None => (StatusCode::INTERNAL_SERVER_ERROR, "internal"),
        },
    }
}

pub fn reply(request: &mut Request, error: Error, form_page: Option<Handler>) -> Reply {
    let (status, code) = match classify(&error) {
        (_, code @ "stale") if request.is_api && request.cx.revision.is_some() => {
            (StatusCode::PRECONDITION_FAILED, code)
        }
        other => other,
    };
    let message = match &error {
        Error::Internal(cause) => {
            tracing::error!("a request failed: {cause:#}");
            Outage::of(cause).map_or(OUR_FAULT.to_owned(), |outage| {
                format!("This cannot be done now, since {outage}. It has cost no run. Try again in a moment.")
            })
        }
        other => other.to_string(),
    };
    let extra = match &error {
        Error::Limited { retry_after, .. } => {
            Some((header::RETRY_AFTER, (retry_after.as_secs() + 1).to_string()))
        }
        _ if status == StatusCode::SERVICE_UNAVAILABLE => {
            Some((header::RETRY_AFTER, "5".to_owned()))
        }
        Error::Unauthenticated => Some((header::WWW_AUTHENTICATE, "Bearer".to_owned())),
        _ => None,
    };
    let reply = match error {
        error if request.is_api => as_json(error, code, message.clone()),
        Error::Unauthenticated => return to_sign_in(request),
        error => as_page(request, error, message.clone(), form_page),
    };
    let reply = reply
        .unwrap_or_else(|_| Reply::text(message))
        .status(status);
    extra
        .into_iter()
        .fold(reply, |reply, (name, value)| reply.header(name, value))
}

fn as_json(error: Error, code: &'static str, message: String) -> Result<Reply> {
    let (fields, problems) = match error {
        Error::Invalid(fields) | Error::Stale(fields) => (fields, Vec::new()),
        Error::BadFiles { problems, .. } => (Vec::new(), problems),
        _ => (Vec::new(), Vec::new()),
    };
    Reply::json(&ErrorBody {
        error: Failure {
            code,
            message,
            fields,
            problems,
        },
    })
}

fn to_sign_in(request: &Request) -> Reply {
    let unsent = (!request.is_get).then(|| ("unsent", "1".to_owned()));
    let query: Vec<_> = request
        .way_back()
        .map(|next| ("next", next))
        .into_iter()
        .chain(unsent)
        .collect();
    Reply::redirect(format!(
        "/signin?{}",
        serde_urlencoded::to_string(query).unwrap_or_default()
    ))
}

fn as_page(
    request: &mut Request,
    error: Error,
    message: String,
    form_page: Option<Handler>,
) -> Result<Reply> {
    let is_ours = matches!(error, Error::Internal(_));
    let title = match error {
        Error::NotFound(_) => "Not found",
        Error::Forbidden(_) => "Not allowed",
        Error::Internal(_) => "Server error",
        _ => "That did not work",
    };
    if let Some(form_page) = form_page.filter(|_| !matches!(error, Error::NotFound(_))) {
        request.refusal = Some(if let Error::Internal(_) = error {
            Error::refused("internal", &message)
        } else {
            error
        });
        let again = form_page(request).ok().filter(Reply::is_page);
        request.refusal = None;
        if let Some(reply) = again {
            return Ok(reply);
        }
    }
    // During an outage, the database is not asked again.
    let is_in_one = !request.competition().is_empty() && !is_ours;
    let competition = is_in_one
        .then(|| views::show(&request.cx, request.competition()).ok())
        .flatten();
    let ways_back = [
        request
            .previous_page()
            .filter(|_| request.is_get)
            .map(|path| (path, "Go back")),
        (competition.as_ref())
            .filter(|c| c.you.organizer && !request.param("g").is_empty())
            .map(|c| {
                (
                    format!("{}/manage/gold", c.url),
                    "Go to the gold sets and their drafts",
                )
            }),
        competition.map(|c| match c.you.organizer {
            true => (format!("{}/manage", c.url), "Go to the dashboard"),
            false => (c.url, "Go to the competition"),
        }),
        Some(("/".to_owned(), "Go to all competitions")),
    ];
    Reply::page(ErrorPage {
        page: Page::new(request, ""),
        title,
        message,
        ways_back: ways_back.into_iter().flatten().collect(),
    })
}
