//! The tables of teams, methods and the gold.

use indexmap::IndexSet;

use super::PackInput;
use super::table::{Cell, Table};
use crate::scoring::thousands;

type Fields = [(String, String)];

pub(super) fn tables(input: &PackInput) -> [Table; 3] {
    let teams = input.teams.iter().map(|team| {
        let runs = input
            .runs
            .iter()
            .filter(|run| run.team == team.name)
            .count();
        (
            vec![Cell::of_text(&team.name), Cell::Count(runs as u64)],
            &team.fields[..],
        )
    });
    let mut described: Vec<_> = input
        .runs
        .iter()
        .filter(|run| run.fields.iter().any(|it| !it.1.is_empty()))
        .collect();
    described.sort_by_cached_key(|run| input.runs.iter().position(|it| it.team == run.team));
    let runs = described.into_iter().map(|run| {
        (
            [&run.team, &run.name].map(|it| Cell::of_text(it)).into(),
            &run.fields[..],
        )
    });
    [
        answers(
            "teams",
            "The teams, as they describe themselves.",
            ["Team", "Runs"],
            teams.collect(),
        ),
        answers(
            "methods",
            "The runs, as their teams describe them.",
            ["Team", "Run"],
            runs.collect(),
        ),
        gold(input),
    ]
}

/// A column for each field that anyone filled in.
fn answers(
    name: &'static str,
    caption: &str,
    first: [&str; 2],
    rows: Vec<(Vec<Cell>, &Fields)>,
) -> Table {
    let fields = rows.iter().flat_map(|(_, fields)| *fields);
    let titles: IndexSet<_> = fields.map(|(title, _)| title.as_str()).collect();
    let row = |(mut cells, fields): (Vec<Cell>, &Fields)| {
        cells.extend(titles.iter().map(|title| {
            let answers = fields.iter().filter(|field| field.0 == *title);
            Cell::of_text(&Vec::from_iter(answers.map(|field| field.1.as_str())).join("; "))
        }));
        cells
    };
    let columns: Vec<_> = first.iter().chain(&titles).collect();
    Table::new(name, caption.to_owned(), &columns).with_rows(rows.into_iter().map(row).collect())
}

fn gold(input: &PackInput) -> Table {
    let gold = input.gold;
    let total: u64 = gold.labels.iter().map(|(_, count)| count).sum();
    let row = |name: &str, count: u64, total: u64| {
        let share = (total > 0).then(|| count as f64 / total as f64);
        vec![
            Cell::of_text(name),
            Cell::Count(count),
            Cell::of_score(share),
        ]
    };
    let mut caption = "The gold".to_owned();
    if let Some(scored) = gold.scored_documents {
        caption += &format!(" of the {} scored documents", thousands(scored));
    }
    if let Some(released) = gold
        .released_documents
        .filter(|&it| Some(it) > gold.scored_documents)
    {
        caption += &format!(", among {} released", thousands(released));
    }
    let mut table = Table::new("gold", caption + ".", &["Type", "Items", "Share"]);
    let mut rows: Vec<_> = gold
        .labels
        .iter()
        .map(|(label, count)| row(label, *count, total))
        .collect();
    match rows.is_empty() {
        true => rows.extend(gold.gold_items.map(|items| row("All", items, 0))),
        false => table.footer.push(row("All", total, 0)),
    }
    table.with_rows(rows)
}
