//! The presets whose items are relations.

use std::io;
use std::sync::Arc;

use super::Corpus;
use super::scheme::{Direction, Scheme, Switches};
use crate::scoring::collection::{DOCUMENTS_FILE, TEXTS_FILE, role_by_content};
use crate::scoring::formats::{holds, is_plausible, tables};
use crate::scoring::input::Leaf;
use crate::scoring::task::switches::{Counting, Duplicates};
use crate::scoring::task::{Loader, ReleasedHalf, TaskKind, bad_settings};
use crate::scoring::{
    FileRole, Preset, PresetFile, ReadOptions, Settings, Source, TaskError, TaskSpec,
};

pub(in crate::scoring) const PRESETS: &[Preset] = &[DRUGPROT, CHEMPROT, RELATIONS];

const GOLD_FILE: PresetFile = PresetFile {
    role: FileRole::Gold,
    required: true,
    title: "Gold relations",
    help: "One relation a row: PMID, type, Arg1:T1, Arg2:T2.",
};

const ENTITIES_FILE: PresetFile = PresetFile {
    role: FileRole::Entities,
    required: true,
    title: "Entities",
    help: "One mention a row, background documents included: PMID, id, type, start, end, text.",
};

const CHEMICAL_AND_GENE: [(&str, &[&str]); 2] = [
    ("chemical", &["CHEMICAL"]),
    ("gene", &["GENE", "GENE-Y", "GENE-N"]),
];

const DRUGPROT: Preset = Preset {
    name: "drugprot",
    title: "DrugProt",
    summary: "Relations of 13 types between given chemicals and genes in PubMed abstracts (BioCreative VII).",
    label_noun: "relation type",
    item_noun: "relation",
    measures: &["relations"],
    files: &[GOLD_FILE, DOCUMENTS_FILE, ENTITIES_FILE, TEXTS_FILE],
    has_official_rules: true,
    gold_holds_texts: false,
    kind: &DRUGPROT_KIND,
};

pub(super) const DRUGPROT_KIND: RelationKind = RelationKind {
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
    arguments: CHEMICAL_AND_GENE,
    needs_entities: true,
    official: Switches {
        impossible_pairs: Counting::Ignore,
        as_drugprot_library: true,
        ..Switches::EXACT
    },
};

const CHEMPROT: Preset = Preset {
    name: "chemprot",
    title: "ChemProt",
    summary: "Relations in five groups between given chemicals and proteins in PubMed abstracts (BioCreative VI).",
    files: &[
        GOLD_FILE,
        DOCUMENTS_FILE,
        PresetFile {
            required: false,
            ..ENTITIES_FILE
        },
        TEXTS_FILE,
    ],
    kind: &RelationKind {
        labels: &["CPR:3", "CPR:4", "CPR:5", "CPR:6", "CPR:9"],
        negative_labels: &[
            "NO_RELATION",
            "NONE",
            "FALSE",
            "CPR:0",
            "CPR:1",
            "CPR:2",
            "CPR:7",
            "CPR:8",
            "CPR:10",
        ],
        arguments: CHEMICAL_AND_GENE,
        needs_entities: false,
        official: Switches {
            direction: Direction::ByColumn,
            duplicates: Duplicates::Count,
            unknown_documents: Counting::Count,
            ..Switches::EXACT
        },
    },
    ..DRUGPROT
};

const RELATIONS: Preset = Preset {
    name: "relations",
    title: "Relations of your own types",
    summary: "Relations between given entities, as in DrugProt, with the labels, entity types and rules that a task.toml states.",
    has_official_rules: false,
    kind: &RelationKind {
        labels: &[],
        negative_labels: &["NO_RELATION", "NONE"],
        arguments: [("first entity", &[]), ("second entity", &[])],
        needs_entities: true,
        official: Switches::EXACT,
    },
    ..DRUGPROT
};

/// Labelled pairs of given entities.
#[derive(Clone, Debug)]
pub(super) struct RelationKind {
    /// In the order of the task's own publications.
    pub labels: &'static [&'static str],
    /// Labels for a pair with no relation, or with one that is not scored.
    pub negative_labels: &'static [&'static str],
    /// The noun and the entity types of each end.
    pub arguments: [(&'static str, &'static [&'static str]); 2],
    pub needs_entities: bool,
    pub official: Switches,
}

impl TaskKind for RelationKind {
    fn settings(&self) -> &'static [&'static str] {
        &[
            "labels",
            "negative_labels",
            "arguments",
            "directed",
            "duplicates",
            "impossible_pairs",
            "unknown_documents",
            "empty_documents",
            "unanswered_documents",
        ]
    }

    fn fingerprint(&self, settings: &Settings) -> Result<String, TaskError> {
        Ok(Scheme::new(self, settings)?.fingerprint(self, settings))
    }

    fn load(
        &'static self,
        spec: &TaskSpec,
        loader: &mut Loader,
    ) -> Result<Arc<dyn ReleasedHalf>, TaskError> {
        let scheme = Scheme::new(self, &spec.settings)?;
        if scheme.labels.names().is_empty() {
            return Err(bad_settings(
                "The task lists no relation types.",
                r#"Add them, as in labels = ["TREATS", "CAUSES"]."#,
            ));
        }
        if self.needs_entities || !scheme.switches.impossible_pairs.counts() {
            spec.required(FileRole::Entities)?;
        }
        Ok(Arc::new(Corpus::load(scheme, spec, loader)?))
    }

    /// The narrowest schema first: every file starts with a document id.
    fn role_of(
        &self,
        member: &Source,
        by_name: Option<FileRole>,
        options: &ReadOptions,
    ) -> io::Result<Option<FileRole>> {
        if holds(member, &tables::RELATIONS, options)? {
            Ok(Some(FileRole::Gold))
        } else if holds(member, &tables::ENTITIES, options)? {
            Ok(Some(FileRole::Entities))
        } else {
            role_by_content(member, by_name, options)
        }
    }

    fn looks_like_run(&self, leaf: &Leaf<'_>) -> bool {
        is_plausible(leaf, &tables::RELATIONS)
    }
}
