//! Takes a run through all the steps, which gives its verdicts.

use std::sync::Arc;

use super::options::DocLens;
use super::read::Outputs;
use crate::engine::Scorer;
use crate::formats::pretty_json;
use crate::judging::{
    ClaimVerdict, ExampleVerdicts, JudgeError, Judging, SectionVerdicts, SentenceVerdict,
    Unresolved, Verdicts,
};
use crate::kinds::doclens::claims::{CLAIMS_A_CALL, Examiner, unresolved_claims};
use crate::kinds::doclens::data::{Example, Part};
use crate::kinds::doclens::records::claims_key;
use crate::kinds::doclens::sentences;
use crate::metrics::JudgedClaims;
use crate::problems::wording::quoted;

/// One part of one example: what is compared.
struct Pair<'a> {
    output: &'a str,
    reference: Option<&'a Part>,
    units: &'a [String],
}

/// The verdicts for recall and for precision.
type Directions = (Vec<ClaimVerdict>, Vec<ClaimVerdict>);

impl Scorer<DocLens> {
    /// For outputs as long as the references, with two citations in each sentence.
    pub(super) fn estimate_calls(&self, judging: &Judging) -> Result<u64, JudgeError> {
        const SENTENCES_WITHOUT_REFERENCE: usize = 10;
        let plan = self.kind();
        let is_chat = judging.judge(&plan.judge)?.is_chat();
        let extracts = plan.extractor(judging)?.is_some();
        let for_sentence = if is_chat { 1 } else { 3 };
        let for_part = |part: &Part| {
            let claims = self.claims_at_hand(part).len();
            let each_way = if is_chat {
                claims.div_ceil(CLAIMS_A_CALL)
            } else {
                claims
            };
            let more = claims > 0 && (extracts || is_chat && plan.method.compares_questions());
            2 * each_way + usize::from(more) + for_sentence * sentences(&part.text).len()
        };
        let calls = self
            .scored_examples()
            .map(|example| match self.gold.has_references {
                true => example.reference.iter().map(for_part).sum(),
                false => for_sentence * SENTENCES_WITHOUT_REFERENCE,
            });
        Ok(calls.sum::<usize>() as u64)
    }

    pub(super) fn count_extractions(&self, judging: &Judging) -> Result<u64, JudgeError> {
        let extracts = self.kind().extractor(judging)?.is_some();
        let lacking = self
            .lacking_claims()
            .filter(|(_, part)| !sentences(&part.text).is_empty());
        Ok(if extracts { lacking.count() as u64 } else { 0 })
    }

    pub(super) fn complete_gold(&self, judging: &Judging) -> Result<Option<Vec<u8>>, JudgeError> {
        let method = self.kind().method;
        let mut extracted = self.extract_lacking(judging)?.into_iter();
        let mut examples = self.gold.examples.clone();
        for id in self
            .scope
            .scored()
            .iter()
            .filter(|_| !method.compares_questions())
        {
            let Example {
                record, reference, ..
            } = &mut examples[id];
            for (name, _) in method
                .parts()
                .iter()
                .zip(reference)
                .filter(|(_, part)| part.claims.is_none())
            {
                record.set(
                    &claims_key(&method.field("reference", name)),
                    extracted.next(),
                );
            }
        }
        for Example { record, input, .. } in examples.values_mut() {
            if let Some(input) = input.as_ref().filter(|input| input.was_numbered) {
                record.set("input", input.text.as_str());
            }
        }
        let is_same = examples
            .iter()
            .all(|(id, example)| example.record == self.gold.examples[id].record);
        let records = examples.into_values().map(|example| example.record.fields);
        Ok((!is_same).then(|| pretty_json(records)))
    }

    pub(super) fn verdicts(
        &self,
        outputs: &Outputs,
        judging: &Judging,
    ) -> Result<Verdicts, JudgeError> {
        let method = self.kind().method;
        let judge = judging.judge(&self.kind().judge)?;
        let examiner = Examiner {
            judge: &judge,
            method,
            prompt: None,
        };
        let pairs = self.pairs(outputs);
        let claims = match self.gold.has_references {
            false => vec![Directions::default(); pairs.len()],
            true if method.compares_questions() => compare_questions(examiner, &pairs)?,
            true => self.compare_claims(examiner, &pairs, judging)?,
        };
        let cited: Vec<_> = pairs.iter().map(|pair| (pair.output, pair.units)).collect();
        let mut judged = claims.into_iter().zip(examiner.judge_citations(&cited)?);
        let examples = self.scored_examples().map(|example| {
            let sections = method.parts().iter().zip(&mut judged);
            let sections =
                sections.map(|(name, ((recall, precision), sentences))| SectionVerdicts {
                    name: (*name).to_owned(),
                    recall,
                    precision,
                    sentences,
                });
            self.settle(
                example,
                sections.collect(),
                !outputs.contains_key(&example.record.id),
            )
        });
        Ok(Verdicts {
            examples: examples.collect(),
        })
    }

    /// Every part of every scored example. One that the run leaves out has empty outputs.
    fn pairs<'a>(&'a self, outputs: &'a Outputs) -> Vec<Pair<'a>> {
        let parts = self.kind().method.parts().len();
        let pairs = self.scored_examples().flat_map(|example| {
            let output = outputs.get(&example.record.id);
            (0..parts).map(move |part| Pair {
                output: output.map_or("", |texts| &texts[part]),
                reference: example.reference.get(part),
                units: units(example),
            })
        });
        pairs.collect()
    }

    /// Applies the rules for an example with no output, and attaches what was cited.
    fn settle(
        &self,
        example: &Example,
        mut sections: Vec<SectionVerdicts>,
        is_missing: bool,
    ) -> ExampleVerdicts {
        let is_exact = self.kind().method.is_exact();
        if is_missing && !is_exact {
            sections.clear();
        }
        if is_exact && sections.iter().all(|section| section.sentences.is_empty()) {
            sections[0].sentences.push(SentenceVerdict::for_no_output());
        }
        let sentences = sections.iter().flat_map(|section| &section.sentences);
        let cited = sentences.flat_map(|sentence| &sentence.citations);
        ExampleVerdicts {
            id: example.record.id.clone(),
            is_missing,
            sources: cited
                .filter_map(|&number| Some((number, units(example).get(number as usize)?.clone())))
                .collect(),
            sections,
            ..ExampleVerdicts::default()
        }
    }

    fn compare_claims(
        &self,
        examiner: Examiner<'_>,
        pairs: &[Pair<'_>],
        judging: &Judging,
    ) -> Result<Vec<Directions>, JudgeError> {
        let mut extracted = self.extract_lacking(judging)?.into_iter();
        let references = pairs.iter().filter_map(|pair| pair.reference);
        let of_references: Vec<_> = references
            .clone()
            .map(|part| {
                part.claims
                    .clone()
                    .or_else(|| extracted.next())
                    .unwrap_or_default()
            })
            .collect();
        let outputs: Vec<_> = pairs.iter().map(|pair| pair.output).collect();
        let of_outputs = self.extract(&outputs, judging)?;
        let for_recall = outputs
            .iter()
            .zip(&of_references)
            .map(|(&output, claims)| (output, &claims[..]));
        let for_precision = references
            .zip(&of_outputs)
            .map(|(part, claims)| (part.text.as_str(), claims.as_deref().unwrap_or_default()));
        let mut recall =
            examiner.judge_claims(&for_recall.chain(for_precision).collect::<Vec<_>>())?;
        let mut precision = recall.split_off(pairs.len());
        for ((verdicts, claims), output) in precision.iter_mut().zip(of_outputs).zip(outputs) {
            if let Err(failure) = claims {
                *verdicts = unresolved_claims(output, failure);
            }
        }
        Ok(recall.into_iter().zip(precision).collect())
    }

    fn lacking_claims(&self) -> impl Iterator<Item = (&str, &Part)> {
        let needs_claims = !self.kind().method.compares_questions();
        let parts = self.scored_examples().flat_map(|example| {
            example
                .reference
                .iter()
                .map(|part| (example.record.id.as_str(), part))
        });
        parts.filter(move |(_, part)| needs_claims && part.claims.is_none())
    }

    /// Claims for each of [`Self::lacking_claims`]. No run can be scored against a part without.
    fn extract_lacking(&self, judging: &Judging) -> Result<Vec<Vec<String>>, JudgeError> {
        let (ids, texts): (Vec<_>, Vec<_>) = self
            .lacking_claims()
            .map(|(id, part)| (id, part.text.as_str()))
            .unzip();
        let claims = ids.into_iter().zip(self.extract(&texts, judging)?);
        let claims = claims.map(|(id, claims)| {
            claims.map_err(|failure| {
                JudgeError::Unusable(format!(
                    "it found no claims in the reference of {}. {} Supply them in the gold, or choose another claim_judge",
                    quoted(id),
                    failure.reason
                ))
            })
        });
        claims.collect()
    }

    fn extract(
        &self,
        texts: &[&str],
        judging: &Judging,
    ) -> Result<Vec<Result<Vec<String>, Unresolved>>, JudgeError> {
        let Some(name) = self.kind().extractor(judging)? else {
            return Ok(texts
                .iter()
                .map(|text| Ok(self.kind().splitting().claims(text)))
                .collect());
        };
        let examiner = Examiner {
            judge: &judging.judge(name)?,
            method: self.kind().method,
            prompt: None,
        };
        examiner.extract(texts)
    }

    pub(super) fn compared(&self, verdicts: Arc<Verdicts>) -> JudgedClaims {
        let DocLens {
            method, rank_by, ..
        } = self.kind();
        let sections = method.parts().iter().filter(|_| method.sections);
        JudgedClaims {
            verdicts,
            rules: method.rules,
            sections: sections.map(|&name| name.to_owned()).collect(),
            rank_by: rank_by.clone(),
        }
    }
}

/// A chat judge also passes a question that is the same as the other.
fn compare_questions(
    examiner: Examiner<'_>,
    pairs: &[Pair<'_>],
) -> Result<Vec<Directions>, JudgeError> {
    let forward: Vec<_> = pairs
        .iter()
        .filter_map(|pair| Some((pair.output, pair.reference?.text.as_str())))
        .collect();
    let backward: Vec<_> = forward
        .iter()
        .map(|&(output, reference)| (reference, output))
        .collect();
    let mut recall = examiner.compare_questions(&forward, false)?;
    let mut precision = examiner.compare_questions(&backward, false)?;
    if examiner.judge.is_chat() {
        let same = examiner.compare_questions(&forward, true)?;
        for (verdict, same) in recall
            .iter_mut()
            .chain(&mut precision)
            .zip(same.iter().cycle())
        {
            verdict.judgement = verdict.judgement.clone().or(same.judgement.clone());
        }
    }
    let both = recall.into_iter().zip(precision);
    Ok(both
        .map(|(recall, precision)| (vec![recall], vec![precision]))
        .collect())
}

fn units(example: &Example) -> &[String] {
    example.input.as_ref().map_or(&[], |input| &input.units)
}
