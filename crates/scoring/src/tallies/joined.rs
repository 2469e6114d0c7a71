//! Puts the tallies of subtasks together, and the measures that rank at the front.

use std::collections::BTreeSet;

use super::{Cells, MeasureInfo, MeasureTallies, Shape, Tallies};

/// The measure that several ranking ones add.
pub(crate) const MEAN: &str = "mean";

/// The names of `measures` in the order that [`Tallies::ranked_by`] gives them.
pub(crate) fn ranked_names(mut measures: Vec<String>, rank_by: &[String]) -> Vec<String> {
    measures.sort_by_key(|name| place(name, rank_by));
    measures.splice(..0, (rank_by.len() > 1).then(|| MEAN.to_owned()));
    measures
}

fn place(name: &str, rank_by: &[String]) -> usize {
    rank_by
        .iter()
        .position(|it| it == name)
        .unwrap_or(rank_by.len())
}

impl MeasureInfo {
    pub(crate) fn of_subtask(self, subtask: &str) -> Self {
        Self {
            title: format!("{subtask}: {}", self.title),
            ..self
        }
    }
}

impl Tallies {
    /// Starts with the measures that rank, after their mean if there are several.
    pub(crate) fn ranked_by(mut self, rank_by: &[String]) -> Self {
        self.measures.sort_by_key(|it| place(&it.name, rank_by));
        if rank_by.len() > 1 {
            let mut mean = MeasureTallies::mean_of(rank_by);
            if rank_by.iter().any(|name| self.is_total(name)) {
                mean = mean.about(MeasureInfo {
                    is_total: true,
                    ..self.info(MEAN)
                });
            }
            self = self.with(MEAN, mean);
            self.measures.rotate_right(1);
        }
        self
    }

    /// Each subtask's measures, named `SUBTASK.MEASURE`, over the documents of them all.
    pub(crate) fn of_subtasks(subtasks: Vec<(&str, Self)>) -> Self {
        let ids = BTreeSet::from_iter(subtasks.iter().flat_map(|(_, it)| it.documents.iter()));
        let documents = Vec::from_iter(ids);
        let mut measures = Vec::new();
        for (subtask, tallies) in &subtasks {
            // A document keeps one row, so that it is resampled with all its subtasks' answers.
            let row_of = |id| documents.partition_point(|it| *it < id) as u32;
            let rows = Vec::from_iter(tallies.documents.iter().map(row_of));
            measures.extend(tallies.measures.iter().map(|measure| {
                let about = Some(tallies.info(&measure.name).of_subtask(subtask));
                MeasureTallies {
                    about,
                    ..measure.clone()
                }
                .moved(subtask, &rows)
            }));
        }
        Self {
            documents: documents.into_iter().collect(),
            measures,
        }
    }
}

impl MeasureTallies {
    fn moved(mut self, subtask: &str, rows: &[u32]) -> Self {
        fn move_cells<T>(cells: &mut Cells<T>, rows: &[u32]) {
            cells
                .iter_mut()
                .for_each(|cell| cell.0 = rows[cell.0 as usize]);
            cells.sort_by_key(|cell| cell.0);
        }
        let rename = |name: &mut String| *name = format!("{subtask}.{name}");
        rename(&mut self.name);
        match &mut self.shape {
            Shape::Counts(cells) => move_cells(cells, rows),
            Shape::Shares(cells) | Shape::Bleu(cells) => move_cells(cells, rows),
            Shape::Means(cells) => move_cells(cells, rows),
            Shape::Ranking { lists, .. } => lists
                .iter_mut()
                .for_each(|list| list.0 = rows[list.0 as usize]),
            Shape::Correlation { points, .. } => points
                .iter_mut()
                .for_each(|point| point.row = rows[point.row as usize]),
            Shape::F1Of { measures, .. } => measures.iter_mut().for_each(rename),
            Shape::Total(_) => {}
            Shape::MeanOf(measures) => measures.iter_mut().for_each(rename),
            Shape::WeightedF1(measure) | Shape::MacroF1(measure) => rename(measure),
        }
        self
    }
}
