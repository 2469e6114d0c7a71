//! The names a task knows (documents, entities, labels), each numbered compactly.

mod documents;
mod entities;
mod ids;
mod labels;

pub(super) use documents::Documents;
pub(super) use entities::{Entities, EntitiesBuilder, Side};
pub(super) use ids::{DocumentId, EntityId, whole_number};
pub(super) use labels::{Label, Labels, label_key, same_label};
