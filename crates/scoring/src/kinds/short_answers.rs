//! Questions with a short answer, a ranked list of them, or a list that is wanted whole.

use std::io;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::codes::{Entry, Order, number, put_in_order};
use crate::engine::{
    Aligned, Configuration, Conflicts, Inputs, ItemKind, ItemRules, Keyed, LabelOf, Listing, Lists,
    OutcomeKind, Parsed, Purpose, Reading, RunFormat, WriteVotes,
};
use crate::formats::{Cells, Column, Fields, Json, Schema, tables};
use crate::metrics;
use crate::metrics::{Metric, MetricInfo, Rankings, Request, list_f1};
use crate::problems::TaskError;
use crate::problems::catalogue::codes::SYNONYMS_IN_RUN;
use crate::problems::log::ProblemLog;
use crate::text::{Normalization, token_f1};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ShortAnswers {
    normalize: Normalization,
    /// What joins the answers of one cell. With none, a cell is one answer.
    separator: String,
}

impl ItemKind for ShortAnswers {
    const NAME: &'static str = "short-answers";
    const VERSION: u32 = 1;
    const SCHEMA: Schema = Schema {
        required: 2,
        ..Schema::new(
            "answers",
            &[
                Column::new("id", "id", &["questionid", "qid", "id"]),
                Column::new(
                    "answer",
                    "answer",
                    &["exactanswer", "answer", "answers", "shortanswer"],
                )
                .list(),
                tables::RANK,
                tables::SCORE,
            ],
        )
    };
    const METRICS: &'static [Metric<Rankings>] = metrics::OF_SHORT_ANSWERS;
    const VOTES: Option<WriteVotes<Self>> = None;

    type Options = Self;
    type Item = Entry;
    type Compared = Rankings;

    fn new(configuration: Configuration<Self>) -> Result<Self, TaskError> {
        Ok(configuration.options)
    }

    fn fingerprint(&self) -> String {
        json!(self).to_string()
    }

    fn rules(&self) -> ItemRules {
        ItemRules {
            claims: 1,
            ..ItemRules::of_answers("answer", "a question's id and its answer")
        }
    }

    fn label(&self, _: &Entry) -> Option<LabelOf<'_>> {
        None
    }

    fn key(&self, answer: &Entry) -> String {
        answer.key.to_string()
    }

    fn text(&self, answer: &Entry) -> String {
        answer.written().to_owned()
    }

    fn read(&self, mut reading: Reading<'_>, _: &Inputs) -> io::Result<Parsed<Lists<Entry>>> {
        let (purpose, mut is_named) = (reading.purpose, true);
        let (mut lists, mut log) = reading.lists(
            (Self::SCHEMA, Cells::Whole),
            Conflicts::Keep,
            |fields, answers, log| {
                is_named &= fields.named || fields.values[2].is_none();
                self.read_row(fields, purpose, answers, log);
                Ok(())
            },
        )?;
        if purpose == Purpose::Run {
            put_in_order(&mut lists, Order::Rank, is_named, &reading, &mut log);
        }
        Ok(reading.finish(lists, log, |_, _| None))
    }

    fn compare(&self, aligned: &Aligned<'_, Self>) -> Rankings {
        let mut rankings = aligned.rankings(|_| 1.0);
        for (list, question) in rankings.0.iter_mut().zip(aligned.documents()) {
            let right = question
                .gold
                .iter()
                .flat_map(Keyed::accepted)
                .map(|it| it.as_str());
            list.token_f1 = question
                .predicted
                .first()
                .map_or(0.0, |first| token_f1(&first.key, right));
        }
        rankings
    }

    fn listing(
        &self,
        measure: &MetricInfo,
        request: Request<'_>,
        _: &Aligned<'_, Self>,
    ) -> Option<Listing> {
        Some(match measure.name == list_f1::INFO.name {
            true => Listing::Items,
            false => Listing::of_answers(measure, request, OutcomeKind::WrongAnswer),
        })
    }

    fn run_format(&self, ids: &[String], _: &Inputs) -> RunFormat {
        let description = "A run gives each question's `id` and its `answer`. To give several, list them with the best first, or \
            write a row for each. Give each in one wording. A question that is left out counts as wrong.";
        RunFormat::of_objects(
            description,
            ids.iter()
                .map(|id| json!({"id": id, "answer": "your answer"})),
        )
    }
}

impl ShortAnswers {
    /// A list has an entry for each answer, and a list inside it that answer's synonyms.
    fn read_row(
        &self,
        fields: &Fields<'_>,
        purpose: Purpose,
        answers: &mut Vec<Entry>,
        log: &mut ProblemLog,
    ) {
        let Some(value) = &fields.values[1] else {
            return fields.refuse_missing(fields.name(1), log);
        };
        let value = text_in(value);
        let list = value.list(false).unwrap_or_else(|| match value {
            Json::Text(cell) if !self.separator.is_empty() => cell
                .split(&self.separator)
                .map(|it| Json::Text(it.into()))
                .collect(),
            only => std::slice::from_ref(only).into(),
        });
        let [rank, score] = [2, 3].map(|column| number(fields, column, log));
        for answer in list.iter() {
            let mut synonyms = match answer {
                Json::List(synonyms) => synonyms,
                only => std::slice::from_ref(only),
            };
            if purpose == Purpose::Run && synonyms.len() > 1 {
                log.add(&SYNONYMS_IN_RUN, fields.line);
                synonyms = &synonyms[..1];
            }
            let Some(texts) = synonyms
                .iter()
                .map(|it| text_in(it).text())
                .collect::<Option<Vec<_>>>()
            else {
                return fields.refuse_nested(1, log);
            };
            let texts = texts.iter().map(|it| it.trim()).filter(|it| !it.is_empty());
            let mut entry = Entry::any_of(
                texts
                    .map(|it| Entry::new(self.normalize.of(it).into(), it))
                    .collect(),
            );
            entry.iter_mut().for_each(|it| it.take_numbers(rank, score));
            answers.extend(entry);
        }
    }
}

/// SQuAD's files keep an answer's words beside its offset.
fn text_in<'j, 'a>(value: &'j Json<'a>) -> &'j Json<'a> {
    value.at("text").unwrap_or(value)
}
