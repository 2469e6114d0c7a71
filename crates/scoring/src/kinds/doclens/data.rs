//! Reads a data file: inputs, and perhaps references and their claims.

use indexmap::IndexMap;

use crate::engine::Loader;
use crate::input::Source;
use crate::kinds::doclens::Method;
use crate::kinds::doclens::records::{DATA, Record, is_of, read_records};
use crate::kinds::doclens::text::collapsed;
use crate::kinds::doclens::text::sections::SECTIONS;
use crate::kinds::doclens::text::units::Input;
use crate::problems::TaskError;
use crate::problems::catalogue::doclens::{
    FOREIGN_SECTION, GAP_IN_MARKERS, REPEATED_EXAMPLE, REPEATED_MARKER, UNUSED_CLAIMS,
};
use crate::problems::log::{Line, ProblemLog};
use crate::problems::wording::quoted;

#[derive(Clone, Debug)]
pub(super) struct Example {
    pub record: Record,
    pub input: Option<Input>,
    /// One for each of the method's parts, or none if there is no reference.
    pub reference: Vec<Part>,
}

/// A reference, or one section of it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Part {
    pub text: String,
    /// None until they are extracted.
    pub claims: Option<Vec<String>>,
}

impl Loader {
    /// By id, in the order of the file.
    pub(super) fn examples(
        &mut self,
        source: &Source,
        method: Method,
    ) -> Result<IndexMap<String, Example>, TaskError> {
        let mut examples = IndexMap::<String, Example>::new();
        let is_read = |key: &str| {
            key == "input" || is_of("reference", key) || is_of("subclaims_reference", key)
        };
        let take =
            |record: Record, line: Line<'_>, log: &mut ProblemLog| match examples.get(&record.id) {
                Some(earlier) if earlier.record == record => {}
                Some(_) => log.add_with(&REPEATED_EXAMPLE, line, || quoted(&record.id)),
                None => {
                    let example = Example {
                        input: input_of(&record, line, log),
                        reference: reference_of(&record, method, line, log),
                        record,
                    };
                    examples.insert(example.record.id.clone(), example);
                }
            };
        let log = read_records(source, DATA, &self.options, is_read, take)
            .map_err(|error| TaskError::unreadable(source.name(), &error))?;
        self.problems.extend(log.into_problems());
        Ok(examples)
    }
}

fn input_of(record: &Record, line: Line<'_>, log: &mut ProblemLog) -> Option<Input> {
    let place = |number| format!("[{number}] in {}", quoted(&record.id));
    let input = Input::read(record.text("input")?).unwrap_or_else(|skipped| {
        log.add_with(&GAP_IN_MARKERS, line, || place(skipped));
        Input::default()
    });
    if let Some(number) = input.repeated {
        log.add_with(&REPEATED_MARKER, line, || place(number));
    }
    Some(input)
}

fn reference_of(
    record: &Record,
    method: Method,
    line: Line<'_>,
    log: &mut ProblemLog,
) -> Vec<Part> {
    let Some(texts) = parts_of(record, "reference", method) else {
        return Vec::new();
    };
    if let Some(whole) = record.text("reference").map(collapsed)
        && texts.iter().any(|text| !whole.contains(&collapsed(text)))
    {
        log.add_with(&FOREIGN_SECTION, line, || quoted(&record.id));
    }
    let parts = method.parts().iter().zip(texts).map(|(part, text)| Part {
        text,
        claims: record.claims(&method.field("reference", part)),
    });
    let parts: Vec<_> = parts.collect();
    let has_claims = record
        .fields
        .keys()
        .any(|key| is_of("subclaims_reference", key));
    let uses_none = method.compares_questions() || parts.iter().all(|part| part.claims.is_none());
    if has_claims && uses_none {
        log.add_with(&UNUSED_CLAIMS, line, || quoted(&record.id));
    }
    parts
}

/// The parts of the text under `stem`: its sections as the record gives them, or else as they are
/// found. None if the record has no such text.
pub fn parts_of(record: &Record, stem: &str, method: Method) -> Option<Vec<String>> {
    let given = SECTIONS.map(|section| record.text(&format!("{stem}_{section}")));
    let sections = || given.iter().map(|text| text.unwrap_or_default());
    match (record.text(stem), given.iter().any(Option::is_some)) {
        (_, true) if method.sections => Some(sections().map(str::to_owned).collect()),
        (Some(whole), _) => Some(method.divide(whole)),
        (None, true) => Some(vec![sections().flat_map(|text| [text, "\n"]).collect()]),
        (None, false) => None,
    }
}
