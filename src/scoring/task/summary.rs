//! What an organizer is shown of a task before it goes live, and of a correction to it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Released, Task};
use crate::scoring::Problem;

/// The fields that depend on hidden material are empty for [`Released`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Summary {
    pub released_documents: Option<u64>,
    pub scored_documents: Option<u64>,
    /// Those that count under the task's rules: for the primary measure, any run's TP + FN or total.
    pub gold_items: Option<u64>,
    /// The same for each measure, where the measures count different things.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub items_by_measure: Vec<(String, u64)>,
    /// Any run's TP + FN for each label, in the task's order.
    pub labels: Vec<(String, u64)>,
    /// The primary one first. The gold can add to those that [`Released`] knows of.
    #[serde(default)]
    pub measures: Vec<String>,
    /// Warnings and notes about the task's own files.
    pub problems: Vec<Problem>,
}

/// Sorted lines: one for each item, such as `12488248 INHIBITOR Arg1:T1 Arg2:T52`, or document id.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct GoldChanges {
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub documents_added: Vec<String>,
    pub documents_removed: Vec<String>,
}

impl Released {
    pub(crate) fn summary(&self) -> Summary {
        Summary {
            released_documents: self.half.document_count(),
            measures: self.half.measures(),
            problems: self.problems.clone(),
            ..Summary::default()
        }
    }
}

impl Task {
    pub(crate) fn summary(&self) -> Summary {
        let (gold_items, labels) = self.half.gold_counts();
        Summary {
            released_documents: self.half.released().document_count(),
            scored_documents: Some(self.half.scored_documents().len() as u64),
            gold_items: Some(gold_items),
            items_by_measure: self.half.items_by_measure(),
            labels,
            measures: self.half.measures(),
            problems: self.problems.clone(),
        }
    }

    /// Warnings and notes about the task's own files.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// Sorted as strings.
    pub(crate) fn scored_documents(&self) -> impl Iterator<Item = &str> {
        self.half.scored_documents().iter().map(String::as_str)
    }

    pub(crate) fn changes_from(&self, old: &Task) -> GoldChanges {
        let only_in =
            |a: &BTreeSet<String>, b: &BTreeSet<String>| a.difference(b).cloned().collect();
        let [items, old_items] = [self, old].map(|task| task.half.gold_lines());
        let [documents, old_documents] =
            [self, old].map(|task| task.scored_documents().map(str::to_owned).collect());
        GoldChanges {
            added: only_in(&items, &old_items),
            removed: only_in(&old_items, &items),
            documents_added: only_in(&documents, &old_documents),
            documents_removed: only_in(&old_documents, &documents),
        }
    }
}
