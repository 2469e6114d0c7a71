//! Accounts: getting in, looking after one's own, and the administrators' say over all of them.

pub mod admin;
pub(super) mod hashing;
pub mod identities;
mod passwords;
pub mod profile;
pub mod provider;
pub mod resets;
pub mod sessions;
pub mod verification;

pub use passwords::MIN_PASSWORD_CHARS;

use super::{Error, Result};
use crate::domain::check::Checks;
use crate::domain::timestamp::Timestamp;
use crate::store::Db;
pub use crate::store::tokens::{Secret, Token};
pub use crate::store::users::User;

pub struct NewAccount {
    pub email: String,
    pub name: String,
    pub password: String,
}

/// An account that has passed its checks and is ready to be stored.
struct CheckedAccount {
    email: String,
    name: String,
    password_hash: String,
}

impl NewAccount {
    fn check(&self, app: &super::App) -> Result<CheckedAccount> {
        let email = normal_email(&self.email);
        let mut checks = Checks::default();
        checks.line("name", "name", &self.name, 100);
        checks.email("email", &email);
        passwords::check(&mut checks, "password", &self.password);
        checks.finish()?;
        Ok(CheckedAccount {
            email,
            name: self.name.trim().to_owned(),
            password_hash: passwords::hash(app, &self.password)?,
        })
    }
}

impl CheckedAccount {
    fn insert(&self, db: &mut Db, now: Timestamp) -> Result<User> {
        if db.user_by_email(&self.email)?.is_some() {
            return Err(Error::invalid(
                "email",
                "An account with this address exists. Sign in to it instead",
            ));
        }
        Ok(db.insert_user(&self.email, &self.name, &self.password_hash, now)?)
    }
}

pub(super) fn normal_email(typed: &str) -> String {
    typed.trim().replace('\0', "\u{fffd}").to_lowercase()
}
