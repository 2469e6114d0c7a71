//! A BioC document, as both its XML and its JSON give it, and the records that follow from it.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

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

type Text<'a> = Cow<'a, str>;

#[derive(Default)]
pub(super) struct Document<'a> {
    pub line: u64,
    pub id: Text<'a>,
    /// Passages and sentences.
    pub passages: Vec<Element<'a>>,
    pub annotations: Vec<Element<'a>>,
    pub relations: Vec<Element<'a>>,
}

/// A passage, a sentence, an annotation or a relation. Each uses some of the fields.
#[derive(Default)]
pub(super) struct Element<'a> {
    pub line: u64,
    pub id: Text<'a>,
    pub infons: Vec<[Text<'a>; 2]>,
    pub offset: Text<'a>,
    pub text: Text<'a>,
    /// Offset and length.
    pub locations: Vec<[Text<'a>; 2]>,
    /// Role and the id of an annotation.
    pub nodes: Vec<[Text<'a>; 2]>,
    /// The passage or sentence that it stands in.
    pub parent: Option<usize>,
}

impl Element<'_> {
    fn infon(&self, key: &str) -> Option<&str> {
        let infons = self.infons.iter();
        infons
            .filter(|[name, _]| name.eq_ignore_ascii_case(key))
            .map(|[_, value]| value.trim())
            .find(|value| !value.is_empty())
    }

    fn line(&self) -> Line<'_> {
        let shown = if self.text.is_empty() {
            &self.id
        } else {
            &self.text
        };
        Line {
            number: self.line,
            text: shown.as_bytes(),
        }
    }

    fn lacks(&self, what: &str, log: &mut ProblemLog) {
        log.add_with(&INCOMPLETE, self.line(), || what.to_owned());
    }
}

impl Document<'_> {
    pub fn send(&self, sink: &mut dyn Sink, log: &mut ProblemLog) {
        let line = Line {
            number: self.line,
            text: self.id.as_bytes(),
        };
        if self.id.trim().is_empty() {
            return log.add_with(&INCOMPLETE, line, || "a document with no id".to_owned());
        }
        let id = narrowed(self.id.trim()).replace(char::is_whitespace, "_");
        let Some(document) = sink.document(&id, line, log) else {
            return;
        };
        let extents: Vec<_> = (self.passages.iter())
            .map(|passage| self.send_passage(passage, document, sink, log))
            .collect();
        let has_nodes = self.relations.iter().any(|each| !each.nodes.is_empty());
        let mut mentions = HashMap::default();
        for annotation in &self.annotations {
            let extent = annotation.parent.and_then(|parent| extents[parent]);
            let mention = send_annotation(annotation, extent, document, sink, log);
            if has_nodes {
                // An id that is used twice names nothing.
                let entry = mentions.entry(annotation.id.trim());
                entry.and_modify(|known| *known = None).or_insert(mention);
            }
        }
        // Python's bioc package puts concepts' ids where the ids of annotations belong.
        let concepts = self
            .annotations
            .iter()
            .filter(|_| has_nodes && !sink.relates_mentions());
        let concepts = concepts
            .flat_map(|it| ID_INFONS.iter().filter_map(|(key, _)| it.infon(key)))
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
                .flat_map(|it| &it.nodes)
                .any(|[_, id]| is_concept(id.trim()));
        for relation in &self.relations {
            send_relation(
                relation,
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
        passage: &Element<'_>,
        document: u32,
        sink: &mut dyn Sink,
        log: &mut ProblemLog,
    ) -> Option<Span> {
        if passage.text.is_empty() {
            return None;
        }
        if passage.offset.trim().is_empty() {
            passage.lacks("a passage with no offset", log);
            return None;
        }
        let start = checked_offset(passage.offset.trim(), passage.line(), log)?;
        let parent = passage.parent.map(|parent| &self.passages[parent]);
        if parent.is_none_or(|parent| parent.text.is_empty()) {
            let passage = Passage {
                position: Position::Offset(start),
                kind: passage.infon("type").unwrap_or_default().to_owned(),
                text: passage.text.to_string(),
            };
            sink.passage(document, passage);
        }
        let end = start.saturating_add(passage.text.chars().count() as u32);
        Some(Span { start, end })
    }
}

fn send_annotation(
    annotation: &Element<'_>,
    passage: Option<Span>,
    document: u32,
    sink: &mut dyn Sink,
    log: &mut ProblemLog,
) -> Option<u32> {
    let line = annotation.line();
    let Some(label) = annotation.infon("type") else {
        annotation.lacks("an annotation with no type", log);
        return None;
    };
    let mut spans = Vec::with_capacity(annotation.locations.len());
    for [offset, length] in &annotation.locations {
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
        ..MentionRecord::new(line, &label, &spans, &annotation.text)
    };
    sink.mention(document, mention, log)
}

fn send_relation(
    relation: &Element<'_>,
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
    let ends = match (&by_infons, &relation.nodes[..]) {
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
