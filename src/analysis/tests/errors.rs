use std::io;

use askama::Template;
use scraper::{Html, Selector};

use crate::analysis::charts::{ProgressPoint, Scale, progress};
use crate::analysis::*;
use crate::scoring::OutcomeKind::*;
use crate::scoring::{Difference, Item, Mark, Outcome, OutcomeKind, Outcomes};

/// An item is written as `LABEL START END`, or left empty.
fn outcomes(rows: &[(&str, OutcomeKind, &str, &str)]) -> Outcomes {
    let item = |key: &str| {
        let [label, start, end] = key.split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(Item {
            key: key.to_owned(),
            label: label.to_owned(),
            text: format!("at {start}"),
            marks: vec![Mark {
                span: start.parse().unwrap()..end.parse().unwrap(),
                entity_type: label.to_owned(),
            }],
        })
    };
    let items = rows
        .iter()
        .map(|&(document, kind, gold, predicted)| Outcome {
            document: document.to_owned(),
            kind,
            gold: item(gold),
            predicted: item(predicted),
            differences: Vec::new(),
            reason: None,
        });
    Outcomes {
        measure: "mentions".to_owned(),
        info: crate::scoring::implied_by("mentions"),
        items: items.collect(),
    }
}

fn run() -> Outcomes {
    outcomes(&[
        ("1", Right, "X 0 3", "X 0 3"),
        ("1", WrongBoundary, "X 4 9", "X 7 12"),
        ("2", Right, "Y 0 3", "Y 0 3"),
        ("3", WrongType, "X 0 3", "Y 0 3"),
        ("3", Missed, "Y 4 9", ""),
        ("4", Spurious, "", "X 10 99"),
    ])
}

fn text(_: &str) -> io::Result<Option<String>> {
    Ok(Some("αβγ <b>de&fg".to_owned()))
}

/// The text of each element that `selector` finds, with `|` between its own pieces of text.
fn found(fragment: &impl Template, selector: &str) -> Vec<String> {
    let html = Html::parse_fragment(&fragment.render().unwrap());
    let selector = Selector::parse(selector).unwrap();
    let texts = html.select(&selector).map(|element| {
        let pieces = element.text().map(str::trim).filter(|it| !it.is_empty());
        pieces.collect::<Vec<_>>().join("|")
    });
    texts.collect()
}

#[test]
fn the_matrix_has_every_item_once() {
    let summary = ErrorSummary::new(&run());
    assert_eq!(
        found(&summary, ".matrix tr"),
        [
            "Gold ↓ Run →|X|Y|Other fault|Missed",
            "X|1|1|1|0",
            "Y|0|1|0|1",
            "Spurious|1|0|0|0"
        ]
    );
    assert_eq!(
        found(&summary, ".figures div"),
        [
            "✓|Right|2",
            "≠|Wrong type|1",
            "↔|Wrong boundary|1",
            "−|Missed|1",
            "+|Spurious|1"
        ]
    );
}

#[test]
fn overlapping_marks_count_characters_and_text_stays_text() {
    let run = run();
    let view = DocumentView::new(&run, &Filter::default(), text).unwrap();
    let first = "article:first-of-type";
    assert_eq!(
        found(&view, &format!("{first} .text")),
        ["αβγ|2|<b>|de|1|&fg|1"]
    );
    assert_eq!(
        found(&view, &format!("{first} .in-gold")),
        ["αβγ", "<b>", "de"]
    );
    assert_eq!(
        found(&view, &format!("{first} .in-run")),
        ["αβγ", "de", "&fg"]
    );
    assert_eq!(found(&view, "article:last-of-type mark"), ["fg"]);
    assert!(found(&view, ".text b, [style], script").is_empty());
}

#[test]
fn numbers_in_a_row_are_a_range() {
    let keys = ["A 0 3", "B 0 3", "C 0 3", "D 0 2", "E 0 3", "F 0 3"];
    let run = outcomes(&keys.map(|key| ("1", Missed, key, "")));
    let view = DocumentView::new(&run, &Filter::default(), text).unwrap();
    assert_eq!(found(&view, "sup"), ["4", "1–3,|5,|6"]);
}

#[test]
fn a_long_text_keeps_the_surroundings_of_its_marks() {
    let run = outcomes(&[("1", Missed, "X 9000 9003", "")]);
    let long = |_: &str| Ok(Some(format!("{0}abc{0}", "x".repeat(9000))));
    let view = DocumentView::new(&run, &Filter::default(), long).unwrap();
    assert_eq!(found(&view, ".text mark"), ["abc"]);
    assert!(found(&view, ".text")[0].len() < 1100);
}

#[test]
fn filters_and_pages_choose_the_items() {
    let run = run();
    let shown = |label: &str, kind, document: &str| {
        let given = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        let filter = Filter {
            label: given(label),
            kind,
            document: given(document),
            page: 1,
        };
        let view = DocumentView::new(&run, &filter, text).unwrap();
        (found(&view, "h3").concat(), view.items)
    };
    assert_eq!(shown("", None, ""), ("134".into(), 5));
    assert_eq!(shown("Y", None, ""), ("3".into(), 2));
    assert_eq!(shown("X", Some(Right), ""), ("1".into(), 1));
    assert_eq!(shown("", None, " 2"), ("2".into(), 1));
    assert_eq!(shown("Z", None, ""), (String::new(), 0));

    let ids: Vec<_> = (1..=21).map(|id| id.to_string()).collect();
    let many = outcomes(&Vec::from_iter(
        ids.iter().map(|id| (id.as_str(), Missed, "X 0 1", "")),
    ));
    let filter = Filter {
        page: usize::MAX,
        ..Filter::default()
    };
    let last = DocumentView::new(&many, &filter, |_| Ok(None)).unwrap();
    assert_eq!(
        (last.page, last.pages, found(&last, "h3")),
        (3, 3, vec!["21".into()])
    );
}

#[test]
fn wrong_fields_stand_side_by_side_and_in_a_table_without_formulas() {
    let mut run = outcomes(&[("=cmd()", WrongFields, " 0 0", " 0 0")]);
    let difference = |path: &str, gold: &str, predicted: Option<&str>| Difference {
        path: path.to_owned(),
        gold: Some(gold.to_owned()),
        predicted: predicted.map(str::to_owned),
    };
    run.items[0].differences = vec![
        difference("entity 1: dose", "2", Some("3")),
        difference("entity 2: dose", "1", None),
    ];
    let view = DocumentView::new(&run, &Filter::default(), text).unwrap();
    assert_eq!(
        found(&view, "tbody tr"),
        ["entity 1: dose|2|3", "entity 2: dose|1|none"]
    );
    assert_eq!(found(&ErrorSummary::new(&run), "tbody tr"), ["dose|1|1|0"]);
    let table = String::from_utf8(errors_table(&run, b',')).unwrap();
    assert_eq!(
        table.lines().nth(1).unwrap(),
        "'=cmd(),wrong-fields,,at 0,0..0,,at 0,0..0,entity 1: dose: 2 -> 3 | entity 2: dose: 1 -> (none),"
    );
}

#[test]
fn a_disagreement_leaves_out_what_both_runs_get_wrong() {
    let a = run();
    let b = outcomes(&[
        ("1", Missed, "X 0 3", ""),
        ("1", Right, "X 4 9", "X 4 9"),
        ("2", Right, "Y 0 3", "Y 0 3"),
        ("2", Spurious, "", "X 10 99"),
        ("3", Missed, "X 0 3", ""),
        ("3", Right, "Y 4 9", "Y 4 9"),
        ("4", Spurious, "", "X 10 99"),
    ]);
    let disagreement = Disagreement::new(&a, &b);
    assert_eq!(
        [disagreement.found(), disagreement.avoided()],
        [[1, 2], [1, 0]]
    );
    let view = disagreement.view(1, text).unwrap();
    assert_eq!(found(&view, "h3"), ["1", "2", "3"]);
    assert_eq!(found(&view, ".sign"), ["A", "B", "A", "B"]);
    assert_eq!(Disagreement::new(&a, &a).only, [[&a.items[0]; 0]; 2]);
}

#[test]
fn the_audit_ranks_what_most_teams_hold_against_the_gold() {
    let team = |more: &[(&str, OutcomeKind, &str, &str)]| {
        let all = [
            ("1", Missed, "Rare 0 3", ""),
            ("2", Missed, "X 0 3", ""),
            ("3", Right, "X 0 3", "X 0 3"),
        ];
        outcomes(&[&all, more].concat())
    };
    let (disputed, lacking) = (
        ("4", WrongType, "X 0 3", "Y 0 3"),
        ("5", Spurious, "", "X 4 9"),
    );
    let (lone, missed) = (("6", Spurious, "", "X 4 9"), ("4", Missed, "X 0 3", ""));
    let teams = [
        &[disputed, lacking][..],
        &[disputed, lacking],
        &[missed, lacking, lone, lone],
    ]
    .map(team);
    let audit = GoldAudit::new(&teams);
    let lacking = audit
        .lacking
        .iter()
        .map(|it| (it.outcome.document.as_str(), it.teams));
    assert_eq!(lacking.collect::<Vec<_>>(), [("5", 3), ("4", 2)]);
    let unfound = GoldAudit::view(&audit.unfound, 1, text).unwrap();
    assert_eq!(found(&unfound, "h3"), ["2", "1"]);
    assert_eq!(
        found(&unfound, "small")[0],
        "On average a team finds 33% of such items."
    );
    let table = String::from_utf8(audit.table()).unwrap();
    assert!(table.lines().nth(2).unwrap().starts_with("2,4,disputed,X,"));
    let alone = GoldAudit::new(&teams[..1]);
    assert!(alone.lacking.is_empty() && alone.unfound.is_empty());
}

#[test]
fn charts_have_round_scales_and_a_dot_for_each_run() {
    let ticks = |values: &[f64]| {
        let ticks = Scale::around(values.iter().map(|&it| (it, None))).ticks();
        Vec::from_iter(ticks.into_iter().map(|tick| tick.1)).join(" ")
    };
    assert_eq!(ticks(&[0.61, 0.797]), "0.60 0.65 0.70 0.75 0.80");
    assert_eq!(ticks(&[-0.12, 0.3]), "-0.2 -0.1 0.0 0.1 0.2 0.3");
    assert_eq!(ticks(&[0.5]), "0.0 0.2 0.4 0.6 0.8 1.0");
    let points = [(9, 0.4), (1, 0.5)].map(|(time, value)| ProgressPoint {
        name: "<run>".to_owned(),
        time,
        when: format!("day {time}"),
        value,
        interval: None,
    });
    assert!(progress("F1", &points[..1], 2, false).is_none());
    let chart = progress("F1", &points, 2, false).unwrap();
    assert_eq!(
        found(&chart, "circle title"),
        ["<run>, day 1: 0.50", "<run>, day 9: 0.40"]
    );
}
