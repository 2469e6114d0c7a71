//! `goldboard drugprot`: the flags, arithmetic and output of the DrugProt evaluation library.

use std::path::PathBuf;
use std::process::ExitCode;

use super::limits::LimitArgs;
use super::run_args::with_progress;
use super::terminal;
use crate::scoring::{Counted, DrugProtLibrary, FileRole, LibraryScores, ReadOptions, Source};

/// Scripts look for these lines, so they keep the library's wording and spelling.
const OPENING: &str = "Loading GS files...
Loading prediction files...
Checking GS files...
Checking Predictions files...
Formatting data...
Computing DrugProt (BioCreative VII) metrics ...
(p = Precision, r=Recall, f1 = F1 score)
By relation type
";
const TOTALS: &str = "\nGobal results across all DrugProt relations (micro-average)\n";

/// Score as the DrugProt evaluation library does, with its flags and its output
#[derive(clap::Args)]
pub(super) struct Args {
    /// The gold relations
    #[arg(
        short,
        long = "gs_path",
        value_name = "FILE",
        default_value = "../gs-data/gs_relations.tsv"
    )]
    gs_path: PathBuf,

    /// The predicted relations
    #[arg(
        short,
        long = "pred_path",
        value_name = "FILE",
        default_value = "../toy-data/pred_relations.tsv"
    )]
    pred_path: PathBuf,

    /// The entities
    #[arg(
        short,
        long = "ent_path",
        value_name = "FILE",
        default_value = "../gs-data/gs_entities.tsv"
    )]
    ent_path: PathBuf,

    /// The scored documents, one PMID a line
    #[arg(long, value_name = "FILE", default_value = "../gs-data/pmids.txt")]
    pmids: PathBuf,

    /// The files in the predictions' archive are parts of one run
    #[arg(long)]
    parts: bool,

    #[command(flatten)]
    limits: LimitArgs,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let files = [
        (FileRole::Gold, args.gs_path),
        (FileRole::Entities, args.ent_path),
        (FileRole::Documents, args.pmids),
    ];
    let limits = args.limits.limits();
    let task = DrugProtLibrary::load(
        files.map(|(role, path)| (role, Source::new(path))).into(),
        &limits,
    )?;
    terminal::print_problems(&task.problems);

    let options = ReadOptions::new(limits).parts(args.parts);
    let (scores, problems) = with_progress(&args.pred_path, options, |run, options| {
        task.score(run, options)
    })?;
    let Some(scores) = scores else {
        return Ok(terminal::reject(&problems));
    };
    terminal::print_problems(&problems);
    terminal::print(&library_output(&scores))?;
    terminal::eprint(&difference(&scores).unwrap_or_default());
    Ok(ExitCode::SUCCESS)
}

fn library_output(scores: &LibraryScores) -> String {
    let labels = || scores.official.labels.iter();
    let mut text = OPENING.to_owned();
    for ((label, counted), _) in labels()
        .zip(&scores.in_gold)
        .filter(|(_, in_gold)| **in_gold)
    {
        text += &rate_lines(label, counted);
    }
    for (place, present) in [
        ("Gold Standard", &scores.in_gold),
        ("Predictions", &scores.in_run),
    ] {
        let absent: Vec<_> = labels()
            .zip(present)
            .filter(|(_, present)| !**present)
            .map(|((label, _), _)| label.as_str())
            .collect();
        text += &format!(
            "The following relations are not present in the {place}: {}\n",
            absent.join(",")
        );
    }
    text += TOTALS;
    text.extend(
        scores
            .official
            .micro
            .map(|micro| rate_lines("micro", &micro)),
    );
    text
}

fn rate_lines(name: &str, counted: &Counted) -> String {
    // The library takes F1 from the two rounded-off floats, which can tip a tie at three places.
    let (p, r) = (counted.precision, counted.recall);
    let f1 = if p + r == 0.0 {
        0.0
    } else {
        2.0 * p * r / (p + r)
    };
    let [p, r, f1] = [p, r, f1].map(three_places);
    format!("p_{name}={p}\nr_{name}={r}\nf1_{name}={f1}\n")
}

/// Rounds as NumPy does (scale, round half to even, scale back) and prints as Python does.
fn three_places(rate: f64) -> String {
    format!("{:?}", (rate * 1000.0).round_ties_even() / 1000.0)
}

fn difference(scores: &LibraryScores) -> Option<String> {
    if scores.exact == scores.official {
        return None;
    }
    let [official, exact] = [scores.official.micro?, scores.exact.micro?].map(|micro| {
        let Counted {
            tp,
            fp,
            fn_,
            precision,
            recall,
            f1,
            ..
        } = micro;
        format!(
            "TP {tp}, FP {fp}, FN {fn_}; precision {precision:.4}, recall {recall:.4}, F1 {f1:.4}"
        )
    });
    Some(format!(
        "\nnote: exact set arithmetic differs from the library's for this run.\n  \
         official: {official}\n  exact:    {exact}\n  \
         `goldboard score` gives the exact figures for each type.\n"
    ))
}

#[cfg(test)]
mod tests {
    use super::three_places;

    #[test]
    fn rates_print_as_the_library_prints_them() {
        let rates = [
            0.0,
            1.0,
            0.72,
            2.0 / 3.0,
            0.0625,
            0.1875,
            1.0 / 80.0,
            0.0004,
            0.001,
        ];
        let expected = [
            "0.0", "1.0", "0.72", "0.667", "0.062", "0.188", "0.012", "0.0", "0.001",
        ];
        assert_eq!(rates.map(three_places), expected);
    }
}
