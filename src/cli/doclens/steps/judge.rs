//! The steps that write score files.

use std::iter;
use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use serde_json::{Value, json};

use super::files::{Records, WITH_OUTPUT_CLAIMS, WITH_REFERENCE_CLAIMS, derived, read_if_there};
use super::score_file::{
    JUDGE, OUTPUT_HASH, ScoreFile, Scored, claim_record, judgement_in, output_hashes, read_scores,
    sentence_record,
};
use super::{Done, EvalModel, Steps};
use crate::scoring::judging::{Asker, SentenceVerdict, Unresolved};
use crate::scoring::kinds::doclens::Method;
use crate::scoring::kinds::doclens::attribution::{as_objects, renumbered};
use crate::scoring::kinds::doclens::claims::{Examiner, unresolved_claims};
use crate::scoring::kinds::doclens::prompt_file::PromptFile;
use crate::scoring::kinds::doclens::records::Record;
use crate::scoring::kinds::doclens::text::units::Input;
use crate::scoring::problems::wording::quoted;

pub(super) const CITATION_SCORES: &str = ".citations.score";

/// Which text is judged against which.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Recall,
    Precision,
    /// Whether two questions are the same.
    Same,
}

impl Direction {
    /// What takes the place of the result file's `.json`.
    pub(super) fn ending(self, method: Method) -> &'static str {
        match (self, method.compares_questions()) {
            (Self::Recall, false) => ".claim_min1max30.claim_scores",
            (Self::Recall, true) => ".claim_scores",
            (Self::Precision, false) => ".output_claim_min1max30.output_claim_scores",
            (Self::Precision, true) => ".output_claim_scores",
            (Self::Same, _) => ".same_scores",
        }
    }

    /// The fields of the premise, and of the text whose claims are judged.
    fn stems(self) -> (&'static str, &'static str) {
        match self {
            Self::Precision => ("reference", "output"),
            Self::Recall | Self::Same => ("output", "reference"),
        }
    }
}

/// Judges one part of some records.
type JudgePart<'a> =
    dyn Fn(Examiner<'_>, &str, &[&Record]) -> anyhow::Result<Vec<Vec<Scored>>> + 'a;

impl Steps<'_> {
    /// Those that the scores need with this judge.
    pub fn directions(&self) -> anyhow::Result<Vec<Direction>> {
        let needs_same = self.method.compares_questions() && self.model()? != EvalModel::True;
        let same = needs_same.then_some(Direction::Same);
        Ok([Direction::Recall, Direction::Precision]
            .into_iter()
            .chain(same)
            .collect())
    }

    pub fn judge_claims(
        &self,
        result_file: &Path,
        direction: Direction,
        done: &mut Done,
    ) -> anyhow::Result<()> {
        ensure!(
            direction != Direction::Same || self.directions()?.contains(&direction),
            "only meqsum has the mode same, and only with a chat judge"
        );
        let records = self.with_claims(result_file, direction, done)?;
        let ending = direction.ending(self.method);
        let judge_part: &JudgePart<'_> = &|examiner, part, records| {
            let (premise, claimed) = direction.stems();
            let [premise, claimed] = [premise, claimed].map(|stem| self.method.field(stem, part));
            let pairs = records
                .iter()
                .map(|record| Ok((text(record, &premise)?, text(record, &claimed)?)));
            let pairs = pairs.collect::<anyhow::Result<Vec<_>>>()?;
            if self.method.compares_questions() {
                let verdicts = examiner.compare_questions(&pairs, direction == Direction::Same)?;
                return Ok(verdicts
                    .iter()
                    .map(|verdict| vec![claim_record(verdict)])
                    .collect());
            }
            let claims: Vec<_> = records
                .iter()
                .map(|record| record.claims(&claimed))
                .collect();
            let items = pairs.iter().zip(&claims);
            let asked = items
                .clone()
                .map(|(pair, claims)| (pair.0, claims.as_deref().unwrap_or_default()));
            let verdicts = examiner.judge_claims(&asked.collect::<Vec<_>>())?;
            let scored = items.zip(verdicts).map(|((pair, claims), verdicts)| {
                let verdicts = match claims {
                    Some(_) => verdicts,
                    None => unresolved_claims(pair.1, Unresolved::default()),
                };
                verdicts.iter().map(claim_record).collect()
            });
            Ok(scored.collect())
        };
        self.write_scores(result_file, ending, &records, done, judge_part)
    }

    pub fn judge_citations(&self, result_file: &Path, done: &mut Done) -> anyhow::Result<()> {
        let records = self.results(result_file, done)?;
        let model = self.model()?;
        let judge_part: &JudgePart<'_> = &|examiner, part, records| {
            let inputs = records.iter().map(|record| units(record));
            let inputs = inputs.collect::<anyhow::Result<Vec<_>>>()?;
            let items: Vec<_> = records
                .iter()
                .zip(&inputs)
                .map(|(record, units)| (self.output(record, part), &units[..]))
                .collect();
            let judged = examiner
                .judge_citations(&items)?
                .into_iter()
                .zip(records)
                .zip(&inputs);
            let scored = judged.map(|((mut sentences, record), units)| {
                let is_first = part == self.method.parts()[0];
                if self.method.is_exact() && is_first && self.says_nothing(record) {
                    sentences.push(SentenceVerdict::for_no_output());
                }
                let record = |(position, sentence)| {
                    let shown = match (self.method.sources(sentence, units), model) {
                        (None, _) => json!([]),
                        (Some(sources), EvalModel::Gpt) => {
                            as_objects(self.method.dataset, &sources)
                        }
                        (Some(sources), EvalModel::Mistral) => json!(renumbered(&sources)),
                        (Some(sources), EvalModel::True) => {
                            json!(
                                sources
                                    .iter()
                                    .map(|source| source.1)
                                    .collect::<Vec<_>>()
                                    .join(" ")
                            )
                        }
                    };
                    sentence_record(position, sentence, shown)
                };
                sentences.iter().enumerate().map(record).collect()
            });
            Ok(scored.collect())
        };
        self.write_scores(result_file, CITATION_SCORES, &records, done, judge_part)
    }

    pub(super) fn examiner<'a>(
        &self,
        judge: &'a Asker<'a>,
        prompt: Option<&'a PromptFile>,
    ) -> anyhow::Result<Examiner<'a>> {
        ensure!(
            judge.is_chat() || prompt.is_none(),
            "an entailment model takes no prompt: name a chat model with --judge, or leave out --prompt_file"
        );
        Ok(Examiner {
            judge,
            method: self.method,
            prompt,
        })
    }

    fn output<'a>(&self, record: &'a Record, part: &str) -> &'a str {
        record
            .text(&self.method.field("output", part))
            .unwrap_or_default()
    }

    fn says_nothing(&self, record: &Record) -> bool {
        let mut parts = self.method.parts().iter();
        parts.all(|part| self.method.cut(self.output(record, part)).is_empty())
    }

    fn model(&self) -> anyhow::Result<EvalModel> {
        let prompt = self.prompt(self.method.parts()[0])?;
        let suited = match self.judging.judge(self.judge)?.is_chat() {
            false => EvalModel::True,
            true if prompt.is_some_and(|prompt| prompt.is_line_based()) => EvalModel::Mistral,
            true => EvalModel::Gpt,
        };
        Ok(self.eval_model.unwrap_or(suited))
    }

    /// The results, with the claims that were extracted from their present texts.
    fn with_claims(
        &self,
        result_file: &Path,
        direction: Direction,
        done: &mut Done,
    ) -> anyhow::Result<Records> {
        let mut results = self.results(result_file, done)?;
        if self.method.compares_questions() {
            return Ok(results);
        }
        let (stem, ending) = match direction {
            Direction::Precision => ("output", WITH_OUTPUT_CLAIMS),
            _ => ("reference", WITH_REFERENCE_CLAIMS),
        };
        let path = derived(result_file, ending);
        let extracted = read_if_there(&path)?;
        let keys: Vec<_> = self
            .method
            .parts()
            .iter()
            .map(|part| self.method.field(stem, part))
            .collect();
        // Under exact rules, these may be examples that the result file leaves out.
        for (id, record) in extracted.iter().filter(|_| self.method.is_exact()) {
            if record.text("output") == Some("") {
                results.entry(id.clone()).or_insert_with(|| record.clone());
            }
        }
        for (id, result) in &mut results {
            let is_supplied = keys.iter().all(|key| result.claims(key).is_some());
            let Some(record) = extracted.get(id) else {
                ensure!(
                    is_supplied,
                    "{} has no claims for {}: run extract-claims first",
                    path.display(),
                    quoted(id)
                );
                continue;
            };
            let differs = |key: &String| {
                result
                    .text(key)
                    .is_some_and(|text| Some(text) != record.text(key))
            };
            ensure!(
                !keys.iter().any(differs),
                "the claims of {} in {} were made from another {stem}: run extract-claims again",
                quoted(id),
                path.display()
            );
            for (key, value) in &record.fields {
                result.fields.entry(key).or_insert_with(|| value.clone());
            }
        }
        Ok(results)
    }

    /// Verdicts that the original left in the file stay. Ours are made anew, which the cache makes
    /// free for whatever has not changed.
    fn write_scores(
        &self,
        result_file: &Path,
        ending: &str,
        records: &Records,
        done: &mut Done,
        judge_part: &JudgePart<'_>,
    ) -> anyhow::Result<()> {
        let path = derived(result_file, &format!("{ending}{}", self.model()?.ending()));
        let hashes = output_hashes(result_file)?;
        let mut earlier = if path.exists() {
            read_scores(&path)?
        } else {
            ScoreFile::new()
        };
        let judge = self.judging.judge(self.judge)?;
        let signature = judge.identity().signature();
        let is_open = |record: &Scored| judgement_in(record, self.method.rules).is_unresolved();
        let (mut scores, mut kept, mut failures) = (ScoreFile::new(), 0, Vec::new());
        for &part in self.method.parts() {
            let mut section = earlier.remove(part).unwrap_or_default();
            section.retain(|id, list| {
                let is_theirs = !list.is_empty() && !list.iter().any(|one| one.contains_key(JUDGE));
                is_theirs && records.contains_key(id) && !list.iter().any(is_open)
            });
            kept += section.values().map(Vec::len).sum::<usize>();
            let open: Vec<_> = records
                .values()
                .filter(|record| !section.contains_key(&record.id))
                .collect();
            let prompt = self.prompt(part)?;
            let judged = judge_part(self.examiner(&judge, prompt.as_ref())?, part, &open)?;
            for (record, mut list) in open.iter().zip(judged) {
                for one in &mut list {
                    let reason = one
                        .get("explanation")
                        .and_then(Value::as_str)
                        .unwrap_or_default();
                    failures.push(is_open(one).then(|| reason.to_owned()));
                    one.insert(JUDGE.to_owned(), json!(signature));
                    one.extend(
                        hashes
                            .get(&record.id)
                            .map(|hash| (OUTPUT_HASH.to_owned(), hash.clone())),
                    );
                    one.sort_keys();
                }
                section.insert(record.id.clone(), list);
            }
            scores.insert(part.to_owned(), section);
        }
        let shown = path.display();
        ensure!(
            earlier.is_empty(),
            "{shown} was made with other sections: give the same --dataset_name and --sections, or delete it"
        );
        let failures = failures.iter().map(Option::as_deref);
        self.judging
            .require_resolved(iter::repeat_n(None, kept).chain(failures.clone()))?;
        done.warn(kept, "verdict", |verdicts| {
            format!("Kept {verdicts} that another program wrote to {shown}. Delete that file if the texts have changed since.")
        });
        let reasons = Vec::from_iter(failures.flatten());
        done.warn(reasons.len(), "record", |records| {
            format!(
                "Left {records} unresolved in {shown}. {} Run this step again to retry.",
                reasons[0]
            )
        });
        done.write(path, &scores)
    }
}

/// An output that is absent is empty.
fn text<'a>(record: &'a Record, key: &str) -> anyhow::Result<&'a str> {
    let text = record.text(key).or(key.starts_with("output").then_some(""));
    text.with_context(|| {
        format!(
            "{} has no {key}: name the data file with --eval_file",
            quoted(&record.id)
        )
    })
}

fn units(record: &Record) -> anyhow::Result<Vec<String>> {
    let input = Input::read(text(record, "input")?).map_err(|skipped| {
        anyhow!(
            "the input of {} has no marker [{skipped}]: number its parts from 0, without gaps",
            quoted(&record.id)
        )
    });
    Ok(input?.units)
}
