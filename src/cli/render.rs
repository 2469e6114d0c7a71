//! Problems and scores as text for a terminal.

use anstyle::{AnsiColor, Style};

use crate::scoring::{Counted, Measure, Measures, Problem, Severity, printable, thousands};

pub(super) const ERROR: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();
const NOTE: Style = AnsiColor::Cyan.on_default().bold();
const GUTTER: Style = AnsiColor::Blue.on_default().bold();
const BOLD: Style = Style::new().bold();

/// Everything is made printable again here, because problems can also come from a server.
pub(super) fn problems(problems: &[Problem]) -> String {
    problems
        .iter()
        .map(|found| problem(found).join("\n") + "\n\n")
        .collect()
}

fn problem(problem: &Problem) -> Vec<String> {
    let style = match problem.severity {
        Severity::Error => ERROR,
        Severity::Warning => WARNING,
        Severity::Note => NOTE,
    };
    let (severity, code, message) = (
        problem.severity.as_str(),
        printable(&problem.code),
        printable(&problem.message),
    );
    let mut lines = vec![format!(
        "{style}{severity}[{code}]{style:#}: {BOLD}{message}{BOLD:#}"
    )];

    let width = problem
        .examples
        .iter()
        .map(|example| example.line.to_string().len())
        .max()
        .unwrap_or(1);
    let margin = " ".repeat(width);
    if let Some(file) = &problem.file {
        let line = problem
            .line
            .map(|line| format!(":{line}"))
            .unwrap_or_default();
        lines.push(format!(
            "{margin}{GUTTER}-->{GUTTER:#} {}{line}",
            printable(file)
        ));
    }
    // A note needs no more than a glance.
    let shown = problem
        .examples
        .len()
        .min(if problem.severity == Severity::Note {
            1
        } else {
            usize::MAX
        });
    for example in &problem.examples[..shown] {
        lines.push(format!(
            "{GUTTER}{:>width$} |{GUTTER:#} {}",
            example.line,
            printable(&example.excerpt)
        ));
    }
    if shown > 0 && problem.count > shown as u64 {
        lines.push(format!(
            "{margin} {GUTTER}|{GUTTER:#} and {} more",
            thousands(problem.count - shown as u64)
        ));
    }
    lines.push(format!(
        "{margin} {GUTTER}={GUTTER:#} {BOLD}fix{BOLD:#}: {}",
        printable(&problem.fix)
    ));
    lines
}

/// `1 error, 2 warnings`, or `no problems`.
pub(super) fn problem_counts(problems: &[Problem]) -> String {
    let counts = [Severity::Error, Severity::Warning, Severity::Note]
        .into_iter()
        .filter_map(|severity| {
            let count = problems
                .iter()
                .filter(|problem| problem.severity == severity)
                .count();
            (count > 0).then(|| {
                format!(
                    "{count} {}{}",
                    severity.as_str(),
                    if count == 1 { "" } else { "s" }
                )
            })
        });
    if problems.is_empty() {
        "no problems".to_owned()
    } else {
        counts.collect::<Vec<_>>().join(", ")
    }
}

pub(super) fn measures(measures: &Measures) -> String {
    let tables: Vec<_> = measures
        .iter()
        .map(|(name, measure)| table(&printable(name), measure))
        .collect();
    tables.join("\n")
}

fn table(name: &str, measure: &Measure) -> String {
    let Some(micro) = &measure.micro else {
        return format!("{BOLD}{name}{BOLD:#}  {:.4}\n", measure.value);
    };
    let mut rows = vec![[name, "TP", "FP", "FN", "Precision", "Recall", "F1"].map(str::to_owned)];
    rows.extend(
        measure
            .labels
            .iter()
            .map(|(label, counted)| counted_row(&printable(label), counted)),
    );
    let micro_row = rows.len();
    rows.push(counted_row("micro average", micro));
    rows.extend(measure.macro_average.map(|mean| {
        row(
            "macro average",
            Default::default(),
            [mean.precision, mean.recall, mean.f1],
        )
    }));

    let widths: [usize; 7] = std::array::from_fn(|column| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
    });
    let rule = "-".repeat(widths.iter().sum::<usize>() + 2 * (widths.len() - 1)) + "\n";
    let mut text = String::new();
    for (index, row) in rows.iter().enumerate() {
        if index == 1 || index == micro_row {
            text += &rule;
        }
        let numbers: String = row
            .iter()
            .zip(widths)
            .skip(1)
            .map(|(cell, width)| format!("  {cell:>width$}"))
            .collect();
        let style = if index == 0 || index == micro_row {
            BOLD
        } else {
            Style::new()
        };
        text += &format!(
            "{style}{:<width$}{numbers}{style:#}\n",
            row[0],
            width = widths[0]
        );
    }
    text
}

fn counted_row(name: &str, counted: &Counted) -> [String; 7] {
    let counts = [counted.tp, counted.fp, counted.fn_].map(|count| count.to_string());
    row(
        name,
        counts,
        [counted.precision, counted.recall, counted.f1],
    )
}

fn row(name: &str, [tp, fp, fn_]: [String; 3], rates: [f64; 3]) -> [String; 7] {
    let [precision, recall, f1] = rates.map(|rate| format!("{rate:.4}"));
    [name.to_owned(), tp, fp, fn_, precision, recall, f1]
}
