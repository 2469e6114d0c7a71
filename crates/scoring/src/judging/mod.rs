//! What scoring asks of a model, without knowing where the model runs.
//!
//! A task's settings name its judges. A [`Judging`] finds them by name, and puts a cache, a budget
//! and a progress report between them and the task.

mod asker;
mod assessment;
mod cache;
mod error;
mod recording;
mod replies;
pub mod scripted;
mod session;
mod verdicts;

use std::sync::Arc;

pub use asker::{Asker, Unresolved};
pub use assessment::{Annotation, Assessment, Fault, OutputVerdicts, Span, Texts};
pub(crate) use assessment::{evaluation, one_line, written};
pub use cache::{MemoryCache, VerdictCache};
pub use error::{JudgeError, TooManyUnresolved};
pub use recording::Recording;
pub(crate) use replies::{json_in, prompt_json};
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use session::{Judging, Progress};
use sha2::{Digest, Sha256};
pub use verdicts::{
    ClaimVerdict, Count, ExampleVerdicts, Judgement, ReferenceClaims, SUPPORTED_FROM,
    SectionVerdicts, SentenceVerdict, Verdict, Verdicts,
};
pub(crate) use verdicts::{count, counts, supported};

/// The name of the judge that is there without any configuration.
pub const DEFAULT_JUDGE: &str = "embedded";

/// A model that answers questions.
pub trait Judge: Send + Sync {
    /// Known without loading or calling the model.
    fn identity(&self) -> &Identity;

    /// Tells `listener` the answer to every question, in any order, and stops at its first error.
    fn answer(&self, questions: &[&Question], listener: &dyn Listener) -> Result<(), JudgeError>;

    /// For a judge with a cache of its own: its answers to these could not be read.
    fn forget(&self, _questions: &[&Question]) -> Result<(), JudgeError> {
        Ok(())
    }
}

/// The judges that a task can name.
pub trait JudgeSource: Send + Sync {
    fn named(&self, name: &str) -> Result<Arc<dyn Judge>, JudgeError>;
}

/// Takes answers as they come, so that none is lost if the rest fail.
pub trait Listener: Sync {
    fn answered(&self, position: usize, answer: Answer) -> Result<(), JudgeError>;

    /// An error once the work should stop.
    fn carry_on(&self) -> Result<(), JudgeError>;
}

/// The measure of a judged task that is the share of judgements with no verdict.
pub const UNRESOLVED: &str = "unresolved";

/// Everything about a judge that its answers depend on. It holds no address and no key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    pub kind: JudgeKind,
    pub model: String,
    /// Its revision and options.
    pub details: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum JudgeKind {
    /// Answers [`Question::Entails`].
    Entailment,
    /// Answers [`Question::Chat`].
    Chat,
}

impl Identity {
    /// Its part of a signature.
    pub fn signature(&self) -> String {
        let digest = Sha256::digest(&self.details);
        let model = self.model.replace('|', "_");
        format!("{model}@{}", hex::encode(&digest[..3]))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Question {
    Entails { premise: Arc<str>, claim: String },
    Chat(Chat),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Chat {
    pub messages: Vec<Message>,
    /// A JSON Schema for the reply, where the model's server can enforce one.
    pub schema: Option<Value>,
    /// Replaces the judge's own limit on the length of a reply, but leaves a model room to think.
    pub most_tokens: Option<u32>,
    /// From 0. The first is decoded greedily; later ones sample, or they would only repeat it.
    pub attempt: u32,
    /// Replaces that rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sampling: Option<Sampling>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sampling {
    pub temperature: f64,
    pub top_p: Option<f64>,
    /// That of the first attempt.
    pub seed: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub role: Role,
    pub content: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    System,
    User,
    Assistant,
}

impl Role {
    pub fn says(self, content: impl Into<String>) -> Message {
        Message {
            role: self,
            content: content.into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    Entailment {
        probability: f64,
        /// The sentences of the premise that bear most on the claim.
        evidence: Vec<String>,
    },
    /// The whole of what a chat model said.
    Reply(String),
    /// The start of a reply that reached the limit on its length.
    CutOff(String),
    /// Why the question has no answer. It is not put again in the same run.
    Declined(String),
}

impl Answer {
    /// A failure may be the server's and pass, so no cache keeps one.
    fn is_failure(&self) -> bool {
        matches!(self, Self::CutOff(_) | Self::Declined(_))
    }
}
