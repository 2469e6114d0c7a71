//! Problems and scores as text for a terminal.

use anstyle::{AnsiColor, Style};

use crate::analysis::{Comparison, Contrast, compared_figure, figures};
use crate::domain::columns::{counts_classes, figure_title};
use crate::domain::confusion::Confusion;
use crate::domain::disclosure::disclose_all;
use crate::domain::labels::{MAX_ROWS, Selection};
use crate::domain::ranking::Statistic;
use crate::manual;
use crate::scoring::{
    Counted, Interval, Measure, Measures, Problem, RateIntervals, Severity, Share, UNRESOLVED,
    printable, thousands,
};

pub(super) const ERROR: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();
const NOTE: Style = AnsiColor::Cyan.on_default().bold();
const GUTTER: Style = AnsiColor::Blue.on_default().bold();
const BOLD: Style = Style::new().bold();
const DECIMALS: u8 = 4;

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
    if problem.severity != Severity::Note && manual::explanation(&problem.code).is_some() {
        lines.push(format!(
            "{margin} {GUTTER}={GUTTER:#} {BOLD}help{BOLD:#}: goldboard docs {code}"
        ));
    }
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
    let named = Vec::from_iter(
        measures
            .iter()
            .map(|(name, it)| (heading(name, it), name, it)),
    );
    let widths = named.iter().filter(|(_, _, it)| is_one_line(it));
    let width = widths.map(|(title, ..)| title.chars().count()).max();
    let shown = disclose_all(measures);
    let (mut text, mut follows_line) = (String::new(), false);
    for (title, name, measure) in &named {
        let joins_lines = follows_line && is_one_line(measure);
        if !text.is_empty() && !joins_lines {
            text.push('\n');
        }
        follows_line = is_one_line(measure);
        let width = width.filter(|_| follows_line).unwrap_or(0);
        text += &table(&format!("{title:<width$}"), name, measure);
        text.extend(Confusion::new(&shown[*name], DECIMALS).map(confusion));
    }
    let unresolved = measures.get(UNRESOLVED).filter(|it| it.value > 0.0);
    let note = unresolved.map(
        |_| "\nThe judge gave no usable verdict on part of this run, which affects its scores.\n",
    );
    text + note.unwrap_or_default()
}

fn confusion(matrix: Confusion) -> String {
    let classes = Vec::from_iter(matrix.classes.shown.iter().map(|it| printable(it)));
    let header = [&["gold \\ run".to_owned()], &classes[..]].concat();
    let rows = classes.into_iter().zip(matrix.rows).map(|(class, cells)| {
        let counts = cells.into_iter().map(|cell| cell.text);
        [class].into_iter().chain(counts).collect()
    });
    let table = aligned(header, rows.collect(), Vec::new());
    format!("\nConfusion matrix\n{table}{}", left_out(&matrix.classes))
}

fn is_one_line(measure: &Measure) -> bool {
    measure.micro.is_none() && measure.parts.is_empty()
}

/// The field's name for a figure, with the one that `--measure` and the JSON use if that differs.
fn heading(name: &str, measure: &Measure) -> String {
    let info = measure.info(name);
    let title = figure_title(name, &info, Statistic::Value);
    printable(
        &match measure.micro.is_none() && title == info.title && !info.is_aspect() {
            true if title.eq_ignore_ascii_case(name) => title,
            true => format!("{title} ({name})"),
            false => name.to_owned(),
        },
    )
}

pub(super) fn comparison(comparison: &Comparison, names: [&str; 2]) -> String {
    let row = |name: &str, contrast: &Contrast| {
        let texts = contrast.texts(DECIMALS).map(|text| text.replace('−', "-"));
        [&[printable(name)], &texts[..]].concat()
    };
    let header = [&comparison.measure, "A", "B", "A - B", "95% interval", "p"];
    let labels = Selection::new(&comparison.labels, MAX_ROWS, |_| None);
    let table = aligned(
        header.map(printable).into(),
        (labels.shown.iter())
            .map(|(label, contrast)| row(label, contrast))
            .collect(),
        vec![row(&compared_figure(comparison), &comparison.whole)],
    ) + &left_out(&labels);
    let [a, b] = names.map(printable);
    let verdict = comparison.sentence();
    let note = match comparison.labels.len() {
        0 | 1 => "",
        _ => "The labels' p-values are corrected for their number, and their intervals are not.\n",
    };
    format!("A: {a}\nB: {b}\n\n{table}{note}\n{BOLD}{verdict}{BOLD:#}\n")
}

fn table(heading: &str, name: &str, measure: &Measure) -> String {
    let Some(micro) = &measure.micro else {
        let whole = plain(measure.value, measure.share, measure.interval);
        let width = measure
            .parts
            .keys()
            .map(|label| label.chars().count())
            .max();
        let parts = measure.parts.iter().map(|(label, part)| {
            let (label, width) = (printable(label), width.unwrap_or(0));
            format!(
                "  {label:<width$}  {}\n",
                plain(part.value, part.share, part.interval)
            )
        });
        return format!(
            "{BOLD}{heading}{BOLD:#}  {whole}\n{}",
            parts.collect::<String>()
        );
    };
    let mut header = [
        &[heading],
        measure.count_titles(),
        &["Precision", "Recall", "F1"],
    ]
    .concat();
    header.extend(micro.intervals.map(|_| "95% interval"));
    let selection = Selection::new(&measure.labels, MAX_ROWS, |(_, it)| Some(it.tp + it.fn_));
    let labels = selection.shown.iter();
    let labels = labels.map(|(label, counted)| counted_row(&printable(label), measure, counted));
    let info = measure.info(name);
    let total = match info.is_counted {
        true => printable(&info.title.to_lowercase()),
        false => "micro average".to_owned(),
    };
    let mut averages = vec![counted_row(&total, measure, micro)];
    let macro_average = measure.macro_average.filter(|_| !measure.labels.is_empty());
    averages.extend(macro_average.map(|mean| {
        let rates = [mean.precision, mean.recall, mean.f1];
        let no_counts = vec![String::new(); measure.count_titles().len()];
        row("macro average", no_counts, rates, mean.intervals)
    }));
    // Of classes, the macro average says more: the micro average is about the accuracy.
    if counts_classes(name, &info) {
        averages.reverse();
    }
    aligned(
        header.into_iter().map(str::to_owned).collect(),
        labels.collect(),
        averages,
    ) + &left_out(&selection)
}

fn left_out<T>(labels: &Selection<T>) -> String {
    (labels.note()).map_or_else(String::new, |note| format!("{note} --json has the rest.\n"))
}

/// A value that has no precision and recall.
fn plain(value: f64, share: Option<Share>, interval: Option<Interval>) -> String {
    let mut text = score(value);
    if let Some(Share { right, total, .. }) = share {
        text += &format!("  ({} of {})", thousands(right), thousands(total));
    }
    if interval.is_some() {
        text += &format!("  95% interval {}", figures::range(interval, score));
    }
    text
}

/// Names to the left and numbers to the right. The first of `totals` is the headline.
pub(super) fn aligned(
    header: Vec<String>,
    rows: Vec<Vec<String>>,
    totals: Vec<Vec<String>>,
) -> String {
    let headline = 1 + rows.len();
    let rows = [vec![header], rows, totals].concat();
    let width = |column: usize| {
        let cells = rows.iter().filter_map(|row| row.get(column));
        cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<_> = (0..rows[0].len()).map(width).collect();
    let rule = "-".repeat(widths.iter().sum::<usize>() + 2 * (widths.len() - 1)) + "\n";
    let mut text = String::new();
    for (index, row) in rows.iter().enumerate() {
        if index == 1 || index == headline {
            text += &rule;
        }
        let numbers = row.iter().zip(&widths).skip(1);
        let numbers: String = numbers
            .map(|(cell, width)| format!("  {cell:>width$}"))
            .collect();
        let style = match index == 0 || index == headline {
            true => BOLD,
            false => Style::new(),
        };
        let line = format!("{:<width$}{numbers}", row[0], width = widths[0]);
        text += &format!("{style}{}{style:#}\n", line.trim_end());
    }
    text
}

fn counted_row(name: &str, measure: &Measure, counted: &Counted) -> Vec<String> {
    let counts = measure
        .counts_of(counted)
        .iter()
        .map(u64::to_string)
        .collect();
    let rates = [counted.precision, counted.recall, counted.f1];
    row(name, counts, rates, counted.intervals)
}

fn row(
    name: &str,
    counts: Vec<String>,
    rates: [f64; 3],
    intervals: Option<RateIntervals>,
) -> Vec<String> {
    let mut row = [&[name.to_owned()][..], &counts, &rates.map(score)].concat();
    row.extend(intervals.map(|intervals| figures::range(Some(intervals.f1), score)));
    row
}

pub(super) fn score(value: f64) -> String {
    figures::score(value, DECIMALS)
}

/// The lines under a run's scores.
pub(super) fn footer(report: &crate::scoring::Report) -> String {
    format!(
        "\n{}signature: {}\n",
        read_as(report.read_as.as_deref()),
        report.signature
    )
}

pub(super) fn read_as(line: Option<&str>) -> String {
    line.map_or(String::new(), |line| {
        format!("read as: {}\n", printable(line))
    })
}
