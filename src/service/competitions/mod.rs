//! A competition's settings, tracks and phases, and what visitors see of them.

pub mod announcements;
pub mod dashboard;
pub mod enquiries;
pub mod images;
pub mod kit;
pub mod released;
mod reminders;
pub mod schedule;
pub mod settings;
pub mod structure;
pub mod views;

use serde::Serialize;
use serde_json::Value;

use crate::domain::revision::value_digest;

/// What differs between two settings, for the audit log. Long texts are named, not quoted.
fn describe_changes(old: &impl Serialize, new: &impl Serialize) -> String {
    let (Ok(Value::Object(old)), Ok(Value::Object(new))) =
        (serde_json::to_value(old), serde_json::to_value(new))
    else {
        return String::new();
    };
    let changed = new
        .iter()
        .filter(|(key, value)| old.get(*key).map(value_digest) != Some(value_digest(value)));
    let described = changed.map(|(key, value)| {
        let change = format!(
            "{key} from {} to {value}",
            old.get(key).unwrap_or(&Value::Null)
        );
        if change.len() > 200 {
            format!("{key} edited")
        } else {
            change
        }
    });
    let description = described.collect::<Vec<_>>().join("; ");
    if description.is_empty() {
        "nothing changed".to_owned()
    } else {
        description
    }
}
