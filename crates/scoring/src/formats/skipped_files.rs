//! The files of an archive that were not read. One of them may be the one that was meant.

use foldhash::HashSet;

use crate::formats::fields::{SEPARATORS, split};
use crate::formats::survey::sample;
use crate::formats::{is_plausible, json, tables};
use crate::input::Leaf;
use crate::problems::wording::{counted, listed};
use crate::problems::{Code, Problem, Severity};

const EXAMPLE_WORDS: &[&str] = &["example", "sample", "template", "demo", "dummy", "toy"];
const RUN_WORDS: &[&str] = &["run", "pred", "submi", "result", "output", "final"];
const SUPPORT_WORDS: &[&str] = &["abstrac", "text", "config", "meta", "param", "setting"];
const SUPPORT_ENDINGS: &[&str] = &[
    "py", "sh", "r", "ipynb", "log", "md", "pdf", "docx", "png", "yaml", "yml", "toml", "cfg",
];

#[derive(Default)]
pub(crate) struct SkippedFiles {
    /// Those with anything in them.
    pub names: Vec<String>,
    /// Those, empty or not, that look like an attempt at the expected file.
    suspects: Vec<String>,
}

impl SkippedFiles {
    pub fn add(&mut self, name: String, leaf: &Leaf<'_>) {
        if is_suspect(&name, leaf) {
            self.suspects.push(name.clone());
        }
        if !is_empty(leaf) {
            self.names.push(name);
        }
    }

    /// What to say about them, given the files that were `read`.
    pub fn problem(&self, read: &[String], noun: &str, are_parts: bool) -> Option<Problem> {
        let read_an_example = read.iter().any(|name| has_word(name, EXAMPLE_WORDS));
        let ignored = match self.names.is_empty() && read_an_example {
            true => &self.suspects,
            false => &self.names,
        };
        // Among parts, a file that was passed over may be a part that is broken.
        let suspects = HashSet::from_iter(&self.suspects);
        let is_risky =
            are_parts || read_an_example || ignored.iter().any(|name| suspects.contains(name));
        let message = format!(
            "Read {}, and ignored {} with no {noun}: {}.",
            listed(read),
            counted(ignored.len() as u64, "file"),
            listed(ignored)
        );
        let fix =
            "If one of them should have been read, send it alone to see what is wrong with it.";
        let severity = if is_risky {
            Severity::Warning
        } else {
            Severity::Note
        };
        (!ignored.is_empty())
            .then(|| Problem::new(severity, Code::IgnoredFiles, message, fix).times(ignored.len()))
    }
}

pub(crate) fn is_empty(leaf: &Leaf<'_>) -> bool {
    leaf.content
        .as_ref()
        .is_ok_and(|text| text.head().is_empty())
}

fn is_suspect(path: &str, leaf: &Leaf<'_>) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
    if SUPPORT_ENDINGS.contains(&ending) {
        return false;
    }
    let holds_data = || match &leaf.content {
        Ok(text) => is_data(text.head()) && !is_plausible(leaf, tables::ENTITIES),
        Err(foreign) => foreign.may_hold_rows(),
    };
    has_word(&name, RUN_WORDS) || (!has_word(&name, SUPPORT_WORDS) && holds_data())
}

fn has_word(name: &str, starts: &[&str]) -> bool {
    let name = name.to_lowercase();
    let mut words = name.split(|c: char| !c.is_alphabetic());
    words.any(|word| starts.iter().any(|start| word.starts_with(start)))
}

/// JSON, or lines that mostly start with short fields.
fn is_data(head: &[u8]) -> bool {
    let lines = sample(head);
    let is_row = |line: &str| {
        SEPARATORS[..4].iter().any(|&separator| {
            let fields = split(line, separator).values;
            fields.len() > 2 && !fields[..2].iter().any(|field| field.contains(' '))
        })
    };
    json::start(head).is_some()
        || lines.iter().filter(|line| is_row(&line.text)).count() * 2 > lines.len()
}
