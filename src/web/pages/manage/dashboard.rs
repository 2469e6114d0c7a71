//! The dashboard, the lists of runs and of audit entries, and the downloads.

use askama::Template;

use super::{MANAGE, competition, done};
use crate::domain::ranking::Standing;
use crate::service::competitions::dashboard::{self, AuditEntry, Dashboard};
use crate::service::competitions::settings;
use crate::service::competitions::views::CompetitionView;
use crate::service::jobs::{self, JobView};
use crate::service::runs::views::{Filter, SubmissionView, of_all_teams};
use crate::service::transfer::{export, tables};
use crate::service::{Paged, PhasePath, Result};
use crate::store::jobs::JobState;
use crate::web::archive;
use crate::web::http::{Change, Reply, Request, Route};
use crate::web::view::Page;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get(MANAGE, show),
        Route::form(&format!("{MANAGE}/go-live"), go_live, show),
        Route::form(&format!("{MANAGE}/jobs/{{id}}/retry"), retry, show),
        Route::form(&format!("{MANAGE}/jobs/{{id}}/accept"), accept, show),
        Route::form(&format!("{MANAGE}/view-as"), view_as, show),
        Route::form(&format!("{MANAGE}/view-as/stop"), stop_viewing_as, show),
        Route::get(&format!("{MANAGE}/runs"), runs),
        Route::get(&format!("{MANAGE}/audit"), audit),
        Route::get(&format!("{MANAGE}/export.zip"), |r| {
            Reply::download(export::competition(&r.cx, r.competition())?)
        }),
        Route::get(&format!("{MANAGE}/runs.zip"), |r| {
            Reply::download(export::runs(&r.cx, r.competition(), true)?)
        }),
        Route::get(&format!("{MANAGE}/archive.zip"), |r| {
            Reply::download(archive::zip(&r.cx, r.competition())?)
        })
        .on_page(show),
        Route::get(&format!("{MANAGE}/contacts.csv"), |r| {
            Reply::spreadsheet(&r.cx.app, tables::contacts(&r.cx, r.competition())?)
        }),
    ]
}

#[derive(Template)]
#[template(path = "manage/dashboard.html")]
struct DashboardPage {
    page: Page,
    c: CompetitionView,
    dashboard: Dashboard,
    jobs: Paged<JobView>,
    runs: i64,
}

#[derive(Template)]
#[template(path = "manage/runs.html")]
struct Runs {
    page: Page,
    c: CompetitionView,
    runs: Paged<SubmissionView>,
}

#[derive(Template)]
#[template(path = "manage/audit.html")]
struct Audit {
    page: Page,
    c: CompetitionView,
    entries: Paged<AuditEntry>,
}

fn show(r: &mut Request) -> Result<Reply> {
    let (dashboard, jobs) = (
        dashboard::show(&r.cx, r.competition())?,
        jobs::list(&r.cx, r.competition(), r.paging()?)?,
    );
    let runs = dashboard.phases.iter().map(|phase| phase.runs).sum();
    Reply::page(DashboardPage {
        page: Page::new(r, "manage/dashboard"),
        c: competition(r)?,
        dashboard,
        jobs,
        runs,
    })
}

fn go_live(r: &mut Request) -> Result<Reply> {
    settings::update(&r.cx, r.competition(), |settings| {
        settings.draft = false;
        Ok(())
    })?;
    done(r, "", "The competition is live.")
}

fn retry(r: &mut Request) -> Result<Reply> {
    jobs::retry(&r.cx, r.competition(), r.id()?)?;
    done(r, "", "The job is queued again.")
}

fn accept(r: &mut Request) -> Result<Reply> {
    jobs::accept(&r.cx, r.competition(), r.id()?)?;
    done(r, "", "The run will be scored, with what stays unresolved.")
}

fn view_as(r: &mut Request) -> Result<Reply> {
    let preview = dashboard::start_preview(&r.cx, r.competition(), r.form.number("team")?)?;
    Ok(Reply::redirect(format!("/c/{}", r.competition())).change(Change::Preview(Some(preview))))
}

fn stop_viewing_as(r: &mut Request) -> Result<Reply> {
    super::organizers_only(r)?;
    Ok(
        done(r, "", "You see the competition as an organizer again.")?
            .change(Change::Preview(None)),
    )
}

fn runs(r: &mut Request) -> Result<Reply> {
    let phase = r.query.raw("phase").split_once('/');
    let phase = phase.map(|(track, phase)| PhasePath {
        competition: r.competition().into(),
        track: track.into(),
        phase: phase.into(),
    });
    let runs = of_all_teams(
        &r.cx,
        r.competition(),
        &Filter { phase, team: None },
        r.paging()?,
    )?;
    Reply::page(Runs {
        page: Page::new(r, "manage/runs"),
        c: competition(r)?,
        runs,
    })
}

fn audit(r: &mut Request) -> Result<Reply> {
    let entries = dashboard::audit_log(&r.cx, r.competition(), r.paging()?)?;
    Reply::page(Audit {
        page: Page::new(r, "manage/audit"),
        c: competition(r)?,
        entries,
    })
}
