//! Two runs side by side.

use askama::Template;

use super::PHASE;
use crate::analysis::{ComparisonView, DocumentView};
use crate::domain::ids::SubmissionId;
use crate::scoring::MeasureInfo;
use crate::service::Result;
use crate::service::competitions::views::{self, CompetitionView, PhaseView};
use crate::service::insight::comparison::{self, Compared, NamedRun};
use crate::web::http::{Reply, Request, Route};
use crate::web::view::Page;

pub fn routes() -> Vec<Route> {
    vec![Route::get(&format!("{PHASE}/compare"), show)]
}

#[derive(Template)]
#[template(path = "competition/compare.html")]
struct ComparePage<'a> {
    page: Page,
    c: &'a CompetitionView,
    phase: &'a PhaseView,
    choices: Vec<NamedRun>,
    /// Each menu's name, its label and the run that it shows.
    menus: Vec<(&'static str, &'static str, SubmissionId)>,
    measure: &'a str,
    measures: Vec<(String, MeasureInfo)>,
    public_only: bool,
    /// None until there are two runs to compare.
    view: Option<ComparisonView<'a>>,
    documents: Option<DocumentView<'a>>,
}

fn show(r: &mut Request) -> Result<Reply> {
    let (c, path) = (views::show(&r.cx, r.competition())?, r.phase());
    let (mut choices, usual) = comparison::choices(&r.cx, &path)?;
    let a = r.query.number("a")?.or(usual.map(|[a, _]| a));
    let b = r
        .query
        .number("b")?
        .or(usual.into_iter().flatten().rfind(|&id| Some(id) != a));
    let compare =
        |pair: (_, _)| comparison::show(&r.cx, &path, pair.into(), r.query.raw("measure"));
    let compared: Option<Compared> = a.zip(b).map(compare).transpose()?;

    let disagreement = compared.as_ref().and_then(Compared::disagreement);
    let mut page = ComparePage {
        page: Page::new(r, "board"),
        c: &c,
        phase: c.phase(&path)?,
        choices: Vec::new(),
        menus: Vec::new(),
        measure: "",
        measures: Vec::new(),
        public_only: false,
        view: None,
        documents: None,
    };
    if let Some(Compared {
        runs,
        comparison,
        vantage,
        ..
    }) = &compared
    {
        for run in runs {
            if choices.iter().all(|choice| choice.id != run.id) {
                choices.push(run.clone());
            }
        }
        let view = ComparisonView::new(
            comparison,
            runs.each_ref().map(|run| run.name.as_str()),
            vantage.visibility.decimals,
        );
        if let Some(disagreement) = &disagreement {
            page.documents =
                Some(disagreement.view(r.query.number("page")?.unwrap_or(1), vantage.texts()?)?);
        }
        page = ComparePage {
            choices,
            menus: vec![("a", "Run A", runs[0].id), ("b", "Run B", runs[1].id)],
            measure: &comparison.measure,
            measures: vantage.described_measures(),
            public_only: vantage.visibility.public_only,
            view: Some(view.with_counts(disagreement.as_ref())),
            ..page
        };
    }
    Reply::page(page)
}
