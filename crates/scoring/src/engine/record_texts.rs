//! Released texts that come as records with the task's own ids, such as questions or dialogues.

use std::io;

use foldhash::HashSet;

use crate::formats::{Cells, Column, Fields, Json, Schema, read_fields};
use crate::input::{ReadOptions, Source};
use crate::layout::{Layout, Layouts, Placement, Selector};
use crate::problems::log::ProblemLog;

/// How to find the ids in such a file, and the answers that must not be in it.
#[derive(Debug)]
pub(super) struct RecordTexts {
    schema: Schema,
    layout: Layout,
    answer: Option<(Column, Option<Selector>)>,
}

impl RecordTexts {
    /// `schema` is that of the gold.
    pub fn new(schema: Schema, Layouts { gold, run, .. }: &Layouts) -> Self {
        let id = run
            .roles
            .iter()
            .filter(|(role, it)| *role == "id" && !matches!(it, Selector::Position(_)));
        let answer = schema.main.map(|main| schema.columns[main]);
        Self {
            schema: Schema {
                noun: "texts",
                lists_items: false,
                fits: crate::formats::tables::DOCUMENTS.fits,
                ..schema.ids_alone()
            },
            layout: Layout {
                records: run.records.clone(),
                lines: run.lines,
                roles: id.map(|(role, it)| (role.clone(), it.clone())).collect(),
                ..Layout::default()
            },
            answer: answer.map(|column| (column, gold.roles.get(column.role).cloned())),
        }
    }

    /// Gives `take` each record and its id. Also says whether the records have answers.
    pub fn read(
        &self,
        file: &Source,
        options: &ReadOptions,
        take: &mut dyn FnMut(&str, &Fields<'_>, &mut ProblemLog),
    ) -> io::Result<(ProblemLog, bool)> {
        let options = options.placed(Placement {
            layout: self.layout.clone(),
            ..Placement::default()
        });
        // A test file often keeps the column, with one placeholder in every row.
        let mut answers = HashSet::default();
        let log = read_fields(
            file,
            (self.schema, Cells::Whole),
            &options,
            &|_| {},
            &mut |fields, log| {
                let is_header = fields.line.number == 1
                    && !fields.named
                    && fields.word(0).is_some_and(|it| self.schema.names_id(&it));
                if let Some(id) = fields.required(0, log).filter(|_| !is_header) {
                    take(&id, fields, log);
                }
                let answer = self
                    .answer(fields)
                    .filter(|it| answers.len() < 2 && !it.is_empty());
                answers.extend(answer.map(|it| it.to_value().to_string()));
                Ok(())
            },
        )?;
        Ok((log, answers.len() > 1))
    }

    fn answer<'f>(&self, fields: &'f Fields<'_>) -> Option<&'f Json<'f>> {
        let (column, declared) = self.answer.as_ref()?;
        // Inputs go by that name too.
        let is_telling = |name: &str| !name.eq_ignore_ascii_case("text");
        match declared {
            Some(name @ Selector::Name(path)) => fields.find(name).filter(|_| is_telling(path)),
            Some(_) => None,
            None => fields
                .own
                .members()
                .iter()
                .find(|(key, _)| is_telling(key) && column.is_named(key))
                .map(|it| &it.1),
        }
    }
}

/// The prose of a record, or all its other values if it has none.
pub(super) fn text_of(id: &str, record: &Json<'_>) -> String {
    let values = match record {
        Json::List(values) => Vec::from_iter(values),
        Json::Object(members) => members.iter().map(|it| &it.1).collect(),
        only => vec![only],
    };
    let mut texts = Vec::from_iter(
        values
            .into_iter()
            .filter_map(Json::text)
            .filter(|it| it.trim() != id),
    );
    if texts.iter().any(|it| it.trim().contains(' ')) {
        texts.retain(|it| it.trim().contains(' '));
    }
    texts.join(" ")
}
