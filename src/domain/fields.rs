//! Questions that organizers ask about teams and runs.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::check::{Checks, FieldError};
use super::choice::choices;
use super::timestamp::Timestamp;

const MAX_FIELDS: usize = 40;
const USUAL_MEGABYTES: u32 = 20;
const MAX_MEGABYTES: u32 = 200;

choices! {
    #[derive(Default)]
    Subject {
        #[default]
        Team = "team", "Each team";
        Run = "run", "Each run";
    }
}

choices! {
    #[derive(Default)]
    FieldKind {
        #[default]
        Text = "text", "One line of text";
        Paragraph = "paragraph", "Several lines of text";
        Link = "link", "A web address";
        OneOf = "choice", "One of a list";
        YesNo = "yes-no", "Yes or no";
        File = "file", "A file, such as a paper";
        /// Without a yes, a results bundle that holds the run cannot be released.
        Consent = "consent", "Consent to share runs: yes or no";
    }
}

/// One `[[fields]]` table of `competition.toml`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FieldDefinition {
    pub key: String,
    pub label: String,
    pub on: Subject,
    pub kind: FieldKind,
    /// The team is reminded until it answers. An upload is never refused for a missing answer.
    pub required: bool,
    /// The list that a `choice` offers, or the endings that a `file` may have.
    pub options: Vec<String>,
    /// The deadline for a `file`.
    pub closes: Option<Timestamp>,
    /// The size that a `file` may have: 20 if left out, and at most 200.
    pub max_megabytes: Option<u32>,
}

impl FieldDefinition {
    /// The only answers allowed; empty for free text.
    pub fn allowed(&self) -> Vec<&str> {
        match self.kind {
            FieldKind::OneOf => self.options.iter().map(String::as_str).collect(),
            FieldKind::YesNo | FieldKind::Consent => vec!["yes", "no"],
            _ => Vec::new(),
        }
    }

    pub fn is_file(&self) -> bool {
        self.kind == FieldKind::File
    }

    pub fn max_bytes(&self) -> u64 {
        u64::from(self.max_megabytes.unwrap_or(USUAL_MEGABYTES)) * 1_000_000
    }

    /// Such as `.pdf`. An empty list allows any.
    pub fn endings(&self) -> Vec<String> {
        let typed = self
            .options
            .iter()
            .flat_map(|line| line.split([',', ';', '/', ' ']));
        let bare = typed.map(|ending| ending.trim_start_matches(['*', '.']).to_lowercase());
        bare.filter(|ending| !["", "or"].contains(&ending.as_str()))
            .map(|ending| format!(".{ending}"))
            .collect()
    }

    pub fn is_closed(&self, now: Timestamp) -> bool {
        self.closes.is_some_and(|closes| now > closes)
    }

    /// The name under which forms and errors refer to the answer.
    pub fn input_name(&self) -> String {
        format!("fields.{}", self.key)
    }
}

/// Answers by field key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Answers(pub BTreeMap<String, String>);

impl Answers {
    pub fn to(&self, field: &FieldDefinition) -> &str {
        self.0.get(&field.key).map_or("", String::as_str)
    }

    /// The labels of required fields that have no answer yet.
    pub fn missing(&self, asked: &[FieldDefinition]) -> Vec<String> {
        let unanswered = asked
            .iter()
            .filter(|field| field.required && self.to(field).is_empty());
        unanswered.map(|field| field.label.clone()).collect()
    }

    /// Takes over the answers in `given`, leaving the others as they are.
    pub fn update(
        &mut self,
        given: &Self,
        asked: &[FieldDefinition],
    ) -> Result<(), Vec<FieldError>> {
        let mut checks = Checks::default();
        for (key, answer) in &given.0 {
            match asked.iter().find(|field| field.key == *key) {
                // An answer stays good when its question is reworded.
                Some(field) if self.to(field) == answer.trim() => {}
                Some(field) => check_answer(field, answer.trim(), &mut checks),
                None => checks.fail("fields", format!("The organizers ask for no field {key:?}")),
            }
        }
        checks.finish()?;
        self.0.extend(
            given
                .0
                .iter()
                .map(|(key, answer)| (key.clone(), answer.trim().to_owned())),
        );
        Ok(())
    }
}

fn check_answer(field: &FieldDefinition, answer: &str, checks: &mut Checks) {
    let (name, noun) = (field.input_name(), format!("answer to “{}”", field.label));
    match field.kind {
        FieldKind::File => checks.fail(&name, format!("Upload a file as the {noun}")),
        _ if answer.is_empty() => {}
        FieldKind::Text => checks.optional_line(&name, &noun, answer, 300),
        FieldKind::Paragraph => checks.text(&name, &noun, answer, 5000),
        FieldKind::Link => {
            checks.optional_line(&name, &noun, answer, 500);
            let is_web = answer.starts_with("https://") || answer.starts_with("http://");
            checks.require(is_web, &name, format!("Start the {noun} with https://"));
        }
        FieldKind::OneOf | FieldKind::YesNo | FieldKind::Consent => {
            let allowed = field.allowed();
            let message = format!("Choose the {noun} from: {}", allowed.join(", "));
            checks.require(allowed.contains(&answer), &name, message);
        }
    }
}

/// The questions about a team that are put to someone who asks to take part. Consent is for the team to give.
pub fn for_requests(fields: &[FieldDefinition]) -> Vec<FieldDefinition> {
    let asked = fields
        .iter()
        .filter(|it| it.on == Subject::Team && it.kind != FieldKind::Consent && !it.is_file());
    asked.cloned().collect()
}

pub(super) fn check_definitions(fields: &[FieldDefinition], checks: &mut Checks) {
    checks.require(
        fields.len() <= MAX_FIELDS,
        "label",
        format!("Ask at most {MAX_FIELDS} questions"),
    );
    let mut keys = HashSet::new();
    for field in fields {
        checks.line("label", "question", &field.label, 200);
        checks.slug("key", &field.key);
        let taken = format!(
            "Another question has the short name “{}”. Choose another",
            field.key
        );
        checks.require(keys.insert(&field.key), "key", taken);
        let has_options = field.kind != FieldKind::OneOf || !field.options.is_empty();
        checks.require(
            has_options,
            "options",
            format!("List the options of “{}”", field.label),
        );
        checks.require(
            !field.is_file() || field.on == Subject::Team,
            "on",
            "Ask each team for a file, not each run",
        );
        checks.require(
            field.is_file() || field.closes.is_none(),
            "closes",
            "Leave the deadline out: only a file has one",
        );
        checks.require(
            field
                .max_megabytes
                .is_none_or(|size| field.is_file() && (1..=MAX_MEGABYTES).contains(&size)),
            "max_megabytes",
            format!("Give a size only for a file, from 1 to {MAX_MEGABYTES} MB"),
        );
        for option in &field.options {
            checks.line("options", "option", option, 120);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answers(pairs: &[(&str, &str)]) -> Answers {
        Answers(
            pairs
                .iter()
                .map(|(k, v)| (k.to_string(), v.to_string()))
                .collect(),
        )
    }

    #[test]
    fn answers_are_checked_and_merged() {
        let field = |key: &str, kind| FieldDefinition {
            key: key.into(),
            label: key.into(),
            kind,
            required: true,
            ..Default::default()
        };
        let asked = [
            field("paper", FieldKind::Link),
            field("share", FieldKind::YesNo),
        ];
        let mut kept = Answers::default();

        let wrong = answers(&[
            ("paper", "javascript:alert(1)"),
            ("share", "maybe"),
            ("x", "1"),
        ]);
        assert_eq!(kept.update(&wrong, &asked).unwrap_err().len(), 3);
        assert_eq!(kept.missing(&asked), ["paper", "share"]);

        kept.update(&answers(&[("share", "no")]), &asked).unwrap();
        kept.update(&answers(&[("paper", " https://example.org ")]), &asked)
            .unwrap();
        assert_eq!(
            kept,
            answers(&[("paper", "https://example.org"), ("share", "no")])
        );
    }
}
