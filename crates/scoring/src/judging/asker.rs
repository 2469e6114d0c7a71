//! Puts questions to one judge: each once, from the cache if possible, within the budget.

use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use sha2::{Digest, Sha256};

use crate::judging::{
    Answer, Chat, Identity, Judge, JudgeError, JudgeKind, Judging, Listener, Progress, Question,
};

/// How often a chat is put before its reply is given up as unreadable.
const ATTEMPTS: u32 = 3;

#[derive(Clone)]
pub struct Asker<'a> {
    judge: Arc<dyn Judge>,
    judging: &'a Judging,
}

/// A question that got no usable answer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Unresolved {
    /// A sentence.
    pub reason: String,
    /// What the model last said.
    pub reply: String,
}

impl<'a> Asker<'a> {
    pub(crate) fn new(judge: Arc<dyn Judge>, judging: &'a Judging) -> Self {
        Self { judge, judging }
    }

    pub fn identity(&self) -> &Identity {
        self.judge.identity()
    }

    pub fn is_chat(&self) -> bool {
        self.identity().kind == JudgeKind::Chat
    }

    /// What `read` makes of the reply to each chat, which it gets with the chat's position. A
    /// chat whose reply is cut off, or which `read` refuses, is put again.
    pub fn chat<T>(
        &self,
        step: &'static str,
        chats: &[Chat],
        read: impl Fn(usize, &str) -> Option<T>,
    ) -> Result<Vec<Result<T, Unresolved>>, JudgeError> {
        let mut results: Vec<_> = chats.iter().map(|_| None).collect();
        let mut open: Vec<usize> = (0..chats.len()).collect();
        for attempt in 0..ATTEMPTS {
            let again = |&position: &usize| {
                Question::Chat(Chat {
                    attempt,
                    ..chats[position].clone()
                })
            };
            let questions: Vec<_> = open.iter().map(again).collect();
            let answers = self.ask(step, &questions)?;
            let mut unread = Vec::new();
            let asked = std::mem::take(&mut open).into_iter().zip(&questions);
            for ((position, question), answer) in asked.zip(answers) {
                let is_final = matches!(answer, Answer::Declined(_));
                let value = match &answer {
                    Answer::Reply(reply) => read(position, reply),
                    _ => None,
                };
                if value.is_none() && !is_final {
                    open.push(position);
                    unread.push(question);
                }
                results[position] = Some(value.ok_or_else(|| answer.into()));
            }
            self.forget(&unread)?;
        }
        Ok(results.into_iter().flatten().collect())
    }

    /// Takes replies that could not be read out of the cache, so that the next run asks again.
    pub fn forget(&self, questions: &[&Question]) -> Result<(), JudgeError> {
        if questions.is_empty() || self.judging.is_replay {
            return Ok(());
        }
        for question in questions {
            self.judging.cache.forget(&self.key(question))?;
        }
        self.judge.forget(questions)
    }

    /// An answer for each question, in their order.
    pub fn ask(
        &self,
        step: &'static str,
        questions: &[Question],
    ) -> Result<Vec<Answer>, JudgeError> {
        let mut distinct = IndexMap::new();
        let places: Vec<usize> = questions
            .iter()
            .map(|question| distinct.insert_full(self.key(question), question).0)
            .collect();
        let keys: Vec<&str> = distinct.keys().map(String::as_str).collect();
        let answers = self.answer_distinct(step, &keys, &distinct)?;
        let used = keys.iter().map(|&key| key.to_owned()).zip(answers.clone());
        self.judging.record().answers.extend(used);
        Ok(places.iter().map(|&place| answers[place].clone()).collect())
    }

    fn answer_distinct(
        &self,
        step: &'static str,
        keys: &[&str],
        questions: &IndexMap<String, &Question>,
    ) -> Result<Vec<Answer>, JudgeError> {
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        let answers: Vec<OnceLock<Answer>> = keys.iter().map(|_| OnceLock::new()).collect();
        for ((slot, key), cached) in answers.iter().zip(keys).zip(self.judging.cache.get(keys)?) {
            match cached.as_deref().map(read_cached).transpose()? {
                // Version 0.1.0 kept failures.
                Some(answer) if answer.is_failure() && !self.judging.is_replay => {
                    self.judging.cache.forget(key)?
                }
                Some(answer) => drop(slot.set(answer)),
                None => {}
            }
        }
        let open: Vec<usize> = (0..keys.len())
            .filter(|&place| answers[place].get().is_none())
            .collect();
        let round = Round {
            judging: self.judging,
            step,
            keys,
            open: &open,
            answers: &answers,
            done: AtomicU64::new((keys.len() - open.len()) as u64),
        };
        round.carry_on()?;
        round.report(0);
        if !open.is_empty() {
            self.judging.afford(open.len() as u64)?;
            let asked: Vec<_> = open.iter().map(|&place| questions[place]).collect();
            self.judge.answer(&asked, &round)?;
        }
        let answers: Option<_> = answers.into_iter().map(OnceLock::into_inner).collect();
        answers.ok_or_else(|| JudgeError::Unavailable("it left a question out".to_owned()))
    }

    fn key(&self, question: &Question) -> String {
        let content = serde_json::to_vec(&(self.identity(), question)).expect("both are JSON");
        hex::encode(Sha256::digest(content))
    }
}

impl From<Answer> for Unresolved {
    fn from(answer: Answer) -> Self {
        let (reason, reply) = match answer {
            Answer::Declined(reason) => (reason, String::new()),
            Answer::CutOff(reply) => ("The judge's reply was cut off.".to_owned(), reply),
            Answer::Reply(reply) if reply.trim().is_empty() => {
                ("The judge's reply was empty.".to_owned(), reply)
            }
            Answer::Reply(reply) => ("The judge's reply could not be read.".to_owned(), reply),
            Answer::Entailment { .. } => ("The judge cannot chat.".to_owned(), String::new()),
        };
        Self { reason, reply }
    }
}

/// One call of [`Judge::answer`].
struct Round<'a> {
    judging: &'a Judging,
    step: &'static str,
    keys: &'a [&'a str],
    /// The places among `keys` of the questions that the judge was given.
    open: &'a [usize],
    answers: &'a [OnceLock<Answer>],
    done: AtomicU64,
}

impl Round<'_> {
    fn report(&self, more: u64) {
        (self.judging.report)(Progress {
            step: self.step,
            done: self.done.fetch_add(more, Ordering::Relaxed) + more,
            total: self.keys.len() as u64,
        });
    }
}

impl Listener for Round<'_> {
    fn answered(&self, position: usize, answer: Answer) -> Result<(), JudgeError> {
        self.judging.count_call();
        let place = self.open[position];
        let answer = if answer.is_failure() {
            answer
        } else {
            let answer = serde_json::to_string(&answer).map_err(io::Error::other)?;
            // Another worker may have been first, and all must use the same answer.
            read_cached(&self.judging.cache.put(self.keys[place], answer)?)?
        };
        let _ = self.answers[place].set(answer);
        self.report(1);
        Ok(())
    }

    fn carry_on(&self) -> Result<(), JudgeError> {
        match (self.judging.is_cancelled)() {
            true => Err(JudgeError::Cancelled),
            false => Ok(()),
        }
    }
}

fn read_cached(answer: &str) -> Result<Answer, JudgeError> {
    serde_json::from_str(answer)
        .map_err(|_| JudgeError::Unusable("its cache holds a damaged verdict".to_owned()))
}
