//! Sessions, API tokens and single-use links. Only their digests are stored.

use anyhow::{Result, anyhow};
use diesel::prelude::*;

use super::Db;
use super::schema::{tokens, users};
use super::users::User;
use crate::domain::choice::{Choice, choices};
use crate::domain::commitment::sha256_hex;
use crate::domain::ids::{TokenId, UserId};
use crate::domain::timestamp::Timestamp;

choices! {
    TokenKind {
        Session = "session", "Session";
        Api = "api", "API token";
        Reset = "reset", "Password reset link";
        Verification = "verification", "Link that verifies an address";
        Setup = "setup", "Set-up link";
    }
}

/// A token as its holder has it. It has no `Debug`, so that it cannot slip into a log.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Secret(pub String);

impl Secret {
    pub fn generate() -> Result<Self> {
        let mut bytes = [0; 24];
        getrandom::fill(&mut bytes).map_err(|error| anyhow!("no source of randomness: {error}"))?;
        Ok(Self(hex::encode(bytes)))
    }

    pub(super) fn digest(&self) -> String {
        sha256_hex(&self.0)
    }
}

#[derive(Clone, Debug, Queryable, Selectable, serde::Serialize, utoipa::ToSchema)]
#[diesel(table_name = tokens)]
pub struct Token {
    pub id: TokenId,
    pub name: String,
    pub created_at: Timestamp,
}

pub struct NewToken<'a> {
    pub kind: TokenKind,
    pub user: Option<UserId>,
    pub name: &'a str,
    pub expires_at: Option<Timestamp>,
}

impl Db {
    pub fn issue_token(&mut self, token: NewToken, now: Timestamp) -> Result<Secret> {
        let secret = Secret::generate()?;
        let row = (
            tokens::kind.eq(token.kind.word()),
            tokens::digest.eq(secret.digest()),
            tokens::user_id.eq(token.user.map(|id| id.0)),
            tokens::name.eq(token.name),
            tokens::created_at.eq(now.0),
            tokens::expires_at.eq(token.expires_at.map(|at| at.0)),
        );
        diesel::delete(tokens::table.filter(tokens::expires_at.le(now.0))).execute(self)?;
        diesel::insert_into(tokens::table)
            .values(row)
            .execute(self)?;
        Ok(secret)
    }

    /// `None` for an unknown or expired token, and otherwise its holder, if it has one.
    pub fn token_holder(
        &mut self,
        kind: TokenKind,
        secret: &Secret,
        now: Timestamp,
    ) -> Result<Option<Option<User>>> {
        Ok(tokens::table
            .left_join(users::table)
            .filter(tokens::digest.eq(secret.digest()))
            .filter(tokens::kind.eq(kind.word()))
            .filter(
                tokens::expires_at
                    .is_null()
                    .or(tokens::expires_at.gt(now.0)),
            )
            .select(Option::<User>::as_select())
            .first(self)
            .optional()?)
    }

    pub fn api_tokens(&mut self, user: UserId) -> Result<Vec<Token>> {
        let own = tokens::table
            .filter(tokens::user_id.eq(user.0))
            .filter(tokens::kind.eq(TokenKind::Api.word()));
        Ok(own
            .order(tokens::id)
            .select(Token::as_select())
            .load(self)?)
    }

    pub fn revoke_secret(&mut self, secret: &Secret) -> Result<()> {
        diesel::delete(tokens::table.filter(tokens::digest.eq(secret.digest()))).execute(self)?;
        Ok(())
    }

    /// Whether `user` had that token.
    pub fn revoke_api_token(&mut self, user: UserId, id: TokenId) -> Result<bool> {
        let own = tokens::table.find(id.0).filter(tokens::user_id.eq(user.0));
        Ok(diesel::delete(own.filter(tokens::kind.eq(TokenKind::Api.word()))).execute(self)? > 0)
    }

    pub fn revoke_tokens_of(&mut self, user: UserId, kind: TokenKind) -> Result<()> {
        let own = tokens::table.filter(tokens::user_id.eq(user.0));
        diesel::delete(own.filter(tokens::kind.eq(kind.word()))).execute(self)?;
        Ok(())
    }

    pub fn revoke_setup_links(&mut self) -> Result<()> {
        diesel::delete(tokens::table.filter(tokens::kind.eq(TokenKind::Setup.word())))
            .execute(self)?;
        Ok(())
    }
}
