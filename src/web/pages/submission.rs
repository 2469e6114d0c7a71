//! One submission: its problems, scores and receipt.

use askama::Template;

use crate::analysis::{DocumentView, ErrorSummary, Filter};
use crate::domain::ranking::Standing;
use crate::service::Result;
use crate::service::competitions::views::{self as competitions, CompetitionView};
use crate::service::insight::copies::{self, Copies};
use crate::service::insight::errors;
use crate::service::programs::{self, Part};
use crate::service::runs::editing::{self, RunChanges};
use crate::service::runs::moderation::{self, Ruling};
use crate::service::runs::views::{self, Status, SubmissionView};
use crate::service::transfer::tables;
use crate::web::http::{Reply, Request, Route};
use crate::web::view::Page;
use crate::web::view::scores::ScoreCard;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/submissions/{id}", show),
        Route::get("/submissions/{id}/file", |r| {
            Reply::download(views::download(&r.cx, r.id()?)?)
        }),
        Route::get("/submissions/{id}/scores.csv", |r| {
            Reply::spreadsheet(&r.cx.app, tables::run(&r.cx, r.id()?)?)
        }),
        Route::get("/submissions/{id}/program.log", |r| {
            Reply::download(programs::output(&r.cx, r.id()?, Part::Log)?)
        }),
        Route::get("/submissions/{id}/program-report.html", |r| {
            Reply::download(programs::output(&r.cx, r.id()?, Part::Report)?)
        }),
        Route::form("/submissions/{id}", update, show),
        Route::form("/submissions/{id}/withdraw", withdraw, show),
        Route::form("/submissions/{id}/primary", make_primary, show),
        Route::form("/submissions/{id}/standing", rule, show),
    ]
}

#[derive(Template)]
#[template(path = "competition/submission.html")]
struct Submission<'a> {
    page: Page,
    c: CompetitionView,
    run: &'a SubmissionView,
    scores: Option<ScoreCard<'a>>,
    errors: Option<ErrorSummary>,
    /// Wrong structured answers are short enough to be shown here.
    answers: Option<DocumentView<'a>>,
    has_report: bool,
    /// For organizers.
    copies: Option<Copies>,
}

fn show(r: &mut Request) -> Result<Reply> {
    let run = views::show(&r.cx, r.id()?)?;
    let c = competitions::show(&r.cx, &run.path.competition)?;
    let errors = errors::at_a_glance(&r.cx, &run)?;
    let answers =
        (errors.as_ref()).map(|errors| super::errors::documents(errors, &Filter::default()));
    let (scores, mut summary) = (
        ScoreCard::new(&run),
        errors.as_ref().and_then(|it| it.summary()),
    );
    if let Some(summary) = &mut summary
        && scores.as_ref().is_some_and(ScoreCard::has_confusion)
    {
        summary.drop_matrix();
    }
    let copies = c
        .you
        .organizer
        .then(|| copies::list(&r.cx, &run.path, Some(run.id)));
    Reply::page(Submission {
        page: Page::new(r, "submit").about(&run.path),
        c,
        run: &run,
        scores,
        errors: summary,
        answers: answers.transpose()?.flatten(),
        has_report: run.has_log && programs::has_report(&r.cx, run.id)?,
        copies: copies
            .transpose()?
            .filter(|copies| !copies.pairs.is_empty()),
    })
}

fn back(r: &Request, notice: &str) -> Result<Reply> {
    Reply::done(format!("/submissions/{}", r.param("id")), notice)
}

pub(super) fn ruling(r: &Request) -> Result<Ruling> {
    Ok(Ruling {
        standing: r.form.choice("standing")?,
        reason: r.form.text("reason"),
    })
}

fn update(r: &mut Request) -> Result<Reply> {
    editing::update(
        &r.cx,
        r.id()?,
        &RunChanges {
            name: Some(r.form.text("name")),
            fields: r.form.answers(),
        },
    )?;
    back(r, "The run’s details are saved.")
}

fn withdraw(r: &mut Request) -> Result<Reply> {
    editing::withdraw(&r.cx, r.id()?)?;
    back(r, "The run is withdrawn.")
}

fn make_primary(r: &mut Request) -> Result<Reply> {
    editing::make_primary(&r.cx, r.id()?)?;
    back(r, "This is now your team’s primary run.")
}

fn rule(r: &mut Request) -> Result<Reply> {
    moderation::rule_on_run(&r.cx, r.id()?, &ruling(r)?)?;
    back(r, "The run’s standing is saved.")
}
