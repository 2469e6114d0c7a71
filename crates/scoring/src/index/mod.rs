//! The names a task knows (documents, entities, labels), each numbered compactly.

use indexmap::IndexMap;

mod documents;
mod entities;
mod ids;
mod labels;

pub(crate) use documents::Documents;
pub(crate) use entities::{Entities, EntitiesBuilder, Side};
pub(crate) use ids::{DocumentId, EntityId, whole_number};
pub(crate) use labels::{Label, Labels, class_key, code_key, label_key, same_label, without_float};

/// For what is made from the gold and released. The gold's own order can show which documents
/// are scored.
pub(crate) fn in_id_order<T>(mut by_id: IndexMap<String, T>) -> IndexMap<String, T> {
    by_id.sort_by(|a, _, b, _| (a.len(), a).cmp(&(b.len(), b)));
    by_id
}

/// The documents, and what each has, by number.
pub(crate) fn numbered<T>(by_id: IndexMap<String, T>) -> (Documents, Vec<T>) {
    (by_id.keys().collect(), by_id.into_values().collect())
}
