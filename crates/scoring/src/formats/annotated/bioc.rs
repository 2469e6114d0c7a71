//! The records that follow from a BioC document.

use foldhash::{HashMap, HashSet};

use super::bioc_document::{Document, Element, Strings};
use super::text::characters;
use crate::formats::annotated::{
    End, MentionRecord, Passage, Position, RelationRecord, Sink, Span, checked_offset, narrowed,
};
use crate::problems::catalogue::annotated::INCOMPLETE;
use crate::problems::log::{Line, ProblemLog};

/// The infons that can hold an id, the preferred first, and the database that each implies.
const ID_INFONS: [(&str, Option<&str>); 9] = [
    ("identifier", None),
    ("MESH", None),
    ("OMIM", Some("OMIM")),
    ("CHEBI", Some("CHEBI")),
    ("NCBI Gene", None),
    ("NCBI Taxonomy", None),
    ("concept_id", None),
    ("cui", None),
    ("code", None),
];

const END_INFONS: [[&str; 2]; 4] = [
    ["entity1", "entity2"],
    ["Chemical", "Disease"],
    ["arg1", "arg2"],
    ["Gene1", "Gene2"],
];

/// An element, with the strings of its document.
#[derive(Clone, Copy)]
struct View<'a>(&'a Element, &'a Strings);

impl<'a> View<'a> {
    #[inline]
    fn infon(&self, key: &str) -> Option<&'a str> {
        self.1.value(self.0.infons, key)
    }

    fn text(&self) -> &'a str {
        self.1.get(self.0.text)
    }

    fn line(&self) -> Line<'a> {
        let shown = if self.0.text.is_empty() {
            self.0.id
        } else {
            self.0.text
        };
        Line {
            number: self.0.line,
            text: self.1.get(shown).as_bytes(),
        }
    }

    fn lacks(&self, what: &str, log: &mut ProblemLog) {
        log.add_with(&INCOMPLETE, self.line(), || what.to_owned());
    }
}

impl Document {
    pub fn send(&self, sink: &mut dyn Sink, log: &mut ProblemLog) {
        let (strings, id) = (&self.strings, self.strings.get(self.id));
        let line = Line {
            number: self.line,
            text: id.as_bytes(),
        };
        if id.trim().is_empty() {
            return log.add_with(&INCOMPLETE, line, || "a document with no id".to_owned());
        }
        let id = narrowed(id.trim()).replace(char::is_whitespace, "_");
        let Some(document) = sink.document(&id, line, log) else {
            return;
        };
        let extents: Vec<_> = (self.passages.iter())
            .map(|passage| self.send_passage(View(passage, strings), document, sink, log))
            .collect();
        let has_nodes = self.relations.iter().any(|each| !each.nodes.is_empty());
        let (mut mentions, mut spans) = (HashMap::default(), Vec::new());
        for annotation in &self.annotations {
            let extent = annotation.parent.and_then(|parent| extents[parent]);
            let view = View(annotation, strings);
            let mention = send_annotation(view, extent, &mut spans, document, sink, log);
            if has_nodes {
                // An id that is used twice names nothing.
                let entry = mentions.entry(strings.get(annotation.id).trim());
                entry.and_modify(|known| *known = None).or_insert(mention);
            }
        }
        // Python's bioc package puts concepts' ids where the ids of annotations belong.
        let concepts = self
            .annotations
            .iter()
            .filter(|_| has_nodes && !sink.relates_mentions());
        let concepts = concepts
            .flat_map(|it| {
                ID_INFONS
                    .iter()
                    .filter_map(|(key, _)| strings.value(it.infons, key))
            })
            .flat_map(|ids| ids.split(['|', ',', ';', '\n']).chain([ids]));
        let concepts = HashSet::from_iter(concepts.map(|id| id.rsplit(':').next().unwrap_or(id)));
        let is_concept = |id: &str| {
            !mentions.contains_key(id)
                && (self.annotations.is_empty() || id.len() > 5 || concepts.contains(id))
        };
        let names_concepts = !sink.relates_mentions()
            && self
                .relations
                .iter()
                .flat_map(|it| strings.pairs(it.nodes))
                .any(|[_, id]| is_concept(id.trim()));
        for relation in &self.relations {
            send_relation(
                View(relation, strings),
                (!names_concepts).then_some(&mentions),
                document,
                sink,
                log,
            );
        }
    }

    /// Gives the characters that it covers, if it has a text.
    fn send_passage(
        &self,
        passage: View<'_>,
        document: u32,
        sink: &mut dyn Sink,
        log: &mut ProblemLog,
    ) -> Option<Span> {
        let (text, offset) = (passage.text(), self.strings.get(passage.0.offset).trim());
        if text.is_empty() {
            return None;
        }
        if offset.is_empty() {
            passage.lacks("a passage with no offset", log);
            return None;
        }
        let start = checked_offset(offset, passage.line(), log)?;
        let parent = passage.0.parent.map(|parent| &self.passages[parent]);
        if parent.is_none_or(|parent| parent.text.is_empty()) {
            let passage = Passage {
                position: Position::Offset(start),
                kind: passage.infon("type").unwrap_or_default().into(),
                text: text.into(),
            };
            sink.passage(document, passage);
        }
        let end = start.saturating_add(characters(text) as u32);
        Some(Span { start, end })
    }
}

/// `spans` is memory to use again.
fn send_annotation(
    annotation: View<'_>,
    passage: Option<Span>,
    spans: &mut Vec<Span>,
    document: u32,
    sink: &mut dyn Sink,
    log: &mut ProblemLog,
) -> Option<u32> {
    let line = annotation.line();
    let Some(label) = annotation.infon("type") else {
        annotation.lacks("an annotation with no type", log);
        return None;
    };
    spans.clear();
    for [offset, length] in annotation.1.pairs(annotation.0.locations) {
        let start = checked_offset(offset.trim(), line, log)?;
        let end = start.saturating_add(checked_offset(length.trim(), line, log)?);
        spans.push(Span { start, end });
    }
    let mut ids = ID_INFONS.iter();
    let id = ids.find_map(|&(key, namespace)| Some((annotation.infon(key)?, namespace)));
    if spans.is_empty() && id.is_none() {
        annotation.lacks("an annotation with neither a location nor an id", log);
        return None;
    }
    let (id, namespace) = id.unwrap_or_default();
    let is_outside = |passage: Span| {
        (spans.iter()).any(|span| span.start < passage.start || span.end > passage.end)
    };
    let [id, label] = [id, label].map(narrowed);
    let mention = MentionRecord {
        ids: &[&id],
        namespace,
        is_part: annotation.infon("CompositeRole") == Some("IndividualMention"),
        is_outside_passage: passage.is_some_and(is_outside),
        ..MentionRecord::new(line, &label, spans, annotation.text())
    };
    sink.mention(document, mention, log)
}

fn send_relation(
    relation: View<'_>,
    mentions: Option<&HashMap<&str, Option<u32>>>,
    document: u32,
    sink: &mut dyn Sink,
    log: &mut ProblemLog,
) {
    let label = relation.infon("relation").or(relation.infon("type"));
    let is_scored = sink.scores_relation(label.unwrap_or_default());
    let Some(label) = label.or((!is_scored).then_some("")) else {
        return relation.lacks("a relation with no type", log);
    };
    let named = |[a, b]: [&str; 2]| Some([relation.infon(a)?, relation.infon(b)?]);
    let by_infons = END_INFONS.into_iter().find_map(named).or_else(|| {
        let [a, b] = sink.end_names().filter(|[a, b]| a != b)?;
        named([&a, &b])
    });
    // PubTator3's XML has the end's type and a bar before its id.
    let by_roles = || {
        named(["role1", "role2"]).map(|ends| {
            ends.map(|end| {
                end.split_once('|')
                    .filter(|(kind, _)| kind.chars().all(char::is_alphabetic) && kind.len() > 3)
                    .map_or(end, |(_, id)| id)
            })
        })
    };
    let by_infons = by_infons.or_else(by_roles).map(|ids| ids.map(narrowed));
    let nodes = Vec::from_iter(relation.1.pairs(relation.0.nodes));
    let ends = match (&by_infons, &nodes[..]) {
        (Some(ids), _) => ids.each_ref().map(|id| End::Concept(id)),
        (None, [first, second]) => {
            let is_reversed = first[0].eq_ignore_ascii_case("arg2");
            let nodes = if is_reversed {
                [second, first]
            } else {
                [first, second]
            };
            nodes.map(
                |[_, id]| match mentions.map(|mentions| mentions.get(id.trim())) {
                    None => End::Concept(id.trim()),
                    Some(Some(&Some(mention))) => End::Mention(mention),
                    _ => End::Missing(id.trim()),
                },
            )
        }
        _ if is_scored => return relation.lacks("a relation without two ends", log),
        _ => [End::Missing(""); 2],
    };
    let record = RelationRecord {
        line: relation.line(),
        label: &narrowed(label),
        ends,
        remark: (relation.infon("novel").or(relation.infon("novelty"))).unwrap_or_default(),
    };
    sink.relation(document, record, log);
}
