//! `goldboard score` and `goldboard validate`.

use std::fs;
use std::io::Write;
use std::path::Path;

use serde_json::{Value, json};

use super::{command, goldboard, json_counts, output_of};
use crate::fixture::{COUNTS, Folder, RUN};

fn micro(report: &Value) -> [u64; 3] {
    json_counts(&report["measures"]["relations"]["micro"])
}

const READ_AS: &str =
    "read as: TSV: id = column 1, label = column 2, arg1 = column 3, arg2 = column 4";

#[test]
fn scores_are_a_table_and_problems_read_like_a_compilers() {
    let folder = Folder::new().with("run", format!("{RUN}9876543\tINHIBTOR\tT2\tT1\n"));
    let output = goldboard(folder.path(), "score . run");
    assert_eq!(output.status, 0);
    let lines: Vec<_> = output.stdout.lines().collect();
    assert_eq!(
        lines[0],
        "relations               TP  FP  FN  Precision  Recall      F1"
    );
    assert_eq!(
        lines[6],
        "INHIBITOR                1   1   1     0.5000  0.5000  0.5000"
    );
    assert_eq!(
        lines[16..],
        [
            "micro average            4   2   2     0.6667  0.6667  0.6667",
            "macro average                          0.7000  0.7000  0.7000",
            "",
            READ_AS,
            "signature: drugprot|rules:exact|settings:da794d|v:1",
        ]
    );
    assert_eq!(
        output.stderr.lines().collect::<Vec<_>>(),
        [
            "warning[unknown-label]: Ignored 1 row with a type that this task does not have: \"INHIBTOR\" (did you mean INHIBITOR?).",
            " --> run:8",
            "8 | 9876543\tINHIBTOR\tT2\tT1",
            "  = fix: Spell each type as the task lists it.",
            "  = help: goldboard docs unknown-label",
            "",
        ]
    );
}

#[test]
fn json_has_unrounded_numbers_and_the_problems() {
    let folder = Folder::new().with("run", format!("{RUN}9876543\tNO_RELATION\tT2\tT1\n"));
    let output = goldboard(folder.path(), "score . run --json");
    let report = output.json();
    assert_eq!((output.status, output.stderr.as_str()), (0, ""));
    assert_eq!(
        report.as_object().unwrap().keys().collect::<Vec<_>>(),
        ["signature", "read_as", "primary", "measures", "problems"]
    );
    let (measure, rate) = (&report["measures"]["relations"], 2.0 / 3.0);
    assert_eq!(measure["value"], rate);
    assert_eq!(
        measure["micro"],
        json!({"tp": 4, "fp": 2, "fn": 2, "precision": rate, "recall": rate, "f1": rate})
    );
    assert_eq!(
        measure["macro"],
        json!({"precision": 0.7, "recall": 0.7, "f1": 0.7})
    );
    assert_eq!(json_counts(&measure["labels"]["INHIBITOR"]), [1, 1, 1]);
    let problem = ["severity", "code", "count", "line"].map(|key| &report["problems"][0][key]);
    assert_eq!(json!(problem), json!(["note", "negative-rows", 1, 8]));
}

#[test]
fn a_rejected_run_exits_with_1_and_still_prints_its_problems() {
    let folder = Folder::new().with("run", "9876543\tAGONIST\n");
    for name in ["score", "validate"] {
        let output = goldboard(folder.path(), &format!("{name} . run"));
        assert_eq!((output.status, output.stdout.as_str()), (1, ""));
        assert!(
            output.stderr.starts_with("error[missing-column]")
                && output.stderr.ends_with("rejected: 1 error\n")
        );
        let output = goldboard(folder.path(), &format!("{name} . run --json"));
        assert_eq!(
            (output.status, &output.json()["problems"][0]["code"]),
            (1, &json!("missing-column"))
        );
    }
}

#[test]
fn a_folder_is_read_like_an_archive() {
    let folder = Folder::new();
    let output = goldboard(folder.path(), "score . . --json");
    assert_eq!(
        (output.status, &output.json()["problems"][0]["code"]),
        (1, &json!("several-files"))
    );
}

#[test]
fn bad_usage_and_a_broken_task_exit_with_2() {
    let folder = Folder::new().with("broken", "9876543\tAGONIST\n");
    for (arguments, says) in [
        ("score . run --gold broken", "broken:1"),
        ("score . absent", "cannot read the run absent"),
        ("score absent run", "task.toml"),
        ("score run .", "folder first"),
        ("score run", "give a task folder and a run"),
        ("score run --entities entities", "no gold file"),
        ("score . run --rules strict", "exact, official"),
        ("validate . run --max-file-size big", "expected a size"),
    ] {
        let output = goldboard(folder.path(), arguments);
        assert_eq!(
            (output.status, output.stdout.as_str()),
            (2, ""),
            "{arguments}"
        );
        assert!(
            output.stderr.contains(says),
            "{arguments}: {}",
            output.stderr
        );
    }
}

#[test]
fn flags_replace_or_override_the_task_file() {
    let folder = Folder::new().with("run", format!("{RUN}12488248\tINHIBITOR\tT1\tT2\n"));
    for (arguments, expected) in [
        (
            "--gold gold --entities entities --documents documents run",
            [4, 3, 2],
        ),
        ("task.toml run --rules official", COUNTS),
        (". run --labels SUBSTRATE,AGONIST", [2, 0, 0]),
    ] {
        assert_eq!(
            micro(&goldboard(folder.path(), &format!("score --json {arguments}")).json()),
            expected
        );
    }
}

#[test]
fn validate_works_without_the_hidden_files() {
    let folder = Folder::new();
    for name in ["gold", "documents"] {
        fs::remove_file(folder.file(name)).unwrap();
    }
    for arguments in ["validate . run", "validate --entities entities run"] {
        let output = goldboard(folder.path(), arguments);
        assert_eq!(
            (output.status, output.stdout),
            (0, format!("{READ_AS}\nvalid: no problems\n"))
        );
    }
    assert_eq!(
        goldboard(folder.path(), "validate . run --json").json(),
        json!({"valid": true, "read_as": READ_AS.strip_prefix("read as: "), "problems": []})
    );
}

#[test]
fn limits_come_from_flags_or_the_environment() {
    let folder = Folder::new().with("run", RUN.repeat(10));
    let by_flag = goldboard(folder.path(), "score . run --max-file-size 1kB");
    let by_variable =
        output_of(command(folder.path(), "score . run").env("GOLDBOARD_MAX_FILE_SIZE", "1000"));
    for output in [by_flag, by_variable] {
        assert!(
            output.status == 1 && output.stderr.contains("limit of 1 kB"),
            "{}",
            output.stderr
        );
    }
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let folder = Folder::new().with("run", RUN.repeat(2));
    for arguments in ["score . run", "score . run --json", "validate . run"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status = command(folder.path(), arguments)
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .status();
        assert_eq!(status.unwrap().code(), Some(0));
    }
}

#[test]
#[cfg(unix)]
fn a_run_can_come_through_a_pipe() {
    let folder = Folder::new();
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(RUN.as_bytes()).unwrap();
    drop(writer);
    assert_eq!(
        micro(&output_of(command(folder.path(), "score . /dev/stdin --json").stdin(reader)).json()),
        COUNTS
    );
}

#[test]
fn presets_are_listed_and_one_is_printed_to_start_from() {
    let here = Path::new(".");
    let listed = goldboard(here, "presets").stdout;
    assert!(listed.starts_with("drugprot ") && listed.contains("\nmeta-eval "));
    let starter = goldboard(here, "presets litcovid").stdout;
    assert!(
        starter.contains("preset = \"litcovid\"\n") && starter.contains("\n# threshold = 0.5\n")
    );
    let unknown = goldboard(here, "presets covid");
    assert!(unknown.status == 2 && unknown.stderr.contains("litcovid"));
}
