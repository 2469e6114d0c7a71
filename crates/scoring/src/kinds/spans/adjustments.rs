//! What can only be settled about offsets once a file's texts are known.

use foldhash::HashMap;

use super::few::Few;
use super::offsets::stands_in;
use super::records::{Collection, Mention};
use super::saved_lines::SavedLines;
use super::texts::Texts;
use crate::formats::annotated::{Role, Span, Text, Unit};
use crate::index::label_key;
use crate::problems::catalogue::annotated::NO_PASSAGE;
use crate::problems::log::ProblemLog;
use crate::problems::wording::quoted;

#[derive(Default)]
pub(super) struct Adjustments {
    /// Documents whose text began with a byte-order mark, each once.
    pub marked: Vec<u32>,
    /// Mentions whose offsets count from the start of a passage, and its kind.
    pub in_passages: Vec<(u32, String)>,
}

impl Adjustments {
    pub fn apply(
        self,
        collection: &mut Collection,
        role: Role,
        released: Texts<'_>,
        places: &SavedLines,
        log: &mut ProblemLog,
    ) {
        // brat and Python count the mark. One that an editor added later has not been counted.
        for document in self.marked {
            let text = &collection.contents[document as usize].text;
            let with_mark = text.with_mark();
            let fitting = |text: &Text| {
                collection
                    .mentions_of(document)
                    .filter(|it| stands_in(it, text))
                    .count()
            };
            if fitting(&with_mark) > fitting(text) || (role == Role::Texts && fitting(text) == 0) {
                collection.contents[document as usize].text = with_mark;
            }
        }

        let Collection {
            documents,
            contents,
            mentions,
            ..
        } = collection;
        let text_of = |mention: &Mention| {
            released
                .of(&documents.id(mention.document))
                .filter(|text| !text.is_empty())
                .unwrap_or(&contents[mention.document as usize].text)
        };
        let mut starts_by_document = HashMap::default();
        for (index, kind) in self.in_passages {
            let mention = &mut mentions[index as usize];
            let starts = starts_by_document
                .entry(mention.document)
                .or_insert_with(|| starts_of_passages(text_of(mention)));
            match starts.get(&label_key(&kind)) {
                Some(&start) => {
                    let moved = |at: u32| at.saturating_add(start);
                    mention.spans.iter_mut().for_each(|span| {
                        *span = Span {
                            start: moved(span.start),
                            end: moved(span.end),
                        }
                    });
                }
                None => {
                    let line = places.visit(&mention.place, log);
                    log.add_with(&NO_PASSAGE, line, || quoted(&kind));
                }
            }
        }
        for mention in mentions
            .iter_mut()
            .filter(|mention| mention.spans.len() > 1)
        {
            mention.spans = joined_over_line_breaks(&mention.spans, text_of(mention));
        }
    }
}

/// Where the first passage of each kind starts.
fn starts_of_passages(text: &Text) -> HashMap<String, u32> {
    let mut starts = HashMap::default();
    for (section, _) in text.sections() {
        starts
            .entry(label_key(&section.kind))
            .or_insert(section.offset);
    }
    starts
}

/// brat splits a mention at a line break, although it is one stretch of text.
fn joined_over_line_breaks(spans: &[Span], text: &Text) -> Few<Span> {
    const LONGEST_BREAK: u32 = 16;
    let mut spans = spans.to_vec();
    spans.dedup_by(|next, before| {
        let gap = text.get(
            Span {
                start: before.end,
                end: next.start.min(before.end.saturating_add(LONGEST_BREAK)),
            },
            Unit::Character,
        );
        let is_break = next.start.saturating_sub(before.end) < LONGEST_BREAK
            && gap.is_some_and(|gap| gap.contains(['\n', '\r']) && gap.trim().is_empty());
        if is_break {
            before.end = next.end;
        }
        is_break
    });
    Few::Others(spans.into())
}
