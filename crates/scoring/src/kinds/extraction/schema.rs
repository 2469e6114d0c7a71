//! Which fields an answer has, and how each is compared.

use serde_json::json;

use super::field::{Field, Type};
use super::values;
use crate::formats::queries::Join;
use crate::problems::wording::quoted;
use crate::problems::{TaskError, bad_settings};

const MAX_FIELDS: usize = 1000;
const MAX_LEVELS: usize = 16;

#[derive(Debug)]
pub(super) struct Schema {
    pub part_noun: String,
    /// The fields that hold values and are compared. A field's id is its place here.
    pub fields: Vec<Field>,
    /// The keys of a part.
    pub root: Vec<Key>,
    /// Pairs of fields that may not both be filled.
    pub exclusions: Vec<[u16; 2]>,
    /// Whether any field quotes the query, be it ignored or not.
    pub has_quotes: bool,
}

#[derive(Debug)]
pub(super) struct Key {
    pub name: String,
    pub path: String,
    pub aliases: Vec<String>,
    pub required: bool,
    pub holds: Holds,
}

#[derive(Debug)]
pub(super) enum Holds {
    Field(u16),
    Object(Vec<Key>),
    Ignored,
}

impl Key {
    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || self.aliases.iter().any(|alias| alias == name)
    }
}

impl Schema {
    pub fn new(
        entries: &[Field],
        ignored: &[String],
        part_noun: String,
    ) -> Result<Self, TaskError> {
        if entries.len() > MAX_FIELDS {
            let message = format!("A schema may have at most {MAX_FIELDS} fields.");
            return Err(bad_settings(message, "Give some the type json."));
        }
        for (position, field) in entries.iter().enumerate() {
            check(field, position, entries)?;
        }
        let is_known = |path: &&String| entries.iter().any(|field| is_within(&field.path, path));
        if let Some(path) = ignored.iter().find(|path| !is_known(path)) {
            return Err(bad_settings(
                format!(
                    "ignore_fields names {}, which the schema lacks.",
                    quoted(path)
                ),
                "Give the whole path of a field or an object, with dots between its keys.",
            ));
        }
        let (mut fields, mut root) = (Vec::new(), Vec::new());
        for field in entries {
            let Some(key) = insert(&mut root, &field.path, 0, ignored) else {
                continue;
            };
            (key.required, key.aliases) = (field.required, field.aliases.clone());
            if field.value_type != Type::Object {
                key.holds = Holds::Field(fields.len() as u16);
                fields.push(field.clone());
            }
        }
        if fields.is_empty() {
            return Err(bad_settings(
                "The schema leaves no field to compare.",
                "List a field under schema, or take one out of ignore_fields.",
            ));
        }
        settle(&mut root)?;
        let id_of = |path: &String| fields.iter().position(|field| field.path == *path);
        let exclusions = (0..).zip(&fields).flat_map(|(id, field)| {
            let others = field.excludes.iter().filter_map(id_of);
            others.map(move |other| [id, other as u16])
        });
        Ok(Self {
            part_noun,
            exclusions: exclusions.collect(),
            has_quotes: entries.iter().any(|field| field.quotes),
            fields,
            root,
        })
    }

    pub fn paths(&self) -> Vec<String> {
        self.fields.iter().map(|field| field.path.clone()).collect()
    }

    pub fn field(&self, id: u16) -> &Field {
        &self.fields[usize::from(id)]
    }

    /// The field that is counted as wrong when the object at `path` is something else. It is one
    /// that every measure compares, if the object has such a field.
    pub fn stand_in(&self, path: &str) -> u16 {
        let within = (0..)
            .zip(&self.fields)
            .filter(|(_, field)| path.is_empty() || is_within(&field.path, path));
        within
            .min_by_key(|(_, field)| field.quotes)
            .map_or(0, |(id, _)| id)
    }

    /// All that a score depends on. What only draws a warning is left out.
    pub fn fingerprint(&self) -> String {
        fn aliases(keys: &[Key], out: &mut String) {
            for key in keys
                .iter()
                .filter(|key| !matches!(key.holds, Holds::Ignored))
            {
                *out += &json!([key.path, key.aliases]).to_string();
                if let Holds::Object(inner) = &key.holds {
                    aliases(inner, out);
                }
            }
        }
        let mut text = String::new();
        for field in &self.fields {
            let how = (
                field.value_type,
                field.list,
                field.quotes,
                field.false_is_empty,
            );
            text += &json!([field.path, how]).to_string();
        }
        aliases(&self.root, &mut text);
        text
    }
}

fn is_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Finds or makes the key at `path`, of which `start` bytes lead to `keys`. None if it is ignored.
fn insert<'k>(
    keys: &'k mut Vec<Key>,
    path: &str,
    start: usize,
    ignored: &[String],
) -> Option<&'k mut Key> {
    let end = path[start..]
        .find('.')
        .map_or(path.len(), |dot| start + dot);
    let position = keys.iter().position(|key| key.path == path[..end]);
    let position = position.unwrap_or_else(|| {
        keys.push(Key {
            name: path[start..end].to_owned(),
            path: path[..end].to_owned(),
            aliases: Vec::new(),
            required: false,
            holds: match ignored.iter().any(|outer| *outer == path[..end]) {
                true => Holds::Ignored,
                false => Holds::Object(Vec::new()),
            },
        });
        keys.len() - 1
    });
    let key = &mut keys[position];
    if end == path.len() {
        return (!matches!(key.holds, Holds::Ignored)).then_some(key);
    }
    match &mut key.holds {
        Holds::Object(inner) => insert(inner, path, end + 1, ignored),
        _ => None,
    }
}

/// Ignores objects whose fields all are, and checks that no alias has two meanings.
fn settle(keys: &mut [Key]) -> Result<(), TaskError> {
    for key in keys.iter_mut() {
        if let Holds::Object(inner) = &mut key.holds {
            settle(inner)?;
            if inner.iter().all(|key| matches!(key.holds, Holds::Ignored)) {
                (key.holds, key.required) = (Holds::Ignored, false);
            }
        }
    }
    let is_shared = |alias: &&String| keys.iter().filter(|key| key.is_called(alias)).count() > 1;
    match keys.iter().flat_map(|key| &key.aliases).find(is_shared) {
        Some(alias) => Err(bad_settings(
            format!("The alias {} could be either of two fields.", quoted(alias)),
            "Give each key of an object its own names.",
        )),
        None => Ok(()),
    }
}

fn check(field: &Field, position: usize, entries: &[Field]) -> Result<(), TaskError> {
    let Field {
        path, value_type, ..
    } = field;
    let is_bad_key =
        |key: &str| key.is_empty() || key.trim() != key || key.contains(char::is_control);
    let is_object = *value_type == Type::Object;
    let has_inner = entries
        .iter()
        .any(|other| other.path != *path && is_within(&other.path, path));
    let is_other_field = |other: &String| {
        let has_it = |entry: &Field| entry.path == *other && entry.value_type != Type::Object;
        other != path && entries.iter().any(has_it)
    };
    let (flaw, fix) = if path.len() > 200
        || path.split('.').count() > MAX_LEVELS
        || path.split('.').any(is_bad_key)
    {
        (
            "has an unusable path",
            "Join up to 16 keys with dots, in at most 200 bytes.",
        )
    } else if entries[..position]
        .iter()
        .any(|earlier| earlier.path == *path)
    {
        ("is listed twice", "Keep one of them.")
    } else if has_inner && !is_object {
        (
            "has both a value and fields inside it",
            "Give it the type object, or leave it out.",
        )
    } else if is_object && !has_inner {
        (
            "is an object with no fields",
            "List its fields, or give it the type json.",
        )
    } else if is_object && (field.list.is_some() || field.quotes || !field.excludes.is_empty()) {
        (
            "is an object, which takes no list, quotes or excludes",
            "Put those on its fields. For a list of objects, use the type json.",
        )
    } else if *value_type != Type::Code && !field.values.is_empty() {
        (
            "has values but is no code",
            "Give it the type code, or leave the values out.",
        )
    } else if field
        .values
        .iter()
        .any(|code| code.is_empty() || values::tidy(code, false) != *code)
    {
        (
            "has a code that no answer could match",
            "Write codes in Unicode form NFC, with no spaces around them.",
        )
    } else if field.false_is_empty && (*value_type != Type::Boolean || field.list.is_some()) {
        (
            "has false_is_empty but is no single boolean",
            "Leave that out.",
        )
    } else if field.format.is_some() && values::sample_moment(field).is_none() {
        (
            "has a format that does not suit its type",
            "A date takes a format such as %Y/%m/%d, and a time one such as %H:%M.",
        )
    } else if !field.excludes.iter().all(is_other_field) {
        (
            "excludes something that is no other field",
            "Give whole paths, with dots between their keys.",
        )
    } else {
        return Ok(());
    };
    Err(bad_settings(
        format!("The schema's field {} {flaw}.", quoted(path)),
        fix,
    ))
}

/// The kind of task, which is no more than its schema.
#[derive(Debug)]
pub(crate) struct Extraction {
    pub(super) join: Join,
    pub(super) schema: Schema,
}
