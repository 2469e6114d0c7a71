//! Operations on one's own account, and administrators' on all.

use actix_web::http::Method;
use serde::Deserialize;
use utoipa::ToSchema;

use super::operation::Operation as Op;
use crate::service::accounts::{admin, identities, profile, resets, verification};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct PasswordChange {
    password: String,
    new_password: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Password {
    password: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Nothing {}

pub fn operations() -> Vec<Op> {
    vec![
        Op::get("/me", "The caller's account", |r| r.cx.signed_in().cloned()),
        Op::send(
            Method::PUT,
            "/me",
            "Change the caller's name",
            |r, input| profile::rename(&r.cx, input),
        ),
        Op::send(
            Method::PUT,
            "/me/password",
            "Change the password and end all sessions",
            |r, input: &PasswordChange| {
                profile::change_password(&r.cx, &input.password, &input.new_password).map(drop)
            },
        ),
        Op::send(
            Method::POST,
            "/me/deletion",
            "Delete the account; teams keep their results",
            |r, input: &Password| profile::delete_account(&r.cx, &input.password),
        ),
        Op::act(
            Method::POST,
            "/me/verification",
            "Mail a new link that verifies the caller's address",
            |r| verification::send_again(&r.cx, None),
        ),
        Op::send(
            Method::PUT,
            "/me/mail",
            "Turn deadline reminders on or off",
            |r, wishes| profile::set_mail_wishes(&r.cx, wishes),
        ),
        Op::act(
            Method::DELETE,
            "/me/identity",
            "Unlink the caller's OpenID identity",
            |r| identities::unlink(&r.cx),
        ),
        Op::list("/me/tokens", "The caller's API tokens", |r, paging| {
            Ok(paging.cut(profile::tokens(&r.cx)?))
        }),
        Op::send(
            Method::POST,
            "/me/tokens",
            "Create an API token",
            |r, input| profile::create_token(&r.cx, input),
        ),
        Op::act(
            Method::DELETE,
            "/me/tokens/{id}",
            "Revoke an API token",
            |r| profile::revoke_token(&r.cx, r.id()?),
        ),
        Op::list("/users", "Accounts (administrators)", |r, paging| {
            admin::users(&r.cx, r.query.raw("search"), paging)
        })
        .query(("search", "Part of an e-mail address.")),
        Op::send(
            Method::PUT,
            "/users/{id}/roles",
            "Set an account's roles (administrators)",
            |r, roles| admin::set_roles(&r.cx, r.id()?, *roles),
        ),
        Op::send(
            Method::POST,
            "/users/{id}/reset-link",
            "Issue a password reset link (administrators)",
            |r, _: &Nothing| resets::issue_by_hand(&r.cx, r.id()?),
        ),
        Op::list(
            "/audit",
            "The site's audit log (administrators)",
            |r, paging| admin::audit_log(&r.cx, paging),
        ),
    ]
}
