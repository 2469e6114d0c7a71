//! The original's prompt files: chat messages with a place for the request.

use serde::Deserialize;
use serde_json::Value;

use crate::judging::{Chat, Message, Role, prompt_json};
use crate::kinds::doclens::prompts::MAX_CLAIMS;

const PREMISE: &str = "__TEXT__";
const HYPOTHESIS: &str = "__CLAIM__";

/// It has at least one message.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Vec<Written>")]
pub struct PromptFile(Vec<Message>);

#[derive(Deserialize)]
struct Written {
    role: String,
    #[serde(default)]
    name: String,
    #[serde(default)]
    content: Value,
}

impl TryFrom<Vec<Written>> for PromptFile {
    type Error = String;

    /// Demonstrations become real turns, since servers may merge named system messages.
    fn try_from(written: Vec<Written>) -> Result<Self, String> {
        let message = |message: Written| {
            let role = match (message.role.as_str(), message.name.as_str()) {
                ("user", _) | ("system", "example_user") => Role::User,
                ("assistant", _) | ("system", "example_assistant") => Role::Assistant,
                ("system", _) => Role::System,
                (other, _) => {
                    return Err(format!(
                        "a role is system, user or assistant, and not {other:?}"
                    ));
                }
            };
            Ok(role.says(match message.content {
                Value::String(text) => text,
                Value::Null => String::new(),
                other => prompt_json(&other),
            }))
        };
        if written.is_empty() {
            return Err("it has no messages".to_owned());
        }
        let messages: Result<_, _> = written.into_iter().map(message).collect();
        messages.map(Self)
    }
}

impl PromptFile {
    /// Whether it is of the Mistral kind, which takes one claim and is answered in lines.
    pub fn is_line_based(&self) -> bool {
        self.last().contains(HYPOTHESIS)
    }

    /// With `request` as the last message.
    pub fn asking(&self, request: String) -> Chat {
        let mut messages = self.0.clone();
        messages.pop();
        messages.push(Role::User.says(request));
        Chat {
            messages,
            ..Chat::default()
        }
    }

    /// A line-based prompt, filled in one pass so that a text cannot bring its own placeholder.
    pub fn filled(&self, premise: &str, hypothesis: &str) -> Chat {
        let pieces = self.last().split(HYPOTHESIS);
        let pieces: Vec<_> = pieces
            .map(|piece| piece.replace(PREMISE, premise))
            .collect();
        self.asking(pieces.join(hypothesis))
    }

    /// With the limits on the number of claims written into the instruction.
    pub fn with_claim_limits(mut self) -> Self {
        let instruction = &mut self.0[0].content;
        for (name, limit) in [("MIN_CLAIM", 1), ("MAX_CLAIM", MAX_CLAIMS)] {
            *instruction = instruction
                .replace(&format!("__{name}__"), name)
                .replace(name, &limit.to_string());
        }
        self
    }

    /// With no more than its first `shots` demonstrations.
    pub fn with_shots(mut self, shots: usize) -> Self {
        let last = self.0.len() - 1;
        self.0
            .drain(shots.saturating_mul(2).saturating_add(1).min(last)..last);
        self
    }

    fn last(&self) -> &str {
        self.0.last().map_or("", |message| &message.content)
    }
}

/// The verdict and explanation of a line-based reply. Its first verdict decides.
pub fn line_verdict(reply: &str) -> Option<(bool, &str)> {
    let verdict = reply.lines().find_map(|line| {
        let says = |words| line.contains(words);
        (says("prediction: 1") || says("prediction: 0")).then(|| says("prediction: 1"))
    })?;
    let explained = reply
        .lines()
        .find_map(|line| line.split_once("explanation: "));
    Some((verdict, explained.map_or("", |(_, words)| words)))
}

/// The citations that a line-based reply names by their places in `cited`.
pub fn line_provenance(reply: &str, cited: &[u32]) -> Option<Vec<u32>> {
    let lines = reply.lines().filter(|line| line.contains("provenance: "));
    let mut named = lines.map(|line| -> Vec<u32> {
        line.split(|c: char| !c.is_ascii_digit())
            .filter_map(|digits| cited.get(digits.parse::<usize>().ok()?).copied())
            .collect()
    });
    named.find(|numbers| !numbers.is_empty())
}

/// The claims of a reply written as `Claim 1: ... Claim 2: ...`.
pub fn numbered_claims(reply: &str) -> Vec<String> {
    let reply = reply.replace('\n', "");
    let mut claims: Vec<String> = Vec::new();
    for (position, piece) in reply.split("Claim ").enumerate() {
        let after_number = piece.trim_start_matches(|c: char| c.is_ascii_digit());
        match (after_number.strip_prefix(": "), claims.last_mut()) {
            (Some(claim), _) if position > 0 && after_number != piece => claims.push(claim.into()),
            (_, Some(last)) => last.extend(["Claim ", piece]),
            (_, None) => {}
        }
    }
    claims
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn prompt(messages: Value) -> PromptFile {
        serde_json::from_value(messages).unwrap()
    }

    #[test]
    fn demonstrations_become_turns() {
        let file = prompt(json!([
            {"role": "system", "content": "From __MIN_CLAIM__ to MAX_CLAIM."},
            {"role": "system", "name": "example_user", "content": {"b": 1, "a": ["é"]}},
            {"role": "system", "name": "example_assistant", "content": "x"},
            {"role": "system", "name": "example_user", "content": "y"},
            {"role": "system", "name": "example_assistant", "content": "z"},
            {"role": "user", "content": ""},
        ]));
        let chat = file.with_claim_limits().with_shots(1).asking("text".into());
        let expected = [
            Role::System.says("From 1 to 30."),
            Role::User.says(r#"{"b": 1, "a": ["\u00e9"]}"#),
            Role::Assistant.says("x"),
            Role::User.says("text"),
        ];
        assert_eq!(chat.messages, expected);
    }

    #[test]
    fn a_text_cannot_bring_a_placeholder() {
        let file = prompt(json!([{"role": "user", "content": "__TEXT__ / __CLAIM__"}]));
        let chat = file.filled("a __CLAIM__", "b __TEXT__");
        assert_eq!(chat.messages, [Role::User.says("a __CLAIM__ / b __TEXT__")]);
    }

    #[test]
    fn line_based_replies_are_read() {
        let reply =
            "explanation: so\nprediction: 0\nprediction: 1\nprovenance: 7\nprovenance: [1], 0";
        assert_eq!(line_verdict(reply), Some((false, "so")));
        assert_eq!(line_provenance(reply, &[4, 9]), Some(vec![9, 4]));
        assert_eq!(line_verdict("Prediction: 1"), None);
        assert_eq!(
            numbered_claims("Sure.\nClaim 1: A Claim form. \nClaim 12: B\nC"),
            ["A Claim form. ", "BC"]
        );
    }
}
