//! What site administrators do with accounts.

use serde::Deserialize;

use super::{NewAccount, Secret, User, normal_email, passwords};
use crate::domain::ids::UserId;
use crate::domain::revision::Revision;
use crate::service::{Context, Error, Paged, Paging, Result};
use crate::store::audit::AuditEntry;
use crate::store::tokens::{NewToken, TokenKind};

#[derive(Clone, Copy, Debug, Default, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Roles {
    pub is_admin: bool,
    pub may_create: bool,
}

impl Roles {
    fn given_to(self, user: User) -> (User, String) {
        let role = match self {
            Self { is_admin: true, .. } => "an administrator",
            Self {
                may_create: true, ..
            } => "allowed to create competitions",
            _ => "an ordinary user",
        };
        let detail = format!("Account {} ({}) is {role}", user.id, user.email);
        (
            User {
                is_admin: self.is_admin,
                may_create: self.may_create,
                ..user
            },
            detail,
        )
    }
}

/// Of an account's roles.
pub fn revision(user: &User) -> Revision {
    Revision::of(&roles_of(user))
}

fn roles_of(user: &User) -> serde_json::Value {
    serde_json::json!({"is_admin": user.is_admin, "may_create": user.may_create})
}

pub fn users(cx: &Context, search: &str, paging: Paging) -> Result<Paged<User>> {
    cx.require_admin()?;
    cx.read(|db| Ok(paging.of(db.users(&normal_email(search), paging.window())?)))
}

pub fn add_user(cx: &Context, account: &NewAccount, roles: Roles) -> Result<User> {
    cx.require_admin()?;
    let account = account.check(&cx.app)?;
    cx.write(|db| {
        let (user, detail) = roles.given_to(User {
            is_verified: true,
            ..account.insert(db, cx.now)?
        });
        db.update_user(&user)?;
        cx.audit_site(db, "account.add", &detail)?;
        Ok(user)
    })
}

pub fn set_roles(cx: &Context, id: UserId, roles: Roles) -> Result<User> {
    cx.require_admin()?;
    cx.write(|db| {
        let user = db.user(id)?.ok_or(Error::NotFound("account"))?;
        cx.require_current(&roles_of(&user))?;
        let (user, detail) = roles.given_to(user);
        db.update_user(&user)?;
        if db.admin_count()? == 0 {
            return Err(Error::refused(
                "last-administrator",
                "The site needs an administrator. Appoint another first.",
            ));
        }
        for competition in db.competition_ids()? {
            if !user.is_admin && !db.is_organizer(competition, id)? {
                db.delete_invitations_by(id, competition)?;
            }
        }
        cx.audit_site(db, "account.roles", &detail)?;
        Ok(user)
    })
}

pub fn user_by_email(cx: &Context, email: &str) -> Result<User> {
    cx.require_admin()?;
    cx.read(|db| {
        Ok(db
            .user_by_email(&normal_email(email))?
            .ok_or(Error::NotFound("account"))?
            .0)
    })
}

pub fn set_password(cx: &Context, user: UserId, password: &str) -> Result<()> {
    cx.require_admin()?;
    let password_hash = passwords::checked_hash(&cx.app, "password", password)?;
    cx.write(|db| {
        passwords::replace(db, user, &password_hash)?;
        cx.audit_site(db, "password.set", &format!("For account {user}"))
    })
}

pub fn issue_api_token(cx: &Context, email: &str) -> Result<Secret> {
    let user = user_by_email(cx, email)?;
    cx.write(|db| {
        cx.audit_site(
            db,
            "token.issue",
            &format!("For account {} ({})", user.id, user.email),
        )?;
        let token = NewToken {
            kind: TokenKind::Api,
            user: Some(user.id),
            name: "Issued by an administrator",
            expires_at: None,
        };
        Ok(db.issue_token(token, cx.now)?)
    })
}

pub fn audit_log(cx: &Context, paging: Paging) -> Result<Paged<AuditEntry>> {
    cx.require_admin()?;
    cx.read(|db| Ok(paging.of(db.audit_entries(None, paging.window())?)))
}
