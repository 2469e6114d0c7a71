//! Chat models behind HTTP.

mod endpoint;
mod ollama;
mod openai;

use std::thread;

use endpoint::Caller;
pub(super) use endpoint::{Crowding, Endpoint, Key};
use goldboard_scoring::judging::{Answer, Chat, Identity, Judge, JudgeKind, Listener, Question};
use goldboard_scoring::{JudgeError, printable};
pub(super) use ollama::Ollama;
pub(super) use openai::OpenAi;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::queue::Queue;

const TOO_LONG: &str = "The texts are too long for the judge's context, and are never cut to fit.";

pub(super) struct ChatJudge {
    identity: Identity,
    max_tokens: u32,
    protocol: Box<dyn Protocol>,
    endpoint: Endpoint,
    /// The path of Ollama's `show`, if the model is in an Ollama and is said to be on this machine.
    show_path: Option<&'static str>,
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

    /// Whether the model's thoughts count towards the limit on its reply.
    fn thinks(&self) -> bool;

    fn reply(&self, request: &Request<'_>, caller: &Caller<'_>) -> Result<Answer, JudgeError>;
}

pub(super) struct Request<'a> {
    model: &'a str,
    chat: &'a Chat,
    max_tokens: u32,
    /// What Ollama says of the model, if it has been asked.
    shown: Option<&'a Value>,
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
            show_path: None,
        }
    }

    /// Makes it ask Ollama where the model runs before it sends any text.
    pub fn kept_local(self, show_path: Option<&'static str>) -> Self {
        Self { show_path, ..self }
    }

    fn show(&self, caller: &Caller<'_>) -> Result<Option<Value>, JudgeError> {
        let body = json!({ "model": self.identity.model });
        let call = |path| Ok(caller.call(path, Some(&body))??);
        self.show_path.map(call).transpose()
    }

    /// Why the model is refused, if Ollama only relays it, as it does one made `FROM` a cloud model.
    fn relay(&self, shown: &Value) -> Option<JudgeError> {
        let host = shown["remote_host"]
            .as_str()
            .filter(|host| !host.is_empty())?;
        Some(JudgeError::Unusable(printable(&format!(
            "Ollama passes the prompts for {} on to {host}, so hidden text would leave this machine. \
         To allow that, set leaves_machine = true for it in the file that --judges names",
            self.identity.model
        ))))
    }

    /// The same after one quick attempt. A server that is down is asked again before any text goes to it.
    pub fn known_relay(&self) -> Option<JudgeError> {
        self.relay(&self.show(&self.endpoint.hasty_caller().ok()?).ok()??)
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
        let shown = self.show(&caller)?;
        if let Some(refusal) = shown.as_ref().and_then(|shown| self.relay(shown)) {
            return Err(refusal);
        }
        let answer = |position: usize| {
            let Question::Chat(chat) = questions[position] else {
                return Err(JudgeError::Unusable(
                    "a chat model gives no probabilities".to_owned(),
                ));
            };
            let request = Request {
                model: &self.identity.model,
                chat,
                max_tokens: match chat.most_tokens {
                    Some(asked) if self.protocol.thinks() => asked.max(self.max_tokens),
                    asked => asked.unwrap_or(self.max_tokens),
                },
                shown: shown.as_ref(),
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
