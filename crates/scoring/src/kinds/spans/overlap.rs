//! Finds the spans that overlap, and pairs off as many of them as can be.

use std::collections::VecDeque;

use crate::formats::annotated::Span;

/// Labelled mentions, each a sorted list of fragments, arranged to be searched by position.
pub(crate) struct Neighbours<'a> {
    /// By label, then by start.
    entries: Vec<Entry<'a>>,
}

struct Entry<'a> {
    label: u32,
    start: u32,
    /// The furthest end of this and the earlier entries of its label.
    reach: u32,
    spans: &'a [Span],
    index: usize,
}

impl<'a> Neighbours<'a> {
    pub fn new(mentions: impl Iterator<Item = (u32, &'a [Span])>) -> Self {
        let entries = mentions.enumerate().map(|(index, (label, spans))| {
            let Span { start, end } = extent(spans);
            Entry {
                label,
                start,
                reach: end,
                spans,
                index,
            }
        });
        let mut entries: Vec<_> = entries.collect();
        entries.sort_by_key(|entry| (entry.label, entry.start));
        for at in 1..entries.len() {
            if entries[at].label == entries[at - 1].label {
                entries[at].reach = entries[at].reach.max(entries[at - 1].reach);
            }
        }
        Self { entries }
    }

    /// The indexes of the mentions with this label that share a character with `spans`.
    pub fn of(&self, label: u32, spans: &[Span]) -> impl Iterator<Item = usize> {
        let Span { start, end } = extent(spans);
        let first =
            (self.entries).partition_point(|entry| (entry.label, entry.reach) <= (label, start));
        self.entries[first..]
            .iter()
            .take_while(move |entry| entry.label == label && entry.start < end)
            .filter(move |entry| share_a_character(entry.spans, spans))
            .map(|entry| entry.index)
    }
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

/// Grows `partners` into a largest matching, by augmenting paths. `edges` and `partners` have an
/// element for each node on the left, and name nodes on the right.
pub(crate) fn maximum_matching(
    edges: &[Vec<usize>],
    right_count: usize,
    partners: &mut [Option<usize>],
) {
    let mut owners = vec![None; right_count];
    for (left, partner) in partners.iter().enumerate() {
        partner.inspect(|&right| owners[right] = Some(left));
    }
    // For each node on the right: the search that last reached it, and from where.
    let mut reached = vec![(usize::MAX, 0); right_count];
    let mut queue = VecDeque::new();
    for root in 0..edges.len() {
        queue.clear();
        queue.extend(partners[root].is_none().then_some(root));
        let mut free = None;
        while free.is_none()
            && let Some(left) = queue.pop_front()
        {
            for &right in &edges[left] {
                if reached[right].0 != root {
                    reached[right] = (root, left);
                    match owners[right] {
                        Some(owner) => queue.push_back(owner),
                        None => free = free.or(Some(right)),
                    }
                }
            }
        }
        while let Some(right) = free {
            let left = reached[right].1;
            owners[right] = Some(left);
            free = partners[left].replace(right);
        }
    }
}
