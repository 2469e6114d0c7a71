//! The figure that runs are compared by.

use serde::{Deserialize, Serialize};

use crate::tallies::{Formula, MeasureInfo, Model, Over, Rate, Statistic};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Target {
    /// The primary one if left out.
    pub measure: Option<String>,
    pub statistic: Statistic,
}

#[derive(Debug, thiserror::Error)]
pub enum AnalysisError {
    #[error("there is no measure named {name}; choose one of: {known}")]
    NoSuchMeasure { name: String, known: String },
    #[error("the measure {0} has one value, and no precision, recall or macro F1")]
    NoSuchStatistic(String),
    #[error("the measure {0} is known only as a whole, so no test can compare runs by it")]
    Total(String),
}

impl Target {
    /// The measure's name, and the figure's formula.
    pub(crate) fn resolve(&self, model: &mut Model) -> Result<(String, Formula), AnalysisError> {
        let runs = model.runs();
        let mut known: Vec<_> = runs
            .iter()
            .take(1)
            .flat_map(|run| run.measure_names())
            .collect();
        known.retain(|name| {
            runs.iter()
                .all(|run| run.measure_names().any(|it| it == *name))
        });
        let name = self.measure.as_deref().or(known.first().copied());
        let name = name.unwrap_or_default().to_owned();
        if !known.contains(&name.as_str()) {
            let known = known.join(", ");
            return Err(AnalysisError::NoSuchMeasure { name, known });
        }
        let over = match self.statistic {
            Statistic::MacroF1 => Over::Macro,
            _ => Over::All,
        };
        match model.formula(&name, over, self.rate()) {
            Some(formula) => Ok((name, formula)),
            None if model.runs()[0].is_total(&name) => Err(AnalysisError::Total(name)),
            None => Err(AnalysisError::NoSuchStatistic(name)),
        }
    }

    /// What stands for the figure in one label.
    pub(crate) fn rate(&self) -> Rate {
        match self.statistic {
            Statistic::Value | Statistic::MacroF1 => Rate::Value,
            Statistic::Precision => Rate::Precision,
            Statistic::Recall => Rate::Recall,
        }
    }
}

/// Such as "F1" or "Macro F1".
pub fn figure_title(measure: &MeasureInfo, statistic: Statistic) -> &str {
    match statistic {
        Statistic::Value => &measure.value_title,
        Statistic::Precision => "Precision",
        Statistic::Recall => "Recall",
        Statistic::MacroF1 => "Macro F1",
    }
}
