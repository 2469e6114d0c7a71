//! The presets whose items are ranked pairs.

use std::io;
use std::sync::Arc;

use super::{MEASURES, Ranking, Scheme};
use crate::scoring::collection::{Collection, DOCUMENTS_FILE, TEXTS_FILE, role_by_content};
use crate::scoring::formats::{holds, holds_any, is_plausible, tables};
use crate::scoring::input::Leaf;
use crate::scoring::task::{Loader, ReleasedHalf, TaskKind};
use crate::scoring::{
    FileRole, Preset, PresetFile, ReadOptions, Settings, Source, TaskError, TaskSpec,
};

pub(in crate::scoring) const PRESETS: &[Preset] = &[Preset {
    name: "ranked-pairs",
    title: "Ranked pairs",
    summary: "A ranked list of interacting pairs of identifiers for each article (BioCreative II.5 and III).",
    label_noun: "label",
    item_noun: "pair",
    measures: MEASURES,
    files: &[
        PresetFile {
            role: FileRole::Gold,
            required: true,
            title: "Gold pairs",
            help: "One pair a row: the document's id and two identifiers.",
        },
        DOCUMENTS_FILE,
        TEXTS_FILE,
    ],
    has_official_rules: true,
    gold_holds_texts: false,
    kind: &RankedKind,
}];

#[derive(Debug)]
struct RankedKind;

impl TaskKind for RankedKind {
    fn settings(&self) -> &'static [&'static str] {
        &["directed", "empty_documents", "unanswered_documents"]
    }

    fn fingerprint(&self, settings: &Settings) -> Result<String, TaskError> {
        let scheme = Scheme::new(settings);
        Ok(format!(
            "directed={} empty={} unanswered={}",
            scheme.directed,
            scheme.empty_documents.counts(),
            scheme.unanswered_documents.counts()
        ))
    }

    fn load(
        &'static self,
        spec: &TaskSpec,
        loader: &mut Loader,
    ) -> Result<Arc<dyn ReleasedHalf>, TaskError> {
        let holds_pairs =
            |file: &Source, options: &ReadOptions| holds(file, &tables::PAIRS, options);
        Ok(Arc::new(Ranking {
            scheme: Scheme::new(&spec.settings),
            collection: Collection::load(spec, loader, holds_pairs)?,
        }))
    }

    fn role_of(
        &self,
        member: &Source,
        by_name: Option<FileRole>,
        options: &ReadOptions,
    ) -> io::Result<Option<FileRole>> {
        match holds_any(member, options, &|leaf| self.looks_like_run(leaf))? {
            true => Ok(Some(FileRole::Gold)),
            false => role_by_content(member, by_name, options),
        }
    }

    /// A row of entities also starts with an id, two words and two numbers.
    fn looks_like_run(&self, leaf: &Leaf<'_>) -> bool {
        is_plausible(leaf, &tables::PAIRS) && !is_plausible(leaf, &tables::ENTITIES)
    }
}
