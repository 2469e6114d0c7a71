//! Which measures a task has, and how they are tallied.

use indexmap::IndexSet;

use crate::metrics::{MadeOf, Metric, Parameter};
use crate::problems::wording::{listed, printable, quoted};
use crate::problems::{TaskError, bad_settings};

/// The measures that a task's settings ask for.
#[derive(Clone, Debug)]
pub(crate) struct MeasureChoice {
    pub preset: Vec<String>,
    /// Those that the task lists in their place.
    pub listed: Option<Vec<String>>,
    /// Whether the task also says which measures rank, under `rank_by`.
    pub has_rank_by: bool,
    /// Those measures, unless the kind reads that key itself. They are among the listed ones.
    pub rank_by: Vec<String>,
}

/// A mean is better when it is higher.
pub(crate) fn check_mean(
    rank_by: &[String],
    lower_is_better: impl Fn(&String) -> bool,
) -> Result<(), TaskError> {
    match rank_by
        .iter()
        .find(|name| rank_by.len() > 1 && lower_is_better(name))
    {
        Some(name) => Err(bad_settings(
            format!("{name} cannot be part of a mean, since it is better when it is lower."),
            "Rank by it alone, or leave it out of rank_by.",
        )),
        None => Ok(()),
    }
}

impl MeasureChoice {
    pub fn names(&self) -> &[String] {
        self.listed.as_ref().unwrap_or(&self.preset)
    }

    /// Checks what can be checked before any file is read.
    pub(super) fn check<C>(&self, metrics: &'static [Metric<C>]) -> Result<(), TaskError> {
        let Some(listed) = &self.listed else {
            return Ok(());
        };
        let refuse = |message: String| {
            let names = Vec::from_iter(metrics.iter().map(|metric| metric.info.pattern()));
            Err(bad_settings(
                message,
                format!(
                    "List each once, the primary one first, from: {}.",
                    names.join(", ")
                ),
            ))
        };
        for (place, name) in listed.iter().enumerate() {
            match Metric::find(metrics, name) {
                None => return refuse(format!("There is no measure named {}.", quoted(name))),
                Some(_) if listed[..place].contains(name) => {
                    return refuse(format!("The measure {} is listed twice.", printable(name)));
                }
                Some((metric, _)) if place == 0 && !metric.info.can_rank => {
                    return refuse(format!("The measure {name} cannot be the primary one."));
                }
                Some(_) => {}
            }
        }
        let is_reversed = |name: &String| {
            Metric::find(metrics, name).is_some_and(|(it, _)| it.info.lower_is_better)
        };
        check_mean(&self.rank_by, is_reversed)?;
        match listed.is_empty() {
            true => refuse("A task needs a measure.".to_owned()),
            false => Ok(()),
        }
    }

    /// Checks the list against the `usual` measures of the task, which its gold can decide.
    pub(super) fn check_against<C>(
        &self,
        metrics: &'static [Metric<C>],
        usual: &[String],
    ) -> Result<(), TaskError> {
        let Some(names) = &self.listed else {
            return Ok(());
        };
        let is_extra = |name: &String| {
            let is_aspect = Metric::find(metrics, name)
                .is_some_and(|(it, _)| it.info.parameter == Parameter::Aspect);
            !is_aspect && !self.preset.contains(name)
        };
        if let Some(lacking) = names
            .iter()
            .find(|name| !usual.contains(name) && !is_extra(name))
        {
            return Err(bad_settings(
                format!("This task has no measure named {}.", quoted(lacking)),
                format!("Choose among: {}.", listed(usual)),
            ));
        }
        match self.has_rank_by && self.rank_by.is_empty() && names.first() != usual.first() {
            true => Err(bad_settings(
                "measures and rank_by disagree on the primary measure.",
                format!("List {} first, or leave rank_by out.", listed(&usual[..1])),
            )),
            false => Ok(()),
        }
    }

    /// The task's measures. A list is followed by the measures that its own are made of, and by
    /// those that say how far the scores can be trusted.
    pub(super) fn resolve<C>(
        &self,
        metrics: &'static [Metric<C>],
        usual: Vec<String>,
    ) -> Vec<String> {
        let Some(listed) = &self.listed else {
            return usual;
        };
        let info = |name: &str| Metric::find(metrics, name).map(|(metric, _)| metric.info);
        let mut names = IndexSet::<String>::from_iter(listed.clone());
        for info in listed.iter().filter_map(|name| info(name)) {
            match info.made_of {
                MadeOf::Measures(parts) => names.extend(parts.iter().map(|&part| part.to_owned())),
                MadeOf::RankBy => names.extend(usual.clone()),
            }
        }
        names.extend(
            usual
                .into_iter()
                .filter(|name| info(name).is_some_and(|it| !it.can_rank)),
        );
        names.into_iter().collect()
    }
}
