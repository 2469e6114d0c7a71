//! The conventions that real programs rely on, through `goldboard score`.

use serde_json::json;

use super::*;

fn writing(name: &str, text: &str) -> String {
    format!("open('/app/output/{name}', 'w').write({text:?})")
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_run_gives_the_declared_figures_however_it_is_packed() {
    let task = task(SCORER, TOTALS);
    let utf16 = format!("\u{feff}{THREE_RIGHT}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for run in [
        THREE_RIGHT.into(),
        utf16,
        zip([("mine.txt", format!("\u{feff}{THREE_RIGHT}"))]),
        zip([
            ("a/b/answers.txt", THREE_RIGHT),
            ("a/b/notes.md", "Hello"),
            ("__MACOSX/a/._b", "x"),
        ]),
    ] {
        let scored = score(task.path(), run, &[]);
        assert_eq!(
            [value(&scored, "accuracy"), value(&scored, "error")],
            [0.75, 0.25]
        );
        assert_eq!(scored.1["measures"].as_object().unwrap().len(), 2);
        assert_eq!(
            scored.1["measures"]["error"]["about"]["lower_is_better"],
            true
        );
    }
    let (status, said) = score(task.path(), zip([("one.txt", "a"), ("two.txt", "b")]), &[]);
    assert_eq!(
        (status, &said["problems"][0]["code"]),
        (1, &json!("no-usable-file"))
    );
}

#[test]
#[ignore = "needs bubblewrap"]
fn scores_txt_is_read_as_it_is_written_in_the_field() {
    let measures = "measures = [{ key = 'F1' }]";
    for text in [
        "F1: 0.5\n",
        "P : 1\r\nF1 : 0.5\r\n",
        "F1:0.5",
        "F1:  5e-1\n",
    ] {
        let task = task(&writing("scores.txt", text), measures);
        assert_eq!(value(&score(task.path(), GOLD, &[]), "F1"), 0.5, "{text}");
    }
    for (scorer, reason) in [
        (writing("scores.txt", "F1 : ERROR"), "which is no number"),
        (
            writing("scores.json", "{\"F1\": NaN}"),
            "which is no number",
        ),
        (writing("scores.json", "{\"f\": 1}"), "its scores have no"),
        ("pass".to_owned(), "neither scores.json nor scores.txt"),
        (
            writing("scores.txt", "F1: 1") + "\nexit(3)",
            "exit status 3",
        ),
    ] {
        let (status, said) = score(task(&scorer, measures).path(), GOLD, &[]);
        assert_eq!(
            (status, &said["problems"][0]["code"]),
            (1, &json!("program-failed")),
            "{said}"
        );
        assert_says(said["problems"][0]["message"].as_str().unwrap(), reason);
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_script_with_its_own_flags_works_through_patterns() {
    let scorer = "import sys\nsame = sum(a == b for a, b in zip(open(sys.argv[2]), open(sys.argv[4])))\n\
                  print(f'Lines right = {same}')\nopen('/app/output/out.txt', 'w').write(f'wrong|{4 - same}')\nopen('scratch', 'w')";
    let settings = r"
        command = 'python3 score.py -g {gold} -p {run}'
        measures = [
            { key = 'right', pattern = '^Lines right = (\d+)$' },
            { key = 'wrong', pattern = 'wrong\|(\d+)', file = 'out.txt' },
            { key = 'both', computed = 'sum', of = ['right', 'wrong'] },
        ]";
    let task = task(scorer, settings);
    for flags in [&[][..], &["--intervals"]] {
        let scored = score(task.path(), THREE_RIGHT, flags);
        assert_eq!(
            ["right", "wrong", "both"].map(|it| value(&scored, it)),
            [3.0, 1.0, 4.0]
        );
        assert!(scored.1["measures"]["right"]["interval"].is_null());
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_pattern_never_takes_part_of_a_number() {
    let settings = r"measures = [{ key = 'f', pattern = 'F = ([\d.]+)' }]";
    let scored = |text: &str| {
        score(
            task(&format!("print('F = {text}')"), settings).path(),
            GOLD,
            &[],
        )
    };
    assert_eq!(value(&scored("5e-05"), "f"), 0.00005);
    assert_eq!(value(&scored("0.5,0.6"), "f"), 0.5);
    assert_says(&scored("0,53").1.to_string(), "which is no number");
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_gold_and_the_run_are_cleaned_alike() {
    let scorer = "print(int(open('/app/input/ref/labels.txt', 'rb').read() == open('/app/input/res/answers.txt', 'rb').read()))";
    let task = task(scorer, r"measures = [{ key = 'same', pattern = '(\d)' }]");
    let saved = format!("\u{feff}{}", GOLD.replace('\n', "\r\n"));
    assert_eq!(value(&score(task.path(), &saved, &[]), "same"), 1.0);
    write(task.path(), &[("reference/labels.txt", &saved)]);
    assert_eq!(value(&score(task.path(), GOLD, &[]), "same"), 1.0);
    assert_says(
        &score(task.path(), zip([("run.gz", "x")]), &[])
            .1
            .to_string(),
        "packed again",
    );
}

#[test]
#[ignore = "needs bubblewrap"]
fn counts_for_each_document_give_intervals_and_must_agree_with_the_total() {
    let scored = score(
        task(SCORER, PER_DOCUMENT).path(),
        THREE_RIGHT,
        &["--intervals"],
    );
    assert_eq!(
        [value(&scored, "accuracy"), value(&scored, "f1")],
        [0.75, 0.8]
    );
    let accuracy = &scored.1["measures"]["accuracy"];
    assert_eq!(accuracy["parts"]["no"]["value"], 0.5);
    assert!(accuracy["interval"].is_object(), "{accuracy}");

    let lying = SCORER.replace("\"accuracy\": accuracy", "\"accuracy\": 0.76");
    let (status, said) = score(task(&lying, PER_DOCUMENT).path(), THREE_RIGHT, &[]);
    assert_eq!(status, 1);
    assert_says(
        said["problems"][0]["message"].as_str().unwrap(),
        "adds up to 0.75",
    );
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_program_is_one_subtask_beside_a_preset() {
    let folder = tempfile::tempdir().unwrap();
    let toml = "rank_by = ['class.accuracy', 'own.lines']\n[files]\ngold = 'gold.csv'\n\
        [subtasks.class]\npreset = 'classification'\n\
        [subtasks.own]\npreset = 'program'\n\
        [subtasks.own.program]\nfolder = 'scorer'\ncommand = 'sh count.sh {run}'\nmeasures = [{ key = 'lines', pattern = '(\\d+)' }]\n";
    let gold = "id,label\n1,yes\n2,no\n";
    write(
        folder.path(),
        &[
            ("task.toml", toml),
            ("gold.csv", gold),
            ("scorer/count.sh", "wc -l < \"$1\""),
        ],
    );
    let scored = score(folder.path(), "id,label\n1,yes\n2,yes\n", &["--intervals"]);
    assert_eq!(
        ["class.accuracy", "own.lines", "mean"].map(|it| value(&scored, it)),
        [0.5, 3.0, 1.75]
    );
    let has_interval = |name| scored.1["measures"][name]["interval"].is_object();
    assert_eq!(
        ["class.accuracy", "own.lines", "mean"].map(has_interval),
        [true, false, false]
    );
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_signature_names_the_program() {
    let signature =
        |scorer: &str| score(task(scorer, TOTALS).path(), GOLD, &[]).1["signature"].take();
    assert_says(signature(SCORER).as_str().unwrap(), "|program:");
    assert_eq!(signature(SCORER), signature(SCORER));
    assert_ne!(signature(SCORER), signature(&format!("{SCORER}# changed")));
}

#[test]
#[ignore = "needs bubblewrap, uv and a package index"]
fn requirements_are_locked_and_installed_from_wheels() {
    let scorer = "import six\nopen('/app/output/scores.txt', 'w').write('minor: ' + six.__version__.split('.')[1])";
    let task = task(scorer, "measures = [{ key = 'minor' }]");
    write(task.path(), &[("scorer/requirements.txt", "six==1.15.0\n")]);
    let scored = score(task.path(), GOLD, &[]);
    assert_eq!(value(&scored, "minor"), 15.0);
    assert_says(scored.1["signature"].as_str().unwrap(), "|lock:");

    // The second has only a source package, whose setup.py would run outside the sandbox.
    for (requirements, reason) in [
        ("-r /etc/passwd", "an address, a path or an option"),
        ("docopt==0.6.2", "wheel"),
    ] {
        write(task.path(), &[("scorer/requirements.txt", requirements)]);
        let (status, said) = score(task.path(), GOLD, &[]);
        assert_eq!(status, 2);
        assert_says(
            said.as_str()
                .unwrap()
                .split("List packages")
                .next()
                .unwrap(),
            reason,
        );
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_named_environment_adds_read_only_folders_and_devices() {
    let scorer = "import os\nsize = len(open('/models/weights').read()) + len(os.environ['MORE'])\n\
        assert not os.access('/models/weights', os.W_OK)\nopen('/dev/zero', 'rb').read(1)\nopen('/app/output/scores.txt', 'w').write(f'size: {size}')";
    let (task, operator) = (
        task(scorer, "environment = 'big'\nmeasures = [{ key = 'size' }]"),
        tempfile::tempdir().unwrap(),
    );
    assert_says(
        score(task.path(), GOLD, &[]).1.as_str().unwrap(),
        "no environment named big",
    );
    let (file, models) = (
        operator.path().join("environments.toml"),
        operator.path().join("models"),
    );
    write(&models, &[("weights", "12345")]);
    let root = operator.path().join("root");
    fs::create_dir_all(root.join("usr")).unwrap();
    for name in ["bin", "lib", "lib64"] {
        std::os::unix::fs::symlink(format!("usr/{name}"), root.join(name)).unwrap();
    }
    let signatures = ["1", "2"].map(|revision| {
        let text = format!(
            "[big]\nrevision = '{revision}'\nroot = {root:?}\ndevices = ['/dev/zero']\nvariables = {{ MORE = 'ab' }}\n\
             folders = {{ '/models' = {models:?}, '/usr' = '/usr' }}\n"
        );
        fs::write(&file, text).unwrap();
        let scored = score(task.path(), GOLD, &["--environments", file.to_str().unwrap()]);
        assert_eq!(value(&scored, "size"), 7.0);
        scored.1["signature"].clone()
    });
    assert_ne!(signatures[0], signatures[1]);
}

#[test]
fn without_bubblewrap_a_program_runs_only_by_an_explicit_flag() {
    let task = task(
        "",
        "command = '/bin/sh score.sh $output'\nmeasures = [{ key = 'f1' }]",
    );
    write(
        task.path(),
        &[("scorer/score.sh", "echo 'f1: 0.5' > \"$1/scores.txt\"")],
    );
    let command = || {
        let mut command = binary();
        command
            .env("PATH", "")
            .arg("score")
            .arg(task.path())
            .arg(task.path().join("reference/labels.txt"));
        command
    };
    assert_says(&ends_with(2, &mut command()), "--no-sandbox");
    assert_says(&ends_with(0, command().arg("--no-sandbox")), "0.5000");

    let site = Site::unstarted(Vec::new());
    let refusal = ends_with(
        2,
        site.command(&["serve", "--listen", "127.0.0.1:0", ALLOW])
            .env("PATH", ""),
    );
    assert_says(&refusal, "programs cannot be confined");
}
