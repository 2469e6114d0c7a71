//! Tasks in which a run ranks documents or codes for each query, scored as trec_eval does.

use std::io;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::codes::{CodeReader, Entry, Order, drop_repeats, number, put_in_order};
use crate::engine::{
    Aligned, Configuration, Conflicts, Counting, Inputs, ItemKind, ItemRules, LabelOf, Listing,
    Lists, Parsed, Purpose, Reading, RunFormat, WriteVotes,
};
use crate::formats::{Cells, Schema, trec};
use crate::input::Leaf;
use crate::metrics;
use crate::metrics::{Metric, MetricInfo, Rankings, Request};
use crate::problems::catalogue::codes::TWO_GRADES;
use crate::problems::log::ProblemLog;
use crate::problems::{Code, Problem, TaskError, bad_settings};

/// Further down, the lists of any two search engines have much in common.
const CLAIMED_RESULTS: usize = 10;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Retrieval {
    /// The lowest that is relevant. nDCG uses the grades themselves.
    min_grade: f32,
    order: Order,
    ignore_case: bool,
    unanswered_documents: Counting,
}

impl ItemKind for Retrieval {
    const NAME: &'static str = "retrieval";
    const VERSION: u32 = 1;
    const SCHEMA: Schema = trec::ROLES;
    const METRICS: &'static [Metric<Rankings>] = metrics::OF_RESULTS;
    const VOTES: Option<WriteVotes<Self>> = None;

    type Options = Self;
    type Item = Entry;
    type Compared = Rankings;

    fn new(Configuration { options, .. }: Configuration<Self>) -> Result<Self, TaskError> {
        match options.min_grade > 0.0 {
            true => Ok(options),
            false => Err(bad_settings(
                "min_grade must be above 0, which is the grade of what was never judged.",
                "Give the lowest grade that is relevant, such as 1.",
            )),
        }
    }

    fn fingerprint(&self) -> String {
        json!(self).to_string()
    }

    fn rules(&self) -> ItemRules {
        ItemRules {
            claims: CLAIMED_RESULTS,
            unanswered_documents: self.unanswered_documents,
            ..ItemRules::of_answers("judgment", "a query's id and a result")
        }
    }

    fn label(&self, _: &Entry) -> Option<LabelOf<'_>> {
        None
    }

    fn key(&self, result: &Entry) -> String {
        result.key.to_string()
    }

    fn text(&self, result: &Entry) -> String {
        result.written().to_owned()
    }

    fn line(&self, judgment: &Entry) -> String {
        format!("{} {}", judgment.written(), judgment.score)
    }

    fn is_wanted(&self, judgment: &Entry) -> bool {
        judgment.score >= self.min_grade
    }

    fn holds_items(&self, leaf: &Leaf<'_>) -> bool {
        leaf.content
            .as_ref()
            .is_ok_and(|text| trec::starts_like_trec(text.head()))
    }

    fn read(&self, mut reading: Reading<'_>, inputs: &Inputs) -> io::Result<Parsed<Lists<Entry>>> {
        let (purpose, mut is_named) = (reading.purpose, true);
        let reader = CodeReader {
            purpose,
            ignores_case: self.ignore_case,
            valid: inputs.codes,
            separator: None,
        };
        let schema = if purpose == Purpose::Gold {
            trec::JUDGMENTS
        } else {
            trec::RUN
        };
        let (mut lists, mut log) = reading.lists(
            (schema, Cells::WordsOrLists),
            Conflicts::Keep,
            |fields, results, log| {
                is_named &= fields.named;
                reader.read(fields, results, log);
                let third = number(fields, 2, log);
                let (rank, score) = match purpose {
                    Purpose::Gold => (f32::NAN, third),
                    Purpose::Run => (third, number(fields, 3, log)),
                };
                results
                    .iter_mut()
                    .for_each(|it| it.take_numbers(rank, score));
                Ok(())
            },
        )?;
        match purpose {
            Purpose::Gold => settle_grades(&mut lists, &reading, &mut log),
            Purpose::Run => _ = put_in_order(&mut lists, self.order, is_named, &reading, &mut log),
        }
        drop_repeats(&mut lists, &reading, &mut log);
        Ok(reading.finish(lists, log, |lists, _| {
            (purpose == Purpose::Gold && !lists.items().any(|it| self.is_wanted(it))).then(|| {
                Problem::error(
                    Code::NoRows,
                    format!("No judgment has a grade of {} or more.", self.min_grade),
                    "Check the grades, and min_grade in the task's settings.",
                )
            })
        }))
    }

    fn compare(&self, aligned: &Aligned<'_, Self>) -> Rankings {
        aligned.rankings(|judgment| judgment.score)
    }

    fn listing(
        &self,
        _: &MetricInfo,
        request: Request<'_>,
        _: &Aligned<'_, Self>,
    ) -> Option<Listing> {
        Some(Listing::Ranks(request.cutoff))
    }

    fn run_format(&self, ids: &[String], inputs: &Inputs) -> RunFormat {
        let description = format!(
            "A run has one row for each result: the `query_id`, the `doc_id`, and a `rank` from 1 or a `score`. {} \
             TREC's six columns with no header are read as they are, and JSON may list each query's results, the best first.",
            match self.order {
                Order::Score =>
                    "Results are ordered by falling score, and ties by falling id, as in trec_eval. Ranks count only if there are no scores.",
                Order::Rank =>
                    "Results are ordered by rank. Scores count only if there are no ranks.",
                Order::File => "Results count in the order of the file, whatever their numbers.",
            }
        );
        let codes = inputs.example_codes();
        let rows = ids.iter().flat_map(|id| {
            (1..)
                .zip(&codes)
                .map(move |(rank, code)| (id, code, rank, 1.0 / f64::from(rank)))
        });
        let objects = rows.clone().map(|(id, code, rank, score)| json!({"query_id": id, "doc_id": code, "rank": rank, "score": score}));
        let mut format = RunFormat::of_objects(&description, objects);
        let lines =
            rows.map(|(id, code, rank, score)| format!("{id} Q0 {code} {rank} {score:?} my-run\n"));
        format
            .examples
            .insert(0, ("TREC".to_owned(), lines.collect()));
        format
    }
}

/// A result that is listed with no grade is relevant.
fn settle_grades(lists: &mut Lists<Entry>, reading: &Reading<'_>, log: &mut ProblemLog) {
    let has_grades = lists.items().any(|it| !it.score.is_nan());
    let (mut ungraded, mut conflicts) = (Vec::new(), Vec::new());
    lists.each_mut(|query, judgments| {
        for judgment in judgments.iter_mut().filter(|it| !it.score.is_finite()) {
            ungraded.extend(has_grades.then_some(query));
            judgment.score = 1.0;
        }
        judgments.sort_by(|a, b| a.key.cmp(&b.key));
        let twice = judgments
            .windows(2)
            .filter(|two| two[0].key == two[1].key && two[0].score != two[1].score);
        conflicts.extend(twice.map(|_| query));
    });
    reading.log_lists(
        &crate::problems::catalogue::codes::PARTLY_RANKED,
        &ungraded,
        log,
    );
    reading.log_lists(&TWO_GRADES, &conflicts, log);
}
