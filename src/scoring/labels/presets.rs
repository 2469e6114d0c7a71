//! The presets whose items are a document's labels.

use std::io;
use std::sync::Arc;

use super::{Classification, MEASURES};
use crate::scoring::collection::{Collection, DOCUMENTS_FILE, TEXTS_FILE, role_by_content};
use crate::scoring::formats::holds_any;
use crate::scoring::formats::label_rows::has_labels;
use crate::scoring::index::Labels;
use crate::scoring::input::Leaf;
use crate::scoring::task::{Loader, ReleasedHalf, TaskKind};
use crate::scoring::{
    FileRole, Preset, PresetFile, ReadOptions, Settings, Source, TaskError, TaskSpec,
};

pub(in crate::scoring) const PRESETS: &[Preset] = &[Preset {
    name: "litcovid",
    title: "LitCovid",
    summary: "Any of seven topics for each article on COVID-19 (BioCreative VII), or labels of your own.",
    label_noun: "topic",
    item_noun: "label",
    measures: MEASURES,
    files: &[
        PresetFile {
            role: FileRole::Gold,
            required: true,
            title: "Gold labels",
            help: "One document a row: PMID, and 0 or 1 for each label. Or a column that lists the labels.",
        },
        DOCUMENTS_FILE,
        TEXTS_FILE,
    ],
    has_official_rules: true,
    gold_holds_texts: false,
    kind: &LabelKind {
        labels: &[
            "Treatment",
            "Diagnosis",
            "Prevention",
            "Mechanism",
            "Transmission",
            "Epidemic Forecasting",
            "Case Report",
        ],
        threshold: 0.5,
    },
}];

const NEGATIVE_LABELS: &[&str] = &["NONE", "NO_LABEL"];

#[derive(Debug)]
struct LabelKind {
    /// In the order of the columns of a table with no header.
    labels: &'static [&'static str],
    threshold: f64,
}

impl LabelKind {
    fn own_labels(&self) -> Labels {
        let names = self.labels.iter().map(|&name| name.to_owned());
        Labels::new(names.collect(), NEGATIVE_LABELS)
    }

    fn threshold(&self, settings: &Settings) -> f64 {
        settings
            .threshold
            .map_or(self.threshold, |threshold| threshold.0)
    }
}

impl TaskKind for LabelKind {
    fn settings(&self) -> &'static [&'static str] {
        &["labels", "threshold"]
    }

    fn fingerprint(&self, settings: &Settings) -> Result<String, TaskError> {
        let labels = settings.labels_or(self.labels)?.join("\n");
        Ok(format!(
            "labels={labels}\tthreshold={}",
            self.threshold(settings)
        ))
    }

    fn load(
        &'static self,
        spec: &TaskSpec,
        loader: &mut Loader,
    ) -> Result<Arc<dyn ReleasedHalf>, TaskError> {
        let labels = Labels::new(spec.settings.labels_or(self.labels)?, NEGATIVE_LABELS);
        let collection = Collection::load(spec, loader, |file, options| {
            holds_any(file, options, &|leaf| has_labels(leaf, &labels))
        })?;
        Ok(Arc::new(Classification {
            labels,
            threshold: self.threshold(&spec.settings),
            rules: spec.settings.rules,
            collection,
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

    fn looks_like_run(&self, leaf: &Leaf<'_>) -> bool {
        has_labels(leaf, &self.own_labels())
    }
}
