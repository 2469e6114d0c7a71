//! The presets for annotated text, as data.

use super::kind::AnnotationKind;
use super::scheme::Level;
use super::switches::{Quirks, Switches};
use crate::scoring::formats::annotated::Format;
use crate::scoring::task::switches::{Counting, Overlap};
use crate::scoring::{FileRole, Preset, PresetFile};

pub(in crate::scoring) const PRESETS: &[Preset] = &[
    Preset {
        name: "bc5cdr",
        title: "BC5CDR",
        summary: "Chemicals and diseases in PubMed abstracts, their MeSH ids, and which chemical induces which disease (BioCreative V).",
        label_noun: "type",
        item_noun: "relation",
        measures: BC5CDR.measures,
        kind: &BC5CDR,
        ..IN_ARTICLES
    },
    Preset {
        name: "ncbi-disease",
        title: "NCBI disease",
        summary: "Disease mentions in PubMed abstracts, and their MeSH or OMIM ids.",
        kind: &NCBI_DISEASE,
        ..IN_ARTICLES
    },
    Preset {
        name: "nlm-chem",
        title: "NLM-Chem",
        summary: "Chemical mentions in full-text articles, and their MeSH ids (BioCreative VII).",
        kind: &NLM_CHEM,
        ..IN_ARTICLES
    },
    Preset {
        name: "biored",
        title: "BioRED",
        summary: "Relations of eight types between the concepts of a PubMed abstract, and whether each is a new finding (BioCreative VIII).",
        label_noun: "type",
        item_noun: "relation",
        measures: BIORED.measures,
        kind: &BIORED,
        ..IN_ARTICLES
    },
    Preset {
        name: "bsc-spans",
        title: "BSC span tables",
        summary: "Mentions and their codes as the rows of a table, as in DisTEMIST, MedProcNER, SympTEMIST and MultiCardioNER.",
        measures: BSC_SPANS.measures,
        files: &files(
            "One mention a row, under a header: filename, label, start_span, end_span, text and optionally code.",
            "A zip or folder with a .txt file for each document, background documents included. With it, runs have their offsets checked.",
        ),
        gold_holds_texts: BSC_SPANS.gold_holds_texts,
        kind: &BSC_SPANS,
        ..IN_ARTICLES
    },
    Preset {
        name: "brat",
        title: "brat",
        summary: "Mentions of any types, discontinuous ones too, with their codes and relations, in brat's standoff format.",
        measures: BRAT.measures,
        files: &files(
            "A zip or folder with an .ann file for each document, and its .txt file beside it.",
            "A zip or folder with a .txt file for each document, background documents included. Without it, the gold's .txt files are released.",
        ),
        kind: &BRAT,
        ..IN_ARTICLES
    },
    Preset {
        name: "conll",
        title: "CoNLL chunks",
        summary: "Chunks of any types, from a tag on each token in BIO, IOB1 or BIOES.",
        label_noun: "chunk type",
        item_noun: "chunk",
        measures: CONLL.measures,
        files: &files(
            "A token and its tag on each line, and a blank line after each sentence.",
            "The tokens with no tags but O. Without it, they are taken from the gold.",
        ),
        kind: &CONLL,
        ..IN_ARTICLES
    },
];

const IN_ARTICLES: Preset = Preset {
    name: "",
    title: "",
    summary: "",
    label_noun: "entity type",
    item_noun: "mention",
    measures: USUAL.measures,
    files: &files(
        "The annotated documents, as PubTator, BioC XML or BioC JSON.",
        "The documents without annotations, background documents included. Without it, they are taken from the gold.",
    ),
    has_official_rules: true,
    gold_holds_texts: true,
    kind: &USUAL,
};

const fn files(gold: &'static str, texts: &'static str) -> [PresetFile; 3] {
    [
        PresetFile {
            role: FileRole::Gold,
            required: true,
            title: "Gold annotations",
            help: gold,
        },
        PresetFile {
            role: FileRole::Documents,
            required: false,
            title: "Scored documents",
            help: "One id a line. Without this list, every released document is scored, or with none released, every gold document.",
        },
        PresetFile {
            role: FileRole::Texts,
            required: false,
            title: "Texts",
            help: texts,
        },
    ]
}

const USUAL: AnnotationKind = AnnotationKind {
    format: Format::PubTator,
    gold_holds_texts: true,
    measures: &["mentions", "mentions_overlap", "concepts"],
    if_in_gold: &[],
    entity_types: None,
    unscored_types: &[],
    aliases: &[],
    relation_types: None,
    arguments: None,
    relates_mentions: false,
    splits_relation_ids: false,
    id_separators: "|+",
    exact: Switches::EXACT,
    official: Switches::EXACT,
};

const BC5CDR_SCORER: Switches = Switches {
    directed: true,
    empty_documents: Counting::Ignore,
    quirks: Quirks {
        empty_by_label: true,
        ignored_namespace: Some("CHEBI"),
        ..Quirks::NONE
    },
    ..Switches::EXACT
};

const BC5CDR: AnnotationKind = AnnotationKind {
    measures: &["relations", "mentions", "mentions_overlap", "concepts"],
    entity_types: Some(&["Chemical", "Disease"]),
    relation_types: Some(&["CID"]),
    arguments: Some(["Chemical", "Disease"]),
    id_separators: "|",
    official: BC5CDR_SCORER,
    ..USUAL
};

const NCBI_DISEASE: AnnotationKind = AnnotationKind {
    entity_types: Some(&["Disease"]),
    aliases: &[
        ("SpecificDisease", "Disease"),
        ("DiseaseClass", "Disease"),
        ("Modifier", "Disease"),
        ("CompositeMention", "Disease"),
    ],
    official: BC5CDR_SCORER,
    ..USUAL
};

const NLM_CHEM: AnnotationKind = AnnotationKind {
    format: Format::BiocXml,
    entity_types: Some(&["Chemical"]),
    unscored_types: &["MeSH_Indexing_Chemical", "OTHER"],
    id_separators: ",|",
    official: Switches {
        match_text: true,
        overlap: Overlap::Any,
        quirks: Quirks {
            keeps_parts: true,
            drops_misplaced: true,
            dash_is_id: true,
            ..Quirks::NONE
        },
        ..Switches::EXACT
    },
    ..USUAL
};

const GENE: &str = "GeneOrGeneProduct";
const DISEASE: &str = "DiseaseOrPhenotypicFeature";
const CHEMICAL: &str = "ChemicalEntity";
const VARIANT: &str = "SequenceVariant";
const SPECIES: &str = "OrganismTaxon";

const BIORED: AnnotationKind = AnnotationKind {
    measures: &[
        "relations",
        "pairs",
        "pairs_novelty",
        "relations_novelty",
        "mentions",
        "concepts",
    ],
    entity_types: Some(&[GENE, DISEASE, CHEMICAL, VARIANT, SPECIES, "CellLine"]),
    aliases: &[
        ("Gene", GENE),
        ("Disease", DISEASE),
        ("Chemical", CHEMICAL),
        ("Variant", VARIANT),
        ("Species", SPECIES),
    ],
    relation_types: Some(&[
        "Association",
        "Positive_Correlation",
        "Negative_Correlation",
        "Bind",
        "Cotreatment",
        "Comparison",
        "Drug_Interaction",
        "Conversion",
    ]),
    splits_relation_ids: true,
    id_separators: ",",
    official: Switches {
        unknown_documents: Counting::Count,
        unanswered_documents: Counting::Ignore,
        quirks: Quirks {
            scores_only_relations: true,
            skipped_pairs: Some(&[[DISEASE, DISEASE], [GENE, VARIANT], [GENE, SPECIES]]),
            ..Quirks::NONE
        },
        ..Switches::EXACT
    },
    ..USUAL
};

const BSC_SPANS: AnnotationKind = AnnotationKind {
    format: Format::Table,
    gold_holds_texts: false,
    measures: &["mentions", "mentions_overlap", "linked"],
    if_in_gold: &[Level::Linked],
    id_separators: "+",
    official: Switches {
        match_text: true,
        overlap: Overlap::Greedy,
        empty_documents: Counting::Ignore,
        quirks: Quirks {
            keeps_first_row: true,
            accepts_reversed: true,
            has_distemist_variant: true,
            ..Quirks::NONE
        },
        ..Switches::EXACT
    },
    ..USUAL
};

const DIRECTED: Switches = Switches {
    directed: true,
    ..Switches::EXACT
};

const BRAT: AnnotationKind = AnnotationKind {
    format: Format::Brat,
    measures: &["mentions", "mentions_overlap", "linked", "relations"],
    if_in_gold: &[Level::Linked, Level::Relations],
    relates_mentions: true,
    exact: DIRECTED,
    official: Switches {
        empty_documents: Counting::Ignore,
        ..DIRECTED
    },
    ..USUAL
};

const CONLL: AnnotationKind = AnnotationKind {
    format: Format::Conll,
    measures: &["mentions"],
    ..USUAL
};
