//! Writes records as JSON.

use serde_json::Value;

/// An array with one record a line.
pub(crate) fn json_array(records: &[Value]) -> String {
    format!(
        "[\n  {}\n]\n",
        Vec::from_iter(records.iter().map(Value::to_string)).join(",\n  ")
    )
}

pub(crate) fn json_lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// An indented array, for records with long texts.
pub(crate) fn pretty_json(records: impl Iterator<Item = impl Into<Value>>) -> Vec<u8> {
    format!("{:#}\n", records.collect::<Value>()).into_bytes()
}
