//! The list of scored documents, for tasks whose gold is a list of records.

use super::{Loader, TaskError};
use crate::scoring::formats::{Row, read_rows, tables};
use crate::scoring::log::Log;
use crate::scoring::wording::listed;
use crate::scoring::{Problem, Source};

impl Loader {
    /// The ids in `list`. One that the gold does not have is an error.
    pub(in crate::scoring) fn listed_ids(
        &mut self,
        list: &Source,
        is_in_gold: impl Fn(&str) -> bool,
    ) -> Result<Vec<String>, TaskError> {
        let mut ids = Vec::new();
        let mut take = |row: &Row<'_>, _: &mut Log| ids.push(row.values[0].to_owned());
        let log = read_rows(list, &tables::DOCUMENTS, &self.options, &mut take)
            .map_err(|error| TaskError::unreadable(list.name(), &error))?;
        self.problems.extend(log.into_problems());
        let (known, unknown): (Vec<_>, Vec<_>) = ids.into_iter().partition(|id| is_in_gold(id));
        if !unknown.is_empty() || known.is_empty() {
            let message = match unknown.is_empty() {
                true => "The list names no example.".to_owned(),
                false => format!(
                    "The list names examples that the gold lacks: {}.",
                    listed(&unknown)
                ),
            };
            let fix = "List ids of the gold file, one a line.";
            let problem = Problem::error("unknown-document", message, fix);
            self.problems.push(problem.in_file(list.name()));
        }
        Ok(known)
    }
}
