//! One team: its standing, its grants, and uploads in its name.

use askama::Template;

use super::{MANAGE, MANAGE_PHASE, competition, done, organizers_only};
use crate::domain::competition::RegistrationStatus;
use crate::domain::ranking::Standing;
use crate::domain::timestamp::Timestamp;
use crate::service::competitions::views::{CompetitionView, PhaseView};
use crate::service::people::teams::TeamView;
use crate::service::people::{roster, team_files};
use crate::service::runs::moderation::{self, NewGrant};
use crate::service::runs::upload;
use crate::service::runs::views::{Filter, SubmissionView, of_all_teams};
use crate::service::{Paged, Result};
use crate::web::http::{Reply, Request, Route};
use crate::web::pages::submission::ruling;
use crate::web::pages::submit::to_submission;
use crate::web::pages::team::team_changes;
use crate::web::view::Page;

pub fn routes() -> Vec<Route> {
    let team = format!("{MANAGE}/teams/{{id}}");
    vec![
        Route::get(&team, show),
        Route::form(&team, update, show),
        Route::get(&format!("{team}/files/{{key}}"), |r| {
            Reply::download(team_files::download(
                &r.cx,
                r.competition(),
                Some(r.id()?),
                r.param("key"),
            )?)
        }),
        Route::form(&format!("{team}/standing"), rule, show),
        Route::form(&format!("{team}/delete"), delete, show),
        Route::form(
            &format!("{team}/members/{{user}}/remove"),
            remove_member,
            show,
        ),
        Route::form(&format!("{MANAGE_PHASE}/grants/{{id}}"), grant, show),
        Route::form(&format!("{MANAGE_PHASE}/uploads/{{id}}"), upload_for, show)
            .with_files(1, organizers_only),
    ]
}

#[derive(Template)]
#[template(path = "manage/team.html")]
struct Team<'a> {
    page: Page,
    c: &'a CompetitionView,
    team: TeamView,
    /// Each phase with the team's extension and extra runs.
    phases: Vec<(&'a PhaseView, Option<Timestamp>, i32)>,
    runs: Paged<SubmissionView>,
}

fn show(r: &mut Request) -> Result<Reply> {
    let (c, dossier) = (
        competition(r)?,
        roster::team(&r.cx, r.competition(), r.id()?)?,
    );
    let phases = c.phases().into_iter().map(|phase| {
        let grant = dossier.grants.iter().find(|grant| grant.path == phase.path);
        (
            phase,
            grant.and_then(|grant| grant.closes),
            grant.map_or(0, |grant| grant.extra_runs),
        )
    });
    let phases = phases.collect();
    let runs = of_all_teams(
        &r.cx,
        r.competition(),
        &Filter {
            phase: None,
            team: Some(r.id()?),
        },
        r.paging()?,
    )?;
    Reply::page(Team {
        page: Page::new(r, "manage/people"),
        c: &c,
        team: dossier.team,
        phases,
        runs,
    })
}

fn back(r: &Request, notice: &str) -> Result<Reply> {
    done(r, &format!("/teams/{}", r.param("id")), notice)
}

fn update(r: &mut Request) -> Result<Reply> {
    roster::update_team(&r.cx, r.competition(), r.id()?, &team_changes(r))?;
    back(r, "The team’s details are saved.")
}

fn rule(r: &mut Request) -> Result<Reply> {
    moderation::rule_on_team(&r.cx, r.competition(), r.id()?, &ruling(r)?)?;
    back(r, "The team’s standing is saved.")
}

fn remove_member(r: &mut Request) -> Result<Reply> {
    roster::remove_member(&r.cx, r.competition(), r.id()?, r.parsed("user")?)?;
    done(r, "/people", "The member is removed from the team.")
}

fn delete(r: &mut Request) -> Result<Reply> {
    roster::delete_team(&r.cx, r.competition(), r.id()?)?;
    done(r, "/people", "The team is removed.")
}

fn grant(r: &mut Request) -> Result<Reply> {
    let closes = r.form.moment(
        "closes",
        &competition(r)?.phase(&r.phase())?.settings.time_zone,
    )?;
    let grant = NewGrant {
        closes,
        extra_runs: r.form.number("extra_runs")?.unwrap_or(0),
        reason: r.form.text("reason"),
    };
    moderation::grant(&r.cx, &r.phase(), r.id()?, &grant)?;
    back(r, "The grant is saved.")
}

fn upload_for(r: &mut Request) -> Result<Reply> {
    let (run, ruling) = (r.run_upload()?, ruling(r)?);
    to_submission(
        r,
        upload::submit_for(
            &r.cx,
            &r.phase(),
            r.id()?,
            run,
            ruling.standing,
            &ruling.reason,
        )?,
    )
}
