//! Registering for a competition, and the organizers' decision on it.

use serde::Deserialize;
use utoipa::ToSchema;

use crate::domain::choice::Choice;
use crate::domain::competition::{Admission, RegistrationStatus};
use crate::domain::ids::UserId;
use crate::service::access::Access;
use crate::service::{Context, Error, Result, letters};
use crate::store::jobs::{Letter, Priority};
use crate::store::registrations::Registration;

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Consent {
    /// Needed where the competition has terms.
    pub accept_terms: bool,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Decision {
    pub status: RegistrationStatus,
}

/// Registers the caller, or records that someone already registered accepts the terms.
pub fn register(cx: &Context, competition: &str, consent: &Consent) -> Result<()> {
    cx.act(competition, |db, access| {
        require_door(access)?;
        Ok(db.save_registration(&drawn_up(access, consent.accept_terms)?)?)
    })
}

pub(super) fn require_door(access: &Access) -> Result<()> {
    let by_invitation = access.competition.settings.registration == Admission::Invitation;
    if by_invitation
        && access.registration.is_none()
        && !access.organizer
        && !access.has_open_door()
    {
        return Err(Error::forbidden(
            "This competition is by invitation. Ask its organizers for one.",
        ));
    }
    Ok(())
}

/// The caller's registration as it would be saved now, with the terms accepted.
pub(super) fn drawn_up(access: &Access, accept_terms: bool) -> Result<Registration> {
    let settings = &access.competition.settings;
    let approved = access.organizer || settings.registration == Admission::Open;
    let mut registration = access.registration.clone().unwrap_or(Registration {
        competition_id: access.competition.id,
        user_id: access.user.ok_or(Error::Unauthenticated)?,
        status: if approved {
            RegistrationStatus::Approved
        } else {
            RegistrationStatus::Pending
        },
        team_id: None,
        accepted_terms: String::new(),
        terms_accepted_at: None,
        created_at: access.now,
    });
    if registration.status == RegistrationStatus::Declined {
        return Err(Error::forbidden(
            "The organizers have declined your registration.",
        ));
    }
    if access.owes_terms() {
        if !accept_terms {
            return Err(Error::invalid(
                "accept_terms",
                "Accept the terms to take part",
            ));
        }
        registration.accepted_terms.clone_from(&settings.terms);
        registration.terms_accepted_at = Some(access.now);
    }
    Ok(registration)
}

pub fn decide(cx: &Context, competition: &str, user: UserId, decision: &Decision) -> Result<()> {
    cx.manage(competition, "registration.decide", |db, access| {
        let (id, settings, status) = (
            access.competition.id,
            &access.competition.settings,
            decision.status,
        );
        let (registration, user) = db
            .registration(id, user)?
            .zip(db.user(user)?)
            .ok_or(Error::NotFound("registration"))?;
        if status == RegistrationStatus::Declined {
            db.delete_invitations_by(user.id, id)?;
        }
        if status != registration.status && status != RegistrationStatus::Pending {
            let subject = format!("{}: your registration is {status}", settings.title);
            let body = format!(
                "{subject}.\n\n{}\n",
                cx.app.link(&format!("/c/{}/team", settings.slug))
            );
            letters::post(
                db,
                cx,
                Some(id),
                Priority::Now,
                Letter {
                    to: user.email.clone(),
                    subject,
                    body,
                },
            )?;
        }
        db.save_registration(&Registration {
            status,
            ..registration
        })?;
        Ok(((), format!("{}: {}", user.email, status.title())))
    })
}
