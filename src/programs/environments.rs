//! The named environments that an operator offers to programs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::scoring::read_text;

/// The default is the machine's `/usr`, and nothing more.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Environment {
    /// The operator changes it whenever a score could change. It is part of the signature.
    pub revision: String,
    /// A whole system, such as an unpacked container image, in place of the machine's.
    pub root: Option<PathBuf>,
    /// Read-only folders of the machine, by where the program finds them.
    #[serde(default)]
    pub folders: BTreeMap<PathBuf, PathBuf>,
    #[serde(default)]
    pub devices: Vec<PathBuf>,
    #[serde(default)]
    pub variables: BTreeMap<String, String>,
    /// The Docker images that it stands in for, when a Codabench bundle is imported.
    #[serde(default)]
    pub images: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Environments(BTreeMap<String, Environment>);

impl Environments {
    pub fn read(path: &Path) -> Result<Self> {
        let read = || {
            let all: Self = toml::from_str(&read_text(path)?)?;
            for (name, it) in &all.0 {
                for path in it.root.iter().chain(it.folders.values()).chain(&it.devices) {
                    let shown = path.display();
                    ensure!(
                        path.is_absolute() && path.exists(),
                        "{name} names {shown}, which must exist and start with /"
                    );
                }
            }
            Ok(all)
        };
        read().with_context(|| format!("cannot use the environments in {}", path.display()))
    }

    pub fn named(&self, name: Option<&str>) -> Result<Environment> {
        let Some(name) = name else {
            return Ok(Environment::default());
        };
        match (
            self.0.get(name),
            Vec::from_iter(self.0.keys().cloned()).join(", "),
        ) {
            (Some(environment), _) => Ok(environment.clone()),
            (None, offered) if offered.is_empty() => bail!("there is no environment named {name}"),
            (None, offered) => bail!("there is no environment named {name}, only {offered}"),
        }
    }

    pub fn standing_in_for(&self, image: &str) -> Option<&str> {
        let mut all = self.0.iter();
        let (name, _) = all.find(|(_, it)| it.images.iter().any(|known| known == image))?;
        Some(name)
    }
}
