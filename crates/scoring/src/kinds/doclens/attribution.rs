//! Judges each sentence of an output against the units that it cites.

use std::sync::Arc;

use indexmap::IndexSet;
use serde_json::{Value, json};

use crate::judging::{Chat, JudgeError, Judgement, SentenceVerdict, json_in, prompt_json};
use crate::kinds::doclens::claims::Examiner;
use crate::kinds::doclens::prompt_file::{PromptFile, line_provenance, line_verdict};
use crate::kinds::doclens::prompts::read_verdict;
use crate::kinds::doclens::text::citations::{cited, in_python_set_order, stripped};
use crate::kinds::doclens::text::sentences::{like_punkt, up_to_each_number};
use crate::kinds::doclens::text::{collapsed, units};
use crate::kinds::doclens::{Dataset, Method, Split, prompts, sentences};
use crate::rules::Rules;

const JUDGING: &str = "Judging citations";
const TESTING: &str = "Testing which citations are needed";

/// A sentence that the judge is asked about.
struct Case<'a> {
    /// Its output, and its place there.
    place: (usize, usize),
    hypothesis: String,
    sources: Vec<(u32, &'a str)>,
}

/// A verdict, and the citations that it credits.
type Finding = (Judgement, Vec<u32>);

impl Examiner<'_> {
    /// The sentences of each output, which comes with the units of its input.
    pub fn judge_citations(
        &self,
        items: &[(&str, &[String])],
    ) -> Result<Vec<Vec<SentenceVerdict>>, JudgeError> {
        let mut verdicts = Vec::new();
        let mut cases = Vec::new();
        for (output, &(text, units)) in items.iter().enumerate() {
            let sentences = self.method.with_citations(text, units.len());
            for (position, sentence) in sentences.iter().enumerate() {
                if let Some(sources) = self.method.sources(sentence, units) {
                    cases.push(Case {
                        place: (output, position),
                        hypothesis: self.hypothesis(&sentence.sentence),
                        sources,
                    });
                }
            }
            verdicts.push(sentences);
        }
        let findings = match self.judge.is_chat() {
            true => self.as_reported(&cases)?,
            false => self.by_necessity(&cases)?,
        };
        for (case, (judgement, provenance)) in cases.iter().zip(findings) {
            let sentence = &mut verdicts[case.place.0][case.place.1];
            (sentence.judgement, sentence.provenance) = (judgement, provenance);
        }
        Ok(verdicts)
    }

    fn hypothesis(&self, sentence: &str) -> String {
        let bare = stripped(sentence, self.method.rules);
        let is_radiology = self.method.dataset == Dataset::Mimic;
        match is_radiology && !self.method.is_exact() && !self.judge.is_chat() {
            true => without_list_numbers(&bare).trim().to_owned(),
            false => bare.trim().to_owned(),
        }
    }

    /// One of several citations earns credit if it is enough alone, or the others are not.
    fn by_necessity(&self, cases: &[Case<'_>]) -> Result<Vec<Finding>, JudgeError> {
        let pair = |case: &Case<'_>, keep: &dyn Fn(u32) -> bool| -> (Arc<str>, String) {
            let kept = case.sources.iter().filter(|(number, _)| keep(*number));
            let lines: Vec<_> = kept.map(|&(_, unit)| as_prose(unit)).collect();
            (lines.join("\n").into(), case.hypothesis.clone())
        };
        let together = self.entail(JUDGING, cases.iter().map(|case| pair(case, &|_| true)))?;
        let mut findings: Vec<Finding> =
            together.into_iter().map(|one| (one, Vec::new())).collect();
        let mut open = Vec::new();
        for (place, (case, (judgement, provenance))) in cases.iter().zip(&mut findings).enumerate()
        {
            let numbers: IndexSet<u32> = case.numbers().into_iter().collect();
            match numbers.len() {
                _ if !judgement.is_supported() => {}
                1 => provenance.extend(numbers),
                _ => open.extend(numbers.into_iter().map(|number| (place, number))),
            }
        }
        for is_alone in [true, false] {
            let pairs = open.iter().map(|&(place, tested)| {
                pair(&cases[place], &|number| (number == tested) == is_alone)
            });
            let mut judgements = self.entail(TESTING, pairs)?.into_iter();
            open.retain(|&(place, tested)| {
                let earns = judgements
                    .next()
                    .is_some_and(|one| one.is_supported() == is_alone);
                findings[place].1.extend(earns.then_some(tested));
                !earns
            });
        }
        findings
            .iter_mut()
            .for_each(|(_, provenance)| provenance.sort_unstable());
        Ok(findings)
    }

    /// A chat judge names the citations that it relied on.
    fn as_reported(&self, cases: &[Case<'_>]) -> Result<Vec<Finding>, JudgeError> {
        let chats: Vec<_> = cases.iter().map(|case| self.chat_about(case)).collect();
        let read = |place: usize, reply: &str| {
            let numbers = cases[place].numbers();
            let (judgement, named) = if self.prompt.is_some_and(PromptFile::is_line_based) {
                let (verdict, explanation) = line_verdict(reply)?;
                let named = line_provenance(reply, &numbers).unwrap_or_default();
                (Judgement::new(verdict, explanation), named)
            } else {
                let reply = json_in(reply)?;
                let found = (read_verdict(&reply)?, self.named_in(&reply["provenance"]));
                if self.prompt.is_some() && !self.method.is_exact() {
                    return Some(found);
                }
                found
            };
            let named: Vec<_> = match numbers[..] {
                [only] => vec![only],
                _ => numbers
                    .into_iter()
                    .filter(|number| named.contains(number))
                    .collect(),
            };
            (!judgement.is_supported() || !named.is_empty()).then_some((judgement, named))
        };
        let replies = self.judge.chat(JUDGING, &chats, read)?.into_iter();
        Ok(replies
            .map(|reply| reply.unwrap_or_else(|open| (open.into(), Vec::new())))
            .collect())
    }

    fn named_in(&self, provenance: &Value) -> Vec<u32> {
        let rules = self.prompt.map_or(Rules::Exact, |_| self.method.rules);
        provenance_in(provenance, rules)
    }

    fn chat_about(&self, case: &Case<'_>) -> Chat {
        let dataset = self.method.dataset;
        let Some(prompt) = self.prompt else {
            return prompts::citations(dataset, &case.hypothesis, &case.sources);
        };
        if prompt.is_line_based() {
            return prompt.filled(&renumbered(&case.sources), &case.hypothesis);
        }
        let (sentence, units) = match dataset {
            Dataset::Acibench => ("sentence_in_note", "conversational_turns"),
            Dataset::Mimic => ("sentence_in_summary", "sentences_in_the_radiology_report"),
            Dataset::Meqsum => ("short_question", "sentences_in_the_long_question"),
            Dataset::General => ("generated_sentence", "sentence_in_clinical_report"),
        };
        let request = json!({sentence: case.hypothesis, units: as_objects(dataset, &case.sources)});
        prompt.asking(prompt_json(&request))
    }
}

impl Case<'_> {
    fn numbers(&self) -> Vec<u32> {
        self.sources.iter().map(|&(number, _)| number).collect()
    }
}

impl Method {
    /// The sentences of an output with their citations, all unsupported until they are judged.
    pub fn with_citations(&self, output: &str, units: usize) -> Vec<SentenceVerdict> {
        let mut verdicts = Vec::new();
        let mut lent = Vec::new();
        for sentence in self.cut(output).into_iter().rev() {
            let own = cited(&sentence, self.rules);
            let is_borrowed = own.is_empty() && !lent.is_empty();
            if !own.is_empty() {
                lent = own;
            }
            let mut citations = match self.rules {
                Rules::Exact => IndexSet::<u32>::from_iter(lent.clone())
                    .into_iter()
                    .collect(),
                Rules::Official if is_borrowed => lent.clone(),
                Rules::Official => in_python_set_order(&lent),
            };
            let unknown = citations.iter().find(|&&number| number as usize >= units);
            let explanation = match unknown {
                Some(number) => format!("It cites [{number}], which the input lacks."),
                None => "It cites nothing.".to_owned(),
            };
            if unknown.is_none() && !self.is_exact() {
                citations.truncate(self.max_citations);
            }
            verdicts.push(SentenceVerdict {
                sentence,
                citations,
                is_borrowed,
                provenance: Vec::new(),
                judgement: Judgement::new(false, explanation),
            });
        }
        verdicts.reverse();
        verdicts
    }

    pub fn cut(&self, output: &str) -> Vec<String> {
        let pieces = match (self.rules, self.split) {
            _ if output.trim().is_empty() => Vec::new(),
            _ if self.compares_questions() => vec![output],
            (Rules::Exact, _) => {
                let distinct: IndexSet<_> = sentences(output).into_iter().map(collapsed).collect();
                return distinct.into_iter().collect();
            }
            (Rules::Official, Split::Sent) => like_punkt(output),
            (Rules::Official, Split::Citation) => match up_to_each_number(output) {
                // The original fails an output of one piece, however well it is cited.
                pieces if pieces.len() == 1 => vec![""],
                pieces => pieces,
            },
        };
        pieces.into_iter().map(collapsed).collect()
    }

    /// The units that the judge is shown. None if the sentence fails without being judged.
    pub fn sources<'a>(
        &self,
        sentence: &SentenceVerdict,
        units: &'a [String],
    ) -> Option<Vec<(u32, &'a str)>> {
        let unit = |&number: &u32| Some((number, units.get(number as usize)?.as_str()));
        let mut sources: Vec<_> = sentence.citations.iter().map(unit).collect::<Option<_>>()?;
        sources.truncate(self.max_citations);
        (!sources.is_empty()).then_some(sources)
    }
}

/// The numbers in a list. The original gives no credit for one that is written as a string.
pub fn provenance_in(list: &Value, rules: Rules) -> Vec<u32> {
    let number = |value: &Value| match value {
        Value::String(digits) if rules == Rules::Exact => digits.trim().parse().ok(),
        other => {
            let number = other.as_f64()?;
            (f64::from(number as u32) == number).then_some(number as u32)
        }
    };
    list.as_array()
        .into_iter()
        .flatten()
        .filter_map(number)
        .collect()
}

/// As the original's GPT prompts show units.
pub fn as_objects(dataset: Dataset, sources: &[(u32, &str)]) -> Value {
    let object = |&(number, unit): &(u32, &str)| {
        let idx = number.to_string();
        match units::turn(unit).filter(|_| dataset == Dataset::Acibench) {
            Some((speaker, words)) => json!({"idx": idx, "speaker": speaker, "content": words}),
            None => json!({"idx": idx, "content": unit}),
        }
    };
    sources.iter().map(object).collect()
}

/// As the original's line-based prompts show units.
pub fn renumbered(sources: &[(u32, &str)]) -> String {
    let lines = sources.iter().enumerate();
    let lines: Vec<_> = lines
        .map(|(place, (_, unit))| format!("[{place}] {unit}"))
        .collect();
    lines.join("\n")
}

fn as_prose(unit: &str) -> String {
    match units::turn(unit) {
        Some((speaker, words)) => format!("{speaker}: {words}"),
        None => unit.to_owned(),
    }
}

/// Deletes each match of `\d+. `, which takes the `12 ` of `12 mm` too.
fn without_list_numbers(mut text: &str) -> String {
    let mut kept = String::new();
    while let Some(start) = text.find(|c: char| c.is_ascii_digit()) {
        kept.push_str(&text[..start]);
        let after = text[start..].trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = &text[start..text.len() - after.len()];
        let after_any = after.strip_prefix(|_| true).unwrap_or_default();
        let after_last_digit = after.strip_prefix(' ').filter(|_| digits.len() > 1);
        text = after_any
            .strip_prefix(' ')
            .or(after_last_digit)
            .unwrap_or_else(|| {
                kept.push_str(digits);
                after
            });
    }
    kept + text
}

#[cfg(test)]
mod tests {
    #[test]
    fn list_numbers_go_as_in_the_original() {
        let text = "1. Nodule of 12 mm, 5 mm, 3.25 cm, 7";
        assert_eq!(
            super::without_list_numbers(text),
            "Nodule of mm, 5 mm, 3.cm, 7"
        );
    }
}
