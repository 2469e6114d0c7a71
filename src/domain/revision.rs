//! The state that a change was made from, so that it cannot overwrite one that its sender never saw.

use std::fmt;

use serde::Serialize;
use serde_json::{Map, Value};

use super::check::{FieldError, title_from};
use super::commitment::sha256_hex;

const MAX_QUOTED_CHARS: usize = 600;

/// A short hash of each value of something that can be changed. Send it back as `If-Match`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, utoipa::ToSchema)]
#[serde(transparent)]
pub struct Revision(pub String);

impl Revision {
    /// `state` must serialise as an object.
    pub fn of(state: &impl Serialize) -> Self {
        let values = values_of(state).into_iter();
        Self::joined(values.map(|(key, value)| format!("{key}.{}", value_digest(&value))))
    }

    /// For a view that several forms change different parts of.
    pub fn and(self, state: &impl Serialize) -> Self {
        Self::joined([self.0, Self::of(state).0].into_iter())
    }

    /// For a form that changes only this key.
    pub fn only(&self, key: &str) -> Self {
        Self::joined(
            self.parts()
                .filter(|(own, _)| *own == key)
                .map(|(key, hash)| format!("{key}.{hash}")),
        )
    }

    /// For a form that leaves this key alone.
    pub fn without(&self, key: &str) -> Self {
        Self::joined(
            self.parts()
                .filter(|(own, _)| *own != key)
                .map(|(key, hash)| format!("{key}.{hash}")),
        )
    }

    /// What `state` has now under each key that has changed. Keys that only one of the two has
    /// are another form's business, but a revision with none in common is of something else.
    pub fn changes_in(&self, state: &impl Serialize) -> Vec<FieldError> {
        let values = values_of(state);
        let is_foreign = self.parts().all(|(key, _)| !values.contains_key(key));
        let has_changed = |(key, value): &(String, Value)| {
            is_foreign
                || self
                    .parts()
                    .any(|(own, hash)| own == key && hash != value_digest(value))
        };
        let changed = values.into_iter().filter(has_changed);
        let describe = |(field, value): (String, Value)| FieldError {
            message: format!(
                "{} is now {}",
                title_from(&field.replace('_', " ")),
                in_words(&value)
            ),
            field,
        };
        changed.map(describe).collect()
    }

    fn parts(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.split('~').filter_map(|part| part.split_once('.'))
    }

    fn joined(parts: impl Iterator<Item = String>) -> Self {
        Self(Vec::from_iter(parts).join("~"))
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Long enough to tell two values of one field apart.
pub fn digest(text: &str) -> String {
    sha256_hex(text)[..10].to_owned()
}

/// A form trims a text and changes its line ends, which is no change to the person who saves it.
pub fn value_digest(value: &Value) -> String {
    match value {
        Value::String(text) => digest(&text.trim().replace("\r\n", "\n")),
        other => digest(&other.to_string()),
    }
}

fn values_of(state: &impl Serialize) -> Map<String, Value> {
    serde_json::to_value(state)
        .and_then(serde_json::from_value)
        .unwrap_or_default()
}

fn in_words(value: &Value) -> String {
    let list = |items: Vec<String>| {
        if items.is_empty() {
            "empty".to_owned()
        } else {
            items.join(", ")
        }
    };
    match value {
        Value::Null => "not set".to_owned(),
        Value::Bool(true) => "on".to_owned(),
        Value::Bool(false) => "off".to_owned(),
        Value::Number(number) => number.to_string(),
        Value::String(text) if text.is_empty() => "empty".to_owned(),
        Value::String(text) => match text.char_indices().nth(MAX_QUOTED_CHARS) {
            Some((end, _)) => format!("“{}…”", &text[..end]),
            None => format!("“{text}”"),
        },
        Value::Array(items) => list(items.iter().map(in_words).collect()),
        Value::Object(entries) => {
            let each = entries
                .iter()
                .map(|(key, value)| format!("{key} {}", in_words(value)));
            format!("({})", list(each.collect()))
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn it_names_what_changed_among_the_keys_that_it_covers() {
        let seen = Revision::of(&json!({"rules": "Old", "team_size": 3, "draft": true}));
        let now = json!({"rules": "New", "team_size": null, "draft": true, "other": 1});
        let changes =
            |seen: Revision| Vec::from_iter(seen.changes_in(&now).into_iter().map(|it| it.message));
        assert_eq!(
            changes(seen.clone()),
            ["Rules is now “New”", "Team size is now not set"]
        );
        assert_eq!(changes(seen.without("rules")).len(), 1);
        assert_eq!(changes(seen.only("draft")).len(), 0);
        assert_eq!(changes(Revision("nonsense".into())).len(), 4);
    }
}
