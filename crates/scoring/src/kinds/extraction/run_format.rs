//! Tells participants how to write a run, from released material alone.

use std::cmp::Reverse;
use std::io;
use std::io::Write;

use serde_json::{Map, Value, json};

use super::field::Field;
use super::field::{Order, Type};
use super::pairing::QueryList;
use super::schema::Extraction;
use super::schema::{Holds, Key, Schema};
use super::values;
use crate::engine::{Corpus, Extent, Prediction, RunFormat};
use crate::formats::queries::Join;
use crate::problems::wording::code_span;

pub(super) fn describe(
    &Extraction { ref schema, join }: &Extraction,
    queries: &QueryList,
    extent: Extent,
) -> RunFormat {
    let (repeated, invented) = match join {
        Join::Text => ("text", "The text of a query"),
        Join::Id => ("id", "q1"),
    };
    let rows: String = schema.fields.iter().map(row).collect();
    let description = format!(
        "A run has one record for each query. `{key}` repeats the query's {repeated}, and `entities` is a \
         list with one object for each {noun} in it. `entities` may also be a language model's raw reply \
         as a string, from which the JSON is recovered. A reply that cannot be read is a wrong answer, \
         and does not reject the run.\n\n\
         Send a JSON list or JSON Lines, or a table with those two columns, as it is or packed with gzip, \
         zip or tar. The order of records, of keys and of the objects in `entities` does not matter. A \
         field that is left out, `null`, `\"\"` and `[]` all mean the same.\n\n\
         These fields are compared. A dot leads into a nested object.\n\n\
         | Field | Holds | Meaning |\n|---|---|---|\n{rows}",
        key = join.key(),
        noun = schema.part_noun,
    );

    let answer = json!([example_object(&schema.root, schema)]);
    let name = queries
        .texts()
        .first()
        .map_or(invented, |_| queries.name(0));
    let reply = format!("Here it is:\n```json\n{answer}\n```");
    let record = |name: &str, entities: Value| json!({join.key(): name, "entities": entities});
    let names = match extent {
        Extent::Whole if !queries.texts().is_empty() => Vec::from_iter(
            queries
                .sorted()
                .into_iter()
                .map(|index| queries.name(index)),
        ),
        _ => vec![name],
    };
    let items = Vec::from_iter(names.into_iter().map(|name| record(name, answer.clone())));
    let examples = vec![
        ("JSON".to_owned(), format!("{:#}\n", json!(items))),
        (
            "JSON Lines, with a raw reply".to_owned(),
            format!("{}\n", record(name, reply.into())),
        ),
    ];
    RunFormat {
        description,
        examples,
        items,
        ..RunFormat::default()
    }
}

/// Every query gets a record, since repeated texts are paired by their order.
pub(super) fn write_run(
    corpus: &Corpus<Extraction>,
    votes: &[(Prediction, u32)],
    out: &mut dyn Write,
) -> io::Result<&'static str> {
    let queries = &corpus.inputs;
    let mut answers = vec!["null"; queries.texts().len()];
    for rivals in votes.chunk_by(|a, b| a.0.document == b.0.document) {
        if let Some((winner, _)) = rivals.iter().min_by_key(|(_, votes)| Reverse(*votes))
            && let Some(index) = corpus.find(&winner.document)
        {
            answers[index] = &winner.key;
        }
    }
    for index in queries.sorted() {
        let (key, name) = (corpus.kind.join.key(), Value::from(queries.name(index)));
        writeln!(out, "{{\"{key}\":{name},\"entities\":{}}}", answers[index])?;
    }
    Ok("jsonl")
}

fn row(field: &Field) -> String {
    let codes: Vec<_> = field.values.iter().map(|code| code_span(code)).collect();
    let mut holds = match field.value_type {
        Type::Text => "text, in any case".to_owned(),
        _ if codes.is_empty() => plain(&values::expected(field)),
        _ => format!("one of {}", codes.join(", ")),
    };
    match field.list {
        Some(Order::Ordered) => holds.insert_str(0, "a list in order, each item "),
        Some(Order::Unordered) => holds.insert_str(0, "a list in any order, each item "),
        None => {}
    }
    for other in &field.excludes {
        holds += &format!("; not together with {}", code_span(other));
    }
    if field.required {
        holds += "; required in its object";
    }
    if field.quotes {
        holds += "; quotes the query";
    }
    let cells =
        [code_span(&field.path), holds, plain(&field.help)].map(|cell| cell.replace('|', "\\|"));
    format!("| {} |\n", cells.join(" | "))
}

/// The organizer's words as Markdown that shows them as they are.
fn plain(text: &str) -> String {
    let mut markdown = String::new();
    for c in values::tidy(text, false).chars() {
        if "\\`*_[]<>&~".contains(c) {
            markdown.push('\\');
        }
        markdown.push(c);
    }
    markdown
}

/// The keys that are required or have an example, or else the first that is compared.
fn example_object(keys: &[Key], schema: &Schema) -> Map<String, Value> {
    let entry = |key: &Key| {
        let value = match &key.holds {
            Holds::Field(id) => example_value(schema.field(*id)),
            Holds::Object(inner) => example_object(inner, schema).into(),
            Holds::Ignored => return None,
        };
        Some((key.name.clone(), value))
    };
    let is_shown = |key: &&Key| {
        key.required || matches!(key.holds, Holds::Field(id) if schema.field(id).example.is_some())
    };
    let shown: Map<_, _> = keys.iter().filter(is_shown).filter_map(entry).collect();
    match shown.is_empty() {
        true => keys.iter().find_map(entry).into_iter().collect(),
        false => shown,
    }
}

fn example_value(field: &Field) -> Value {
    let text = field
        .example
        .clone()
        .or_else(|| field.values.first().cloned());
    let text = text.or_else(|| values::sample_moment(field));
    let value = match field.value_type {
        Type::Number | Type::Integer => text
            .and_then(|text| text.parse().ok())
            .map_or(json!(2), Value::Number),
        Type::Boolean => json!(true),
        _ => json!(text.as_deref().unwrap_or("text")),
    };
    match field.list {
        Some(_) => json!([value]),
        None => value,
    }
}
