//! Prompts, from Jinja templates that can open no file and take bounded time and memory.

use indexmap::IndexMap;
use minijinja::value::{Value, ValueKind};
use minijinja::{AutoEscape, Environment, Error, ErrorKind, State, filters};

use super::aspect::Aspect;
use crate::judging::Texts;
use crate::problems::wording::printable;
use crate::problems::{Code, Problem, Severity, TaskError, bad_settings};

pub(crate) const ENSEMBLE: &str = include_str!("prompts/ensemble.jinja");
pub(crate) const SINGLE: &str = include_str!("prompts/single.jinja");
pub(crate) const MERGE: &str = include_str!("prompts/merge.jinja");

const NAME: &str = "template";
const MAX_SOURCE_BYTES: usize = 100_000;
/// A step is an instruction, or 64 bytes that are made or written.
const MAX_STEPS: u64 = 200_000;

pub(crate) struct Template(Environment<'static>);

impl Template {
    pub fn new(source: &str) -> Result<Self, TaskError> {
        if source.len() > MAX_SOURCE_BYTES {
            return Err(broken("it is longer than 100 kB"));
        }
        let source = repaired(source.trim_start_matches('\u{feff}')).replace("\r\n", "\n");
        // With no loader, it can include nothing.
        let mut jinja = Environment::new();
        jinja.set_fuel(Some(MAX_STEPS));
        jinja.set_auto_escape_callback(|_| AutoEscape::None);
        jinja.set_unknown_method_callback(method);
        (jinja.add_template_owned(NAME, source)).map_err(|error| broken(&error.to_string()))?;
        Ok(Self(jinja))
    }

    /// A warning if the judge would never see what it is to assess.
    pub fn blindness(&self) -> Option<Problem> {
        let template = self.0.get_template(NAME).ok()?;
        (!template.undeclared_variables(false).contains("outputs")).then(|| {
            Problem::new(
                Severity::Warning,
                Code::TemplateWithoutOutputs,
                "The template never uses outputs, so the judge will not see the text that it scores.",
                "Show them, as in {% for heading, text in outputs.items() %}{{ text }}{% endfor %}.",
            )
        })
    }

    pub fn render(
        &self,
        aspect: &Aspect,
        inputs: &Texts,
        outputs: &Texts,
    ) -> Result<String, TaskError> {
        let texts = |texts: &Texts| {
            let each = texts.iter();
            ordered(
                each.map(|(heading, text)| (inert(heading), inert(text).into()))
                    .collect(),
            )
        };
        let keys = aspect.keys().iter();
        let mut variables: IndexMap<_, _> = keys.map(|(k, v)| (k.clone(), value_of(v))).collect();
        variables.insert("inputs".to_owned(), texts(inputs));
        variables.insert("outputs".to_owned(), texts(outputs));
        let template = self.0.get_template(NAME);
        let prompt = template.and_then(|it| it.render(ordered(variables)));
        prompt.map_err(|error| match error.kind() {
            ErrorKind::OutOfFuel => broken("it takes too many steps, or makes too much text"),
            _ => broken(&error.to_string()),
        })
    }
}

fn broken(reason: &str) -> TaskError {
    bad_settings(
        format!("The template cannot be used: {}.", printable(reason)),
        "A template is one file of Jinja. Its variables are inputs, outputs and the aspect's keys.",
    )
}

/// The published templates write `join('\n')|extra_rules`, and mean the reverse.
fn repaired(source: &str) -> String {
    let mut source = source.to_owned();
    for join in [r"join('\n')", r#"join("\n")"#] {
        for bar in ["|", " | "] {
            let [wrong, right] = [[join, "extra_rules"], ["extra_rules", join]];
            source = source.replace(&wrong.join(bar), &right.join(bar));
        }
    }
    source
}

/// Text in which no chat template's own token, such as `<|im_end|>` or `[/INST]`, is spelled.
fn inert(text: &str) -> String {
    const STARTS: [&str; 12] = [
        "<|",
        "<｜",
        "<s>",
        "</s>",
        "<<SYS",
        "<start_of",
        "<end_of",
        "<eos>",
        "<think>",
        "</think>",
        "[INST]",
        "[/INST]",
    ];
    let spaced = |text: String, start: &&str| match text.contains(start) {
        true => text.replace(start, &format!("{} {}", &start[..1], &start[1..])),
        false => text,
    };
    STARTS.iter().fold(text.to_owned(), spaced)
}

/// The methods of Python's dictionaries and strings that templates use.
fn method(
    state: &mut State,
    value: &Value,
    name: &str,
    arguments: &[Value],
) -> Result<Value, Error> {
    match (value.kind(), name, arguments) {
        (ValueKind::Map, "items", []) => filters::items(value),
        (ValueKind::Map, "keys", []) => Ok(value.try_iter()?.collect::<Vec<_>>().into()),
        (ValueKind::Map, "values", []) => {
            let values = value.try_iter()?.map(|key| value.get_item(&key));
            Ok(values.collect::<Result<Vec<_>, _>>()?.into())
        }
        (ValueKind::Map, "get", [key, fallback @ ..]) => {
            let found = Some(value.get_item(key)?).filter(|it| !it.is_undefined());
            Ok(found.or(fallback.first().cloned()).unwrap_or_default())
        }
        (ValueKind::String, ..) => {
            let filter = if name == "strip" { "trim" } else { name };
            state.apply_filter(filter, &[std::slice::from_ref(value), arguments].concat())
        }
        _ => Err(ErrorKind::UnknownMethod.into()),
    }
}

/// A map that keeps its order, which the engine's own do not.
fn ordered(entries: IndexMap<String, Value>) -> Value {
    Value::make_object_map(
        entries,
        |entries| Box::new(entries.keys().map(|key| Value::from(key.as_str()))),
        |entries, key| entries.get(key.as_str()?).cloned(),
    )
}

fn value_of(json: &serde_json::Value) -> Value {
    use serde_json::Value as Json;
    match json {
        Json::Null => ().into(),
        Json::Bool(truth) => (*truth).into(),
        Json::Number(number) => number.as_i64().map_or(number.as_f64().into(), Value::from),
        Json::String(text) => text.as_str().into(),
        Json::Array(values) => values.iter().map(value_of).collect::<Vec<_>>().into(),
        Json::Object(keys) => ordered(keys.iter().map(|(k, v)| (k.clone(), value_of(v))).collect()),
    }
}
