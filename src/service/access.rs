//! What one caller is to one competition, and what follows from that.

use std::sync::Arc;

use super::{Context, Error, Result};
use crate::domain::competition::{Admission, RegistrationStatus};
use crate::domain::disclosure::{Disclosure, Visibility};
use crate::domain::fields::{FieldDefinition, Subject};
use crate::domain::ids::{CompetitionId, PhaseId, TeamId, UserId};
use crate::domain::phase::{Downloads, PhaseState};
use crate::domain::timestamp::Timestamp;
use crate::store::Db;
use crate::store::competitions::{Competition, Phase, Track};
use crate::store::editions::Edition;
use crate::store::gold::Version;
use crate::store::registrations::Registration;
use crate::store::submissions::Submission;
use crate::store::teams::{Grant, Team};

/// The short names that address a phase.
#[derive(Clone, Debug, PartialEq, serde::Serialize, utoipa::ToSchema)]
pub struct PhasePath {
    pub competition: String,
    pub track: String,
    pub phase: String,
}

impl PhasePath {
    /// Where the phase's board is on the site.
    pub fn url(&self) -> String {
        format!("/c/{}/t/{}/{}", self.competition, self.track, self.phase)
    }

    /// A name for a download, which ends in `what`.
    pub fn file_name(&self, what: &str) -> String {
        format!("{}-{}-{}-{what}", self.competition, self.track, self.phase)
    }

    pub fn manage_url(&self) -> String {
        format!(
            "/c/{}/manage/t/{}/{}",
            self.competition, self.track, self.phase
        )
    }
}

/// An organizer's wish to see a competition as one of its teams does, or as a newcomer.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct Preview {
    pub competition: CompetitionId,
    pub team: Option<TeamId>,
}

pub struct Access {
    pub competition: Arc<Competition>,
    pub user: Option<UserId>,
    /// False during a preview, so that the same code serves the team and the organizer who looks.
    pub organizer: bool,
    pub previewing: bool,
    pub registration: Option<Registration>,
    pub team: Option<Team>,
    grants: Vec<Grant>,
    pub now: Timestamp,
}

impl Access {
    pub fn to(db: &mut Db, cx: &Context, slug: &str) -> Result<Self> {
        let id = db
            .competition_id(slug)?
            .ok_or(Error::NotFound("competition"))?;
        Self::by_id(db, cx, id)?.ok_or(Error::NotFound("competition"))
    }

    /// `None` for a draft that the caller does not organize.
    pub fn by_id(db: &mut Db, cx: &Context, id: CompetitionId) -> Result<Option<Self>> {
        let competition = cx.app.competition(db, id)?;
        let user = cx.user.as_ref().map(|user| user.id);
        let organizer =
            cx.is_admin() || user.map_or(Ok(false), |user| db.is_organizer(id, user))?;
        if competition.settings.draft && !organizer {
            return Ok(None);
        }
        let preview = cx
            .preview
            .filter(|preview| organizer && preview.competition == id);
        let (registration, team) = match (preview, user) {
            (
                Some(Preview {
                    team: Some(team), ..
                }),
                _,
            ) => (
                (db.members(team)?.into_iter().map(|member| member.0))
                    .min_by_key(|member| member.status != RegistrationStatus::Approved),
                Some(team),
            ),
            (None, Some(user)) => {
                let registration = db.registration(id, user)?;
                let active = registration
                    .as_ref()
                    .filter(|it| it.status != RegistrationStatus::Declined);
                let team = active.and_then(|registration| registration.team_id);
                (registration, team)
            }
            _ => (None, None),
        };
        let team = team
            .map_or(Ok(None), |team| db.team(team))?
            .filter(|team| team.competition_id == id);
        Ok(Some(Self {
            competition,
            user,
            organizer: organizer && preview.is_none(),
            previewing: preview.is_some(),
            registration: registration.filter(|registration| registration.competition_id == id),
            grants: team
                .as_ref()
                .map_or(Ok(Vec::new()), |team| db.grants_of_team(team.id))?,
            team,
            now: cx.now,
        }))
    }

    /// What somebody without an account is to the same competition.
    pub fn as_visitor(&self) -> Self {
        Self {
            competition: Arc::clone(&self.competition),
            user: None,
            organizer: false,
            previewing: false,
            registration: None,
            team: None,
            grants: Vec::new(),
            now: self.now,
        }
    }

    pub fn audit(&self, db: &mut Db, action: &str, detail: &str) -> Result<()> {
        Ok(db.audit(
            Some(self.competition.id),
            self.user,
            action,
            detail,
            self.now,
        )?)
    }

    pub fn require_real(&self) -> Result<()> {
        match self.previewing {
            true => Err(Error::forbidden(
                "You are viewing as a participant. Stop doing so to change anything.",
            )),
            false => Ok(()),
        }
    }

    pub fn track(&self, slug: &str) -> Result<&Track> {
        self.competition
            .tracks
            .iter()
            .find(|track| track.settings.slug == slug)
            .ok_or(Error::NotFound("track"))
    }

    pub fn phase(&self, path: &PhasePath) -> Result<&Phase> {
        let phases = &self.track(&path.track)?.phases;
        phases
            .iter()
            .find(|phase| phase.settings.slug == path.phase)
            .ok_or(Error::NotFound("phase"))
    }

    pub fn phase_by_id(&self, id: PhaseId) -> Result<&Phase> {
        self.competition
            .phases()
            .map(|(_, phase)| phase)
            .find(|phase| phase.id == id)
            .ok_or(Error::NotFound("phase"))
    }

    pub fn phase_ids(&self) -> Vec<PhaseId> {
        self.competition.phase_ids()
    }

    pub fn path_of(&self, phase: &Phase) -> PhasePath {
        PhasePath {
            competition: self.competition.settings.slug.clone(),
            track: self
                .competition
                .track_of(phase)
                .map(|track| track.settings.slug.clone())
                .unwrap_or_default(),
            phase: phase.settings.slug.clone(),
        }
    }

    pub fn name_of(&self, phase: &Phase) -> String {
        self.competition.name_of(phase)
    }

    pub fn fields(&self, on: Subject) -> Vec<FieldDefinition> {
        self.competition
            .settings
            .fields
            .iter()
            .filter(|field| field.on == on)
            .cloned()
            .collect()
    }

    pub fn team_id(&self) -> Option<TeamId> {
        self.team.as_ref().map(|team| team.id)
    }

    pub fn own_team(&self) -> Result<&Team> {
        self.team.as_ref().ok_or_else(|| match self.user {
            Some(_) => Error::forbidden("Create or join a team first."),
            None => Error::Unauthenticated,
        })
    }

    pub fn is_own(&self, team: TeamId) -> bool {
        self.team.as_ref().is_some_and(|own| own.id == team)
    }

    /// Any team of this competition, for organizers.
    pub fn any_team(&self, db: &mut Db, id: TeamId) -> Result<Team> {
        db.team(id)?
            .filter(|team| team.competition_id == self.competition.id)
            .ok_or(Error::NotFound("team"))
    }

    pub fn grant(&self, phase: &Phase) -> Option<Grant> {
        self.grants
            .iter()
            .copied()
            .find(|grant| grant.phase_id == phase.id)
    }

    /// Where the phase stood at `moment` for the caller's team.
    pub fn state_at(&self, phase: &Phase, moment: Timestamp) -> PhaseState {
        let extension = self.grant(phase).and_then(|grant| grant.closes);
        phase
            .settings
            .state(moment, extension, phase.published().is_some())
    }

    pub fn state(&self, phase: &Phase) -> PhaseState {
        self.state_at(phase, self.now)
    }

    pub fn visibility(&self, phase: &Phase) -> Visibility {
        self.visibility_on(phase, phase.published())
    }

    /// An edition's numbers keep the decimals that it was finalised with.
    pub fn visibility_on(&self, phase: &Phase, edition: Option<&Edition>) -> Visibility {
        let decimals = edition.map_or(phase.settings.decimals, |edition| edition.decimals);
        match self.organizer {
            true => Visibility::organizer(decimals),
            false => self.competition.participant_visibility(phase, edition),
        }
    }

    /// How much the phase shows to participants now, whoever is asking.
    pub fn disclosure(&self, phase: &Phase) -> Disclosure {
        self.competition
            .participant_visibility(phase, phase.published())
            .level
    }

    /// Tells participants why a phase shows less than its settings say, and until when.
    pub fn withheld_notice(&self, phase: &Phase) -> Option<String> {
        let tests = self.competition.tests_withholding(phase);
        let deadlines: Option<Vec<_>> = tests.iter().map(|test| test.settings.closes).collect();
        let last = deadlines
            .into_iter()
            .flatten()
            .max()
            .filter(|&closes| closes > self.now);
        let when = last
            .map(|closes| format!(", some time after {}", closes.utc()))
            .unwrap_or_default();
        let what = match self.disclosure(phase) {
            Disclosure::Blind => "Its scores appear",
            _ => "It shows no more than that phase does. The rest appears",
        };
        (!tests.is_empty()).then(|| {
            let names = self.competition.quoted_names(tests);
            format!("This phase uses the same gold as {names}. {what} when those results are published{when}.")
        })
    }

    /// The gold version whose scores are shown: that of the published results, once there are any.
    pub fn shown_version(&self, phase: &Phase) -> Option<&Version> {
        let set = self.competition.gold_set(&phase.settings.task)?;
        match phase.published() {
            Some(edition) => set.version(edition.version_id),
            None => set.active(),
        }
    }

    /// The gold version of the published results and the one in use, while they differ.
    pub fn corrected(&self, phase: &Phase) -> Option<(&Version, &Version)> {
        let versions = self
            .shown_version(phase)
            .zip(self.competition.active_version(phase));
        versions.filter(|(published, in_use)| published.id != in_use.id)
    }

    /// The gold version that a single run is shown under. Organizers see it under the one in use, as
    /// they do in the review of a new edition.
    pub fn run_version(&self, phase: &Phase) -> Option<&Version> {
        match self.organizer {
            true => self.competition.active_version(phase),
            false => self.shown_version(phase),
        }
    }

    /// A run as the audit log names it.
    pub fn describe_run(&self, db: &mut Db, run: &Submission) -> Result<String> {
        let (team, phase) = (
            self.any_team(db, run.team_id)?.name,
            self.phase_by_id(run.phase_id)?,
        );
        Ok(format!(
            "Submission {} of {team} in {}",
            run.id,
            self.name_of(phase)
        ))
    }

    /// Whether a phase that takes anyone is open now.
    pub fn has_open_door(&self) -> bool {
        let mut phases = self.competition.phases().map(|(_, phase)| phase);
        phases
            .any(|phase| phase.settings.open_registration && self.state(phase) == PhaseState::Open)
    }

    /// The registration's status, given that an open competition keeps nobody waiting.
    pub fn status(&self) -> Option<RegistrationStatus> {
        let open = self.competition.settings.registration == Admission::Open;
        self.registration
            .as_ref()
            .map(|registration| match registration.status {
                RegistrationStatus::Pending if open => RegistrationStatus::Approved,
                status => status,
            })
    }

    /// Whether the caller has yet to accept terms that the competition has.
    pub fn owes_terms(&self) -> bool {
        let accepted = self
            .registration
            .as_ref()
            .is_some_and(|it| it.terms_accepted_at.is_some());
        !accepted && !self.competition.settings.terms.trim().is_empty()
    }

    /// A phase's files, and whatever is made from them, are for those who pass this. That includes
    /// the team's own runs, which quote the files.
    pub fn require_released(&self, phase: &Phase) -> Result<()> {
        if self.organizer {
            Ok(())
        } else if self.state(phase) == PhaseState::Upcoming {
            Err(Error::forbidden("The files appear when this phase opens."))
        } else if phase.settings.downloads == Downloads::Anyone {
            Ok(())
        } else {
            self.require_admitted(phase)
        }
    }

    pub fn require_admitted(&self, phase: &Phase) -> Result<()> {
        self.require_registered(phase.settings.open_registration)
    }

    pub fn require_registered(&self, pending_will_do: bool) -> Result<()> {
        if self.user.is_none() {
            return Err(Error::Unauthenticated);
        }
        Err(Error::forbidden(match self.status() {
            _ if self.organizer => return Ok(()),
            None => "Register for this competition first.",
            Some(RegistrationStatus::Declined) => "The organizers have declined your registration.",
            Some(RegistrationStatus::Pending) if !pending_will_do => {
                "Your registration is waiting for an organizer’s approval."
            }
            Some(_) if self.owes_terms() => {
                "Accept the competition’s terms on your team page first."
            }
            Some(_) => return Ok(()),
        }))
    }
}
