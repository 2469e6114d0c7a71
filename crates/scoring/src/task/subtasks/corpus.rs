//! The released half of a task with subtasks.

use std::io;
use std::sync::Arc;

use super::scorer::Scorers;
use super::{MARK, Parts, joined, load_each, read_as};
use crate::engine::{
    AnyCorpus, AnyScorer, Extent, Loader, MeasureChoice, Prediction, RunFormat, RunWriter,
};
use crate::input::{ReadOptions, Source};
use crate::problems::{Problem, TaskError};
use crate::tallies::ranked_names;

#[derive(Debug)]
pub(super) struct Corpora {
    parts: Parts<Arc<dyn AnyCorpus>>,
    /// The measures that come first, of which several get a mean.
    pub rank_by: Vec<String>,
    given_measures: Vec<String>,
}

/// Each subtask's measures, under its name.
pub(super) fn prefixed<T>(parts: &Parts<T>, measures: impl Fn(&T) -> Vec<String>) -> Vec<String> {
    let named = parts.iter().flat_map(|(name, it)| {
        measures(it)
            .into_iter()
            .map(move |measure| format!("{name}.{measure}"))
    });
    named.collect()
}

impl Corpora {
    /// A task that names no measure ranks by the mean of its subtasks' primary ones.
    pub fn new(parts: Parts<Arc<dyn AnyCorpus>>, measures: &MeasureChoice) -> Self {
        let rank_by = match (&measures.rank_by[..], measures.names()) {
            ([], []) => prefixed(&parts, |it| it.measures().into_iter().take(1).collect()),
            ([], [first, ..]) => vec![first.clone()],
            (named, _) => named.to_vec(),
        };
        Self {
            given_measures: prefixed(&parts, |it| it.given_measures().to_vec()),
            rank_by,
            parts,
        }
    }
}

impl AnyCorpus for Corpora {
    fn document_count(&self) -> usize {
        match self.released_ids().len() {
            0 => self
                .parts
                .iter()
                .map(|(_, it)| it.document_count())
                .max()
                .unwrap_or(0),
            count => count,
        }
    }

    fn released_ids(&self) -> Vec<String> {
        let ids = self.parts.iter().flat_map(|(_, it)| it.released_ids());
        indexmap::IndexSet::<String>::from_iter(ids)
            .into_iter()
            .collect()
    }

    fn measures(&self) -> Vec<String> {
        ranked_names(prefixed(&self.parts, |it| it.measures()), &self.rank_by)
    }

    fn given_measures(&self) -> &[String] {
        &self.given_measures
    }

    fn run_format(&self, extent: Extent) -> RunFormat {
        let formats = self
            .parts
            .iter()
            .map(|(name, it)| (name.as_str(), it.run_format(extent)));
        RunFormat::of_subtasks(formats.collect(), extent)
    }

    fn validate(
        &self,
        run: &Source,
        options: &ReadOptions,
    ) -> io::Result<(Vec<Problem>, Option<String>)> {
        let (mut problems, mut lines) = (Vec::new(), Vec::new());
        for (name, corpus) in &self.parts {
            let (own, line) = corpus.validate(run, options)?;
            problems.push((name.as_str(), own));
            lines.push((name.as_str(), line));
        }
        Ok((
            joined(problems),
            read_as(lines.iter().map(|(name, line)| (*name, line.as_deref()))),
        ))
    }

    fn predictions(
        &self,
        measure: Option<&str>,
        run: &Source,
        options: &ReadOptions,
        sink: &mut dyn FnMut(Prediction),
    ) -> io::Result<()> {
        let (subtask, measure) = measure.and_then(|it| it.split_once('.')).unzip();
        for (name, corpus) in self
            .parts
            .iter()
            .filter(|(name, _)| subtask.is_none_or(|it| it == name))
        {
            corpus.predictions(measure, run, options, &mut |it| {
                sink(Prediction {
                    key: format!("{name}{MARK}{}", it.key),
                    ..it
                })
            })?;
        }
        Ok(())
    }

    fn run_writer(&self) -> Option<RunWriter<'_>> {
        None
    }

    fn with_gold(self: Arc<Self>, loader: &mut Loader) -> Result<Arc<dyn AnyScorer>, TaskError> {
        let parts = load_each(&self.parts, loader, |corpus, loader| {
            corpus.clone().with_gold(loader)
        })?;
        Ok(Arc::new(Scorers::new(self, parts)?))
    }
}
