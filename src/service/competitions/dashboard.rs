//! What organizers need to keep an eye on.

use serde::Serialize;
use utoipa::ToSchema;

use crate::domain::competition::RegistrationStatus;
use crate::domain::disclosure::Disclosure;
use crate::domain::ids::TeamId;
use crate::domain::phase::{PhaseKind, PhaseState};
use crate::domain::timestamp::DAY;
use crate::service::access::Access;
use crate::service::gold::review::{UnscorableRun, unscorable_runs};
use crate::service::results::finals;
use crate::service::secrecy::upgrade;
use crate::service::{App, Context, Paged, Paging, PhasePath, Preview, Result, judging};
pub use crate::store::audit::AuditEntry;
use crate::store::competitions::Phase;
use crate::store::gold::VersionState;

#[derive(Debug, Serialize, ToSchema)]
pub struct Dashboard {
    /// What is withheld from participants and why, and what keeps a phase from working.
    pub warnings: Vec<String>,
    /// What an upgrade of the site changed in the last 30 days.
    pub upgrade_changes: Vec<String>,
    /// Runs that a change of the released files has left without a score.
    pub unscorable: Vec<UnscorableRun>,
    pub waiting_for_approval: usize,
    /// Teams' questions.
    pub waiting_for_an_answer: usize,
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
        let (mut phases, mut warnings, mut unscorable) =
            (Vec::new(), warnings(&cx.app, access), Vec::new());
        for version in access
            .competition
            .gold_sets
            .iter()
            .filter_map(|set| set.active())
        {
            unscorable.extend(unscorable_runs(db, access, version)?);
            warnings.extend(
                version
                    .material
                    .unreadable
                    .iter()
                    .map(|why| format!("Since an upgrade, a gold file cannot be read, so new runs are kept but not scored. Load a new version of its gold set. {why}")),
            );
        }
        for (_, phase) in access.competition.phases() {
            if finals::is_behind(db, access, phase)? {
                warnings.push(format!(
                    "The published board of “{}” is frozen, and lacks later changes to its runs, marks, ranking or gold. To show them, publish a new edition.",
                    access.name_of(phase)
                ));
            }
            let by_team = db.run_counts(&[phase.id])?;
            let runs = by_team.iter().map(|(_, runs)| runs).sum();
            phases.push(PhaseActivity {
                path: access.path_of(phase),
                name: access.name_of(phase),
                state: access.state(phase),
                disclosure: phase.settings.disclosure,
                gold_set: phase.settings.task.clone(),
                has_gold: (access.competition.active_version(phase))
                    .is_some_and(|it| it.material.has_gold()),
                teams: by_team.len(),
                runs,
                rejected: db.submission_count(&[phase.id], None)? - runs,
            });
        }
        if access.competition.settings.requires_identity && cx.app.config.provider.is_none() {
            warnings.push("Nobody can join, since the competition requires an identity and this site has no OpenID provider. Change that under “Settings”.".to_owned());
        }
        let enquiries = db.enquiries(access.competition.id)?;
        let registrants = db.registrants(access.competition.id)?;
        let waiting = registrants
            .iter()
            .filter(|(registration, _)| registration.status == RegistrationStatus::Pending);
        Ok(Dashboard {
            warnings,
            unscorable,
            upgrade_changes: db.audit_details(
                access.competition.id,
                upgrade::ACTION,
                cx.now.minus(DAY * 30),
            )?,
            waiting_for_approval: waiting.count(),
            waiting_for_an_answer: enquiries.iter().filter(|it| it.answered_at.is_none()).count(),
            phases,
        })
    })
}

pub(in crate::service) fn warnings(app: &App, access: &Access) -> Vec<String> {
    let phases: Vec<&Phase> = access
        .competition
        .phases()
        .map(|(_, phase)| phase)
        .collect();
    let name = |phase: &Phase| format!("“{}”", access.name_of(phase));
    let mut warnings = access.competition.withholdings(access.now);
    let tests = phases
        .iter()
        .filter(|it| it.settings.kind == PhaseKind::Test && it.published().is_none());
    let revealing = tests.filter(|it| {
        access.disclosure(it) >= Disclosure::Labels && it.settings.private_percent == 0
    });
    warnings.extend(revealing.map(|phase| {
        let gold = match access.disclosure(phase) {
            Disclosure::Full => ", and gives its gold away in errors and in the starting kit",
            _ => "",
        };
        format!(
            "{} shows scores per type on the documents that decide its results{gold}. For a test set, keep a private part, show totals or keep the phase blind.",
            name(phase)
        )
    }));
    warnings.extend(judging::warnings(app, access));
    for phase in &phases {
        let task = access
            .competition
            .active_version(phase)
            .map(|it| &it.material);
        if task.is_some_and(|it| it.settings.runs_program()) && app.config.programs.is_none() {
            warnings.push(format!("{} needs its program to be run, which this server does not allow. Its runs wait for a server or worker with --allow-programs.", name(phase)));
        } else if task
            .and_then(|it| it.trial.as_ref())
            .is_some_and(|it| it.figures.is_empty())
        {
            warnings.push(format!("The program of {} has not been seen to work. Load its gold again with a sample run.", name(phase)));
        }
    }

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
    for set in &access.competition.gold_sets {
        let draft = set
            .pending()
            .filter(|version| version.state == VersionState::Draft);
        warnings.extend(draft.map(|version| {
            format!(
                "Version {} of the gold set “{}” is waiting for your review, and is not in use yet.",
                version.number, set.slug
            )
        }));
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
