//! A run beside the gold, document by document, and the forms that metrics take it in.

use foldhash::HashMap;

use super::items::{ItemKind, Items};
use super::lists::Lists;
use super::pairing::Pairing;
use super::scorer::Scorer;
use crate::metrics::{Matches, RankedList, Rankings};
use crate::tallies::{Averaging, MacroOver, NO_LABEL, Shown};

pub(crate) struct Aligned<'a, K: ItemKind> {
    pub(super) scorer: &'a Scorer<Items<K>>,
    pub(super) run: &'a Lists<K::Item>,
}

/// A document that counts.
pub(crate) struct Document<'a, Item> {
    pub row: u32,
    pub gold: &'a [Item],
    pub predicted: &'a [Item],
}

/// A row of the per-label table.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LabelOf<'a> {
    /// Equal for all spellings of one label.
    pub key: &'a str,
    pub name: &'a str,
}

impl<'a> From<&'a str> for LabelOf<'a> {
    fn from(name: &'a str) -> Self {
        Self { key: name, name }
    }
}

/// The task's own labels, or else those that some items have.
pub(super) struct LabelTable<'a> {
    pub names: Vec<String>,
    places: HashMap<&'a str, u32>,
}

impl<'a> LabelTable<'a> {
    /// A label is spelled as the first of `items` to have it does.
    pub fn new<K: ItemKind>(kind: &'a K, items: impl Iterator<Item = &'a K::Item>) -> Self {
        let mut labels = Vec::from_iter(kind.labels().iter().map(|it| LabelOf::from(it.as_str())));
        if labels.is_empty() {
            let mut seen = HashMap::default();
            items
                .filter_map(|item| kind.label(item))
                .for_each(|it| _ = seen.entry(it.key).or_insert(it));
            labels.extend(seen.into_values());
            labels.sort_unstable();
        }
        Self {
            names: labels.iter().map(|it| it.name.to_owned()).collect(),
            places: labels.iter().map(|it| it.key).zip(0..).collect(),
        }
    }

    pub fn place(&self, label: Option<LabelOf<'_>>) -> u32 {
        label
            .and_then(|it| self.places.get(it.key))
            .copied()
            .unwrap_or(NO_LABEL)
    }
}

impl<'a, K: ItemKind> Aligned<'a, K> {
    pub fn documents(&self) -> impl Iterator<Item = Document<'a, K::Item>> + use<'a, K> {
        let Self { scorer, run } = *self;
        let rules = scorer.kind().kind.rules();
        (0..)
            .zip(scorer.scope.documents())
            .filter_map(move |(row, &document)| {
                let (gold, predicted) = (
                    scorer.gold.get(document).unwrap_or_default(),
                    run.get(document),
                );
                let counts = (rules.empty_documents.counts() || !gold.is_empty())
                    && (rules.unanswered_documents.counts() || predicted.is_some());
                counts.then(|| Document {
                    row,
                    gold,
                    predicted: predicted.unwrap_or_default(),
                })
            })
    }

    /// Each item as found, missed or spurious.
    pub fn matches(&self, averaging: Averaging) -> Matches {
        let Items { kind, rules } = self.scorer.kind();
        let (item_rules, mut pairing) = (kind.rules(), Pairing::default());
        // A run can invent any number of codes, so they get no row unless a figure needs it.
        let lists_predicted =
            averaging.shown != Shown::Gold || averaging.macro_over == MacroOver::GoldOrRun;
        let predicted = self
            .documents()
            .take_while(|_| lists_predicted)
            .flat_map(|it| it.predicted);
        let table = LabelTable::new(
            kind,
            self.documents().flat_map(|it| it.gold).chain(predicted),
        );
        let mut matches = Matches {
            rules: *rules,
            averaging,
            ..Matches::default()
        };
        for Document {
            row,
            gold,
            predicted,
        } in self.documents()
        {
            let results = pairing.pair(gold, predicted, item_rules.matching).results(
                gold,
                predicted,
                item_rules.is_ranked,
            );
            matches.push(
                row,
                results.map(|(item, result)| (table.place(kind.label(item)), result)),
            );
        }
        Matches {
            labels: table.names.into(),
            ..matches
        }
    }

    /// Where each list has its hits. `grade` is that of a gold item.
    pub fn rankings(&self, grade: impl Fn(&K::Item) -> f32) -> Rankings {
        let (kind, mut pairing) = (&self.scorer.kind().kind, Pairing::default());
        let lists = self.documents().map(
            |Document {
                 row,
                 gold,
                 predicted,
             }| {
                let matches = &pairing
                    .pair(gold, predicted, kind.rules().matching)
                    .of_predicted;
                let judged = (1..)
                    .zip(matches)
                    .filter_map(|(rank, found)| Some((rank, &gold[(*found)?])));
                let mut ideal = Vec::from_iter(gold.iter().map(&grade).filter(|&it| it > 0.0));
                ideal.sort_unstable_by(|a, b| b.total_cmp(a));
                RankedList {
                    row,
                    length: predicted.len(),
                    hits: judged
                        .clone()
                        .filter(|(_, item)| kind.is_wanted(item))
                        .map(|(rank, _)| rank)
                        .collect(),
                    relevant: gold.iter().filter(|item| kind.is_wanted(item)).count(),
                    gains: judged
                        .map(|(rank, item)| (rank, grade(item)))
                        .filter(|it| it.1 > 0.0)
                        .collect(),
                    ideal,
                    token_f1: 0.0,
                }
            },
        );
        Rankings(lists.collect())
    }
}
