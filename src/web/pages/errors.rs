//! A run's errors, by kind and in the text.

use askama::Template;

use crate::analysis::{DocumentView, ErrorSummary, Filter};
use crate::scoring::MeasureInfo;
use crate::service::competitions::views::{self as competitions, CompetitionView};
use crate::service::insight::errors::{self, RunErrors};
use crate::service::runs::views::{self, SubmissionView};
use crate::service::{Error, Result};
use crate::web::http::{Reply, Request, Route};
use crate::web::view::Page;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/submissions/{id}/errors", show),
        Route::get("/submissions/{id}/errors.csv", |r| {
            Reply::spreadsheet(
                &r.cx.app,
                errors::table(&r.cx, r.id()?, r.query.raw("measure"))?,
            )
        }),
        Route::get("/submissions/{id}/report.html", |r| {
            Reply::download(errors::report(&r.cx, r.id()?, r.query.raw("measure"))?)
        }),
    ]
}

#[derive(Template)]
#[template(path = "competition/errors.html")]
struct ErrorsPage<'a> {
    page: Page,
    c: CompetitionView,
    run: &'a SubmissionView,
    measure: &'a str,
    measures: Vec<(String, MeasureInfo)>,
    /// None for a measure without items.
    found: Option<(ErrorSummary, DocumentView<'a>)>,
    /// The limit that keeps the items from being listed.
    refusal: Option<&'a str>,
}

/// The page of documents that `filter` asks for. None if the run's items are not listed.
pub(super) fn documents<'a>(
    errors: &'a RunErrors,
    filter: &Filter,
) -> Result<Option<DocumentView<'a>>> {
    let Some(outcomes) = errors.outcomes() else {
        return Ok(None);
    };
    Ok(Some(DocumentView::new(
        outcomes,
        filter,
        errors.vantage.texts()?,
    )?))
}

fn show(r: &mut Request) -> Result<Reply> {
    let run = views::show(&r.cx, r.id()?)?;
    let errors = errors::of(&r.cx, &run, r.query.raw("measure"))?;
    let kind = r
        .query
        .optional("kind")
        .map(|name| serde_json::from_value(name.into()));
    let filter = Filter {
        label: r.query.optional("label"),
        kind: kind
            .transpose()
            .map_err(|_| Error::invalid("kind", "Choose a kind from the list"))?,
        document: r.query.optional("document"),
        page: r.query.number("page")?.unwrap_or(1),
    };
    Reply::page(ErrorsPage {
        page: Page::new(r, "submit").about(&run.path),
        c: competitions::show(&r.cx, &run.path.competition)?,
        run: &run,
        measure: &errors.measure,
        measures: errors.vantage.described_measures(),
        found: errors.summary().zip(documents(&errors, &filter)?),
        refusal: errors.refusal(),
    })
}
