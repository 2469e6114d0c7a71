//! Uploading and checking runs, and the preview of an archive of several.

use std::time::Duration;

use askama::Template;

use super::PHASE;
use crate::analysis::charts::Progress;
use crate::domain::ids::SubmissionId;
use crate::domain::phase::PhaseState;
use crate::domain::ranking::Standing;
use crate::service::competitions::released::{self, PhaseDetail};
use crate::service::competitions::views::{self, CompetitionView, PhaseView};
use crate::service::runs::batches::{self, BatchView, Confirmation};
use crate::service::runs::upload::{self, Validity};
use crate::service::runs::views as run_views;
use crate::service::runs::views::{SubmissionView, of_own_team, show_when_settled};
use crate::service::{Paged, Result};
use crate::store::files::Staged;
use crate::web::http::{Reply, Request, Route};
use crate::web::view::{Page, progress};

/// A run of ordinary size is scored well within this, so its page opens with the score on it.
const WAIT_FOR_SCORE: Duration = Duration::from_millis(700);

pub fn routes() -> Vec<Route> {
    vec![
        Route::get(&format!("{PHASE}/submit"), show),
        Route::form(&format!("{PHASE}/submit"), submit, show)
            .with_files(1, |r| upload::require_sender(&r.cx, &r.phase())),
        Route::form(&format!("{PHASE}/check"), check, show)
            .with_files(1, |r| upload::require_checker(&r.cx, &r.phase())),
        Route::get("/batches/{id}", preview),
        Route::form("/batches/{id}", confirm, preview),
        Route::form("/batches/{id}/parts", confirm_as_parts, preview),
    ]
}

#[derive(Template)]
#[template(path = "competition/submit.html")]
struct Submit<'a> {
    page: Page,
    c: &'a CompetitionView,
    phase: &'a PhaseView,
    detail: &'a PhaseDetail,
    runs: Option<Paged<SubmissionView>>,
    progress: Option<Progress>,
    /// The choices of a run to replace; empty where there are none.
    replaceable: Vec<(String, String)>,
    may_check: bool,
    /// Each file that was checked.
    checked: Vec<(String, Validity)>,
}

#[derive(Template)]
#[template(path = "competition/batch.html")]
struct Preview {
    page: Page,
    c: CompetitionView,
    batch: BatchView,
}

fn draw(r: &Request, checked: Vec<(String, Validity)>) -> Result<Reply> {
    let (path, c) = (r.phase(), views::show(&r.cx, r.competition())?);
    let detail = released::phase(&r.cx, &path)?;
    let runs = c
        .you
        .team
        .map(|_| of_own_team(&r.cx, r.competition(), Some(path.clone()), r.paging()?))
        .transpose()?;
    let own = runs
        .iter()
        .flat_map(|runs| &runs.items)
        .filter(|run| run.may.replace);
    let mut replaceable: Vec<_> = own
        .map(|run| (run.id.to_string(), format!("{} (no. {})", run.name, run.id)))
        .collect();
    // The first choice is the one that a browser selects, so it is never a run.
    if !replaceable.is_empty() {
        let none = if detail.refusal.is_none() {
            "None: this is a further run"
        } else {
            "Choose a run"
        };
        replaceable.insert(0, (String::new(), none.to_owned()));
    }
    let may_check = upload::require_checker(&r.cx, &path).is_ok();
    Reply::page(Submit {
        page: Page::new(r, "submit"),
        c: &c,
        phase: &detail.phase,
        detail: &detail,
        progress: runs
            .as_ref()
            .and_then(|runs| progress::chart(&detail.phase, &runs.items)),
        runs,
        replaceable,
        may_check,
        checked,
    })
}

fn show(r: &mut Request) -> Result<Reply> {
    draw(r, Vec::new())
}

pub(super) fn to_submission(r: &Request, id: SubmissionId) -> Result<Reply> {
    show_when_settled(&r.cx, id, WAIT_FOR_SCORE)?;
    Ok(Reply::redirect(format!("/submissions/{id}")))
}

fn to_preview(r: &Request, archive: Staged) -> Result<Reply> {
    Ok(Reply::redirect(format!(
        "/batches/{}",
        batches::preview(&r.cx, &r.phase(), archive)?
    )))
}

fn submit(r: &mut Request) -> Result<Reply> {
    let run = r.run_upload()?;
    if !run.parts && run.replaces.is_none() && batches::needs_preview(&r.cx, &r.phase(), &run.file)?
    {
        return to_preview(r, run.file);
    }
    let replaces = run.replaces;
    let id = upload::submit(&r.cx, &r.phase(), run)?;
    let Some(old) = replaces
        .map(|old| run_views::show(&r.cx, old))
        .transpose()?
    else {
        return to_submission(r, id);
    };
    let notice = match old.withdrawn {
        true => format!(
            "This run replaces “{}” (no. {}), which is withdrawn.",
            old.name, old.id
        ),
        false => format!(
            "“{}” (no. {}) was not replaced, and still counts.",
            old.name, old.id
        ),
    };
    Reply::done(format!("/submissions/{id}"), notice)
}

fn check(r: &mut Request) -> Result<Reply> {
    let (file, parts) = (r.file()?, r.form.flag("parts"));
    if parts
        || r.form.optional("replaces").is_some()
        || !batches::needs_preview(&r.cx, &r.phase(), &file)?
    {
        let verdict = upload::check(&r.cx, &r.phase(), &file, parts)?;
        return draw(r, vec![(file.file.name, verdict)]);
    }
    // The preview is the check of such an archive, for those who could go on to submit it.
    match released::phase(&r.cx, &r.phase())?.refusal {
        None => to_preview(r, file),
        Some(_) => draw(r, batches::check(&r.cx, &r.phase(), &file)?),
    }
}

fn preview(r: &mut Request) -> Result<Reply> {
    let batch = batches::show(&r.cx, r.id()?)?;
    Reply::page(Preview {
        page: Page::new(r, "submit"),
        c: views::show(&r.cx, &batch.path.competition)?,
        batch,
    })
}

fn confirm(r: &mut Request) -> Result<Reply> {
    let entries = Some(r.form.all("entries").map(str::to_owned).collect());
    let submitted = batches::confirm(&r.cx, r.id()?, &Confirmation { entries })?;
    let competition = batches::show(&r.cx, r.id()?)?.path.competition;
    Reply::done(
        format!("/c/{competition}/team"),
        format!("Runs submitted from the archive: {}.", submitted.len()),
    )
}

fn confirm_as_parts(r: &mut Request) -> Result<Reply> {
    to_submission(r, batches::confirm_as_parts(&r.cx, r.id()?)?)
}
