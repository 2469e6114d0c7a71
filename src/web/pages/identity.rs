//! Showing who one is: verifying an address, and the site's OpenID provider.

use askama::Template;

use super::{account, sign_in};
use crate::service::Result;
use crate::service::accounts::{identities, verification};
use crate::web::http::{Change, Reply, Request, Route};
use crate::web::view::Page;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/verify/{secret}", open_link),
        Route::form("/verify/{secret}", verify, confirmation),
        Route::form("/account/verification", send_again, account::show),
        // These are links, since the content security policy lets no form lead to another site.
        Route::get("/signin/oidc", begin_sign_in).on_page(starting_page),
        Route::get("/signin/oidc/link", begin_link).on_page(starting_page),
        Route::get(identities::RETURN_PATH, finish).on_page(starting_page),
        Route::form("/account/identity/unlink", unlink, account::show),
    ]
}

#[derive(Template)]
#[template(path = "account/verify.html")]
struct Verify<'a> {
    page: Page,
    action: &'a str,
    email: String,
}

/// Mail scanners open links too, so anyone but the account's holder must press a button.
fn open_link(r: &mut Request) -> Result<Reply> {
    let holder = verification::account_of(&r.cx, &r.secret())?;
    match r.cx.user.as_ref().is_some_and(|user| user.id == holder.id) {
        true => verify(r),
        false => confirmation(r),
    }
}

fn confirmation(r: &mut Request) -> Result<Reply> {
    let email = verification::account_of(&r.cx, &r.secret())?.email;
    Reply::page(Verify {
        page: Page::new(r, ""),
        action: &r.path,
        email,
    })
}

fn verify(r: &mut Request) -> Result<Reply> {
    verification::verify(&r.cx, &r.secret())?;
    Reply::done(
        r.way_back()
            .unwrap_or_else(|| if r.cx.user.is_some() { "/" } else { "/signin" }.to_owned()),
        "Your address is verified.",
    )
}

fn send_again(r: &mut Request) -> Result<Reply> {
    verification::send_again(&r.cx, r.competition_to_return_to())?;
    Reply::done(
        r.way_back().unwrap_or_else(|| "/account".to_owned()),
        "A new link is on its way.",
    )
}

fn starting_page(r: &mut Request) -> Result<Reply> {
    match r.cx.user {
        Some(_) => account::show(r),
        None => sign_in::sign_in_page(r),
    }
}

fn begin_sign_in(r: &mut Request) -> Result<Reply> {
    let address = identities::begin(
        &r.cx,
        &r.session,
        false,
        r.way_back().unwrap_or_else(|| "/".to_owned()),
    )?;
    // The way back is tied to the cookie, which a browser that comes straight here has yet to get.
    Ok(Reply::redirect(address).change(Change::Session(Some(r.session.clone()))))
}

fn begin_link(r: &mut Request) -> Result<Reply> {
    r.cx.signed_in()?;
    r.check_link_token()?;
    let next = r.way_back().unwrap_or_else(|| "/account".to_owned());
    Ok(Reply::redirect(identities::begin(
        &r.cx, &r.session, true, next,
    )?))
}

fn finish(r: &mut Request) -> Result<Reply> {
    let outcome = identities::finish(&r.cx, &r.session, r.query.raw("state"), r.query.raw("code"))?;
    match outcome.session {
        Some(session) => sign_in::enter(r, Reply::redirect(outcome.next), session),
        None => Reply::done(
            outcome.next,
            "Your identity is linked, and you can sign in with it.",
        ),
    }
}

fn unlink(r: &mut Request) -> Result<Reply> {
    identities::unlink(&r.cx)?;
    Reply::done("/account", "Your identity is no longer linked.")
}
