//! The settings of a meta-evaluation.

use serde::{Deserialize, Serialize};

use crate::kinds::aspects::{AspectEntry, AspectList};
use crate::problems::{TaskError, bad_settings};
use crate::tallies::Level;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Options {
    aspects: Option<Vec<AspectEntry>>,
    /// The aspects whose mean is the primary measure.
    rank_by: Vec<String>,
    correlation: Level,
    /// The field that sorts rated items into subsets.
    subset_by: Option<String>,
}

/// Its JSON is its fingerprint.
#[derive(Debug, Serialize)]
pub(crate) struct MetaEval {
    /// None for those that the records name.
    pub(super) aspects: Option<AspectList>,
    pub(super) rank_by: Vec<String>,
    pub(super) level: Level,
    pub(super) subset_by: Option<String>,
}

impl MetaEval {
    pub(super) fn configured(
        Options {
            aspects,
            rank_by,
            correlation,
            subset_by,
        }: Options,
    ) -> Result<Self, TaskError> {
        let name = |entry| match entry {
            AspectEntry::Named(name) => Ok(name),
            AspectEntry::Defined(_) => Err(bad_settings(
                "A meta-evaluation takes no definitions of aspects.",
                "List their names, as the ratings have them.",
            )),
        };
        let list = |entries: Vec<_>| {
            AspectList::new(
                entries.into_iter().map(name).collect::<Result<_, _>>()?,
                &rank_by,
            )
        };
        Ok(Self {
            aspects: aspects.map(list).transpose()?,
            rank_by,
            level: correlation,
            subset_by,
        })
    }
}
