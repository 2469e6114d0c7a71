//! Annotations in words of their own, so that they can be compared between files and written out
//! again.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Span;

/// A type that the measure does not look at is empty.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Statement {
    Mention(Entity),
    Relation(String, [Entity; 2], Option<Novelty>),
    /// A mention with one of its attributes, whatever others it has.
    Attribute(Entity),
    Trigger(Entity),
    /// A role, the event's trigger, and the argument.
    Argument(String, [Entity; 2]),
}

/// A mention, or with no spans a concept. With no id either, its label names something missing.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Entity {
    pub spans: Vec<Span>,
    pub label: String,
    pub ids: Vec<String>,
    /// Sorted names, each with its value. That of a binary attribute is empty.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attributes: Vec<(String, String)>,
    /// How many equal ones come before it, where each of them counts.
    #[serde(default, skip_serializing_if = "is_first")]
    pub copy: u32,
}

fn is_first(copy: &u32) -> bool {
    *copy == 0
}

impl Entity {
    pub fn concept(id: &str) -> Self {
        Self {
            ids: vec![id.to_owned()],
            ..Self::default()
        }
    }

    pub fn missing(name: &str) -> Self {
        Self {
            label: name.to_owned(),
            ..Self::default()
        }
    }
}

/// As in `0-5, 9-12`.
pub(crate) fn offsets(spans: &[Span]) -> String {
    let each = spans
        .iter()
        .map(|span| format!("{}-{}", span.start, span.end));
    each.collect::<Vec<_>>().join(", ")
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = vec![
            self.label.clone(),
            offsets(&self.spans),
            self.ids.join(" + "),
        ];
        parts.extend(self.attributes.iter().map(|(name, value)| match &**value {
            "" => name.clone(),
            value => format!("{name}={value}"),
        }));
        parts.retain(|part| !part.is_empty());
        f.write_str(&parts.join(" "))
    }
}

impl fmt::Display for Statement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mention(entity) | Self::Attribute(entity) => entity.fmt(f),
            Self::Trigger(trigger) => write!(f, "event {trigger}"),
            Self::Argument(role, [trigger, argument]) => {
                write!(f, "event {trigger}, {role}: {argument}")
            }
            Self::Relation(label, [a, b], None) => write!(f, "{label} {a} {b}"),
            Self::Relation(label, [a, b], Some(novelty)) => {
                write!(f, "{label} {a} {b} {}", novelty.name())
            }
        }
    }
}

impl Statement {
    pub fn key(&self) -> String {
        serde_json::to_string(self).expect("a statement is strings and numbers")
    }

    /// Whether all that it names exists.
    pub fn is_complete(&self) -> bool {
        (self.entities().iter()).all(|entity| !entity.spans.is_empty() || !entity.ids.is_empty())
    }

    pub fn entities(&self) -> &[Entity] {
        match self {
            Self::Mention(entity) | Self::Attribute(entity) | Self::Trigger(entity) => {
                std::slice::from_ref(entity)
            }
            Self::Relation(_, ends, _) | Self::Argument(_, ends) => ends,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Novelty {
    Novel,
    Known,
    NotGiven,
}

impl Novelty {
    /// In the order of the variants.
    pub const NAMES: [&str; 3] = ["Novel", "No", "Not given"];

    pub fn parse(remark: &str) -> Self {
        match remark.to_ascii_lowercase().as_str() {
            "novel" | "yes" | "true" => Self::Novel,
            "no" | "false" => Self::Known,
            _ => Self::NotGiven,
        }
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}
