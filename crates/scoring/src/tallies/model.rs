//! Any score of any shape as a [`Formula`] over sums of per-document columns. Resampling needs to
//! know nothing else about a measure.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use crate::tallies::formula::{Formula, Weight};
use crate::tallies::{
    BLEU_PARTS, Cells, Coefficient, Curve, Fraction, MacroOver, MeasureTallies, RankedList, Shape,
    Tallies, Tally,
};

/// Stops a measure that is made of itself.
const DEEPEST: u8 = 6;

/// Columns that mean the same in each of some runs. Asking for a formula adds those it needs.
pub struct Model<'a> {
    runs: Vec<&'a Tallies>,
    columns: IndexSet<Column<'a>>,
}

/// Which items a figure is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Over<'a> {
    All,
    Macro,
    Label(&'a str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rate {
    /// F1 for a counted measure.
    Value,
    Precision,
    Recall,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Column<'a> {
    measure: &'a str,
    label: Option<&'a str>,
    quantity: Quantity,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Quantity {
    Gold,
    Found,
    Predicted,
    Right,
    TwiceFound,
    GoldAndPredicted,
    Part,
    Whole,
    /// Predictions from one place of a list to another, both included.
    Listed(u32, u32),
    HitsAt(u32),
    /// Of a subset. It is no sum: see [`Model::flat`].
    Flat(u32, Coefficient),
    /// A document's own correlation within a subset, and whether it has one.
    InGroup(u32, Coefficient),
    Groups(u32, Coefficient),
    /// A subset, a system, and which of its three sums.
    OfSystem(u32, u32, u8),
}

impl<'a> Model<'a> {
    pub fn new(runs: &[&'a Tallies]) -> Self {
        Self {
            runs: runs.to_vec(),
            columns: IndexSet::new(),
        }
    }

    pub fn runs(&self) -> &[&'a Tallies] {
        &self.runs
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// Whether runs can trade documents. Two metrics' raw scores have no common scale.
    pub fn can_swap(&self) -> bool {
        let mut quantities = self.columns.iter().map(|column| column.quantity);
        !quantities.any(|it| matches!(it, Quantity::Flat(..) | Quantity::OfSystem(..)))
    }

    /// The labels that a measure has in any of the runs.
    pub fn labels(&self, measure: &str) -> Vec<&'a str> {
        self.labels_within(measure, DEEPEST)
    }

    /// None if a run lacks the measure, or the measure has no such figure.
    pub fn formula(&mut self, measure: &str, over: Over<'a>, rate: Rate) -> Option<Formula> {
        self.formula_within(measure, over, rate, DEEPEST)
    }

    /// Calls `add` with a column, a row of `run` and an amount to add there.
    pub fn entries(&self, run: &Tallies, mut add: impl FnMut(usize, u32, f64)) {
        for measure in &run.measures {
            let columns = self.columns_of(measure);
            match &measure.shape {
                Shape::Counts(cells) => columns.feed(cells, Tally::amount, &mut add),
                Shape::Shares(cells) | Shape::Bleu(cells) => {
                    let amount = |cell: Fraction<u64>, quantity| {
                        Fraction(cell.0 as f64, cell.1).amount(quantity)
                    };
                    columns.feed(cells, amount, &mut add);
                }
                Shape::Means(cells) => columns.feed(cells, Fraction::amount, &mut add),
                Shape::Ranking { lists, .. } => columns.feed_lists(lists, &mut add),
                Shape::Correlation { .. } => self.feed_points(measure, &mut add),
                Shape::F1Of { .. }
                | Shape::MeanOf(_)
                | Shape::Total(_)
                | Shape::WeightedF1(_)
                | Shape::MacroF1(_) => {}
            }
        }
    }

    fn in_each_run(&self, name: &str) -> Option<Vec<&'a MeasureTallies>> {
        let found: Option<Vec<_>> = self.runs.iter().map(|run| run.measure(name)).collect();
        found.filter(|found| !found.is_empty())
    }

    fn labels_within(&self, name: &str, depth: u8) -> Vec<&'a str> {
        let Some(measures) = self.in_each_run(name).filter(|_| depth > 0) else {
            return Vec::new();
        };
        let sources = match &measures[0].shape {
            Shape::F1Of { measures, .. } => &measures[..],
            Shape::MeanOf(measures) => measures,
            _ => {
                let labels = measures.iter().flat_map(|measure| measure.labels.iter());
                let labels: IndexSet<_> = labels.map(String::as_str).collect();
                return labels.into_iter().collect();
            }
        };
        let of_sources = sources
            .iter()
            .map(|name| self.labels_within(name, depth - 1));
        let shared = of_sources.reduce(|mut shared, labels| {
            let labels = BTreeSet::from_iter(labels);
            shared.retain(|label| labels.contains(label));
            shared
        });
        shared.unwrap_or_default()
    }

    fn formula_within(
        &mut self,
        name: &str,
        over: Over<'a>,
        rate: Rate,
        depth: u8,
    ) -> Option<Formula> {
        let measures = self.in_each_run(name).filter(|_| depth > 0)?;
        let measure = measures[0];
        let name = measure.name.as_str();
        let label = match over {
            Over::Label(label) => Some(label),
            Over::All | Over::Macro => None,
        };
        let mut source = |name: &str| self.formula_within(name, over, Rate::Value, depth - 1);
        Some(match &measure.shape {
            Shape::Counts(_)
                if over == Over::Macro && measures.iter().any(|it| !it.labels.is_empty()) =>
            {
                let weight = match measure.macro_over_all_labels {
                    true => |_| Weight::One,
                    false => Weight::IfAny,
                };
                let count = match measure.averaging.macro_over {
                    MacroOver::Gold => Quantity::Gold,
                    MacroOver::GoldOrRun => Quantity::GoldAndPredicted,
                };
                self.mean_of_labels(&measures, rate, weight, count)
            }
            Shape::Counts(_) => self.counted(name, label, rate, is_one_to_one(&measures)),
            _ if over == Over::Macro || rate != Rate::Value => return None,
            Shape::Correlation { .. } => self.correlation(measure, label)?,
            Shape::Means(_) if measure.undefined_if_empty => Formula::Quotient(
                self.column(name, label, Quantity::Part),
                self.column(name, label, Quantity::Whole),
            ),
            Shape::Bleu(_) if over == Over::All => {
                Formula::Bleu(Box::new(BLEU_PARTS.map(|part| {
                    [Quantity::Part, Quantity::Whole].map(|it| self.column(name, Some(part), it))
                })))
            }
            Shape::Shares(_) | Shape::Means(_) | Shape::Bleu(_) => {
                self.ratio(name, label, [Quantity::Part, Quantity::Whole])
            }
            Shape::Total(_) => return None,
            Shape::Ranking { curve, .. } => self.area(&measures, *curve),
            Shape::F1Of { measures, round_to } => {
                let pair = [source(&measures[0])?, source(&measures[1])?];
                Formula::F1(Box::new(pair.map(|formula| match round_to {
                    Some(places) => Formula::Rounded(Box::new(formula), *places),
                    None => formula,
                })))
            }
            Shape::MeanOf(names) => {
                let terms = names.iter().map(|name| Some((Weight::One, source(name)?)));
                Formula::Mean(terms.collect::<Option<_>>()?)
            }
            Shape::WeightedF1(of) => self.mean_of_labels(
                &self.in_each_run(of)?,
                Rate::Value,
                Weight::Sum,
                Quantity::Gold,
            ),
            Shape::MacroF1(of) => self.formula_within(of, Over::Macro, Rate::Value, depth - 1)?,
        })
    }

    fn counted(
        &mut self,
        name: &'a str,
        label: Option<&'a str>,
        rate: Rate,
        one_to_one: bool,
    ) -> Formula {
        use Quantity::*;
        let mut ratio = |quantities| self.ratio(name, label, quantities);
        match rate {
            Rate::Precision if one_to_one => ratio([Found, Predicted]),
            Rate::Precision => ratio([Right, Predicted]),
            Rate::Recall => ratio([Found, Gold]),
            Rate::Value if one_to_one => ratio([TwiceFound, GoldAndPredicted]),
            Rate::Value => Formula::F1(Box::new([[Right, Predicted], [Found, Gold]].map(ratio))),
        }
    }

    /// `weight` is given the column of a label's `count`.
    fn mean_of_labels(
        &mut self,
        measures: &[&'a MeasureTallies],
        rate: Rate,
        weight: fn(usize) -> Weight,
        count: Quantity,
    ) -> Formula {
        let (name, one_to_one) = (measures[0].name.as_str(), is_one_to_one(measures));
        let terms = self.labels(name).into_iter().map(|label| {
            (
                weight(self.column(name, Some(label), count)),
                self.counted(name, Some(label), rate, one_to_one),
            )
        });
        Formula::Mean(terms.collect())
    }

    /// The curve needs a point only at the places where some list has a hit.
    fn area(&mut self, measures: &[&'a MeasureTallies], curve: Curve) -> Formula {
        let mut places = BTreeSet::new();
        for measure in measures {
            if let Shape::Ranking { lists, .. } = &measure.shape {
                places.extend(lists.iter().flat_map(|list| list.3.iter().copied()));
            }
        }
        let name = measures[0].name.as_str();
        let gold = self.column(name, None, Quantity::Gold);
        let mut first = 0;
        let steps = places.into_iter().map(|place| {
            let step = [Quantity::Listed(first, place), Quantity::HitsAt(place)];
            first = place + 1;
            step.map(|quantity| self.column(name, None, quantity))
        });
        let steps = steps.collect();
        Formula::Area { curve, gold, steps }
    }

    fn ratio(&mut self, name: &'a str, label: Option<&'a str>, of: [Quantity; 2]) -> Formula {
        let [part, whole] = of.map(|quantity| self.column(name, label, quantity));
        Formula::Ratio(part, whole)
    }

    pub(super) fn find(&self, measure: &str, quantity: Quantity) -> Option<usize> {
        let columns: &IndexSet<Column<'_>> = &self.columns;
        columns.get_index_of(&Column {
            measure,
            label: None,
            quantity,
        })
    }

    pub(super) fn column(
        &mut self,
        measure: &'a str,
        label: Option<&'a str>,
        quantity: Quantity,
    ) -> usize {
        let column = Column {
            measure,
            label,
            quantity,
        };
        self.columns.insert_full(column).0
    }

    fn columns_of(&self, measure: &MeasureTallies) -> Columns {
        let labels: IndexSet<_> = measure.labels.iter().map(String::as_str).collect();
        let mut found = Columns {
            of_total: Vec::new(),
            of_label: vec![Vec::new(); labels.len()],
        };
        let columns = self.columns.iter().enumerate();
        for (index, column) in columns.filter(|(_, column)| column.measure == measure.name) {
            match column.label.map(|label| labels.get_index_of(label)) {
                None => found.of_total.push((index, column.quantity)),
                Some(Some(label)) => found.of_label[label].push((index, column.quantity)),
                Some(None) => {}
            }
        }
        found
    }
}

fn is_one_to_one(measures: &[&MeasureTallies]) -> bool {
    measures.iter().all(|measure| match &measure.shape {
        Shape::Counts(cells) => cells.iter().all(|(.., cell)| cell.found == cell.right),
        _ => true,
    })
}

/// The columns that one measure of one run feeds.
struct Columns {
    of_total: Vec<(usize, Quantity)>,
    of_label: Vec<Vec<(usize, Quantity)>>,
}

impl Columns {
    fn feed<T: Copy>(
        &self,
        cells: &Cells<T>,
        amount: impl Fn(T, Quantity) -> f64,
        add: &mut impl FnMut(usize, u32, f64),
    ) {
        for &(row, label, cell) in cells {
            let of_label = self.of_label.get(label as usize);
            for columns in [Some(&self.of_total), of_label].into_iter().flatten() {
                for &(column, quantity) in columns {
                    add(column, row, amount(cell, quantity));
                }
            }
        }
    }

    fn feed_lists(&self, lists: &[RankedList], add: &mut impl FnMut(usize, u32, f64)) {
        for RankedList(row, gold, length, hits) in lists {
            for &(column, quantity) in &self.of_total {
                let amount = match quantity {
                    Quantity::Gold => *gold as f64,
                    // The columns go down the list.
                    Quantity::Listed(first, _) if first >= *length => break,
                    Quantity::Listed(first, last) => f64::from(last.min(length - 1) - first + 1),
                    Quantity::HitsAt(place) => f64::from(hits.binary_search(&place).is_ok()),
                    _ => 0.0,
                };
                add(column, *row, amount);
            }
        }
    }
}

impl Tally {
    fn amount(self, quantity: Quantity) -> f64 {
        let count = match quantity {
            Quantity::Gold => self.gold,
            Quantity::Found => self.found,
            Quantity::Predicted => self.predicted,
            Quantity::Right => self.right,
            Quantity::TwiceFound => 2 * self.found,
            Quantity::GoldAndPredicted => self.gold + self.predicted,
            _ => 0,
        };
        count as f64
    }
}

impl Fraction<f64> {
    fn amount(self, quantity: Quantity) -> f64 {
        match quantity {
            Quantity::Part => self.0,
            Quantity::Whole => self.1 as f64,
            _ => 0.0,
        }
    }
}
