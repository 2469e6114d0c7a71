//! The kinds of task, as data.

use super::FileRole;

/// A format, a label set, measures and rules under one name.
#[derive(Clone, Debug)]
#[allow(dead_code)]
pub(crate) struct Preset {
    pub name: &'static str,
    pub title: &'static str,
    /// One sentence.
    pub summary: &'static str,
    /// What a label is called here, such as "relation type".
    pub label_noun: &'static str,
    /// The primary one first.
    pub measures: &'static [&'static str],
    pub files: &'static [PresetFile],
    /// In the order of the task's own publications.
    pub(super) labels: &'static [&'static str],
    /// Labels that classifiers write for a pair with no relation.
    pub(super) negative_labels: &'static [&'static str],
    /// What a relation joins, in the order in which gold files name them.
    pub(super) arguments: [Argument; 2],
}

/// A file that an organizer provides.
#[derive(Clone, Debug)]
#[allow(dead_code)]
pub(crate) struct PresetFile {
    pub role: FileRole,
    pub required: bool,
    pub title: &'static str,
    pub help: &'static str,
}

/// One end of a relation.
#[derive(Clone, Debug)]
pub(super) struct Argument {
    pub noun: &'static str,
    /// The entity types that can stand there.
    pub types: &'static [&'static str],
}

static PRESETS: [Preset; 1] = [Preset {
    name: "drugprot",
    title: "DrugProt",
    summary: "Relations of 13 types between given chemicals and genes in PubMed abstracts (BioCreative VII).",
    label_noun: "relation type",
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
}];

impl Preset {
    pub fn all() -> &'static [Preset] {
        &PRESETS
    }

    pub fn named(name: &str) -> Option<&'static Preset> {
        PRESETS.iter().find(|preset| preset.name == name)
    }
}
