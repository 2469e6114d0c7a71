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
    model: OnceLock<Model>,
    /// Whether the server was seen to refuse a prompt that is too long.
    refuses_overflow: OnceLock<bool>,
}

/// What Ollama says of the model.
#[derive(Clone, Copy)]
struct Model {
    /// The judge's `context`, or the model's own if that is shorter.
    context: u64,
    /// gpt-oss thinks at some level whatever it is told. Told not to, it returns no structured reply.
    always_thinks: bool,
}

impl Ollama {
    pub fn new(structure: Structure, context: u32, thinks: bool) -> Self {
        Self {
            structure,
            context,
            thinks,
            model: OnceLock::new(),
            refuses_overflow: OnceLock::new(),
        }
    }

    fn body(&self, request: &Request<'_>, model: Model) -> Value {
        let think = match model.always_thinks && !self.thinks {
            true => json!("low"),
            false => json!(self.thinks),
        };
        json!({
            "model": request.model,
            "messages": request.chat.messages,
            "stream": false,
            "truncate": false,
            "shift": false,
            "think": think,
            "options": {
                "num_ctx": self.context,
                "num_predict": request.max_tokens,
                "temperature": request.temperature(),
                "seed": request.seed(),
            },
        })
    }

    fn model(&self, request: &Request<'_>, caller: &Caller<'_>) -> Result<Model, JudgeError> {
        if let Some(&known) = self.model.get() {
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
        let families = [
            &shown["details"]["family"],
            &shown["model_info"]["general.architecture"],
        ];
        let mut names = families
            .into_iter()
            .filter_map(Value::as_str)
            .chain([request.model]);
        let model = Model {
            context: trained.min(self.context.into()),
            always_thinks: names.any(|name| name.replace('-', "").starts_with("gptoss")),
        };
        Ok(*self.model.get_or_init(|| model))
    }

    /// Older servers ignore `truncate`. One prompt that cannot fit shows which kind this is.
    fn refuses_overflow(
        &self,
        request: &Request<'_>,
        model: Model,
        caller: &Caller<'_>,
    ) -> Result<bool, JudgeError> {
        if let Some(&known) = self.refuses_overflow.get() {
            return Ok(known);
        }
        let mut body = self.body(request, model);
        body["messages"] = json!([Role::User.says("a 1 ".repeat(model.context as usize))]);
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

    fn thinks(&self) -> bool {
        self.thinks
    }

    fn reply(&self, request: &Request<'_>, caller: &Caller<'_>) -> Result<Answer, JudgeError> {
        let model = self.model(request, caller)?;
        let surely_fits =
            request.most_prompt_tokens() + u64::from(request.max_tokens) <= model.context;
        if !surely_fits && !self.refuses_overflow(request, model, caller)? {
            return Err(JudgeError::Unusable(
                "this Ollama cuts long prompts without saying so. Update it, or raise the judge's context".to_owned(),
            ));
        }
        let mut body = self.body(request, model);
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
