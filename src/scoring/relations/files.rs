//! Reads a task's entities, texts and list of scored documents.

use super::presets::RelationKind;
use crate::scoring::formats::tables::{self, BAD_ENTITY, ROUNDED_DOCUMENT, document_id};
use crate::scoring::formats::{Row, Schema, holds, read_rows};
use crate::scoring::index::{
    DocumentId, Documents, Entities, EntitiesBuilder, EntityId, Side, same_label, whole_number,
};
use crate::scoring::log::{Kind, Log};
use crate::scoring::task::Loader;
use crate::scoring::wording::{counted, listed, quoted};
use crate::scoring::{Problem, Severity, Source, TaskError};

static BAD_OFFSETS: Kind = Kind {
    severity: Severity::Error,
    code: "bad-offsets",
    message: "Found {rows} whose start and end are not two ascending whole numbers: {details}.",
    fix: "The columns are pmid, id, type, start, end and text. For another order, name them in a header.",
};

static UNKNOWN_TYPE: Kind = Kind {
    severity: Severity::Warning,
    code: "unknown-entity-type",
    message: "Found {rows} with an entity type that takes part in no relation: {details}.",
    fix: "Check its spelling. Any relation of such an entity is an impossible pair.",
};

static REPEATED_DOCUMENT: Kind = Kind {
    severity: Severity::Note,
    code: "duplicate-rows",
    message: "Found {rows} repeating an earlier document. Each document counts once.",
    fix: "Nothing to do, unless another id was meant.",
};

impl Loader {
    pub(super) fn entities(
        &mut self,
        source: &Source,
        preset: &RelationKind,
        documents: &mut Documents,
    ) -> Result<Entities, TaskError> {
        let mut builder = EntitiesBuilder::default();
        self.read(source, &tables::ENTITIES, |row, log| {
            let Row {
                line,
                values: [document, id, kind, start, end, ..],
            } = *row;
            let Some(document) = document_id(document, line, log) else {
                return;
            };
            let Some(id) = EntityId::parse(id).filter(|id| id.is_regular()) else {
                return log.add_with(&BAD_ENTITY, line, || quoted(id));
            };
            if whole_number(start)
                .zip(whole_number(end))
                .is_none_or(|(start, end)| start > end)
            {
                return log.add_with(&BAD_OFFSETS, line, || {
                    format!("{} to {}", quoted(start), quoted(end))
                });
            }
            let side = side_of(kind, preset);
            if side == Side::Neither {
                log.add_with(&UNKNOWN_TYPE, line, || quoted(kind));
            }
            builder.push(documents.insert(document), id, side);
        })?;

        let (entities, repeats) = builder.finish(documents.len());
        if !repeats.conflicting.is_empty() {
            let named = repeats
                .conflicting
                .iter()
                .map(|&(document, id)| format!("{id} in {}", documents.id(document)));
            let message = format!(
                "One id stands for entities of different types: {}.",
                listed(&named.collect::<Vec<_>>())
            );
            let problem = Problem::error(
                "conflicting-entities",
                message,
                "Give each entity of a document its own id.",
            );
            self.problems.push(
                problem
                    .times(repeats.conflicting.len())
                    .in_file(source.name()),
            );
        } else if repeats.alike > 0 {
            let message = format!(
                "Found {} repeating an earlier entity's id. Each counts once.",
                counted(repeats.alike as u64, "row")
            );
            let problem = Problem::new(
                Severity::Note,
                REPEATED_DOCUMENT.code,
                message,
                REPEATED_DOCUMENT.fix,
            );
            self.problems
                .push(problem.times(repeats.alike).in_file(source.name()));
        }
        Ok(entities)
    }

    /// Adds the documents that have a text.
    pub(super) fn texts(
        &mut self,
        source: &Source,
        documents: &mut Documents,
    ) -> Result<(), TaskError> {
        // Texts are handed to participants, and a file of relations would pass for texts.
        if source.path().is_file()
            && holds(source, &tables::RELATIONS, &self.options).unwrap_or(false)
        {
            let message = "This file holds relations, but is given as the texts, which participants can download.";
            let problem = Problem::error(
                "gold-as-texts",
                message,
                "Give the file of titles and abstracts, or none.",
            );
            self.problems.push(problem.in_file(source.name()));
            return Ok(());
        }
        self.read(source, &tables::TEXTS, |row, log| {
            if let Some(id) = document_id(row.values[0], row.line, log) {
                documents.insert(id);
            }
        })
    }

    pub(super) fn document_list(
        &mut self,
        source: &Source,
        released: &Documents,
    ) -> Result<Documents, TaskError> {
        let mut list = Documents::default();
        self.read(source, &tables::DOCUMENTS, |row, log| {
            let field = row.values[0];
            match document_id(field, row.line, log) {
                Some(id) if DocumentId::may_be_rounded(field) && released.find(&id).is_none() => {
                    log.add_with(&ROUNDED_DOCUMENT, row.line, || quoted(field));
                }
                Some(id) if list.find(&id).is_some() => log.add(&REPEATED_DOCUMENT, row.line),
                Some(id) => drop(list.insert(id)),
                None => {}
            }
        })?;
        Ok(list)
    }

    fn read(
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

fn side_of(kind: &str, preset: &RelationKind) -> Side {
    let [first, second] = &preset.arguments;
    let find = |same: fn(&str, &str) -> bool| {
        let sides = [(first, Side::First), (second, Side::Second)];
        sides
            .into_iter()
            .find(|(argument, _)| argument.types.iter().any(|known| same(known, kind)))
    };
    find(|a, b| a == b)
        .or_else(|| find(same_label))
        .map_or(Side::Neither, |(_, side)| side)
}
