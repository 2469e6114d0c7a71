//! Tasks in which each document has any number of codes from an open set, such as MeSH or ICD-10.

use std::io;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::codes::{CodeReader, Entry, drop_repeats};
use crate::engine::{
    Aligned, Configuration, Conflicts, Counting, Inputs, ItemKind, ItemRules, LabelOf, Listing,
    Lists, Matching, Parsed, Prediction, Reading, RunFormat, WriteVotes,
};
use crate::formats::{Cells, Column, Schema, tables};
use crate::metrics;
use crate::metrics::{Matches, Metric, MetricInfo, Request};
use crate::problems::TaskError;
use crate::problems::catalogue::codes::INDICATORS;
use crate::tallies::{Averaging, MacroOver, Shown};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Multilabel {
    /// What joins the codes of a cell, in place of the usual signs.
    separator: String,
    ignore_case: bool,
    macro_over: MacroOver,
    unanswered_documents: Counting,
}

impl ItemKind for Multilabel {
    const NAME: &'static str = "multilabel";
    const VERSION: u32 = 1;
    const SCHEMA: Schema = Schema::new(
        "codes",
        &[
            Column::new("id", "id", tables::DOCUMENT),
            Column::new(
                "code",
                "codes",
                &[
                    "codes",
                    "code",
                    "labels",
                    "label",
                    "annotations",
                    "mesh",
                    "meshmajor",
                    "decscodes",
                ],
            )
            .list(),
        ],
    );
    const METRICS: &'static [Metric<Matches>] = metrics::OF_CODES;
    const VOTES: Option<WriteVotes<Self>> = Some(|_, votes, out| {
        for (id, codes) in Prediction::by_votes(votes) {
            writeln!(out, "{}", json!({"id": id, "codes": codes}))?;
        }
        Ok("jsonl")
    });

    type Options = Self;
    type Item = Entry;
    type Compared = Matches;

    fn new(configuration: Configuration<Self>) -> Result<Self, TaskError> {
        Ok(configuration.options)
    }

    fn fingerprint(&self) -> String {
        json!(self).to_string()
    }

    fn rules(&self) -> ItemRules {
        ItemRules {
            matching: Matching::Any,
            unanswered_documents: self.unanswered_documents,
            ..ItemRules::new("code", "an id and its codes")
        }
    }

    fn label<'a>(&self, code: &'a Entry) -> Option<LabelOf<'a>> {
        let name = code.written();
        Some(LabelOf {
            key: if code.alternatives().is_empty() {
                &code.key
            } else {
                name
            },
            name,
        })
    }

    fn key(&self, code: &Entry) -> String {
        code.key.to_string()
    }

    fn text(&self, code: &Entry) -> String {
        code.written().to_owned()
    }

    fn read(&self, mut reading: Reading<'_>, inputs: &Inputs) -> io::Result<Parsed<Lists<Entry>>> {
        let reader = CodeReader {
            purpose: reading.purpose,
            ignores_case: self.ignore_case,
            valid: inputs.codes,
            separator: Some(&self.separator),
        };
        let (mut lists, mut log) = reading.lists(
            (Self::SCHEMA, Cells::Whole),
            Conflicts::Keep,
            |fields, codes, log| {
                let before = codes.len();
                reader.read(fields, codes, log);
                if are_indicators(&codes[before..]) {
                    log.add(&INDICATORS, fields.line);
                }
                Ok(())
            },
        )?;
        drop_repeats(&mut lists, &reading, &mut log);
        Ok(reading.finish(lists, log, |_, _| None))
    }

    fn compare(&self, aligned: &Aligned<'_, Self>) -> Matches {
        aligned.matches(Averaging {
            macro_over: self.macro_over,
            shown: Shown::Gold,
            is_single: false,
        })
    }

    fn listing(
        &self,
        measure: &MetricInfo,
        _: Request<'_>,
        _: &Aligned<'_, Self>,
    ) -> Option<Listing> {
        Listing::of_sets(measure)
    }

    fn run_format(&self, ids: &[String], inputs: &Inputs) -> RunFormat {
        let separator = if self.separator.is_empty() {
            ";"
        } else {
            &self.separator
        };
        let description = format!(
            "A run gives each document's `id` and its `codes`: as a list, in one cell with {} between them, or with a row for each code. {}",
            crate::problems::wording::code_span(separator),
            match inputs.codes {
                Some(_) => "A code that is not on the released list is left out.",
                None => "Every code that the gold lacks counts as wrong.",
            }
        );
        let codes = inputs.example_codes().join(separator);
        RunFormat::of_objects(
            &description,
            ids.iter().map(|id| json!({"id": id, "codes": codes})),
        )
    }
}

/// A multi-hot vector would pass for the codes 0 and 1, but no list of codes repeats only those.
fn are_indicators(codes: &[Entry]) -> bool {
    let is_flag =
        |code: &Entry| ["0", "1", "0.0", "1.0", "false", "true"].contains(&code.written());
    let repeats = codes.len() > 2 || matches!(codes, [a, b] if a.key == b.key);
    repeats && codes.iter().all(is_flag)
}
