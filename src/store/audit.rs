//! The audit log. Triggers in the database refuse every change to an entry.

use anyhow::Result;
use diesel::prelude::*;

use super::schema::{audit_entries, users};
use super::{Counted, Db, Window};
use crate::domain::ids::{CompetitionId, UserId};
use crate::domain::timestamp::Timestamp;

#[derive(Clone, Debug, Queryable, serde::Serialize, utoipa::ToSchema)]
pub struct AuditEntry {
    pub at: Timestamp,
    /// The account's address; null for the command line and the server itself.
    pub actor: Option<String>,
    pub action: String,
    pub detail: String,
}

impl Db {
    /// The details of a competition's entries for one action, oldest first.
    pub fn audit_details(
        &mut self,
        competition: CompetitionId,
        action: &str,
        since: Timestamp,
    ) -> Result<Vec<String>> {
        Ok(audit_entries::table
            .filter(audit_entries::competition_id.eq(competition.0))
            .filter(audit_entries::action.eq(action))
            .filter(audit_entries::at.ge(since.0))
            .order(audit_entries::id)
            .select(audit_entries::detail)
            .load(self)?)
    }

    /// An entry without a competition belongs to the site's log.
    pub fn audit(
        &mut self,
        competition: Option<CompetitionId>,
        actor: Option<UserId>,
        action: &str,
        detail: &str,
        now: Timestamp,
    ) -> Result<()> {
        let row = (
            audit_entries::competition_id.eq(competition.map(|id| id.0)),
            audit_entries::user_id.eq(actor.map(|id| id.0)),
            audit_entries::action.eq(action),
            audit_entries::detail.eq(detail),
            audit_entries::at.eq(now.0),
        );
        diesel::insert_into(audit_entries::table)
            .values(row)
            .execute(self)?;
        Ok(())
    }

    /// Newest first.
    pub fn audit_entries(
        &mut self,
        competition: Option<CompetitionId>,
        window: Window,
    ) -> Result<Counted<AuditEntry>> {
        let of_site = audit_entries::competition_id
            .is_null()
            .and(competition.is_none().into_sql::<diesel::sql_types::Bool>());
        let in_log = audit_entries::competition_id
            .eq(competition.map(|id| id.0))
            .or(of_site);
        let total = audit_entries::table
            .filter(in_log)
            .count()
            .get_result(self)?;
        let entries = audit_entries::table
            .left_join(users::table)
            .filter(in_log)
            .order(audit_entries::id.desc())
            .limit(window.limit)
            .offset(window.offset)
            .select((
                audit_entries::at,
                users::email.nullable(),
                audit_entries::action,
                audit_entries::detail,
            ))
            .load(self)?;
        Ok((entries, total))
    }
}
