//! Chat models behind HTTP.

mod endpoint;
mod ollama;
mod openai;

use std::thread;

use serde::Deserialize;

pub(super) use endpoint::{Endpoint, Key};
pub(super) use ollama::Ollama;
pub(super) use openai::OpenAi;

use super::queue::Queue;
use crate::scoring::JudgeError;
use crate::scoring::judging::{Answer, Chat, Identity, Judge, JudgeKind, Listener, Question};
use endpoint::Caller;

const TOO_LONG: &str = "The texts are too long for the judge's context, and are never cut to fit.";

pub(super) struct ChatJudge {
    identity: Identity,
    max_tokens: u32,
    protocol: Box<dyn Protocol>,
    endpoint: Endpoint,
}

/// How much of a reply's form the server is asked to enforce.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Structure {
    #[default]
    Schema,
    Json,
    None,
}

pub(super) trait Protocol: Send + Sync {
    /// The options that replies depend on. Signatures and cache keys are made from it.
    fn details(&self) -> String;

    fn reply(&self, request: &Request<'_>, caller: &Caller<'_>) -> Result<Answer, JudgeError>;
}

pub(super) struct Request<'a> {
    model: &'a str,
    chat: &'a Chat,
    max_tokens: u32,
}

impl Request<'_> {
    fn temperature(&self) -> f64 {
        let usual = if self.chat.attempt == 0 { 0.0 } else { 0.7 };
        self.chat.sampling.map_or(usual, |it| it.temperature)
    }

    fn top_p(&self) -> Option<f64> {
        self.chat.sampling?.top_p
    }

    fn seed(&self) -> u32 {
        self.chat.sampling.map_or(1, |it| it.seed) + self.chat.attempt
    }

    /// No tokenizer makes more tokens of the prompt than this: a token holds at least a byte.
    fn most_prompt_tokens(&self) -> u64 {
        const TEMPLATE: usize = 256;
        const FOR_EACH_MESSAGE: usize = 16;
        let messages = self.chat.messages.iter();
        let bytes: usize = messages
            .map(|message| message.content.len() + FOR_EACH_MESSAGE)
            .sum();
        (TEMPLATE + bytes) as u64
    }
}

impl ChatJudge {
    pub fn new(
        model: String,
        revision: &str,
        max_tokens: u32,
        protocol: Box<dyn Protocol>,
        endpoint: Endpoint,
    ) -> Self {
        let details = format!(
            "revision={revision} max_tokens={max_tokens} {}",
            protocol.details()
        );
        Self {
            identity: Identity {
                kind: JudgeKind::Chat,
                model,
                details,
            },
            max_tokens,
            protocol,
            endpoint,
        }
    }
}

impl Judge for ChatJudge {
    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn answer(&self, questions: &[&Question], listener: &dyn Listener) -> Result<(), JudgeError> {
        let queue = Queue::new(questions.len());
        let carry_on = || match queue.has_failed() {
            true => Err(JudgeError::Cancelled),
            false => listener.carry_on(),
        };
        let caller = self.endpoint.caller(&carry_on)?;
        let answer = |position: usize| {
            let Question::Chat(chat) = questions[position] else {
                return Err(JudgeError::Unusable(
                    "a chat model gives no probabilities".to_owned(),
                ));
            };
            let request = Request {
                model: &self.identity.model,
                chat,
                max_tokens: chat.most_tokens.unwrap_or(self.max_tokens),
            };
            listener.answered(position, self.protocol.reply(&request, &caller)?)
        };
        thread::scope(|scope| {
            for _ in 0..self.endpoint.concurrency.min(questions.len()) {
                scope.spawn(|| queue.drain(answer));
            }
        });
        queue.finish()
    }
}
