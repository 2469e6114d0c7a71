//! Getting in and out: set-up, sign-up, sign-in and password resets.

use askama::Template;

use crate::service::Result;
use crate::service::accounts::{NewAccount, Secret, resets, sessions};
use crate::web::http::{Change, Reply, Request, Route};
use crate::web::view::Page;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/setup/{secret}", setup_page),
        Route::form("/setup/{secret}", set_up, setup_page),
        Route::get("/signup", sign_up_page),
        Route::form("/signup", sign_up, sign_up_page),
        Route::get("/signin", sign_in_page),
        Route::form("/signin", sign_in, sign_in_page),
        Route::form("/signout", sign_out, sign_in_page),
        Route::get("/forgot", forgot_page),
        Route::form("/forgot", request_reset, forgot_page),
        Route::get("/reset/{secret}", reset_page),
        Route::form("/reset/{secret}", reset, reset_page),
    ]
}

#[derive(Template)]
#[template(path = "account/sign_up.html")]
struct SignUp<'a> {
    page: Page,
    action: &'a str,
    next: &'a str,
    is_setup: bool,
}

#[derive(Template)]
#[template(path = "account/sign_in.html")]
struct SignIn<'a> {
    page: Page,
    next: &'a str,
}

#[derive(Template)]
#[template(path = "account/forgot.html")]
struct Forgot {
    page: Page,
}

#[derive(Template)]
#[template(path = "account/reset.html")]
struct Reset<'a> {
    page: Page,
    action: &'a str,
    email: String,
}

fn next(r: &Request) -> String {
    r.way_back().unwrap_or_else(|| "/".to_owned())
}

fn account(r: &Request) -> NewAccount {
    NewAccount {
        email: r.form.text("email"),
        name: r.form.text("name"),
        password: r.form.raw("password").to_owned(),
    }
}

/// The cookie is replaced, so one that was planted before sign-in is worth nothing.
pub(super) fn enter(r: &Request, reply: Reply, session: Secret) -> Result<Reply> {
    sessions::sign_out(&r.cx, &r.session)?;
    Ok(reply
        .change(Change::Session(Some(session)))
        .change(Change::Preview(None)))
}

fn setup_page(r: &mut Request) -> Result<Reply> {
    sessions::check_setup_link(&r.cx, &r.secret())?;
    Reply::page(SignUp {
        page: Page::new(r, ""),
        action: &r.path,
        next: "/",
        is_setup: true,
    })
}

fn set_up(r: &mut Request) -> Result<Reply> {
    let session = sessions::set_up(&r.cx, &r.secret(), &account(r))?;
    enter(
        r,
        Reply::done("/", "The site is set up, and you are its administrator.")?,
        session,
    )
}

fn sign_up_page(r: &mut Request) -> Result<Reply> {
    Reply::page(SignUp {
        page: Page::new(r, "signup"),
        action: "/signup",
        next: &next(r),
        is_setup: false,
    })
}

fn sign_up(r: &mut Request) -> Result<Reply> {
    let session = sessions::sign_up(&r.cx, &account(r), r.competition_to_return_to())?;
    enter(r, Reply::done(next(r), "Your account is ready.")?, session)
}

pub(super) fn sign_in_page(r: &mut Request) -> Result<Reply> {
    Reply::page(SignIn {
        page: Page::new(r, "signin"),
        next: &next(r),
    })
}

fn sign_in(r: &mut Request) -> Result<Reply> {
    let session = sessions::sign_in(&r.cx, r.form.raw("email"), r.form.raw("password"))?;
    enter(r, Reply::redirect(next(r)), session)
}

fn sign_out(r: &mut Request) -> Result<Reply> {
    sessions::sign_out(&r.cx, &r.session)?;
    Ok(Reply::done("/", "You are signed out.")?
        .change(Change::Session(None))
        .change(Change::Preview(None)))
}

fn forgot_page(r: &mut Request) -> Result<Reply> {
    Reply::page(Forgot {
        page: Page::new(r, ""),
    })
}

fn request_reset(r: &mut Request) -> Result<Reply> {
    resets::request(&r.cx, r.form.raw("email"))?;
    Reply::done(
        "/signin",
        "If that address has an account, a reset link is on its way.",
    )
}

fn reset_page(r: &mut Request) -> Result<Reply> {
    Reply::page(Reset {
        page: Page::new(r, ""),
        action: &r.path,
        email: resets::account_of(&r.cx, &r.secret())?.email,
    })
}

fn reset(r: &mut Request) -> Result<Reply> {
    resets::reset(&r.cx, &r.secret(), r.form.raw("password"))?;
    Reply::done("/signin", "Your password is changed. Sign in with it.")
}
