//! What an organizer is shown of a task before it goes live, and of a correction to it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::hidden::Task;
use super::released::Released;
use crate::engine::AnyCorpus;
use crate::problems::Problem;

/// The fields that depend on hidden material are empty for [`Released`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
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
    /// The gold's format, and the column behind each role.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub read_as: Option<String>,
    /// Warnings and notes about the task's own files.
    pub problems: Vec<Problem>,
}

/// Sorted lines: one for each item, such as `12488248 INHIBITOR Arg1:T1 Arg2:T52`, or document id.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GoldChanges {
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub documents_added: Vec<String>,
    pub documents_removed: Vec<String>,
}

/// None if no list of documents is released.
fn count(corpus: &dyn AnyCorpus) -> Option<u64> {
    Some(corpus.document_count() as u64).filter(|&count| count > 0)
}

impl Released {
    pub fn summary(&self) -> Summary {
        Summary {
            released_documents: count(&*self.corpus),
            measures: self.corpus.measures(),
            problems: self.problems.clone(),
            ..Summary::default()
        }
    }
}

impl Task {
    pub fn summary(&self) -> Summary {
        let (gold, is_read) = (self.scorer.gold_counts(), self.reads_gold());
        Summary {
            released_documents: count(self.scorer.corpus()),
            scored_documents: Some(self.scorer.scored().len() as u64).filter(|_| is_read),
            gold_items: Some(gold.total).filter(|_| is_read),
            items_by_measure: gold.by_measure,
            labels: gold.by_label,
            read_as: self.scorer.read_as().map(str::to_owned),
            measures: self.scorer.measures(),
            problems: self.problems.clone(),
        }
    }

    pub fn changes_from(&self, old: &Task) -> GoldChanges {
        let only_in =
            |a: &BTreeSet<String>, b: &BTreeSet<String>| a.difference(b).cloned().collect();
        let [items, old_items] = [self, old].map(|task| task.scorer.gold_lines());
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
