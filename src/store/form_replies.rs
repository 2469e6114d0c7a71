//! The replies to forms that were sent lately.

use anyhow::Result;
use diesel::prelude::*;

use super::Db;
use super::schema::form_replies;
use crate::domain::timestamp::Timestamp;

impl Db {
    /// `Some(None)` for a form that is being handled.
    pub fn form_reply(&mut self, digest: &str, now: Timestamp) -> Result<Option<Option<String>>> {
        let live = form_replies::table
            .find(digest)
            .filter(form_replies::expires_at.gt(now.0));
        Ok(live.select(form_replies::reply).first(self).optional()?)
    }

    pub fn save_form_reply(
        &mut self,
        digest: &str,
        reply: Option<&str>,
        expires_at: Timestamp,
        now: Timestamp,
    ) -> Result<()> {
        let old = form_replies::digest
            .eq(digest)
            .or(form_replies::expires_at.le(now.0));
        diesel::delete(form_replies::table.filter(old)).execute(self)?;
        let row = (
            form_replies::digest.eq(digest),
            form_replies::reply.eq(reply),
            form_replies::expires_at.eq(expires_at.0),
        );
        diesel::insert_into(form_replies::table)
            .values(row)
            .execute(self)?;
        Ok(())
    }

    pub fn delete_form_reply(&mut self, digest: &str) -> Result<()> {
        diesel::delete(form_replies::table.find(digest)).execute(self)?;
        Ok(())
    }
}
