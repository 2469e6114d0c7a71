//! Where a row has a document's labels: in a column each, or listed in one.

use crate::formats::cells::list_in;
use crate::formats::fields::trim;
use crate::formats::json_row::{Record, text_of};
use crate::formats::names::{Column, Name, key};
use crate::formats::numbers::{decimal, flag, is_missing};
use crate::formats::schema::{ABSENT, Schema, Unnamed, compete};
use crate::formats::tables::{CONFIDENCE, DOCUMENTS, PMID};
use crate::index::{Label, Labels};
use crate::layout::Purpose;
use crate::problems::wording::{listed, quoted};

/// The columns of a table that lists its labels.
pub(crate) const LISTED: Schema = Schema {
    required: 1,
    ..Schema::new(
        "labels",
        &[
            PMID,
            Column::new(
                "label",
                "labels",
                &[
                    "labels",
                    "label",
                    "topics",
                    "topic",
                    "classes",
                    "class",
                    "probabilities",
                    "scores",
                    "probs",
                ],
            )
            .list(),
            Column::new("score", "confidence", CONFIDENCE).or_with_word(&["value", "present"]),
        ],
    )
};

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

    pub fn named<S: AsRef<str>>(
        names: &[S],
        labels: &Labels,
        purpose: Purpose,
    ) -> Result<Self, Unnamed> {
        let mut names = Vec::from_iter(names.iter().map(AsRef::as_ref));
        let mut wide = vec![Vec::new(); labels.names().len()];
        for (position, name) in names.iter_mut().enumerate() {
            let marked = Name::new(name);
            let label = find(labels, name)
                .map(|it| (it, None))
                .or_else(|| Some((find(labels, &marked.rest)?, Some(marked.mark?.0))));
            if let Some((Label::Scored(label), side)) = label {
                wide[label as usize].push((position, std::mem::take(name), side));
            }
        }
        for (found, label) in wide.iter_mut().zip(labels.names().iter()) {
            if found
                .iter()
                .any(|(.., side)| side.is_none_or(|side| side == purpose))
            {
                found.retain(|(.., side)| side.is_none_or(|side| side == purpose));
            }
            if found.len() > 1 {
                return Err(Unnamed::Ambiguous(compete(
                    found.iter().map(|it| it.1),
                    label,
                )));
            }
        }
        let schema = Schema { purpose, ..LISTED };
        let Some((_, first, _)) = wide.iter().flatten().next() else {
            // No name for a list is more proper than another.
            let lists = names
                .iter()
                .filter(|name| LISTED.columns[1].is_called(&key(name)));
            if lists.clone().count() > 1 {
                return Err(Unnamed::Ambiguous(compete(lists.copied(), "the labels")));
            }
            let at = schema.positions(&names)?;
            let labels = Shape::Listed(
                Some(at[1])
                    .filter(|&at| at != ABSENT)
                    .ok_or(Unnamed::Missing("labels".to_owned()))?,
                Some(at[2]).filter(|&at| at != ABSENT),
            );
            return Ok(Self {
                document: at[0],
                labels,
            });
        };
        let mut lists = schema
            .candidates(&names)
            .swap_remove(1)
            .into_iter()
            .map(|at| names[at]);
        if let Some(list) =
            lists.find(|name| purpose == Purpose::Run && Name::new(name).side() == Some(purpose))
        {
            return Err(Unnamed::Ambiguous(compete(
                [*first, list].into_iter(),
                "predictions",
            )));
        }
        let document = DOCUMENTS.positions(&names)?[0];
        let lacking = Vec::from_iter(
            labels
                .names()
                .iter()
                .zip(&wide)
                .filter(|(_, found)| found.is_empty())
                .map(|(name, _)| name),
        );
        match lacking.is_empty() {
            true => Ok(Self {
                document,
                labels: Shape::Wide(wide.iter().map(|found| found[0].0).collect()),
            }),
            false => Err(Unnamed::Missing(listed(&lacking))),
        }
    }

    /// Each role with the name or the place of its column.
    pub fn sources<S: AsRef<str>>(&self, names: &[S]) -> Vec<(&'static str, String)> {
        match self.labels {
            Shape::Listed(list, confidence) => LISTED.sources(
                &[self.document, list, confidence.unwrap_or(ABSENT)],
                names,
                ABSENT,
            ),
            Shape::Wide(_) => [
                LISTED.sources(&[self.document], names, ABSENT),
                vec![("label", "a column for each".to_owned())],
            ]
            .concat(),
        }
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
            None => list_in(list).map_or_else(
                || separated(list, labels),
                |items| items.into_iter().map(str::to_owned).collect(),
            ),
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

/// Splits a cell at its separators, but not at those inside a label such as `Neoplasms, Glandular`.
fn separated(mut list: &str, labels: &Labels) -> Vec<String> {
    const MAX_PIECES: usize = 8;
    let item = |text: &str| trim(trim(text).trim_matches('"')).to_owned();
    let mut items = Vec::new();
    while !list.is_empty() {
        let ends = list
            .match_indices([';', ',', '|'])
            .map(|(at, _)| at)
            .chain([list.len()]);
        let ends = Vec::from_iter(ends.take(MAX_PIECES));
        let end = *ends[1..]
            .iter()
            .rfind(|&&end| labels.find(&item(&list[..end])).is_some())
            .unwrap_or(&ends[0]);
        items.push(item(&list[..end]));
        list = list.get(end + 1..).unwrap_or_default();
    }
    items
}

fn probability(cell: &str) -> Option<f64> {
    decimal(cell).or_else(|| flag(cell).map(f64::from))
}
