//! Signing up, in and out, and the first administrator's set-up.

use std::time::Duration;

use super::{NewAccount, Secret, User, passwords, verification};
use crate::domain::ids::UserId;
use crate::domain::timestamp::{DAY, Timestamp};
use crate::service::throttle::SIGN_UPS;
use crate::service::{Context, Error, Result};
use crate::store::Db;
use crate::store::tokens::{NewToken, TokenKind};

pub const SESSION_LIFETIME: Duration = DAY.saturating_mul(30);

pub fn session_user(cx: &Context, session: &Secret) -> Result<Option<User>> {
    cx.read(|db| {
        Ok(db
            .token_holder(TokenKind::Session, session, cx.now)?
            .flatten())
    })
}

pub fn api_user(cx: &Context, token: &Secret) -> Result<User> {
    cx.read(|db| {
        db.token_holder(TokenKind::Api, token, cx.now)?
            .flatten()
            .ok_or(Error::Unauthenticated)
    })
}

pub(super) fn start(db: &mut Db, user: UserId, now: Timestamp) -> Result<Secret> {
    let expires_at = Some(now.plus(SESSION_LIFETIME));
    Ok(db.issue_token(
        NewToken {
            kind: TokenKind::Session,
            user: Some(user),
            name: "",
            expires_at,
        },
        now,
    )?)
}

pub fn sign_up(cx: &Context, account: &NewAccount, next: Option<String>) -> Result<Secret> {
    cx.write(|db| SIGN_UPS.spend(db, &cx.client, cx.now))?;
    let account = account.check(&cx.app)?;
    cx.write(|db| {
        let user = account.insert(db, cx.now)?;
        verification::send_link(db, cx, &user, next)?;
        start(db, user.id, cx.now)
    })
}

pub fn sign_in(cx: &Context, email: &str, password: &str) -> Result<Secret> {
    let user = passwords::verify(cx, email, password)?
        .ok_or_else(|| Error::invalid("password", "The e-mail address or the password is wrong"))?;
    cx.write(|db| start(db, user.id, cx.now))
}

pub fn sign_out(cx: &Context, session: &Secret) -> Result<()> {
    cx.write(|db| Ok(db.revoke_secret(session)?))
}

/// A new set-up link in place of any older one, or `None` once the site has an administrator.
pub fn issue_setup_link(cx: &Context) -> Result<Option<String>> {
    cx.write(|db| {
        db.revoke_setup_links()?;
        if db.admin_count()? > 0 {
            return Ok(None);
        }
        let token = NewToken {
            kind: TokenKind::Setup,
            user: None,
            name: "",
            expires_at: None,
        };
        Ok(Some(cx.app.link(&format!(
            "/setup/{}",
            db.issue_token(token, cx.now)?.0
        ))))
    })
}

pub fn check_setup_link(cx: &Context, link: &Secret) -> Result<()> {
    cx.read(|db| require_setup(db, link, cx.now))
}

pub fn set_up(cx: &Context, link: &Secret, account: &NewAccount) -> Result<Secret> {
    check_setup_link(cx, link)?;
    let account = account.check(&cx.app)?;
    cx.write(|db| {
        require_setup(db, link, cx.now)?;
        db.revoke_setup_links()?;
        let user = User {
            is_admin: true,
            is_verified: true,
            ..account.insert(db, cx.now)?
        };
        db.update_user(&user)?;
        db.audit(
            None,
            Some(user.id),
            "site.set-up",
            "Became the first administrator",
            cx.now,
        )?;
        start(db, user.id, cx.now)
    })
}

fn require_setup(db: &mut Db, link: &Secret, now: Timestamp) -> Result<()> {
    let usable = db.token_holder(TokenKind::Setup, link, now)?.is_some() && db.admin_count()? == 0;
    if usable {
        Ok(())
    } else {
        Err(Error::NotFound(
            "set-up link: each works once, and only the newest",
        ))
    }
}
