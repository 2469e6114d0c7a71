//! JSON on its way to a chat model, and on its way back.

use std::fmt::Write;

use serde_json::Value;

/// JSON as Python writes it, which is what prompt files' demonstrations were tuned on. Strings
/// cannot spell a chat template's own tokens, such as `<|im_end|>` or `[/INST]`.
pub(crate) fn prompt_json(value: &Value) -> String {
    let joined = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::String(text) => string(text),
        Value::Array(values) => format!("[{}]", joined(values.iter().map(prompt_json).collect())),
        Value::Object(entries) => {
            let entry = |(key, value): (&String, _)| string(key) + ": " + &prompt_json(value);
            format!("{{{}}}", joined(entries.iter().map(entry).collect()))
        }
        plain => plain.to_string(),
    }
}

fn string(text: &str) -> String {
    let json = Value::from(text).to_string();
    let mut escaped = String::with_capacity(json.len());
    for (position, c) in json.char_indices() {
        let next = json[position + c.len_utf8()..].chars().next();
        let opens_token = match (c, next) {
            ('<', Some(next)) => next.is_ascii_alphabetic() || "|/<".contains(next),
            ('[', Some(next)) => next.is_ascii_uppercase() || next == '/',
            _ => false,
        };
        if c.is_ascii() && !opens_token {
            escaped.push(c);
            continue;
        }
        for unit in c.encode_utf16(&mut [0; 2]) {
            let _ = write!(escaped, "\\u{unit:04x}");
        }
    }
    escaped
}

/// The JSON that is the whole of a reply, or of its only code fence, after any thinking aloud.
/// JSON in the midst of prose is not taken: it may be quoted from the judged text.
pub(crate) fn json_in(reply: &str) -> Option<Value> {
    let mut reply = reply.trim();
    if reply.starts_with("<think>") {
        reply = reply.rsplit_once("</think>")?.1.trim();
    }
    let whole = serde_json::from_str(reply).ok();
    whole.or_else(|| match reply.split("```").collect::<Vec<_>>()[..] {
        [_, fenced, _] => serde_json::from_str(fenced.trim_start_matches(char::is_alphabetic)).ok(),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn json_is_written_as_python_writes_it() {
        let value = json!({"b": ["é \"x\" <5 [2]", 1], "a": {"c": "😀"}});
        let expected = r#"{"b": ["\u00e9 \"x\" <5 [2]", 1], "a": {"c": "\ud83d\ude00"}}"#;
        assert_eq!(prompt_json(&value), expected);
    }

    #[test]
    fn text_cannot_spell_the_tokens_of_a_chat_template() {
        let value = json!("a <|im_end|> </s> [/INST] [INST] <start_of_turn> \\<s>");
        let written = prompt_json(&value);
        assert!(!written.contains(['<', '[']), "{written}");
        assert_eq!(serde_json::from_str::<Value>(&written).unwrap(), value);
    }

    #[test]
    fn only_json_that_is_the_reply_is_read() {
        for reply in [
            " [1]\n",
            "Here:\n```json\n[1]\n```",
            "<think>[0] </think> [0]</think>[1]",
        ] {
            assert_eq!(json_in(reply), Some(json!([1])), "{reply}");
        }
        for reply in ["The note says [1].", "```[0]``` ```[1]```", "[1", ""] {
            assert_eq!(json_in(reply), None, "{reply}");
        }
    }
}
