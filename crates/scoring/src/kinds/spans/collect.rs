//! Gathers the records of a file, and logs what is wrong with any one of them.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::adjustments::Adjustments;
use super::few::Few;
use super::footprint::{Footprint, RECORD_BYTES};
use super::saved_lines::SavedLines;
use super::scheme::Spans;
use super::texts::{TextIds, Texts};
use super::wordings::{Wording, Wordings};
use crate::engine::CodeList;
use crate::engine::{IdPolicy, Spellings};
use crate::formats::annotated;
use crate::formats::annotated::{
    AttributeRecord, End, EventRecord, Found, MentionRecord, Novelty, Passage, Referent,
    RelationRecord, Role, Sink, Span, Text, Tokens,
};
use crate::formats::cells::list_in;
use crate::index::{Documents, same_label};
use crate::input::{ReadOptions, Source, Stop};
use crate::kinds::spans::align::{Aligner, Placed};
use crate::kinds::spans::identifiers::{self, Id};
use crate::kinds::spans::records::{Argument, Collection, Content, Mention, Relation};
use crate::kinds::spans::types::Types;
use crate::metrics::MatchLevel;
use crate::problems::catalogue::codes::INVALID_CODE;
use crate::problems::catalogue::spans::{
    BAD_LABEL, EMPTY_SPAN, MISFITTING_TEXT, MISPLACED, NEGATIVE, REVERSED, REVERSED_ANYWAY,
    ROUNDED_ID, TOO_MANY_IDS, UNKNOWN_LABEL, UNSCORED,
};
use crate::problems::log::{Line, ProblemLog};
use crate::problems::wording::quoted;

/// The blanks that may stand for what a file leaves out between passages, beside as many as its
/// texts and the released ones are long.
const GAP_BYTES: usize = 50_000_000;
/// About what one pair of ids takes as a relation.
const PAIR_BYTES: usize = 100;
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
    wordings: Wordings,
    /// Those that are the released ones are not copied.
    passages: Vec<Vec<Passage<'a>>>,
    /// The last record's document, and its id as it was written.
    last: Option<u32>,
    last_id: String,
    aligner: Aligner<'a>,
    placed: Placed,
    annotations: u64,
    sentences: u64,
    footprint: Footprint,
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
            set_of_mention: HashMap::default(),
            entity_types: scheme.entity_types.clone(),
            relation_types: scheme.relation_types.clone(),
            attribute_names: scheme.attribute_names.clone(),
        },
        places: SavedLines::default(),
        passages: Vec::new(),
        wordings: Wordings::default(),
        last: None,
        last_id: String::new(),
        aligner: Aligner::new(released),
        placed: Placed::default(),
        annotations: 0,
        sentences: 0,
        footprint: Footprint::default(),
    };
    let (found, mut log) = annotated::read(source, role, scheme.format, options, &mut collector)?;
    let Collector {
        mut collection,
        places,
        ..
    } = collector;
    if let Some(problem) = collector
        .aligner
        .verdict()
        .filter(|_| log.error_count() == 0)
    {
        log.abort(problem.in_file(source.name()));
    }
    let mut adjustments = collector.adjustments;
    adjustments.marked.sort_unstable();
    adjustments.marked.dedup();
    let mut blanks = GAP_BYTES;
    for (document, passages) in (0..).zip(collector.passages) {
        let content = &mut collection.contents[document as usize];
        let given = released.of(&collection.documents.id(document));
        let given = given.map_or("", Text::as_str);
        blanks += given.len() + passages.iter().map(|it| it.text.len()).sum::<usize>();
        let (text, fits) = Text::join(passages, &mut blanks);
        let is_released = role == Role::Run
            && !given.is_empty()
            && text.as_str() == given
            && adjustments.marked.binary_search(&document).is_err();
        if !is_released {
            content.text = text;
        }
        if !fits {
            let line = places.visit(&content.place, &mut log);
            log.add_with(&MISFITTING_TEXT, line, || {
                quoted(&collection.documents.id(document).to_string())
            });
        }
    }
    adjustments.apply(&mut collection, role, released, &places, &mut log);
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
        if self.last.is_some() && self.last_id == written {
            return self.last;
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
        written.clone_into(&mut self.last_id);
        self.last = Some(document);
        self.last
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

    fn passage(&mut self, document: u32, passage: Passage<'_>) {
        (self.footprint).hold(RECORD_BYTES + passage.text.len() + passage.kind.len());
        let earlier = &mut self.passages[document as usize];
        // A table can have the document's text in each of its rows.
        let is_repeat =
            |it: &Passage<'_>| it.position == passage.position && it.text == passage.text;
        if earlier.last().is_some_and(is_repeat) {
            return;
        }
        let released = self.released.of(&self.collection.documents.id(document));
        let text = match released.and_then(|text| text.section(earlier.len())) {
            Some(same) if same == passage.text => Cow::Borrowed(same),
            _ => Cow::Owned(passage.text.into_owned()),
        };
        if earlier.is_empty() {
            // A sentence is one passage, and an abstract with its title two.
            earlier.reserve_exact(if passage.kind.is_empty() { 1 } else { 2 });
        }
        earlier.push(Passage {
            position: passage.position,
            kind: passage.kind,
            text,
        });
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
        let spans = record.spans.iter().map(in_order);
        // The text follows the order of the fragments as written, so it would no longer fit.
        let text = if spans.clone().is_sorted() {
            record.text
        } else {
            ""
        };
        let mention = Mention {
            document,
            label,
            is_concept_only: record.spans.is_empty() || (record.is_part && !quirks.keeps_parts),
            is_reversed: reversed.is_some(),
            spans: Few::distinct(spans),
            wording: self.wording(text, &record, log),
            place: self.places.keep(line, log),
        };
        let id_bytes: usize = mention.ids().iter().map(|id| id.len() + 48).sum();
        self.hold(text.len() + id_bytes + size_of_val(record.spans), line);
        if record.repeats_ids {
            let cells = record.ids.iter().map(|cell| cell.len() + 1);
            self.footprint.name(1, id_bytes.max(cells.sum()));
        }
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
        // A BioC document is checked only once all its relations are in.
        if self.footprint.is_too_large() {
            return;
        }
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
        let ends = record.ends.map(|end| self.arguments(end));
        let [first_bytes, second_bytes] =
            (ends.each_ref()).map(|ends| self.bytes_of(ends.as_deref().unwrap_or_default()));
        let [Some(firsts), Some(seconds)] = ends else {
            self.footprint.name(1, first_bytes + second_bytes);
            return log.add(&TOO_MANY_IDS, line);
        };
        let pairs = firsts.len() * seconds.len();
        let bytes = pairs * PAIR_BYTES + first_bytes * seconds.len() + second_bytes * firsts.len();
        self.footprint.name(1, bytes);
        self.hold(0, line);
        if self.footprint.is_too_large() {
            return;
        }
        let (place, novelty) = (self.places.keep(line, log), Novelty::parse(record.remark));
        for first in &firsts {
            for second in &seconds {
                let index = self.collection.relations.len() as u32;
                (self.collection.contents[document as usize].relations).push(index);
                self.collection.relations.push(Relation {
                    label,
                    ends: [first.clone(), second.clone()],
                    types: [None; 2],
                    novelty,
                    is_impossible: false,
                    place,
                });
            }
        }
    }

    fn attributes(&mut self, of: Referent, records: &[AttributeRecord<'_>], log: &mut ProblemLog) {
        let own = records.iter().map(|it| RECORD_BYTES + it.value.len());
        self.footprint.hold(own.sum());
        let named = self.collection.add_attributes(of, records, log);
        self.footprint.name(records.len(), named);
    }

    fn event(&mut self, record: EventRecord<'_>, log: &mut ProblemLog) {
        let parts = 1 + record.arguments.len();
        self.footprint.hold(RECORD_BYTES * parts);
        let named = self.collection.add_event(&record, log);
        self.footprint.name(parts, named);
    }

    fn sentence(&mut self, tokens: &Tokens, log: &mut ProblemLog) -> Result<(), Stop> {
        self.sentences += 1;
        let mut placed = std::mem::take(&mut self.placed);
        self.aligner.place(tokens, &mut placed, log)?;
        let mut chunks = tokens.chunks.as_slice();
        for stretch in placed.stretches.drain(..) {
            let Range { start, end } = stretch.tokens;
            // A chunk that goes on in the next document is a mention in each.
            chunks = &chunks[chunks.partition_point(|chunk| chunk.tokens.end <= start)..];
            let Some(document) = self.document(&stretch.document, tokens.line(start), log) else {
                continue;
            };
            if stretch.is_new {
                self.passage(document, Passage::whole(tokens.sentence()));
            }
            for chunk in chunks.iter().take_while(|chunk| chunk.tokens.start < end) {
                let (first, last) = (chunk.tokens.start.max(start), chunk.tokens.end.min(end) - 1);
                let spans = [Span {
                    start: placed.spans[first].start,
                    end: placed.spans[last].end,
                }];
                let mention = MentionRecord::new(tokens.line(first), &chunk.label, &spans, "");
                self.mention(document, mention, log);
            }
        }
        self.placed = placed;
        Ok(())
    }

    fn end_names(&self) -> Option<[String; 2]> {
        let arguments = self.scheme.arguments.as_ref()?;
        Some(arguments.each_ref().map(|types| types[0].clone()))
    }

    fn check(&self, log: &ProblemLog) -> Result<(), Stop> {
        match self.footprint.is_too_large() {
            true => Err(self.footprint.refusal().into()),
            false => log.check_error_limit(),
        }
    }
}

impl Collector<'_> {
    fn hold(&mut self, bytes: usize, line: Line<'_>) {
        let excerpt = line.text.len().min(SavedLines::EXCERPT_BYTES);
        self.footprint.hold(RECORD_BYTES + bytes + excerpt);
    }

    fn wording(
        &mut self,
        text: &str,
        record: &MentionRecord<'_>,
        log: &mut ProblemLog,
    ) -> Arc<Wording> {
        let written = match record.ids {
            [] if text.is_empty() => return self.wordings.blank.clone(),
            [] => Some((text, "", None)),
            [cell] => Some((text, *cell, record.namespace)),
            _ => None,
        };
        if let Some(known) = written.and_then(|written| self.wordings.find(written)) {
            return known;
        }
        let (ids, is_flawed) = self.ids(record, log);
        let wording = Arc::new(Wording {
            text: text.into(),
            ids,
        });
        // A flaw must be logged for each line that has it.
        if let Some(written) = written.filter(|_| !is_flawed) {
            self.wordings.remember(written, wording.clone());
        }
        wording
    }

    /// Also says whether anything was logged.
    fn ids(&self, record: &MentionRecord<'_>, log: &mut ProblemLog) -> (Few<Id>, bool) {
        let quirks = &self.scheme.rules.quirks;
        if record.namespace.is_some() && record.namespace == quirks.ignored_namespace.as_deref() {
            return Default::default();
        }
        let mut is_flawed = false;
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
                is_flawed = true;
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
            return (Few::default(), true);
        }
        (Few::distinct(ids), is_flawed)
    }

    /// What an end stands for in this task: never nothing. None if that is too many ids.
    fn arguments(&self, end: End<'_>) -> Option<Vec<Argument>> {
        let scheme = self.scheme;
        let concepts = |ids: &mut dyn Iterator<Item = Id>| {
            Vec::from_iter(ids.take(MAX_IDS_AT_AN_END + 1).map(Argument::Concept))
        };
        let (concepts, name) = match end {
            End::Mention(index) if scheme.relates_mentions => {
                return Some(vec![Argument::Mention(index)]);
            }
            End::Mention(index) => {
                let mention = &self.collection.mentions[index as usize];
                if mention.ids().len() > MAX_IDS_AT_AN_END {
                    return None;
                }
                (concepts(&mut mention.ids().iter().cloned()), mention.text())
            }
            End::Concept(id) if !scheme.relates_mentions => {
                let separators = match scheme.splits_relation_ids {
                    true => &scheme.id_separators,
                    false => "",
                };
                (
                    concepts(&mut identifiers::split(id, separators, None, false)),
                    id,
                )
            }
            End::Concept(name) | End::Missing(name) => (Vec::new(), name),
        };
        if concepts.is_empty() {
            return Some(vec![Argument::Missing(name.into())]);
        }
        Some(concepts).filter(|all| all.len() <= MAX_IDS_AT_AN_END)
    }

    fn bytes_of(&self, ends: &[Argument]) -> usize {
        let bytes = ends.iter().map(|end| match end {
            Argument::Concept(id) => id.len(),
            Argument::Missing(name) => name.len(),
            Argument::Mention(index) => {
                size_of_val(&*self.collection.mentions[*index as usize].spans)
            }
        });
        bytes.sum()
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
