//! Tasks of annotated text, on a small invented corpus whose counts can be worked out on paper.

mod attributes;
mod broken;
mod conll;
mod corpora;
mod events;
mod fast_paths;
mod files;
mod heavy;
mod long_xml;
mod measures;
mod offsets;
mod overlaps;
mod properties;
mod render;
mod rules;
mod settings;
mod standoff;

use goldboard_scoring::{Problem, Report};

use super::fixture::{Folder, briefs, rejected};

pub const TEXTS: &str = "\
70001|t|Velorin causes \"dry\" migraine.
70001|a|Naïve rats had renal and hepatic failure after velorin & zanate.

70002|t|Zanate is safe.
70002|a|It did not cause gout.

70003|t|A review.
70003|a|It names nothing.

";

pub const GOLD: &str = "\
70001\t0\t7\tVelorin\tChemical\tC000001
70001\t15\t29\t\"dry\" migraine\tDisease\tD000011
70001\t46\t71\trenal and hepatic failure\tDisease\tD000012|D000013
70001\t78\t85\tvelorin\tChemical\tC000001
70001\t88\t94\tzanate\tChemical\tC000002
70001\tCID\tC000001\tD000011
70001\tCID\tC000002\tD000012
70002\t0\t6\tZanate\tChemical\tC000002
70002\t33\t37\tgout\tDisease\t-1
";

/// Right, too short, with one id of two, of the wrong type, right, and one where there is no gold.
pub const RUN: &str = "\
70001\t0\t7\tVelorin\tChemical\tMESH:C000001
70001\t21\t29\tmigraine\tDisease\tMESH:D000011
70001\t46\t71\trenal and hepatic failure\tDisease\tMESH:D000013
70001\t88\t94\tzanate\tDisease\tMESH:D000099
70001\tCID\tC000001\tD000011
70001\tCID\tC000001\tD000013
70002\t0\t6\tZanate\tChemical\tMESH:C000002
70003\t2\t8\treview\tDisease\tMESH:D000098
";

/// TP, FP and FN of [`RUN`] under exact rules, for each measure of `bc5cdr`.
pub const COUNTS: [(&str, [u64; 3]); 4] = [
    ("relations", [1, 1, 1]),
    ("mentions", [3, 3, 4]),
    ("mentions_overlap", [4, 2, 3]),
    ("concepts", [4, 2, 2]),
];

/// Rows of PubTator, each after the text of its document.
pub fn with_texts(rows: &str) -> String {
    let documents = TEXTS.split_terminator("\n\n").map(|text| {
        let own = rows.lines().filter(|row| row.starts_with(&text[..5]));
        let own: String = own.map(|row| format!("{row}\n")).collect();
        format!("{text}\n{own}\n")
    });
    documents.collect()
}

/// A task whose only file is its gold. `settings` may go on with more files.
pub fn task(settings: &str, gold: impl AsRef<[u8]>, run: impl AsRef<[u8]>) -> Folder {
    let (settings, files) = settings.split_once("[files]").unwrap_or((settings, ""));
    let toml = format!("{settings}\n[files]\ngold = 'gold'\n{files}");
    let folder = Folder::new().with("task.toml", toml).with("texts", TEXTS);
    folder.with("gold", gold).with("run", run)
}

pub fn bc5cdr(run: impl AsRef<[u8]>) -> Folder {
    task("preset = 'bc5cdr'", with_texts(GOLD), run)
}

/// TP, FP and FN of a measure, or of one of its labels as in `mentions/Disease`.
#[track_caller]
pub fn counts(report: &Report, name: &str) -> [u64; 3] {
    let counted = match name.split_once('/') {
        Some((measure, label)) => report.measures[measure].labels[label],
        None => report.measures[name].micro.unwrap(),
    };
    [counted.tp, counted.fp, counted.fn_]
}

pub fn all_counts(report: &Report) -> Vec<(&str, [u64; 3])> {
    let names = report.measures.keys();
    names.map(|name| (&**name, counts(report, name))).collect()
}

#[track_caller]
pub fn problems_of(folder: &Folder) -> Vec<String> {
    briefs(&folder.report().problems)
}

#[track_caller]
pub fn error_of(folder: &Folder) -> Problem {
    rejected(folder.score())
}

/// A table of mentions in one document, from labels and offsets.
pub fn table(mentions: &[(&str, u32, u32)]) -> String {
    let rows = mentions.iter();
    let rows = rows.map(|(label, start, end)| format!("d1\t{label}\t{start}\t{end}\n"));
    "filename\tlabel\tstart_span\tend_span\n".to_owned() + &rows.collect::<String>()
}
