use askama::Template;
use serde_json::{Value, json};

use crate::analysis::VerdictsView;
use crate::scoring::judging::scripted::{chatting, entailing};
use crate::scoring::{FileRole, Judging, Limits, ReadOptions, Settings, Source, Task, TaskSpec};

fn page(settings: Settings, [gold, run]: [Value; 2], judging: &Judging) -> String {
    let folder = tempfile::tempdir().unwrap();
    let [gold, run] = [("gold", gold), ("run", run)].map(|(name, record)| {
        std::fs::write(folder.path().join(name), record.to_string()).unwrap();
        Source::new(folder.path().join(name))
    });
    let spec = TaskSpec::new(settings, [(FileRole::Gold, gold)].into());
    let task = Task::load(&spec, &Limits::default())
        .unwrap()
        .judged_by(judging)
        .unwrap();
    let (_, verdicts) = task.judge(&run, &ReadOptions::default()).unwrap();
    VerdictsView::new(&verdicts.unwrap(), 7).render().unwrap()
}

#[test]
fn overlapping_errors_show_the_graver_severity_and_text_stays_text() {
    let judging = chatting(|_, _| {
        "Location: <b> two\nExplanation: <i>\nSeverity: 2\nLocation: two three\nSeverity: 4\n\
         Location: four\nOverall score: Poor"
            .to_owned()
    });
    let mut settings = Settings::new("openlgauge");
    settings.set("aspects", ["simplification"]);
    let records = [
        json!({"id": 1, "input": "one"}),
        json!({"id": 1, "output": "<b> two three"}),
    ];
    let html = page(settings, records, &judging);
    let marks =
        "<mark class=\"severity-2\">&#60;b&#62; </mark><mark class=\"severity-4\">two</mark>";
    assert!(
        html.contains(marks) && html.contains("Not found in the output: “four”"),
        "{html}"
    );
    assert!(!html.contains("<b>") && !html.contains("<i>"));
}

#[test]
fn the_page_shows_verdicts_and_sources_as_text() {
    let records = [
        json!({"example_id": 1, "input": "[0] u0. [1] u1. [2] u2.", "reference": "One holds. Two holds. Three holds."}),
        json!({"example_id": 1, "output": "<script>u1</script> is here [1][2]."}),
    ];
    let html = page(
        Settings::new("doclens"),
        records,
        &entailing(|premise, _| premise.contains("u1.")),
    );
    let page = scraper::Html::parse_fragment(&html);
    let texts = |selector| -> Vec<String> {
        let selector = scraper::Selector::parse(selector).unwrap();
        let found = page
            .select(&selector)
            .map(|element| element.text().collect::<String>());
        found
            .map(|text| Vec::from_iter(text.split_whitespace()).join(" "))
            .collect()
    };
    assert!(texts("script, [style]").is_empty());
    assert_eq!(texts(".verdict-unsupported").len(), 4);
    assert_eq!(
        texts(".verdict-supported + div > p:first-child"),
        ["<script>u1</script> is here [1][2]."]
    );
    assert_eq!(texts("blockquote"), ["[1] u1.", "[2] u2. Not needed."]);
}
