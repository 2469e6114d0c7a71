//! Reads a task's texts and its list of scored documents.

use std::io;

use super::{Collection, Purpose};
use crate::scoring::formats::tables::{self, document_id};
use crate::scoring::formats::{Row, Schema, holds, read_rows};
use crate::scoring::index::Documents;
use crate::scoring::log::{Kind, Log};
use crate::scoring::task::Loader;
use crate::scoring::{
    FileRole, PresetFile, Problem, ReadOptions, Severity, Source, TaskError, TaskSpec,
};

pub(in crate::scoring) const DOCUMENTS_FILE: PresetFile = PresetFile {
    role: FileRole::Documents,
    required: false,
    title: "Scored documents",
    help: "One PMID a line. Without this list, every released document is scored, or with none released, every document of the gold.",
};

pub(in crate::scoring) const TEXTS_FILE: PresetFile = PresetFile {
    role: FileRole::Texts,
    required: false,
    title: "Abstracts",
    help: "One document a row, background documents included: PMID, title, abstract.",
};

static REPEATED_DOCUMENT: Kind = Kind {
    severity: Severity::Note,
    code: "duplicate-rows",
    message: "Found {rows} repeating an earlier document. Each document counts once.",
    fix: "Nothing to do, unless another id was meant.",
};

impl Collection {
    /// The documents that have a text. `holds_gold` recognises a file of answers, which would
    /// pass for texts and be handed to participants.
    pub fn load(
        spec: &TaskSpec,
        loader: &mut Loader,
        holds_gold: impl Fn(&Source, &ReadOptions) -> io::Result<bool>,
    ) -> Result<Self, TaskError> {
        let mut collection = Self {
            documents: Documents::default(),
            texts: None,
            limits: loader.options.limits,
        };
        let Some(file) = spec.files.get(&FileRole::Texts) else {
            return Ok(collection);
        };
        // A pipe can be read only once.
        collection.texts = file.path().is_file().then(|| file.clone());
        if collection.texts.is_some() && holds_gold(file, &loader.options).unwrap_or(false) {
            let problem = Problem::error(
                "gold-as-texts",
                "This file holds answers, but is given as the texts, which participants can download.",
                "Give a file of titles and abstracts alone, or none.",
            );
            loader.problems.push(problem.in_file(file.name()));
            return Ok(collection);
        }
        loader.read_table(file, &tables::TEXTS, |row, log| {
            if let Some(id) = document_id(row.values[0], row.line, log) {
                collection.documents.insert(id);
            }
        })?;
        Ok(collection)
    }

    pub(super) fn read_list(
        &self,
        source: &Source,
        loader: &mut Loader,
    ) -> Result<Documents, TaskError> {
        let mut list = Documents::default();
        loader.read_table(source, &tables::DOCUMENTS, |row, log| {
            match self.read_id(row.values[0], row.line, log) {
                Some(id) if list.find(&id).is_some() => log.add(&REPEATED_DOCUMENT, row.line),
                Some(id) => drop(list.insert(id)),
                None => {}
            }
        })?;
        Ok(list)
    }
}

impl Loader {
    /// Reads one of a task's own tables, which must have rows.
    pub(in crate::scoring) fn read_table(
        &mut self,
        source: &Source,
        schema: &'static Schema,
        mut take: impl FnMut(&Row<'_>, &mut Log),
    ) -> Result<(), TaskError> {
        let mut is_empty = true;
        let mut sink = |row: &Row<'_>, log: &mut Log| {
            is_empty = false;
            take(row, log);
        };
        let mut log = read_rows(source, schema, &self.options, &mut sink)
            .map_err(|error| TaskError::unreadable(source.name(), &error))?;
        if is_empty && log.error_count() == 0 {
            let message = format!(
                "The file has no {}: it is empty or holds no rows.",
                schema.noun
            );
            let fix = "Check that it is the right file and was written in full.";
            log.abort(Problem::error("no-rows", message, fix).in_file(source.name()));
        }
        self.problems.extend(log.into_problems());
        Ok(())
    }
}

/// For a run or a gold file without rows. `row` says what a row holds.
pub(in crate::scoring) fn no_rows(purpose: Purpose, row: &str) -> Problem {
    let (code, noun) = match purpose {
        Purpose::Run => ("no-predictions", "predictions"),
        Purpose::Gold => ("no-rows", "gold items"),
    };
    Problem::error(
        code,
        format!("The file has no {noun}: it is empty or holds no rows."),
        format!("Check that it is the right file and was written in full. A row holds {row}."),
    )
}

/// The role of a file that is not the gold or the entities.
pub(in crate::scoring) fn role_by_content(
    member: &Source,
    by_name: Option<FileRole>,
    options: &ReadOptions,
) -> io::Result<Option<FileRole>> {
    // Broken gold looks like texts, which are released. So texts must be named as such.
    if by_name != Some(FileRole::Documents) && holds(member, &tables::TEXTS, options)? {
        return Ok(by_name.filter(|&role| role == FileRole::Texts));
    }
    let is_list = by_name.is_none_or(|role| role == FileRole::Documents)
        && holds(member, &tables::DOCUMENTS, options)?;
    Ok(is_list.then_some(FileRole::Documents))
}
