//! A program's command line, under the conventions of Codabench and CodaLab.

use serde::Deserialize;

use crate::problems::{TaskError, bad_settings};

/// The files that can hold the command, in the order in which they count.
pub(super) const METADATA: [&str; 3] = ["metadata.yaml", "metadata", "metadata.txt"];

const PLACEHOLDERS: [(&str, &str); 7] = [
    ("$input", "/app/input"),
    ("$output", "/app/output"),
    ("$program", "/app/program"),
    ("$hidden", "/app/input/ref"),
    ("$predictions", "/app/input/res"),
    ("$shared", "/app/shared"),
    ("$tmp", "/app/output"),
];

#[derive(Deserialize)]
struct Metadata {
    command: Option<String>,
}

pub(super) fn in_metadata(text: &str) -> Option<String> {
    // CodaLab's descriptions often hold a colon, which YAML does not allow there.
    let by_line = || {
        Some(
            text.lines()
                .find_map(|it| it.strip_prefix("command:"))?
                .to_owned(),
        )
    };
    serde_yaml_ng::from_str::<Metadata>(text).map_or_else(|_| by_line(), |it| it.command)
}

/// Splits it as a shell would. No shell runs it.
pub(super) fn words(command: &str) -> Result<Vec<String>, TaskError> {
    shlex::split(command)
        .filter(|it| !it.is_empty())
        .ok_or_else(|| {
            bad_settings(
                "The program's command is empty, or has a quote that is not closed.",
                "Write it as in command = \"python3 score.py $input $output\".",
            )
        })
}

/// The paths come last and within their words, so that a participant's file name stays one argument.
pub(super) fn filled(words: &[String], gold: &[String], run: &[String]) -> Vec<String> {
    let path = |folder: &str, files: &[String]| match files {
        [only] => format!("/app/input/{folder}/{only}"),
        _ => format!("/app/input/{folder}"),
    };
    let fill = |word: &String| {
        let word = PLACEHOLDERS
            .iter()
            .fold(word.clone(), |word, (mark, path)| word.replace(mark, path));
        (word.replace("{gold}", &path("ref", gold))).replace("{run}", &path("res", run))
    };
    words.iter().map(fill).collect()
}
