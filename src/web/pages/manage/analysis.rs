//! What organizers learn from all of a phase's runs together.

use askama::Template;

use super::{MANAGE, MANAGE_PHASE, competition};
use crate::analysis::{DocumentView, GoldAudit};
use crate::domain::ids::SubmissionId;
use crate::scoring::MeasureInfo;
use crate::service::competitions::views::{CompetitionView, PhaseView};
use crate::service::insight::comparison::{self, NamedRun};
use crate::service::insight::copies::{self, Copies};
use crate::service::insight::ensemble::{self, EnsembleView, ThresholdView};
use crate::service::insight::{audit, pack};
use crate::service::{Context, Error, Result};
use crate::web::http::{Reply, Request, Route};
use crate::web::view::Page;

pub fn routes() -> Vec<Route> {
    let at = |place: &str| format!("{MANAGE_PHASE}/analysis{place}");
    vec![
        Route::get(&format!("{MANAGE}/analysis"), |r| {
            let c = competition(r)?;
            let phase = c
                .current_phase()
                .ok_or(Error::NotFound("phase to analyse"))?;
            Ok(Reply::redirect(format!("{}/analysis", phase.manage_url)))
        }),
        Route::get(&at(""), show),
        Route::get(&at("/overview.zip"), |r| {
            Reply::download(pack::download(&r.cx, &r.phase(), &r.chosen_runs()?)?)
        })
        .on_page(show),
        Route::get(&at("/audit"), gold_audit).on_page(show),
        Route::get(&at("/audit.csv"), |r| {
            Reply::spreadsheet(
                &r.cx.app,
                audit::table(&r.cx, &r.phase(), r.query.raw("measure"))?,
            )
        }),
        Route::get(&at("/ensemble"), voting).on_page(|r| voting_among(r, &[]).or_else(|_| show(r))),
        Route::get(&at("/silver"), |r| {
            Reply::download(ensemble::silver(
                &r.cx,
                &r.phase(),
                &r.chosen_runs()?,
                r.query.number("votes")?,
            )?)
        })
        .on_page(show),
    ]
}

#[derive(Template)]
#[template(path = "manage/analysis.html")]
struct Overview<'a> {
    page: Page,
    c: &'a CompetitionView,
    phase: &'a PhaseView,
    has_runs: bool,
    can_vote: bool,
    copies: Copies,
}

#[derive(Template)]
#[template(path = "manage/gold_audit.html")]
struct Audit<'a> {
    page: Page,
    c: &'a CompetitionView,
    phase: &'a PhaseView,
    measure: &'a str,
    measures: Vec<(String, MeasureInfo)>,
    audit: &'a GoldAudit,
    shows_unfound: bool,
    documents: DocumentView<'a>,
}

#[derive(Template)]
#[template(path = "manage/ensemble.html")]
struct Voting<'a> {
    page: Page,
    c: &'a CompetitionView,
    phase: &'a PhaseView,
    choices: Vec<NamedRun>,
    ensemble: EnsembleView,
}

impl Voting<'_> {
    fn votes_in(&self, run: &SubmissionId) -> bool {
        self.ensemble.runs.contains(run)
    }

    fn voters(&self) -> String {
        let ids: Vec<_> = self.ensemble.runs.iter().map(ToString::to_string).collect();
        ids.join(",")
    }

    fn is_best(&self, threshold: &ThresholdView) -> bool {
        let info = self.phase.describe(&self.ensemble.measure);
        let merit = |it: &ThresholdView| it.value.map(|value| info.merit(value));
        threshold.value.is_some()
            && self
                .ensemble
                .thresholds
                .iter()
                .all(|other| merit(other) <= merit(threshold))
    }
}

/// The runs on the phase's board, also while the organizer previews it as a team.
fn board_runs(r: &Request) -> Result<Vec<NamedRun>> {
    let cx = Context {
        preview: None,
        ..r.cx.clone()
    };
    Ok(comparison::choices(&cx, &r.phase())?.0)
}

fn show(r: &mut Request) -> Result<Reply> {
    let (c, has_runs) = (competition(r)?, !board_runs(r)?.is_empty());
    Reply::page(Overview {
        page: Page::new(r, "manage/analysis"),
        c: &c,
        phase: c.phase(&r.phase())?,
        has_runs,
        can_vote: has_runs && ensemble::is_possible(&r.cx, &r.phase())?,
        copies: copies::list(&r.cx, &r.phase(), None)?,
    })
}

fn gold_audit(r: &mut Request) -> Result<Reply> {
    let c = competition(r)?;
    let audited = audit::show(&r.cx, &r.phase(), r.query.raw("measure"))?;
    let (audit, shows_unfound) = (&audited.audit, r.query.raw("list") == "unfound");
    let findings = if shows_unfound {
        &audit.unfound
    } else {
        &audit.lacking
    };
    Reply::page(Audit {
        page: Page::new(r, "manage/analysis"),
        c: &c,
        phase: c.phase(&r.phase())?,
        measure: &audited.measure,
        measures: audited.vantage.described_measures(),
        audit,
        shows_unfound,
        documents: GoldAudit::view(
            findings,
            r.query.number("page")?.unwrap_or(1),
            audited.vantage.texts()?,
        )?,
    })
}

fn voting(r: &mut Request) -> Result<Reply> {
    voting_among(r, &r.chosen_runs()?)
}

fn voting_among(r: &Request, runs: &[SubmissionId]) -> Result<Reply> {
    let c = competition(r)?;
    let (ensemble, mut choices) = (ensemble::show(&r.cx, &r.phase(), runs)?, board_runs(r)?);
    for &id in &ensemble.runs {
        if choices.iter().all(|choice| choice.id != id) {
            choices.push(NamedRun {
                id,
                name: format!("Submission {id}"),
            });
        }
    }
    Reply::page(Voting {
        page: Page::new(r, "manage/analysis"),
        c: &c,
        phase: c.phase(&r.phase())?,
        choices,
        ensemble,
    })
}
