//! Setting and checking passwords.

use super::{User, normal_email};
use crate::domain::check::Checks;
use crate::domain::ids::UserId;
use crate::service::throttle::{SIGN_IN_ACCOUNT, SIGN_IN_ADDRESS, SIGN_IN_PAIR};
use crate::service::{App, Context, Result};
use crate::store::Db;
use crate::store::tokens::TokenKind;

pub const MIN_PASSWORD_CHARS: usize = 8;
const MAX_PASSWORD_CHARS: usize = 1000;

pub fn check(checks: &mut Checks, field: &str, password: &str) {
    checks.require(
        (MIN_PASSWORD_CHARS..=MAX_PASSWORD_CHARS).contains(&password.chars().count()),
        field,
        format!("Choose a password of {MIN_PASSWORD_CHARS} to {MAX_PASSWORD_CHARS} characters"),
    );
}

pub fn hash(app: &App, password: &str) -> Result<String> {
    let _admitted = app.capacity.admit_password()?;
    Ok(app.capacity.hasher.hash(password)?)
}

pub fn checked_hash(app: &App, field: &str, password: &str) -> Result<String> {
    let mut checks = Checks::default();
    check(&mut checks, field, password);
    checks.finish()?;
    hash(app, password)
}

/// Sets a new password and ends every session and reset link that predates it.
pub fn replace(db: &mut Db, user: UserId, password_hash: &str) -> Result<()> {
    db.set_password_hash(user, password_hash)?;
    db.revoke_tokens_of(user, TokenKind::Session)?;
    Ok(db.revoke_tokens_of(user, TokenKind::Reset)?)
}

/// The account, if this is its password. The attempt is counted before the slow check, so that
/// parallel guesses cannot outrun the limit.
pub fn verify(cx: &Context, email: &str, password: &str) -> Result<Option<User>> {
    let _admitted = cx.app.capacity.admit_password()?;
    let email = normal_email(email);
    let limits = [
        (SIGN_IN_PAIR, format!("{} {email}", cx.client)),
        (SIGN_IN_ACCOUNT, email.clone()),
        (SIGN_IN_ADDRESS, cx.client.clone()),
    ];
    let account = cx.write(|db| {
        limits
            .iter()
            .try_for_each(|(limit, who)| limit.spend(db, who, cx.now))?;
        Ok(db.user_by_email(&email)?)
    })?;
    let Some((user, stored)) = account else {
        // As slow as a real check, so that timing does not tell which addresses have accounts.
        cx.app.capacity.hasher.hash(password)?;
        return Ok(None);
    };
    if !cx.app.capacity.hasher.matches(password, &stored)? {
        return Ok(None);
    }
    cx.write(|db| {
        limits
            .iter()
            .try_for_each(|(limit, who)| limit.refund(db, who, cx))
    })?;
    Ok(Some(user))
}
