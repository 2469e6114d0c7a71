//! The `meta-eval` preset: a metric's scores, against human ratings.

mod gold;
mod released;

use std::io;
use std::sync::Arc;

use super::AspectEntry;
use super::aspect_list::AspectList;
use super::records::role_of;
use crate::scoring::input::Leaf;
use crate::scoring::task::{Loader, ReleasedHalf, TaskKind, bad_settings};
use crate::scoring::{
    FileRole, Level, Preset, PresetFile, ReadOptions, Settings, Source, TaskError, TaskSpec,
};
pub(super) use gold::Gold;
use released::Items;

pub(super) const PRESET: Preset = Preset {
    name: "meta-eval",
    title: "Meta-evaluation",
    summary: "A metric's scores of generated text, correlated with human ratings.",
    label_noun: "aspect",
    item_noun: "rating",
    measures: &[],
    files: &[
        PresetFile {
            role: FileRole::Gold,
            required: true,
            title: "Rated outputs",
            help: "A JSON array of {id, system, inputs, outputs, score}, where score maps each aspect to a rating.",
        },
        PresetFile {
            role: FileRole::Documents,
            required: false,
            title: "Scored ids",
            help: "One id a line. Without this list, every rated record is scored.",
        },
        PresetFile {
            role: FileRole::Texts,
            required: false,
            title: "Outputs to score",
            help: "The records without their ratings. Without this file, they are taken from the gold.",
        },
    ],
    has_official_rules: false,
    gold_holds_texts: true,
    kind: &MetaEval,
};

#[derive(Debug)]
struct MetaEval;

/// What a task's settings come to.
#[derive(Clone, Debug, serde::Serialize)]
pub(super) struct Plan {
    /// None for those that the records name.
    aspects: Option<AspectList>,
    rank_by: Vec<String>,
    level: Level,
    subset_by: Option<String>,
}

impl Plan {
    pub(super) fn of(settings: &Settings) -> Result<Self, TaskError> {
        let name = |entry: &AspectEntry| match entry {
            AspectEntry::Named(name) => Ok(name.clone()),
            AspectEntry::Defined(_) => Err(bad_settings(
                "A meta-evaluation takes no definitions of aspects.",
                "List their names, as the ratings have them.",
            )),
        };
        let rank_by = settings.rank_by.clone().unwrap_or_default();
        let list = |entries: &Vec<_>| {
            AspectList::new(
                entries.iter().map(name).collect::<Result<_, _>>()?,
                &rank_by,
            )
        };
        Ok(Self {
            aspects: settings.aspects.as_ref().map(list).transpose()?,
            rank_by,
            level: settings.correlation.unwrap_or_default(),
            subset_by: settings.subset_by.clone(),
        })
    }
}

impl TaskKind for MetaEval {
    fn settings(&self) -> &'static [&'static str] {
        &["aspects", "rank_by", "correlation", "subset_by"]
    }

    fn fingerprint(&self, settings: &Settings) -> Result<String, TaskError> {
        Ok(serde_json::json!(Plan::of(settings)?).to_string())
    }

    fn load(
        &'static self,
        spec: &TaskSpec,
        loader: &mut Loader,
    ) -> Result<Arc<dyn ReleasedHalf>, TaskError> {
        let (plan, texts) = (Plan::of(&spec.settings)?, spec.files.get(&FileRole::Texts));
        Ok(Arc::new(Items::load(plan, texts, loader)?))
    }

    fn role_of(
        &self,
        member: &Source,
        by_name: Option<FileRole>,
        options: &ReadOptions,
    ) -> io::Result<Option<FileRole>> {
        role_of(member, by_name, options, true)
    }

    fn looks_like_run(&self, leaf: &Leaf<'_>) -> bool {
        released::RUN.is_plausible(leaf)
    }
}

/// Loads ratings that no participant is to be scored against.
pub(super) fn gold(spec: &TaskSpec, loader: &mut Loader) -> Result<Gold, TaskError> {
    let items = Items::load(Plan::of(&spec.settings)?, None, loader)?;
    Gold::load(Arc::new(items), spec, loader)
}
