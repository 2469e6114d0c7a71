//! Released texts that come as a table, of titles and abstracts or of a task's own records.

use std::io;

use foldhash::HashMap;

use super::documents::Spellings;
use super::loader::{FileRole, Loader};
use super::record_texts::{RecordTexts, text_of};
use super::scope::Scope;
use crate::formats::tables::document_id;
use crate::formats::{Schema, holds, holds_any, read_prose, tables};
use crate::index::{DocumentId, Documents};
use crate::input::{Leaf, Limits, ReadOptions, Source};
use crate::problems::TaskError;
use crate::problems::catalogue::documents::{GOLD_AS_TEXTS, NO_TEXTS};
use crate::problems::log::{Line, ProblemLog};

/// Texts beyond this are read from their file each time.
const KEPT_TEXT_BYTES: usize = 100_000_000;

/// Scoring needs no text, so the file is read again when one is asked for.
#[derive(Debug)]
pub(crate) struct TextTable {
    file: Option<Source>,
    /// None for titles and abstracts.
    records: Option<RecordTexts>,
    pub limits: Limits,
}

impl TextTable {
    /// Also gives the documents that have a text. `is_gold` recognises a file of answers, which
    /// would pass for texts and be handed to participants.
    pub fn load(
        loader: &mut Loader,
        is_gold: &dyn Fn(&Leaf<'_>) -> bool,
    ) -> Result<(Documents, Self), TaskError> {
        Self::load_as(None, loader, is_gold)
    }

    /// The same for texts with the ids of a gold of this schema, if one is given.
    pub fn load_as(
        schema: Option<Schema>,
        loader: &mut Loader,
        is_gold: &dyn Fn(&Leaf<'_>) -> bool,
    ) -> Result<(Documents, Self), TaskError> {
        let records = schema.map(|schema| RecordTexts::new(schema, &loader.layouts));
        let (mut documents, given) = (Documents::default(), loader.file(FileRole::Texts));
        // A pipe can be read only once.
        let file = given.clone().filter(|file| file.path().is_file());
        let mut has_answers = file
            .as_ref()
            .is_some_and(|file| holds_any(file, &loader.options, is_gold).unwrap_or(false));
        let (left_out, mut spellings) = (loader.filtered_out.clone(), Spellings::default());
        let mut add = |id: &str, line: Line<'_>, log: &mut ProblemLog| {
            spellings.add(id, line, log);
            documents.extend(
                document_id(id, line, log)
                    .filter(|id| left_out.is_empty() || !left_out.contains(&id.to_string())),
            );
        };
        match (given.filter(|_| !has_answers), &records) {
            (None, _) => {}
            (Some(file), None) => loader.read_table(&file, tables::TEXTS, |row, log| {
                add(row.values[0], row.line, log)
            })?,
            (Some(file), Some(records)) => {
                let read = records.read(&file, &loader.options, &mut |id, fields, log| {
                    add(id, fields.line, log)
                });
                let log;
                (log, has_answers) = read.map_err(TaskError::reading(&file))?;
                let is_empty = documents.is_empty() && log.error_count() == 0;
                loader.problems.extend(log.into_problems());
                loader.report(FileRole::Texts, is_empty.then(|| NO_TEXTS.about_file(&[])));
            }
        }
        loader.report(
            FileRole::Texts,
            has_answers.then(|| GOLD_AS_TEXTS.about_file(&[])),
        );
        Ok((
            documents,
            Self {
                file,
                records,
                limits: loader.options.limits,
            },
        ))
    }

    /// A document's title and abstract, as offsets index them.
    pub fn text(
        &self,
        released: &Documents,
        scope: &Scope,
        document: &str,
    ) -> io::Result<Option<String>> {
        let (Some(file), Some(wanted)) = (&self.file, DocumentId::parse(document)) else {
            return Ok(None);
        };
        let options = ReadOptions::new(self.limits);
        let read = |is_wanted: &dyn Fn(&DocumentId<'_>) -> bool,
                    take: &mut dyn FnMut(DocumentId<'static>, String)| {
            let Some(records) = &self.records else {
                return read_prose(file, &options, is_wanted, take);
            };
            let read = records.read(file, &options, &mut |written, fields, _| {
                if let Some(id) = DocumentId::parse(written).filter(is_wanted) {
                    take(id.into_owned(), text_of(written, fields.own));
                }
            });
            read.map(drop)
        };
        let row_of = |id: &DocumentId<'_>| scope.row(scope.find(released, id)?);
        if scope.texts.get().is_none() {
            let (mut texts, mut bytes) = (HashMap::default(), 0);
            read(&|id| row_of(id).is_some(), &mut |id, text| {
                bytes += text.len();
                if let Some(row) = row_of(&id).filter(|_| bytes <= KEPT_TEXT_BYTES) {
                    texts.entry(row).or_insert(text);
                }
            })?;
            scope.texts.get_or_init(|| texts);
        }
        let mut found = row_of(&wanted).and_then(|row| scope.texts.get()?.get(&row).cloned());
        if found.is_none() {
            read(&|id| *id == wanted, &mut |_, text| {
                _ = found.get_or_insert(text)
            })?;
        }
        Ok(found)
    }
}

/// The role of a file that is not the gold or the entities.
pub(crate) fn role_by_content(
    member: &Source,
    by_name: Option<FileRole>,
    options: &ReadOptions,
) -> io::Result<Option<FileRole>> {
    // Broken gold looks like texts, which are released. So texts must be named as such.
    if by_name != Some(FileRole::Documents) && holds(member, tables::TEXTS, options)? {
        return Ok(by_name.filter(|&role| role == FileRole::Texts));
    }
    let is_list = by_name.is_none_or(|role| role == FileRole::Documents)
        && holds(member, tables::DOCUMENTS, options)?;
    Ok(is_list.then_some(FileRole::Documents))
}
