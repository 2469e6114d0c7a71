//! One field of an answer, as a task declares it.

use serde::{Deserialize, Serialize};

/// An entry of `schema` in a `task.toml`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Field {
    /// Keys from the part down, joined by dots.
    pub(super) path: String,
    #[serde(rename = "type")]
    pub(super) value_type: Type,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) list: Option<Order>,
    /// Its key must be written, if only with `null`, wherever its object is not empty.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) required: bool,
    /// Whether it copies words from the query.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) quotes: bool,
    /// The codes that are allowed. Empty allows any.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) values: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) format: Option<String>,
    /// Other spellings of its last key.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) aliases: Vec<String>,
    /// The paths of fields that may not be filled together with it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) excludes: Vec<String>,
    /// Whether `false` with nothing else in its object is the same as nothing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) false_is_empty: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) example: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) help: String,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Type {
    /// A string whose case does not matter.
    Text,
    /// A string whose case does.
    Code,
    Number,
    Integer,
    Boolean,
    Date,
    Time,
    /// Anything, compared as a whole.
    Json,
    /// Holds the fields whose paths start with its own.
    Object,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Order {
    Ordered,
    Unordered,
}
