//! Registering for a competition, and the organizers' decision on it.

use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::teams;
use crate::domain::check::Checks;
use crate::domain::choice::Choice;
use crate::domain::competition::{Admission, RegistrationStatus};
use crate::domain::fields::{Answers, for_requests};
use crate::domain::ids::UserId;
use crate::service::access::Access;
use crate::service::accounts::{identities, verification};
use crate::service::{Context, Error, Result, emails};
use crate::store::Db;
use crate::store::jobs::{Email, Priority};
use crate::store::registrations::Registration;

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Consent {
    /// Needed where the competition has terms.
    pub accept_terms: bool,
    /// These two help organizers to decide on a request, and carry over to the person's team.
    pub affiliation: Option<String>,
    pub fields: Answers,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Decision {
    pub status: RegistrationStatus,
}

/// How someone comes to register.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub accepts_terms: bool,
    pub is_invited_by_organizers: bool,
}

impl Entry {
    pub fn by_themselves(accepts_terms: bool) -> Self {
        Self {
            accepts_terms,
            is_invited_by_organizers: false,
        }
    }
}

/// Registers the caller, or records that someone already registered accepts the terms.
pub fn register(cx: &Context, competition: &str, consent: &Consent) -> Result<()> {
    cx.act(competition, |db, access| {
        require_door(access)?;
        let mut registration =
            drawn_up(db, cx, access, Entry::by_themselves(consent.accept_terms))?;
        if let Some(affiliation) = &consent.affiliation {
            let mut checks = Checks::default();
            checks.optional_line("affiliation", "affiliation", affiliation, 200);
            checks.finish()?;
            registration.affiliation = affiliation.trim().to_owned();
        }
        let asked = for_requests(&access.competition.settings.fields);
        registration.answers.update(&consent.fields, &asked)?;
        Ok(db.save_registration(&registration)?)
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
pub(super) fn drawn_up(
    db: &mut Db,
    cx: &Context,
    access: &Access,
    entry: Entry,
) -> Result<Registration> {
    let settings = &access.competition.settings;
    // Whoever takes part already keeps their place, whatever is asked of newcomers since.
    if access.registration.is_none() && !access.organizer {
        verification::require(cx)?;
        if settings.requires_identity {
            identities::require_unused(db, cx, access, entry.is_invited_by_organizers)?;
        }
    }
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
        affiliation: String::new(),
        answers: Answers::default(),
    });
    if registration.status == RegistrationStatus::Declined {
        return Err(Error::forbidden(
            "The organizers have declined your registration.",
        ));
    }
    if access.owes_terms() {
        cx.require_current(&json!({"terms": settings.terms}))?;
        if !entry.accepts_terms {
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

pub(super) fn state(registration: &Registration) -> Value {
    json!({"status": registration.status})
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
        cx.require_current(&state(&registration))?;
        if status == RegistrationStatus::Declined {
            db.delete_invitations_by(user.id, id)?;
        }
        if status != registration.status && status != RegistrationStatus::Pending {
            let subject = format!("{}: your registration is {status}", settings.title);
            let body = format!(
                "{subject}.\n\n{}\n",
                cx.app.link(&format!("/c/{}/team", settings.slug))
            );
            emails::post(
                db,
                cx,
                Some(id),
                Priority::Now,
                Email {
                    to: user.email.clone(),
                    subject,
                    body,
                },
            )?;
        }
        let team = registration.team_id;
        db.save_registration(&Registration {
            status,
            ..registration
        })?;
        if let Some(team) = team {
            teams::follow_members(db, &access.competition, team, cx.now)?;
        }
        Ok(((), format!("{}: {}", user.email, status.title())))
    })
}
