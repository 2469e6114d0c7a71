//! The models that judge generated text: an entailment model that runs in this process, and chat
//! models behind Ollama or an OpenAI-compatible endpoint.
//!
//! Programs should use `goldboard::judge`, which has the part of this crate that stays stable.

mod cache;
mod chat;
mod config;
mod entailment;
pub mod http;
mod queue;
pub mod tls;

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

pub use cache::FileCache;
pub use config::Entry;
use goldboard_scoring::judging::{DEFAULT_JUDGE, Identity, Judge, JudgeKind, JudgeSource};
use goldboard_scoring::{JudgeError, Judging, printable};
use serde::Serialize;

/// The judges that an operator offers, by name. `embedded` is always among them.
///
/// No model is fetched, loaded or called before its first question. Clones share loaded models.
#[derive(Clone)]
pub struct Judges(BTreeMap<String, Offered>);

#[derive(Clone)]
enum Offered {
    Entailment(Arc<entailment::Entailment>),
    Chat {
        judge: Arc<chat::ChatJudge>,
        leaves_machine: bool,
    },
}

/// What an organizer may know of a judge.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct JudgeInfo {
    pub name: String,
    pub model: String,
    pub kind: JudgeKind,
    /// Whether references and outputs are sent to another machine.
    pub leaves_machine: bool,
}

impl Judges {
    /// Those that a `judges.toml` describes.
    ///
    /// # Errors
    /// If the file cannot be read, or describes a judge that cannot be.
    pub fn from_file(path: &Path) -> Result<Self, JudgeError> {
        let folder = path.parent().unwrap_or(Path::new("."));
        let in_file = |message| JudgeError::Unusable(format!("{}: {message}", path.display()));
        let mut judges = Self::default();
        for (name, entry) in config::read(path).map_err(in_file)? {
            judges.add(&name, entry, folder).map_err(in_file)?;
        }
        Ok(judges)
    }

    /// With no budget, and a cache that lasts as long as it does.
    pub fn judging(&self) -> Judging {
        Judging::new(Arc::new(self.clone()))
    }

    /// Paths in `entry` are relative to `folder`.
    pub fn add(&mut self, name: &str, entry: Entry, folder: &Path) -> Result<(), String> {
        let offered = entry.open(folder);
        let offered = offered.map_err(|message| format!("[{}] {message}", printable(name)))?;
        self.0.insert(name.to_owned(), offered);
        Ok(())
    }

    /// Refuses a judge that is said to be on this machine, and that its server relays to another.
    pub fn confirm_place(&self, name: &str) -> Result<(), JudgeError> {
        match self.0.get(name) {
            Some(Offered::Chat { judge, .. }) => judge.known_relay().map_or(Ok(()), Err),
            _ => Ok(()),
        }
    }

    /// What a judge is now, if it is the model that an earlier version read in another way.
    pub fn successor(&self, name: &str, earlier: &Identity) -> Option<Identity> {
        match self.0.get(name)? {
            Offered::Entailment(judge) => judge.succeeding(earlier),
            Offered::Chat { .. } => None,
        }
    }

    /// [`Self::list`], after asking each local Ollama where its model runs.
    pub fn list_confirmed(&self) -> Vec<JudgeInfo> {
        let mut judges = self.list();
        for judge in &mut judges {
            judge.leaves_machine |= self.confirm_place(&judge.name).is_err();
        }
        judges
    }

    /// Sorted by name.
    pub fn list(&self) -> Vec<JudgeInfo> {
        let info = |(name, offered): (&String, &Offered)| {
            let (model, kind, leaves_machine) = match offered {
                Offered::Entailment(judge) => (judge.model(), JudgeKind::Entailment, false),
                Offered::Chat {
                    judge,
                    leaves_machine,
                } => (&*judge.identity().model, JudgeKind::Chat, *leaves_machine),
            };
            JudgeInfo {
                name: name.clone(),
                model: model.to_owned(),
                kind,
                leaves_machine,
            }
        };
        self.0.iter().map(info).collect()
    }
}

impl Default for Judges {
    fn default() -> Self {
        let embedded = Offered::Entailment(Arc::default());
        Self([(DEFAULT_JUDGE.to_owned(), embedded)].into())
    }
}

impl JudgeSource for Judges {
    fn named(&self, name: &str) -> Result<Arc<dyn Judge>, JudgeError> {
        let offered = self.0.get(name).ok_or_else(|| {
            let names: Vec<_> = self.0.keys().map(String::as_str).collect();
            JudgeError::Unusable(printable(&format!(
                "there is none named \"{name}\". Choose among {}, or describe it in the file that --judges names",
                names.join(", ")
            )))
        })?;
        match offered {
            Offered::Entailment(judge) => Ok(judge.pinned()?),
            Offered::Chat { judge, .. } => Ok(judge.clone()),
        }
    }
}

impl fmt::Debug for Judges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.list()).finish()
    }
}
