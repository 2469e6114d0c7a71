//! One's own account.

use askama::Template;

use crate::domain::revision::Revision;
use crate::service::Result;
use crate::service::accounts::profile::{self, MailWishes, Named};
use crate::service::accounts::{Token, User, identities};
use crate::web::http::{Change, Reply, Request, Route};
use crate::web::view::Page;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/account", show),
        Route::form("/account", rename, show),
        Route::form("/account/mail", set_mail_wishes, show),
        Route::form("/account/password", change_password, show),
        Route::form("/account/tokens", create_token, show),
        Route::form("/account/tokens/{id}/revoke", revoke_token, show),
        Route::form("/account/delete", delete, show),
    ]
}

#[derive(Template)]
#[template(path = "account/account.html")]
struct Account<'a> {
    page: Page,
    user: &'a User,
    tokens: Vec<Token>,
    revision: Revision,
    /// The name that the OpenID provider has for this person.
    identity: Option<String>,
}

pub(super) fn show(r: &mut Request) -> Result<Reply> {
    Reply::page(Account {
        page: Page::new(r, "account"),
        user: r.cx.signed_in()?,
        tokens: profile::tokens(&r.cx)?,
        identity: identities::own(&r.cx)?,
        revision: Revision::of(r.cx.signed_in()?).only("name"),
    })
}

fn rename(r: &mut Request) -> Result<Reply> {
    profile::rename(
        &r.cx,
        &Named {
            name: r.form.text("name"),
        },
    )?;
    Reply::done("/account", "Your name is saved.")
}

fn set_mail_wishes(r: &mut Request) -> Result<Reply> {
    let wants_reminders = r.form.flag("wants_reminders");
    profile::set_mail_wishes(&r.cx, &MailWishes { wants_reminders })?;
    Reply::done(
        "/account",
        if wants_reminders {
            "Reminders are on."
        } else {
            "Reminders are off."
        },
    )
}

fn change_password(r: &mut Request) -> Result<Reply> {
    let session =
        profile::change_password(&r.cx, r.form.raw("password"), r.form.raw("new_password"))?;
    Ok(Reply::done(
        "/account",
        "Your password is changed, and you are signed out everywhere else.",
    )?
    .change(Change::Session(Some(session))))
}

fn create_token(r: &mut Request) -> Result<Reply> {
    let issued = profile::create_token(
        &r.cx,
        &Named {
            name: r.form.text("name"),
        },
    )?;
    let about = "It is not shown again. Put it in GOLDBOARD_TOKEN for “goldboard submit”, or send it as “Authorization: Bearer …”.";
    Reply::done_with_secret("/account", "Copy your new token now", issued.token, about)
}

fn revoke_token(r: &mut Request) -> Result<Reply> {
    profile::revoke_token(&r.cx, r.id()?)?;
    Reply::done("/account", "The token is revoked.")
}

fn delete(r: &mut Request) -> Result<Reply> {
    profile::delete_account(&r.cx, r.form.raw("password"))?;
    Ok(Reply::done("/", "Your account is deleted.")?.change(Change::Session(None)))
}
