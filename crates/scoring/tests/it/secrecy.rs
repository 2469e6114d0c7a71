//! Nothing that a participant is told depends on hidden material.

use std::fs;

use goldboard_scoring::{Limits, ReadOptions, Released, Source, Task};

use super::fixture::{DOCUMENTS, ENTITIES, Folder, GOLD, RUN, problems};
use super::pack::{tar, zip};

#[test]
fn problems_are_those_of_the_validator_whatever_is_hidden() {
    let probes: String = [
        "12488248", "23000001", "30000004", "40000005", "77777777", "88888888",
    ]
    .map(|id| format!("{id}\tAGONIST\tT1\tT2\n{id}\tAGONIST\tT2\tT1\n{id}\tAGONIST\tT1\tT9\n{id}\tNONE\tT1\tT2\n{id}\tOOPS\tT1\tT2\n"))
    .concat();
    let runs = [
        RUN,
        &probes,
        &format!("{probes}77777777\tAGONIST\n"),
        "77777777\tAGONIST\tT1\tT2\n",
        "77777777\tAGONIST\tT1\tT2\n30000004\tNONE\tT1\tT2\n",
        "7.7777E+07\tAGONIST\tT1\tT2\n",
        "30000004\tAGONIST\tT1\tT2\n",
    ];
    let hidden = [
        (GOLD, DOCUMENTS),
        ("30000004\tAGONIST\tT1\tT2\n", "30000004\n40000005\n"),
        (
            "77777777\tAGONIST\tT1\tT2\n23000001\tAGONIST\tT1\tT9\n",
            "77777777\n77777000\n23000001\n",
        ),
    ];
    let released = Released::load(&Folder::new().spec(), &Limits::default()).unwrap();
    for run in runs {
        for (gold, documents) in hidden {
            for rules in ["", "rules = 'official'"] {
                let folder = Folder::new()
                    .with_settings(rules)
                    .with("gold", gold)
                    .with("documents", documents)
                    .with("run", run);
                let validation = released
                    .validate(&folder.run(), &ReadOptions::default())
                    .unwrap();
                assert_eq!(problems(folder.score()), validation.problems, "{run}");
            }
        }
    }
}

#[test]
fn validating_needs_no_hidden_file() {
    let folder = Folder::new();
    for name in ["gold", "documents"] {
        fs::remove_file(folder.file(name)).unwrap();
    }
    let released = Released::load(&folder.spec(), &Limits::default()).unwrap();
    assert!(
        released
            .validate(&folder.run(), &ReadOptions::default())
            .unwrap()
            .is_valid()
    );
    assert_eq!(folder.task_error().code, "unreadable-file");
}

#[test]
fn the_gold_cannot_be_released_as_texts_by_mistake() {
    assert_eq!(
        Folder::new().with("texts", GOLD).task_error().code,
        "gold-as-texts"
    );
    assert_eq!(
        Folder::new().with("texts", DOCUMENTS).task_error().code,
        "missing-column"
    );
}

#[test]
fn a_named_source_never_shows_its_path() {
    let folder = Folder::new().with("gold", "oops\n");
    for file in ["gold", "absent"] {
        let mut spec = folder.spec();
        spec.files.insert(
            "gold".parse().unwrap(),
            Source::new(folder.file(file)).named("relations.tsv"),
        );
        let error = Task::load(&spec, &Limits::default()).unwrap_err();
        let said = format!("{error} {:?}", error.problems());
        assert!(
            said.contains("relations.tsv") && !said.contains(folder.path().to_str().unwrap()),
            "{said}"
        );
    }
}

#[test]
fn an_archive_of_entities_may_not_carry_the_gold_to_participants() {
    let with = |name: &str, text: &str| {
        Folder::new().with("entities", zip(&[("entities.tsv", ENTITIES), (name, text)]))
    };
    assert_eq!(
        with("relations.tsv", GOLD).task_error().code,
        "gold-as-texts"
    );
    let task = with("notes.txt", "Our doubts").task().unwrap();
    let warning = task.problems().iter().find(|it| it.code == "ignored-files");
    assert!(
        warning
            .unwrap()
            .fix
            .contains("Participants get a copy without")
    );
}

#[test]
fn hidden_and_backup_files_among_released_ones_are_named() {
    let members = |file| {
        [
            file,
            (".git/HEAD", "ref"),
            (".git/objects/ab", GOLD),
            ("old/.relations.tsv.swp", GOLD),
            ("relations.tsv~", GOLD),
            (".DS_Store", "view"),
            ("__MACOSX/._entities.tsv", "fork"),
            ("README.md", "Welcome"),
        ]
    };
    let warnings = |role: &str, folder: Folder, path: &str| -> Vec<String> {
        let mut spec = folder.spec();
        let source = Source::new(folder.file(path)).named("data");
        spec.files.insert(role.parse().unwrap(), source);
        let task = Task::load(&spec, &Limits::default()).unwrap();
        (task.problems().iter())
            .filter(|it| it.code == "concealed-files")
            .map(|it| it.message.clone())
            .collect()
    };
    let expected = [
        "The released files include hidden or backup files, which were not read: \
         data/.git, data/old/.relations.tsv.swp, data/relations.tsv~.",
    ];
    for (role, text) in [
        ("entities", ENTITIES),
        ("texts", "12488248\tA title\tAn abstract\n"),
    ] {
        let members = members(("rows.tsv", text));
        for archive in [zip(&members), tar(&members)] {
            assert_eq!(
                warnings(role, Folder::new().with("packed", archive), "packed"),
                expected
            );
        }
        let folder = Folder::new();
        for (name, text) in members {
            let path = folder.file("loose").join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        assert_eq!(warnings(role, folder, "loose"), expected);
    }
    let gold = Folder::new().with("packed", zip(&members(("rows.tsv", GOLD))));
    assert_eq!(warnings("gold", gold, "packed"), [""; 0]);
}
