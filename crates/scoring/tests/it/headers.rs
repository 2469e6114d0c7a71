//! Tables whose columns cannot be told, and whether the message names the cause.

use super::fixture::{COUNTS, ENTITIES, Folder, RUN, counts, error_of, report_of};

/// The clean run under a header, with each row's four fields rewritten.
fn table(header: &str, row: impl Fn(usize, [&str; 4]) -> String) -> String {
    let rows = RUN.lines().enumerate().map(|(index, line)| {
        let fields: Vec<_> = line.split('\t').collect();
        row(index, fields.try_into().unwrap()) + "\n"
    });
    format!("{header}\n{}", rows.collect::<String>())
}

fn with_fifth(header: &str) -> String {
    table(header, |_, fields| fields.join(",") + ",AGONIST")
}

#[test]
fn a_prediction_beside_a_type_is_not_guessed_at() {
    for name in [
        "prediction",
        "pred",
        "predicted_type",
        "y_pred",
        "type_pred",
        "Pred Label",
    ] {
        for label in ["type", "label"] {
            let headed = with_fifth(&format!("pmid,{label},arg1,arg2,{name}"));
            let object = format!(
                r#"{{"pmid": 12488248, "{label}": "AGONIST", "arg1": "T1", "arg2": "T3", "{name}": "INHIBITOR"}}"#
            );
            for run in [
                headed.replace(' ', "").replace(',', " "),
                headed.replace("arg1,arg2", "x,y"),
                format!("# {headed}"),
                headed,
                object,
            ] {
                assert_eq!(error_of(&run).code, "ambiguous-column", "{run}");
            }
        }
    }
    let error = error_of(with_fifth("pmid,type,arg1,arg2,pred_arg2"));
    assert!(error.message.contains("could both be arg2"), "{error}");
}

#[test]
fn a_prediction_is_read_where_nothing_competes_with_it() {
    for header in [
        "pmid,predicted_type,arg1,arg2,gold",
        "pmid,y_pred,arg1,arg2,y_true",
        "pmid,type,arg1,arg2,prediction_score",
        "pmid,type,x,y,z",
    ] {
        assert_eq!(counts(&report_of(with_fifth(header))), COUNTS, "{header}");
    }
}

#[test]
fn a_name_that_ends_in_pmid_beats_a_bare_id() {
    let run = table("id,article_pmid,type,arg1,arg2", |index, fields| {
        format!("{index},{}", fields.join(","))
    });
    assert_eq!(counts(&report_of(run)), COUNTS);
}

#[test]
fn a_missing_column_is_named() {
    let without_id = |_, [_, label, a, b]: [&str; 4]| format!("{label},{a},{b}");
    let indexed = |index, fields: [&str; 4]| format!("{index},{}", fields[1..].join(","));
    for (run, says) in [
        (table("type,arg1,arg2", without_id), "header names no pmid"),
        (table("", without_id), "no pmid"),
        (table("", |_, row| without_id(0, row) + ",0.9"), "no pmid"),
        (
            table("", |_, [id, _, a, b]| format!("{id},{a},{b}")),
            "no type",
        ),
        (
            table("pmid,arg1,arg2,score", |_, [id, _, a, b]| {
                format!("{id},{a},{b},1")
            }),
            "no type",
        ),
        (
            table("paper,arg1,arg2,type", |_, [id, label, a, b]| {
                format!("{id},{a},{b},{label}")
            }),
            "no pmid",
        ),
        (table(",type,arg1,arg2", indexed), "row numbers"),
        (table("", indexed), "row numbers"),
        (
            table("id,paper,type,arg1,arg2", |index, row| {
                format!("{index},{}", row.join(","))
            }),
            "row numbers",
        ),
        (
            table("", |_, [_, label, a, b]| format!("team,{label},{a},{b}")),
            "holds words",
        ),
    ] {
        let error = error_of(&run);
        assert!(
            error.code == "missing-column" && error.message.contains(says),
            "{error}\n{run}"
        );
    }
    let entities: String = ENTITIES
        .lines()
        .map(|line| line.split_once('\t').unwrap().1.to_owned() + "\n")
        .collect();
    let error = Folder::new().with("entities", entities).task_error();
    assert!(error.message.contains("no pmid"), "{error}");
}
