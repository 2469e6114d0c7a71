//! `goldboard doclens`, on the original's files.

use serde_json::{Value, json};

use super::Desk;
use super::mock::{Mock, Reply};
use crate::cli::output_of;

const ALL: &str = "--eval_claim_recall --eval_claim_precision --eval_citations";
const SCORES: [&str; 4] = [
    "claim_recall",
    "claim_precision",
    "citation_recall",
    "citation_precision",
];
const RECALL: &str = "r.claim_min1max30.claim_scores";
const PRECISION: &str = "r.output_claim_min1max30.output_claim_scores";

fn claims(verdicts: &[u8]) -> Value {
    verdicts
        .iter()
        .map(|verdict| json!({"claim": "c", "entailment_prediction": verdict}))
        .collect()
}

fn sentence(citations: &[u8], verdict: u8, provenance: &[u8]) -> Value {
    json!({"citations": citations, "entailment_prediction": verdict, "provenance": provenance})
}

fn aggregate(desk: &Desk, flags: &str) -> Value {
    desk.run(&format!(
        "doclens aggregate --result_file r.json {ALL} {flags}"
    ))
    .json()
}

fn totals(scores: &Value) -> [f64; 4] {
    SCORES.map(|name| scores[name]["total"].as_f64().unwrap())
}

#[test]
fn aggregate_pools_counts_as_the_original_does() {
    let desk = Desk::new("kind = 'entailment'");
    desk.write(
        RECALL,
        &json!({"full": {"a": claims(&[1, 1, 1, 0]), "b": claims(&[0]), "c": claims(&[0, 0])}}),
    );
    desk.write(
        PRECISION,
        &json!({"full": {"a": claims(&[1, 1, 1, 0]), "b": claims(&[0, 0]), "c": []}}),
    );
    let a = [
        sentence(&[0, 2], 1, &[0]),
        sentence(&[1, 3], 0, &[1]),
        sentence(&[1, 3], 1, &[1]),
        sentence(&[9], 0, &[]),
    ];
    let b = [
        sentence(&[0], 1, &[0]),
        json!({"citations": [], "entailment_prediction": 0}),
    ];
    desk.write(
        "results/r.citations.score",
        &json!({"full": {"a": a, "b": b, "c": []}}),
    );
    assert_eq!(
        totals(&aggregate(&desk, "--eval_model GPT")),
        [3.0 / 7.0, 0.5, 0.5, 0.375]
    );

    let one = "doclens aggregate --result_file r.json --eval_claim_precision --eval_model";
    let expected = json!({
        "claim_recall": {"total": 0}, "claim_precision": {"full": 0.5, "total": 0.5},
        "citation_recall": {"total": 0}, "citation_precision": {"total": 0},
    });
    assert_eq!(desk.run(&format!("{one} GPT")).json(), expected);
    assert_eq!(
        desk.run(&format!("{one} GPT --rules exact")).json()["claim_recall"],
        json!({"total": null})
    );
    assert!(
        desk.fail(&format!("{one} TRUE"))
            .contains("there is no r.output_claim_min1max30.output_claim_scores.TRUE")
    );
}

#[test]
fn aggregate_gives_each_section_and_their_pooled_total() {
    let desk = Desk::new("kind = 'entailment'");
    let names = [
        "subjective",
        "objective_exam",
        "objective_results",
        "assessment_and_plan",
    ];
    let file = |lists: [Value; 4]| -> Value {
        names
            .into_iter()
            .zip(lists.map(|list| json!({ "n": list })))
            .collect()
    };
    desk.write(
        &format!("{RECALL}.TRUE"),
        &file([&[1, 1, 0][..], &[1], &[], &[0, 0]].map(claims)),
    );
    desk.write(
        &format!("{PRECISION}.TRUE"),
        &file([&[1, 1][..], &[1, 0], &[], &[]].map(claims)),
    );
    let exam = json!([sentence(&[3, 4], 1, &[3, 4]), sentence(&[5], 0, &[])]);
    desk.write(
        "r.citations.score.TRUE",
        &file([
            json!([sentence(&[0, 1, 2], 1, &[0, 1])]),
            exam,
            json!([]),
            json!([]),
        ]),
    );
    let scores = aggregate(&desk, "--eval_model TRUE --dataset_name acibench");
    let third = 2.0 / 3.0;
    assert_eq!(totals(&scores), [0.5, 0.75, third, third]);
    let rows = names.map(|section| SCORES.map(|name| scores[name][section].as_f64().unwrap()));
    assert_eq!(
        rows,
        [
            [third, 1.0, 1.0, third],
            [1.0, 0.5, 0.5, third],
            [0.0; 4],
            [0.0; 4]
        ]
    );
}

#[test]
fn aggregate_passes_questions_that_a_chat_judge_finds_the_same() {
    let desk = Desk::new("kind = 'entailment'");
    let file = |records: [Value; 4]| {
        let by_id: Value = ["q1", "q2", "q3", "q4"]
            .into_iter()
            .zip(records.map(|one| json!([one])))
            .collect();
        json!({ "full": by_id })
    };
    let verdicts = |each: [u8; 4]| file(each.map(|verdict| json!({ "prediction": verdict })));
    for (model, ending, claims) in [
        ("GPT", "", [0.5, 0.75]),
        ("Mistral", ".Mistral", [0.5, 0.75]),
        ("TRUE", ".TRUE", [0.25, 0.5]),
    ] {
        desk.write(&format!("r.claim_scores{ending}"), &verdicts([1, 0, 0, 0]));
        desk.write(
            &format!("r.output_claim_scores{ending}"),
            &verdicts([0, 0, 1, 1]),
        );
        desk.write(&format!("r.same_scores{ending}"), &verdicts([0, 1, 0, 0]));
        let cited = [
            sentence(&[0, 1], 1, &[0, 1]),
            sentence(&[0, 2], 1, &[2]),
            sentence(&[1], 0, &[]),
            sentence(&[], 0, &[]),
        ];
        desk.write(&format!("r.citations.score{ending}"), &file(cited));
        let scores = aggregate(
            &desk,
            &format!("--dataset_name meqsum --eval_model {model}"),
        );
        assert_eq!(totals(&scores), [claims[0], claims[1], 0.5, 0.6]);
    }
}

#[test]
fn aggregate_keeps_the_originals_edge_cases_and_reports_what_has_no_verdict() {
    let desk = Desk::new("kind = 'entailment'");
    let records = json!([
        {"citations": [0, 0], "entailment_prediction": 1.0, "provenance": [0, 7]},
        {"citations": [0], "entailment_prediction": true, "provenance": ["0"]},
        {"citations": [0], "entailment_prediction": "1", "provenance": [0]},
        {"citations": [0], "response": "?"},
    ]);
    desk.write("r.citations.score", &json!({"full": {"a": records}}));
    for (rules, expected) in [("official", [2.0 / 3.0, 0.5]), ("exact", [0.75, 0.8])] {
        let output = desk.run(&format!(
            "doclens aggregate --result_file r.json --eval_citations --eval_model GPT --rules {rules}"
        ));
        assert_eq!(
            [SCORES[2], SCORES[3]].map(|name| output.json()[name]["total"].as_f64().unwrap()),
            expected
        );
        assert!(output.stderr.contains("1 record with no verdict"));
    }
}

fn notes(desk: &Desk) {
    let input = "[0][doctor] Sore knee\n[1][patient] Rest it";
    let example = |id| json!({"example_id": id, "input": input, "reference": "Sore knee. No fever.\nPLAN\nRest it."});
    desk.task("dataset = 'acibench'", &json!([example(1), example(2)]));
    let output = "Sore knee [0][1]. Bad hip [0].\nPLAN\nRest it [1].";
    desk.write(
        "r.json",
        &json!([{"example_id": 1, "input": input, "output": output}]),
    );
}

#[test]
fn the_steps_give_what_score_gives() {
    let mock = Mock::literal();
    let desk = Desk::new(&mock.as_judge());
    notes(&desk);
    let flags = "--result_file r.json --eval_file gold.json --dataset_name acibench --rules exact --judge test";
    for step in ["extract-claims", "judge-claims", "judge-citations"] {
        desk.run(&format!("doclens {step} {flags}"));
    }
    let claims = &desk.read("gold.claim_min1max30.json")[1]["subclaims_reference_subjective"];
    assert_eq!(*claims, json!(["Sore knee", "No fever"]));
    let stepwise = totals(&aggregate(&desk, "--eval_model GPT --rules exact"));
    assert_eq!(stepwise, [2.0 / 6.0, 2.0 / 3.0, 0.5, 0.5]);
    let report = desk.run("score . r.json --json --budget 0").json();
    assert_eq!(
        SCORES.map(|name| report["measures"][name]["value"].as_f64().unwrap()),
        stepwise
    );

    desk.write(
        "r.json",
        &json!([{"example_id": 1, "output": "Another note."}]),
    );
    assert!(
        desk.fail(&format!("doclens judge-claims {flags}"))
            .contains("run extract-claims again")
    );
}

#[test]
fn the_originals_gpt_prompts_and_verdicts_carry_over() {
    let mock = Mock::new(|request| {
        let reply = match request.body["messages"][0]["content"].as_str().unwrap() {
            "1 to 30" => "Claim 1: One.\nClaim 2: Two.".to_owned(),
            "claims" => format!("```json\n{}\n```", claims(&[1, 0])),
            _ => json!({"explanation": "So.", "provenance": [1], "prediction": 1}).to_string(),
        };
        Reply::completion(&reply, "stop")
    });
    let desk = Desk::new(&(mock.as_judge() + "concurrency = 1"));
    notes(&desk);
    let theirs = json!([{"claim": "Theirs.", "entailment_prediction": 1}]);
    desk.write(PRECISION, &json!({"full": {"1": theirs}}));
    for (step, instruction) in [
        ("extract-claims", "__MIN_CLAIM__ to __MAX_CLAIM__"),
        ("judge-claims", "claims"),
        ("judge-citations", "cited"),
    ] {
        desk.write(
            "p.json",
            &json!([{"role": "system", "content": instruction}, {"role": "user", "content": ""}]),
        );
        desk.run(&format!(
            "doclens {step} --result_file r.json --eval_file gold.json --dataset_name acibench --sections false --judge test --prompt_file p.json"
        ));
    }
    let requests = mock.requests();
    let expected = [
        r#"{"clinical_note": "Sore knee. Bad hip.\nPLAN\nRest it.", "claims": ["One.", "Two."]}"#,
        r#"{"sentence_in_note": "Sore knee.", "conversational_turns": [{"idx": "0", "speaker": "doctor", "content": "Sore knee"}, {"idx": "1", "speaker": "patient", "content": "Rest it"}]}"#,
    ];
    assert_eq!(
        [2, 3].map(|number| requests[number].last_message()),
        expected
    );
    assert!(
        requests
            .iter()
            .all(|request| request.body.get("response_format").is_none())
    );
    assert_eq!(desk.read(PRECISION)["full"]["1"], theirs);
    assert_eq!(
        totals(&aggregate(&desk, "--eval_model GPT")),
        [0.5, 1.0, 1.0, 0.5]
    );
}

#[test]
fn line_based_prompts_renumber_the_units() {
    let mock = Mock::new(|_| {
        Reply::completion("explanation: So.\nprediction: 1\nprovenance: [1]", "stop")
    });
    let desk = Desk::new(&mock.as_judge());
    desk.write(
        "r.json",
        &json!([{"example_id": 7, "input": "[0] a [1] b [2] c", "output": "Why? [1][2]"}]),
    );
    desk.write(
        "p.json",
        &json!([{"role": "user", "content": "__TEXT__ => __CLAIM__"}]),
    );
    desk.run("doclens judge-citations --result_file r.json --dataset_name meqsum --judge test --prompt_file p.json");
    assert_eq!(mock.requests()[0].last_message(), "[0] b\n[1] c => Why?");
    let mut record = desk.read("r.citations.score.Mistral")["full"]["7"][0].take();
    assert!(
        record["judge"]
            .take()
            .as_str()
            .unwrap()
            .starts_with("mock@")
    );
    assert!(record["output_hash"].take().is_string());
    let expected = json!({
        "citations": [1, 2], "cited_sents": "[0] b\n[1] c", "entailment_prediction": 1, "explanation": "So.",
        "judge": null, "output": "Why? [1][2]", "output_hash": null, "provenance": [2], "sent_id": 0,
    });
    assert_eq!(record.to_string(), expected.to_string());

    let aggregate = "doclens aggregate --result_file r.json --dataset_name meqsum --eval_model Mistral --eval_citations";
    assert_eq!(desk.run(aggregate).json()["citation_recall"]["total"], 1.0);
    desk.write(
        "r.json",
        &json!([{"example_id": 7, "input": "[0] a", "output": "Other."}]),
    );
    assert!(desk.fail(aggregate).contains("judges an earlier output"));
}

#[test]
fn outputs_made_a_section_at_a_time_are_joined() {
    let desk = Desk::new("kind = 'entailment'");
    for section in [
        "subjective",
        "objective_exam",
        "objective_results",
        "assessment_and_plan",
    ] {
        let record =
            json!({"example_id": 1, "reference": "Sore.\nEXAM\nRed.", "output": &section[..1]});
        desk.write(&format!("r-{section}.json"), &json!([record]));
    }
    desk.run("doclens divide --result_file r-persection.json");
    let record = &desk.read("r-persection.json")[0];
    assert_eq!(
        [&record["output"], &record["output_assessment_and_plan"]],
        ["s\no\no\na\n", "a"]
    );
    assert_eq!(
        [
            &record["reference_objective_exam"],
            &record["reference_objective_results"]
        ],
        ["EXAM\nRed.", ""]
    );
}

#[test]
fn generate_follows_the_originals_config_and_resumes() {
    let mock = Mock::new(|request| match request.last_message() {
        "[0] Filtered." => Reply::error(400, "content_filter", ""),
        input => Reply::completion(&format!("On {input}"), "stop"),
    });
    let desk = Desk::new("kind = 'entailment'");
    desk.write(
        "d.json",
        &json!([{"example_id": 1, "input": "Pain."}, {"example_id": 2, "input": "[0] Filtered."}]),
    );
    let turn = |name| json!({"role": "system", "name": name, "content": "shown"});
    let [asked, told] = ["example_user", "example_assistant"].map(turn);
    desk.write(
        "p.json",
        &json!([turn(""), asked, told, asked, told, {"role": "user", "content": ""}]),
    );
    let config = "# run\nprompt_file: p.json\neval_file: 'd.json' # data\ndataset_and_tag: aci\nmodel: org/m\nshot: 2\nazure: True\nquick_test: null\n";
    desk.write("c.yaml", config);
    let generate = |flags: &str| {
        let mut command = desk.command(&format!(
            "doclens generate --config_file c.yaml --no-cache --accept-unresolved --shot 1 {flags}"
        ));
        output_of(
            command
                .env("OPENAI_API_BASE", &mock.url)
                .env("OPENAI_API_KEY", "k"),
        )
        .stderr
    };
    assert!(generate("--max_new_tokens 50").contains("Got no output for 1 example"));
    let request = &mock.requests()[0];
    assert!(request.path.starts_with("/openai/deployments/org/m/"));
    assert_eq!(
        (
            request.body["messages"].as_array().unwrap().len(),
            &request.body["max_tokens"]
        ),
        (4, &json!(50))
    );
    let expected = json!([
        {"example_id": 1, "input": "[0] Pain.", "output": "On [0] Pain."},
        {"example_id": 2, "input": "[0] Filtered."},
    ]);
    assert_eq!(desk.read("result/aci-org_m-shot1-azure.json"), expected);
    assert!(generate("").contains("Kept 1 output"));
    assert_eq!(mock.requests().len(), 3);
    generate("--quick_test 1");
    assert_eq!(
        desk.read("result/aci-org_m-shot1-azure-quick_test1.json")
            .as_array()
            .unwrap()
            .len(),
        1
    );

    desk.write("c.yaml", &format!("{config}shots: 3"));
    assert!(generate("").contains("line 9 of the config file: there is no option shots"));
}

#[test]
fn prepare_writes_the_gold_with_its_claims() {
    let desk = Desk::new("kind = 'entailment'");
    notes(&desk);
    desk.run("doclens prepare . --output full.json --budget 0");
    assert_eq!(
        desk.read("full.json")[0]["subclaims_reference_assessment_and_plan"],
        json!(["Rest it."])
    );
}

#[test]
fn the_originals_scripts_need_only_the_programs_name_changed() {
    let mock = Mock::new(|request| {
        let content = match request.body["messages"][0]["content"].as_str() {
            None => return Reply::new(200, "", "{}"),
            Some("extract") => "Claim 1: One.\nClaim 2: Two.".to_owned(),
            Some("claims") => claims(&[1, 0]).to_string(),
            Some(_) => "prediction: 1".to_owned(),
        };
        match &*request.path {
            "/api/chat" => Reply::new(
                200,
                "",
                &json!({"message": {"content": content}, "done_reason": "stop"}),
            ),
            _ => Reply::completion(&content, "stop"),
        }
    });
    let desk = Desk::new(&mock.as_judge());
    notes(&desk);
    for name in ["extract", "claims"] {
        desk.write(
            name,
            &json!([{"role": "system", "content": name}, {"role": "user", "content": ""}]),
        );
    }
    desk.write(
        "lines",
        &json!([{"role": "user", "content": "__TEXT__ => __CLAIM__"}]),
    );
    for step in [
        "extract-claims --eval_file gold.json --result_file r.json --mode reference_claims --prompt_file extract --azure",
        "judge-claims --result_file r.claim_min1max30.json --mode claim_recall --prompt_file claims --azure --max_new_tokens 900",
        "judge-claims --result_file r.claim_min1max30.json --mode claim_recall --prompt_file lines --eval_model Mistral --cache_dir models",
    ] {
        let mut command = desk.command(&format!("doclens {step}"));
        command
            .env("OPENAI_API_BASE", &mock.url)
            .env("OPENAI_API_KEY", "key")
            .env("OLLAMA_HOST", &mock.url);
        let output = crate::cli::output_of(&mut command);
        assert_eq!(output.status, 0, "{}", output.stderr);
    }
    let requests = mock.requests();
    let judging = requests
        .iter()
        .find(|it| it.body["messages"][0]["content"] == "claims")
        .unwrap();
    assert!(
        judging
            .path
            .starts_with("/openai/deployments/gpt-4-1106-preview/")
    );
    assert_eq!(judging.body["max_tokens"], 900);
    for (model, recall) in [("GPT", 0.5), ("Mistral", 1.0)] {
        let scores = desk.run(&format!(
            "doclens aggregate --result_file r.json --eval_claim_recall --eval_model {model}"
        ));
        assert_eq!(scores.json()["claim_recall"]["total"], recall);
    }
}

#[test]
fn a_generation_of_empty_replies_fails_and_is_not_kept() {
    let is_mended = std::sync::Arc::new(std::sync::OnceLock::new());
    let reply = is_mended.clone();
    let mock = Mock::new(move |_| Reply::completion(reply.get().unwrap_or(&" "), "stop"));
    let desk = Desk::new(&mock.as_judge());
    desk.write("d.json", &json!([{"example_id": 1, "input": "Pain."}]));
    let generate = "doclens generate --eval_file d.json --model test";
    assert!(
        desk.fail(generate)
            .contains("no output for 1 of 1 examples, so nothing was written")
    );
    is_mended.set("A note.").unwrap();
    desk.run(generate);
    assert_eq!(
        desk.read("result/d-test-shot0.json")[0]["output"],
        "A note."
    );
}
