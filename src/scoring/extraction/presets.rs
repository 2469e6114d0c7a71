//! The presets whose answers are JSON.

use std::io;
use std::sync::{Arc, LazyLock};

use serde::Deserialize;

use super::queries::{Queries, has_answer};
use super::schema::Schema;
use super::{FIELDS, Field, QUERIES, WITHOUT_QUOTES};
use crate::scoring::formats::queries;
use crate::scoring::input::Leaf;
use crate::scoring::task::{Loader, ReleasedHalf, TaskKind, bad_settings};
use crate::scoring::{
    FileRole, Preset, PresetFile, ReadOptions, Settings, Source, TaskError, TaskSpec,
};

pub(in crate::scoring) const PRESETS: &[Preset] = &[POSOLOGY, JSON_EXTRACTION];

const POSOLOGY: Preset = Preset {
    name: "posology",
    title: "Posology",
    summary: "French dosage instructions, structured as JSON (Bobkova et al., 2025).",
    kind: &ExtractionKind {
        part_noun: "instruction",
        schema: Some(posology_schema),
    },
    ..JSON_EXTRACTION
};

const JSON_EXTRACTION: Preset = Preset {
    name: "json-extraction",
    title: "JSON extraction",
    summary: "Texts structured as JSON, under a schema that the task's task.toml gives.",
    label_noun: "field",
    item_noun: "query",
    measures: &[QUERIES, WITHOUT_QUOTES, FIELDS],
    files: &[
        PresetFile {
            role: FileRole::Gold,
            required: true,
            title: "Gold answers",
            help: "A JSON list of objects with query and entities. Each of these queries is scored.",
        },
        PresetFile {
            role: FileRole::Texts,
            required: false,
            title: "Queries",
            help: "A JSON list of the queries alone, background ones included. Without it, they are taken from the gold.",
        },
    ],
    has_official_rules: false,
    gold_holds_texts: true,
    kind: &ExtractionKind {
        part_noun: "item",
        schema: None,
    },
};

fn posology_schema() -> &'static [Field] {
    #[derive(Deserialize)]
    struct File {
        schema: Vec<Field>,
    }
    static FILE: LazyLock<File> = LazyLock::new(|| {
        toml::from_str(include_str!("posology.toml")).expect("the built-in schema is valid")
    });
    &FILE.schema
}

#[derive(Debug)]
struct ExtractionKind {
    /// What one object of an answer is called.
    part_noun: &'static str,
    /// Used unless the task gives its own.
    schema: Option<fn() -> &'static [Field]>,
}

impl ExtractionKind {
    fn schema(&self, settings: &Settings) -> Result<Schema, TaskError> {
        let fields = settings.schema.as_deref();
        let fields = fields.or_else(|| self.schema.map(|schema| schema()));
        let fields = fields.ok_or_else(|| {
            bad_settings(
                "This preset needs a schema, and the task has none.",
                "List the fields in task.toml, as in schema = [{ path = \"dose.value\", type = \"number\" }].",
            )
        })?;
        let ignored = settings.ignore_fields.as_deref().unwrap_or_default();
        Schema::new(fields, ignored, self.part_noun)
    }
}

impl TaskKind for ExtractionKind {
    fn settings(&self) -> &'static [&'static str] {
        &["schema", "ignore_fields"]
    }

    fn fingerprint(&self, settings: &Settings) -> Result<String, TaskError> {
        Ok(self.schema(settings)?.fingerprint())
    }

    fn load(
        &'static self,
        spec: &TaskSpec,
        loader: &mut Loader,
    ) -> Result<Arc<dyn ReleasedHalf>, TaskError> {
        let schema = self.schema(&spec.settings)?;
        Ok(Arc::new(Queries::load(schema, spec, loader)?))
    }

    /// One answer anywhere makes a file the gold.
    fn role_of(
        &self,
        member: &Source,
        _by_name: Option<FileRole>,
        options: &ReadOptions,
    ) -> io::Result<Option<FileRole>> {
        let (mut has_queries, mut has_answers) = (false, false);
        let log = queries::read(
            member,
            options,
            |record, _| has_answer(record),
            |answered, _| (has_queries, has_answers) = (true, has_answers || answered),
        )?;
        Ok(match has_answers {
            true => Some(FileRole::Gold),
            false => (has_queries && log.error_count() == 0).then_some(FileRole::Texts),
        })
    }

    fn looks_like_run(&self, leaf: &Leaf<'_>) -> bool {
        queries::is_plausible(leaf)
    }
}
