//! Tasks in which each given mention has one right code, and a run ranks its candidates.

use std::io;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::codes::{CodeReader, Entry, Order, drop_repeats, number, put_in_order};
use crate::engine::{
    Aligned, Configuration, Conflicts, Inputs, ItemKind, ItemRules, LabelOf, Listing, Lists,
    OutcomeKind, Parsed, Prediction, Purpose, Reading, RunFormat, WriteVotes,
};
use crate::formats::{Cells, Column, Fields, Json, Schema, tables};
use crate::index::code_key;
use crate::metrics;
use crate::metrics::{Metric, MetricInfo, Rankings, Request};
use crate::problems::catalogue::codes::UNRANKED_CANDIDATES;
use crate::problems::log::ProblemLog;
use crate::problems::{Code, TaskError};

const NIL: &str = "NIL";

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Linking {
    /// The spellings of the answer that no code fits.
    nil: Vec<String>,
    /// For the rows of the gold.
    conflicts: Conflicts,
}

impl ItemKind for Linking {
    const NAME: &'static str = "linking";
    const VERSION: u32 = 1;
    const SCHEMA: Schema = Schema {
        required: 2,
        ..Schema::new(
            "codes",
            &[
                Column::new("id", "id", &["mentionid", "id"]),
                Column::new(
                    "code",
                    "code",
                    &[
                        "code",
                        "codes",
                        "cui",
                        "umlscui",
                        "concept",
                        "conceptid",
                        "identifier",
                        "candidates",
                        "label",
                    ],
                )
                .list(),
                tables::RANK,
                tables::SCORE,
            ],
        )
    };
    const METRICS: &'static [Metric<Rankings>] = metrics::OF_CANDIDATES;
    const VOTES: Option<WriteVotes<Self>> = Some(|_, votes, out| {
        for (id, codes) in Prediction::by_votes(votes) {
            writeln!(out, "{}", json!({"id": id, "code": codes}))?;
        }
        Ok("jsonl")
    });

    type Options = Self;
    type Item = Entry;
    type Compared = Rankings;

    fn new(configuration: Configuration<Self>) -> Result<Self, TaskError> {
        let nil = configuration
            .options
            .nil
            .iter()
            .map(|it| code_key(it).into());
        Ok(Self {
            nil: nil.collect(),
            ..configuration.options
        })
    }

    fn fingerprint(&self) -> String {
        json!(self).to_string()
    }

    fn rules(&self) -> ItemRules {
        ItemRules {
            claims: 1,
            ..ItemRules::of_answers("code", "a mention's id and a code")
        }
    }

    fn label(&self, _: &Entry) -> Option<LabelOf<'_>> {
        None
    }

    fn key(&self, code: &Entry) -> String {
        code.key.to_string()
    }

    fn text(&self, code: &Entry) -> String {
        code.written().to_owned()
    }

    fn read(&self, mut reading: Reading<'_>, inputs: &Inputs) -> io::Result<Parsed<Lists<Entry>>> {
        let (purpose, mut is_named) = (reading.purpose, true);
        let reader = CodeReader {
            purpose,
            ignores_case: true,
            valid: None,
            separator: None,
        };
        let conflicts = if purpose == Purpose::Gold {
            self.conflicts
        } else {
            Conflicts::Keep
        };
        let (mut lists, mut log) = reading.lists(
            (Self::SCHEMA, Cells::Whole),
            conflicts,
            |fields, codes, log| {
                is_named &= fields.named || fields.values[2].is_none();
                self.read_row(&reader, fields, codes, log);
                inputs.codes.iter().for_each(|valid| {
                    reader.check_listed(valid, codes.iter().filter(|it| it.key != NIL), fields, log)
                });
                Ok(())
            },
        )?;
        let order = (purpose == Purpose::Run)
            .then(|| put_in_order(&mut lists, Order::Rank, is_named, &reading, &mut log));
        drop_repeats(&mut lists, &reading, &mut log);
        // Candidates that share a place would all be the first answer.
        let ties = lists
            .iter()
            .filter(|_| order.is_some_and(|it| it != Order::Score))
            .flat_map(|(mention, codes)| {
                codes
                    .windows(2)
                    .filter(|two| two[0].rank.total_cmp(&two[1].rank).is_eq())
                    .map(move |_| mention)
            });
        reading.log_lists(&UNRANKED_CANDIDATES, &Vec::from_iter(ties), &mut log);
        let fix = "Name the columns that tell mentions apart, as in layout = { id = [\"document_id\", \"spans\"] }. If these rows are of one mention, set conflicts = \"keep\" to accept either code, or \"last\".";
        Ok(reading.finish(lists, log, |_, _| None).advising(
            Code::ConflictingRows,
            (purpose == Purpose::Gold).then_some(fix),
        ))
    }

    fn compare(&self, aligned: &Aligned<'_, Self>) -> Rankings {
        aligned.rankings(|_| 1.0)
    }

    fn listing(
        &self,
        measure: &MetricInfo,
        request: Request<'_>,
        _: &Aligned<'_, Self>,
    ) -> Option<Listing> {
        Some(Listing::of_answers(
            measure,
            request,
            OutcomeKind::WrongIdentifier,
        ))
    }

    fn run_format(&self, ids: &[String], inputs: &Inputs) -> RunFormat {
        let description = "A run gives each mention's `id` and its `code`, or `NIL` if no code fits. To give several candidates, \
            write a row for each with its `rank` from 1, or list them with the best first. Accuracy counts only the first. \
            A mention that is left out counts as wrong.";
        let codes = inputs.example_codes();
        let rows = ids.iter().flat_map(|id| {
            (1..)
                .zip(&codes)
                .map(move |(rank, code)| json!({"id": id, "code": code, "rank": rank}))
        });
        RunFormat::of_objects(description, rows)
    }
}

impl Linking {
    fn read_row(
        &self,
        reader: &CodeReader<'_>,
        fields: &Fields<'_>,
        codes: &mut Vec<Entry>,
        log: &mut ProblemLog,
    ) {
        // An empty cell could be NIL or a mention that was skipped.
        let value = fields.values[1].as_ref().unwrap_or(fields.own);
        if value.is_empty() && !matches!(value, Json::List(_)) {
            return fields.refuse_missing("code (write NIL if none fits)", log);
        }
        reader.read(fields, codes, log);
        let [rank, score] = [2, 3].map(|column| number(fields, column, log));
        for code in codes.iter_mut() {
            if self.nil.iter().any(|it| *it == code.key) {
                code.key = NIL.into();
            } else if code.key.contains(['+', '|']) {
                // A mention of several concepts has them all, in any order.
                let mut parts =
                    Vec::from_iter(code.key.split(['+', '|']).map(|it| code_key(it.trim())));
                parts.sort_unstable();
                code.key = parts.join("+").into();
            }
            code.take_numbers(rank, score);
        }
    }
}
