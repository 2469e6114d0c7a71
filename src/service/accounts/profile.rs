//! One's own name, password, API tokens and account.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Secret, Token, User, passwords, sessions};
use crate::domain::check::Checks;
use crate::domain::ids::TokenId;
use crate::service::people::teams;
use crate::service::{Context, Error, Result};
use crate::store::tokens::{NewToken, TokenKind};

const MAX_TOKENS: usize = 100;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Named {
    pub name: String,
}

impl Named {
    fn checked(&self, noun: &str) -> Result<&str> {
        let mut checks = Checks::default();
        checks.line("name", noun, &self.name, 100);
        checks.finish()?;
        Ok(self.name.trim())
    }
}

#[derive(Serialize, ToSchema)]
pub struct IssuedToken {
    /// Shown this once; the server keeps only its hash.
    pub token: String,
}

pub fn rename(cx: &Context, input: &Named) -> Result<User> {
    let id = cx.signed_in()?.id;
    let name = input.checked("name")?.to_owned();
    cx.write(|db| {
        let old = db.user(id)?.ok_or(Error::Unauthenticated)?;
        cx.require_current(&old)?;
        let user = User { name, ..old };
        db.update_user(&user)?;
        Ok(user)
    })
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MailWishes {
    pub wants_reminders: bool,
}

pub fn set_mail_wishes(cx: &Context, wishes: &MailWishes) -> Result<User> {
    let id = cx.signed_in()?.id;
    cx.write(|db| {
        let user = User {
            wants_reminders: wishes.wants_reminders,
            ..db.user(id)?.ok_or(Error::Unauthenticated)?
        };
        db.update_user(&user)?;
        Ok(user)
    })
}

/// Signs the account out everywhere, and returns a new session for the caller.
pub fn change_password(cx: &Context, current: &str, new: &str) -> Result<Secret> {
    let user = confirm_password(cx, current)?;
    let password_hash = passwords::checked_hash(&cx.app, "new_password", new)?;
    cx.write(|db| {
        passwords::replace(db, user.id, &password_hash)?;
        sessions::start(db, user.id, cx.now)
    })
}

/// Erases the person. Their teams, and the teams' runs and results, remain.
pub fn delete_account(cx: &Context, password: &str) -> Result<()> {
    let user = confirm_password(cx, password)?;
    cx.write(|db| {
        if user.is_admin && db.admin_count()? == 1 {
            let message = "You are the only administrator. Appoint another before you delete your account.";
            return Err(Error::refused("last-administrator", message));
        }
        for competition in db.competition_ids()? {
            if matches!(db.organizers(competition)?.as_slice(), [only] if only.id == user.id) {
                let title = db.competition(competition)?.settings.title;
                let message = format!("You are the only organizer of “{title}”. Invite another, or have an administrator remove you there.");
                return Err(Error::refused("last-organizer", message));
            }
            db.delete_invitations_by(user.id, competition)?;
            if let Some(team) = db
                .registration(competition, user.id)?
                .and_then(|it| it.team_id)
            {
                let competition = db.competition(competition)?;
                teams::remove_member(db, &competition, team, user.id, cx.now)?;
            }
        }
        Ok(db.erase_user(user.id, cx.now)?)
    })
}

fn confirm_password(cx: &Context, password: &str) -> Result<User> {
    passwords::verify(cx, &cx.signed_in()?.email, password)?
        .ok_or_else(|| Error::invalid("password", "That is not your current password"))
}

pub fn tokens(cx: &Context) -> Result<Vec<Token>> {
    let user = cx.signed_in()?;
    cx.read(|db| Ok(db.api_tokens(user.id)?))
}

pub fn create_token(cx: &Context, input: &Named) -> Result<IssuedToken> {
    let user = cx.signed_in()?;
    let token = NewToken {
        kind: TokenKind::Api,
        user: Some(user.id),
        name: input.checked("token’s name")?,
        expires_at: None,
    };
    cx.write(|db| {
        if db.api_tokens(user.id)?.len() >= MAX_TOKENS {
            return Err(Error::refused(
                "too-many-tokens",
                format!("You have {MAX_TOKENS} tokens. Revoke one first."),
            ));
        }
        Ok(IssuedToken {
            token: db.issue_token(token, cx.now)?.0,
        })
    })
}

pub fn revoke_token(cx: &Context, id: TokenId) -> Result<()> {
    let user = cx.signed_in()?;
    cx.write(|db| {
        db.revoke_api_token(user.id, id)?
            .then_some(())
            .ok_or(Error::NotFound("token"))
    })
}
