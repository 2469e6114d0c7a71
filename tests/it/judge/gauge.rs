//! `goldboard gauge`, against a mock that speaks both chat protocols.

use serde_json::{Value, json};

use super::Desk;
use super::mock::{Mock, Reply, Request};
use crate::cli::{Output, output_of};

const LABELS: [&str; 5] = ["Unacceptable", "Poor", "Fair", "Good", "Excellent"];
const FLUENCY: &str = "--data data.json --aspect summarisation/fluency --output-dir out";

pub fn speaking(reply: impl Fn(&Request) -> String + Send + Sync + 'static) -> Mock {
    Mock::new(move |request| match request.path.as_str() {
        "/api/show" => Reply::new(200, "", "{}"),
        "/api/chat" => {
            let body = json!({"message": {"content": reply(request)}, "done_reason": "stop"});
            Reply::new(200, "", &body)
        }
        _ => Reply::completion(&reply(request), "stop"),
    })
}

/// An output is `grades` and a digit for each of the models `m0`, `m1` and so on. Each finds one
/// error, and a merge gives ten.
pub fn graders() -> Mock {
    speaking(|request| {
        let (prompt, model) = (
            request.last_message(),
            request.body["model"].as_str().unwrap(),
        );
        if prompt.contains("### Annotator 2") {
            let error = |n| {
                format!(
                    "Location: grades\nExplanation: Merged.\nSeverity: {}\n",
                    n % 5 + 1
                )
            };
            return (0..10).map(error).collect();
        }
        let grades = prompt.split_once("grades ").unwrap().1.as_bytes();
        let grade = grades[model[1..].parse::<usize>().unwrap()] - b'0';
        match grade {
            0 => "I would rather not say.".to_owned(),
            _ => format!(
                "Error 1:\nLocation: grades\nExplanation: So says {model}.\nSeverity: 2\n\n\
                 Overall score: {}\nExplanation of the score: Because.",
                LABELS[usize::from(grade) - 1]
            ),
        }
    })
}

fn desk(mock: &Mock, outputs: &[&str]) -> Desk {
    let desk = Desk::new(&mock.as_judge());
    let record = |(id, output): (usize, &&str)| json!({"id": id, "inputs": {"Article": "Text."}, "outputs": {"Summary": output}, "score": {"fluency": id}});
    desk.write(
        "data.json",
        &outputs.iter().enumerate().map(record).collect::<Value>(),
    );
    desk
}

fn gauge(desk: &Desk, mock: &Mock, arguments: &str) -> Output {
    let mut command = desk.command(&format!("gauge {arguments}"));
    let host = mock.url.trim_start_matches("http://");
    output_of(
        command
            .env_remove("GOLDBOARD_VERDICT_CACHE")
            .env("OLLAMA_HOST", host),
    )
}

#[track_caller]
fn done(output: Output) -> Output {
    assert_eq!(output.status, 0, "{}", output.stderr);
    output
}

fn chats(mock: &Mock) -> Vec<Request> {
    let all = mock.requests().into_iter();
    all.filter(|request| request.path != "/api/show").collect()
}

#[test]
fn an_ensemble_averages_drops_outliers_lists_and_loads_each_model_once() {
    let mock = graders();
    let outputs = [
        "grades 45543",
        "grades 55554",
        "grades 44455",
        "grades 51000",
        "grades 00000",
    ];
    let desk = desk(&mock, &outputs);
    let models = "--model m0 --model m1 --model m2 --model m3 --model m4";
    let output = done(gauge(&desk, &mock, &format!("{FLUENCY} {models}")));
    assert_eq!(output.stdout, "fluency  77.50  (mean of 4, 1 unresolved)\n");
    let outcome = |id| {
        let result = desk.read(&format!("out/{id}.json"));
        let outlier = (0..5).find(|&at| result["annotators"][at]["is_outlier"] == true);
        json!([result["score"], result["resolved"], outlier])
    };
    let expected = json!([
        [80.0, 5, 4],
        [95.0, 5, 4],
        [85.0, 5, null],
        [50.0, 2, null],
        [null, 0, null]
    ]);
    assert_eq!((0..5).map(outcome).collect::<Value>(), expected);

    let chats = chats(&mock);
    let mut models: Vec<_> = chats.iter().map(|it| it.body["model"].clone()).collect();
    models.dedup();
    assert_eq!(
        (json!(models), chats.len()),
        (json!(["m0", "m1", "m2", "m3", "m4"]), 29)
    );
    let options = &chats[0].body["options"];
    assert_eq!(
        json!([options["temperature"], options["seed"]]),
        json!([0.0, 42])
    );
    let merge = chats[25].last_message();
    assert!(
        merge.contains("says m3") && !merge.contains("says m4"),
        "{merge}"
    );
    let errors = desk.read("out/0.json")["errors"].take();
    let severities = errors
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["severity"].clone());
    assert_eq!(
        severities.collect::<Value>(),
        json!([5, 5, 4, 4, 3, 3, 2, 2])
    );
}

#[test]
fn an_interrupted_run_goes_on_and_no_record_overwrites_another() {
    let mock = graders();
    let desk = desk(&mock, &[]);
    let keys = [("7", "a"), ("7", "A"), ("../7", "a")];
    let records = (1..).zip(keys).map(|(grade, (id, system))| {
        json!({"id": id, "system": system, "outputs": {"Text": format!("grades {grade}{grade}")}})
    });
    desk.write("data.json", &records.collect::<Value>());
    let flags = format!("{FLUENCY} --model m0 --model m1");
    assert_eq!(
        gauge(&desk, &mock, &format!("{flags} --budget 4")).status,
        2
    );
    assert_eq!(chats(&mock).len(), 3);
    for _ in 0..2 {
        done(gauge(&desk, &mock, &flags));
        assert_eq!(chats(&mock).len(), 9);
    }
    let files = std::fs::read_dir(desk.path("out"))
        .unwrap()
        .map(|it| it.unwrap().path());
    assert_eq!(files.filter(|it| it.extension().is_some()).count(), 3);
    assert_eq!(desk.read("out/7.a.json")["score"], 0.0);
}

#[test]
fn a_single_judge_is_asked_again_through_either_protocol_and_its_first_reply_is_kept() {
    for (model, place) in [("tuned", "/options"), ("test", "")] {
        let mock = speaking(move |request| {
            let seed = &request.body.pointer(place).unwrap()["seed"];
            match request.last_message().contains("easy") && seed == 44 {
                true => "No Error\nOverall score: 85".to_owned(),
                false => format!("Attempt {seed}"),
            }
        });
        let desk = desk(&mock, &["an easy one", "Overall score: 100"]);
        desk.write(
            "config.json",
            &json!({"max_new_tokens": 99, "do_sample": false, "device": "cuda"}),
        );
        desk.write(
            "aspect.json",
            &json!({"aspect_name": "wit", "aspect_definition": "Witty."}),
        );
        let flags = format!(
            "--data data.json --aspect-config aspect.json --config config.json --model {model} --accept-unresolved"
        );
        done(gauge(&desk, &mock, &flags));
        assert_eq!(chats(&mock).len(), 2);
        done(gauge(&desk, &mock, &format!("{flags} --retry")));
        let [easy, hard] = [0, 1].map(|id| desk.read(&format!("gauge-results/{id}.json")));
        assert_eq!(
            json!([easy["score"], hard["score"], hard["result"]]),
            json!([85.0, null, "Attempt 42"])
        );
        let chats = chats(&mock);
        let sampling = chats[4].body.pointer(place).unwrap();
        assert_eq!(
            json!([chats.len(), sampling["temperature"], sampling["top_p"]]),
            json!([9, 0.1, 0.95])
        );
        assert_eq!(chats[0].body["messages"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn distillation_trains_on_the_prompt_that_the_single_judge_gets() {
    let mock = graders();
    let desk = desk(&mock, &["grades 544", "grades 000"]);
    done(gauge(
        &desk,
        &mock,
        &format!("{FLUENCY} --model m0 --model m1 --model m2 --accept-unresolved"),
    ));
    desk.write(
        "config.json",
        &json!({"learning_rate": 1e-5, "lora_config": {"rank": 8}}),
    );
    desk.run("gauge distill --dataset out --config config.json --model-name mine --output-dir set");
    let merged = desk.read("set/train_ensemble.json");
    let keys: Vec<_> = merged[0]
        .as_object()
        .unwrap()
        .keys()
        .map(String::as_str)
        .collect();
    let shape = "dataset input_id system inputs outputs aspect_name aspect_definition task_type task_name extra_task_info evaluation";
    assert_eq!(
        (keys.join(" ").as_str(), merged.as_array().unwrap().len()),
        (shape, 1)
    );
    assert!(
        merged[0]["evaluation"]
            .as_str()
            .unwrap()
            .contains("\nOverall score: 85\n")
    );
    assert_eq!(
        desk.read("set/train_per_annotator.json")
            .as_array()
            .unwrap()
            .len(),
        3
    );
    let settings = std::fs::read_to_string(desk.path("set/train.yaml")).unwrap();
    for line in [
        "learning_rate: 0.00001",
        "lora_r: 8",
        "lora_alpha: 32",
        "warmup_steps: 115",
        "seed: 3407",
    ] {
        assert!(settings.lines().any(|it| it == line), "{settings}");
    }

    let before = chats(&mock).len();
    done(gauge(
        &desk,
        &mock,
        &format!("{FLUENCY} --model m0 --single --accept-unresolved"),
    ));
    let chat = desk.read("set/train_ensemble.jsonl");
    assert_eq!(
        chat["messages"][0],
        chats(&mock)[before].body["messages"][0]
    );
    desk.run("gauge distill --dataset set/train_ensemble.json --output-dir again");
    assert_eq!(desk.read("again/train_ensemble.jsonl"), chat);
}

#[test]
fn a_meta_evaluation_reports_what_the_preset_does_and_plots_it() {
    let mock = graders();
    let desk = desk(&mock, &["grades 1", "grades 3", "grades 2", "grades 5"]);
    let result = done(gauge(
        &desk,
        &mock,
        &format!("meta-eval {FLUENCY} --model m0 --json"),
    ))
    .json();
    assert_eq!(result["measures"]["fluency"]["value"], 0.8);
    assert_eq!(result, desk.read("out/summary/agreement.json"));
    let scored = desk.run(
        "score --preset meta-eval --gold data.json out/summary/scores.jsonl --json --intervals",
    );
    assert_eq!(scored.json()["measures"], result["measures"]);
    let plot = std::fs::read_to_string(desk.path("out/summary/scatter.svg")).unwrap();
    assert_eq!(
        (plot.matches("<circle").count(), plot.contains("ρ = 0.800")),
        (4, true)
    );

    let other = "meta-eval --data data.json --aspect story/surprise --model m0";
    assert!(
        gauge(&desk, &mock, other)
            .stderr
            .contains("no ratings of \"surprise\"")
    );
    let renamed = done(gauge(&desk, &mock, &format!("{other} --rating fluency")));
    assert!(
        renamed.stdout.contains("fluency  0.8000"),
        "{}",
        renamed.stdout
    );
}

#[test]
fn a_users_template_is_sent_alone_and_a_reasoning_judge_has_room_to_think() {
    let mock = speaking(|request| match request.last_message() {
        "Rate it." => "Overall score: Good".to_owned(),
        _ => "Overall score: 80".to_owned(),
    });
    let desk = desk(&mock, &["Fine."]);
    desk.write(
        "judges.toml",
        &format!("[test]\n{}reasoning = true", mock.as_judge()),
    );
    desk.write("own.jinja", "Rate it.");
    done(gauge(
        &desk,
        &mock,
        &format!("{FLUENCY} --model m0 --template own.jinja"),
    ));
    done(gauge(
        &desk,
        &mock,
        &format!("{FLUENCY} --model test --single"),
    ));
    let chats = chats(&mock);
    assert_eq!(
        chats[0].body["messages"],
        json!([{"role": "user", "content": "Rate it."}])
    );
    assert_eq!(chats[1].body["max_completion_tokens"], 16_000);
}

#[test]
fn distillation_names_a_git_lfs_pointer() {
    let desk = Desk::new("");
    desk.write(
        "train.json",
        "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n",
    );
    let error = desk.fail("gauge distill --dataset train.json --output-dir set");
    assert!(
        error.contains("train.json is a Git LFS pointer. Fetch the real file"),
        "{error}"
    );
}
