//! Finds the spans that overlap, and pairs off as many of them as can be.

use std::collections::VecDeque;
use std::ops::Range;

use crate::formats::annotated::Span;

/// Labelled mentions, each a sorted list of fragments, arranged to be searched by position.
pub(super) struct Neighbours<'a> {
    /// By label, then by start.
    entries: Vec<Entry<'a>>,
    /// A binary tree whose leaves are the entries' ends, and whose other nodes have the furthest
    /// end below them. A search skips what ends too early, however long some mentions are.
    ends: Vec<u32>,
}

struct Entry<'a> {
    label: u32,
    extent: Span,
    spans: &'a [Span],
    index: usize,
}

impl<'a> Neighbours<'a> {
    pub fn new(mentions: impl Iterator<Item = (u32, &'a [Span])>) -> Self {
        let entries = mentions.enumerate().map(|(index, (label, spans))| Entry {
            label,
            extent: extent(spans),
            spans,
            index,
        });
        let mut entries: Vec<_> = entries.collect();
        entries.sort_unstable_by_key(|entry| (entry.label, entry.extent.start, entry.index));
        let leaves = entries.len().next_power_of_two();
        let mut ends = vec![0; 2 * leaves];
        for (end, entry) in ends[leaves..].iter_mut().zip(&entries) {
            *end = entry.extent.end;
        }
        for node in (1..leaves).rev() {
            ends[node] = ends[2 * node].max(ends[2 * node + 1]);
        }
        Self { entries, ends }
    }

    /// The indexes of the mentions with this label that share a character with `spans`.
    pub fn of(&self, label: u32, spans: &[Span]) -> impl Iterator<Item = usize> {
        let mut search = self.search(label, spans);
        std::iter::from_fn(move || Some(self.entries[self.next(&mut search)?].index))
    }

    fn search<'s>(&self, label: u32, spans: &'s [Span]) -> Search<'s> {
        let Span { start, end } = extent(spans);
        let before =
            |at| (self.entries).partition_point(|it| (it.label, it.extent.start) < (label, at));
        Search {
            left: before(0)..before(end),
            start,
            spans,
        }
    }

    /// The place of the next entry that a search finds.
    fn next(&self, search: &mut Search<'_>) -> Option<usize> {
        let leaves = self.ends.len() / 2;
        while !search.left.is_empty() {
            let mut node = leaves + search.left.start;
            while self.ends[node] <= search.start {
                // The largest subtree that follows this one.
                node = (node + 1) >> (node + 1).trailing_zeros();
                if node == 1 {
                    return None;
                }
            }
            while node < leaves {
                node = 2 * node + usize::from(self.ends[2 * node] <= search.start);
            }
            search.left.start = node - leaves;
            let place = search.left.next()?;
            if share_a_character(self.entries[place].spans, search.spans) {
                return Some(place);
            }
        }
        None
    }

    /// Searches do not find an entry while it is hidden.
    fn set_hidden(&mut self, place: usize, is_hidden: bool) {
        let mut node = self.ends.len() / 2 + place;
        self.ends[node] = if is_hidden {
            0
        } else {
            self.entries[place].extent.end
        };
        while node > 1 {
            node /= 2;
            self.ends[node] = self.ends[2 * node].max(self.ends[2 * node + 1]);
        }
    }

    /// Grows `partners` into a largest matching, by augmenting paths. It has an element for each
    /// of the `seekers`, and names these mentions.
    pub fn match_up<'s>(
        mut self,
        seekers: impl Fn(usize) -> (u32, &'s [Span]),
        partners: &mut [Option<usize>],
    ) {
        let mut owners = vec![None; self.entries.len()];
        for (seeker, partner) in partners.iter().enumerate() {
            partner.inspect(|&mention| owners[mention] = Some(seeker));
        }
        let mut reached_from = vec![0; self.entries.len()];
        let (mut queue, mut hidden) = (VecDeque::new(), Vec::new());
        for root in 0..partners.len() {
            queue.clear();
            queue.extend(partners[root].is_none().then_some(root));
            let mut free = None;
            while free.is_none()
                && let Some(seeker) = queue.pop_front()
            {
                let (label, spans) = seekers(seeker);
                let mut search = self.search(label, spans);
                while free.is_none()
                    && let Some(place) = self.next(&mut search)
                {
                    let mention = self.entries[place].index;
                    reached_from[mention] = seeker;
                    match owners[mention] {
                        Some(owner) => {
                            queue.push_back(owner);
                            self.set_hidden(place, true);
                            hidden.push(place);
                        }
                        None => free = Some(mention),
                    }
                }
            }
            // What a search reached in vain will never lead to a free mention, and stays hidden.
            for place in hidden.drain(..).filter(|_| free.is_some()) {
                self.set_hidden(place, false);
            }
            while let Some(mention) = free {
                let seeker = reached_from[mention];
                owners[mention] = Some(seeker);
                free = partners[seeker].replace(mention);
            }
        }
    }
}

struct Search<'s> {
    /// The places of the entries that are still to be looked at.
    left: Range<usize>,
    start: u32,
    spans: &'s [Span],
}

pub(super) fn extent(spans: &[Span]) -> Span {
    Span {
        start: spans.iter().map(|span| span.start).min().unwrap_or(0),
        end: spans.iter().map(|span| span.end).max().unwrap_or(0),
    }
}

pub(super) fn share_a_character(a: &[Span], b: &[Span]) -> bool {
    let overlap = |a: &Span, b: &Span| a.start.max(b.start) < a.end.min(b.end);
    a.iter().any(|a| b.iter().any(|b| overlap(a, b)))
}
