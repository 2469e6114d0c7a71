//! Makes every form of the site do its work once, however often it is sent.

use serde::{Deserialize, Serialize};

use super::{Change, Reply, Request};
use crate::service::repeats::{Sending, Turn};
use crate::service::{Error, Result};

/// A form's success: where it leads, and what the browser is to remember.
#[derive(Serialize, Deserialize)]
pub(super) struct Success {
    pub location: String,
    pub changes: Vec<Change>,
}

/// Checks a form's CSRF token, and handles the form unless the same one has succeeded already.
pub(super) fn once(
    request: &mut Request,
    has_cookie: bool,
    handle: impl FnOnce(&mut Request) -> Result<Reply>,
) -> Result<Reply> {
    let checked = request.check_csrf();
    if request.form.raw("request_key").is_empty() {
        return checked.and_then(|()| handle(request));
    }
    let files = Vec::from_iter(
        request
            .files
            .iter()
            .map(|(field, staged)| (field, &staged.file)),
    );
    let sending = Sending::of(&(&request.path, &request.form.0, files))?;
    if let Err(refusal) = checked {
        // The first reply may have changed the cookie that the token was made from.
        let earlier = read(sending.earlier_reply(&request.cx)?);
        let cookie = has_cookie.then_some(request.session.0.as_str());
        let own = earlier.filter(|success| success.session() == Some(cookie));
        return own.map(Reply::from).ok_or(refusal);
    }
    let _turn = match sending.begin(&request.cx)? {
        Turn::First(turn) => turn,
        Turn::Repeat(earlier) => {
            return read(Some(earlier))
                .map(Reply::from)
                .ok_or(Error::NotFound("page"));
        }
    };
    let handled = handle(request);
    let success = handled.as_ref().ok().and_then(Reply::success);
    // The work is done, so failing to remember it must not be reported as a failure.
    if let Err(error) = remember(request, &sending, success) {
        tracing::warn!("cannot remember a form's reply: {error:#}");
    }
    handled
}

/// For the page of a link that works once: Back leads whoever used it to where they ended up.
pub(super) fn after_used_link(request: &Request) -> Option<Reply> {
    let sending = used_link(request, &request.session.0)?;
    Some(Reply::redirect(
        read(sending.earlier_reply(&request.cx).ok()?)?.location,
    ))
}

fn remember(request: &Request, sending: &Sending, success: Option<Success>) -> Result<()> {
    let bytes = success.as_ref().and_then(|it| serde_json::to_vec(it).ok());
    sending.finish(&request.cx, bytes.clone())?;
    let session = success
        .as_ref()
        .map(|it| it.session().flatten().unwrap_or(&request.session.0));
    let link = session.and_then(|session| used_link(request, session));
    link.map_or(Ok(()), |link| link.finish(&request.cx, bytes))
}

fn used_link(request: &Request, session: &str) -> Option<Sending> {
    let sending = Sending::of(&(&request.path, session)).ok();
    sending.filter(|_| !request.param("secret").is_empty())
}

fn read(bytes: Option<Vec<u8>>) -> Option<Success> {
    serde_json::from_slice(&bytes?).ok()
}

impl Success {
    /// The session cookie that it leaves, if it changes that.
    fn session(&self) -> Option<Option<&str>> {
        self.changes.iter().find_map(|change| match change {
            Change::Session(secret) => Some(secret.as_ref().map(|it| it.0.as_str())),
            _ => None,
        })
    }
}

impl From<Success> for Reply {
    fn from(Success { location, changes }: Success) -> Self {
        changes
            .into_iter()
            .fold(Self::redirect(location), Self::change)
    }
}
