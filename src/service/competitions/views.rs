//! Competitions and phases as their visitors see them. Nothing here derives from hidden files
//! except the commitments.

use serde::Serialize;
use utoipa::ToSchema;

use super::images;
use crate::domain::agreement::JudgeAgreement;
use crate::domain::competition::{
    Admission, CompetitionSettings, RegistrationStatus, TrackSettings,
};
use crate::domain::disclosure::Disclosure;
use crate::domain::fields::{Answers, FieldDefinition, Subject};
use crate::domain::ids::TeamId;
use crate::domain::phase::{PhaseKind, PhaseSettings, PhaseState};
use crate::domain::ranking::RankingRules;
use crate::domain::revision::Revision;
use crate::domain::timestamp::{Timestamp, Zone};
use crate::scoring::{MeasureInfo, Settings, implied_by};
use crate::service::access::Access;
use crate::service::accounts::{identities, verification};
use crate::service::{Context, Error, PhasePath, Result};
use crate::store::Db;
use crate::store::competitions::Phase;
pub use crate::store::editions::Edition;
use crate::store::files::StoredFile;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct CompetitionView {
    #[serde(flatten)]
    pub settings: CompetitionSettings,
    pub revision: Revision,
    /// Its page on the site.
    pub url: String,
    pub tracks: Vec<TrackView>,
    pub teams: i64,
    /// For its pages, and its logo.
    pub images: Vec<StoredFile>,
    pub you: Viewer,
}

/// What the caller is to a competition.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Viewer {
    pub organizer: bool,
    #[serde(skip)]
    pub previewing: bool,
    pub registration: Option<RegistrationStatus>,
    pub may_register: bool,
    pub may_create_team: bool,
    pub owes_terms: bool,
    /// These two keep a newcomer from joining.
    pub owes_verification: bool,
    pub owes_identity: bool,
    pub team: Option<TeamId>,
    pub team_name: Option<String>,
    /// These two came with the request to take part.
    #[serde(skip)]
    pub affiliation: String,
    #[serde(skip)]
    pub answers: Answers,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct TrackView {
    #[serde(flatten)]
    pub settings: TrackSettings,
    pub revision: Revision,
    pub phases: Vec<PhaseView>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PhaseView {
    #[serde(flatten)]
    pub settings: PhaseSettings,
    pub revision: Revision,
    #[serde(skip)]
    pub path: PhasePath,
    /// Its board on the site.
    pub url: String,
    #[serde(skip)]
    pub manage_url: String,
    /// The title, with the track's where there are several tracks.
    #[serde(skip)]
    pub name: String,
    /// Null until the phase has a task.
    pub primary_measure: Option<String>,
    /// The models that score its runs, as its signature has them. Null if none does.
    pub judge: Option<String>,
    /// Whether organizers upload its scores.
    pub is_scored_elsewhere: bool,
    /// Whether the measure that ranks it is known only as a whole, and so has no intervals or tests.
    pub ranks_by_total: bool,
    /// What participants see now. It is below `disclosure` while `withheld` gives a reason.
    pub shown: Disclosure,
    pub withheld: Option<String>,
    /// The runs that a team may send in a day, with the default applied. Null without a limit.
    pub daily_limit: Option<u32>,
    /// For the caller's team, whose extension counts.
    pub state: PhaseState,
    pub your_deadline: Option<Timestamp>,
    /// One for each gold version, oldest first, from the moment the phase opens.
    pub commitments: Vec<Commitment>,
    /// The published editions of its official results, oldest first.
    pub editions: Vec<Edition>,
    /// The gold version of those results and the one in use, while they differ.
    #[serde(skip)]
    pub corrected: Option<(i32, i32)>,
    #[serde(skip)]
    task: Option<Settings>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Commitment {
    pub version: i32,
    pub sha256: String,
    pub since: Timestamp,
    pub reason: String,
}

impl PhaseView {
    /// The id of its run format on the data page.
    pub fn format_anchor(&self) -> String {
        format!("format-{}.{}", self.path.track, self.path.phase)
    }

    /// The number that ranks a board of this phase under `rules`, in words.
    pub fn ranked_by(&self, rules: &RankingRules) -> String {
        rules.title(self.primary_measure.as_deref(), |name| self.describe(name))
    }

    pub fn describe(&self, measure: &str) -> MeasureInfo {
        (self.task.as_ref()).map_or_else(|| implied_by(measure), |task| task.describe(measure))
    }
}

impl TrackView {
    pub fn is_judged(&self) -> bool {
        self.phases.iter().any(|phase| phase.judge.is_some())
    }
}

impl CompetitionView {
    /// That of the phase's track, if the phase has a judge.
    pub fn agreement_for(&self, phase: &PhaseView) -> Option<&JudgeAgreement> {
        let track = self
            .tracks
            .iter()
            .find(|it| it.settings.slug == phase.path.track)?;
        phase.judge.as_ref().and(track.settings.agreement.as_ref())
    }

    /// That of its current phase, for times that have no zone of their own.
    pub fn time_zone(&self) -> Zone {
        self.current_phase()
            .map(|phase| phase.settings.time_zone.clone())
            .unwrap_or_default()
    }

    /// Whether its calendar has anything in it.
    pub fn has_dates(&self) -> bool {
        let is_dated = |phase: &&PhaseView| phase.settings.opens.or(phase.your_deadline).is_some();
        self.phases().iter().any(is_dated)
            || self.settings.file_questions().any(|it| it.closes.is_some())
    }

    pub fn logo_url(&self) -> Option<String> {
        self.image_url(&self.settings.logo)
    }

    /// The address of the image that `path` names.
    pub fn image_url(&self, path: &str) -> Option<String> {
        let image = images::find(&self.images, path)?;
        Some(format!(
            "{}/images/{}?v={:.10}",
            self.url, image.name, image.sha256
        ))
    }

    /// Those that a form answers, and not an upload.
    pub fn questions(&self, on: Subject) -> Vec<&FieldDefinition> {
        self.settings
            .fields
            .iter()
            .filter(|field| field.on == on && !field.is_file())
            .collect()
    }

    pub fn phases(&self) -> Vec<&PhaseView> {
        self.tracks.iter().flat_map(|track| &track.phases).collect()
    }

    pub fn phase(&self, path: &PhasePath) -> Result<&PhaseView> {
        self.phases()
            .into_iter()
            .find(|phase| phase.path == *path)
            .ok_or(Error::NotFound("phase"))
    }

    /// The phase that a visitor most likely wants. An open practice phase comes first, since a run
    /// that is sent to a test by mistake costs more.
    pub fn current_phase(&self) -> Option<&PhaseView> {
        let has_open =
            |track: &&TrackView| track.phases.iter().any(|it| it.state == PhaseState::Open);
        let track = self.tracks.iter().find(has_open);
        let phases = &track
            .or_else(|| self.tracks.iter().find(|it| !it.phases.is_empty()))?
            .phases;
        let mut open = phases
            .iter()
            .filter(|phase| phase.state == PhaseState::Open);
        (open
            .clone()
            .rfind(|phase| phase.settings.kind == PhaseKind::Practice))
        .or_else(|| open.next_back())
        .or_else(|| {
            phases
                .iter()
                .rfind(|phase| phase.state != PhaseState::Upcoming)
        })
        .or(phases.first())
    }

    /// The questions that come with a request to take part.
    pub fn request_questions(&self) -> Vec<FieldDefinition> {
        crate::domain::fields::for_requests(&self.settings.fields)
    }
}

/// Every competition that the caller can see, newest first.
pub fn list(cx: &Context) -> Result<Vec<CompetitionView>> {
    cx.read(|db| {
        let mut views = Vec::new();
        for id in db.competition_ids()? {
            if let Some(access) = Access::by_id(db, cx, id)? {
                views.push(competition_view(db, cx, &access)?);
            }
        }
        Ok(views)
    })
}

pub fn show(cx: &Context, slug: &str) -> Result<CompetitionView> {
    cx.visit(slug, |db, access| competition_view(db, cx, access))
}

pub fn show_to_organizer(cx: &Context, slug: &str) -> Result<CompetitionView> {
    cx.inspect(slug, |db, access| competition_view(db, cx, access))
}

fn competition_view(db: &mut Db, cx: &Context, access: &Access) -> Result<CompetitionView> {
    let competition = &access.competition;
    let (admission, status) = (competition.settings.registration, access.status());
    let walks_in = access.organizer || admission == Admission::Open || access.has_open_door();
    let is_newcomer = status.is_none() && !access.organizer && !access.previewing;
    let owes_identity = match access
        .user
        .filter(|_| is_newcomer && competition.settings.requires_identity)
    {
        Some(user) => identities::of(db, cx, user)?.is_none(),
        None => false,
    };
    let tracks = competition.tracks.iter().map(|track| TrackView {
        settings: track.settings.clone(),
        revision: Revision::of(&track.settings),
        phases: track
            .phases
            .iter()
            .map(|phase| phase_view(access, phase))
            .collect(),
    });
    Ok(CompetitionView {
        settings: competition.settings.clone(),
        revision: Revision::of(&competition.settings),
        url: format!("/c/{}", competition.settings.slug),
        tracks: tracks.collect(),
        teams: db.team_count(competition.id)?,
        images: images::shown(access),
        you: Viewer {
            organizer: access.organizer,
            previewing: access.previewing,
            registration: status,
            may_register: status.is_none() && (walks_in || admission == Admission::Approval),
            may_create_team: access.team.is_none()
                && status != Some(RegistrationStatus::Declined)
                && (walks_in || status == Some(RegistrationStatus::Approved)),
            owes_terms: access.owes_terms(),
            owes_verification: is_newcomer && verification::is_owed(cx),
            owes_identity,
            affiliation: access
                .registration
                .as_ref()
                .map(|it| it.affiliation.clone())
                .unwrap_or_default(),
            answers: access
                .registration
                .as_ref()
                .map(|it| it.answers.clone())
                .unwrap_or_default(),
            team: access.team.as_ref().map(|team| team.id),
            team_name: access.team.as_ref().map(|team| team.name.clone()),
        },
    })
}

pub(super) fn phase_view(access: &Access, phase: &Phase) -> PhaseView {
    let (state, path) = (access.state(phase), access.path_of(phase));
    let set = access
        .competition
        .gold_set(&phase.settings.task)
        .filter(|_| state != PhaseState::Upcoming);
    let commitments = set
        .into_iter()
        .flat_map(|set| &set.versions)
        .filter_map(|version| {
            Some(Commitment {
                version: version.number,
                since: version.activated_at?,
                sha256: version.material.commitment()?,
                reason: version.reason.clone(),
            })
        });
    let task = access
        .competition
        .active_version(phase)
        .map(|it| &it.material);
    PhaseView {
        is_scored_elsewhere: task.is_some_and(|it| it.settings.is_scored_elsewhere()),
        ranks_by_total: task.is_some_and(|it| it.is_total(phase.settings.measure.as_deref())),
        settings: phase.settings.clone(),
        revision: Revision::of(&phase.settings),
        url: path.url(),
        manage_url: path.manage_url(),
        path,
        name: access.name_of(phase),
        primary_measure: (access.competition.active_version(phase))
            .and_then(|version| version.material.summary.measures.first().cloned()),
        judge: access
            .competition
            .active_version(phase)
            .and_then(|version| {
                let mut parts = version.material.signature.split('|');
                parts.find_map(|part| Some(part.strip_prefix("judge:")?.to_owned()))
            }),
        corrected: access
            .corrected(phase)
            .map(|(published, in_use)| (published.number, in_use.number)),
        task: task.map(|it| it.settings.clone()),
        shown: access.disclosure(phase),
        withheld: access.withheld_notice(phase),
        daily_limit: phase.settings.daily_limit(access.disclosure(phase)),
        state,
        your_deadline: phase
            .settings
            .deadline(access.grant(phase).and_then(|grant| grant.closes)),
        commitments: commitments.collect(),
        editions: phase
            .editions
            .iter()
            .filter(|edition| edition.published_at.is_some())
            .map(|edition| Edition {
                bundle_released: access.competition.is_bundle_public(phase, edition),
                ..edition.clone()
            })
            .collect(),
    }
}
