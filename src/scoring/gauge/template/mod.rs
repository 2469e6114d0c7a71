//! Prompts, from Jinja templates that can open no file and take bounded time and memory.

mod growth;

use std::borrow::Cow;
use std::io;

use indexmap::IndexMap;
use minijinja::value::{Rest, Value, ValueKind};
use minijinja::{Environment, Error, ErrorKind, State, filters, tests};

use super::{Aspect, Texts};
use crate::scoring::TaskError;
use crate::scoring::task::bad_settings;
use crate::scoring::wording::printable;

pub(super) const ENSEMBLE: &str = include_str!("../prompts/ensemble.jinja");
pub(super) const SINGLE: &str = include_str!("../prompts/single.jinja");
pub(super) const MERGE: &str = include_str!("../prompts/merge.jinja");

const NAME: &str = "template";
const MOST_SOURCE_BYTES: usize = 50_000;
const MOST_PROMPT_BYTES: usize = 1_000_000;
const MOST_STEPS: u64 = 10_000;

pub(super) struct Template(Environment<'static>);

impl Template {
    pub fn new(source: &str) -> Result<Self, TaskError> {
        if source.len() > MOST_SOURCE_BYTES {
            return Err(broken("it is longer than 50 kB"));
        }
        let source = repaired(source.trim_start_matches('\u{feff}')).replace("\r\n", "\n");
        growth::check(&source).map_err(|reason| broken(&reason))?;
        let mut jinja = environment();
        (jinja.add_template_owned(NAME, source)).map_err(|error| broken(&error.to_string()))?;
        Ok(Self(jinja))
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
        let mut prompt = Bounded(Vec::new());
        let template = self.0.get_template(NAME);
        template
            .and_then(|it| {
                it.render_captured_to(ordered(variables), &mut prompt)
                    .map(drop)
            })
            .map_err(|error| match error.kind() {
                ErrorKind::WriteFailure => broken("a prompt is longer than 1 MB"),
                ErrorKind::OutOfFuel => broken("it takes more than 10,000 steps"),
                _ => broken(&error.to_string()),
            })?;
        Ok(String::from_utf8_lossy(&prompt.0).into_owned())
    }
}

fn broken(reason: &str) -> TaskError {
    bad_settings(
        format!("The template cannot be used: {}.", printable(reason)),
        "A template is Jinja with if, for and set. Its variables are inputs, outputs and the aspect's keys.",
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

/// It has no loader and no functions, and only filters whose results are bounded.
fn environment() -> Environment<'static> {
    type Change = fn(&str) -> String;
    const CHANGES: [(&str, Change); 6] = [
        ("capitalize", capitalized),
        ("title", |text| filters::title(text.into())),
        ("lower", str::to_lowercase),
        ("upper", str::to_uppercase),
        ("trim", |text| text.trim().to_owned()),
        ("strip", |text| text.trim().to_owned()),
    ];
    let mut jinja = Environment::empty();
    jinja.set_fuel(Some(MOST_STEPS));
    for (name, change) in CHANGES {
        jinja.add_filter(name, move |text: Cow<'_, str>| bounded(change(&text)));
    }
    jinja.add_filter("join", join);
    jinja.add_filter("replace", |text: &str, old: &str, new: &str| {
        match text.matches(old).count() * new.len() > MOST_PROMPT_BYTES {
            true => Err(too_long()),
            false => bounded(text.replace(old, new)),
        }
    });
    jinja.add_filter("items", filters::items);
    jinja.add_filter("default", filters::default);
    jinja.add_filter("length", filters::length);
    jinja.add_filter("first", filters::first);
    jinja.add_filter("last", filters::last);
    jinja.add_test("defined", tests::is_defined);
    jinja.add_test("undefined", tests::is_undefined);
    jinja.add_test("none", tests::is_none);
    jinja.add_test("string", tests::is_string);
    jinja.set_unknown_method_callback(method);
    jinja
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
            state.apply_filter(name, &[std::slice::from_ref(value), arguments].concat())
        }
        _ => Err(ErrorKind::UnknownMethod.into()),
    }
}

fn join(items: &Value, separator: Rest<String>) -> Result<String, Error> {
    let (separator, mut joined) = (separator.first().map_or("", String::as_str), String::new());
    for (place, item) in items.try_iter()?.enumerate() {
        joined += if place > 0 { separator } else { "" };
        joined = bounded(joined + &item.to_string())?;
    }
    Ok(joined)
}

fn capitalized(text: &str) -> String {
    let (first, rest) = text.split_at(text.chars().next().map_or(0, char::len_utf8));
    first.to_uppercase() + &rest.to_lowercase()
}

fn bounded(text: String) -> Result<String, Error> {
    match text.len() > MOST_PROMPT_BYTES {
        true => Err(too_long()),
        false => Ok(text),
    }
}

fn too_long() -> Error {
    ErrorKind::WriteFailure.into()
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

struct Bounded(Vec<u8>);

impl io::Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.0.len() + bytes.len() > MOST_PROMPT_BYTES {
            true => Err(io::ErrorKind::FileTooLarge.into()),
            false => self.0.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
