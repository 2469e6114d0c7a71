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
}

impl Recording {
    pub fn merge(&mut self, other: Recording) {
        self.judges.extend(other.judges);
        self.answers.extend(other.answers);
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
