//! Tasks whose items stand in a text: mentions, their concepts, and relations between either.
//!
//! ```text
//! formats::annotated -> collect -> checks -> claims (one set for each measure) -> matching
//! ```

mod align;
mod checks;
mod claims;
mod collect;
mod corpus;
mod draft;
mod gold;
mod identifiers;
mod kind;
mod kinds;
mod matching;
mod offsets;
mod outcomes;
mod presets;
mod records;
mod run_format;
mod scheme;
mod statements;
mod switches;
#[cfg(test)]
mod tests;
mod text;
mod types;
mod write;

pub(super) use presets::PRESETS;
