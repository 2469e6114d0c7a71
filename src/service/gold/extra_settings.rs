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

pub fn text(settings: &Settings) -> String {
    let mut table = Table::try_from(settings).unwrap_or_default();
    table.retain(|key, _| is_extra(key));
    table.to_string()
}

/// `settings` with its extra keys replaced by those of `text`.
pub(super) fn apply(settings: &Settings, text: &str) -> Result<Settings> {
    let unreadable = |error: toml::de::Error| {
        let line = error
            .span()
            .and_then(|span| text.get(..span.start))
            .map(|before| format!("Line {}: ", before.matches('\n').count() + 1));
        let place = line.unwrap_or_default();
        Error::invalid(FIELD, format!("{place}{}", error.message()))
    };
    let extra: Table = text.parse().map_err(unreadable)?;
    if let Some(key) = extra.keys().find(|key| !is_extra(key)) {
        return Err(Error::invalid(FIELD, format!("Set {key} in its own field")));
    }
    let mut table = Table::try_from(settings).context("the settings are not a table")?;
    table.retain(|key, _| !is_extra(key));
    table.extend(extra);
    let settings: Settings = table.try_into().map_err(unreadable)?;
    match settings.bad_key().filter(|(key, _)| is_extra(key)) {
        Some((_, error)) => Err(Error::invalid(FIELD, error.to_string())),
        None => Ok(settings),
    }
}
