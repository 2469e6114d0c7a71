//! OpenAI's chat completions, as Azure and many other servers offer them too.

use goldboard_scoring::JudgeError;
use goldboard_scoring::judging::Answer;
use serde_json::{Value, json};

use crate::chat::endpoint::Caller;
use crate::chat::{Protocol, Request, Structure, TOO_LONG};

const FILTERED: &str = "The provider's content filter withheld the judgement.";
/// The codes of a prompt that is blocked. OpenAI gives the last for some texts on biology.
const FILTERS: [&str; 3] = [
    "content_filter",
    "content_policy_violation",
    "invalid_prompt",
];
/// From the refusal that comes when a reasoning model has spent its tokens on thinking.
const OUT_OF_TOKENS: &str = "Could not finish the message because max_tokens";
/// Servers' words for a reply that the model itself ended.
const ENDINGS: [&str; 5] = ["stop", "eos", "eos_token", "stop_sequence", "end_turn"];
/// A prompt that overflows is tried again with half the room for the reply, down to this.
const LEAST_REPLY_TOKENS: u32 = 500;
/// What any Ollama gives a model at least.
const LEAST_OLLAMA_CONTEXT: u64 = 2048;

pub(crate) struct OpenAi {
    /// From the endpoint's address.
    pub path: String,
    /// What the server calls the model.
    pub deployment: String,
    pub structure: Structure,
    /// Such models refuse `max_tokens` and `temperature`.
    pub is_reasoning: bool,
}

impl OpenAi {
    fn body(&self, request: &Request<'_>, max_tokens: u32) -> Value {
        let mut body = json!({
            "model": self.deployment,
            "messages": request.chat.messages,
            "seed": request.seed(),
        });
        if self.is_reasoning {
            body["max_completion_tokens"] = json!(max_tokens);
        } else {
            body["max_tokens"] = json!(max_tokens);
            body["temperature"] = json!(request.temperature());
            if let Some(top_p) = request.top_p() {
                body["top_p"] = json!(top_p);
            }
        }
        match (&request.chat.schema, self.structure) {
            (Some(schema), Structure::Schema) => {
                let schema =
                    json!({"name": "reply", "strict": true, "schema": without_lengths(schema)});
                body["response_format"] = json!({"type": "json_schema", "json_schema": schema});
            }
            (Some(_), Structure::Json) => body["response_format"] = json!({"type": "json_object"}),
            _ => {}
        }
        body
    }
}

impl Protocol for OpenAi {
    fn details(&self) -> String {
        format!(
            "openai {:?} reasoning={}",
            self.structure, self.is_reasoning
        )
    }

    fn thinks(&self) -> bool {
        self.is_reasoning
    }

    fn reply(&self, request: &Request<'_>, caller: &Caller<'_>) -> Result<Answer, JudgeError> {
        let mut max_tokens = request.max_tokens;
        let reply = loop {
            match caller.call(&self.path, Some(&self.body(request, max_tokens)))? {
                Err(refusal) if FILTERS.iter().any(|code| refusal.has_code(code)) => {
                    return Ok(Answer::Declined(FILTERED.to_owned()));
                }
                Err(refusal) if refusal.message.contains(OUT_OF_TOKENS) => {
                    return Ok(Answer::CutOff(String::new()));
                }
                Err(refusal) if refusal.is_overflow() => max_tokens /= 2,
                reply => break reply?,
            }
            if max_tokens < LEAST_REPLY_TOKENS {
                return Ok(Answer::Declined(TOO_LONG.to_owned()));
            }
        };
        if reply["system_fingerprint"] == "fp_ollama"
            && !ollama_read_it_all(request, &reply, caller)?
        {
            return Err(JudgeError::Unusable(
                "this is Ollama, which may have cut the prompt. Give the judge kind = \"ollama\", and a url without /v1".to_owned(),
            ));
        }
        let choice = &reply["choices"][0];
        if !choice.is_object() {
            return Err(JudgeError::Unusable(
                "its reply is no chat completion. Check its kind and url".to_owned(),
            ));
        }
        let content = choice["message"]["content"]
            .as_str()
            .unwrap_or_default()
            .to_owned();
        let is_refused = choice["message"]["refusal"]
            .as_str()
            .is_some_and(|words| !words.is_empty());
        Ok(match choice["finish_reason"].as_str() {
            _ if is_refused => Answer::Declined("The model refused to judge this text.".to_owned()),
            Some("content_filter") => Answer::Declined(FILTERED.to_owned()),
            Some(reason) if ENDINGS.contains(&reason) => Answer::Reply(content),
            _ => Answer::CutOff(content),
        })
    }
}

/// Through this protocol Ollama cannot be told not to cut. It drops earlier turns, and then keeps
/// at least half a context's worth of the rest.
fn ollama_read_it_all(
    request: &Request<'_>,
    reply: &Value,
    caller: &Caller<'_>,
) -> Result<bool, JudgeError> {
    let used = |kind: &str| reply["usage"][kind].as_u64().unwrap_or(u64::MAX / 4);
    let is_safe = |context: u64| {
        let has_earlier_turns = request.chat.messages.len() > 2;
        request.most_prompt_tokens() + used("completion_tokens") <= context
            || !has_earlier_turns && used("total_tokens") < context * 2 / 5
    };
    if is_safe(LEAST_OLLAMA_CONTEXT) {
        return Ok(true);
    }
    let loaded = caller.call("../api/ps", None)?.unwrap_or_default();
    let contexts = loaded["models"].as_array().into_iter().flatten();
    let least = contexts
        .filter_map(|model| model["context_length"].as_u64())
        .min();
    Ok(least.is_some_and(is_safe))
}

/// Strict schemas refuse limits on length in all but the latest versions.
fn without_lengths(schema: &Value) -> Value {
    let Value::Object(entries) = schema else {
        return schema.clone();
    };
    let kept = entries
        .iter()
        .filter(|(key, _)| !["maxLength", "maxItems"].contains(&key.as_str()));
    kept.map(|(key, value)| (key.clone(), without_lengths(value)))
        .collect()
}
