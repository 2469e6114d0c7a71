//! The OpenAPI document as Markdown, for people to read.

use serde_json::{Map, Value};

const OPENING: &str = "# API reference

This page lists every operation of the JSON API. Each path starts with `/api/v1`, and `{c}`, `{t}`, `{p}` and `{g}` stand
for the short names of a competition, a track, a phase and a gold set. [The JSON API](api.md) explains tokens,
errors and lists, and [openapi.json](/api/v1/openapi.json) has this reference for programs.
";

pub fn markdown(document: &Value, groups: &[&str]) -> String {
    let mut text = OPENING.to_owned();
    for group in groups {
        text += &format!("\n## {group}\n");
        for (path, methods) in entries(&document["paths"]) {
            for (method, it) in entries(methods).filter(|(_, it)| it["tags"][0] == *group) {
                text += &format!(
                    "\n### {} {path}\n\n{}",
                    method.to_uppercase(),
                    operation(it)
                );
            }
        }
    }
    text += "\n## Types\n";
    for (name, schema) in entries(&document["components"]["schemas"]) {
        let (about, shape) = (words(&schema["description"]), shape(schema));
        text += &format!("\n### Type {name}\n\n{about}\n\nIt is {shape}\n");
    }
    text
}

fn operation(operation: &Value) -> String {
    let mut text = format!("{}.\n\n", words(&operation["summary"]));
    for parameter in items(&operation["parameters"]).filter(|it| it["in"] == "query") {
        let [name, about] = ["name", "description"].map(|key| words(&parameter[key]));
        text += &format!("- `?{name}=`: {about}\n");
    }
    for (kind, body) in entries(&operation["requestBody"]["content"]) {
        text += &format!("\nThe request is `{kind}`: {}\n", shape(&body["schema"]));
    }
    for (status, answer) in entries(&operation["responses"]).filter(|it| it.0 != "default") {
        let body = match entries(&answer["content"]).next() {
            Some((_, body)) if body["schema"].is_object() => shape(&body["schema"]),
            Some(_) => "a file.".to_owned(),
            None => "no body.".to_owned(),
        };
        text += &format!("\nThe answer is {status}, with {body}\n");
    }
    text
}

/// The end of a sentence, and a list of the fields if there are any.
fn shape(schema: &Value) -> String {
    let fields = fields(schema);
    match fields.is_empty() {
        true => format!("{}.", type_name(schema)),
        false => format!("an object that has:\n\n{fields}"),
    }
}

fn fields(schema: &Value) -> String {
    let shared = items(&schema["allOf"]).map(|part| match part["$ref"].is_string() {
        true => format!("- Every field of {}\n", type_name(part)),
        false => fields(part),
    });
    let own = entries(&schema["properties"]).map(|(name, field)| {
        let about = words(&field["description"]);
        format!("- `{name}` ({}) {about}\n", type_name(field))
    });
    shared.chain(own).collect()
}

fn type_name(schema: &Value) -> String {
    let either = |names: Vec<String>| names.join(" or ");
    if let Some((_, name)) = schema["$ref"].as_str().and_then(|it| it.rsplit_once('/')) {
        return format!("[{name}](#type-{})", name.to_lowercase());
    }
    if schema["enum"].is_array() {
        return either(items(&schema["enum"]).map(|it| format!("`{it}`")).collect());
    }
    if schema["oneOf"].is_array() {
        return either(items(&schema["oneOf"]).map(type_name).collect());
    }
    let name = |kind: &Value| match kind.as_str() {
        Some("string") if schema["format"] == "binary" => "a file".to_owned(),
        Some("array") => format!("a list, each {}", type_name(&schema["items"])),
        Some(kind @ ("integer" | "object")) => format!("an {kind}"),
        Some("null") => "null".to_owned(),
        Some(kind) => format!("a {kind}"),
        None => "any value".to_owned(),
    };
    match schema["type"].as_array() {
        Some(kinds) => either(kinds.iter().map(name).collect()),
        None => name(&schema["type"]),
    }
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flat_map(Map::iter)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn words(text: &Value) -> String {
    text.as_str().unwrap_or_default().replace('\n', " ")
}
