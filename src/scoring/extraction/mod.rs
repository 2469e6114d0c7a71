//! Extraction tasks: each query is answered with a list of JSON objects, its *parts*.
//!
//! `schema` says which fields a part has. `check` turns JSON, or what `reply` recovers from a
//! model's text, into an `answer` in one spelling, so that comparing needs no schema.

mod align;
mod answer;
mod check;
mod explain;
mod gold;
mod kinds;
mod pairing;
mod presets;
mod queries;
mod repair;
mod reply;
mod run;
mod run_format;
mod schema;
#[cfg(test)]
mod tests;
mod values;

pub(super) use gold::Gold;
pub(super) use presets::PRESETS;
pub(crate) use schema::Field;

const QUERIES: &str = "queries";
const WITHOUT_QUOTES: &str = "queries_without_quotes";
const FIELDS: &str = "fields";
