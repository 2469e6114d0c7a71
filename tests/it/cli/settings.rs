//! A task's settings as flags, and the manual in the terminal.

use super::goldboard;
use crate::fixture::Folder;

const GOLD: &str = "id,verdict\n1,1\n2,0\n3,1\n";
const RUN: &str = "id,verdict\n1,1\n2,1\n3,0\n";

#[test]
fn a_flag_gives_the_report_of_the_same_key_in_a_file() {
    for (flags, keys) in [
        ("--positive 1", "positive = '1'"),
        ("--measures macro_f1", "measures = ['macro_f1']"),
        (
            "--rank-by accuracy,macro_f1",
            "rank_by = ['accuracy', 'macro_f1']",
        ),
        ("--macro-over gold-or-run", "macro_over = 'gold-or-run'"),
        (
            "--set measures=['accuracy','labels']",
            "measures = ['accuracy', 'labels']",
        ),
        ("--set layout.id=1", "layout.id = 1"),
    ] {
        let settings = format!("preset = 'classification'\nlayout.label = 'verdict'\n{keys}");
        let folder = Folder::of(&settings, GOLD, RUN);
        let command = "score --preset classification --gold gold --set layout.label=verdict";
        assert_eq!(
            goldboard(folder.path(), &format!("{command} {flags} run --json")).json(),
            goldboard(folder.path(), "score . run --json").json(),
            "{flags}"
        );
    }
}

#[test]
fn a_key_that_the_preset_lacks_is_refused_with_those_that_it_has() {
    let folder = Folder::of("preset = 'classification'", "1\ta\n", "1\ta\n");
    for command in ["score . run", "validate . run", "compare . run run"] {
        let output = goldboard(folder.path(), &format!("{command} --min-grade 2"));
        assert_eq!(output.status, 2);
        assert!(
            output.stderr.contains("has no setting min_grade"),
            "{}",
            output.stderr
        );
        assert!(output.stderr.contains("macro_over"));
    }
}

#[test]
fn help_lists_every_preset() {
    let folder = Folder::new();
    let presets = goldboard(folder.path(), "presets").stdout;
    for command in ["--help", "score --help"] {
        let help = goldboard(folder.path(), command).stdout;
        for line in presets.lines() {
            assert!(help.contains(line.split(' ').next().unwrap()), "{line}");
        }
    }
}

#[test]
fn a_problem_names_the_command_that_explains_it() {
    let folder = Folder::new().with("run", "");
    let said = goldboard(folder.path(), "score . run").stderr;
    let (_, command) = said.split_once("= help: goldboard ").unwrap();
    let explained = goldboard(folder.path(), command.lines().next().unwrap()).stdout;
    assert!(explained.contains("the run is empty") && !explained.contains('#'));
    assert!(
        goldboard(folder.path(), "docs layouts.md#roles")
            .stdout
            .starts_with("# Layouts")
    );
    assert_eq!(goldboard(folder.path(), "docs ../README").status, 2);
}
