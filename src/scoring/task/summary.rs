//! What an organizer is shown of a task before it goes live, and of a correction to it.
#![allow(dead_code)]

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Released, Task};
use crate::scoring::Problem;

/// The fields that depend on hidden material are empty for [`Released`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Summary {
    pub released_documents: Option<u64>,
    pub scored_documents: Option<u64>,
    /// Those that count under the task's rules: any run's TP + FN.
    pub gold_items: Option<u64>,
    /// The same for each label, in the task's order.
    pub labels: Vec<(String, u64)>,
    /// Warnings and notes about the task's own files.
    pub problems: Vec<Problem>,
}

/// Sorted lines: `12488248 INHIBITOR Arg1:T1 Arg2:T52` for an item, its id for a document.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct GoldChanges {
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub documents_added: Vec<String>,
    pub documents_removed: Vec<String>,
}

impl Released {
    pub(crate) fn summary(&self) -> Summary {
        let released_documents = Some(self.documents.len().into());
        Summary {
            released_documents,
            problems: self.problems.clone(),
            ..Summary::default()
        }
    }
}

impl Task {
    pub(crate) fn summary(&self) -> Summary {
        let gold = self.outcomes(&[]);
        let mut labels: Vec<_> = self
            .released
            .labels
            .names()
            .iter()
            .map(|name| (name.clone(), 0))
            .collect();
        for outcome in &gold {
            labels[outcome.item.label as usize].1 += 1;
        }
        Summary {
            scored_documents: Some(self.scored_count as u64),
            gold_items: Some(gold.len() as u64),
            labels,
            problems: self.problems.clone(),
            ..self.released.summary()
        }
    }

    /// Warnings and notes about the task's own files.
    pub(crate) fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// Sorted as strings.
    pub(crate) fn scored_documents(&self) -> impl Iterator<Item = &str> {
        self.tallied[..self.scored_count].iter().map(String::as_str)
    }

    pub(crate) fn changes_from(&self, old: &Task) -> GoldChanges {
        let only_in =
            |a: &BTreeSet<String>, b: &BTreeSet<String>| a.difference(b).cloned().collect();
        let [items, old_items] = [self, old].map(Task::gold_lines);
        let [documents, old_documents] =
            [self, old].map(|task| task.scored_documents().map(str::to_owned).collect());
        GoldChanges {
            added: only_in(&items, &old_items),
            removed: only_in(&old_items, &items),
            documents_added: only_in(&documents, &old_documents),
            documents_removed: only_in(&old_documents, &documents),
        }
    }

    fn gold_lines(&self) -> BTreeSet<String> {
        let lines = self.counted_gold().map(|item| {
            let [a, b] = self
                .released
                .entities
                .pair(item.document, item.entities)
                .unwrap_or(item.entities);
            let label = &self.released.labels.names()[item.label as usize];
            format!(
                "{} {label} Arg1:{a} Arg2:{b}",
                self.document_id(item.document)
            )
        });
        lines.collect()
    }
}
