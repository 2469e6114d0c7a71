//! A whole task with subtasks.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use super::corpus::{Corpora, prefixed};
use super::{MARK, Parts, joined, read_as};
use crate::engine::{AnyCorpus, AnyScorer, GoldCounts, Outcomes, Tallied};
use crate::input::{ReadOptions, Source};
use crate::judging::{JudgeError, Judging};
use crate::problems::wording::{listed, quoted};
use crate::problems::{Problem, TaskError, bad_settings};
use crate::tallies::{Ids, Tallies, ranked_names};

#[derive(Debug)]
pub(super) struct Scorers {
    corpus: Arc<Corpora>,
    parts: Parts<Arc<dyn AnyScorer>>,
    scored: Ids,
    read_as: Option<String>,
}

impl Scorers {
    pub fn new(corpus: Arc<Corpora>, parts: Parts<Arc<dyn AnyScorer>>) -> Result<Self, TaskError> {
        let measures = prefixed(&parts, |it| it.measures());
        if let Some(lacking) = corpus.rank_by.iter().find(|it| !measures.contains(it)) {
            return Err(bad_settings(
                format!("This task has no measure named {}.", quoted(lacking)),
                format!("Choose under rank_by among: {}.", listed(&measures)),
            ));
        }
        let scored = BTreeSet::from_iter(parts.iter().flat_map(|(_, it)| it.scored().iter()));
        Ok(Self {
            scored: scored.into_iter().collect(),
            read_as: read_as(parts.iter().map(|(name, it)| (name.as_str(), it.read_as()))),
            corpus,
            parts,
        })
    }
}

impl AnyScorer for Scorers {
    fn corpus(&self) -> &dyn AnyCorpus {
        &*self.corpus
    }

    fn scored(&self) -> &Ids {
        &self.scored
    }

    fn read_as(&self) -> Option<&str> {
        self.read_as.as_deref()
    }

    fn measures(&self) -> Vec<String> {
        ranked_names(
            prefixed(&self.parts, |it| it.measures()),
            &self.corpus.rank_by,
        )
    }

    fn released_ids(&self) -> Vec<String> {
        self.corpus.released_ids()
    }

    fn score(
        &self,
        run: &Source,
        options: &ReadOptions,
        judging: Option<&Judging>,
    ) -> Result<(Option<Tallied>, Vec<Problem>), JudgeError> {
        let (mut results, mut problems) = (Vec::new(), Vec::new());
        for (name, scorer) in &self.parts {
            let (tallied, own) = scorer.score(run, options, judging)?;
            results.push(tallied.map(|it| (name.as_str(), it)));
            problems.push((name.as_str(), own));
        }
        let tallied = results
            .into_iter()
            .collect::<Option<Vec<_>>>()
            .map(|all| Tallied {
                read_as: read_as(all.iter().map(|(name, it)| (*name, it.read_as.as_deref()))),
                tallies: Tallies::of_subtasks(
                    all.into_iter()
                        .map(|(name, it)| (name, it.tallies))
                        .collect(),
                )
                .ranked_by(&self.corpus.rank_by),
                verdicts: None,
            });
        Ok((tallied, joined(problems)))
    }

    fn outcomes(
        &self,
        run: &Source,
        options: &ReadOptions,
        measure: &str,
    ) -> io::Result<Option<Outcomes>> {
        let Some((subtask, own)) = measure.split_once('.') else {
            return Ok(None);
        };
        let Some((_, scorer)) = self.parts.iter().find(|(name, _)| name == subtask) else {
            return Ok(None);
        };
        let outcomes = scorer.outcomes(run, options, own)?;
        Ok(outcomes.map(|it| Outcomes {
            measure: measure.to_owned(),
            info: it.info.of_subtask(subtask),
            items: it.items,
        }))
    }

    fn text(&self, document: &str) -> io::Result<Option<String>> {
        self.parts
            .iter()
            .find_map(|(_, it)| it.text(document).transpose())
            .transpose()
    }

    fn gold_counts(&self) -> GoldCounts {
        let mut all = GoldCounts::default();
        for (name, scorer) in &self.parts {
            let own = scorer.gold_counts();
            all.total += own.total;
            all.by_label.extend(
                own.by_label
                    .into_iter()
                    .map(|(label, count)| (format!("{name}: {label}"), count)),
            );
            all.by_measure.extend(
                scorer
                    .measures()
                    .first()
                    .map(|it| (format!("{name}.{it}"), own.total)),
            );
        }
        all
    }

    fn gold_lines(&self) -> BTreeSet<String> {
        let lines = self.parts.iter().flat_map(|(name, it)| {
            it.gold_lines()
                .into_iter()
                .map(move |line| format!("{line} ({name})"))
        });
        lines.collect()
    }

    fn answers(&self) -> BTreeSet<(String, String)> {
        let answers = self.parts.iter().flat_map(|(name, it)| {
            it.answers()
                .into_iter()
                .map(move |(about, answer)| (about, format!("{name}{MARK}{answer}")))
        });
        answers.collect()
    }

    fn passages(&self) -> Vec<Vec<&str>> {
        self.parts
            .iter()
            .flat_map(|(_, it)| it.passages())
            .collect()
    }

    fn derived_texts(&self) -> Option<(&'static str, Vec<u8>)> {
        None
    }

    fn judged(&self) -> Option<&dyn crate::engine::AnyJudged> {
        None
    }
}
