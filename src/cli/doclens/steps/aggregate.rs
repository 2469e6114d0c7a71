//! The step that pools score files into scores.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde_json::{Map, Value, json};

use super::files::{derived, indented};
use super::judge::CITATION_SCORES;
use super::score_file::{
    OUTPUT_HASH, ScoreFile, Scored, judgement_in, output_hashes, read_scores, sentence_in,
};
use super::{Direction, Done, EvalModel};
use crate::scoring::Rules;
use crate::scoring::judging::{ClaimVerdict, Count, SectionVerdicts};
use crate::scoring::kinds::doclens::Method;
use crate::scoring::problems::wording::quoted;

/// Which score files are pooled.
pub(crate) struct Aggregation<'a> {
    pub result_file: &'a Path,
    pub method: Method,
    pub eval_model: EvalModel,
    pub claim_recall: bool,
    pub claim_precision: bool,
    pub citations: bool,
}

/// The verdicts of each example, by section.
type Sections = BTreeMap<String, Vec<SectionVerdicts>>;

impl Aggregation<'_> {
    /// The four scores as JSON, each by section and in total.
    pub fn run(&self, done: &mut Done) -> anyhow::Result<String> {
        let recall = self
            .claim_recall
            .then(|| self.claims(Direction::Recall))
            .transpose()?;
        let precision = self
            .claim_precision
            .then(|| self.claims(Direction::Precision))
            .transpose()?;
        let citations = self.citations.then(|| self.sentences()).transpose()?;
        let all = [&recall, &precision, &citations].into_iter().flatten();
        let unresolved: u64 = all
            .flat_map(Sections::values)
            .flatten()
            .map(|one| one.unresolved(Rules::Exact).0)
            .sum();
        done.warn(unresolved as usize, "record", |records| {
            match self.method.rules {
                Rules::Exact => format!("Counted {records} with no verdict as earning nothing."),
                Rules::Official => format!("Left {records} with no verdict out of the scores."),
            }
        });
        let scores = json!({
            "claim_recall": self.pooled(recall.as_ref(), SectionVerdicts::claim_recall),
            "claim_precision": self.pooled(precision.as_ref(), SectionVerdicts::claim_precision),
            "citation_recall": self.pooled(citations.as_ref(), SectionVerdicts::citation_recall),
            "citation_precision": self.pooled(citations.as_ref(), SectionVerdicts::citation_precision),
        });
        Ok(String::from_utf8(indented(&scores)?)?)
    }

    /// Under exact rules, a score with nothing to count is null, and so cannot pass for a true 0.
    fn pooled(
        &self,
        sections: Option<&Sections>,
        count: fn(&SectionVerdicts, Rules) -> Count,
    ) -> Value {
        let rules = self.method.rules;
        let score = |examples: Vec<&SectionVerdicts>| {
            let counts = examples.into_iter().map(|one| count(one, rules));
            match counts.fold((0, 0), |sum, one| (sum.0 + one.0, sum.1 + one.1)) {
                (_, 0) if rules == Rules::Exact => Value::Null,
                (_, 0) => json!(0),
                (right, total) => json!(right as f64 / total as f64),
            }
        };
        let sections = || sections.into_iter().flatten();
        let mut scores: Map<_, _> = sections()
            .map(|(name, examples)| (name.clone(), score(examples.iter().collect())))
            .collect();
        let total = score(sections().flat_map(|(_, examples)| examples).collect());
        scores.insert("total".to_owned(), total);
        scores.into()
    }

    fn claims(&self, direction: Direction) -> anyhow::Result<Sections> {
        let rules = self.method.rules;
        let has_same = self.method.compares_questions() && self.eval_model != EvalModel::True;
        let same = has_same
            .then(|| self.scores(Direction::Same.ending(self.method)))
            .transpose()?;
        self.each(direction.ending(self.method), |section, id, records| {
            let same = same.as_ref().map(|same| {
                let record = same
                    .get(section)
                    .and_then(|examples| examples.get(id)?.first());
                record.with_context(|| {
                    format!(
                        "the .same_scores file lacks {}: run judge-claims again",
                        quoted(id)
                    )
                })
            });
            let same = if records.is_empty() {
                None
            } else {
                same.transpose()?
            };
            let verdict = |record| ClaimVerdict {
                claim: String::new(),
                judgement: match same {
                    Some(same) => judgement_in(record, rules).or(judgement_in(same, rules)),
                    None => judgement_in(record, rules),
                },
            };
            let mut verdicts = SectionVerdicts::default();
            match direction {
                Direction::Precision => verdicts.precision = records.iter().map(verdict).collect(),
                _ => verdicts.recall = records.iter().map(verdict).collect(),
            }
            Ok(verdicts)
        })
    }

    fn sentences(&self) -> anyhow::Result<Sections> {
        self.each(CITATION_SCORES, |_, _, records| {
            Ok(SectionVerdicts {
                sentences: records
                    .iter()
                    .map(|record| sentence_in(record, self.method.rules))
                    .collect(),
                ..SectionVerdicts::default()
            })
        })
    }

    fn each(
        &self,
        ending: &str,
        read: impl Fn(&str, &str, &[Scored]) -> anyhow::Result<SectionVerdicts>,
    ) -> anyhow::Result<Sections> {
        let sections = self.scores(ending)?.into_iter().map(|(section, examples)| {
            let verdicts = examples
                .iter()
                .map(|(id, records)| read(&section, id, records));
            Ok((section.clone(), verdicts.collect::<anyhow::Result<_>>()?))
        });
        sections.collect()
    }

    /// From beside the result file, or else from the folders that the original's scripts use.
    fn scores(&self, ending: &str) -> anyhow::Result<ScoreFile> {
        let beside = derived(
            self.result_file,
            &format!("{ending}{}", self.eval_model.ending()),
        );
        let name = beside.file_name().unwrap_or_default();
        let elsewhere = ["results", "result"].map(|folder| Path::new(folder).join(name));
        let found = [&beside]
            .into_iter()
            .chain(&elsewhere)
            .find(|path: &&PathBuf| path.exists());
        let path = found.with_context(|| {
            format!(
                "there is no {}: run the step that judges it, or check --eval_model and --dataset_name",
                beside.display()
            )
        })?;
        // A step that fails leaves the earlier file, and the original's scripts go on regardless.
        let (scores, hashes) = (read_scores(path)?, output_hashes(self.result_file)?);
        for (id, records) in scores.values().flatten() {
            let judged = records.first().and_then(|record| record.get(OUTPUT_HASH));
            ensure!(
                judged
                    .zip(hashes.get(id))
                    .is_none_or(|(then, now)| then == now),
                "{} judges an earlier output of {}: run the step that judges it again",
                path.display(),
                quoted(id)
            );
        }
        Ok(scores)
    }
}
