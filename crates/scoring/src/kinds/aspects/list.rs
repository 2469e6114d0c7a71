//! A task's aspects, each of which is a measure.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::metrics::{Aspects, implied_by};
use crate::problems::wording::{listed, quoted};
use crate::problems::{TaskError, bad_settings};

const MEAN: &str = "mean";
const MAX_ASPECTS: usize = 32;

/// One entry of `aspects` in a `task.toml`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "an aspect is a name, or a table of its keys")]
pub enum AspectEntry {
    Named(String),
    Defined(Map<String, Value>),
}

/// The names of the aspects, and those among them that rank runs.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct AspectList {
    pub names: Vec<String>,
    rank_by: Vec<String>,
}

impl AspectList {
    pub fn new(names: Vec<String>, rank_by: &[String]) -> Result<Self, TaskError> {
        if names.is_empty() || names.len() > MAX_ASPECTS {
            let message = format!(
                "A task needs from 1 to {MAX_ASPECTS} aspects, and this one has {}.",
                names.len()
            );
            return Err(bad_settings(message, "List them under aspects."));
        }
        for (place, name) in names.iter().enumerate() {
            check_name(name, &names[..place])?;
        }
        let is_among = |name: &str, all: &[String]| all.iter().any(|it| same_aspect(it, name));
        if let Some(unknown) = rank_by.iter().find(|name| !is_among(name, &names)) {
            return Err(bad_settings(
                format!("There is no aspect {} to rank by.", quoted(unknown)),
                format!("Choose among: {}.", listed(&names)),
            ));
        }
        let ranking = names.iter().filter(|name| is_among(name, rank_by));
        Ok(Self {
            rank_by: ranking.cloned().collect(),
            names,
        })
    }

    /// The primary one first.
    pub fn measures(&self) -> Vec<String> {
        let primary = match &self.rank_by[..] {
            [] => self.names.first().cloned(),
            [only] => Some(only.clone()),
            _ => Some(MEAN.to_owned()),
        };
        let others = self.names.iter().filter(|&it| Some(it) != primary.as_ref());
        primary.iter().chain(others).cloned().collect()
    }

    /// `rate` is given each aspect's place among the names.
    pub fn rated<Rating>(&self, rate: impl Fn(usize) -> Rating) -> Aspects<Rating> {
        let ratings = self
            .names
            .iter()
            .enumerate()
            .map(|(place, name)| (name.clone(), rate(place)));
        Aspects {
            ratings: ratings.collect(),
            rank_by: self.rank_by.clone(),
        }
    }
}

/// Case, spaces and punctuation do not tell aspects apart.
pub(crate) fn same_aspect(a: &str, b: &str) -> bool {
    a == b || letters(a).eq(letters(b))
}

pub(crate) fn letters(text: &str) -> impl Iterator<Item = char> {
    let letters = text.chars().filter(|c| c.is_alphanumeric());
    letters.flat_map(char::to_lowercase)
}

fn check_name(name: &str, earlier: &[String]) -> Result<(), TaskError> {
    let fix = if letters(name).next().is_none()
        || name.len() > 100
        || name.trim() != name
        || name.contains(char::is_control)
    {
        "Use from 1 to 100 visible characters, with no spaces around them."
    } else if !implied_by(name).is_aspect() {
        "Choose another name: this is that of one of Goldboard's own measures."
    } else if earlier.iter().any(|other| same_aspect(other, name)) {
        "Another aspect has that name. Case, spaces and punctuation do not tell them apart."
    } else {
        return Ok(());
    };
    let message = format!("{} cannot be the name of an aspect.", quoted(name));
    Err(bad_settings(message, fix))
}
