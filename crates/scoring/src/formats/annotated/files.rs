//! Tells the format of each file by its content, and joins the files of a folder into one whole.

use std::io;
use std::io::Read;

use foldhash::HashMap;
use memchr::memmem;

use super::brat::Standoff;
use super::lines::lines_of;
use super::token_records;
use crate::formats::annotated::conll::Columns;
use crate::formats::annotated::{
    Format, Passage, Role, Sink, bioc_json, bioc_xml, brat, conll, pubtator, table,
};
use crate::formats::choose::{Reader, Share, read_source, starts_like};
use crate::formats::json;
use crate::formats::survey::survey;
use crate::input::{
    Leaf, Limits, Peeked, ReadOptions, Source, Stop, composed, decode_line, is_bioc_xml,
};
use crate::layout::Placement;
use crate::problems::log::{Line, ProblemLog};
use crate::problems::wording::{counted, listed, quoted};
use crate::problems::{Code, Problem, Severity};
use std::collections::BTreeMap;

/// What reading found out about the files themselves.
#[derive(Clone, Debug, Default)]
pub(crate) struct Found {
    /// Among released texts: the content of each `.a1` file, by its document's number.
    pub standoff: HashMap<u32, String>,
    pub format: Option<Format>,
    /// Whether a table's header is that of DisTEMIST.
    pub has_distemist_header: bool,
}

/// A format, with what it takes to read it.
#[derive(Clone, Copy)]
enum Shape {
    PubTator,
    BiocXml,
    BiocJson,
    Brat,
    Conll,
    ConllJson,
    Mentions,
    Relations,
    /// The text of the document that the file is named after.
    Plain,
}

struct Files<'a> {
    role: Role,
    /// The format in whose terms an unrecognisable file is criticised.
    usual: Format,
    parts: bool,
    placement: &'a Placement,
    /// The lines of each document's `.a1` and `.a2` files, which name each other's mentions.
    split: BTreeMap<String, Standoff>,
    sink: &'a mut dyn Sink,
    found: Found,
    /// The current file's, unless it is unrecognisable.
    shape: Option<Shape>,
    is_piece: bool,
    /// For each document with a file of its own, that file's name.
    pieces: HashMap<String, String>,
    /// The name and content of each plain text, and whether it had a byte-order mark.
    plain: Vec<(String, String, bool)>,
    plain_bytes: u64,
}

/// Gives `sink` the records of `source`, which may be a folder.
pub(crate) fn read(
    source: &Source,
    role: Role,
    usual: Format,
    options: &ReadOptions,
    sink: &mut dyn Sink,
) -> io::Result<(Found, ProblemLog)> {
    let mut files = Files {
        role,
        usual,
        parts: options.parts,
        placement: &options.placement,
        split: BTreeMap::new(),
        sink,
        found: Found::default(),
        shape: None,
        is_piece: false,
        pieces: HashMap::default(),
        plain: Vec::new(),
        plain_bytes: 0,
    };
    let mut log = read_source(source, options, &mut files)?;
    if let Err(problem) = Stop::split(files.add_split_standoff(&mut log))? {
        log.abort(problem.in_file(source.name()));
    }
    if log.error_count() == 0 {
        files.add_plain_texts(source, &mut log);
    }
    Ok((files.found, log))
}

/// Whether a file is a whole run, and not one document's share of it.
pub(crate) fn looks_like_run(leaf: &Leaf<'_>) -> bool {
    let Ok(text) = &leaf.content else {
        return false;
    };
    match recognise(
        &leaf.place.name,
        text.head(),
        Format::PubTator,
        &Placement::default(),
    ) {
        None | Some(Shape::Brat) => false,
        // Without a header, a table of anything can have two numbers in a row.
        Some(Shape::Mentions) if json::start(text.head()).is_none() => {
            survey(text.head(), table::MENTIONS).is_ok_and(|survey| survey.header.is_some())
        }
        Some(_) => !is_named_after_document(&leaf.place.name, text.head()),
    }
}

fn recognise(name: &str, head: &[u8], usual: Format, placement: &Placement) -> Option<Shape> {
    const SAMPLED_LINES: usize = 64;
    let layout = &placement.layout;
    if is_bioc_xml(head) {
        return Some(Shape::BiocXml);
    }
    let lines = lines_of(head, SAMPLED_LINES);
    let fits = |schema| starts_like(head, schema);
    let has_header = |schema| {
        survey(head, schema).map_or(true, |survey| {
            survey.is_plausible && survey.header.is_some()
        })
    };
    let has_role = |roles: &[&str]| roles.iter().any(|role| layout.roles.contains_key(*role));
    let expects_tags =
        has_role(&["tokens", "tags"]) || (usual == Format::Conll && !has_role(&["start", "spans"]));
    let tagged = Columns::of(&lines, layout).filter(|columns| expects_tags || columns.is_usual());
    let laid_out = || match has_role(&["arg1", "arg2"]) {
        true => Some(Shape::Relations),
        false => table::is_laid_out(head, placement).then_some(Shape::Mentions),
    };
    // A bracket can be the first token.
    let has_key = lines.first().is_some_and(|line| {
        line.contains("\":") || line.contains("\",") || line.starts_with("[[") && line.contains(',')
    });
    if json::start(head).is_some() && (has_key || tagged.is_none()) {
        return if bioc_json::is_bioc(head) {
            Some(Shape::BiocJson)
        } else if (expects_tags || !layout.is_declared()) && token_records::recognises(head, layout)
        {
            Some(Shape::ConllJson)
        } else if let Some(shape) = laid_out() {
            Some(shape)
        } else if fits(table::MENTIONS) {
            Some(Shape::Mentions)
        } else {
            fits(table::RELATIONS).then_some(Shape::Relations)
        };
    }
    if pubtator::has_passages(&lines) {
        Some(Shape::PubTator)
    } else if brat::is_brat(&lines) {
        Some(Shape::Brat)
    } else if tagged.is_some() && expects_tags {
        Some(Shape::Conll)
    } else if let Some(shape) = (layout.is_declared() && !expects_tags && !is_standoff(name))
        .then(laid_out)
        .flatten()
    {
        Some(shape)
    } else if has_header(table::MENTIONS) {
        Some(Shape::Mentions)
    } else if has_header(table::RELATIONS) {
        Some(Shape::Relations)
    } else if pubtator::has_rows(&lines) {
        Some(Shape::PubTator)
    } else if usual == Format::PubTator && pubtator::has_only_relations(&lines) {
        Some(Shape::Relations)
    } else if fits(table::MENTIONS) {
        Some(Shape::Mentions)
    } else if is_standoff(name) {
        Some(Shape::Brat)
    } else if tagged.is_some() {
        Some(Shape::Conll)
    } else {
        fits(table::RELATIONS).then_some(Shape::Relations)
    }
}

/// Whether a file is named as one of brat's or of BioNLP-ST's.
pub(crate) fn is_standoff(name: &str) -> bool {
    ["ann", "a1", "a2"]
        .iter()
        .any(|extension| has_extension(name, extension))
}

fn has_extension(name: &str, extension: &str) -> bool {
    let name = name.strip_suffix(".gz").unwrap_or(name);
    (name.rsplit_once('.')).is_some_and(|(_, found)| found.eq_ignore_ascii_case(extension))
}

/// The id of the document that a file is named after.
fn stem(name: &str) -> String {
    let name = name.rsplit(['/', '\\']).next().unwrap_or(name);
    let name = name.strip_suffix(".gz").unwrap_or(name);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    composed(stem).replace(char::is_whitespace, "_")
}

/// As in a folder with a file for each article, such as `4137920_v1.xml`.
fn is_named_after_document(name: &str, head: &[u8]) -> bool {
    let stem = stem(name);
    let id = stem.split(['_', '.']).next().unwrap_or_default();
    let spellings = [
        format!("<id>{id}</id>"),
        format!("\"id\": \"{id}\""),
        format!("\"id\":\"{id}\""),
        format!("{id}|t|"),
    ];
    // Runs are numbered too, with short numbers.
    id.len() > 3 && (spellings.iter()).any(|id| memmem::find(head, id.as_bytes()).is_some())
}

impl Reader for Files<'_> {
    fn noun(&self) -> &'static str {
        match self.role {
            Role::Texts => "texts",
            Role::Run | Role::Gold => "annotations",
        }
    }

    fn shape(&self) -> String {
        "PubTator, BioC, brat's .ann files, CoNLL or a table of mentions".to_owned()
    }

    fn reads_xml(&self) -> bool {
        true
    }

    fn share_of(&mut self, leaf: &Leaf<'_>) -> Share {
        let (name, head) = match &leaf.content {
            Ok(text) => (leaf.place.name.as_str(), text.head()),
            Err(_) => ("", &[][..]),
        };
        self.shape =
            recognise(name, head, self.usual, self.placement).filter(|_| leaf.content.is_ok());
        // Prose can pass for a loose table, but not for a format with marks of its own.
        let is_marked = |shape: Shape| match shape {
            Shape::Mentions | Shape::Relations => head.contains(&b'\t'),
            Shape::Conll => head.iter().filter(|&&byte| byte == b'\n').count() > 2,
            _ => true,
        };
        if leaf.place.is_packed && has_extension(name, "txt") && !self.shape.is_some_and(is_marked)
        {
            self.shape = Some(Shape::Plain);
        }
        let share = match self.shape {
            Some(Shape::Plain) if self.role != Role::Texts => Share::Companion,
            Some(Shape::Plain | Shape::Brat) => Share::Piece,
            Some(_) if is_named_after_document(name, head) => Share::Piece,
            _ => Share::Whole,
        };
        self.is_piece = share == Share::Piece;
        share
    }

    fn is_plausible(&self, _leaf: &Leaf<'_>) -> bool {
        self.shape.is_some()
    }

    fn read(
        &mut self,
        text: &mut Peeked<'_>,
        limits: Limits,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        let name = log.file().to_owned();
        let is_json = json::start(text.head()).is_some();
        let shape = self.shape.take().unwrap_or(match self.usual {
            Format::Conll if is_json => Shape::ConllJson,
            _ if is_json => Shape::Mentions,
            Format::Conll => Shape::Conll,
            Format::Table => Shape::Mentions,
            Format::Brat => Shape::Brat,
            _ => Shape::PubTator,
        });
        if !matches!(shape, Shape::Plain) && std::mem::take(&mut self.is_piece) {
            self.claim(&name)?;
        }
        let (role, placement, sink) = (self.role, self.placement, &mut *self.sink);
        let layout = &placement.layout;
        match shape {
            Shape::PubTator => log.describe("PubTator", Vec::new),
            Shape::BiocXml => log.describe("BioC XML", Vec::new),
            Shape::BiocJson => log.describe("BioC JSON", Vec::new),
            Shape::Brat if has_extension(&name, "a1") || has_extension(&name, "a2") => {
                log.describe("BioNLP-ST standoff", Vec::new);
                self.found.format = Some(Format::Brat);
                self.plain_bytes += self
                    .split
                    .entry(stem(&name))
                    .or_default()
                    .add(&name, text, limits)?;
                return self.check_held(limits);
            }
            Shape::Brat => log.describe("brat standoff", Vec::new),
            _ => {}
        }
        let (format, result) = match shape {
            Shape::Plain => return self.keep_plain_text(name, text, limits),
            Shape::PubTator => (Format::PubTator, pubtator::read(text, limits, sink, log)),
            Shape::BiocXml => (Format::BiocXml, bioc_xml::read(text, limits, sink, log)),
            Shape::BiocJson => (Format::BiocJson, bioc_json::read(text, limits, sink, log)),
            Shape::Conll => (
                Format::Conll,
                conll::read(text, role, layout, limits, sink, log),
            ),
            Shape::ConllJson => (
                Format::Conll,
                token_records::read(text, role, layout, limits, sink, log),
            ),
            Shape::Brat => {
                let mut standoff = Standoff::default();
                standoff.add(&name, text, limits)?;
                let read = document_named(&name, sink, log)
                    .map(|document| standoff.send(document, sink, log));
                (Format::Brat, read.unwrap_or(Ok(())))
            }
            Shape::Mentions => {
                let start = text.head()[..text.head().len().min(1024)].to_ascii_lowercase();
                self.found.has_distemist_header |= memmem::find(&start, b"off0").is_some();
                (
                    Format::Table,
                    table::read_mentions(text, placement, limits, sink, log),
                )
            }
            Shape::Relations => (
                Format::Table,
                table::read_relations(text, placement, limits, sink, log),
            ),
        };
        self.found.format = Some(format);
        result
    }
}

fn document_named(name: &str, sink: &mut dyn Sink, log: &mut ProblemLog) -> Option<u32> {
    let line = Line {
        number: 1,
        text: name.as_bytes(),
    };
    sink.document(&stem(name), line, log)
}

impl Files<'_> {
    /// Two files for one document are two runs, unless the sender says otherwise.
    fn claim(&mut self, name: &str) -> Result<(), Stop> {
        let is_half = |name: &str, half: &str| has_extension(name, half);
        match self.pieces.insert(stem(name), name.to_owned()) {
            Some(earlier)
                if [("a1", "a2"), ("a2", "a1")]
                    .iter()
                    .any(|(a, b)| is_half(name, a) && is_half(&earlier, b))
                    && self.split[&stem(name)].files() == 1 =>
            {
                Ok(())
            }
            Some(earlier) if !self.parts => {
                let message = format!(
                    "Found two files for the document {}: {}.",
                    quoted(&stem(name)),
                    listed(&[&earlier, name])
                );
                let fix = "Pack one folder only. The parts of one run can stay together if you say that they are parts.";
                Err(Problem::error(Code::SeveralFiles, message, fix)
                    .times(2)
                    .into())
            }
            _ => Ok(()),
        }
    }

    fn keep_plain_text(
        &mut self,
        name: String,
        text: &mut Peeked<'_>,
        limits: Limits,
    ) -> Result<(), Stop> {
        let mut bytes = Vec::new();
        text.take(limits.line_bytes.saturating_add(1))
            .read_to_end(&mut bytes)?;
        self.plain_bytes += bytes.len() as u64;
        if bytes.len() as u64 > limits.line_bytes {
            return Err(limits.document_too_long().into());
        }
        self.plain
            .push((name, decode_line(&bytes).into_owned(), text.had_mark));
        self.check_held(limits)
    }

    fn check_held(&self, limits: Limits) -> Result<(), Stop> {
        const MAX_BYTES: u64 = 1_000_000_000;
        match self.plain_bytes > MAX_BYTES {
            true => Err(Limits {
                unpacked_bytes: MAX_BYTES,
                ..limits
            }
            .unpacked_too_large()
            .into()),
            false => Ok(()),
        }
    }

    fn add_split_standoff(&mut self, log: &mut ProblemLog) -> Result<(), Stop> {
        for mut standoff in std::mem::take(&mut self.split).into_values() {
            let name = standoff.first_file().to_owned();
            log.enter(&name);
            if let Some(document) = document_named(&name, self.sink, log) {
                if self.role == Role::Texts {
                    self.found.standoff.insert(document, standoff.text());
                } else if let Some(given) = self
                    .sink
                    .released_standoff(document)
                    .filter(|_| standoff.lacks_a1())
                {
                    standoff.add(
                        "the released .a1 file",
                        &mut given.as_bytes(),
                        Limits::default().for_accepted_files(),
                    )?;
                }
                standoff.send(document, self.sink, log)?;
            }
        }
        Ok(())
    }

    /// Beside brat's files, or given as the texts, they are documents. Elsewhere they are strays.
    fn add_plain_texts(&mut self, source: &Source, log: &mut ProblemLog) {
        let (mut strays, mut unannotated) = (Vec::new(), Vec::new());
        for (name, text, had_mark) in std::mem::take(&mut self.plain) {
            let is_document = match self.role {
                Role::Texts => true,
                Role::Gold => self.found.format == Some(Format::Brat),
                Role::Run => self.pieces.contains_key(&stem(&name)),
            };
            let inner_name = name.get(source.name().len() + 1..).unwrap_or(&name);
            if !is_document {
                strays.push(inner_name.to_owned());
                continue;
            } else if self.role == Role::Gold && !self.pieces.contains_key(&stem(&name)) {
                unannotated.push(inner_name.to_owned());
            }
            log.enter(&name);
            if let Some(document) = document_named(&name, self.sink, log) {
                self.sink.passage(document, Passage::whole(text));
                if had_mark {
                    self.sink.mark(document);
                }
                self.found.format.get_or_insert(Format::Brat);
            }
        }
        if !unannotated.is_empty() {
            let message = format!(
                "Found {} with no .ann file: {}. Each is a document, and is released unless the task has its own texts.",
                counted(unannotated.len() as u64, "text file"),
                listed(&unannotated)
            );
            let fix = "Take out what is no document, and give the others an empty .ann file.";
            let problem = Problem::new(Severity::Warning, Code::UnannotatedTexts, message, fix);
            log.push(problem.times(unannotated.len()).in_file(source.name()));
        }
        if !strays.is_empty() {
            let severity = match self.found.format {
                None => Severity::Error,
                Some(_) if self.parts => Severity::Warning,
                Some(_) => Severity::Note,
            };
            let message = format!(
                "Ignored {} with no annotations: {}.",
                counted(strays.len() as u64, "text file"),
                listed(&strays)
            );
            let fix =
                "If one of them should have been read, send it alone to see what is wrong with it.";
            let code = match severity {
                Severity::Error => Code::NoUsableFile,
                _ => Code::IgnoredFiles,
            };
            let problem = Problem::new(severity, code, message, fix);
            log.push(problem.times(strays.len()).in_file(source.name()));
        }
    }
}
