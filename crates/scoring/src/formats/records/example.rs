//! Writes items in a layout, and puts a layout into words, for the participants' page.

use serde_json::{Map, Value};

use crate::formats::{Column, json_lines};
use crate::layout::{Ends, Layout, Selector};
use crate::problems::wording::code_span;

/// A value, under a name or at a position.
type Cell = (Selector, Value);

/// The names of formats, each with `items` in it. Those come as objects under the columns' titles.
pub(crate) fn laid_out(
    items: &[Value],
    columns: &[Column],
    layout: &Layout,
) -> Vec<(String, String)> {
    let rows = Vec::from_iter(items.iter().map(|item| cells(item, columns, layout)));
    if layout.lines.is_some() {
        let answer = |[_, rest]: &[Vec<Cell>; 2]| Some(format!("{}\n", rest.first()?.1.as_str()?));
        return vec![(
            "The first lines".to_owned(),
            rows.iter().filter_map(answer).collect(),
        )];
    }
    let flat = Vec::from_iter(
        rows.iter()
            .map(|[id, rest]| in_order([&id[..], rest].concat())),
    );
    let records = match &layout.items {
        None => Vec::from_iter(flat.iter().map(|cells| json_of(cells))),
        Some(path) => Vec::from_iter(rows.chunk_by(|a, b| a[0] == b[0]).map(|rows| {
            let items = rows
                .iter()
                .map(|[_, rest]| json_of(&in_order(rest.clone())));
            json_of(&in_order(
                [
                    &rows[0][0][..],
                    &[(Selector::Name(path.clone()), items.collect())],
                ]
                .concat(),
            ))
        })),
    };
    if let Some(path) = &layout.records {
        let whole = json_of(&[(Selector::Name(path.clone()), records.into())]);
        return vec![("JSON".to_owned(), format!("{whole:#}\n"))];
    }
    let is_cell = |(selector, value): &Cell| {
        !value.is_object() && !selector.describe(str::to_owned).contains('.')
    };
    let is_table = layout.items.is_none() && flat.iter().flatten().all(is_cell);
    let table = is_table.then(|| ("TSV".to_owned(), table_of(&flat)));
    table
        .into_iter()
        .chain([("JSON Lines".to_owned(), json_lines(&records))])
        .collect()
}

/// Those of the id, and the others.
fn cells(item: &Value, columns: &[Column], layout: &Layout) -> [Vec<Cell>; 2] {
    let mut cells = [Vec::new(), Vec::new()];
    for (title, value) in item.as_object().into_iter().flatten() {
        let role = columns
            .iter()
            .find(|column| column.title == title)
            .map_or("", |column| column.role);
        let number = |label: &Value| {
            layout
                .classes
                .iter()
                .position(|class| label == class)
                .map_or(label.clone(), Value::from)
        };
        let value = match value {
            Value::Array(labels) if role == "label" => labels.iter().map(number).collect(),
            label if role == "label" => number(label),
            other => other.clone(),
        };
        let cells = &mut cells[usize::from(role != columns[0].role)];
        match layout.roles.get(role) {
            Some(Selector::Constant { .. }) => {}
            Some(Selector::Several(parts)) => {
                let id = value.as_str().map_or(value.to_string(), str::to_owned);
                cells.extend(
                    parts.iter().cloned().zip(
                        id.splitn(parts.len(), '/')
                            .chain(std::iter::repeat("1"))
                            .map(Value::from),
                    ),
                );
            }
            Some(selector) => cells.push((selector.clone(), value)),
            // Where columns go by position, one that has none cannot be given.
            None if layout.has_positions()
                && role != columns[0].role
                && layout.names().next().is_none() => {}
            None => cells.push((Selector::Name(title.clone()), value)),
        }
    }
    cells
}

/// Puts each positioned cell in its place, with named ones or fillers between them.
fn in_order(cells: Vec<Cell>) -> Vec<Cell> {
    let position = |cell: &Cell| match cell.0 {
        Selector::Position(position) => Some(position),
        _ => None,
    };
    let mut named = cells
        .iter()
        .filter(|cell| position(cell).is_none())
        .cloned();
    let placed = (1..=cells.iter().filter_map(position).max().unwrap_or(0)).map(|at| {
        let own = cells
            .iter()
            .find(|cell| position(cell) == Some(at))
            .cloned();
        own.or_else(|| named.next())
            .unwrap_or((Selector::Position(at), "x".into()))
    });
    let placed = Vec::from_iter(placed);
    placed.into_iter().chain(named).collect()
}

fn has_names(cells: &[Cell]) -> bool {
    cells
        .iter()
        .any(|(selector, _)| matches!(selector, Selector::Name(_)))
}

fn json_of(cells: &[Cell]) -> Value {
    if !has_names(cells) {
        return cells.iter().map(|(_, value)| value.clone()).collect();
    }
    let mut object = Value::Object(Map::new());
    for (selector, value) in cells {
        let path = selector.describe(str::to_owned);
        let place = path.split('.').fold(&mut object, |outer, key| {
            if !outer.is_object() {
                *outer = Value::Null;
            }
            &mut outer[key]
        });
        *place = value.clone();
    }
    object
}

fn table_of(rows: &[Vec<Cell>]) -> String {
    let mut table = csv::WriterBuilder::new()
        .delimiter(b'\t')
        .flexible(true)
        .from_writer(Vec::new());
    let header = rows.first().filter(|row| has_names(row)).map(|row| {
        Vec::from_iter(
            row.iter()
                .map(|(selector, _)| selector.describe(str::to_owned)),
        )
    });
    let text = |(_, value): &Cell| value.as_str().map_or(value.to_string(), str::to_owned);
    for row in header
        .into_iter()
        .chain(rows.iter().map(|row| row.iter().map(text).collect()))
    {
        table.write_record(row).expect("memory can be written");
    }
    String::from_utf8_lossy(&table.into_inner().expect("memory can be written")).into_owned()
}

/// Markdown: the preset's own `description` under the layout's names, and what else the layout says.
pub(crate) fn describe_layout(description: &str, columns: &[Column], layout: &Layout) -> String {
    let (mut description, mut points) = (description.to_owned(), Vec::new());
    points.extend(
        layout
            .file
            .iter()
            .map(|name| format!("In an archive, the file is named {}.", code_span(name))),
    );
    points.extend(layout.lines.iter().map(|count| {
        format!("Give no ids and no header. The file has {count} lines, each with the answer for one document, in the order in which they were released.")
    }));
    points.extend(
        layout
            .records
            .iter()
            .map(|key| format!("In JSON, the records stand under {}.", code_span(key))),
    );
    points.extend(
        layout
            .items
            .iter()
            .map(|key| format!("Each record lists its items under {}.", code_span(key))),
    );
    for (role, selector) in &layout.roles {
        if let Selector::Name(name) = selector {
            for column in columns.iter().filter(|column| column.role == role) {
                description = description.replace(&code_span(column.title), &code_span(name));
            }
        }
        let place = selector.describe(code_span);
        points.push(match (role.as_str(), selector) {
            (_, Selector::Constant { .. }) => {
                format!("The {role} is {place}, and needs no column.")
            }
            ("spans", _) => format!("The offsets are in {place}, as in `14-32`, or `14-32,40-50` for a mention in two parts."),
            ("passage", _) => format!("Offsets count from the start of the passage that {place} names, such as `title` or `abstract`."),
            ("tokens" | "tags", _) => format!("The {role} are in {place}."),
            _ => format!("The {role} is in {place}."),
        });
    }
    points.extend(
        (layout.ends == Ends::Inclusive)
            .then(|| "An end is the offset of the last character itself.".to_owned()),
    );
    let list = |values: &mut dyn Iterator<Item = String>| Vec::from_iter(values).join(", ");
    if !layout.none.is_empty() {
        points.push(format!(
            "For a document with nothing in it, write a row with {}.",
            list(&mut layout.none.iter().map(|it| code_span(it)))
        ));
    }
    if !layout.classes.is_empty() {
        points.push(format!(
            "Numbers stand for classes: {}.",
            list(
                &mut layout
                    .classes
                    .iter()
                    .enumerate()
                    .map(|(number, name)| format!("{number} for {}", code_span(name)))
            )
        ));
    }
    for (key, wanted) in &layout.filter {
        points.push(format!(
            "A record that has {} counts only if that is {}.",
            code_span(key),
            code_span(&wanted.to_string())
        ));
    }
    format!(
        "{}\n\nThis task has a layout of its own:\n\n- {}\n",
        description.trim_end(),
        points.join("\n- ")
    )
}
