//! The built-in presets. Each is a file in `presets/`, with the keys of a `task.toml`.

use std::collections::BTreeMap;
use std::io;
use std::sync::LazyLock;

use indexmap::IndexSet;
use serde::Deserialize;

use crate::engine::{FileRole, Keys, Registration};
use crate::formats::records::{Preview, preview};
use crate::input::{Limits, ReadOptions, Source};
use crate::kinds::KINDS;
use crate::layout;
use crate::metrics::implied_by;
use crate::problems::wording::quoted;
use crate::problems::{TaskError, bad_settings};
use crate::rules::Rules;
use crate::tallies::MeasureInfo;

pub(super) const RANK_BY: &str = "rank_by";

macro_rules! presets {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../presets/", $name, ".toml")))),*]
    };
}

/// Each preset's name and file, in the order in which they are offered. The first is the default.
const FILES: &[(&str, &str)] = presets![
    "drugprot",
    "chemprot",
    "relations",
    "classification",
    "multilabel",
    "linking",
    "retrieval",
    "short-answers",
    "generation",
    "tuples",
    "subtasks",
    "litcovid",
    "ranked-pairs",
    "posology",
    "json-extraction",
    "doclens",
    "bc5cdr",
    "ncbi-disease",
    "nlm-chem",
    "biored",
    "bsc-spans",
    "brat",
    "conll",
    "openlgauge",
    "meta-eval",
    "program",
    "scored-elsewhere",
];

static PRESETS: LazyLock<Vec<Preset>> = LazyLock::new(|| {
    FILES
        .iter()
        .map(|&(name, text)| Preset::parse(name, text))
        .collect()
});

/// A kind of task with its usual labels, measures and rules, under one name.
#[derive(Debug)]
pub struct Preset {
    pub name: &'static str,
    pub title: String,
    /// One sentence.
    pub summary: String,
    /// What participants predict, in plain words. None for a preset of one corpus.
    pub predicts: Option<String>,
    /// What a label is called here, such as "relation type".
    pub label_noun: String,
    /// What the primary measure counts, such as "relation".
    pub item_noun: String,
    /// The measures that a task can have without listing any. Its summary says which it has.
    pub measures: Vec<String>,
    pub files: Vec<PresetFile>,
    /// Whether an original scorer's arithmetic is known.
    pub has_official_rules: bool,
    /// Whether the texts for participants can be made from the gold.
    pub gold_holds_texts: bool,
    kind: String,
    exact: Layer,
    official: Layer,
}

/// A file that an organizer provides.
#[derive(Clone, Debug)]
pub struct PresetFile {
    pub role: FileRole,
    pub required: bool,
    pub title: String,
    pub help: String,
    /// A name for it in a new task.
    pub(super) path: String,
}

/// A preset's file: a `task.toml`, and three tables that only presets have.
#[derive(Deserialize)]
struct Definition {
    measures: Vec<String>,
    files: BTreeMap<FileRole, String>,
    about: About,
    /// What official rules change. Without this table there are none.
    official: Option<Layer>,
    #[serde(flatten)]
    exact: Layer,
}

#[derive(Debug, Default, Deserialize)]
struct Layer {
    #[serde(default)]
    traits: Keys,
    #[serde(flatten)]
    options: Keys,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct About {
    kind: String,
    title: String,
    summary: String,
    predicts: Option<String>,
    label_noun: String,
    item_noun: String,
    #[serde(default)]
    gold_holds_texts: bool,
    files: BTreeMap<FileRole, AboutFile>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AboutFile {
    #[serde(default)]
    required: bool,
    title: String,
    help: String,
}

impl Preset {
    fn parse(name: &'static str, text: &str) -> Self {
        let Definition {
            measures,
            files,
            about,
            official,
            exact,
        } = toml::from_str(text).unwrap_or_else(|error| panic!("presets/{name}.toml: {error}"));
        let file = |(
            role,
            AboutFile {
                required,
                title,
                help,
            },
        )| PresetFile {
            role,
            required,
            title,
            help,
            path: files[&role].clone(),
        };
        Self {
            name,
            title: about.title,
            summary: about.summary,
            predicts: about.predicts,
            label_noun: about.label_noun,
            item_noun: about.item_noun,
            measures,
            files: about.files.into_iter().map(file).collect(),
            has_official_rules: official.is_some(),
            gold_holds_texts: about.gold_holds_texts,
            kind: about.kind,
            exact,
            official: official.unwrap_or_default(),
        }
    }

    pub fn all() -> &'static [Preset] {
        &PRESETS
    }

    pub fn named(name: &str) -> Result<&'static Preset, TaskError> {
        PRESETS
            .iter()
            .find(|preset| preset.name == name)
            .ok_or_else(|| {
                let names = Vec::from_iter(PRESETS.iter().map(|preset| preset.name));
                bad_settings(
                    format!("There is no preset named {}.", quoted(name)),
                    format!("Choose one of: {}.", names.join(", ")),
                )
            })
    }

    pub(super) fn kind(&self) -> &'static Registration {
        let kind = KINDS
            .iter()
            .chain([&super::subtasks::KIND])
            .chain(super::program::KINDS)
            .find(|kind| kind.name == self.kind);
        kind.unwrap_or_else(|| panic!("presets/{}.toml names a kind that KINDS lacks", self.name))
    }

    /// The keys of `task.toml` that it reads, other than `preset` and `rules`.
    pub fn settings(&self) -> Vec<String> {
        let shared = ["measures", RANK_BY]
            .into_iter()
            .chain(layout::KEYS.into_iter().filter(|_| self.has_own_scorer()))
            .map(str::to_owned);
        IndexSet::<String>::from_iter((self.kind().keys)().into_iter().chain(shared))
            .into_iter()
            .collect()
    }

    /// False where a program of the organizers', or people, give the scores.
    pub fn has_own_scorer(&self) -> bool {
        super::program::KINDS
            .iter()
            .all(|kind| kind.name != self.kind)
    }

    /// Whether its kind reads `rank_by` itself, as those with aspects or judges do.
    pub(super) fn ranks_itself(&self) -> bool {
        (self.kind().keys)().iter().any(|key| key == RANK_BY)
    }

    /// The parts of an item that a layout can place.
    pub fn roles(&self) -> Vec<&'static str> {
        self.kind()
            .schema
            .columns
            .iter()
            .map(|column| column.role)
            .collect()
    }

    /// The first rows of a gold file, for choosing its columns. None if it has no columns.
    pub fn preview(&self, gold: &Source, limits: &Limits) -> io::Result<Option<Preview>> {
        let is_tagged = self
            .exact
            .traits
            .get("format")
            .is_some_and(|format| format == "conll");
        let of_mentions = ["id", "label", "start", "end", "spans", "text", "code"];
        let roles = match self.roles() {
            _ if is_tagged => vec!["tokens", "tags"],
            roles if roles.contains(&"spans") => of_mentions.into(),
            roles => roles,
        };
        Ok(
            preview(gold, self.kind().schema, &ReadOptions::new(*limits))?
                .map(|preview| Preview { roles, ..preview }),
        )
    }

    pub fn has_setting(&self, key: &str) -> bool {
        self.settings().iter().any(|known| known == key)
    }

    /// Everything that a task can list under `measures`, such as `p@K`.
    pub fn measure_patterns(&self) -> Vec<String> {
        (self.kind().metrics)()
            .iter()
            .map(|info| info.pattern())
            .collect()
    }

    /// The description of a measure in a task of this preset.
    pub fn describe(&self, measure: &str) -> MeasureInfo {
        let found = (self.kind().metrics)()
            .into_iter()
            .find_map(|info| Some(info.describe(info.request(measure)?)));
        found.unwrap_or_else(|| implied_by(measure))
    }

    pub fn takes(&self, role: FileRole) -> bool {
        self.files.iter().any(|file| file.role == role)
    }

    /// Its options and traits under these rules.
    pub(super) fn keys(&self, rules: Rules) -> (Keys, Keys) {
        let (mut options, mut traits) = (self.exact.options.clone(), self.exact.traits.clone());
        if rules == Rules::Official {
            options.extend(self.official.options.clone());
            traits.extend(self.official.traits.clone());
        }
        (options, traits)
    }
}
