//! The OpenAPI document.

use serde_json::{Map, Value, json};

use super::ROOT;
use super::operation::{Operation, schema_of};
use crate::domain::check::slug_from;
use crate::web::http::ErrorBody;

pub fn document(groups: &[(&str, Vec<Operation>)]) -> Value {
    let (mut paths, mut schemas) = (json!({}), Map::new());
    let error = schema_of::<ErrorBody>(&mut schemas);
    schemas.insert("Error".to_owned(), error);
    for (tag, operations) in groups {
        for operation in operations {
            let path = operation.route.path.trim_start_matches(ROOT);
            paths[path][operation.route.method.as_str().to_lowercase()] =
                describe(tag, path, operation);
            schemas.extend(operation.components.clone());
        }
    }
    schemas.sort_keys();
    json!({
        "openapi": "3.1.0",
        "info": {"title": "Goldboard", "version": env!("CARGO_PKG_VERSION")},
        "servers": [{"url": ROOT}],
        "security": [{"token": []}, {}],
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    })
}

fn describe(tag: &str, path: &str, operation: &Operation) -> Value {
    let in_path = path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}')).map(|name| {
        let (kind, about) = match name {
            "c" => ("string", "The competition's slug."),
            "t" => ("string", "The track's slug."),
            "p" => ("string", "The phase's slug."),
            "g" => ("string", "The gold set's slug."),
            "id" | "user" | "number" => ("integer", ""),
            _ => ("string", ""),
        };
        json!({"name": name, "in": "path", "required": true, "description": about, "schema": {"type": kind}})
    });
    let in_query = operation.query.iter().map(|(name, about)| json!({"name": name, "in": "query", "description": about, "schema": {"type": "string"}}));
    let mut success = json!({"description": operation.status.canonical_reason()});
    if let Some(content) = &operation.response {
        success["content"] = content.clone();
    }
    let failure = json!({"description": "An error", "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}});
    let id: Vec<String> = [operation.route.method.as_str()]
        .into_iter()
        .chain(path.split('/').skip(1))
        .map(slug_from)
        .collect();
    let mut described = json!({
        "operationId": id.join("-"),
        "tags": [tag],
        "summary": operation.summary,
        "parameters": in_path.chain(in_query).collect::<Vec<_>>(),
        "responses": {operation.status.as_str(): success, "default": failure},
    });
    if let Some(content) = &operation.request {
        described["requestBody"] = json!({"content": content});
    }
    described
}
