//! Registering, one's own team, and invitations.

use askama::Template;

use crate::analysis::charts::Progress;
use crate::domain::competition::{Admission, InvitedAs, RegistrationStatus};
use crate::domain::fields::Subject;
use crate::domain::ranking::Standing;
use crate::service::accounts::identities;
use crate::service::competitions::views::{self, CompetitionView, PhaseView};
use crate::service::people::invitations::{self, Invitee, Offer, SentInvitation};
use crate::service::people::registration::{self, Consent};
use crate::service::people::team_files;
use crate::service::people::teams::{self, NewTeam, TeamChanges, TeamView};
use crate::service::runs::views::{SubmissionView, of_own_team};
use crate::service::{Paged, Result};
use crate::web::http::{Reply, Request, Route};
use crate::web::view::{Page, progress};

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/c/{c}/team", show),
        Route::form("/c/{c}/register", register, show),
        Route::form("/c/{c}/teams", create, show),
        Route::form("/c/{c}/team", update, show),
        Route::form("/c/{c}/team/leave", leave, show),
        Route::form("/c/{c}/team/invitations", invite, show),
        Route::form("/c/{c}/team/invitations/{id}/revoke", revoke, show),
        Route::get("/c/{c}/team/files/{key}", |r| {
            Reply::download(team_files::download(
                &r.cx,
                r.competition(),
                None,
                r.param("key"),
            )?)
        })
        .on_page(show),
        Route::form("/c/{c}/team/files/{key}", upload, show).with_files(1, |r| {
            team_files::require_team(&r.cx, r.competition(), r.param("key"))
        }),
        Route::get("/invitations/{secret}", invitation),
        Route::form("/invitations/{secret}", accept, invitation),
    ]
}

#[derive(Template)]
#[template(path = "competition/join.html")]
struct Join {
    page: Page,
    c: CompetitionView,
}

#[derive(Template)]
#[template(path = "competition/team.html")]
struct Team {
    page: Page,
    c: CompetitionView,
    team: TeamView,
    runs: Paged<SubmissionView>,
    /// By the name of the phase.
    progress: Vec<(String, Progress)>,
}

#[derive(Template)]
#[template(path = "account/invitation.html")]
struct Invitation<'a> {
    page: Page,
    action: &'a str,
    offer: Offer,
    has_identity: bool,
}

fn team_url(r: &Request) -> String {
    format!("/c/{}/team", r.competition())
}

fn consent(r: &Request) -> Consent {
    Consent {
        accept_terms: r.form.flag("accept_terms"),
        affiliation: r.form.optional("affiliation"),
        fields: r.form.answers(),
    }
}

/// Goes on to `place`, which shows the new invitation's link.
pub(super) fn invited(place: String, sent: SentInvitation) -> Result<Reply> {
    let heading = match sent.mailed {
        true => format!("An invitation is on its way to {}", sent.invitation.email),
        false => format!("Pass this link on to {}", sent.invitation.email),
    };
    let until = sent.invitation.expires_at.utc();
    let about = format!(
        "It is shown only now. It works once, for whoever opens it while signed in, until {until}."
    );
    Reply::done_with_secret(place, heading, sent.link, about)
}

pub(super) fn new_team(r: &Request) -> NewTeam {
    NewTeam {
        name: r.form.text("name"),
        affiliation: r.form.text("affiliation"),
        fields: r.form.answers(),
        accept_terms: consent(r).accept_terms,
    }
}

pub(super) fn team_changes(r: &Request) -> TeamChanges {
    TeamChanges {
        name: Some(r.form.text("name")),
        affiliation: Some(r.form.text("affiliation")),
        fields: r.form.answers(),
    }
}

fn show(r: &mut Request) -> Result<Reply> {
    let (page, c) = (Page::new(r, "team"), views::show(&r.cx, r.competition())?);
    if c.you.team.is_none() {
        return Reply::page(Join { page, c });
    }
    let (team, runs) = (
        teams::own(&r.cx, r.competition())?,
        of_own_team(&r.cx, r.competition(), None, r.paging()?)?,
    );
    let chart =
        |phase: &PhaseView| Some((phase.name.clone(), progress::chart(phase, &runs.items)?));
    Reply::page(Team {
        progress: c.phases().into_iter().filter_map(chart).collect(),
        page,
        c,
        team,
        runs,
    })
}

fn register(r: &mut Request) -> Result<Reply> {
    registration::register(&r.cx, r.competition(), &consent(r))?;
    Reply::done(team_url(r), "Your registration is recorded.")
}

fn create(r: &mut Request) -> Result<Reply> {
    let team = teams::create(&r.cx, r.competition(), &new_team(r))?;
    Reply::done(
        team_url(r),
        format!(
            "“{}” is ready. Invite your colleagues, or submit a run.",
            team.name
        ),
    )
}

fn update(r: &mut Request) -> Result<Reply> {
    teams::update(&r.cx, r.competition(), &team_changes(r))?;
    Reply::done(team_url(r), "Your team’s details are saved.")
}

fn upload(r: &mut Request) -> Result<Reply> {
    let file = r.file()?;
    let answer = team_files::upload(&r.cx, r.competition(), r.param("key"), file)?;
    Reply::done(
        team_url(r),
        format!("The organizers have {}.", answer.file.name),
    )
}

fn leave(r: &mut Request) -> Result<Reply> {
    teams::leave(&r.cx, r.competition())?;
    Reply::done(team_url(r), "You have left the team.")
}

fn invite(r: &mut Request) -> Result<Reply> {
    let invitee = Invitee {
        email: r.form.text("email"),
        invited_as: InvitedAs::Member,
    };
    invited(
        team_url(r),
        invitations::invite(&r.cx, r.competition(), &invitee)?,
    )
}

fn revoke(r: &mut Request) -> Result<Reply> {
    invitations::revoke(&r.cx, r.competition(), r.id()?)?;
    Reply::done(team_url(r), "The invitation is revoked.")
}

fn invitation(r: &mut Request) -> Result<Reply> {
    Reply::page(Invitation {
        page: Page::new(r, ""),
        action: &r.path,
        offer: invitations::offer(&r.cx, &r.secret())?,
        has_identity: r.cx.user.is_some() && identities::own(&r.cx)?.is_some(),
    })
}

fn accept(r: &mut Request) -> Result<Reply> {
    let offer = invitations::accept(&r.cx, &r.secret(), &consent(r))?;
    let place = if offer.invited_as == InvitedAs::Organizer {
        "manage"
    } else {
        "team"
    };
    Reply::done(
        format!("/c/{}/{place}", offer.competition),
        "You have accepted the invitation.",
    )
}
