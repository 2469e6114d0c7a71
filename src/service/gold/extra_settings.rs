//! The keys of `task.toml` that have no field of their own in the form, as text to edit.

use anyhow::Context as _;
use toml::Table;

use crate::scoring::Settings;
use crate::service::{Error, Result};

const FIELD: &str = "more_settings";
const WITH_OWN_FIELD: [&str; 4] = ["preset", "rules", "labels", "judge"];

pub fn is_extra(key: &str) -> bool {
    !WITH_OWN_FIELD.contains(&key)
}

/// The key that a preset's form takes as a list of words. The text may set it instead.
pub fn list_key(preset: &str) -> Option<&'static str> {
    match preset {
        "classification" => Some("positive"),
        "tuples" => Some("fields"),
        _ => None,
    }
}

/// That key's words, one to a line.
pub fn list(settings: &Settings) -> Option<String> {
    let value = settings.option(list_key(&settings.preset)?)?;
    let items = value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice);
    let words: Option<Vec<_>> = items.iter().map(|it| it.as_str()).collect();
    Some(words?.join("\n"))
}

pub fn text(settings: &Settings) -> String {
    let listed = list(settings).and(list_key(&settings.preset));
    let mut table = Table::try_from(settings).unwrap_or_default();
    table.retain(|key, _| is_extra(key) && Some(key) != listed);
    table.to_string()
}

/// `settings` with its extra keys replaced by those of `text`, and by `list` if that has words.
pub(super) fn apply(settings: &Settings, text: &str, list: &[String]) -> Result<Settings> {
    let unreadable = |error: toml::de::Error| {
        let line = error
            .span()
            .and_then(|span| text.get(..span.start))
            .map(|before| format!("Line {}: ", before.matches('\n').count() + 1));
        let place = line.unwrap_or_default();
        Error::invalid(FIELD, format!("{place}{}", error.message()))
    };
    let mut extra: Table = text.parse().map_err(unreadable)?;
    let listed = list_key(&settings.preset).filter(|_| !list.is_empty());
    if let Some(key) = listed
        && extra.insert(key.to_owned(), list.to_vec().into()).is_some()
    {
        return Err(Error::invalid(
            FIELD,
            format!("Set {key} here or in its own field, and not in both"),
        ));
    }
    if let Some(key) = extra.keys().find(|key| !is_extra(key)) {
        return Err(Error::invalid(FIELD, format!("Set {key} in its own field")));
    }
    let mut table = Table::try_from(settings).context("the settings are not a table")?;
    table.retain(|key, _| !is_extra(key));
    table.extend(extra);
    let settings: Settings = table.try_into().map_err(unreadable)?;
    match settings.bad_key().filter(|(key, _)| is_extra(key)) {
        Some((key, error)) if listed == Some(&key) => Err(Error::invalid(&key, error.to_string())),
        Some((_, error)) => Err(Error::invalid(FIELD, error.to_string())),
        None => Ok(settings),
    }
}
