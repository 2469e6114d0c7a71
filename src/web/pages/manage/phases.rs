//! Tracks and phases.

use askama::Template;

use super::{MANAGE, MANAGE_PHASE, competition, done, organizers_only};
use crate::domain::competition::TrackSettings;
use crate::domain::phase::PhaseSettings;
use crate::service::competitions::released::{self, PhaseDetail};
use crate::service::competitions::views::CompetitionView;
use crate::service::competitions::{dashboard, structure};
use crate::service::gold::review::{self, JudgedView};
use crate::service::judging::agreement;
use crate::service::{Context, Error, PhasePath, Result};
use crate::web::http::{Fields, Reply, Request, Route};
use crate::web::view::Page;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get(&format!("{MANAGE}/phases"), list),
        Route::form(&format!("{MANAGE}/tracks"), add_track, list),
        Route::form(&format!("{MANAGE}/tracks/{{t}}"), save_track, list),
        Route::form(&format!("{MANAGE}/tracks/{{t}}/delete"), delete_track, list),
        Route::form(
            &format!("{MANAGE}/tracks/{{t}}/agreement"),
            attach_agreement,
            list,
        )
        .with_files(1, organizers_only),
        Route::form(
            &format!("{MANAGE}/tracks/{{t}}/agreement/remove"),
            remove_agreement,
            list,
        ),
        Route::get(&format!("{MANAGE}/tracks/{{t}}/new-phase"), new_phase),
        Route::form(
            &format!("{MANAGE}/tracks/{{t}}/new-phase"),
            add_phase,
            new_phase,
        ),
        Route::get(MANAGE_PHASE, edit_phase),
        Route::form(MANAGE_PHASE, save_phase, edit_phase),
        Route::form(&format!("{MANAGE_PHASE}/delete"), delete_phase, edit_phase),
        Route::form(&format!("{MANAGE_PHASE}/files"), attach, edit_phase)
            .with_files(1, organizers_only),
        Route::form(&format!("{MANAGE_PHASE}/files/remove"), detach, edit_phase),
    ]
}

#[derive(Template)]
#[template(path = "manage/phases.html")]
struct List {
    page: Page,
    c: CompetitionView,
    warnings: Vec<String>,
}

#[derive(Template)]
#[template(path = "manage/phase.html")]
struct Editor {
    page: Page,
    c: CompetitionView,
    action: String,
    s: PhaseSettings,
    /// Absent for a new phase.
    detail: Option<PhaseDetail>,
    gold_sets: Vec<String>,
    measures: Vec<(String, String)>,
    /// Present if the phase's task has a judge.
    judged: Option<JudgedView>,
    zones: Vec<String>,
}

fn list(r: &mut Request) -> Result<Reply> {
    Reply::page(List {
        page: Page::new(r, "manage/phases"),
        c: competition(r)?,
        warnings: dashboard::show(&r.cx, r.competition())?.warnings,
    })
}

fn track(form: &Fields) -> TrackSettings {
    TrackSettings {
        slug: form.text("slug"),
        title: form.text("title"),
        summary: form.text("summary"),
        skip_overall: form.flag("skip_overall"),
        agreement: None,
    }
}

fn add_track(r: &mut Request) -> Result<Reply> {
    structure::add_track(&r.cx, r.competition(), &track(&r.form))?;
    done(r, "/phases", "The track is added. Give it a phase.")
}

fn save_track(r: &mut Request) -> Result<Reply> {
    structure::update_track(&r.cx, r.competition(), r.param("t"), |settings| {
        *settings = TrackSettings {
            agreement: settings.agreement.take(),
            ..track(&r.form)
        };
        Ok(())
    })?;
    done(r, "/phases", "The track is saved.")
}

fn attach_agreement(r: &mut Request) -> Result<Reply> {
    let file = r.file()?;
    agreement::attach(&r.cx, r.competition(), r.param("t"), &file)?;
    done(
        r,
        "/phases",
        "The meta-evaluation is shown under the track’s boards.",
    )
}

fn remove_agreement(r: &mut Request) -> Result<Reply> {
    agreement::remove(&r.cx, r.competition(), r.param("t"))?;
    done(r, "/phases", "The meta-evaluation is removed.")
}

fn delete_track(r: &mut Request) -> Result<Reply> {
    structure::delete_track(&r.cx, r.competition(), r.param("t"))?;
    done(r, "/phases", "The track is deleted.")
}

fn editor(
    r: &Request,
    c: CompetitionView,
    action: String,
    detail: Option<PhaseDetail>,
) -> Result<Reply> {
    let s = detail
        .as_ref()
        .map(|detail| detail.phase.settings.clone())
        .unwrap_or_default();
    let sets = review::list(&r.cx, r.competition())?;
    let measures = structure::measures_for(&r.cx, r.competition(), &s.task)?
        .into_iter()
        .map(|(name, info)| (name, info.title));
    let mut zones: Vec<String> = jiff::tz::db()
        .available()
        .map(|name| name.to_string())
        .collect();
    zones.sort();
    Reply::page(Editor {
        page: Page::new(r, "manage/phases"),
        judged: (sets.iter().find(|set| set.slug == s.task))
            .and_then(|set| set.active()?.judged.clone()),
        c,
        action,
        s,
        detail,
        gold_sets: sets.into_iter().map(|set| set.slug).collect(),
        measures: [(String::new(), "The task’s primary measure".to_owned())]
            .into_iter()
            .chain(measures)
            .collect(),
        zones,
    })
}

fn new_phase(r: &mut Request) -> Result<Reply> {
    let c = competition(r)?;
    c.tracks
        .iter()
        .find(|track| track.settings.slug == r.param("t"))
        .ok_or(Error::NotFound("track"))?;
    editor(r, c, r.path.clone(), None)
}

fn edit_phase(r: &mut Request) -> Result<Reply> {
    let (c, path) = (competition(r)?, r.phase());
    let detail = released::phase(
        &Context {
            preview: None,
            ..r.cx.clone()
        },
        &path,
    )?;
    editor(r, c, path.manage_url(), Some(detail))
}

fn phase(form: &Fields) -> Result<PhaseSettings> {
    let time_zone = form.zone()?;
    Ok(PhaseSettings {
        slug: form.text("slug"),
        title: form.text("title"),
        kind: form.choice("kind")?,
        task: form.text("task"),
        opens: form.moment("opens", &time_zone)?,
        closes: form.moment("closes", &time_zone)?,
        time_zone,
        disclosure: form.choice("disclosure")?,
        private_percent: form.number("private_percent")?.unwrap_or(0),
        runs: form.number("runs")?,
        runs_per_day: (form
            .optional("runs_per_day")
            .map(|text| text.parse())
            .transpose())
        .map_err(|message: String| Error::invalid("runs_per_day", message))?,
        judge_budget: form.number("judge_budget")?,
        measure: form.optional("measure"),
        rank_by: form.choice("rank_by")?,
        decimals: form
            .number("decimals")?
            .unwrap_or(PhaseSettings::default().decimals),
        ties: form.choice("ties")?,
        counted_run: form.choice("counted_run")?,
        downloads: form.choice("downloads")?,
        open_registration: form.flag("open_registration"),
    })
}

fn add_phase(r: &mut Request) -> Result<Reply> {
    organizers_only(r)?;
    structure::add_phase(&r.cx, r.competition(), r.param("t"), &phase(&r.form)?)?;
    done(r, "/phases", "The phase is added.")
}

fn save_phase(r: &mut Request) -> Result<Reply> {
    let saved = structure::update_phase(&r.cx, &r.phase(), |settings| {
        phase(&r.form).map(|typed| *settings = typed)
    })?;
    let path = PhasePath {
        phase: saved.slug,
        ..r.phase()
    };
    match competition(r)?.phase(&path)?.editions.is_empty() {
        true => done(r, "/phases", "The phase is saved."),
        // Its own page says that the board is frozen.
        false => Reply::done(path.manage_url(), "The phase is saved."),
    }
}

fn delete_phase(r: &mut Request) -> Result<Reply> {
    structure::delete_phase(&r.cx, &r.phase())?;
    done(r, "/phases", "The phase is deleted.")
}

fn attach(r: &mut Request) -> Result<Reply> {
    let file = r.file()?;
    let file = released::attach(&r.cx, &r.phase(), file)?;
    Reply::done(
        r.phase().manage_url(),
        format!("{} is released with this phase.", file.name),
    )
}

fn detach(r: &mut Request) -> Result<Reply> {
    released::detach(&r.cx, &r.phase(), r.form.raw("name"))?;
    Reply::done(r.phase().manage_url(), "The file is removed.")
}
