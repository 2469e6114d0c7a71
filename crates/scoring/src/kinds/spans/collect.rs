//! Gathers the records of a file, and logs what is wrong with any one of them.

use std::collections::VecDeque;
use std::io;

use foldhash::HashMap;

use super::adjustments::Adjustments;
use super::scheme::Spans;
use super::texts::{TextIds, Texts};
use crate::engine::CodeList;
use crate::engine::{IdPolicy, Spellings};
use crate::formats::annotated;
use crate::formats::annotated::{
    AttributeRecord, End, EventRecord, Found, MentionRecord, Novelty, Passage, Referent,
    RelationRecord, Role, Sink, Span, Text, Token,
};
use crate::formats::cells::list_in;
use crate::human_bytes;
use crate::index::{Documents, same_label};
use crate::input::{ReadOptions, Source, Stop};
use crate::kinds::spans::align::Aligner;
use crate::kinds::spans::identifiers;
use crate::kinds::spans::records::{Argument, Collection, Content, Mention, Relation, SavedLines};
use crate::kinds::spans::types::Types;
use crate::metrics::MatchLevel;
use crate::problems::catalogue::codes::INVALID_CODE;
use crate::problems::catalogue::spans::{
    BAD_LABEL, EMPTY_SPAN, MISFITTING_TEXT, MISPLACED, NEGATIVE, REVERSED, REVERSED_ANYWAY,
    ROUNDED_ID, TOO_MANY_IDS, UNKNOWN_LABEL, UNSCORED,
};
use crate::problems::log::{Line, ProblemLog};
use crate::problems::wording::quoted;
use crate::problems::{Code, Problem};

/// Unlike rows of relations, annotations are matched in memory.
const MAX_HELD_BYTES: u64 = 2_000_000_000;
/// About what a record takes beside its strings.
const RECORD_BYTES: u64 = 200;
/// Ids at one end of a relation, which multiply with those at the other.
const MAX_IDS_AT_AN_END: usize = 100;

/// A file that has been read, before the checks that need all of it.
pub(super) struct Collected {
    pub collection: Collection,
    pub places: SavedLines,
    pub found: Found,
    pub log: ProblemLog,
    /// Mentions and relations, whether kept or not.
    pub annotations: u64,
    pub sentences: u64,
}

struct Collector<'a> {
    scheme: &'a Spans,
    role: Role,
    spellings: Spellings,
    /// The ids of the documents with each text, once a record has come without one.
    by_text: Option<HashMap<String, VecDeque<String>>>,
    text_ids: TextIds,
    adjustments: Adjustments,
    released: Texts<'a>,
    collection: Collection,
    places: SavedLines,
    passages: Vec<Vec<Passage>>,
    /// The id of the last record's document, as it was written.
    last: Option<(String, u32)>,
    aligner: Aligner<'a>,
    annotations: u64,
    sentences: u64,
    held_bytes: u64,
}

pub(super) fn collect(
    source: &Source,
    role: Role,
    scheme: &Spans,
    released: Texts<'_>,
    options: &ReadOptions,
) -> io::Result<Collected> {
    let mut collector = Collector {
        scheme,
        role,
        spellings: Spellings::default(),
        by_text: None,
        text_ids: TextIds::default(),
        adjustments: Adjustments::default(),
        released,
        collection: Collection {
            documents: Documents::default(),
            contents: Vec::new(),
            mentions: Vec::new(),
            relations: Vec::new(),
            attribute_sets: Vec::new(),
            entity_types: scheme.entity_types.clone(),
            relation_types: scheme.relation_types.clone(),
            attribute_names: scheme.attribute_names.clone(),
        },
        places: SavedLines::default(),
        passages: Vec::new(),
        last: None,
        aligner: Aligner::new(released),
        annotations: 0,
        sentences: 0,
        held_bytes: 0,
    };
    let (found, mut log) = annotated::read(source, role, scheme.format, options, &mut collector)?;
    let Collector {
        mut collection,
        places,
        ..
    } = collector;
    if let Some(problem) = collector.aligner.verdict() {
        log.abort(problem.in_file(source.name()));
    }
    for (document, passages) in (0..).zip(collector.passages) {
        let content = &mut collection.contents[document as usize];
        let fits;
        (content.text, fits) = Text::join(passages);
        if !fits {
            let line = places.visit(&content.place, &mut log);
            log.add_with(&MISFITTING_TEXT, line, || {
                quoted(&collection.documents.id(document).to_string())
            });
        }
    }
    collector
        .adjustments
        .apply(&mut collection, role, released, &places, &mut log);
    Ok(Collected {
        collection,
        places,
        found,
        log,
        annotations: collector.annotations,
        sentences: collector.sentences,
    })
}

impl Sink for Collector<'_> {
    fn document(&mut self, written: &str, line: Line<'_>, log: &mut ProblemLog) -> Option<u32> {
        if let Some((_, document)) = self.last.as_ref().filter(|(last, _)| last == written) {
            return Some(*document);
        }
        if self.role != Role::Run {
            self.spellings.add(written, line, log);
        }
        let id = IdPolicy::FileName.read(written, self.released.documents, line, log)?;
        let document = self.collection.documents.insert(id);
        if document as usize == self.collection.contents.len() {
            self.hold(written.len(), line);
            self.passages.push(Vec::new());
            self.collection.contents.push(Content {
                place: self.places.keep(line, log),
                ..Content::default()
            });
        }
        self.last = Some((written.to_owned(), document));
        Some(document)
    }

    fn document_with_text(
        &mut self,
        text: &str,
        line: Line<'_>,
        log: &mut ProblemLog,
    ) -> Option<u32> {
        let released = self.released;
        let by_text = self.by_text.get_or_insert_with(|| {
            let mut by_text = HashMap::<_, VecDeque<_>>::default();
            for (id, text) in released.documents.ids().zip(released.texts) {
                by_text
                    .entry(text.as_str().trim_end().to_owned())
                    .or_default()
                    .push_back(id.to_string());
            }
            by_text
        });
        let id = match by_text
            .get_mut(text.trim_end())
            .and_then(VecDeque::pop_front)
        {
            Some(id) => id,
            None => self.text_ids.next(text),
        };
        self.document(&id, line, log)
    }

    fn mark(&mut self, document: u32) {
        self.adjustments.marked.push(document);
    }

    fn scores_ids(&self) -> bool {
        self.scheme.has(MatchLevel::has_ids)
            || (self.scheme.has(MatchLevel::is_of_relations) && !self.scheme.relates_mentions)
    }

    fn scores_relation(&self, label: &str) -> bool {
        let types = &self.scheme.relation_types;
        self.scheme.has(MatchLevel::is_of_relations)
            && (types.is_open()
                || label.is_empty()
                || types
                    .known(label)
                    .is_some_and(|known| types.is_scored(known)))
    }

    fn ranks_by_concepts(&self) -> bool {
        self.scheme.levels[0] == MatchLevel::Concepts
    }

    fn scores_attributes(&self) -> bool {
        self.scheme.has(MatchLevel::is_of_attributes)
    }

    fn scores_events(&self) -> bool {
        self.scheme.has(MatchLevel::is_of_events)
    }

    fn relates_mentions(&self) -> bool {
        self.scheme.relates_mentions
    }

    fn released_standoff(&self, document: u32) -> Option<String> {
        let released = self
            .released
            .documents
            .find(&self.collection.documents.id(document))?;
        self.released.standoff?.get(&released).cloned()
    }

    fn passage(&mut self, document: u32, passage: Passage) {
        self.held_bytes += RECORD_BYTES + Text::padding(passage.position);
        self.held_bytes += (passage.text.len() + passage.kind.len()) as u64;
        self.passages[document as usize].push(passage);
    }

    fn mention(
        &mut self,
        document: u32,
        record: MentionRecord<'_>,
        log: &mut ProblemLog,
    ) -> Option<u32> {
        self.annotations += 1;
        let (line, quirks) = (record.line, &self.scheme.rules.quirks);
        let reversed = record.spans.iter().find(|span| span.start > span.end);
        let types = &self.collection.entity_types;
        let is_scored = || {
            types.is_open()
                || types
                    .known(record.label)
                    .is_some_and(|known| types.is_scored(known))
        };
        if let Some(span) = reversed.filter(|_| is_scored()) {
            let kind = if quirks.accepts_reversed || log.accepts(&REVERSED) {
                &REVERSED_ANYWAY
            } else {
                &REVERSED
            };
            log.add_with(kind, line, || format!("{} to {}", span.start, span.end));
        }
        let types = &mut self.collection.entity_types;
        let label = find_type(types, record.label, line, log)?;
        let is_empty = record.spans.iter().all(|span| span.start == span.end);
        let is_placed = !record.spans.is_empty() && types.is_scored(label);
        if is_placed && quirks.drops_misplaced && (is_empty || record.is_outside_passage) {
            log.add(&MISPLACED, line);
            return None;
        } else if is_placed && is_empty {
            log.add(&EMPTY_SPAN, line);
        }
        let in_order = |span: &Span| Span {
            start: span.start.min(span.end),
            end: span.start.max(span.end),
        };
        let mut spans: Vec<_> = record.spans.iter().map(in_order).collect();
        // The text follows the order of the fragments as written, so it would no longer fit.
        let text = if spans.is_sorted() { record.text } else { "" };
        spans.sort_unstable();
        spans.dedup();
        let mention = Mention {
            document,
            label,
            is_concept_only: spans.is_empty() || (record.is_part && !quirks.keeps_parts),
            is_reversed: reversed.is_some(),
            spans: spans.into(),
            text: text.into(),
            ids: self.ids(&record, log),
            attribute_set: None,
            place: self.places.keep(line, log),
        };
        let id_bytes: usize = mention.ids.iter().map(|id| id.len() + 48).sum();
        self.hold(text.len() + id_bytes + size_of_val(record.spans), line);
        let index = self.collection.mentions.len() as u32;
        self.collection.mentions.push(mention);
        if !record.passage.is_empty() {
            self.hold(record.passage.len(), line);
            self.adjustments
                .in_passages
                .push((index, record.passage.to_owned()));
        }
        (self.collection.contents[document as usize].mentions).push(index);
        Some(index)
    }

    fn relation(&mut self, document: u32, record: RelationRecord<'_>, log: &mut ProblemLog) {
        self.annotations += 1;
        let line = record.line;
        let types = &mut self.collection.relation_types;
        let is_negative = |label: &String| same_label(label, record.label);
        if types.known(record.label).is_none()
            && self.scheme.negative_labels.iter().any(is_negative)
        {
            return log.add(&NEGATIVE, line);
        }
        if !self.scheme.has(MatchLevel::is_of_relations) {
            return log.add_with(&UNSCORED, line, || "relations".to_owned());
        }
        let Some(label) = find_type(types, record.label, line, log) else {
            return;
        };
        let [firsts, seconds] = record.ends.map(|end| self.arguments(end));
        if firsts.len().max(seconds.len()) > MAX_IDS_AT_AN_END {
            return log.add(&TOO_MANY_IDS, line);
        }
        let place = self.places.keep(line, log);
        for first in &firsts {
            for second in &seconds {
                let ends = [first.clone(), second.clone()];
                let bytes = ends.each_ref().map(|end| match end {
                    Argument::Concept(name) | Argument::Missing(name) => name.len(),
                    Argument::Mention(_) => 0,
                });
                self.hold(bytes.iter().sum(), line);
                let index = self.collection.relations.len() as u32;
                (self.collection.contents[document as usize].relations).push(index);
                self.collection.relations.push(Relation {
                    document,
                    label,
                    ends,
                    types: [None; 2],
                    novelty: Novelty::parse(record.remark),
                    is_impossible: false,
                    place: place.clone(),
                });
            }
            if self.held_bytes > MAX_HELD_BYTES {
                return;
            }
        }
    }

    fn attributes(&mut self, of: Referent, records: &[AttributeRecord<'_>], log: &mut ProblemLog) {
        self.held_bytes += RECORD_BYTES * records.len() as u64;
        self.held_bytes += self.collection.add_attributes(of, records, log);
    }

    fn event(&mut self, record: EventRecord<'_>, log: &mut ProblemLog) {
        self.held_bytes += RECORD_BYTES * (1 + record.arguments.len() as u64);
        self.held_bytes += self.collection.add_event(&record, log);
    }

    fn sentence(&mut self, tokens: &[Token], log: &mut ProblemLog) -> Result<(), Stop> {
        self.sentences += 1;
        let placed = self.aligner.place(tokens, log)?;
        for stretch in placed {
            let tokens = &tokens[stretch.tokens];
            let Some(document) = self.document(&stretch.document, tokens[0].line(), log) else {
                continue;
            };
            if let Some(passage) = stretch.passage {
                self.passage(document, passage);
            }
            let mut spans = stretch.spans.as_slice();
            for chunk in tokens.chunk_by(|_, next| !next.starts_chunk) {
                let span = Span {
                    start: spans[0].start,
                    end: spans[chunk.len() - 1].end,
                };
                spans = &spans[chunk.len()..];
                if let Some(label) = &chunk[0].label {
                    let line = chunk[0].line();
                    self.mention(document, MentionRecord::new(line, label, &[span], ""), log);
                }
            }
        }
        Ok(())
    }

    fn end_names(&self) -> Option<[String; 2]> {
        let arguments = self.scheme.arguments.as_ref()?;
        Some(arguments.each_ref().map(|types| types[0].clone()))
    }

    fn check(&self, log: &ProblemLog) -> Result<(), Stop> {
        if self.held_bytes <= MAX_HELD_BYTES {
            return log.check_error_limit();
        }
        let message = format!(
            "The file's texts and annotations take more than the limit of {} in memory.",
            human_bytes(MAX_HELD_BYTES)
        );
        let fix = "Leave out the texts, and the documents that the task did not release.";
        Err(Problem::error(Code::TooManyAnnotations, message, fix).into())
    }
}

impl Collector<'_> {
    fn hold(&mut self, bytes: usize, line: Line<'_>) {
        let excerpt = line.text.len().min(SavedLines::EXCERPT_BYTES);
        self.held_bytes += RECORD_BYTES + (bytes + excerpt) as u64;
    }

    fn ids(&self, record: &MentionRecord<'_>, log: &mut ProblemLog) -> Box<[Box<str>]> {
        let quirks = &self.scheme.rules.quirks;
        if record.namespace.is_some() && record.namespace == quirks.ignored_namespace.as_deref() {
            return Box::default();
        }
        let mut ids = Vec::with_capacity(1);
        let fields = record.ids.iter().flat_map(|&cell| {
            let list = list_in(cell);
            list.is_none()
                .then_some(cell)
                .into_iter()
                .chain(list.into_iter().flatten())
        });
        for field in fields {
            if identifiers::is_rounded(field) && self.scores_ids() {
                log.add_with(&ROUNDED_ID, record.line, || quoted(field));
            }
            let separators = &self.scheme.id_separators;
            ids.extend(identifiers::split(
                field,
                separators,
                record.namespace,
                quirks.dash_is_id,
            ));
        }
        // A task's list may name a combination of codes as a whole.
        let is_listed = |codes: &CodeList| {
            record.ids.iter().any(|cell| codes.find(cell).is_some())
                || ids.iter().all(|id| codes.find(id).is_some())
        };
        if self.released.codes.is_some_and(|codes| !is_listed(codes)) {
            log.add_with(&INVALID_CODE, record.line, || quoted(&ids.join("+")));
            ids.clear();
        }
        ids.sort_unstable();
        ids.dedup();
        ids.into()
    }

    /// What an end stands for in this task: never nothing.
    fn arguments(&self, end: End<'_>) -> Vec<Argument> {
        let scheme = self.scheme;
        let (concepts, name): (Vec<_>, &str) = match end {
            End::Mention(index) if scheme.relates_mentions => {
                return vec![Argument::Mention(index)];
            }
            End::Mention(index) => {
                let mention = &self.collection.mentions[index as usize];
                (mention.ids.to_vec(), &mention.text)
            }
            End::Concept(id) if !scheme.relates_mentions => {
                let separators = match scheme.splits_relation_ids {
                    true => &scheme.id_separators,
                    false => "",
                };
                (
                    identifiers::split(id, separators, None, false).collect(),
                    id,
                )
            }
            End::Concept(name) | End::Missing(name) => (Vec::new(), name),
        };
        if concepts.is_empty() {
            return vec![Argument::Missing(name.into())];
        }
        concepts.into_iter().map(Argument::Concept).collect()
    }
}

/// A type that is known but not scored is kept, since it says what a relation's end is.
pub(super) fn find_type(
    types: &mut Types,
    written: &str,
    line: Line<'_>,
    log: &mut ProblemLog,
) -> Option<u32> {
    let found = types.find(written);
    match found {
        Some(label) if types.is_scored(label) => {}
        Some(_) => log.add_with(&UNSCORED, line, || quoted(written)),
        None if types.is_open() => log.add_with(&BAD_LABEL, line, || quoted(written)),
        None => log.add_named(&UNKNOWN_LABEL, line, written, || {
            match types.suggest(written) {
                Some(meant) => format!("{} (did you mean {meant}?)", quoted(written)),
                None => quoted(written),
            }
        }),
    }
    found
}
