//! The presets whose items are relations.

use std::io;
use std::sync::Arc;

use super::Corpus;
use crate::scoring::formats::{holds, is_plausible, tables};
use crate::scoring::input::Leaf;
use crate::scoring::task::{Loader, ReleasedHalf, TaskKind};
use crate::scoring::{
    FileRole, Preset, PresetFile, ReadOptions, Settings, Source, TaskError, TaskSpec,
};

pub(in crate::scoring) const PRESETS: &[Preset] = &[DRUGPROT];

const DRUGPROT: Preset = Preset {
    name: "drugprot",
    title: "DrugProt",
    summary: "Relations of 13 types between given chemicals and genes in PubMed abstracts (BioCreative VII).",
    label_noun: "relation type",
    item_noun: "relation",
    measures: &["relations"],
    files: &[
        PresetFile {
            role: FileRole::Gold,
            required: true,
            title: "Gold relations",
            help: "One relation a row: PMID, type, Arg1:T1, Arg2:T2.",
        },
        PresetFile {
            role: FileRole::Documents,
            required: false,
            title: "Scored documents",
            help: "One PMID a line. Without this list, every released document is scored.",
        },
        PresetFile {
            role: FileRole::Entities,
            required: true,
            title: "Entities",
            help: "One mention a row, background documents included: PMID, id, type, start, end, text.",
        },
        PresetFile {
            role: FileRole::Texts,
            required: false,
            title: "Abstracts",
            help: "One document a row, background documents included: PMID, title, abstract.",
        },
    ],
    has_official_rules: true,
    gold_holds_texts: false,
    kind: &RELATIONS,
};

pub(super) const RELATIONS: RelationKind = RelationKind {
    labels: &[
        "INDIRECT-DOWNREGULATOR",
        "INDIRECT-UPREGULATOR",
        "DIRECT-REGULATOR",
        "ACTIVATOR",
        "INHIBITOR",
        "AGONIST",
        "AGONIST-ACTIVATOR",
        "AGONIST-INHIBITOR",
        "ANTAGONIST",
        "PRODUCT-OF",
        "SUBSTRATE",
        "SUBSTRATE_PRODUCT-OF",
        "PART-OF",
    ],
    negative_labels: &["NO_RELATION", "NONE"],
    arguments: [
        Argument {
            noun: "chemical",
            types: &["CHEMICAL"],
        },
        Argument {
            noun: "gene",
            types: &["GENE", "GENE-Y", "GENE-N"],
        },
    ],
};

/// Labelled pairs of given entities.
#[derive(Clone, Debug)]
pub(super) struct RelationKind {
    /// In the order of the task's own publications.
    pub labels: &'static [&'static str],
    /// Labels that classifiers write for a pair with no relation.
    pub negative_labels: &'static [&'static str],
    /// What a relation joins, in the order in which gold files name them.
    pub arguments: [Argument; 2],
}

/// One end of a relation.
#[derive(Clone, Debug)]
pub(super) struct Argument {
    pub noun: &'static str,
    /// The entity types that can stand there.
    pub types: &'static [&'static str],
}

impl TaskKind for RelationKind {
    fn settings(&self) -> &'static [&'static str] {
        &["labels"]
    }

    fn fingerprint(&self, settings: &Settings) -> Result<String, TaskError> {
        let mut labels = settings.labels_or(self.labels)?;
        labels.sort();
        Ok(format!("labels={}", labels.join("\n")))
    }

    fn load(
        &'static self,
        spec: &TaskSpec,
        loader: &mut Loader,
    ) -> Result<Arc<dyn ReleasedHalf>, TaskError> {
        let labels = spec.settings.labels_or(self.labels)?;
        Ok(Arc::new(Corpus::load(self, labels, spec, loader)?))
    }

    /// The narrowest schema first: every file starts with a document id.
    fn role_of(
        &self,
        member: &Source,
        by_name: Option<FileRole>,
        options: &ReadOptions,
    ) -> io::Result<Option<FileRole>> {
        for (role, schema) in [
            (FileRole::Gold, &tables::RELATIONS),
            (FileRole::Entities, &tables::ENTITIES),
            (FileRole::Texts, &tables::TEXTS),
            (FileRole::Documents, &tables::DOCUMENTS),
        ] {
            // Broken gold looks like texts, which are released. So texts must be named as such.
            let name_agrees = match role {
                FileRole::Texts => by_name == Some(role),
                FileRole::Documents => by_name.is_none_or(|named| named == role),
                _ => true,
            };
            if holds(member, schema, options)? {
                if name_agrees {
                    return Ok(Some(role));
                }
                if by_name != Some(FileRole::Documents) {
                    break;
                }
            }
        }
        Ok(None)
    }

    fn looks_like_run(&self, leaf: &Leaf<'_>) -> bool {
        is_plausible(leaf, &tables::RELATIONS)
    }
}
