//! Judges for a reader process. The models, their cache and their budget stay with the site, which
//! answers the reader's questions a step at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::{Arc, Mutex};

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::scoring::judging::{Answer, Chat, Identity, Judge, JudgeSource, Listener, Question};
use crate::scoring::{JudgeError, Judging};
use crate::supervisor::child::Line;
use crate::sync::lock;

/// One step's questions to one judge.
#[derive(Serialize, Deserialize)]
struct Round {
    judge: String,
    /// None where the questions are not put, but their answers are forgotten.
    step: Option<String>,
    /// Many questions have the same one.
    premises: IndexSet<Arc<str>>,
    questions: Vec<Asked>,
}

#[derive(Serialize, Deserialize)]
enum Asked {
    Entails { premise: usize, claim: String },
    Chat(Chat),
}

#[derive(Clone)]
struct Site {
    line: Line,
    judges: Arc<BTreeMap<String, Identity>>,
    step: Arc<Mutex<&'static str>>,
}

struct Remote {
    site: Site,
    name: String,
    identity: Identity,
}

pub(super) fn judging_through(line: Line, judges: BTreeMap<String, Identity>) -> Judging {
    let site = Site {
        line,
        judges: Arc::new(judges),
        step: Arc::default(),
    };
    Judging::new(Arc::new(site.clone())).progress(move |now| *lock(&site.step) = now.step)
}

impl JudgeSource for Site {
    fn named(&self, name: &str) -> Result<Arc<dyn Judge>, JudgeError> {
        let unknown = || JudgeError::Unusable(format!("there is none named {name}"));
        Ok(Arc::new(Remote {
            identity: self.judges.get(name).ok_or_else(unknown)?.clone(),
            site: self.clone(),
            name: name.to_owned(),
        }))
    }
}

impl Judge for Remote {
    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn answer(&self, questions: &[&Question], listener: &dyn Listener) -> Result<(), JudgeError> {
        let step = lock(&self.site.step).to_string();
        let mut answers = self.send(Some(step), questions)?.into_iter().enumerate();
        answers.try_for_each(|(position, answer)| listener.answered(position, answer))
    }

    fn forget(&self, questions: &[&Question]) -> Result<(), JudgeError> {
        Ok(self.send(None, questions).map(drop)?)
    }
}

impl Remote {
    fn send(&self, step: Option<String>, questions: &[&Question]) -> io::Result<Vec<Answer>> {
        let mut premises = IndexSet::new();
        let questions = Vec::from_iter(questions.iter().map(|question| match question {
            Question::Entails { premise, claim } => Asked::Entails {
                premise: premises.insert_full(Arc::clone(premise)).0,
                claim: claim.clone(),
            },
            Question::Chat(chat) => Asked::Chat(chat.clone()),
        }));
        let round = Round {
            judge: self.name.clone(),
            step,
            premises,
            questions,
        };
        let reply = self.site.line.ask(&serde_json::to_vec(&round)?)?;
        Ok(serde_json::from_slice(&reply)?)
    }
}

/// The site's reply to a reader's round of questions.
pub(super) fn answer(judging: &Judging, round: &[u8]) -> Result<Vec<u8>, JudgeError> {
    let round: Round = serde_json::from_slice(round).map_err(io::Error::from)?;
    let questions = Vec::from_iter(round.questions.into_iter().map(|asked| match asked {
        Asked::Entails { premise, claim } => Question::Entails {
            premise: Arc::clone(&round.premises[premise]),
            claim,
        },
        Asked::Chat(chat) => Question::Chat(chat),
    }));
    let judge = judging.judge(&round.judge)?;
    let answers = match round.step {
        Some(step) => judge.ask(kept(step), &questions)?,
        None => judge
            .forget(&Vec::from_iter(&questions))
            .map(|()| Vec::new())?,
    };
    Ok(serde_json::to_vec(&answers).map_err(io::Error::from)?)
}

/// A step's name is one of a few in the program, and progress reports want it for good.
fn kept(step: String) -> &'static str {
    static STEPS: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut steps = lock(&STEPS);
    let step = steps
        .get(step.as_str())
        .copied()
        .unwrap_or_else(|| step.leak());
    steps.insert(step);
    step
}
