//! Site administration.

use askama::Template;

use crate::service::accounts::User;
use crate::service::accounts::admin::{self, Roles};
use crate::service::accounts::resets::{self, ResetLink};
use crate::service::competitions::dashboard::AuditEntry;
use crate::service::{Paged, Result};
use crate::web::http::{Reply, Request, Route};
use crate::web::view::Page;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/admin", users),
        Route::form("/admin/users/{id}/roles", set_roles, users),
        Route::form("/admin/users/{id}/reset-link", issue_reset, users),
        Route::get("/admin/audit", audit),
    ]
}

#[derive(Template)]
#[template(path = "site/users.html")]
struct Users {
    page: Page,
    users: Paged<User>,
}

#[derive(Template)]
#[template(path = "site/audit.html")]
struct Audit {
    page: Page,
    entries: Paged<AuditEntry>,
}

fn users(r: &mut Request) -> Result<Reply> {
    Reply::page(Users {
        page: Page::new(r, "admin/users"),
        users: admin::users(&r.cx, r.query.raw("search"), r.paging()?)?,
    })
}

fn set_roles(r: &mut Request) -> Result<Reply> {
    let role = r.form.raw("role");
    let user = admin::set_roles(
        &r.cx,
        r.id()?,
        Roles {
            is_admin: role == "admin",
            may_create: role == "creator",
        },
    )?;
    let still_admin = user.is_admin || user.id != r.cx.signed_in()?.id;
    Reply::done(
        if still_admin { "/admin" } else { "/" },
        format!("The role of {} is saved.", user.email),
    )
}

fn issue_reset(r: &mut Request) -> Result<Reply> {
    let ResetLink {
        email,
        link,
        expires_at,
    } = resets::issue_by_hand(&r.cx, r.id()?)?;
    let about = format!(
        "Whoever holds it can take over the account. It works once, until {}.",
        expires_at.utc()
    );
    Reply::done_with_secret(
        "/admin",
        format!("Pass this link on to {email}"),
        link,
        about,
    )
}

fn audit(r: &mut Request) -> Result<Reply> {
    Reply::page(Audit {
        page: Page::new(r, "admin/audit"),
        entries: admin::audit_log(&r.cx, r.paging()?)?,
    })
}
