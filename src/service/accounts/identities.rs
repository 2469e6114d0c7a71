//! Signing in through the site's OpenID provider, and linking an account to it.
//!
//! Only a signed-in person links an identity. An address that the provider reports is never read,
//! since whoever controls a provider's account could otherwise take over ours.

use std::time::Duration;

use ring::hmac;
use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;

use super::provider::{Attempt, Provider};
use super::{Secret, sessions, verification};
use crate::domain::ids::UserId;
use crate::domain::timestamp::{MINUTE, Timestamp};
use crate::service::access::Access;
use crate::service::throttle::PROVIDER_CALLS;
use crate::service::{Context, Error, Result};
use crate::store::Db;
use crate::store::identities::Identity;

/// The address that the operator registers with the provider.
pub const RETURN_PATH: &str = "/signin/oidc/callback";
const LIFETIME: Duration = MINUTE.saturating_mul(30);

/// Travels through the provider, signed with the browser's cookie. So the site stores nothing, and
/// no other browser can finish what this one began.
#[derive(Serialize, Deserialize)]
struct State {
    salt: Secret,
    expires_at: Timestamp,
    /// The account to link. None for signing in.
    linking: Option<UserId>,
    next: String,
}

pub struct Outcome {
    /// None if an identity was linked.
    pub session: Option<Secret>,
    pub next: String,
}

fn provider(cx: &Context) -> Result<&Provider> {
    let none = || Error::refused("no-provider", "This site has no OpenID provider.");
    cx.app.config.provider.as_ref().ok_or_else(none)
}

/// The provider's address for signing in or, with `links`, for linking the caller's account.
pub fn begin(cx: &Context, cookie: &Secret, links: bool, next: String) -> Result<String> {
    let linking = links
        .then(|| cx.signed_in().map(|user| user.id))
        .transpose()?;
    let provider = provider(cx)?;
    if links {
        // Otherwise a stranger could sign up under someone's address, and keep a way in.
        verification::require(cx)?;
    }
    let state = State {
        salt: Secret::generate()?,
        expires_at: cx.now.plus(LIFETIME),
        linking,
        next,
    };
    let state = hex::encode(serde_json::to_vec(&state).map_err(anyhow::Error::from)?);
    cx.write(|db| PROVIDER_CALLS.spend(db, &cx.client, cx.now))?;
    provider
        .address(attempt(cx, cookie, &state))
        .map_err(|error| failed(provider, &error))
}

/// Takes the `state` and the `code` that the browser comes back with. Without a code, the person declined.
pub fn finish(cx: &Context, cookie: &Secret, signed_state: &str, code: &str) -> Result<Outcome> {
    let provider = provider(cx)?;
    let encoded = signed_state.split('.').next().unwrap_or_default();
    let attempt = attempt(cx, cookie, encoded);
    let is_ours = bool::from(attempt.state.as_bytes().ct_eq(signed_state.as_bytes()));
    let state = hex::decode(encoded)
        .ok()
        .and_then(|json| serde_json::from_slice::<State>(&json).ok());
    let Some(State { linking, next, .. }) =
        state.filter(|state| is_ours && state.expires_at > cx.now)
    else {
        return Err(Error::refused(
            "stale-sign-in",
            "This sign-in was begun too long ago, or in another browser. Start again.",
        ));
    };
    if code.is_empty() {
        return Err(Error::refused(
            "declined",
            format!(
                "{} did not sign you in, so nothing was changed.",
                provider.name
            ),
        ));
    }
    cx.write(|db| PROVIDER_CALLS.spend(db, &cx.client, cx.now))?;
    let identity = provider
        .identify(attempt, code)
        .map_err(|error| failed(provider, &error))?;
    let session = cx.write(|db| match (linking, db.identity_holder(&identity)?) {
        (Some(user), holder) => link(db, cx, user, &identity, holder).map(|()| None),
        (None, Some(user)) => sessions::start(db, user, cx.now).map(Some),
        (None, None) => Err(Error::refused(
            "not-linked",
            format!("No account here is linked to yours at {}. Sign in with a password or create an account, and then link it on your account page.", provider.name),
        )),
    })?;
    Ok(Outcome { session, next })
}

fn link(
    db: &mut Db,
    cx: &Context,
    user: UserId,
    identity: &Identity,
    holder: Option<UserId>,
) -> Result<()> {
    if cx.signed_in()?.id != user || holder.is_some_and(|holder| holder != user) {
        return Err(Error::refused(
            "linked-elsewhere",
            "That identity is linked to another account here. Unlink it there first.",
        ));
    }
    db.unlink_identities(user)?;
    db.link_identity(user, identity)?;
    cx.audit_site(db, "identity.link", &format!("At {}", identity.issuer))
}

pub fn unlink(cx: &Context) -> Result<()> {
    let user = cx.signed_in()?.id;
    cx.write(|db| {
        db.unlink_identities(user)?;
        cx.audit_site(db, "identity.unlink", "By its owner")
    })
}

/// The provider's name for the caller.
pub fn own(cx: &Context) -> Result<Option<String>> {
    let user = cx.signed_in()?.id;
    cx.read(|db| Ok(of(db, cx, user)?.map(|identity| identity.subject)))
}

/// An identity at a provider that the site no longer uses counts for nothing.
pub(in crate::service) fn of(db: &mut Db, cx: &Context, user: UserId) -> Result<Option<Identity>> {
    let provider = cx.app.config.provider.as_ref();
    Ok(provider.map_or(Ok(None), |provider| db.identity_of(user, provider.issuer()))?)
}

/// For a newcomer to a competition that wants an identity. Each joins with one account, ever, unless organizers invite another.
pub(in crate::service) fn require_unused(
    db: &mut Db,
    cx: &Context,
    access: &Access,
    is_invited: bool,
) -> Result<()> {
    let (user, name) = (
        cx.signed_in()?.id,
        cx.app.config.provider.as_ref().map(|it| &it.name),
    );
    let (Some(identity), Some(name)) = (of(db, cx, user)?, name) else {
        return Err(Error::forbidden(name.map_or(
            "This competition needs an identity, and the site has no provider for one. Tell the organizers.".to_owned(),
            |name| format!("Link your account to {name} first, on your account page."),
        )));
    };
    match db.take_place(access.competition.id, &identity, user)? == user || is_invited {
        true => Ok(()),
        false => Err(Error::forbidden(format!(
            "Your identity at {name} has joined this competition with another account. Use that one, or ask the organizers for an invitation."
        ))),
    }
}

fn attempt(cx: &Context, cookie: &Secret, state: &str) -> Attempt {
    let key = hmac::Key::new(hmac::HMAC_SHA256, cookie.0.as_bytes());
    let derived =
        |purpose: &str| hex::encode(hmac::sign(&key, format!("{purpose}\n{state}").as_bytes()));
    Attempt {
        state: format!("{state}.{}", derived("state")),
        nonce: derived("nonce"),
        verifier: derived("verifier"),
        return_url: cx.app.link(RETURN_PATH),
    }
}

fn failed(provider: &Provider, error: &anyhow::Error) -> Error {
    tracing::warn!("the OpenID provider failed: {error:#}");
    let message = format!(
        "Signing in at {} failed. Try again; if it fails again, the site’s log has the reason.",
        provider.name
    );
    Error::refused("provider-failed", message)
}
