//! Says how an answer departs from the gold: as outcomes, and as a report for people.

use std::cmp::Reverse;

use crate::engine::{Difference, Item, Outcome, OutcomeKind};
use crate::kinds::extraction::align::{Pair, align};
use crate::kinds::extraction::answer::{Answer, Part};
use crate::kinds::extraction::check::Reply;
use crate::kinds::extraction::schema::Schema;
use crate::metrics;
use crate::problems::wording::{counted, printable, shortened, thousands};

const SHOWN_CHARS: usize = 1000;

/// A scored query, and what a run made of it.
#[derive(Clone, Copy)]
pub(super) struct Case<'a> {
    pub id: &'a str,
    /// Its place among the released queries.
    pub index: usize,
    pub text: &'a str,
    pub gold: &'a Answer,
    pub reply: &'a Reply,
}

impl Case<'_> {
    pub fn is_right(&self) -> bool {
        self.reply.answer() == Some(self.gold)
    }

    pub fn is_right_without_quotes(&self, schema: &Schema) -> bool {
        self.reply.answer().is_some_and(|answer| {
            answer == self.gold || answer.without_quotes(schema) == self.gold.without_quotes(schema)
        })
    }

    pub fn outcomes(&self, schema: &Schema, measure: &str) -> Vec<Outcome> {
        match measure {
            _ if measure == metrics::fields::INFO.name => self.field_outcomes(schema),
            _ if measure == metrics::queries_without_quotes::INFO.name => {
                let reply = match self.reply {
                    Reply::Answer(answer) => Reply::Answer(answer.without_quotes(schema)),
                    other => other.clone(),
                };
                let gold = &self.gold.without_quotes(schema);
                vec![
                    Case {
                        gold,
                        reply: &reply,
                        ..*self
                    }
                    .outcome(schema),
                ]
            }
            _ => vec![self.outcome(schema)],
        }
    }

    fn outcome(&self, schema: &Schema) -> Outcome {
        let item = |answer: &Answer| {
            let key = answer.to_json(schema).to_string();
            Item {
                text: shortened(&key, SHOWN_CHARS),
                key,
                label: String::new(),
                marks: Vec::new(),
            }
        };
        Outcome {
            document: self.id.to_owned(),
            kind: match self.reply.answer() {
                Some(answer) if answer == self.gold => OutcomeKind::Right,
                Some(_) => OutcomeKind::WrongFields,
                None => OutcomeKind::Missed,
            },
            gold: Some(item(self.gold)),
            predicted: self.reply.answer().map(item),
            differences: self.differences(schema),
            reason: self.reason(schema).map(|(_, sentence)| sentence),
        }
    }

    /// One for each field that the gold or the run fills.
    fn field_outcomes(&self, schema: &Schema) -> Vec<Outcome> {
        let nothing = Answer::default();
        let mut outcomes = Vec::new();
        let pairs = pairs_as_written(self.gold, self.reply.answer().unwrap_or(&nothing));
        for pair in &pairs {
            for (id, values) in pair.fields() {
                let label = &schema.field(id).path;
                let path = prefix(pair, pairs.len(), schema) + label;
                let [gold, predicted] = values.map(|value| {
                    value.map(|value| Item {
                        key: format!("{}{label} {value}", prefix(pair, usize::MAX, schema)),
                        label: label.clone(),
                        text: format!("{path} = {}", shortened(value, SHOWN_CHARS)),
                        marks: Vec::new(),
                    })
                });
                let kind = match values {
                    [_, None] => OutcomeKind::Missed,
                    [None, _] => OutcomeKind::Spurious,
                    [gold, predicted] if gold == predicted => OutcomeKind::Right,
                    _ => OutcomeKind::WrongFields,
                };
                let differences =
                    (kind == OutcomeKind::WrongFields).then(|| difference(path, values));
                outcomes.push(Outcome {
                    document: self.id.to_owned(),
                    kind,
                    gold,
                    predicted,
                    differences: differences.into_iter().collect(),
                    reason: None,
                });
            }
        }
        outcomes
    }

    /// A few words and a sentence, unless it is right or only fields differ.
    fn reason(&self, schema: &Schema) -> Option<(String, String)> {
        let noun = &schema.part_noun;
        match self.reply {
            Reply::Missing => Some((
                "missing".to_owned(),
                "The run has no answer to this query.".to_owned(),
            )),
            Reply::Unreadable(why) => Some((
                "unparsable".to_owned(),
                format!("The answer cannot be read: {why}."),
            )),
            Reply::Answer(answer) => {
                let [gold, predicted] =
                    [self.gold, answer].map(|answer| answer.parts().count() as u64);
                (gold != predicted).then(|| {
                    let sentence = format!(
                        "The gold has {}, and the answer has {predicted}.",
                        counted(gold, noun)
                    );
                    (format!("wrong {noun} count"), sentence)
                })
            }
        }
    }

    /// The fields that differ in paired parts, and each part that has no partner.
    fn differences(&self, schema: &Schema) -> Vec<Difference> {
        let Some(answer) = self.reply.answer() else {
            return Vec::new();
        };
        let (mut differences, mut unpaired) = (Vec::new(), Vec::new());
        let pairs = pairs_as_written(self.gold, answer);
        for pair in &pairs {
            if pair.gold.is_none() || pair.predicted.is_none() {
                let sides =
                    [pair.gold, pair.predicted].map(|part| Some(part?.to_json(schema).to_string()));
                unpaired.push(difference(
                    name(pair, schema),
                    sides.each_ref().map(Option::as_deref),
                ));
                continue;
            }
            for (id, values) in pair
                .fields()
                .filter(|(_, [gold, predicted])| gold != predicted)
            {
                let path = prefix(pair, pairs.len(), schema) + &schema.field(id).path;
                differences.push(difference(path, values));
            }
        }
        differences.extend(unpaired);
        differences
    }
}

/// In the order of the gold as it was written, then the run's extra parts.
fn pairs_as_written<'a>(gold: &'a Answer, predicted: &'a Answer) -> Vec<Pair<'a>> {
    let mut pairs = align(gold, predicted);
    let position = |part: Option<Part<'_>>| part.map_or(u32::MAX, |part| part.position);
    pairs.sort_by_key(|pair| (position(pair.gold), position(pair.predicted)));
    pairs
}

/// As in `instruction 2`, by the gold's order, or `extra instruction 3`, by the run's.
fn name(pair: &Pair<'_>, schema: &Schema) -> String {
    let extra = if pair.gold.is_some() { "" } else { "extra " };
    let number = pair
        .gold
        .or(pair.predicted)
        .map_or(0, |part| part.position + 1);
    format!("{extra}{} {number}", schema.part_noun)
}

/// What goes before a field's path. An only pair needs no name.
fn prefix(pair: &Pair<'_>, pairs: usize, schema: &Schema) -> String {
    match pairs {
        1 => String::new(),
        _ => name(pair, schema) + ": ",
    }
}

fn difference(path: String, values: [Option<&str>; 2]) -> Difference {
    let [gold, predicted] = values.map(|value| Some(shortened(value?, SHOWN_CHARS)));
    Difference {
        path,
        gold,
        predicted,
    }
}

/// Each wrong query with its reason and differences, then the errors of each field.
pub(super) fn report(schema: &Schema, mut cases: Vec<Case<'_>>) -> String {
    let all = cases.len() as u64;
    cases.retain(|case| !case.is_right());
    cases.sort_unstable_by_key(|case| case.index);
    let mut text = format!(
        "Wrong queries: {} of {}\n",
        thousands(cases.len() as u64),
        thousands(all)
    );
    let mut errors = vec![0; schema.fields.len()];
    for case in &cases {
        text += &format!("\nQuery {}: {}\n", case.index + 1, printable(case.text));
        text += &match case.reason(schema) {
            Some((reason, sentence)) => format!("  Reason: {reason}. {sentence}\n"),
            None if case.is_right_without_quotes(schema) => {
                "  Reason: field mismatch, only in fields that quote the query.\n".to_owned()
            }
            None => "  Reason: field mismatch.\n".to_owned(),
        };
        for Difference {
            path,
            gold,
            predicted,
        } in case.differences(schema)
        {
            let [gold, predicted] =
                [gold, predicted].map(|value| value.unwrap_or_else(|| "(none)".to_owned()));
            text += &format!("  {path}\n    gold:      {gold}\n    predicted: {predicted}\n");
        }
        let pairs = case
            .reply
            .answer()
            .into_iter()
            .flat_map(|answer| align(case.gold, answer));
        for (id, [gold, predicted]) in pairs.flat_map(Pair::fields) {
            errors[usize::from(id)] += u64::from(gold != predicted);
        }
    }
    let mut errors: Vec<_> = errors
        .into_iter()
        .zip(&schema.fields)
        .filter(|(count, _)| *count > 0)
        .collect();
    errors.sort_by_key(|(count, _)| Reverse(*count));
    if !errors.is_empty() {
        text += "\nErrors by field, in the answers that could be read\n";
    }
    for (count, field) in errors {
        text += &format!("{:>9}  {}\n", thousands(count), field.path);
    }
    text
}
