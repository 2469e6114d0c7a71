//! Which figures of a task are shown side by side, and under what names. Boards, run pages, results
//! sheets, exports, the pack and the command line all follow this.

use super::choice::Choice;
use super::disclosure::{Disclosed, IntervalView, MeasureView};
use super::ranking::Statistic;
use crate::scoring::MeasureInfo;

/// Metrics without precision and recall whose title says what is scored, and not with what figure.
const TITLED_BY_ITEM: [&str; 4] = ["claim_f1", "instances", "queries", "queries_without_quotes"];

/// One figure of one measure.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub measure: String,
    pub statistic: Statistic,
    pub title: String,
}

impl Column {
    pub fn value(&self, scores: &Disclosed) -> Option<f64> {
        Some(scores.get(&self.measure)?.statistic(self.statistic)?.0)
    }

    pub fn interval(&self, scores: &Disclosed) -> Option<IntervalView> {
        scores.get(&self.measure)?.statistic(self.statistic)?.1
    }
}

/// The figure that ranks, then the other figures of its measure, then one for each other measure.
/// `scores` are those of any run of the task. Empty if they lack the measure.
pub fn columns(scores: &Disclosed, ranking: &str, rank_by: Statistic) -> Vec<Column> {
    let measures = described(scores);
    let Some(lead) = measures.iter().find(|it| it.name == ranking) else {
        return Vec::new();
    };
    let own = Statistic::ALL
        .iter()
        .filter(|&&it| it != rank_by && lead.adds(it, &measures));
    let own = [&rank_by].into_iter().chain(own).map(|&statistic| Column {
        measure: ranking.to_owned(),
        statistic,
        title: figure_title(ranking, &lead.info, statistic),
    });
    let others = measures.iter().filter(|it| it.name != ranking);
    own.chain(others.filter_map(|it| it.beside(lead, &measures)))
        .collect()
}

/// What a figure is called where it leads, such as "Micro F1", "Accuracy" or "nDCG@10".
pub fn figure_title(name: &str, info: &MeasureInfo, statistic: Statistic) -> String {
    let figure = match statistic {
        Statistic::Value if !is_titled_by_item(name, info) => return info.title.clone(),
        Statistic::Value => &info.value_title,
        other => other.title(),
    };
    match parts_of(name, info) {
        ("", _) => figure.to_owned(),
        (subtask, _) => format!("{subtask}: {figure}"),
    }
}

/// The same with what is scored, such as "Relations: Micro F1".
pub fn full_title(name: &str, info: &MeasureInfo, statistic: Statistic) -> String {
    match statistic {
        Statistic::Value if !is_titled_by_item(name, info) => info.title.clone(),
        Statistic::Value => format!("{}: {}", info.title, info.value_title),
        other => format!("{}: {}", info.title, other.title()),
    }
}

/// Whether the measure counts a classification's classes. Each wrong answer there is both a false
/// positive and a false negative, so its micro precision, recall and F1 only repeat the accuracy.
pub fn counts_classes(name: &str, info: &MeasureInfo) -> bool {
    parts_of(name, info).1 == "labels" && info.label_noun == "class"
}

/// The measure whose labels a board breaks its scores down by: the one that ranks, or if that has
/// none, as accuracy has not, another of the same subtask.
pub fn labelled_measure<'a>(scores: &'a Disclosed, ranking: &'a str) -> &'a str {
    let measures = described(scores);
    let lead = measures.iter().find(|it| it.name == ranking);
    let lead = lead.filter(|it| it.view.label_names().next().is_none());
    let other = lead.and_then(|lead| lead.siblings(&measures).find(|it| it.has_labels()));
    other.map_or(ranking, |it| it.name)
}

/// Of a task with subtasks, the columns that make a board: the ranking measure's, the first of each
/// subtask, and those of the measures in `averaged`. Other tasks keep all.
pub fn trim_subtasks(columns: &mut Vec<Column>, scores: &Disclosed, averaged: &[String]) {
    let ranking = columns.first().map(|it| it.measure.clone());
    let mut seen = Vec::new();
    columns.retain(|Column { measure, .. }| {
        let subtask = parts_of(measure, &scores[measure].info(measure)).0;
        let is_first = !seen.iter().any(|it| it == subtask);
        seen.push(subtask.to_owned());
        subtask.is_empty()
            || is_first
            || averaged.contains(measure)
            || ranking.as_ref() == Some(measure)
    });
}

fn is_titled_by_item(name: &str, info: &MeasureInfo) -> bool {
    info.has_rates() || TITLED_BY_ITEM.contains(&parts_of(name, info).1)
}

/// The subtask, or nothing, and the metric. An aspect's name can have a dot too.
fn parts_of<'a>(name: &'a str, info: &MeasureInfo) -> (&'a str, &'a str) {
    let parts = name.split_once('.');
    parts
        .filter(|(subtask, _)| info.title.starts_with(&format!("{subtask}: ")))
        .unwrap_or(("", name))
}

struct Described<'a> {
    name: &'a str,
    subtask: &'a str,
    metric: &'a str,
    info: MeasureInfo,
    view: &'a MeasureView,
}

fn described(scores: &Disclosed) -> Vec<Described<'_>> {
    let each = scores.iter().map(|(name, view)| {
        let info = view.info(name);
        let (subtask, metric) = parts_of(name, &info);
        Described {
            name,
            subtask,
            metric,
            info,
            view,
        }
    });
    each.collect()
}

impl Described<'_> {
    fn siblings<'b>(&'b self, all: &'b [Self]) -> impl Iterator<Item = &'b Self> {
        (all.iter()).filter(|it| it.subtask == self.subtask && it.name != self.name)
    }

    fn has_labels(&self) -> bool {
        !self.view.labels.is_empty()
    }

    /// Whether this figure is disclosed, and is not another column's number over again.
    fn adds(&self, statistic: Statistic, all: &[Self]) -> bool {
        let has = |metric: &str| self.siblings(all).any(|it| it.metric == metric);
        // As claim_f1 has claim_recall.
        let has_rate =
            |rate| (self.metric.strip_suffix("f1")).is_some_and(|it| has(&format!("{it}{rate}")));
        let of_classes = counts_classes(self.name, &self.info);
        let repeats = match statistic {
            Statistic::Value => of_classes && has("accuracy"),
            Statistic::Precision => of_classes || has_rate("precision"),
            Statistic::Recall => of_classes || has_rate("recall"),
            Statistic::MacroF1 => !(self.has_labels() || self.info.lists_gold) || has("macro_f1"),
        };
        self.view.statistic(statistic).is_some() && !repeats
    }

    /// Its one column on a board that `lead` ranks.
    fn beside(&self, lead: &Self, all: &[Self]) -> Option<Column> {
        let statistic = match self.adds(Statistic::Value, all) {
            true => Statistic::Value,
            // A mean over both classes would be taken for the positive one's F1.
            false if lead.metric == "positive_f1" && lead.subtask == self.subtask => return None,
            false => Some(Statistic::MacroF1).filter(|&it| self.adds(it, all))?,
        };
        let is_alone = !self.siblings(all).any(|it| it.info.has_rates());
        let title = match statistic {
            Statistic::Value if !is_titled_by_item(self.name, &self.info) => {
                self.info.title.clone()
            }
            Statistic::Value if !self.info.value_title.ends_with("F1") => self.info.title.clone(),
            Statistic::Value if !(self.info.has_rates() && is_alone) => {
                format!("{} F1", self.info.title)
            }
            _ => figure_title(self.name, &self.info, statistic),
        };
        Some(Column {
            measure: self.name.to_owned(),
            statistic,
            title,
        })
    }
}
