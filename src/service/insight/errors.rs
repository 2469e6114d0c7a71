//! Where one run goes wrong.

use std::sync::Arc;

use serde::Serialize;
use utoipa::ToSchema;

use super::Vantage;
use crate::analysis::{ErrorSummary, Heading, run_page};
use crate::domain::ids::SubmissionId;
use crate::scoring::{Outcome, OutcomeKind, Outcomes};
use crate::service::reading::NO_QUICK_WORK;
use crate::service::reading::errands::{Detail, Estimate, Listed, WriteErrors};
use crate::service::runs::views::{self, SubmissionView};
use crate::service::{Contents, Context, Download, Error, Paged, Paging, Result, runs};
use crate::store::submissions::Submission;

pub struct RunErrors {
    pub vantage: Vantage,
    pub measure: String,
    listed: Arc<Listed>,
}

/// A gold item, a predicted one, or a pair that belongs together: `document`, `kind`, `gold`,
/// `predicted` and, for structured answers, `differences`.
#[derive(Serialize, ToSchema)]
#[schema(value_type = Object)]
pub struct ItemOutcome(pub(super) Outcome);

impl RunErrors {
    /// None for a measure that has no items, such as a ranking's, and for too many.
    pub fn outcomes(&self) -> Option<&Outcomes> {
        self.listed.outcomes()
    }

    pub(crate) fn summary(&self) -> Option<ErrorSummary> {
        match &*self.listed {
            Listed::Summary(summary) => Some(summary.clone()),
            listed => listed.outcomes().map(ErrorSummary::new),
        }
    }

    /// The limit that keeps its items from being listed.
    pub fn refusal(&self) -> Option<&str> {
        match &*self.listed {
            Listed::Refused(reason) => Some(reason),
            _ => None,
        }
    }

    fn require_outcomes(&self) -> Result<&Outcomes> {
        self.outcomes().ok_or_else(|| match self.refusal() {
            Some(reason) => Error::TooLarge(reason.to_owned()),
            None => no_items(&self.measure),
        })
    }
}

fn no_items(measure: &str) -> Error {
    let message = format!("The measure {measure} has no items to list. Choose another.");
    Error::refused("no-items", message)
}

/// Finds the errors of a run that the caller has been shown. Also says whether they are hidden
/// from its team.
fn locate(cx: &Context, run: &SubmissionView) -> Result<(Vantage, Submission, bool)> {
    if !run.visibility.is_full() {
        return Err(Error::forbidden(
            "Errors show the gold, so they are listed only where a phase discloses everything.",
        ));
    }
    if run.measures.is_empty() {
        return Err(Error::refused(
            "not-scored",
            "This run has no score to look into.",
        ));
    }
    cx.read(|db| {
        let (access, submission) = runs::find(db, cx, run.id)?;
        let phase = access.phase_by_id(submission.phase_id)?;
        let of_team = access
            .competition
            .participant_visibility(phase, phase.published());
        let is_hidden = access.organizer && (!of_team.is_full() || of_team.public_only);
        Ok((
            Vantage::on(cx, &access, phase, access.run_version(phase))?,
            submission,
            is_hidden,
        ))
    })
}

/// For whatever shows a run item by item. An organizer's look at something hidden is logged.
pub(in crate::service) fn open_up(
    cx: &Context,
    run: &SubmissionView,
) -> Result<(Vantage, Submission)> {
    let (vantage, submission, is_hidden) = locate(cx, run)?;
    if is_hidden {
        cx.manage(&run.path.competition, "errors.view", |db, access| {
            Ok(((), access.describe_run(db, &submission)?))
        })?;
    }
    Ok((vantage, submission))
}

/// With no `measure`, under the one that ranks.
pub fn of(cx: &Context, run: &SubmissionView, measure: &str) -> Result<RunErrors> {
    find(cx, run, measure, Detail::Whole)
}

fn find(cx: &Context, run: &SubmissionView, measure: &str, detail: Detail) -> Result<RunErrors> {
    let (vantage, submission) = open_up(cx, run)?;
    let measure = vantage.measure(measure, run.ranking_measure.as_deref())?;
    Ok(RunErrors {
        listed: vantage.outcomes(&submission, &measure, detail)?,
        vantage,
        measure,
    })
}

/// For a run's own page: only what is quick to find and no secret.
pub fn at_a_glance(cx: &Context, run: &SubmissionView) -> Result<Option<RunErrors>> {
    let applies =
        run.visibility.is_full() && !run.measures.is_empty() && !run.judged && run.has_items;
    if !applies || !run.receipt.kept || locate(cx, run)?.2 {
        return Ok(None);
    }
    match find(cx, run, "", Detail::Glance) {
        Err(
            Error::Limited { .. }
            | Error::Refused {
                code: NO_QUICK_WORK,
                ..
            },
        ) => Ok(None),
        found => found.map(Some),
    }
}

pub fn list(
    cx: &Context,
    id: SubmissionId,
    measure: &str,
    paging: Paging,
) -> Result<Paged<ItemOutcome>> {
    let errors = of(cx, &views::show(cx, id)?, measure)?;
    let items = &errors.require_outcomes()?.items;
    let wrong = items.iter().filter(|it| it.kind != OutcomeKind::Right);
    Ok(paging
        .cut(wrong.collect())
        .map(|it| ItemOutcome(it.clone())))
}

pub fn table(cx: &Context, id: SubmissionId, measure: &str) -> Result<Download> {
    let run = views::show(cx, id)?;
    let (vantage, submission) = open_up(cx, &run)?;
    let measure = vantage.measure(measure, run.ranking_measure.as_deref())?;
    let file = cx.app.files.shared_scratch_file()?;
    let errand = WriteErrors(vantage.items(&measure), (&file).into());
    match vantage.read(&[submission], &errand)? {
        true => Ok(Download::written(
            format!("submission-{id}-errors.csv"),
            file,
        )),
        false => Err(no_items(&measure)),
    }
}

/// One page that needs no other file.
pub fn report(cx: &Context, id: SubmissionId, measure: &str) -> Result<Download> {
    let run = views::show(cx, id)?;
    let errors = of(cx, &run, measure)?;
    let vantage = &errors.vantage;
    let tallies = cx.read(|db| Ok(db.tallies(&[id], vantage.version.id)?.remove(&id)))?;
    let tallies = tallies.ok_or(Error::NotFound("score"))?;
    let heading = Heading {
        title: &format!("{} of {}", run.name, run.team),
        signature: &vantage.version.material.signature,
    };
    let measures = vantage.read(&[], &Estimate(tallies, vantage.documents.clone()))?;
    let page = cx.analysing(|| {
        Ok(run_page(
            &heading,
            &measures,
            errors.outcomes(),
            vantage.texts()?,
        )?)
    })?;
    Ok(Download {
        name: format!("submission-{id}-report.html"),
        contents: Contents::Bytes(page.into_bytes()),
    })
}
