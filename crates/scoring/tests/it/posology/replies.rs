//! Answers that come as a language model's raw text.

use serde_json::json;

use super::*;

#[test]
fn json_is_recovered_from_a_reply() {
    let (object, list) = (instruction(), json!([instruction()]));
    let replies = [
        list.to_string(),
        object.to_string(),
        json!(list.to_string()).to_string(),
        json!({"query": QUERY, "entities": list}).to_string(),
        json!({"entities": object.to_string()}).to_string(),
        format!("Bien sûr ! C'est : {list} J'espère que cela aide [1]."),
        format!("D'après [1] et {{ce schéma}}, sans [] ni {{\"a\": 1}} [voir plus bas : {object}"),
        format!("```\n{list:#}\n```"),
        format!("```json\n{list:#}"),
        format!("Exemple : {{\"designation\": \"x\"}}\n```JSON\r\n{list}\r\n```\n```json\n[]\n```"),
        format!("```text\n{QUERY}\n```\nDonc {list}"),
        format!("<think>Peut-être ```[{{\"designation\": \"x\"}}]``` ou [{{</think>{list}"),
        format!("[{{\"designation\": oups}}] Pardon : {list}"),
    ];
    for reply in replies {
        let report = report_on(json!(reply));
        assert_eq!(
            (right(&report), codes(&report)),
            ([1, 1], vec![]),
            "{reply}"
        );
    }
    assert_eq!(right(&report_on(object)), [1, 1]);
    assert_eq!(right(&report_on(json!({"entities": list}))), [1, 1]);
}

#[test]
fn near_json_is_repaired_with_a_note() {
    let list = json!([instruction()]).to_string();
    let python = list.replace('"', "'");
    let replies = [
        python.clone(),
        python.replace("2 gélules", r"2\xa0gélules"),
        python.replacen(
            '{',
            "{'as_needed': {'as_needed': False, 'as_needed_for': None}, ",
            1,
        ),
        list.replace('}', ", }").replace(']', ",\n]"),
        format!(
            "Voici :\n```json\n{}\n```",
            list.replacen(',', ", // l'unité [\n", 1)
        ),
        list.replace("pendant 5", "pendant\n5"),
    ];
    for reply in replies {
        let report = report_on(json!(reply));
        assert_eq!(
            (right(&report), codes(&report)),
            ([1, 1], vec!["repaired-answers"]),
            "{reply}"
        );
    }
}

#[test]
fn quotes_and_brackets_in_strings_stay_text() {
    let text = "jusqu'à \"midi\" ]}, True // ,]";
    let gold = changed(json!({"designation": text}));
    let python = instruction().to_string().replace('"', "'");
    let replies = [
        format!("Voici {gold} !"),
        gold.to_string().replacen("\"gélule\"", "\"gélule\",", 1),
        python.replace("2 gélules", text),
        python.replace("2 gélules", &text.replace('\'', "\\'")),
    ];
    for reply in replies {
        assert_eq!(
            right(&report_against(gold.clone(), json!(reply))),
            [1, 1],
            "{reply}"
        );
    }
}

#[test]
fn an_unreadable_reply_is_a_wrong_answer_with_a_warning() {
    let object = instruction();
    let replies = [
        (json!("Je ne peux pas répondre."), "holds no JSON"),
        (json!(""), "holds no JSON"),
        (json!("42"), "holds no JSON"),
        (json!(42), "holds no JSON"),
        (json!("__import__('os').getcwd()"), "holds no JSON"),
        (
            json!(format!("[{object}, {{\"designation\": \"1 gé")),
            "cut off",
        ),
        (json!(format!("<think>Je dirais {object}")), "cut off"),
        (
            json!(format!("[{{\"designation\": oups}}, {object}]")),
            "broken",
        ),
        (
            json!(format!("{}1{}", "{\"a\":".repeat(500), "}".repeat(500))),
            "broken",
        ),
        (json!("[{".repeat(200_000)), "cut off"),
        (json!("{'a'} ".repeat(50_000)), "broken"),
    ];
    for (reply, why) in replies {
        let report = report_on(reply);
        assert_eq!(field_counts(&report.measures), [0, 0, 11], "{why}");
        assert_eq!(codes(&report), ["unreadable-answer"]);
        let message = &report.problems[0].message;
        assert!(
            message.contains("record 1") && message.contains(why),
            "{message}"
        );
    }
}

#[test]
fn a_reply_that_is_cut_off_anywhere_earns_nothing() {
    let whole = format!("Voici :\n```json\n{}", json!([instruction()]));
    let cuts: Vec<_> = whole
        .char_indices()
        .map(|(end, _)| (QUERY, json!(whole[..end])))
        .collect();
    let gold = records(vec![(QUERY, json!([instruction()])); cuts.len()]);
    let report = folder(gold, records(cuts.clone())).report();
    assert_eq!(field_counts(&report.measures)[..2], [0, 0]);
    assert_eq!(report.problems[0].count, cuts.len() as u64);
}

#[test]
fn more_of_an_answer_after_the_first_is_warned_of() {
    let object = instruction();
    for reply in [
        format!("{object}\n{object}"),
        format!("{object},{object}]"),
        format!("```json\n{object}\n```\nEt :\n```json\n{object}\n```"),
        format!("{object}\n{{\"designation\": \"é"),
    ] {
        assert_eq!(
            codes(&report_on(json!(reply))),
            ["several-answers"],
            "{reply}"
        );
    }
}

#[test]
fn what_python_writes_for_a_failed_call_is_a_wrong_answer() {
    let gold = records([(QUERY, json!([instruction()]))]);
    for answer in [
        "NaN",
        r#""Voici \ud83d""#,
        r#""\\ud83d \ude00 \ud83d\ude00 \u00e9 \ud83dé""#,
    ] {
        let run = format!(r#"[{{"query": "{QUERY}", "entities": {answer}}}]"#);
        assert_eq!(right(&folder(&gold, run).report()), [0, 0], "{answer}");
    }
}
