//! Invitations to a team, to a competition, or to organize it.
//!
//! Not every site can verify addresses, so nothing is granted to an address. An invitation is a link that
//! binds to the signed-in account that accepts it, and signs nobody in.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::registration::{self, Consent, Entry};
use super::teams;
use crate::domain::check::Checks;
use crate::domain::choice::Choice;
use crate::domain::competition::{InvitedAs, RegistrationStatus};
use crate::domain::ids::{InvitationId, TeamId};
use crate::domain::revision::Revision;
use crate::domain::timestamp::{DAY, Timestamp};
use crate::service::access::Access;
use crate::service::accounts::{Secret, normal_email, verification};
use crate::service::throttle::INVITATIONS;
use crate::service::{Context, Error, Result, emails};
use crate::store::Db;
pub use crate::store::invitations::Invitation;
use crate::store::invitations::NewInvitation;
use crate::store::jobs::{Email, Priority};

const LIFETIME: Duration = DAY.saturating_mul(7);
const GONE: Error = Error::NotFound("invitation: it has been used or revoked, or has expired");

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Invitee {
    pub email: String,
    /// `member` joins the caller's team. Only organizers can invite as anything else.
    #[serde(rename = "as")]
    pub invited_as: InvitedAs,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct SentInvitation {
    #[serde(flatten)]
    pub invitation: Invitation,
    /// Shown this once; the server keeps only its hash.
    pub link: String,
    /// False on a site without SMTP: pass the link on yourself.
    pub mailed: bool,
}

/// What an invitation offers, for the holder of its link.
#[derive(Debug, Serialize, ToSchema)]
pub struct Offer {
    pub competition: String,
    pub title: String,
    pub invited_as: InvitedAs,
    pub team: Option<String>,
    /// Markdown; empty if there is nothing to accept.
    pub terms: String,
    /// Of the terms.
    pub revision: Revision,
    pub expires_at: Timestamp,
    pub requires_identity: bool,
}

pub fn invite(cx: &Context, competition: &str, invitee: &Invitee) -> Result<SentInvitation> {
    if invitee.invited_as != InvitedAs::Member {
        return cx.manage(competition, "invitation.send", |db, access| {
            let sent = send(db, cx, access, invitee, None)?;
            let detail = format!("{} as {}", sent.invitation.email, invitee.invited_as);
            Ok((sent, detail))
        });
    }
    cx.act(competition, |db, access| {
        let team = access.own_team()?.id;
        let email = normal_email(&invitee.email);
        if db
            .members(team)?
            .iter()
            .any(|(_, member)| member.email == email)
        {
            return Err(Error::invalid(
                "email",
                "This person is in your team already",
            ));
        }
        let invited = db.invitations(access.competition.id, cx.now)?;
        let others = invited
            .iter()
            .filter(|it| it.team_id == Some(team) && it.email != email);
        require_room(db, access, team, others.count())?;
        INVITATIONS.spend(db, cx.signed_in()?.id, cx.now)?;
        send(db, cx, access, invitee, Some(team))
    })
}

fn send(
    db: &mut Db,
    cx: &Context,
    access: &Access,
    invitee: &Invitee,
    team: Option<TeamId>,
) -> Result<SentInvitation> {
    let (sender, email) = (cx.signed_in()?, normal_email(&invitee.email));
    let mut checks = Checks::default();
    checks.email("email", &email);
    checks.finish()?;
    let (competition, title) = (access.competition.id, &access.competition.settings.title);
    // Inviting someone again renews their link, and takes no second place in the team.
    for earlier in db.invitations(competition, cx.now)? {
        if (&earlier.email, earlier.invited_as, earlier.team_id)
            == (&email, invitee.invited_as, team)
        {
            db.delete_invitation(earlier.id)?;
        }
    }
    let (invitation, secret) = db.insert_invitation(
        NewInvitation {
            competition,
            invited_as: invitee.invited_as,
            team,
            email: &email,
            by: sender.id,
            expires_at: cx.now.plus(LIFETIME),
        },
        cx.now,
    )?;
    let link = cx.app.link(&format!("/invitations/{}", secret.0));
    let what = match invitee.invited_as {
        InvitedAs::Member => format!("join the team “{}” in", access.own_team()?.name),
        InvitedAs::Participant => "take part in".to_owned(),
        InvitedAs::Organizer => "help organize".to_owned(),
    };
    let body = format!(
        "{} invites you to {what} {title}.\n\nOpen this link, sign in or create an account, and accept:\n\n\
         {link}\n\nIt works once, until {}.\n",
        sender.name,
        invitation.expires_at.utc()
    );
    emails::post_to_anyone(
        db,
        cx,
        Some(competition),
        Priority::Now,
        Email {
            to: email,
            subject: format!("Invitation to {title}"),
            body,
        },
    )?;
    Ok(SentInvitation {
        invitation,
        link,
        mailed: cx.app.config.sends_mail,
    })
}

/// Organizers can revoke any invitation, and members those of their team.
pub fn revoke(cx: &Context, competition: &str, id: InvitationId) -> Result<()> {
    cx.act(competition, |db, access| {
        let live = db
            .invitations(access.competition.id, cx.now)?
            .into_iter()
            .find(|it| it.id == id);
        let own = live
            .filter(|it| access.organizer || it.team_id.is_some_and(|team| access.is_own(team)));
        let invitation = own.ok_or(GONE)?;
        if access.organizer {
            access.audit(
                db,
                "invitation.revoke",
                &format!("{} as {}", invitation.email, invitation.invited_as),
            )?;
        }
        Ok(db.delete_invitation(id)?)
    })
}

pub fn offer(cx: &Context, link: &Secret) -> Result<Offer> {
    cx.read(|db| offer_of(db, link, cx.now).map(|(offer, _)| offer))
}

fn offer_of(db: &mut Db, link: &Secret, now: Timestamp) -> Result<(Offer, Invitation)> {
    let invitation = db.invitation(link, now)?.ok_or(GONE)?;
    let settings = db.competition(invitation.competition_id)?.settings;
    let offer = Offer {
        revision: Revision::of(&settings).only("terms"),
        requires_identity: settings.requires_identity
            && invitation.invited_as != InvitedAs::Organizer,
        competition: settings.slug,
        title: settings.title,
        invited_as: invitation.invited_as,
        team: invitation
            .team_id
            .map_or(Ok(None), |team| db.team(team))?
            .map(|team| team.name),
        terms: if invitation.invited_as == InvitedAs::Organizer {
            String::new()
        } else {
            settings.terms
        },
        expires_at: invitation.expires_at,
    };
    Ok((offer, invitation))
}

pub fn accept(cx: &Context, link: &Secret, consent: &Consent) -> Result<Offer> {
    let user = cx.signed_in()?;
    cx.write(|db| {
        let (offer, invitation) = offer_of(db, link, cx.now)?;
        let competition = invitation.competition_id;
        db.delete_invitation(invitation.id)?;
        if invitation.invited_as != InvitedAs::Member {
            let detail = format!(
                "{}, invited as {}",
                invitation.invited_as.title(),
                invitation.email
            );
            db.audit(
                Some(competition),
                Some(user.id),
                "invitation.accept",
                &detail,
                cx.now,
            )?;
        }
        if invitation.invited_as == InvitedAs::Organizer {
            verification::require(cx)?;
            db.add_organizer(competition, user.id)?;
            return Ok(offer);
        }
        let not_yet = || {
            Error::refused(
                "not-published",
                "The competition is not public yet. Keep this link for later.",
            )
        };
        let access = Access::by_id(db, cx, competition)?.ok_or_else(not_yet)?;
        access.require_real()?;
        let entry = Entry {
            accepts_terms: consent.accept_terms,
            is_invited_by_organizers: invitation.invited_as == InvitedAs::Participant,
        };
        let mut registration = registration::drawn_up(db, cx, &access, entry)?;
        match invitation.team_id {
            Some(team) => {
                teams::require_no_team(&access)?;
                require_room(db, &access, team, 0)?;
                registration.team_id = Some(team);
            }
            None => registration.status = RegistrationStatus::Approved,
        }
        db.save_registration(&registration)?;
        Ok(offer)
    })
}

fn require_room(db: &mut Db, access: &Access, team: TeamId, invited: usize) -> Result<()> {
    match access.competition.settings.team_size {
        Some(most) if db.members(team)?.len() + invited >= most as usize => Err(Error::refused(
            "team-full",
            format!(
                "The team is full: the limit is {most}, counting members and open invitations."
            ),
        )),
        _ => Ok(()),
    }
}
