//! Chooses which of a source's files to read, and with which reader.

use std::fs::File;
use std::io;

use crate::formats::records::Records;
use crate::formats::skipped_files::{SkippedFiles, is_empty};
use crate::formats::survey::survey;
use crate::formats::{Row, RowSink, Schema, delimited, json};
use crate::input::{
    Depth, Foreign, Leaf, Limits, Member, Peeked, ReadOptions, Source, Stop, is_bioc_xml, spool,
    walk,
};
use crate::layout::Placement;
use crate::problems::log::ProblemLog;
use crate::problems::wording::{counted, listed, quoted};
use crate::problems::{Code, Problem};

/// Recognises and reads one kind of file.
pub(super) trait Reader {
    /// What the file holds, in the plural.
    fn noun(&self) -> &'static str;

    /// What such a file is, as in "a table with the columns ...".
    fn shape(&self) -> String;

    fn is_plausible(&self, leaf: &Leaf<'_>) -> bool;

    /// Asked of each file before anything else.
    fn share_of(&mut self, _leaf: &Leaf<'_>) -> Share {
        Share::Whole
    }

    fn reads_xml(&self) -> bool {
        false
    }

    fn read(
        &mut self,
        text: &mut Peeked<'_>,
        limits: Limits,
        log: &mut ProblemLog,
    ) -> Result<(), Stop>;
}

/// How much of what is looked for a file can hold.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Share {
    Whole,
    /// One document's share. All such files together are one whole.
    Piece,
    /// None, but it may belong to a piece, and so is read.
    Companion,
}

pub(super) struct Rows<'a> {
    pub schema: Schema,
    pub sink: &'a mut dyn RowSink,
    pub placement: &'a Placement,
}

impl Reader for Rows<'_> {
    fn noun(&self) -> &'static str {
        self.schema.noun
    }

    fn shape(&self) -> String {
        format!("a table with the columns {}", self.schema.column_list())
    }

    fn is_plausible(&self, leaf: &Leaf<'_>) -> bool {
        let fits = |head| Records::new(head, self.schema, self.placement).is_plausible(head);
        is_plausible(leaf, self.schema)
            || leaf
                .content
                .as_ref()
                .is_ok_and(|text| self.placement.purpose.is_some() && fits(text.head()))
    }

    fn read(
        &mut self,
        text: &mut Peeked<'_>,
        limits: Limits,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        let schema = Schema {
            purpose: self.placement.purpose.unwrap_or_default(),
            ..self.schema
        };
        if self.placement.purpose.is_some() {
            let records = Records::new(text.head(), schema, self.placement);
            records.check_unread_columns(text.head(), &|_| false)?;
            // The lines of a wrapped text could each pass for an id and a lone answer.
            if records.applies(text.head())
                || (!schema.lists_items && records.has_wrapped_cell(text.head()))
            {
                records.read(text, limits, log, &mut |item, log| {
                    let Some(cells) = item.cells(schema, true, log) else {
                        return Ok(());
                    };
                    let values = std::array::from_fn(|at| cells.get(at).map_or("", String::as_str));
                    self.sink.row(
                        &Row {
                            line: item.line,
                            values,
                            named: true,
                        },
                        log,
                    )
                })?;
                return self.sink.flush(log);
            }
        }
        match json::start(text.head()) {
            Some(_) => json::read(text, schema, limits, self.sink, log),
            None => delimited::read(text, schema, limits, self.sink, log),
        }
    }
}

/// Gives `sink` the rows of `source`.
pub(crate) fn read_rows(
    source: &Source,
    schema: Schema,
    options: &ReadOptions,
    sink: &mut dyn RowSink,
) -> io::Result<ProblemLog> {
    read_source(
        source,
        options,
        &mut Rows {
            schema,
            sink,
            placement: &options.placement,
        },
    )
}

/// Whatever is wrong with the bytes ends up in the log.
pub(super) fn read_source(
    source: &Source,
    options: &ReadOptions,
    reader: &mut dyn Reader,
) -> io::Result<ProblemLog> {
    let mut reading = Reading {
        source,
        options,
        reader,
        log: ProblemLog::of(&options.placement),
        container: None,
        pieces: 0,
        chosen: Vec::new(),
        passed_over: SkippedFiles::default(),
        fallback: None,
    };
    let walked = walk(source, options, Depth::Text, &mut |leaf| {
        reading.visit(leaf)
    });
    if let Err(problem) = Stop::split(walked.and_then(|()| reading.finish()))? {
        reading.log.abort(problem.in_file(source.name()));
    }
    if let Some(read_as) = reading.log.read_as(reading.container) {
        options.placement.read_as.get_or_init(|| read_as);
    }
    Ok(reading.log)
}

/// Whether any file in `source` starts like a file of `schema`.
pub(crate) fn holds(source: &Source, schema: Schema, options: &ReadOptions) -> io::Result<bool> {
    holds_any(source, options, &|leaf| is_plausible(leaf, schema))
}

/// Whether any file in `source` passes `test`.
pub(crate) fn holds_any(
    source: &Source,
    options: &ReadOptions,
    test: &dyn Fn(&Leaf<'_>) -> bool,
) -> io::Result<bool> {
    let mut found = false;
    let walked = walk(source, options, Depth::Text, &mut |leaf| {
        found |= test(&leaf);
        Ok(())
    });
    Ok(Stop::split(walked)?.is_ok() && found)
}

pub(crate) fn is_plausible(leaf: &Leaf<'_>, schema: Schema) -> bool {
    (leaf.content.as_ref()).is_ok_and(|text| starts_like(text.head(), schema))
}

pub(super) fn starts_like(head: &[u8], schema: Schema) -> bool {
    match json::start(head) {
        Some(_) => json::is_plausible(head, schema),
        None => survey(head, schema).map_or(true, |survey| survey.is_plausible),
    }
}

struct Reading<'a> {
    source: &'a Source,
    options: &'a ReadOptions,
    reader: &'a mut dyn Reader,
    log: ProblemLog,
    /// Of the pieces, only the first.
    chosen: Vec<String>,
    passed_over: SkippedFiles,
    pieces: u64,
    container: Option<&'static str>,
    /// The first file passed over. If it proves the only one, reading it explains what is wrong.
    fallback: Option<(String, Result<File, Problem>)>,
}

impl Reading<'_> {
    fn visit(&mut self, leaf: Leaf<'_>) -> Result<(), Stop> {
        let name = &leaf.place.name;
        let inner_name = leaf.place.path_in(self.source).to_owned();
        let layout = &self.options.placement.layout;
        if leaf.place.is_packed && !layout.is_for(&inner_name) {
            return Ok(());
        }
        let share = self.reader.share_of(&leaf);
        if !leaf.place.is_packed || layout.file.is_some() || self.reader.is_plausible(&leaf) {
            if share == Share::Whole || (share == Share::Piece && self.pieces == 0) {
                self.chosen.push(inner_name);
            }
            self.pieces += u64::from(share == Share::Piece);
            self.container = self.container.or(leaf.place.container);
            if self.chosen.len() <= 1 || self.options.parts {
                self.read(name, leaf.content.map_err(|foreign| foreign.problem())?)?;
            }
        } else {
            let is_first = self.chosen.is_empty() && self.passed_over.names.is_empty();
            let unread = || Member::Unread(inner_name.clone());
            self.options.report_member(self.source, unread);
            self.passed_over.add(inner_name, &leaf);
            if is_first && !is_empty(&leaf) {
                let content = match leaf.content {
                    Ok(mut text) => Ok(spool(&mut text)?),
                    Err(foreign) => Err(foreign.problem()),
                };
                self.fallback = Some((name.clone(), content));
            }
        }
        Ok(())
    }

    fn read(&mut self, name: &str, mut text: Peeked<'_>) -> Result<(), Stop> {
        if is_bioc_xml(text.head()) && !self.reader.reads_xml() {
            return Err(Foreign::BIOC.problem().into());
        }
        self.log.enter(name);
        let path = name.get(self.source.name().len() + 1..).unwrap_or(name);
        let read = || Member::Read(path.to_owned());
        self.options.report_member(self.source, read);
        self.reader
            .read(&mut text, self.options.limits, &mut self.log)
    }

    fn finish(&mut self) -> Result<(), Stop> {
        let noun = self.reader.noun();
        match (
            self.chosen.len(),
            self.passed_over.names.len(),
            self.fallback.take(),
        ) {
            (2.., ..) if !self.options.parts => {
                self.log = ProblemLog::default();
                let message = format!(
                    "Found {} files of {noun} where one is expected: {}.",
                    self.chosen.len(),
                    listed(&self.chosen)
                );
                let fix = "Keep one of them. The parts of one run can stay together if you say that they are parts.";
                Err(Problem::error(Code::SeveralFiles, message, fix)
                    .times(self.chosen.len())
                    .into())
            }
            (0, 1, Some((name, content))) => {
                let read = content
                    .map_err(Stop::from)
                    .and_then(|file| self.read(&name, Peeked::new(file)?));
                read.map_err(|stop| stop.in_file(&name))
            }
            (0, 0, _) => self
                .options
                .placement
                .layout
                .file
                .as_ref()
                .map_or(Ok(()), |file| {
                    let message = format!("The archive has no file named {}.", quoted(file));
                    Err(Problem::error(
                        Code::NoUsableFile,
                        message,
                        "Add it, or give it that name.",
                    )
                    .into())
                }),
            (0, ..) => {
                let message = format!(
                    "None of these files holds {noun}: {}.",
                    listed(&self.passed_over.names)
                );
                let fix = format!(
                    "Pack {}, or send it unpacked to see what is wrong with it.",
                    self.reader.shape()
                );
                Err(Problem::error(Code::NoUsableFile, message, fix).into())
            }
            _ => {
                if self.pieces > 1 {
                    self.chosen = vec![counted(self.pieces + self.chosen.len() as u64 - 1, "file")];
                }
                let problem = (self.passed_over).problem(&self.chosen, noun, self.options.parts);
                if let Some(problem) = problem {
                    self.log.push(problem.in_file(self.source.name()));
                }
                Ok(())
            }
        }
    }
}
