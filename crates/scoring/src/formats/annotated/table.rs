//! Mentions, or relations between concepts, as the rows of a table or of JSON.

use super::draft::{Draft, one_line};
use super::exports::as_plain_record;
use super::tags::token_column;
use crate::formats::annotated::{
    End, MentionRecord, Passage, Position, RelationRecord, Sink, Span, checked_span, offset,
};
use crate::formats::choose::{Reader, Rows};
use crate::formats::fields::{plain_text, split};
use crate::formats::records::{Item, Records, first_value};
use crate::formats::schema::OtherOrder;
use crate::formats::table_rows::{Joining, TableRows};
use crate::formats::{Blocks, LineReader, Row, RowSink, Schema, TableShape};
use crate::formats::{Column, Json};
use crate::input::{Limits, Peeked, Stop};
use crate::layout::{Ends, Layout, Placement, Purpose};
use crate::problems::catalogue::annotated::BAD_SPANS;
use crate::problems::log::ProblemLog;
use crate::problems::wording::quoted;

/// A quoted text may go on over this many lines.
const MAX_JOINED_LINES: usize = 20;

/// Words in the name of a column of codes.
const VOCABULARIES: &[&str] = &[
    "code",
    "codes",
    "cui",
    "cuis",
    "concept",
    "identifier",
    "mesh",
    "umls",
    "snomed",
    "icd",
    "hpo",
    "meddra",
    "decs",
    "rxnorm",
    "loinc",
    "omim",
    "chebi",
    "tax",
    "taxon",
    "taxonomy",
    "taxid",
    "kb",
    "norm",
    "normalization",
];

const DOCUMENT: &[&str] = &[
    "filename",
    "file",
    "pmid",
    "pmcid",
    "pubmedid",
    "doc",
    "docid",
    "document",
    "documentid",
    "article",
    "articleid",
];

pub(super) const MENTIONS: Schema = Schema {
    noun: "mentions",
    main: Some(1),
    lists_items: true,
    purpose: Purpose::Run,
    columns: &[
        Column::new("id", "filename", DOCUMENT),
        Column::new(
            "label",
            "label",
            &[
                "label",
                "type",
                "entitytype",
                "entitygroup",
                "class",
                "category",
            ],
        ),
        Column::new(
            "start",
            "start_span",
            &[
                "startspan",
                "start",
                "off0",
                "begin",
                "startoffset",
                "startchar",
                "offsetstart",
            ],
        ),
        Column::new(
            "end",
            "end_span",
            &[
                "endspan",
                "end",
                "off1",
                "stop",
                "endoffset",
                "endchar",
                "offsetend",
            ],
        ),
        Column::new(
            "text",
            "text",
            &["text", "span", "mention", "word", "entitytext"],
        ),
        Column::new(
            "code",
            "code",
            &[
                "code",
                "codes",
                "identifier",
                "conceptid",
                "concept",
                "mesh",
                "meshid",
                "cui",
                "snomed",
                "snomedcode",
                "snomedid",
                "sctid",
            ],
        )
        .or_with_word(VOCABULARIES)
        .list(),
    ],
    required: 4,
    other_orders: &[OtherOrder {
        positions: &[0, 2, 3, 4, 5, 6],
        applies: |fields| fields.get(1).is_some_and(|field| is_mark(field)),
    }],
    fits: |[document, label, start, end, ..]| {
        !document.is_empty()
            && !is_mark(document)
            && label.starts_with(char::is_alphabetic)
            && offset(start).is_some()
            && offset(end).is_some()
    },
    hides_a_row: |rest| {
        rest.windows(2).any(|two| {
            offset(two[0])
                .zip(offset(two[1]))
                .is_some_and(|(start, end)| start + 1 < end)
        })
    },
    has_prose: false,
    scores_by_key: false,
};

/// For a task that scores no codes, so that their columns cannot be in its way.
const MENTIONS_WITHOUT_CODES: Schema = {
    const ALL: &[Column] = MENTIONS.columns;
    Schema {
        columns: &[
            ALL[0],
            ALL[1],
            ALL[2],
            ALL[3],
            ALL[4],
            Column::new("code", "code", ALL[5].names.split_at(1).0).list(),
        ],
        ..MENTIONS
    }
};

/// Only a layout can give the last three.
const PLACED_MENTIONS: Schema = Schema {
    columns: ROLES.columns.split_at(9).0,
    ..MENTIONS
};

/// For a run that gives a document's codes and no offsets.
const CODES: Schema = Schema {
    required: 2,
    ..PLACED_MENTIONS
};

/// Every role that a layout can give for annotated text.
pub(crate) const ROLES: Schema = {
    const ALL: &[Column] = MENTIONS.columns;
    const ENDS: &[Column] = RELATIONS.columns;
    Schema {
        columns: &[
            ALL[0],
            ALL[1],
            ALL[2],
            ALL[3],
            ALL[4],
            ALL[5],
            Column::new("spans", "spans", &[]).list(),
            Column::new("passage", "passage", &[]),
            Column::new("input", "input", &[]),
            ENDS[2],
            ENDS[3],
            ENDS[4],
            Column::new("tokens", "tokens", &[]),
            Column::new("tags", "tags", &[]),
        ],
        ..MENTIONS
    }
};

pub(super) const RELATIONS: Schema = Schema {
    noun: "relations",
    main: Some(1),
    lists_items: true,
    purpose: Purpose::Run,
    columns: &[
        Column::new("id", "filename", DOCUMENT),
        Column::new(
            "label",
            "type",
            &["type", "relation", "relationtype", "label"],
        ),
        Column::new(
            "arg1",
            "entity1",
            &["entity1", "id1", "arg1", "chemical", "head", "subject"],
        ),
        Column::new(
            "arg2",
            "entity2",
            &["entity2", "id2", "arg2", "disease", "tail", "object"],
        ),
        Column::new("novelty", "novel", &["novel", "novelty"]),
    ],
    required: 4,
    other_orders: &[],
    fits: |[document, label, a, b, ..]| {
        let is_id = |id: &str| id.contains(|c: char| c.is_ascii_digit()) && !id.contains(' ');
        is_id(document) && label.starts_with(char::is_alphabetic) && is_id(a) && is_id(b)
    },
    hides_a_row: |rest| rest.iter().filter(|field| !field.is_empty()).count() > 1,
    has_prose: false,
    scores_by_key: false,
};

/// A mention's own id, such as `T12`, which must not pass for its document's.
fn is_mark(field: &str) -> bool {
    field.strip_prefix('T').and_then(offset).is_some()
}

/// Whether a file of mentions or relations starts with items that a layout or its shape places.
pub(super) fn is_laid_out(head: &[u8], placement: &Placement) -> bool {
    let records = Records::new(head, PLACED_MENTIONS, placement).adapted(as_plain_record);
    match placement.layout.is_declared() {
        true => records.applies(head),
        false => records.is_plausible(head) || starts_with_a_text(head),
    }
}

/// A text in which a tool found nothing has no list at all.
fn starts_with_a_text(head: &[u8]) -> bool {
    let first = first_value(head).map(|value| {
        value
            .nth(0)
            .filter(|it| matches!((&value, it), (Json::List(_), Json::Object(_))))
            .cloned()
            .unwrap_or(value)
    });
    let first = first.and_then(|first| as_plain_record(first, Purpose::Run).ok());
    first.is_some_and(|first| {
        let names = Vec::from_iter(first.members().iter().map(|(name, _)| name));
        first.at("text").is_some()
            && MENTIONS.candidates(&names)[2..4].iter().all(Vec::is_empty)
            && token_column(&names).is_none_or(|at| {
                first
                    .nth(at)
                    .and_then(|it| it.nth(0))
                    .is_some_and(|it| it.text().is_none())
            })
    })
}

pub(super) fn read_mentions(
    text: &mut Peeked<'_>,
    placement: &Placement,
    limits: Limits,
    sink: &mut dyn Sink,
    log: &mut ProblemLog,
) -> Result<(), Stop> {
    if !is_laid_out(text.head(), placement) {
        let schema = if sink.scores_ids() {
            MENTIONS
        } else {
            MENTIONS_WITHOUT_CODES
        };
        return Rows {
            schema,
            sink: &mut Table(mention, sink),
            placement,
        }
        .read(text, limits, log);
    }
    let mut document = None;
    let records = Records::new(text.head(), PLACED_MENTIONS, placement).adapted(as_plain_record);
    let records = records.scoring_codes(sink.scores_ids());
    records.check_unread_columns(text.head(), &|_| false)?;
    records.read(text, limits, log, &mut |item, log| {
        placed_mention(item, &mut document, &placement.layout, sink, log);
        sink.check(log)
    })
}

pub(super) fn read_relations(
    text: &mut Peeked<'_>,
    placement: &Placement,
    limits: Limits,
    sink: &mut dyn Sink,
    log: &mut ProblemLog,
) -> Result<(), Stop> {
    Rows {
        schema: RELATIONS,
        sink: &mut Table(relation, sink),
        placement,
    }
    .read(text, limits, log)
}

/// `document` is that of the record's earlier items.
fn placed_mention(
    mut item: Item<'_>,
    document: &mut Option<u32>,
    layout: &Layout,
    sink: &mut dyn Sink,
    log: &mut ProblemLog,
) {
    let is_only_a_code = !item.is_bare
        && layout.roles.contains_key("code")
        && sink.ranks_by_concepts()
        && [2, 3, 6].iter().all(|&at| item.values[at].is_none());
    let is_only_a_text = item.values[2..4]
        .iter()
        .chain(&item.values[6..8])
        .all(Option::is_none)
        && !(is_only_a_code && item.values[5].is_some())
        && item.own.at("text").is_some()
        && item.own.members().len() > 1
        && !item.is_nested
        && !item.is_bare;
    item.is_bare |= is_only_a_text;
    let record = Some(item.record).filter(|_| item.is_nested || is_only_a_text);
    let text = record.and_then(|record| record.at("text")?.text());
    let Some(cells) = item.cells(
        if is_only_a_code {
            CODES
        } else {
            PLACED_MENTIONS
        },
        text.is_none() || item.values[0].is_some(),
        log,
    ) else {
        return;
    };
    let ([id, label, start, end, words, code, spans, passage], line) =
        (std::array::from_fn(|at| cells[at].as_str()), item.line);
    if item.is_first_of_record || item.values[0].is_some() {
        *document = match &text {
            Some(text) if id.is_empty() => sink.document_with_text(text, line, log),
            _ => sink.document(id, line, log),
        };
    }
    let Some(document) = *document else {
        return;
    };
    if let Some(record) = record.filter(|_| item.is_first_of_record) {
        let section = |name: &str| {
            record
                .at(name)
                .or_else(|| {
                    record
                        .members()
                        .iter()
                        .find_map(|(_, inner)| inner.at(name))
                })?
                .text()
        };
        let sections = (0..)
            .zip(["title", "abstract"])
            .filter(|_| text.is_none())
            .filter_map(|(rank, kind)| Some((Position::Rank(rank), kind, section(kind)?)));
        for (position, kind, text) in
            sections.chain(text.clone().map(|text| (Position::Offset(0), "", text)))
        {
            sink.passage(
                document,
                Passage {
                    position,
                    kind: kind.into(),
                    text,
                },
            );
        }
    }
    // The cell is taken as it stands, since trimming it would move the offsets.
    if let Some(input) = item.values[8].as_ref().and_then(Json::text) {
        sink.passage(document, Passage::whole(input));
    }
    let spans = match spans {
        _ if item.is_bare => None,
        _ if is_only_a_code => Some(Vec::new()),
        "" => checked_span(start, end, line, log).map(|span| vec![span]),
        cell => spans_in(cell).or_else(|| {
            log.add_with(&BAD_SPANS, line, || quoted(cell));
            None
        }),
    };
    if let Some(mut spans) = spans {
        spans.iter_mut().for_each(|span| {
            span.end = span
                .end
                .saturating_add((layout.ends == Ends::Inclusive).into())
        });
        sink.mention(
            document,
            MentionRecord {
                ids: &[code],
                passage,
                ..MentionRecord::new(line, label, &spans, words)
            },
            log,
        );
    }
}

/// Reads `14-32,40-50`, `14 32;40 50` and `[[14, 32], [40, 50]]`.
fn spans_in(cell: &str) -> Option<Vec<Span>> {
    let numbers = cell
        .split(|c: char| c.is_whitespace() || "-–,;:[]()\"'".contains(c))
        .filter(|it| !it.is_empty());
    let numbers: Vec<u32> = numbers.map(|it| it.parse().ok()).collect::<Option<_>>()?;
    let (pairs, rest) = numbers.as_chunks();
    (!pairs.is_empty() && rest.is_empty() && !cell.starts_with('-')).then(|| {
        pairs
            .iter()
            .map(|&[start, end]| Span { start, end })
            .collect()
    })
}

/// Turns rows into records.
struct Table<'a>(
    fn(&Row<'_>, &mut dyn Sink, &mut ProblemLog),
    &'a mut dyn Sink,
);

impl RowSink for Table<'_> {
    fn row(&mut self, row: &Row<'_>, log: &mut ProblemLog) -> Result<(), Stop> {
        (self.0)(row, self.1, log);
        self.1.check(log)
    }

    /// The code comes after the text, so a text with a line break in it must be read to its end.
    fn table(
        &mut self,
        shape: &TableShape,
        blocks: &mut Blocks<'_>,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        let mut reader = LineReader::new(shape);
        let joining = Joining {
            separator: shape.separator,
            max_lines: MAX_JOINED_LINES,
            max_bytes: u64::MAX,
            starts_row: &|line| {
                (shape.schema.fits)(&shape.pick(&split(&plain_text(line), shape.separator).values))
            },
        };
        let mut rows = TableRows::new(blocks, joining);
        while let Some((row, _)) = rows.next()? {
            reader.read(row, log, |row, log| self.row(row, log))?;
            log.check_error_limit()?;
        }
        Ok(())
    }
}

fn mention(row: &Row<'_>, sink: &mut dyn Sink, log: &mut ProblemLog) {
    let [id, label, start, end, text, code, ..] = row.values;
    if row.is_bare() {
        sink.document(id, row.line, log);
        return;
    }
    let Some(span) = checked_span(start, end, row.line, log) else {
        return;
    };
    if let Some(document) = sink.document(id, row.line, log) {
        let mention = MentionRecord {
            ids: &[code],
            ..MentionRecord::new(row.line, label, std::slice::from_ref(&span), text)
        };
        sink.mention(document, mention, log);
    }
}

fn relation(row: &Row<'_>, sink: &mut dyn Sink, log: &mut ProblemLog) {
    let [id, label, a, b, remark, ..] = row.values;
    if let Some(document) = sink.document(id, row.line, log).filter(|_| !row.is_bare()) {
        let relation = RelationRecord {
            line: row.line,
            label,
            ends: [a, b].map(End::Concept),
            remark,
        };
        sink.relation(document, relation, log);
    }
}

impl Draft<'_> {
    pub fn table(&self, separator: &str) -> String {
        let rows = self.mentions().into_iter().map(|entity| {
            let (span, words) = (entity.spans[0], one_line(&self.words(entity)));
            let (id, label, ids) = (&self.id, &entity.label, entity.ids.join(separator));
            format!(
                "{id}\t{label}\t{}\t{}\t{words}\t{ids}\n",
                span.start, span.end
            )
        });
        rows.collect()
    }
}
