//! Password reset links: mailed to the account's own address, or issued by an administrator.

use std::time::Duration;

use serde::Serialize;

use super::{Secret, User, normal_email, passwords};
use crate::domain::ids::UserId;
use crate::domain::timestamp::{DAY, HOUR, Timestamp};
use crate::service::throttle::{RESETS_ACCOUNT, RESETS_ADDRESS};
use crate::service::{Context, Error, Result, emails};
use crate::store::Db;
use crate::store::jobs::{Email, Priority};
use crate::store::tokens::{NewToken, TokenKind};

#[derive(Serialize, utoipa::ToSchema)]
pub struct ResetLink {
    pub email: String,
    pub link: String,
    pub expires_at: Timestamp,
}

/// Mails a link if the address has an account. The caller is not told whether it has.
pub fn request(cx: &Context, email: &str) -> Result<()> {
    if !cx.app.config.sends_mail {
        return Err(Error::refused(
            "no-mail",
            "This site sends no mail. Ask an administrator for a reset link.",
        ));
    }
    let email = normal_email(email);
    cx.write(|db| {
        RESETS_ADDRESS.spend(db, &cx.client, cx.now)?;
        RESETS_ACCOUNT.spend(db, &email, cx.now)?;
        let Some((user, _)) = db.user_by_email(&email)? else {
            return Ok(());
        };
        let reset = issue(db, cx, &user, HOUR, "password.reset-mailed")?;
        let body = format!(
            "To choose a new password, open this link within an hour:\n\n{}\n\n\
             It works once. If you did not ask for it, ignore this message.\n",
            reset.link
        );
        emails::post_to_anyone(
            db,
            cx,
            None,
            Priority::Now,
            Email {
                to: user.email,
                subject: "Reset your Goldboard password".into(),
                body,
            },
        )
    })
}

/// A link to pass on by hand. It opens the whole account, so no organizer can issue one.
pub fn issue_by_hand(cx: &Context, user: UserId) -> Result<ResetLink> {
    cx.require_admin()?;
    cx.write(|db| {
        let user = db.user(user)?.ok_or(Error::NotFound("account"))?;
        issue(db, cx, &user, DAY, "password.reset-issued")
    })
}

fn issue(
    db: &mut Db,
    cx: &Context,
    user: &User,
    lifetime: Duration,
    action: &str,
) -> Result<ResetLink> {
    let expires_at = cx.now.plus(lifetime);
    db.revoke_tokens_of(user.id, TokenKind::Reset)?;
    let token = NewToken {
        kind: TokenKind::Reset,
        user: Some(user.id),
        name: "",
        expires_at: Some(expires_at),
    };
    let link = cx
        .app
        .link(&format!("/reset/{}", db.issue_token(token, cx.now)?.0));
    cx.audit_site(
        db,
        action,
        &format!("For account {} ({})", user.id, user.email),
    )?;
    Ok(ResetLink {
        email: user.email.clone(),
        link,
        expires_at,
    })
}

pub fn account_of(cx: &Context, link: &Secret) -> Result<User> {
    cx.read(|db| holder(db, link, cx.now))
}

/// Also revokes the account's API tokens and unlinks its identity: whoever had the old password may have added them.
pub fn reset(cx: &Context, link: &Secret, password: &str) -> Result<()> {
    account_of(cx, link)?;
    let password_hash = passwords::checked_hash(&cx.app, "password", password)?;
    cx.write(|db| {
        let user = holder(db, link, cx.now)?;
        passwords::replace(db, user.id, &password_hash)?;
        db.revoke_tokens_of(user.id, TokenKind::Api)?;
        db.unlink_identities(user.id)?;
        Ok(db.audit(
            None,
            Some(user.id),
            "password.reset",
            "Used a reset link",
            cx.now,
        )?)
    })
}

fn holder(db: &mut Db, link: &Secret, now: Timestamp) -> Result<User> {
    db.token_holder(TokenKind::Reset, link, now)?
        .flatten()
        .ok_or(Error::NotFound(
            "reset link: it has been used or has expired",
        ))
}
