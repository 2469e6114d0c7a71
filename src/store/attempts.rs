//! Recent attempts at rate-limited actions, kept in the database so that restarts forget none.

use anyhow::Result;
use diesel::prelude::*;

use super::Db;
use super::schema::attempts;
use crate::domain::timestamp::Timestamp;

impl Db {
    /// When each attempt that still counts in `bucket` stops counting, soonest first.
    pub fn attempts(&mut self, bucket: &str, now: Timestamp) -> Result<Vec<Timestamp>> {
        let live = attempts::table
            .filter(attempts::bucket.eq(bucket))
            .filter(attempts::expires_at.gt(now.0));
        Ok(live
            .order(attempts::expires_at)
            .select(attempts::expires_at)
            .load(self)?)
    }

    pub fn record_attempt(
        &mut self,
        bucket: &str,
        expires_at: Timestamp,
        now: Timestamp,
    ) -> Result<()> {
        diesel::delete(attempts::table.filter(attempts::expires_at.le(now.0))).execute(self)?;
        let row = (
            attempts::bucket.eq(bucket),
            attempts::expires_at.eq(expires_at.0),
        );
        diesel::insert_into(attempts::table)
            .values(row)
            .execute(self)?;
        Ok(())
    }

    pub fn forget_attempt(&mut self, bucket: &str, expires_at: Timestamp) -> Result<()> {
        let attempt = attempts::bucket
            .eq(bucket)
            .and(attempts::expires_at.eq(expires_at.0));
        diesel::delete(attempts::table.filter(attempt)).execute(self)?;
        Ok(())
    }
}
