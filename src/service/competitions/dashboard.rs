//! What organizers need to keep an eye on.

use serde::Serialize;
use utoipa::ToSchema;

use crate::domain::competition::RegistrationStatus;
use crate::domain::disclosure::Disclosure;
use crate::domain::ids::TeamId;
use crate::domain::leaks::{self, Exposure};
use crate::domain::phase::PhaseState;
use crate::scoring::FileRole;
use crate::service::access::Access;
use crate::service::{App, Context, Paged, Paging, PhasePath, Preview, Result, judging};
pub use crate::store::audit::AuditEntry;
use crate::store::competitions::Phase;
use crate::store::gold::VersionState;

#[derive(Debug, Serialize, ToSchema)]
pub struct Dashboard {
    /// Settings that give hidden material away, or keep a phase from working.
    pub warnings: Vec<String>,
    pub waiting_for_approval: usize,
    pub phases: Vec<PhaseActivity>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct PhaseActivity {
    #[serde(flatten)]
    pub path: PhasePath,
    pub name: String,
    pub state: PhaseState,
    pub disclosure: Disclosure,
    pub gold_set: String,
    pub has_gold: bool,
    pub teams: usize,
    pub runs: i64,
    pub rejected: i64,
}

pub fn show(cx: &Context, competition: &str) -> Result<Dashboard> {
    cx.inspect(competition, |db, access| {
        let mut phases = Vec::new();
        for (_, phase) in access.competition.phases() {
            let by_team = db.run_counts(&[phase.id])?;
            let runs = by_team.iter().map(|(_, runs)| runs).sum();
            phases.push(PhaseActivity {
                path: access.path_of(phase),
                name: access.name_of(phase),
                state: access.state(phase),
                disclosure: phase.settings.disclosure,
                gold_set: phase.settings.task.clone(),
                has_gold: gold_sha256(access, phase).is_some(),
                teams: by_team.len(),
                runs,
                rejected: db.submission_count(&[phase.id], None)? - runs,
            });
        }
        let registrants = db.registrants(access.competition.id)?;
        let waiting = registrants
            .iter()
            .filter(|(registration, _)| registration.status == RegistrationStatus::Pending);
        Ok(Dashboard {
            warnings: warnings(&cx.app, access),
            waiting_for_approval: waiting.count(),
            phases,
        })
    })
}

fn gold_sha256<'a>(access: &'a Access, phase: &Phase) -> Option<&'a str> {
    Some(
        &access
            .competition
            .active_version(phase)?
            .material
            .files
            .get(&FileRole::Gold)?
            .sha256,
    )
}

pub(in crate::service) fn warnings(app: &App, access: &Access) -> Vec<String> {
    let phases: Vec<&Phase> = access
        .competition
        .phases()
        .map(|(_, phase)| phase)
        .collect();
    let name = |phase: &Phase| format!("“{}”", access.name_of(phase));
    let exposures = phases.iter().map(|phase| Exposure {
        name: name(phase),
        settings: &phase.settings,
        gold_sha256: gold_sha256(access, phase),
        published: phase.published().is_some(),
    });
    let mut warnings = leaks::warnings(&exposures.collect::<Vec<_>>());
    warnings.extend(judging::warnings(app, access));

    for phase in &phases {
        let Some(version) = access.competition.active_version(phase) else {
            warnings.push(format!(
                "{} takes no runs until its gold set is loaded and put to use.",
                name(phase)
            ));
            continue;
        };
        if !version.material.has_gold() && phase.settings.disclosure != Disclosure::Blind {
            warnings.push(format!(
                "{} takes no runs until it has gold. Only a blind phase can open without.",
                name(phase)
            ));
        }
    }
    for phase in &phases {
        for file in &phase.attachments.0 {
            let hiding = access.phases_hiding(&file.sha256).into_iter();
            warnings.extend(hiding.map(|other| {
                format!(
                    "{} releases {}, which is a hidden file of {}.",
                    name(phase),
                    file.name,
                    name(other)
                )
            }));
        }
    }
    for set in &access.competition.gold_sets {
        let draft = set
            .pending()
            .filter(|version| version.state == VersionState::Draft);
        warnings.extend(draft.map(|version| format!("Version {} of the gold set “{}” is waiting for your review, and is not in use yet.", version.number, set.slug)));
    }
    warnings
}

pub fn audit_log(cx: &Context, competition: &str, paging: Paging) -> Result<Paged<AuditEntry>> {
    cx.inspect(competition, |db, access| {
        Ok(paging.of(db.audit_entries(Some(access.competition.id), paging.window())?))
    })
}

/// Lets an organizer see the competition as `team` does, or as someone who has not registered.
pub fn start_preview(cx: &Context, competition: &str, team: Option<TeamId>) -> Result<Preview> {
    cx.manage(competition, "view-as", |db, access| {
        let name = team
            .map(|team| access.any_team(db, team))
            .transpose()?
            .map(|team| team.name);
        Ok((
            Preview {
                competition: access.competition.id,
                team,
            },
            name.unwrap_or_else(|| "A newcomer".to_owned()),
        ))
    })
}
