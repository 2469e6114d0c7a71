//! Operations on registrations, teams, invitations and organizers.

use actix_web::http::Method;

use super::operation::Operation as Op;
use super::{COMPETITION as C, PHASE as P};
use crate::service::competitions::views;
use crate::service::people::{invitations, registration, roster, teams};
use crate::service::runs::moderation;
use crate::service::transfer::tables;

pub fn operations() -> Vec<Op> {
    vec![
        Op::send(
            Method::POST,
            &format!("{C}/registrations"),
            "Register, or accept the terms",
            |r, consent| {
                registration::register(&r.cx, r.competition(), consent)?;
                Ok(views::show(&r.cx, r.competition())?.you)
            },
        ),
        Op::list(
            &format!("{C}/registrations"),
            "Everyone who has registered (organizers)",
            |r, paging| Ok(paging.cut(roster::registrants(&r.cx, r.competition())?)),
        ),
        Op::send(
            Method::PUT,
            &format!("{C}/registrations/{{user}}"),
            "Approve or decline a registration (organizers)",
            |r, decision| registration::decide(&r.cx, r.competition(), r.parsed("user")?, decision),
        ),
        Op::list(
            &format!("{C}/duplicates"),
            "Registrations that may be one person's, with the reason (organizers)",
            |r, paging| {
                Ok(paging.cut(roster::duplicates(&roster::registrants(
                    &r.cx,
                    r.competition(),
                )?)))
            },
        ),
        Op::download(
            &format!("{C}/contacts.csv"),
            "The teams' contacts and answers (organizers)",
            |r| tables::contacts(&r.cx, r.competition()),
        ),
        Op::send(
            Method::POST,
            &format!("{C}/teams"),
            "Create the caller's team",
            |r, new| teams::create(&r.cx, r.competition(), new),
        ),
        Op::revised(&format!("{C}/team"), "The caller's team", |r| {
            teams::own(&r.cx, r.competition())
        }),
        Op::send(
            Method::PATCH,
            &format!("{C}/team"),
            "Change the caller's team",
            |r, changes| teams::update(&r.cx, r.competition(), changes),
        ),
        Op::act(
            Method::POST,
            &format!("{C}/team/leave"),
            "Leave a team that has no runs",
            |r| teams::leave(&r.cx, r.competition()),
        ),
        Op::list(
            &format!("{C}/teams"),
            "Every team (organizers)",
            |r, paging| Ok(paging.cut(roster::teams(&r.cx, r.competition())?)),
        ),
        Op::send(
            Method::POST,
            &format!("{C}/memberless-teams"),
            "Create a team to upload baselines for (organizers)",
            |r, new| roster::add_team(&r.cx, r.competition(), new),
        ),
        Op::act(
            Method::DELETE,
            &format!("{C}/teams/{{id}}"),
            "Remove a team without members or runs (organizers)",
            |r| roster::delete_team(&r.cx, r.competition(), r.id()?),
        ),
        Op::revised(
            &format!("{C}/teams/{{id}}"),
            "A team with its members and grants (organizers)",
            |r| roster::team(&r.cx, r.competition(), r.id()?),
        ),
        Op::send(
            Method::PATCH,
            &format!("{C}/teams/{{id}}"),
            "Change a team (organizers)",
            |r, changes| roster::update_team(&r.cx, r.competition(), r.id()?, changes),
        ),
        Op::send(
            Method::PUT,
            &format!("{C}/teams/{{id}}/standing"),
            "Mark all of a team's runs (organizers)",
            |r, ruling| moderation::rule_on_team(&r.cx, r.competition(), r.id()?, ruling),
        ),
        Op::act(
            Method::DELETE,
            &format!("{C}/teams/{{id}}/members/{{user}}"),
            "Remove a member (organizers)",
            |r| roster::remove_member(&r.cx, r.competition(), r.id()?, r.parsed("user")?),
        ),
        Op::send(
            Method::PUT,
            &format!("{P}/teams/{{id}}/grant"),
            "Grant an extension or extra runs (organizers)",
            |r, grant| moderation::grant(&r.cx, &r.phase(), r.id()?, grant),
        ),
        Op::send(
            Method::POST,
            &format!("{C}/invitations"),
            "Invite someone",
            |r, invitee| invitations::invite(&r.cx, r.competition(), invitee),
        ),
        Op::list(
            &format!("{C}/invitations"),
            "Open invitations (organizers)",
            |r, paging| Ok(paging.cut(roster::invitations(&r.cx, r.competition())?)),
        ),
        Op::act(
            Method::DELETE,
            &format!("{C}/invitations/{{id}}"),
            "Revoke an invitation",
            |r| invitations::revoke(&r.cx, r.competition(), r.id()?),
        ),
        Op::revised("/invitations/{secret}", "What an invitation offers", |r| {
            invitations::offer(&r.cx, &r.secret())
        }),
        Op::send(
            Method::POST,
            "/invitations/{secret}",
            "Accept an invitation",
            |r, consent| invitations::accept(&r.cx, &r.secret(), consent),
        ),
        Op::list(
            &format!("{C}/organizers"),
            "The organizers (organizers)",
            |r, paging| Ok(paging.cut(roster::organizers(&r.cx, r.competition())?)),
        ),
        Op::act(
            Method::DELETE,
            &format!("{C}/organizers/{{user}}"),
            "Remove an organizer (organizers)",
            |r| roster::remove_organizer(&r.cx, r.competition(), r.parsed("user")?),
        ),
    ]
}
