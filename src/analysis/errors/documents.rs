//! Documents with their items marked in the text, a page at a time.

use std::io;

use askama::Template;
use foldhash::HashSet;
use indexmap::IndexMap;

use super::marked::{Piece, pieces};
use super::{OutcomeName, items};
use crate::scoring::{Outcome, OutcomeKind, Outcomes, thousands};

pub(super) const PAGE_DOCUMENTS: usize = 10;
/// A structured answer's card is short.
const PAGE_ANSWERS: usize = 50;
const MAX_OUTCOMES_PER_DOCUMENT: usize = 200;

/// With nothing set, every item of the documents that have an error.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Filter {
    /// That of the gold item or of the predicted one.
    pub label: Option<String>,
    pub kind: Option<OutcomeKind>,
    pub document: Option<String>,
    /// From 1. One that is out of range gives the nearest.
    pub page: usize,
}

#[derive(Template)]
#[template(path = "analysis/documents.html")]
pub(crate) struct DocumentView<'a> {
    pub page: usize,
    pub pages: usize,
    /// On all pages.
    pub documents: usize,
    /// On all pages.
    pub items: usize,
    cards: Vec<Card<'a>>,
    /// An item is given the classes of its labels' places here, for filters made of style rules.
    labels: &'a [String],
}

struct Card<'a> {
    id: &'a str,
    /// A query's id is its text, or the start of it.
    repeats_id: bool,
    pieces: Vec<Piece>,
    notes: Vec<Note<'a>>,
    left_out: usize,
}

pub(super) type Note<'a> = (OutcomeName, &'a Outcome);

impl<'a> DocumentView<'a> {
    /// `text` is asked only for the documents of the page.
    pub fn new(
        outcomes: &'a Outcomes,
        filter: &Filter,
        text: impl Fn(&str) -> io::Result<Option<String>>,
    ) -> io::Result<Self> {
        let notes = chosen(outcomes, filter);
        let is_structured = notes.iter().any(|(_, it)| !it.differences.is_empty());
        let page_documents = if is_structured {
            PAGE_ANSWERS
        } else {
            PAGE_DOCUMENTS
        };
        Self::of_notes(notes, filter.page, page_documents, text)
    }

    /// The first `documents` with an error, on one page.
    pub(in crate::analysis) fn at_once(
        outcomes: &'a Outcomes,
        labels: &'a [String],
        documents: usize,
        text: impl Fn(&str) -> io::Result<Option<String>>,
    ) -> io::Result<Self> {
        let view = Self::of_notes(chosen(outcomes, &Filter::default()), 1, documents, text)?;
        Ok(Self { labels, ..view })
    }

    /// Documents come in the order of their first notes.
    pub(super) fn of_notes(
        notes: impl IntoIterator<Item = Note<'a>>,
        page: usize,
        page_documents: usize,
        text: impl Fn(&str) -> io::Result<Option<String>>,
    ) -> io::Result<Self> {
        let mut by_document = IndexMap::<&str, Vec<Note>>::new();
        for note in notes {
            by_document.entry(&note.1.document).or_default().push(note);
        }
        let pages = by_document.len().div_ceil(page_documents).max(1);
        let page = page.clamp(1, pages);
        let card = |(id, notes)| Ok(Card::new(id, notes, text(id)?));
        let (documents, items) = (by_document.len(), by_document.values().map(Vec::len).sum());
        let on_page = by_document.into_iter().skip((page - 1) * page_documents);
        Ok(Self {
            page,
            pages,
            documents,
            items,
            cards: on_page
                .take(page_documents)
                .map(card)
                .collect::<io::Result<_>>()?,
            labels: &[],
        })
    }

    fn has_marks(&self) -> bool {
        self.cards.iter().any(Card::has_marks)
    }

    fn extent(&self) -> String {
        let counted = |count: usize, noun| {
            let plural = if count == 1 { "" } else { "s" };
            format!("{} {noun}{plural}", thousands(count as u64))
        };
        let [items, documents] = [
            counted(self.items, "item"),
            counted(self.documents, "document"),
        ];
        format!("{items} in {documents}")
    }

    fn classes(&self, (verdict, outcome): &Note) -> String {
        let places = (0..).zip(self.labels);
        let places = places.filter(|(_, label)| items(outcome).any(|item| item.label == **label));
        let labels: String = places.map(|(place, _)| format!(" of-{place}")).collect();
        format!("is-{}{labels}", verdict.name)
    }
}

fn chosen<'a>(outcomes: &'a Outcomes, filter: &Filter) -> Vec<Note<'a>> {
    let is_wanted = |outcome: &&Outcome| {
        let has_label = |label: &String| items(outcome).any(|item| item.label == *label);
        filter.label.as_ref().is_none_or(has_label)
            && filter.kind.is_none_or(|kind| kind == outcome.kind)
            && (filter.document.as_ref()).is_none_or(|id| id.trim() == outcome.document)
    };
    let mut wanted: Vec<_> = outcomes.items.iter().filter(is_wanted).collect();
    if filter.kind.is_none() && filter.document.is_none() {
        let errors = wanted.iter().filter(|it| it.kind != OutcomeKind::Right);
        let with_errors: HashSet<_> = errors.map(|&it| &it.document).collect();
        wanted.retain(|it| with_errors.contains(&it.document));
    }
    let notes = wanted.into_iter().map(|it| (OutcomeName::of(it.kind), it));
    notes.collect()
}

impl<'a> Card<'a> {
    fn new(id: &'a str, mut notes: Vec<Note<'a>>, text: Option<String>) -> Self {
        notes.sort_by_key(|(_, outcome)| {
            let starts = items(outcome).flat_map(|item| &item.marks);
            let starts = starts.map(|mark| mark.span.start);
            (outcome.kind == OutcomeKind::Right, starts.min())
        });
        let left_out = notes.len().saturating_sub(MAX_OUTCOMES_PER_DOCUMENT);
        notes.truncate(MAX_OUTCOMES_PER_DOCUMENT);
        let outcomes: Vec<_> = notes.iter().map(|note| note.1).collect();
        let text = text.unwrap_or_default();
        let is_cut = |(start, _): (&str, &str)| !start.is_empty() && text.starts_with(start);
        Self {
            id,
            repeats_id: text == id || id.split_once('…').is_some_and(is_cut),
            pieces: pieces(&text, &outcomes),
            notes,
            left_out,
        }
    }

    fn has_marks(&self) -> bool {
        self.pieces.iter().any(|piece| !piece.marked_by.is_empty())
    }
}
