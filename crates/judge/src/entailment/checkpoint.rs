//! Where a model's files come from.

use std::fs::File;
use std::io;
use std::path::PathBuf;

use goldboard_scoring::JudgeError;
use sha2::{Digest, Sha256};

use crate::entailment::hub::{Hub, copy_through, is_hash};

const DEFAULT_MODEL: &str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli";
/// Fixed, so that an upload by its author cannot change scores.
const DEFAULT_REVISION: &str = "6f5cf0a2b59cabb106aca4c287eed12e357e90eb";

pub(super) const CONFIG: &str = "config.json";
pub(super) const TOKENIZER: &str = "tokenizer.json";
pub(super) const WEIGHTS: &str = "model.safetensors";
const FILES: [&str; 3] = [CONFIG, TOKENIZER, WEIGHTS];

#[derive(Clone)]
pub(crate) enum Checkpoint {
    Hub { model: String, revision: String },
    Folder(PathBuf),
}

impl Checkpoint {
    /// Both names become parts of paths.
    pub fn on_hub(model: Option<String>, revision: Option<String>) -> Result<Self, String> {
        let model = model.unwrap_or(DEFAULT_MODEL.to_owned());
        let usual = if model == DEFAULT_MODEL {
            DEFAULT_REVISION
        } else {
            "main"
        };
        let revision = revision.unwrap_or(usual.to_owned());
        let is_plain = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        if model.split('/').count() != 2 || !model.split('/').all(is_plain) || !is_plain(&revision)
        {
            return Err("needs a model written as OWNER/NAME, and a plain revision. For files on this machine, use folder".to_owned());
        }
        Ok(Self::Hub { model, revision })
    }

    /// A folder's revision is the hash of its files.
    pub(super) fn name_and_revision(&self) -> Result<(String, String), String> {
        let folder = match self {
            Self::Hub { model, revision } => return Ok((model.clone(), revision.clone())),
            Self::Folder(folder) => folder,
        };
        let mut hash = Sha256::new();
        for path in FILES.map(|name| folder.join(name)) {
            File::open(&path)
                .and_then(|file| copy_through(file, io::sink(), &mut hash, &|_| Ok(())))
                .map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        }
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        Ok((name.into_owned(), hex::encode(hash.finalize())))
    }

    pub(super) fn at_commit(&self) -> Result<Self, JudgeError> {
        match self {
            Self::Hub { model, revision } if !is_hash(revision, 40) => Ok(Self::Hub {
                revision: Hub::from_environment(model)?.commit(revision, CONFIG)?,
                model: model.clone(),
            }),
            _ => Ok(self.clone()),
        }
    }

    /// The commit of a pinned model from the hub, unless it is the default.
    pub(super) fn chosen_commit(&self) -> Option<&str> {
        match self {
            Self::Hub { revision, .. } if revision != DEFAULT_REVISION => Some(revision),
            _ => None,
        }
    }

    /// The folder that holds the files, once they are all there.
    pub(super) fn fetch(
        &self,
        carry_on: &dyn Fn() -> Result<(), JudgeError>,
    ) -> Result<PathBuf, JudgeError> {
        match self {
            Self::Hub { model, revision } => {
                Hub::from_environment(model)?.fetch(revision, &FILES, carry_on)
            }
            Self::Folder(folder) => Ok(folder.clone()),
        }
    }
}
