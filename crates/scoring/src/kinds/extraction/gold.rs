//! Compares a run's replies with the right answers.

use std::io;
use std::ops::Range;

use rayon::prelude::*;

use super::align::align;
use super::answer::Answer;
use super::check::Reply;
use super::explain;
use super::explain::Case;
use super::read::Replies;
use super::schema::Extraction;
use crate::engine::{Outcome, Parsed, Scorer};
use crate::metrics::Answers;
use crate::tallies::MatchResult;

/// Queries that one core compares at a time.
const BLOCK_ROWS: usize = 2048;

pub(crate) fn compare_answers(scorer: &Scorer<Extraction>, run: Parsed<Replies>) -> Answers {
    let rows = scorer.scope.scored().len();
    let blocks = (0..rows.div_ceil(BLOCK_ROWS))
        .into_par_iter()
        .map(|block| block * BLOCK_ROWS);
    let blocks: Vec<_> = blocks
        .map(|first| scorer.compare(first..rows.min(first + BLOCK_ROWS), &run.content))
        .collect();
    let mut answers = Answers {
        field_names: scorer.kind().schema.paths().into(),
        ..Answers::default()
    };
    for mut block in blocks {
        answers.right.append(&mut block.right);
        answers.fields.append(&mut block.fields);
    }
    answers
}

pub(super) fn outcomes(
    scorer: &Scorer<Extraction>,
    run: Parsed<Replies>,
    measure: &str,
) -> io::Result<Option<Vec<Outcome>>> {
    Ok(Some(
        scorer
            .cases(&run.content)
            .flat_map(|case| case.outcomes(&scorer.kind().schema, measure))
            .collect(),
    ))
}

/// A report on the wrong queries, for people to read.
pub(crate) fn wrong_queries(scorer: &Scorer<Extraction>, replies: &Replies) -> String {
    explain::report(&scorer.kind().schema, scorer.cases(replies).collect())
}

impl Scorer<Extraction> {
    /// The right answers, by row.
    pub(super) fn answers(&self) -> impl Iterator<Item = &Answer> {
        self.scope
            .documents()
            .iter()
            .filter_map(|&index| self.gold.answers[index as usize].as_ref())
    }

    fn cases<'a>(&'a self, replies: &'a Replies) -> impl Iterator<Item = Case<'a>> {
        (0..self.scope.scored().len()).map(|row| self.case(row, replies))
    }

    fn case<'a>(&'a self, row: usize, replies: &'a Replies) -> Case<'a> {
        let index = self.scope.documents()[row] as usize;
        Case {
            id: &self.scope.scored()[row],
            index,
            text: &self.corpus.inputs.texts()[index],
            gold: self.gold.answers[index]
                .as_ref()
                .expect("only queries of the gold are scored"),
            reply: replies[index].as_ref().unwrap_or(&Reply::Missing),
        }
    }

    fn compare(&self, rows: Range<usize>, replies: &Replies) -> Answers {
        let (mut compared, nothing) = (Answers::default(), Answer::default());
        for row in rows {
            let case = self.case(row, replies);
            compared.right.push([
                case.is_right(),
                case.is_right_without_quotes(&self.kind().schema),
            ]);
            let first = compared.fields.len();
            let mut count =
                |id: u16, result| compared.fields.push((row as u32, u32::from(id), result));
            for pair in align(case.gold, case.reply.answer().unwrap_or(&nothing)) {
                for (id, [gold, predicted]) in pair.fields() {
                    if gold == predicted {
                        count(id, MatchResult::Found);
                        continue;
                    }
                    gold.inspect(|_| count(id, MatchResult::Missed));
                    predicted.inspect(|_| count(id, MatchResult::Spurious));
                }
            }
            // Tallies take cells that are in order in one pass.
            compared.fields[first..].sort_unstable_by_key(|&(_, id, _)| id);
        }
        compared
    }
}
