//! Teams, registrations, invitations and organizers at a glance.

use askama::Template;

use super::{MANAGE, competition, done, organizers_only};
use crate::domain::competition::{InvitedAs, RegistrationStatus};
use crate::domain::ranking::Standing;
use crate::service::Result;
use crate::service::competitions::views::CompetitionView;
use crate::service::people::invitations::{self, Invitation, Invitee};
use crate::service::people::registration::{self, Decision};
use crate::service::people::roster::{self, Duplicates, Organizer, Registrant, TeamSummary};
use crate::web::http::{Reply, Request, Route};
use crate::web::pages::team::{invited, new_team};
use crate::web::view::Page;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get(&format!("{MANAGE}/people"), show),
        Route::form(&format!("{MANAGE}/registrations/{{user}}"), decide, show),
        Route::form(&format!("{MANAGE}/invitations"), invite, show),
        Route::form(&format!("{MANAGE}/invitations/{{id}}/revoke"), revoke, show),
        Route::form(
            &format!("{MANAGE}/organizers/{{user}}/remove"),
            remove_organizer,
            show,
        ),
        Route::form(&format!("{MANAGE}/teams"), add_team, show),
    ]
}

#[derive(Template)]
#[template(path = "manage/people.html")]
struct People {
    page: Page,
    c: CompetitionView,
    teams: Vec<TeamSummary>,
    registrants: Vec<Registrant>,
    duplicates: Vec<Duplicates>,
    organizers: Vec<Organizer>,
    invitations: Vec<Invitation>,
}

fn show(r: &mut Request) -> Result<Reply> {
    let (cx, slug) = (&r.cx, r.competition());
    let mut registrants = roster::registrants(cx, slug)?;
    registrants.sort_by_key(|person| person.status);
    Reply::page(People {
        page: Page::new(r, "manage/people"),
        c: competition(r)?,
        teams: roster::teams(cx, slug)?,
        duplicates: roster::duplicates(&registrants),
        registrants,
        organizers: roster::organizers(cx, slug)?,
        invitations: roster::invitations(cx, slug)?,
    })
}

fn decide(r: &mut Request) -> Result<Reply> {
    let decision = Decision {
        status: r.form.choice("status")?,
    };
    registration::decide(&r.cx, r.competition(), r.parsed("user")?, &decision)?;
    done(
        r,
        "/people",
        &format!("The registration is {}.", decision.status),
    )
}

fn invite(r: &mut Request) -> Result<Reply> {
    organizers_only(r)?;
    let invitee = Invitee {
        email: r.form.text("email"),
        invited_as: r.form.choice("as")?,
    };
    let sent = invitations::invite(&r.cx, r.competition(), &invitee)?;
    invited(format!("/c/{}/manage/people", r.competition()), sent)
}

fn revoke(r: &mut Request) -> Result<Reply> {
    organizers_only(r)?;
    invitations::revoke(&r.cx, r.competition(), r.id()?)?;
    done(r, "/people", "The invitation is revoked.")
}

fn remove_organizer(r: &mut Request) -> Result<Reply> {
    roster::remove_organizer(&r.cx, r.competition(), r.parsed("user")?)?;
    match organizers_only(r) {
        Ok(()) => done(r, "/people", "The organizer is removed."),
        Err(_) => Reply::done("/", "You no longer organize that competition."),
    }
}

fn add_team(r: &mut Request) -> Result<Reply> {
    let team = roster::add_team(&r.cx, r.competition(), &new_team(r))?;
    done(
        r,
        &format!("/teams/{}", team.id),
        "The team is added. You can upload runs for it here.",
    )
}
