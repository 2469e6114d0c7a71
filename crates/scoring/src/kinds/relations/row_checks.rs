//! The checks that need only the row itself.

use std::ops::Range;

use super::scheme::Relations;
use crate::engine::{Corpus, FIRST_IDS, IdPolicy, Purpose};
use crate::formats::{LineReader, Row, TableShape, split_line};
use crate::index::{DocumentId, Documents, EntityId, Label};
use crate::kinds::relations::fast_path::{FastPath, PlainRow};
use crate::kinds::relations::scheme::Direction;
use crate::problems::catalogue::documents::BAD_ENTITY;
use crate::problems::catalogue::relations::UNKNOWN_LABEL;
use crate::problems::log::{EXCERPT_BYTES, Line, Occurrences, ProblemLog};
use crate::problems::wording::quoted;

/// Stands for a document that only the collector can number.
pub(super) const UNNUMBERED: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct RowChecks<'a> {
    pub released: &'a Corpus<Relations>,
    pub unreleased: &'a Documents,
    /// Whether rows of any document can count.
    pub keeps_all: bool,
}

/// What is left of some consecutive lines. Line numbers count from the first of them.
#[derive(Default)]
pub(super) struct CheckedRows {
    pub lines: u64,
    /// Well-formed rows.
    pub rows: u64,
    pub kept: Vec<Kept>,
    /// The id of each kept row that is [`UNNUMBERED`].
    pub unnumbered: Vec<DocumentId<'static>>,
    /// Those of the first rows, if they are not released.
    pub first_ids: Vec<DocumentId<'static>>,
    /// The kept rows as they were written, for excerpts.
    pub texts: Vec<u8>,
    // These two can be nearly every row, so they bypass the log.
    pub negative: Occurrences,
    pub unknown_document: Occurrences,
    pub log: ProblemLog,
}

/// A row of a document that we know.
pub(super) struct Kept {
    pub document: u32,
    /// `None` if the row only shows that the document was covered.
    pub label: Option<u32>,
    pub entities: [EntityId; 2],
    pub line: u64,
    pub text: Range<usize>,
}

impl<'a> RowChecks<'a> {
    pub fn new(
        released: &'a Corpus<Relations>,
        unreleased: &'a Documents,
        purpose: Purpose,
    ) -> Self {
        let unknown_documents = released.kind.rules.unknown_documents;
        Self {
            released,
            unreleased,
            keeps_all: released.documents.is_empty()
                || (purpose == Purpose::Run && unknown_documents.counts()),
        }
    }

    /// Takes the lines that `plain` can read that way, and the others the general way.
    pub fn block(&self, block: &[u8], shape: &TableShape, plain: Option<&FastPath>) -> CheckedRows {
        let mut out = CheckedRows::default();
        let mut log = ProblemLog::default();
        let mut reader = LineReader::new(shape);
        let (mut rest, plain) = (block, plain.zip(shape.usual_separator()));
        loop {
            if let Some((plain, separator)) = plain {
                rest = self.plain_lines::<false>(plain, rest, separator, &mut out);
                rest = self.plain_lines::<true>(plain, rest, separator, &mut out);
            }
            let empty_lines = rest.iter().take_while(|&&byte| byte == b'\n').count();
            if empty_lines > 0 {
                out.lines += empty_lines as u64;
                rest = &rest[empty_lines..];
                continue;
            }
            if rest.is_empty() {
                return CheckedRows { log, ..out };
            }
            let text;
            (text, rest) = split_line(rest);
            out.lines += 1;
            if !text.is_empty() {
                let read = reader.read(
                    Line {
                        number: out.lines,
                        text,
                    },
                    &mut log,
                    |row, log| {
                        self.row(row, &mut out, log);
                        Ok(())
                    },
                );
                debug_assert!(read.is_ok(), "only the callback can fail");
            }
        }
    }

    /// Gives the text from the first line that is not plain.
    #[inline(never)]
    fn plain_lines<'b, const QUOTES: bool>(
        &self,
        plain: &FastPath,
        mut rest: &'b [u8],
        separator: u8,
        out: &mut CheckedRows,
    ) -> &'b [u8] {
        // With the instructions of newer processors, where there is one.
        pulp::Arch::new().dispatch(
            #[inline(always)]
            move || {
                while let Some((row, length, next)) = plain.line::<QUOTES>(rest, separator) {
                    out.lines += 1;
                    let line = Line {
                        number: out.lines,
                        text: &rest[..length],
                    };
                    self.plain_row(&row, line, out);
                    rest = &rest[next..];
                }
                rest
            },
        )
    }

    #[inline(always)]
    pub fn plain_row(&self, row: &PlainRow, line: Line<'_>, out: &mut CheckedRows) {
        let id = DocumentId::Number(row.document);
        self.accept(&id, Some(row.label), || row.entities(), line, out);
    }

    pub fn row(&self, row: &Row<'_>, out: &mut CheckedRows, log: &mut ProblemLog) {
        let Row {
            line,
            values: [document, label, a, b, ..],
            ..
        } = *row;
        let id = IdPolicy::Numeric.read(document, &self.released.documents, line, log);
        if row.is_bare() {
            return id
                .iter()
                .for_each(|id| self.accept(id, None, || [EntityId::new(b'T', 0); 2], line, out));
        }
        let mut entities = match [a, b].map(EntityId::parse) {
            [Some(a), Some(b)] => [a, b],
            [first, _] => {
                return log.add_with(&BAD_ENTITY, line, || {
                    quoted(if first.is_none() { a } else { b })
                });
            }
        };
        let Some(id) = id else { return };
        let kind = &self.released.kind;
        if kind.rules.direction == Direction::ByName
            && EntityId::is_argument(a, 2)
            && EntityId::is_argument(b, 1)
        {
            entities.reverse();
        }
        let labels = &kind.labels;
        let found = labels.find(label);
        if found.is_none() {
            log.add_named(&UNKNOWN_LABEL, line, label, || {
                labels.with_suggestion(label)
            });
        }
        self.accept(&id, found, || entities, line, out);
    }

    /// Where both ways of reading meet.
    #[inline(always)]
    fn accept(
        &self,
        id: &DocumentId<'_>,
        label: Option<Label>,
        entities: impl FnOnce() -> [EntityId; 2],
        line: Line<'_>,
        out: &mut CheckedRows,
    ) {
        out.rows += 1;
        if label == Some(Label::Negative) {
            out.negative.add(line);
        }
        let released = &self.released.documents;
        let mut document = released.find(id);
        if document.is_none() {
            out.unknown_document.add(line);
            if out.rows <= FIRST_IDS as u64 || self.keeps_all {
                out.note_unknown(id, self.keeps_all);
            }
            document = match self.keeps_all {
                true => Some(UNNUMBERED),
                false => self.unreleased.find(id).map(|it| it + released.len()),
            };
        }
        if let Some(document) = document {
            out.keep(document, label, entities(), line);
        }
    }
}

impl CheckedRows {
    #[cold]
    fn note_unknown(&mut self, id: &DocumentId<'_>, is_kept: bool) {
        if self.first_ids.len() < FIRST_IDS {
            self.first_ids.push(id.clone().into_owned());
        }
        if is_kept {
            self.unnumbered.push(id.clone().into_owned());
        }
    }

    fn keep(
        &mut self,
        document: u32,
        label: Option<Label>,
        entities: [EntityId; 2],
        line: Line<'_>,
    ) {
        let start = self.texts.len();
        let label = match label {
            Some(Label::Scored(label)) => Some(label),
            _ if self
                .kept
                .last()
                .is_some_and(|last| last.document == document && document != UNNUMBERED) =>
            {
                return;
            }
            _ => None,
        };
        self.texts
            .extend_from_slice(&line.text[..line.text.len().min(EXCERPT_BYTES)]);
        self.kept.push(Kept {
            document,
            label,
            entities,
            line: line.number,
            text: start..self.texts.len(),
        });
    }
}
