//! What one process shares among its requests and workers.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context as _;

use super::gate::{Bell, Gate};
use super::gold::Tasks;
use crate::domain::moment::Moment;
use crate::scoring::Limits;
use crate::store::Store;
use crate::store::files::Files;

/// Each hash takes 19 MB.
const PASSWORD_HASHES_AT_ONCE: usize = 4;
const VALIDATIONS_AT_ONCE: usize = 8;

pub struct Config {
    pub data: PathBuf,
    pub database_url: Option<String>,
    /// The site's address in links that leave it, without a final slash. Never taken from a
    /// request, whose sender could then redirect other people's reset links.
    pub public_url: String,
    pub sends_mail: bool,
    pub limits: Limits,
}

pub struct App {
    pub config: Config,
    pub files: Files,
    pub(super) store: Store,
    pub(super) tasks: Tasks,
    pub(super) hashing: Gate,
    pub(super) validating: Gate,
    pub(super) job_queued: Bell,
    pub(super) job_finished: Bell,
}

impl App {
    pub fn open(config: Config) -> anyhow::Result<Arc<Self>> {
        let files = Files::open(&config.data)
            .with_context(|| format!("cannot use {} as the data folder", config.data.display()))?;
        let store = Store::open(&config.data, config.database_url.as_deref())?;
        Ok(Arc::new(Self {
            config,
            files,
            store,
            tasks: Tasks::default(),
            hashing: Gate::new(PASSWORD_HASHES_AT_ONCE),
            validating: Gate::new(VALIDATIONS_AT_ONCE),
            job_queued: Bell::default(),
            job_finished: Bell::default(),
        }))
    }

    pub fn link(&self, path: &str) -> String {
        format!("{}{path}", self.config.public_url)
    }

    pub fn check_health(&self) -> anyhow::Result<()> {
        self.store.read(|db| db.admin_count().map(drop))
    }
}

pub fn clock() -> Moment {
    jiff::Timestamp::now().into()
}
