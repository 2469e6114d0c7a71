//! The answers behind a set of scores, from which those follow again without a model.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::judging::{Answer, Identity, Judge, JudgeError, JudgeSource, Listener, Question};
use crate::problems::wording::quoted;

/// It can quote hidden text, but holds no address and no key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    /// By the names that tasks give them.
    pub(crate) judges: BTreeMap<String, Identity>,
    /// By cache key.
    pub(crate) answers: BTreeMap<String, Answer>,
    /// By run, where one got another answer. A question that failed in one run is put again in the next.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    apart: BTreeMap<String, BTreeMap<String, Answer>>,
}

impl Recording {
    pub fn merge(&mut self, other: Recording) {
        self.judges.extend(other.judges);
        self.answers.extend(other.answers);
    }

    /// Adds the answers that one of several runs got.
    pub fn add_run(&mut self, run: &str, own: Recording) {
        self.judges.extend(own.judges);
        for (key, answer) in own.answers {
            if *self
                .answers
                .entry(key.clone())
                .or_insert_with(|| answer.clone())
                != answer
            {
                self.apart
                    .entry(run.to_owned())
                    .or_default()
                    .insert(key, answer);
            }
        }
    }

    /// With the answers that a run got, if those differ from the others'.
    pub fn of_run(&self, run: &str) -> Option<Self> {
        let apart = self.apart.get(run)?.clone();
        let mut own = self.clone();
        own.answers.extend(apart);
        Some(own)
    }

    /// Replaces each judge for which `successor` gives another, by its name and identity.
    #[doc(hidden)]
    pub fn renew(&mut self, successor: impl Fn(&str, &Identity) -> Option<Identity>) {
        for (name, identity) in &mut self.judges {
            *identity = successor(name, identity).unwrap_or_else(|| identity.clone());
        }
    }
}

/// Judges whose answers must all be in the cache.
pub(crate) struct Recorded(pub BTreeMap<String, Identity>);

struct Absent(Identity);

impl JudgeSource for Recorded {
    fn named(&self, name: &str) -> Result<Arc<dyn Judge>, JudgeError> {
        let identity = self.0.get(name).ok_or_else(|| {
            JudgeError::Unusable(format!("no verdicts of {} were recorded", quoted(name)))
        })?;
        Ok(Arc::new(Absent(identity.clone())))
    }
}

impl Judge for Absent {
    fn identity(&self) -> &Identity {
        &self.0
    }

    fn answer(&self, questions: &[&Question], _: &dyn Listener) -> Result<(), JudgeError> {
        Err(JudgeError::Unusable(format!(
            "the recorded verdicts lack {} that this run needs",
            questions.len()
        )))
    }
}
