//! Cookies and CSRF protection, which only pages have.

use actix_web::HttpRequest;
use actix_web::cookie::time::Duration;
use actix_web::cookie::{Cookie, SameSite};
use subtle::ConstantTimeEq;

use super::{Change, Notice, Request};
use crate::domain::commitment::sha256_hex;
use crate::service::accounts::Secret;
use crate::service::accounts::sessions::SESSION_LIFETIME;
use crate::service::{App, Error, Preview, Result};

const SESSION: &str = "goldboard_session";
const NOTICE: &str = "goldboard_notice";
const PREVIEW: &str = "goldboard_view_as";

fn value(http: &HttpRequest, name: &str) -> Option<String> {
    http.cookie(name)
        .map(|cookie| cookie.value().to_owned())
        .filter(|value| !value.is_empty())
}

pub fn session(http: &HttpRequest) -> Option<Secret> {
    value(http, SESSION).map(Secret)
}

pub fn notice(http: &HttpRequest) -> Option<Notice> {
    serde_json::from_slice(&hex::decode(value(http, NOTICE)?).ok()?).ok()
}

/// It grants nothing: it narrows what an organizer sees, and is ignored for anyone else.
pub fn preview(http: &HttpRequest) -> Option<Preview> {
    let value = value(http, PREVIEW)?;
    let (competition, team) = value.split_once('-')?;
    Some(Preview {
        competition: competition.parse().ok()?,
        team: team.parse().ok(),
    })
}

pub fn cookie(app: &App, change: Change) -> Cookie<'static> {
    let written = |preview: Preview| {
        format!(
            "{}-{}",
            preview.competition,
            preview.team.map(|id| id.to_string()).unwrap_or_default()
        )
    };
    let (name, value, lifetime) = match change {
        Change::Session(secret) => (
            SESSION,
            secret.map(|secret| secret.0),
            SESSION_LIFETIME.try_into().ok(),
        ),
        Change::Notice(notice) => (
            NOTICE,
            notice
                .and_then(|it| serde_json::to_vec(&it).ok())
                .map(hex::encode),
            Some(Duration::MINUTE),
        ),
        Change::Preview(preview) => (PREVIEW, preview.map(written), None),
    };
    let mut cookie = Cookie::new(name, value.clone().unwrap_or_default());
    cookie.set_path("/");
    cookie.set_http_only(true);
    cookie.set_same_site(SameSite::Lax);
    cookie.set_secure(app.config.public_url.starts_with("https://"));
    cookie.set_max_age(if value.is_some() {
        lifetime
    } else {
        Some(Duration::ZERO)
    });
    cookie
}

impl Request {
    /// Derived from the cookie, which other sites cannot read.
    pub fn csrf_token(&self) -> String {
        sha256_hex(format!("csrf\n{}", self.session.0))
    }

    /// For a link that acts. It is not the forms' token, since addresses end up in logs.
    pub fn link_token(&self) -> String {
        sha256_hex(format!("link\n{}", self.session.0))
    }

    pub(super) fn check_csrf(&self) -> Result<()> {
        let stale = "This form was out of date, so nothing was changed. Send it again; the site needs cookies.";
        require_equal(self.form.raw("csrf"), &self.csrf_token(), stale)
    }

    pub fn check_link_token(&self) -> Result<()> {
        let stale = "This link was out of date, so nothing was changed. Try again from here.";
        require_equal(self.query.raw("token"), &self.link_token(), stale)
    }
}

fn require_equal(sent: &str, token: &str, refusal: &str) -> Result<()> {
    match sent.as_bytes().ct_eq(token.as_bytes()).into() {
        true => Ok(()),
        false => Err(Error::forbidden(refusal)),
    }
}
