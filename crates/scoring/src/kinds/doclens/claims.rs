//! Extracts claims from texts, and judges them against other texts.

use std::sync::Arc;

use indexmap::IndexSet;
use serde_json::json;

use crate::judging::{
    Asker, Chat, ClaimVerdict, JudgeError, Judgement, Question, Unresolved, json_in, prompt_json,
};
use crate::kinds::doclens::prompt_file::{PromptFile, line_verdict, numbered_claims};
use crate::kinds::doclens::prompts::read_verdict;
use crate::kinds::doclens::text::citations::stripped;
use crate::kinds::doclens::text::collapsed;
use crate::kinds::doclens::text::facts::facts;
use crate::kinds::doclens::text::sentences::statements;
use crate::kinds::doclens::{Dataset, Method, prompts, sentences};
use crate::rules::Rules;

/// Few enough for the reply to fit, and for the schema's limit of 100 properties.
pub const CLAIMS_A_CALL: usize = 10;
const JUDGING: &str = "Judging claims";

/// A judge, and how it is asked.
#[derive(Clone, Copy)]
pub struct Examiner<'a> {
    pub judge: &'a Asker<'a>,
    pub method: Method,
    /// Replaces the built-in prompt of a chat judge.
    pub prompt: Option<&'a PromptFile>,
}

/// How claims are found where no chat model extracts them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Splitting {
    #[default]
    Facts,
    Sentences,
}

impl Splitting {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Facts, Self::Sentences]
            .into_iter()
            .find(|it| it.name() == name)
    }

    /// As `claim_judge` and signatures have it. A change to the rules needs a new name in signatures.
    pub fn name(self) -> &'static str {
        match self {
            Self::Facts => "facts",
            Self::Sentences => "sentences",
        }
    }

    /// The distinct claims of a text.
    pub fn claims(self, text: &str) -> Vec<String> {
        let bare = |sentence: &str| collapsed(&stripped(sentence, Rules::Exact));
        let claims: IndexSet<_> = match self {
            Self::Facts => statements(text)
                .iter()
                .flat_map(|it| facts(&bare(it)))
                .collect(),
            Self::Sentences => sentences(text).into_iter().map(bare).collect(),
        };
        claims.into_iter().collect()
    }
}

/// Where a text's claims could not be extracted, its sentences stand for them, with no verdict.
pub fn unresolved_claims(text: &str, mut failure: Unresolved) -> Vec<ClaimVerdict> {
    failure
        .reason
        .insert_str(0, "No claims could be extracted. ");
    let verdict = |claim| ClaimVerdict {
        claim,
        judgement: failure.clone().into(),
    };
    Splitting::Sentences
        .claims(text)
        .into_iter()
        .map(verdict)
        .collect()
}

impl Examiner<'_> {
    /// The claims of each text. One that states nothing has none, and costs no call.
    pub fn extract(
        &self,
        texts: &[&str],
    ) -> Result<Vec<Result<Vec<String>, Unresolved>>, JudgeError> {
        let prompt = self.prompt.cloned().map(PromptFile::with_claim_limits);
        let states_something = |text: &str| !sentences(text).is_empty();
        let asked = texts.iter().filter(|text| states_something(text));
        let chats: Vec<_> = asked
            .map(|&text| match &prompt {
                Some(prompt) => prompt.asking(text.to_owned()),
                None => prompts::extraction(self.method.dataset, text),
            })
            .collect();
        let read = |_, reply: &str| {
            let claims = match prompt {
                Some(_) => numbered_claims(reply),
                None => serde_json::from_value(json_in(reply)?.get("claims")?.clone()).ok()?,
            };
            Some(self.tidy(claims)).filter(|claims| !claims.is_empty())
        };
        let mut replies = self
            .judge
            .chat("Extracting claims", &chats, read)?
            .into_iter();
        let claims = texts.iter().map(|text| {
            let reply = states_something(text).then(|| replies.next());
            reply.flatten().unwrap_or(Ok(Vec::new()))
        });
        Ok(claims.collect())
    }

    fn tidy(&self, claims: Vec<String>) -> Vec<String> {
        if !self.method.is_exact() {
            return claims;
        }
        let distinct: IndexSet<_> = claims.iter().map(|claim| collapsed(claim)).collect();
        distinct
            .into_iter()
            .filter(|claim| !claim.is_empty())
            .collect()
    }

    /// For each text, whether it supports each of the claims that come with it.
    pub fn judge_claims(
        &self,
        items: &[(&str, &[String])],
    ) -> Result<Vec<Vec<ClaimVerdict>>, JudgeError> {
        let premises: Vec<Arc<str>> = items
            .iter()
            .map(|(text, _)| stripped(text, self.method.rules).trim().into())
            .collect();
        let asked: Vec<_> = premises
            .iter()
            .zip(items)
            .filter(|(premise, (_, claims))| !premise.is_empty() && !claims.is_empty())
            .map(|(premise, &(_, claims))| (premise, claims))
            .collect();
        let mut judgements = match self.prompt {
            _ if !self.judge.is_chat() => self.one_by_one(&asked)?,
            Some(prompt) if prompt.is_line_based() => self.one_by_one(&asked)?,
            Some(prompt) => self.as_lists(prompt, &asked)?,
            None => self.by_number(&asked)?,
        }
        .into_iter();
        let verdicts = premises.iter().zip(items).map(|(premise, (_, claims))| {
            let verdict = |claim: &String| ClaimVerdict {
                claim: claim.clone(),
                judgement: (!premise.is_empty())
                    .then(|| judgements.next())
                    .flatten()
                    .unwrap_or_else(nothing_to_support_it),
            };
            claims.iter().map(verdict).collect()
        });
        Ok(verdicts.collect())
    }

    /// For each pair of questions, whether the first covers the second or, with `same`, equals it.
    pub fn compare_questions(
        &self,
        pairs: &[(&str, &str)],
        same: bool,
    ) -> Result<Vec<ClaimVerdict>, JudgeError> {
        let rules = self.method.rules;
        let pairs: Vec<(Arc<str>, [String; 1])> = pairs
            .iter()
            .map(|&(first, second)| {
                let second = match rules {
                    Rules::Exact => stripped(second, rules).trim().to_owned(),
                    Rules::Official => second.to_owned(),
                };
                (stripped(first, rules).trim().into(), [second])
            })
            .collect();
        let is_asked = |(first, [second]): &(Arc<str>, [String; 1])| {
            rules == Rules::Official || !(first.is_empty() || second.is_empty())
        };
        let asked: Vec<_> = pairs
            .iter()
            .filter(|pair| is_asked(pair))
            .map(|(first, second)| (first, &second[..]))
            .collect();
        let judgements =
            if !self.judge.is_chat() || self.prompt.is_some_and(PromptFile::is_line_based) {
                self.one_by_one(&asked)?
            } else {
                let chat = |(first, second): &(&Arc<str>, &[String])| match self.prompt {
                    Some(prompt) => {
                        let request = json!({"question A": first, "question B": second[0]});
                        prompt.asking(prompt_json(&request))
                    }
                    None => prompts::questions(first, &second[0], same),
                };
                let chats: Vec<_> = asked.iter().map(chat).collect();
                self.verdict_each(&chats, |reply| read_verdict(&json_in(reply)?))?
            };
        let mut judgements = judgements.into_iter();
        let verdicts = pairs.iter().map(|pair| ClaimVerdict {
            claim: pair.1[0].clone(),
            judgement: is_asked(pair)
                .then(|| judgements.next())
                .flatten()
                .unwrap_or_else(nothing_to_support_it),
        });
        Ok(verdicts.collect())
    }

    /// With an entailment model or a line-based prompt.
    fn one_by_one(&self, items: &[(&Arc<str>, &[String])]) -> Result<Vec<Judgement>, JudgeError> {
        let pairs = items
            .iter()
            .flat_map(|&(premise, claims)| claims.iter().map(move |claim| (premise, claim)));
        let Some(prompt) = self.prompt.filter(|_| self.judge.is_chat()) else {
            let pairs = pairs.map(|(premise, claim)| (premise.clone(), claim.clone()));
            return self.entail(JUDGING, pairs);
        };
        let chats: Vec<_> = pairs
            .map(|(premise, claim)| prompt.filled(premise, claim))
            .collect();
        self.verdict_each(&chats, |reply| {
            line_verdict(reply).map(|(verdict, explanation)| Judgement::new(verdict, explanation))
        })
    }

    pub fn entail(
        &self,
        step: &'static str,
        pairs: impl Iterator<Item = (Arc<str>, String)>,
    ) -> Result<Vec<Judgement>, JudgeError> {
        let questions: Vec<_> = pairs
            .map(|(premise, claim)| Question::Entails { premise, claim })
            .collect();
        let answers = self.judge.ask(step, &questions)?;
        Ok(answers.into_iter().map(Judgement::from).collect())
    }

    fn verdict_each(
        &self,
        chats: &[Chat],
        read: impl Fn(&str) -> Option<Judgement>,
    ) -> Result<Vec<Judgement>, JudgeError> {
        let replies = self.judge.chat(JUDGING, chats, |_, reply| read(reply))?;
        let judgements = replies.into_iter();
        Ok(judgements
            .map(|reply| reply.unwrap_or_else(Judgement::from))
            .collect())
    }

    /// With the original's GPT prompts, which take all of a text's claims at once.
    fn as_lists(
        &self,
        prompt: &PromptFile,
        items: &[(&Arc<str>, &[String])],
    ) -> Result<Vec<Judgement>, JudgeError> {
        let key = match self.method.dataset {
            Dataset::Acibench => "clinical_note",
            Dataset::Mimic => "radiology_report",
            Dataset::General | Dataset::Meqsum => "clinical_report",
        };
        let calls = items.iter().map(|(premise, claims)| {
            let request = json!({key: premise, "claims": claims});
            (prompt.asking(prompt_json(&request)), claims.len())
        });
        self.several_a_call(calls.unzip(), |reply, _| {
            json_in(reply)?
                .as_array()?
                .iter()
                .map(read_verdict)
                .collect()
        })
    }

    fn by_number(&self, items: &[(&Arc<str>, &[String])]) -> Result<Vec<Judgement>, JudgeError> {
        let calls = items.iter().flat_map(|(premise, claims)| {
            claims.chunks(CLAIMS_A_CALL).map(|claims| {
                let chat = prompts::claims(self.method.dataset, premise, claims);
                (chat, claims.len())
            })
        });
        self.several_a_call(calls.unzip(), |reply, claims| {
            let reply = json_in(reply)?;
            (1..=claims)
                .map(|number| read_verdict(reply.get(number.to_string())?))
                .collect()
        })
    }

    /// A reply with too few or too many verdicts is unreadable.
    fn several_a_call(
        &self,
        (chats, sizes): (Vec<Chat>, Vec<usize>),
        read: impl Fn(&str, usize) -> Option<Vec<Judgement>>,
    ) -> Result<Vec<Judgement>, JudgeError> {
        let replies = self.judge.chat(JUDGING, &chats, |call, reply| {
            read(reply, sizes[call]).filter(|verdicts| verdicts.len() == sizes[call])
        })?;
        let each = replies.into_iter().zip(&sizes);
        Ok(each
            .flat_map(|(reply, &size)| reply.unwrap_or_else(|open| vec![open.into(); size]))
            .collect())
    }
}

fn nothing_to_support_it() -> Judgement {
    Judgement::new(false, "There is no text to compare it with.")
}
