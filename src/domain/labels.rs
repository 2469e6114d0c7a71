//! Which labels a table or a drawing shows, where a task has too many: an open set of codes can
//! have tens of thousands.

use std::cmp::Reverse;

use crate::scoring::thousands;

/// The most labels in a table.
pub const MAX_ROWS: usize = 100;
/// The most labels in a drawing, or across a page.
pub const MAX_ACROSS: usize = 40;

pub struct Selection<T> {
    /// In the order that they came in.
    pub shown: Vec<T>,
    total: usize,
    is_by_count: bool,
}

impl<T> Selection<T> {
    /// The labels with the most gold items, or the first ones where `gold_items` cannot tell.
    pub fn new(
        labels: impl IntoIterator<Item = T>,
        most: usize,
        gold_items: impl Fn(&T) -> Option<u64>,
    ) -> Self {
        let mut labels = Vec::from_iter(labels.into_iter().enumerate());
        let total = labels.len();
        labels.sort_by_key(|(_, label)| Reverse(gold_items(label)));
        labels.truncate(most);
        labels.sort_by_key(|&(place, _)| place);
        Self {
            is_by_count: labels.iter().any(|(_, it)| gold_items(it).is_some()),
            shown: labels.into_iter().map(|(_, label)| label).collect(),
            total,
        }
    }

    /// A sentence that says what is left out, if anything is.
    pub fn note(&self) -> Option<String> {
        let (shown, total) = (self.shown.len(), thousands(self.total as u64));
        (shown < self.total).then(|| match self.is_by_count {
            true => format!("Only the {shown} most frequent of {total} are shown."),
            false => format!("Only the first {shown} of {total} are shown."),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Selection;

    #[test]
    fn the_most_frequent_keep_their_order_and_the_rest_are_counted() {
        let counts = [3, 1, 9, 3, 2];
        let by_count = Selection::new(counts, 3, |&count| Some(count));
        assert_eq!(by_count.shown, [3, 9, 3]);
        assert_eq!(
            by_count.note().unwrap(),
            "Only the 3 most frequent of 5 are shown."
        );
        let unknown = Selection::new(counts, 2, |_| None);
        assert_eq!(unknown.shown, [3, 1]);
        assert_eq!(unknown.note().unwrap(), "Only the first 2 of 5 are shown.");
        assert_eq!(Selection::new(counts, 5, |_| None).note(), None);
    }
}
