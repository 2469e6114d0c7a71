//! CSV files. They are built from the same disclosed views as the pages.

use std::fmt::Display;

use anyhow::Context as _;

use crate::analysis::figures::exact;
use crate::analysis::{BYTE_ORDER_MARK, defused};
use crate::domain::disclosure::{Disclosed, MeasureView, RatesView};
use crate::domain::fields::{FieldDefinition, Subject};
use crate::domain::ids::SubmissionId;
use crate::domain::ranking::Statistic;
use crate::domain::timestamp::Timestamp;
use crate::service::people::roster;
use crate::service::results::{boards, overall, sheets};
use crate::service::runs::views::{self, SubmissionView};
use crate::service::{Contents, Context, Download, PhasePath, Result};

#[derive(Default)]
struct Table(Vec<Vec<String>>);

impl Table {
    fn row(&mut self) -> &mut Self {
        self.0.push(Vec::new());
        self
    }

    /// A number, or another value that no person typed.
    fn value(&mut self, value: impl Display) -> &mut Self {
        if let Some(row) = self.0.last_mut() {
            row.push(value.to_string());
        }
        self
    }

    fn maybe(&mut self, value: Option<impl Display>) -> &mut Self {
        self.value(value.map(|value| value.to_string()).unwrap_or_default())
    }

    fn text(&mut self, text: &str) -> &mut Self {
        self.value(defused(text))
    }

    fn texts<T: AsRef<str>>(&mut self, texts: impl IntoIterator<Item = T>) -> &mut Self {
        texts
            .into_iter()
            .fold(self, |table, text| table.text(text.as_ref()))
    }

    /// A heading for each question. One that the row has already gets a prefix.
    fn questions(&mut self, asked: &[FieldDefinition]) -> &mut Self {
        for field in asked {
            let mut heading = field.key.clone();
            while self.0.last().is_some_and(|row| row.contains(&heading)) {
                heading.insert_str(0, "answer_");
            }
            self.text(&heading);
        }
        self
    }

    fn rates(&mut self, rates: Option<RatesView>) -> &mut Self {
        self.maybe(rates.map(|it| it.precision))
            .maybe(rates.map(|it| it.recall))
            .maybe(rates.map(|it| it.f1))
    }

    fn bytes(&self) -> Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        self.0
            .iter()
            .try_for_each(|row| writer.write_record(row))
            .context("cannot write CSV")?;
        Ok(writer.into_inner().context("cannot write CSV")?)
    }

    fn download(&self, name: String) -> Result<Download> {
        Ok(Download {
            name,
            contents: Contents::Bytes(self.bytes()?),
        })
    }
}

pub fn board(cx: &Context, path: &PhasePath, edition: Option<i32>) -> Result<Download> {
    let board = boards::show(cx, path, edition)?;
    let first = board.rows.first().and_then(|row| board.measure(row));
    let (labels, others) = (board.labels(), board.other_measures());
    let is_correlation = first.is_some_and(|measure| measure.coefficient.is_some());
    let has_components = (board.measure_info()).is_some_and(|it| it.label_noun == "component");
    let of_label = if is_correlation || has_components {
        "part"
    } else {
        "f1"
    };
    // The macro average of one positive class is only its F1 again.
    let is_one_class =
        |it: &MeasureView| it.labels.is_empty() && it.info(board.measure_name()).is_counted;
    let has_macro = first.is_some_and(|it| it.macro_average.is_some() && !is_one_class(it));
    let labelled = board.labelled_measure();
    // A classification's macro F1 is a figure of another measure than the one that ranks.
    let mut macros = board.columns();
    macros.retain(|it| it.statistic == Statistic::MacroF1 && it.measure != board.measure_name());

    let mut table = Table::default();
    table.row().texts([
        "rank",
        "team",
        "affiliation",
        "run",
        "standing",
        "value",
        "precision",
        "recall",
        "f1",
    ]);
    table
        .texts(has_macro.then_some("macro_f1"))
        .texts(labels.iter().map(|label| format!("{of_label}_{label}")));
    table.texts(others.iter().map(|name| format!("value_{name}")));
    table.texts(macros.iter().map(|it| format!("macro_f1_{}", it.measure)));
    table.texts(["runs", "received_at", "signature"]);
    table.texts(["low", "high", "best_rank", "worst_rank", "groups"]);
    for row in &board.rows {
        let measure = board.measure(row);
        table
            .row()
            .maybe(row.rank)
            .texts([&row.team, &row.affiliation, &row.run])
            .value(row.standing)
            .value(exact(row.value));
        table.rates(measure.and_then(|it| it.micro));
        if has_macro {
            table.maybe(measure.and_then(|it| it.macro_average).map(|it| it.f1));
        }
        for label in &labels {
            let by_label = row.measures.get(labelled);
            table.maybe(by_label.and_then(|it| it.of_label(label)).map(exact));
        }
        for name in &others {
            table.maybe(row.measures.get(*name).map(|it| exact(it.main.value)));
        }
        for column in &macros {
            table.maybe(column.value(&row.measures));
        }
        table
            .value(row.runs)
            .value(row.received_at)
            .maybe(board.signature.as_ref());
        table
            .maybe(row.interval.map(|it| it.low))
            .maybe(row.interval.map(|it| it.high));
        table
            .maybe(row.ranks.map(|it| it[0]))
            .maybe(row.ranks.map(|it| it[1]))
            .value(row.groups.join(" "));
    }
    table.download(path.file_name("leaderboard.csv"))
}

pub fn overall(cx: &Context, competition: &str) -> Result<Download> {
    let board = overall::show(cx, competition)?;
    let mut table = Table::default();
    table.row().texts(["rank", "team", "affiliation", "value"]);
    for track in &board.tracks {
        table.texts(["value", "rank", "counted"].map(|what| format!("{what}_{}", track.track)));
    }
    for row in &board.rows {
        table
            .row()
            .maybe(row.rank)
            .texts([&row.team, &row.affiliation])
            .maybe(row.value);
        for result in &row.tracks {
            table
                .maybe(result.value)
                .maybe(result.rank)
                .maybe(result.counted);
        }
    }
    table.download(format!("{competition}-overall.csv"))
}

pub fn sheet(cx: &Context, path: &PhasePath) -> Result<Download> {
    scores(&sheets::own(cx, path)?.series()).download(path.file_name("results.csv"))
}

pub fn run(cx: &Context, id: SubmissionId) -> Result<Download> {
    let run = views::show(cx, id)?;
    scores(&[(&run.name, &run.measures)]).download(run.path.file_name(&format!("{id}-scores.csv")))
}

/// A row for each run, measure and label.
fn scores(runs: &[(&str, &Disclosed)]) -> Table {
    let mut table = Table::default();
    table.row().texts([
        "run",
        "measure",
        "type",
        "precision",
        "recall",
        "f1",
        "tp",
        "fp",
        "fn",
        "value",
        "tp_predicted",
    ]);
    for &(run, measures) in runs {
        for (name, measure) in measures {
            for (label, rates) in measure.lines() {
                table.row().texts([run, name, label]).rates(Some(rates));
                let counts = rates.counts;
                table
                    .maybe(counts.map(|it| it.tp))
                    .maybe(counts.map(|it| it.fp))
                    .maybe(counts.map(|it| it.fn_))
                    .value(rates.f1)
                    .maybe(counts.map(|it| it.right()));
            }
            let parts = measure
                .parts
                .iter()
                .map(|(label, part)| (label.as_str(), part));
            for (label, figure) in
                parts.chain(measure.micro.is_none().then_some(("All", &measure.main)))
            {
                let no_rates = [""; 6];
                table
                    .row()
                    .texts([run, name, label])
                    .texts(no_rates)
                    .value(exact(figure.value))
                    .value("");
            }
        }
    }
    table
}

/// Each team's name, the path of its file and when that came.
pub(in crate::service) fn team_files(
    listed: &[(String, Option<String>, Option<Timestamp>)],
) -> Result<Vec<u8>> {
    let mut table = Table::default();
    table.row().texts(["team", "file", "received_at"]);
    for (team, path, received_at) in listed {
        table
            .row()
            .text(team)
            .text(path.as_deref().unwrap_or_default())
            .maybe(*received_at);
    }
    Ok([BYTE_ORDER_MARK, &table.bytes()?].concat())
}

pub fn contacts(cx: &Context, competition: &str) -> Result<Download> {
    let asked = cx.manage(competition, "contacts.download", |_, access| {
        Ok((
            access.fields(Subject::Team),
            "Every registration".to_owned(),
        ))
    })?;
    let teams = roster::teams(cx, competition)?;
    let mut table = Table::default();
    table.row().texts([
        "name",
        "email",
        "registration",
        "terms_accepted_at",
        "team",
        "alias",
        "affiliation",
    ]);
    table.questions(&asked);
    for person in roster::registrants(cx, competition)? {
        table
            .row()
            .texts([&person.name, &person.email])
            .value(person.status)
            .maybe(person.terms_accepted_at);
        let team = teams.iter().find(|team| Some(team.id) == person.team);
        table.texts(team.map_or(["", "", &person.affiliation], |team| {
            [&team.name, &team.alias, &team.affiliation]
        }));
        table.texts(
            asked
                .iter()
                .map(|field| team.map_or(&person.fields, |team| &team.fields).to(field)),
        );
    }
    table.download(format!("{competition}-contacts.csv"))
}

/// Each run comes with its path in the archive.
pub(super) fn runs(
    runs: &[(&SubmissionView, String)],
    asked: &[FieldDefinition],
) -> Result<Vec<u8>> {
    let mut table = Table::default();
    table.row().texts([
        "submission",
        "track",
        "phase",
        "team",
        "run",
        "file",
        "sha256",
        "received_at",
        "status",
    ]);
    table
        .texts([
            "standing",
            "withdrawn",
            "primary",
            "value",
            "precision",
            "recall",
            "f1",
        ])
        .questions(asked);
    table.texts(["value_before_correction"]);
    for (run, path) in runs {
        table.row().value(run.id).texts([
            &run.path.track,
            &run.path.phase,
            &run.team,
            &run.name,
            path,
        ]);
        table
            .value(&run.receipt.file.sha256)
            .value(run.receipt.received_at)
            .value(run.status);
        table
            .value(run.standing)
            .value(run.withdrawn)
            .value(run.primary)
            .maybe(run.value.map(exact));
        table.rates(
            run.headline()
                .and_then(|measure: &MeasureView| measure.micro),
        );
        table.texts(asked.iter().map(|field| run.fields.to(field)));
        table.maybe(
            run.correction
                .as_ref()
                .and_then(|it| it.published_value)
                .map(exact),
        );
    }
    table.bytes()
}
