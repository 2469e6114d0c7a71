//! A quality that text is judged on: one of ours, or the contents of a user's file.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::kinds::aspects::{AspectEntry, letters, same_aspect};
use crate::problems::wording::{printable, quoted};
use crate::problems::{TaskError, bad_settings};

/// Names of aspects that ask whether the inputs support the output.
const OF_SUPPORT: [&str; 4] = ["consisten", "faithful", "factual", "grounded"];
const LISTS: [&str; 3] = ["steps", "negative_aspect_examples", "extra_rules"];

/// By `KIND/NAME`.
static STOCK: LazyLock<IndexMap<String, Aspect>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct Kind {
        aspects: Vec<Map<String, Value>>,
        #[serde(flatten)]
        shared: Map<String, Value>,
    }
    let kinds: IndexMap<String, Kind> =
        toml::from_str(include_str!("aspects.toml")).expect("it is tested");
    let mut stock = IndexMap::new();
    for (kind, Kind { aspects, shared }) in kinds {
        for mut keys in aspects {
            keys.extend(shared.clone());
            keys.insert("task_type".to_owned(), kind.as_str().into());
            let aspect = Aspect(keys);
            stock.insert(format!("{kind}/{}", aspect.name()), aspect);
        }
    }
    stock
});

/// Every key is a variable of the prompt's template.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aspect(Map<String, Value>);

impl Aspect {
    /// The built-in ones, by the names that choose them.
    pub fn stock() -> impl Iterator<Item = (&'static String, &'static Self)> {
        STOCK.iter()
    }

    /// One definition, one built-in aspect, or all those of a kind of task.
    pub fn resolve(entry: &AspectEntry) -> Result<Vec<Self>, TaskError> {
        let wanted = match entry {
            AspectEntry::Defined(keys) => return Ok(vec![Self::new(keys.clone())?]),
            AspectEntry::Named(name) => name,
        };
        let spelled = wanted.replace("summariz", "summaris");
        let is_wanted = |name: &str| {
            same_aspect(name, &spelled)
                || (name.split_once('/')).is_some_and(|(kind, _)| same_aspect(kind, &spelled))
        };
        let found = Self::stock().filter(|(name, _)| is_wanted(name));
        let found: Vec<_> = found.map(|(_, aspect)| aspect.clone()).collect();
        if found.is_empty() {
            let names: Vec<_> = STOCK.keys().map(String::as_str).collect();
            return Err(bad_settings(
                format!("There is no built-in aspect {}.", quoted(wanted)),
                format!("Define your own, or choose among: {}.", names.join(", ")),
            ));
        }
        Ok(found)
    }

    /// Reads the text of an aspect file.
    pub fn entry(json: &str) -> Result<AspectEntry, TaskError> {
        let keys = serde_json::from_str(json.trim_start_matches('\u{feff}')).map_err(|error| {
            let message = format!(
                "The aspect cannot be read: {}.",
                printable(&error.to_string())
            );
            bad_settings(message, "An aspect file holds one JSON object.")
        })?;
        Ok(AspectEntry::Defined(Self::new(keys)?.0))
    }

    /// With no definition, for a model that reads no prompt.
    pub(crate) fn named(name: &str) -> Self {
        Self(Map::from_iter([("aspect_name".to_owned(), name.into())]))
    }

    pub(crate) fn new(mut keys: Map<String, Value>) -> Result<Self, TaskError> {
        keys.retain(|_, value| !value.is_null());
        let aspect = Self(keys);
        let texts = ["aspect_name", "aspect_definition"];
        let lacking = texts
            .into_iter()
            .find(|key| aspect.text(key).trim().is_empty());
        let is_wrong = |(key, value): &(&String, &Value)| match key.as_str() {
            "include_source" | "include_knowledge" => !value.is_boolean(),
            key if LISTS.contains(&key) => !value.is_array() || holds_null(value),
            _ => holds_null(value),
        };
        let wrong = aspect.0.iter().find(is_wrong).map(|(key, _)| key.as_str());
        match lacking.or(wrong) {
            None => Ok(aspect),
            Some(key) => Err(bad_settings(
                format!("An aspect has no usable {}.", quoted(key)),
                "aspect_name and aspect_definition are texts, include_source is true or false, and steps and rules are lists.",
            )),
        }
    }

    pub fn name(&self) -> &str {
        self.text("aspect_name").trim()
    }

    /// Empty if there is no such text.
    pub fn text(&self, key: &str) -> &str {
        self.0.get(key).and_then(Value::as_str).unwrap_or_default()
    }

    pub(super) fn keys(&self) -> &Map<String, Value> {
        &self.0
    }

    /// Whether an entailment model can stand in for a reader of its definition.
    pub fn is_about_support(&self) -> bool {
        let name: String = letters(self.name()).collect();
        OF_SUPPORT.iter().any(|stem| name.contains(stem))
    }
}

/// A task's settings are also written as TOML, which has none.
fn holds_null(value: &Value) -> bool {
    match value {
        Value::Array(values) => values.iter().any(holds_null),
        Value::Object(entries) => entries.values().any(holds_null),
        _ => value.is_null(),
    }
}
