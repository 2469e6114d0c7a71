//! Where a row has a document's labels: in a column each, or listed in one.

use crate::formats::fields::trim;
use crate::formats::json_row::{Record, text_of};
use crate::formats::numbers::{decimal, is_missing};
use crate::formats::schema::{Unnamed, key};
use crate::formats::tables::{CONFIDENCE, DOCUMENTS};
use crate::index::{Label, Labels};
use crate::problems::wording::{listed, quoted};

const LIST_NAMES: &[&str] = &[
    "labels",
    "label",
    "topics",
    "topic",
    "classes",
    "class",
    "probabilities",
    "scores",
    "probs",
];

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Columns {
    pub document: usize,
    pub labels: Shape,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Shape {
    /// The position of each label's value, in the task's order.
    Wide(Vec<usize>),
    /// The position of the list, and of a confidence in it.
    Listed(usize, Option<usize>),
}

/// Why names are not a header.
pub(super) enum Misnamed {
    /// Says what they lack.
    Lacking(String),
    /// Says which names compete.
    Ambiguous(String),
}

/// What a row says.
#[derive(Default)]
pub(crate) struct Values {
    /// Each label that it speaks of, with its probability.
    pub labels: Vec<(u32, f64)>,
    /// The names in it that are no label.
    pub unknown: Vec<String>,
}

/// Why a row says nothing.
pub(super) enum Unreadable {
    Missing(String),
    Value(String),
}

/// R writes `Case.Report`, and programs `CaseReport`.
pub(super) fn find(labels: &Labels, name: &str) -> Option<Label> {
    labels.find(name).or_else(|| {
        let name = Some(key(name)).filter(|name| !name.is_empty())?;
        let mut alike = (0..)
            .zip(labels.names().iter())
            .filter(|(_, own)| key(own) == name);
        let (label, _) = alike.next()?;
        alike.next().is_none().then_some(Label::Scored(label))
    })
}

impl Columns {
    pub const ID_AND_LIST: Self = Self {
        document: 0,
        labels: Shape::Listed(1, None),
    };

    pub fn named<S: AsRef<str>>(names: &[S], labels: &Labels) -> Result<Self, Misnamed> {
        let names: Vec<_> = names.iter().map(AsRef::as_ref).collect();
        let document = match DOCUMENTS.positions(&names) {
            Ok(positions) => positions[0],
            Err(Unnamed::Missing(column)) => return Err(Misnamed::Lacking(column.to_owned())),
            Err(Unnamed::Ambiguous(why)) => return Err(Misnamed::Ambiguous(why)),
        };
        let rivals = |[a, b]: [usize; 2], column: &str| {
            let [a, b] = [a, b].map(|position| quoted(names[position]));
            Misnamed::Ambiguous(format!("{a} and {b} could both be {column}"))
        };
        let mut wide = vec![None; labels.names().len()];
        let (mut lists, mut confidence) = (Vec::new(), None);
        for (position, name) in names.iter().enumerate() {
            let bare = key(name);
            let predicted = without_prediction_word(&bare);
            let label = find(labels, name).or_else(|| find(labels, predicted?));
            if let Some(Label::Scored(label)) = label {
                if let Some(earlier) = wide[label as usize].replace(position) {
                    return Err(rivals([earlier, position], &labels.names()[label as usize]));
                }
            } else if LIST_NAMES.contains(&predicted.unwrap_or(&bare))
                || matches!(predicted, Some("" | "y"))
            {
                lists.push((position, predicted.is_some()));
            } else if CONFIDENCE.contains(&bare.as_str()) {
                confidence = Some(position);
            }
        }
        let first_wide = wide.iter().flatten().next().copied();
        let labels = match (first_wide, lists.as_slice()) {
            (None, []) => return Err(Misnamed::Lacking("labels".to_owned())),
            (None, [(list, _)]) => Shape::Listed(*list, confidence),
            (None, [(a, _), (b, _), ..]) => return Err(rivals([*a, *b], "the labels")),
            (Some(first), lists) => {
                if let Some((list, _)) = lists.iter().find(|(_, predicts)| *predicts) {
                    return Err(rivals([first, *list], "predictions"));
                }
                let lacking = labels
                    .names()
                    .iter()
                    .zip(&wide)
                    .filter(|(_, at)| at.is_none());
                let lacking: Vec<_> = lacking.map(|(name, _)| name).collect();
                if !lacking.is_empty() {
                    return Err(Misnamed::Lacking(listed(&lacking)));
                }
                Shape::Wide(wide.into_iter().flatten().collect())
            }
        };
        Ok(Self { document, labels })
    }

    /// For a row with no names: an id, perhaps after an index, then a value for each label or a
    /// list of them.
    pub fn positional(cells: &[&str], labels: &Labels) -> Option<Self> {
        let count = labels.names().len();
        let numbers = cells
            .iter()
            .rev()
            .take_while(|cell| probability(cell).is_some())
            .count();
        let is_list = |cell: &str| {
            let mut values = Values::default();
            values.add_list(cell, 1.0, labels).is_ok() && !values.labels.is_empty()
        };
        let (document, labels) = match *cells {
            _ if numbers >= count && (1..=2).contains(&(cells.len() - count)) => {
                let first = cells.len() - count;
                // What follows an index is an id. A further value could be any of them.
                if first == 2 && probability(cells[1]).is_some_and(|value| value <= 1.0) {
                    return None;
                }
                (first - 1, Shape::Wide((first..cells.len()).collect()))
            }
            [_, list] if is_list(list) => (0, Shape::Listed(1, None)),
            [_, list, _] if numbers == 1 && is_list(list) => (0, Shape::Listed(1, Some(2))),
            [_, _, list] if numbers == 0 && is_list(list) && !is_list(cells[1]) => {
                (1, Shape::Listed(2, None))
            }
            _ => return None,
        };
        cells[document]
            .contains(|c: char| c.is_ascii_digit())
            .then_some(Self { document, labels })
    }

    pub fn is_wide(&self) -> bool {
        matches!(self.labels, Shape::Wide(_))
    }

    /// The row's document, and what it says.
    pub fn read<'a>(
        &self,
        cells: &[&'a str],
        labels: &Labels,
    ) -> Result<(&'a str, Values), Unreadable> {
        let needed = |position: usize, name: &str| {
            let cell = cells
                .get(position)
                .copied()
                .filter(|cell| !is_missing(cell));
            cell.ok_or_else(|| Unreadable::Missing(name.to_owned()))
        };
        let number = |position, name| {
            let cell = needed(position, name)?;
            probability(cell).ok_or_else(|| Unreadable::Value(quoted(cell)))
        };
        let document = needed(self.document, "pmid")?;
        let mut values = Values::default();
        match &self.labels {
            Shape::Wide(positions) => {
                for ((label, &position), name) in (0..).zip(positions).zip(labels.names().iter()) {
                    values.labels.push((label, number(position, name)?));
                }
            }
            Shape::Listed(list, confidence) => {
                let list = cells.get(*list).copied().unwrap_or_default();
                if !is_missing(list) {
                    let confidence = confidence.map_or(Ok(1.0), |at| number(at, "confidence"))?;
                    values.add_list(list, confidence, labels)?;
                }
            }
        }
        Ok((document, values))
    }
}

impl Values {
    /// Reads `A;B`, `['A', 'B']`, `{"A": 0.9}`, or a value for each label as in `[0, 1]`.
    fn add_list(&mut self, list: &str, confidence: f64, labels: &Labels) -> Result<(), Unreadable> {
        let unreadable = || Unreadable::Value(quoted(list));
        if find(labels, list).is_some() {
            self.add(list, confidence, labels);
            return Ok(());
        }
        let is_json = list.starts_with(['[', '{']);
        let as_json = list
            .starts_with('{')
            .then(|| list.replace("\"\"", "\"").replace('\'', "\""));
        let record = [Some(list), as_json.as_deref()]
            .into_iter()
            .flatten()
            .filter(|_| is_json);
        let items: Vec<String> = match record.map(Record::parse).find_map(Result::ok) {
            Some(record) => {
                let texts = record
                    .values
                    .iter()
                    .map(|value| text_of(value).map(Into::into));
                let texts: Vec<String> =
                    texts.collect::<Result<_, _>>().map_err(|_| unreadable())?;
                let Some(keys) = record.keys else {
                    return self
                        .add_items(&texts, confidence, labels)
                        .ok_or_else(unreadable);
                };
                for (name, value) in keys.iter().zip(texts) {
                    self.add(&name.0, probability(&value).ok_or_else(unreadable)?, labels);
                }
                return Ok(());
            }
            None if list.starts_with('{') && list.contains(':') => return Err(unreadable()),
            None => {
                let items = list
                    .trim_matches(['[', ']', '(', ')', '{', '}'])
                    .split([';', ',', '|']);
                items
                    .map(|item| trim(trim(item).trim_matches('"')).to_owned())
                    .collect()
            }
        };
        self.add_items(&items, confidence, labels)
            .ok_or_else(unreadable)
    }

    /// None for numbers that are not one for each label, since they may be indexes.
    fn add_items(&mut self, items: &[String], confidence: f64, labels: &Labels) -> Option<()> {
        let items = || {
            items
                .iter()
                .map(|item| trim(item))
                .filter(|item| !item.is_empty())
        };
        if !items().any(|item| find(labels, item).is_none() && probability(item).is_some()) {
            items().for_each(|item| self.add(item, confidence, labels));
            return Some(());
        }
        let numbers: Vec<_> = items().map(probability).collect::<Option<_>>()?;
        (numbers.len() == labels.names().len()).then(|| self.labels.extend((0..).zip(numbers)))
    }

    fn add(&mut self, name: &str, probability: f64, labels: &Labels) {
        match find(labels, name) {
            Some(Label::Scored(label)) => self.labels.push((label, probability)),
            Some(Label::Negative) => {}
            None => self.unknown.push(name.to_owned()),
        }
    }
}

fn probability(cell: &str) -> Option<f64> {
    let is_any = |words: [&str; 2]| words.iter().any(|word| cell.eq_ignore_ascii_case(word));
    decimal(cell)
        .or_else(|| is_any(["true", "yes"]).then_some(1.0))
        .or_else(|| is_any(["false", "no"]).then_some(0.0))
}

/// The rest of a name such as `pred_labels`.
fn without_prediction_word(key: &str) -> Option<&str> {
    let mut words = super::schema::PREDICTION_WORDS.iter();
    words.find_map(|word| key.strip_prefix(word).or_else(|| key.strip_suffix(word)))
}
