//! The names a task knows (documents, entities, labels), each numbered compactly.

use indexmap::IndexMap;

mod documents;
mod entities;
mod ids;
mod labels;

pub(super) use documents::Documents;
pub(super) use entities::{Entities, EntitiesBuilder, Side};
pub(super) use ids::{DocumentId, EntityId, whole_number};
pub(super) use labels::{Label, Labels, label_key, same_label};

/// For what is made from the gold and released. The gold's own order can show which documents
/// are scored.
pub(super) fn in_id_order<T>(mut by_id: IndexMap<String, T>) -> IndexMap<String, T> {
    by_id.sort_by(|a, _, b, _| (a.len(), a).cmp(&(b.len(), b)));
    by_id
}
