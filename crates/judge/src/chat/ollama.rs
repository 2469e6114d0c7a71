//! Ollama's own API. Left alone, Ollama cuts a long prompt and says nothing.

use std::sync::OnceLock;

use goldboard_scoring::JudgeError;
use goldboard_scoring::judging::{Answer, Role};
use serde_json::{Value, json};

use crate::chat::endpoint::Caller;
use crate::chat::{Protocol, Request, Structure, TOO_LONG};

pub(crate) struct Ollama {
    structure: Structure,
    context: u32,
    thinks: bool,
    /// `context`, or the model's own if that is shorter.
    usable_context: OnceLock<u64>,
    /// Whether the server was seen to refuse a prompt that is too long.
    refuses_overflow: OnceLock<bool>,
}

impl Ollama {
    pub fn new(structure: Structure, context: u32, thinks: bool) -> Self {
        Self {
            structure,
            context,
            thinks,
            usable_context: OnceLock::new(),
            refuses_overflow: OnceLock::new(),
        }
    }

    fn body(&self, request: &Request<'_>) -> Value {
        json!({
            "model": request.model,
            "messages": request.chat.messages,
            "stream": false,
            "truncate": false,
            "shift": false,
            "think": self.thinks,
            "options": {
                "num_ctx": self.context,
                "num_predict": request.max_tokens,
                "temperature": request.temperature(),
                "seed": request.seed(),
            },
        })
    }

    fn usable_context(
        &self,
        request: &Request<'_>,
        caller: &Caller<'_>,
    ) -> Result<u64, JudgeError> {
        if let Some(&known) = self.usable_context.get() {
            return Ok(known);
        }
        let shown = match request.shown {
            Some(shown) => shown.clone(),
            None => caller.call("api/show", Some(&json!({ "model": request.model })))??,
        };
        let mut facts = shown["model_info"].as_object().into_iter().flatten();
        let trained = facts.find(|(name, _)| name.ends_with(".context_length"));
        let trained = trained
            .and_then(|(_, tokens)| tokens.as_u64())
            .unwrap_or(u64::MAX);
        Ok(*self
            .usable_context
            .get_or_init(|| trained.min(self.context.into())))
    }

    /// Older servers ignore `truncate`. One prompt that cannot fit shows which kind this is.
    fn refuses_overflow(
        &self,
        request: &Request<'_>,
        context: u64,
        caller: &Caller<'_>,
    ) -> Result<bool, JudgeError> {
        if let Some(&known) = self.refuses_overflow.get() {
            return Ok(known);
        }
        let mut body = self.body(request);
        body["messages"] = json!([Role::User.says("a 1 ".repeat(context as usize))]);
        body["options"]["num_predict"] = json!(1);
        let refuses = match caller.call("api/chat", Some(&body))? {
            Err(refusal) if !refusal.is_overflow() => return Err(refusal.into()),
            reply => reply.is_err(),
        };
        Ok(*self.refuses_overflow.get_or_init(|| refuses))
    }
}

impl Protocol for Ollama {
    fn details(&self) -> String {
        format!(
            "ollama {:?} context={} thinks={}",
            self.structure, self.context, self.thinks
        )
    }

    fn reply(&self, request: &Request<'_>, caller: &Caller<'_>) -> Result<Answer, JudgeError> {
        let context = self.usable_context(request, caller)?;
        let surely_fits = request.most_prompt_tokens() + u64::from(request.max_tokens) <= context;
        if !surely_fits && !self.refuses_overflow(request, context, caller)? {
            return Err(JudgeError::Unusable(
                "this Ollama cuts long prompts without saying so. Update it, or raise the judge's context".to_owned(),
            ));
        }
        let mut body = self.body(request);
        if let Some(top_p) = request.top_p() {
            body["options"]["top_p"] = json!(top_p);
        }
        match (&request.chat.schema, self.structure) {
            (Some(schema), Structure::Schema) => body["format"] = schema.clone(),
            (Some(_), Structure::Json) => body["format"] = json!("json"),
            _ => {}
        }
        let reply = match caller.call("api/chat", Some(&body))? {
            Err(refusal) if refusal.is_overflow() => {
                return Ok(Answer::Declined(TOO_LONG.to_owned()));
            }
            reply => reply?,
        };
        let content = reply["message"]["content"].as_str().ok_or_else(|| {
            JudgeError::Unusable(
                "its reply is not that of Ollama. Check its kind and url".to_owned(),
            )
        })?;
        Ok(match reply["done_reason"].as_str() {
            Some("stop") => Answer::Reply(content.to_owned()),
            _ => Answer::CutOff(content.to_owned()),
        })
    }
}
