//! Proof that a person reads the mail at their account's address.

use std::time::Duration;

use super::{Secret, User};
use crate::domain::timestamp::DAY;
use crate::service::throttle::VERIFICATIONS;
use crate::service::{Context, Error, Result, emails};
use crate::store::Db;
use crate::store::jobs::{Email, Priority};
use crate::store::tokens::{NewToken, TokenKind};

const LIFETIME: Duration = DAY.saturating_mul(7);
const GONE: Error =
    Error::NotFound("verification link: it has expired. Sign in, and ask for a new one");

/// Whether the caller has yet to verify their address. A site without mail cannot ask that.
pub fn is_owed(cx: &Context) -> bool {
    cx.app.config.sends_mail && cx.user.as_ref().is_some_and(|user| !user.is_verified)
}

pub(in crate::service) fn require(cx: &Context) -> Result<()> {
    match is_owed(cx) {
        true => Err(Error::forbidden(
            "Verify your e-mail address first: open the link that was mailed to you.",
        )),
        false => Ok(()),
    }
}

pub fn send_again(cx: &Context, next: Option<String>) -> Result<()> {
    let user = cx.signed_in()?;
    if !is_owed(cx) {
        return Err(Error::refused(
            "nothing-to-verify",
            "Your address needs no verification.",
        ));
    }
    cx.write(|db| {
        VERIFICATIONS.spend(db, user.id, cx.now)?;
        send_link(db, cx, user, next)
    })
}

/// Earlier links go on working, since mail can arrive in any order. `next` is the page to go on to.
pub(super) fn send_link(
    db: &mut Db,
    cx: &Context,
    user: &User,
    next: Option<String>,
) -> Result<()> {
    if !cx.app.config.sends_mail {
        return Ok(());
    }
    let token = NewToken {
        kind: TokenKind::Verification,
        user: Some(user.id),
        name: "",
        expires_at: Some(cx.now.plus(LIFETIME)),
    };
    let secret = db.issue_token(token, cx.now)?.0;
    let query = next.and_then(|next| serde_urlencoded::to_string([("next", next)]).ok());
    let link = cx.app.link(&format!(
        "/verify/{secret}{}",
        query.map(|it| format!("?{it}")).unwrap_or_default()
    ));
    let email = Email {
        to: user.email.clone(),
        subject: "Verify your address for Goldboard".into(),
        body: format!(
            "To verify your address, open this link within a week:\n\n{link}\n\n\
             If you did not create an account, ignore this message.\n"
        ),
    };
    emails::post_to_anyone(db, cx, None, Priority::Now, email)
}

pub fn account_of(cx: &Context, link: &Secret) -> Result<User> {
    cx.read(|db| holder(db, cx, link))
}

/// The link signs nobody in, and opening it again does no harm.
pub fn verify(cx: &Context, link: &Secret) -> Result<()> {
    cx.write(|db| {
        let user = holder(db, cx, link)?;
        Ok(db.update_user(&User {
            is_verified: true,
            ..user
        })?)
    })
}

fn holder(db: &mut Db, cx: &Context, link: &Secret) -> Result<User> {
    db.token_holder(TokenKind::Verification, link, cx.now)?
        .flatten()
        .ok_or(GONE)
}
