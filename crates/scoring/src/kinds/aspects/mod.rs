//! What the kinds that rate outputs on named aspects have in common.

mod list;
pub(crate) mod records;

pub use list::AspectEntry;
pub(crate) use list::{AspectList, letters, same_aspect};
