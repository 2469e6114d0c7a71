//! A phase of a Goldboard site, as `submit`, `download` and the Python package reach it.

mod client;
mod sending;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use reqwest::Url;
use serde_json::Value;

use self::client::Api;
pub use self::client::Refusal;
pub use self::sending::Upload;
use super::folders;
use crate::scoring::Limits;
use crate::service::transfer::unpack;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct PhaseArgs {
    /// The address of the phase's leaderboard or submit page
    #[arg(value_name = "PHASE_URL")]
    url: Url,

    /// An API token from your account page
    #[arg(long, env = "GOLDBOARD_TOKEN", hide_env_values = true)]
    token: Option<String>,

    /// Seconds to keep trying while the site cannot be reached
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    retry_for: u64,
}

impl PhaseArgs {
    pub fn phase(&self) -> Result<Phase> {
        let patience = Duration::from_secs(self.retry_for);
        Phase::new(self.url.as_str(), self.token.as_deref(), patience)
    }
}

/// A phase, and the token to reach it with.
pub struct Phase {
    api: Api,
    site: String,
    path: String,
    has_token: bool,
}

impl Phase {
    /// Each call keeps trying for `patience` while the site cannot be reached.
    pub fn new(address: &str, token: Option<&str>, patience: Duration) -> Result<Self> {
        let url = Url::parse(address).ok();
        let segments = url.as_ref().and_then(Url::path_segments);
        let segments = Vec::from_iter(segments.into_iter().flatten());
        let (Some(url), ["c", competition, "t", track, phase, ..]) = (&url, &segments[..]) else {
            bail!(
                "{address} is not a phase's address, which looks like https://HOST/c/COMPETITION/t/TRACK/PHASE"
            );
        };
        let site = url.origin().ascii_serialization();
        Ok(Self {
            api: Api::new(&site, token, patience)?,
            path: format!("/competitions/{competition}/tracks/{track}/phases/{phase}"),
            site,
            has_token: token.is_some(),
        })
    }

    /// Unpacks the starting kit into a new or empty folder, and gives the names at its top.
    pub fn download(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        folders::require_unused(folder)?;
        let kit = tempfile::NamedTempFile::new()?;
        self.api
            .save(&format!("{}/kit.zip", self.path), kit.as_file())?;
        fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        let damaged = unpack(kit.path(), folder, &Limits::default())?;
        ensure!(
            damaged.is_empty(),
            "the kit is damaged: {}",
            damaged.join("; ")
        );
        let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
        let mut paths = entries.collect::<Result<Vec<_>>>()?;
        paths.sort();
        Ok(paths)
    }

    /// Has the site validate a run, which uses no quota.
    pub fn check(&self, run: &Upload) -> Result<Value> {
        self.require_token()?;
        sending::check(&self.api, &self.path, run)
    }

    /// Gives the submission as soon as it is stored.
    pub fn submit(&self, run: &Upload) -> Result<Value> {
        self.require_token()?;
        sending::send(&self.api, &self.path, run)
    }

    /// Gives the submission once it is no longer queued or running, or after `wait_seconds`.
    pub fn submission(&self, id: u64, wait_seconds: u32) -> Result<Value> {
        self.api
            .get(&format!("/submissions/{id}?wait={wait_seconds}"))
    }

    /// The keys of the task's `task.toml`. Null for someone who may not have its starting kit.
    pub fn task_settings(&self) -> anyhow::Result<Value> {
        Ok(self.api.get(&self.path)?["task_settings"].take())
    }

    /// The phase's board, as far as the token's owner may see it.
    pub fn leaderboard(&self) -> Result<Value> {
        self.api.get(&format!("{}/leaderboard", self.path))
    }

    /// The address of a submission's page.
    pub fn page_of(&self, id: u64) -> String {
        format!("{}/submissions/{id}", self.site)
    }

    fn require_token(&self) -> Result<()> {
        ensure!(
            self.has_token,
            "this needs a token: create one at {}/account, and put it in GOLDBOARD_TOKEN",
            self.site
        );
        Ok(())
    }
}
