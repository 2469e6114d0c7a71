//! Accounts.

use anyhow::Result;
use diesel::prelude::*;

use super::columns::returned;
use super::schema::{organizers, registrations, tokens, users};
use super::{Counted, Db, Window};
use crate::domain::ids::UserId;
use crate::domain::timestamp::Timestamp;

#[derive(Clone, Debug, Queryable, Selectable, serde::Serialize, utoipa::ToSchema)]
#[diesel(table_name = users)]
pub struct User {
    pub id: UserId,
    pub email: String,
    pub name: String,
    pub is_admin: bool,
    /// An administrator has allowed this person to create competitions.
    pub may_create: bool,
    pub created_at: Timestamp,
    /// The person has opened a link that was mailed to them, or an administrator made the account.
    pub is_verified: bool,
    /// Whether deadline reminders are mailed.
    pub wants_reminders: bool,
}

impl Db {
    pub fn insert_user(
        &mut self,
        email: &str,
        name: &str,
        password_hash: &str,
        now: Timestamp,
    ) -> Result<User> {
        let row = (
            users::email.eq(email),
            users::name.eq(name),
            users::password_hash.eq(password_hash),
            users::is_admin.eq(false),
            users::may_create.eq(false),
            users::created_at.eq(now.0),
        );
        Ok(diesel::insert_into(users::table)
            .values(row)
            .returning(returned::<User>())
            .get_result(self)?)
    }

    pub fn user(&mut self, id: UserId) -> Result<Option<User>> {
        let living = users::table.find(id.0).filter(users::deleted_at.is_null());
        Ok(living.select(User::as_select()).first(self).optional()?)
    }

    /// The account and its password hash.
    pub fn user_by_email(&mut self, email: &str) -> Result<Option<(User, String)>> {
        let living = users::table
            .filter(users::email.eq(email))
            .filter(users::deleted_at.is_null());
        Ok(living
            .select((User::as_select(), users::password_hash))
            .first(self)
            .optional()?)
    }

    /// Accounts whose address contains `part`.
    pub fn users(&mut self, part: &str, window: Window) -> Result<Counted<User>> {
        let literal = part
            .replace('!', "!!")
            .replace('%', "!%")
            .replace('_', "!_");
        let matching = users::table
            .filter(users::deleted_at.is_null())
            .filter(users::email.like(format!("%{literal}%")).escape('!'));
        let total = matching.clone().count().get_result(self)?;
        let page = matching
            .order(users::email)
            .limit(window.limit)
            .offset(window.offset);
        Ok((page.select(User::as_select()).load(self)?, total))
    }

    pub fn admin_count(&mut self) -> Result<i64> {
        Ok(users::table
            .filter(users::is_admin.eq(true))
            .count()
            .get_result(self)?)
    }

    pub fn update_user(&mut self, user: &User) -> Result<()> {
        let row = (
            users::name.eq(&user.name),
            users::is_admin.eq(user.is_admin),
            users::may_create.eq(user.may_create),
            users::is_verified.eq(user.is_verified),
            users::wants_reminders.eq(user.wants_reminders),
        );
        diesel::update(users::table.find(user.id.0))
            .set(row)
            .execute(self)?;
        Ok(())
    }

    pub fn set_password_hash(&mut self, id: UserId, password_hash: &str) -> Result<()> {
        diesel::update(users::table.find(id.0))
            .set(users::password_hash.eq(password_hash))
            .execute(self)?;
        Ok(())
    }

    /// Removes everything personal. The row stays, since submissions and the audit log refer to it.
    pub fn erase_user(&mut self, id: UserId, now: Timestamp) -> Result<()> {
        diesel::delete(tokens::table.filter(tokens::user_id.eq(id.0))).execute(self)?;
        self.unlink_identities(id)?;
        diesel::delete(organizers::table.filter(organizers::user_id.eq(id.0))).execute(self)?;
        diesel::delete(registrations::table.filter(registrations::user_id.eq(id.0)))
            .execute(self)?;
        let blank = (
            users::email.eq(format!("deleted account {id}")),
            users::name.eq("Deleted account"),
            users::password_hash.eq(""),
            users::is_admin.eq(false),
            users::may_create.eq(false),
            users::deleted_at.eq(now.0),
        );
        diesel::update(users::table.find(id.0))
            .set(blank)
            .execute(self)?;
        Ok(())
    }
}
