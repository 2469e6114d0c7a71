//! Who is asking and when, and the transactions that use cases run in.

use std::sync::Arc;

use super::access::{Access, Preview};
use super::{App, Error, Result, clock};
use crate::domain::revision::Revision;
use crate::domain::timestamp::Timestamp;
use crate::store::Db;
use crate::store::users::User;

#[derive(Clone)]
pub struct Context {
    pub app: Arc<App>,
    pub user: Option<User>,
    /// Someone at the server's command line, who needs no account.
    pub operator: bool,
    pub preview: Option<Preview>,
    /// The state that the caller's change was made from, if they named one.
    pub revision: Option<Revision>,
    /// For a request with a body, when the last of it arrived.
    pub now: Timestamp,
    /// The caller's network address, for rate limits.
    pub client: String,
    /// Whether the caller has closed their connection.
    pub has_hung_up: Arc<dyn Fn() -> bool + Send + Sync>,
}

impl Context {
    pub fn anonymous(app: Arc<App>, client: String) -> Self {
        Self {
            app,
            user: None,
            operator: false,
            preview: None,
            revision: None,
            now: clock(),
            client,
            has_hung_up: Arc::new(|| false),
        }
    }

    pub fn operator(app: Arc<App>) -> Self {
        Self {
            operator: true,
            ..Self::anonymous(app, String::new())
        }
    }

    pub fn signed_in(&self) -> Result<&User> {
        self.user.as_ref().ok_or(Error::Unauthenticated)
    }

    pub fn is_admin(&self) -> bool {
        self.operator || self.user.as_ref().is_some_and(|user| user.is_admin)
    }

    pub fn require_admin(&self) -> Result<()> {
        self.require(self.is_admin(), "Only a site administrator can do this.")
    }

    pub fn require_creator(&self) -> Result<()> {
        let allowed = self.is_admin() || self.user.as_ref().is_some_and(|user| user.may_create);
        self.require(
            allowed,
            "Ask a site administrator to let you create competitions.",
        )
    }

    pub fn require_organizer(&self, competition: &str) -> Result<()> {
        self.inspect(competition, |_, _| Ok(()))
    }

    /// Refuses a change that was made from another `state` than this one. Call it in the
    /// transaction that makes the change.
    pub(super) fn require_current(&self, state: &impl serde::Serialize) -> Result<()> {
        match self
            .revision
            .as_ref()
            .map(|revision| revision.changes_in(state))
        {
            Some(changes) if !changes.is_empty() => Err(Error::Stale(changes)),
            _ => Ok(()),
        }
    }

    fn require(&self, allowed: bool, otherwise: &str) -> Result<()> {
        if allowed {
            return Ok(());
        }
        self.signed_in()?;
        Err(Error::forbidden(otherwise))
    }

    pub(super) fn read<T>(&self, work: impl FnOnce(&mut Db) -> Result<T>) -> Result<T> {
        self.app.store.read(work)
    }

    pub(super) fn write<T>(&self, work: impl FnOnce(&mut Db) -> Result<T>) -> Result<T> {
        let done = self.app.store.write(work)?;
        self.app.job_queued.notify();
        Ok(done)
    }

    /// Reads a competition as anyone who can see it.
    pub(super) fn visit<T>(
        &self,
        slug: &str,
        work: impl FnOnce(&mut Db, &Access) -> Result<T>,
    ) -> Result<T> {
        self.read(|db| {
            let access = Access::to(db, self, slug)?;
            work(db, &access)
        })
    }

    /// Changes something in a competition as a signed-in person.
    pub(super) fn act<T>(
        &self,
        slug: &str,
        work: impl FnOnce(&mut Db, &Access) -> Result<T>,
    ) -> Result<T> {
        self.signed_in()?;
        self.write(|db| {
            let access = Access::to(db, self, slug)?;
            access.require_real()?;
            work(db, &access)
        })
    }

    /// Reads a competition as one of its organizers.
    pub(super) fn inspect<T>(
        &self,
        slug: &str,
        work: impl FnOnce(&mut Db, &Access) -> Result<T>,
    ) -> Result<T> {
        self.read(|db| {
            let access = self.organizer_access(db, slug)?;
            work(db, &access)
        })
    }

    /// Acts as an organizer. `work` returns its result and the detail for the audit log, so an
    /// organizer's action cannot be written without its entry.
    pub(super) fn manage<T>(
        &self,
        slug: &str,
        action: &str,
        work: impl FnOnce(&mut Db, &Access) -> Result<(T, String)>,
    ) -> Result<T> {
        self.write(|db| {
            let access = self.organizer_access(db, slug)?;
            let (done, detail) = work(db, &access)?;
            access.audit(db, action, &detail)?;
            Ok(done)
        })
    }

    pub(super) fn audit_site(&self, db: &mut Db, action: &str, detail: &str) -> Result<()> {
        Ok(db.audit(
            None,
            self.user.as_ref().map(|user| user.id),
            action,
            detail,
            self.now,
        )?)
    }

    fn organizer_access(&self, db: &mut Db, slug: &str) -> Result<Access> {
        // The management pages stay open while an organizer previews the others.
        let access = Access::to(
            db,
            &Self {
                preview: None,
                ..self.clone()
            },
            slug,
        )?;
        self.require(
            access.organizer,
            "Only this competition’s organizers can do this.",
        )?;
        Ok(access)
    }
}
