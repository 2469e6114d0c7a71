//! Official results: finalise, review in private, publish.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::boards::{self, Board};
use super::{analysing, bundle};
use crate::domain::check::Checks;
use crate::domain::competition::RegistrationStatus;
use crate::domain::disclosure::{Disclosure, Visibility};
use crate::domain::ids::SubmissionId;
use crate::domain::phase::PhaseSettings;
use crate::domain::quota::DailyLimit;
use crate::domain::results::{Results, ScoredRun};
use crate::domain::revision::Revision;
use crate::service::access::Access;
use crate::service::{Context, Error, PhasePath, Reasoned, Result, emails};
use crate::store::competitions::Phase;
use crate::store::editions::{Edition, NewEdition};
use crate::store::gold::{Version, VersionState};
use crate::store::jobs::{Email, Priority};
use crate::store::submissions::Charge;
use crate::store::{Db, Window};

#[derive(Debug, Serialize, ToSchema)]
pub struct Finals {
    /// Of the edition under review.
    pub revision: Revision,
    /// Why the phase cannot be finalised now.
    pub obstacle: Option<String>,
    /// Oldest first; the last may be unpublished.
    pub editions: Vec<Edition>,
    /// The unpublished edition's board.
    pub review: Option<Board>,
    /// Runs, marks or gold have changed since the newest edition was finalised.
    pub outdated: bool,
    /// Valid runs that have no score, and so would be missing from the results.
    pub unscored: Vec<SubmissionId>,
    /// Unpublished test phases on the same gold. Until they are published, this one shows no more than they do.
    pub shares_gold_with: Vec<String>,
    /// The runs of the published editions that have no consent to be shared.
    pub unshared_runs: Vec<SubmissionId>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Publication {
    /// What participants see from now on: `total`, `labels` or `full`.
    pub disclosure: Disclosure,
}

pub fn show(cx: &Context, path: &PhasePath) -> Result<Finals> {
    cx.inspect(&path.competition, |db, access| {
        let phase = access.phase(path)?;
        let (mut outdated, mut unscored) = (false, Vec::new());
        let obstacle = match official_results(db, access, phase) {
            Ok((results, version)) => {
                outdated = phase
                    .editions
                    .last()
                    .map_or(Ok(false), |last| differs(db, last, &results, version))?;
                let submissions = db.submissions(&[phase.id], None, Window::ALL)?.0;
                let expected = submissions
                    .iter()
                    .filter(|it| it.valid && it.charge != Charge::Refunded)
                    .map(|it| it.id);
                unscored = expected
                    .filter(|id| {
                        results
                            .runs
                            .binary_search_by_key(id, |run| run.submission)
                            .is_err()
                    })
                    .collect();
                None
            }
            Err(Error::Refused { message, .. }) => Some(message),
            Err(error) => return Err(error),
        };
        let mut unshared_runs = std::collections::BTreeSet::new();
        for edition in phase.editions.iter().filter(|it| it.published_at.is_some()) {
            let runs = bundle::unshared_runs(db, access, phase, edition)?;
            unshared_runs.extend(runs.iter().map(|run| run.submission));
        }
        let tests = access.competition.tests_on(phase, None);
        let review = phase
            .under_review()
            .map(|edition| boards::board(db, cx, access, phase, Some(edition)))
            .transpose()?;
        Ok(Finals {
            revision: Revision::of(&state(phase)),
            obstacle,
            editions: phase.editions.clone(),
            review,
            outdated,
            unscored,
            shares_gold_with: tests
                .map(|test| access.competition.quoted_names([test]))
                .collect(),
            unshared_runs: unshared_runs.into_iter().collect(),
        })
    })
}

/// Freezes and seals the results as a new edition that only organizers see.
pub fn finalise(cx: &Context, path: &PhasePath, input: &Reasoned) -> Result<Edition> {
    cx.manage(&path.competition, "results.finalise", |db, access| {
        let phase = access.phase(path)?;
        cx.require_current(&state(phase))?;
        let (results, version) = official_results(db, access, phase)?;
        let mut checks = Checks::default();
        if phase.published().is_some() || !input.reason.is_empty() {
            checks.reason(&input.reason);
        }
        checks.finish()?;
        let (number, reason) = (
            phase.published().map_or(0, |edition| edition.number) + 1,
            input.reason.trim(),
        );
        let submissions = db.submissions(&[phase.id], None, Window::ALL)?.0;
        let manifest = bundle::seal(
            &cx.app,
            path,
            number,
            &version.material,
            &results,
            &submissions,
            bundle::verdicts(db, version, &results)?,
        )?;
        let new = NewEdition {
            phase: phase.id,
            number,
            version: version.id,
            reason,
            manifest: &manifest,
            results: &results,
        };
        let edition = db.insert_edition(new, cx.now)?;
        analysing::queue(db, access.competition.id, phase.id, cx.now)?;
        let detail = format!(
            "{}, edition {number}, seal {}. {reason}",
            access.name_of(phase),
            edition.seal
        );
        Ok((edition, detail))
    })
}

pub fn discard(cx: &Context, path: &PhasePath) -> Result<()> {
    cx.manage(&path.competition, "results.discard", |db, access| {
        let phase = access.phase(path)?;
        let edition = under_review(cx, phase)?;
        db.discard_unpublished_edition(phase.id)?;
        Ok((
            (),
            format!("{}, edition {}", access.name_of(phase), edition.number),
        ))
    })
}

pub fn publish(cx: &Context, path: &PhasePath, publication: &Publication) -> Result<()> {
    cx.manage(&path.competition, "results.publish", |db, access| {
        let (phase, disclosure) = (access.phase(path)?, publication.disclosure);
        let edition = under_review(cx, phase)?;
        if disclosure == Disclosure::Blind {
            return Err(Error::invalid(
                "disclosure",
                "Choose how much of the results to show; they cannot be blind",
            ));
        }
        let (results, version) = official_results(db, access, phase)?;
        if differs(db, edition, &results, version)? {
            let message = "Runs, marks or gold have changed since these results were finalised. Finalise them again.";
            return Err(Error::refused("results-outdated", message));
        }
        let mut settings = PhaseSettings {
            disclosure,
            ..phase.settings.clone()
        };
        // The rules page goes on stating the quota that the phase had.
        let quota = phase.settings.daily_limit(phase.settings.disclosure);
        if settings.daily_limit(disclosure) != quota {
            settings.runs_per_day = Some(quota.map_or(DailyLimit::Unlimited, DailyLimit::Runs));
        }
        db.update_phase(phase.id, &settings, &phase.attachments)?;
        db.publish_edition(edition.id, cx.now)?;
        let after = Access::to(db, cx, &path.competition)?;
        tell_participants(db, cx, &after, after.phase(path)?, edition, &results)?;
        Ok((
            (),
            format!(
                "{}, edition {}, with disclosure {disclosure}",
                access.name_of(phase),
                edition.number
            ),
        ))
    })
}

/// An edition that is finalised again keeps its number, so its seal tells it apart.
fn state(phase: &Phase) -> Value {
    let describe = |it: &Edition| {
        format!(
            "edition {} with the seal {:.16}. {}",
            it.number, it.seal, it.reason
        )
    };
    json!({"edition_under_review": phase.under_review().map(|it| describe(it).trim_end_matches(['.', ' ']).to_owned())})
}

/// Whether a published board lags behind the runs, marks, rules or gold.
pub(in crate::service) fn is_behind(db: &mut Db, access: &Access, phase: &Phase) -> Result<bool> {
    let Some(edition) = phase.published() else {
        return Ok(false);
    };
    match official_results(db, access, phase) {
        Ok((results, version)) => differs(db, edition, &results, version),
        Err(Error::Refused { .. }) => Ok(false),
        Err(error) => Err(error),
    }
}

fn under_review<'a>(cx: &Context, phase: &'a Phase) -> Result<&'a Edition> {
    cx.require_current(&state(phase))?;
    phase
        .under_review()
        .ok_or_else(|| Error::refused("nothing-to-review", "Finalise the phase first."))
}

/// Every run's scores on the full gold, ranked; or the reason why it is too early.
fn official_results<'a>(
    db: &mut Db,
    access: &'a Access,
    phase: &Phase,
) -> Result<(Results, &'a Version)> {
    let too_early = |message: String| Err(Error::refused("not-final", message));
    match phase.settings.deadline(db.latest_extension(phase.id)?) {
        None => return too_early("The phase has no deadline. Set one first.".into()),
        Some(deadline) if access.now <= deadline => {
            return too_early(format!(
                "The phase takes runs until {}, counting extensions.",
                deadline.utc()
            ));
        }
        Some(_) => {}
    }
    let set = access.competition.gold_set(&phase.settings.task);
    if let Some(pending) = set.and_then(|set| set.pending()) {
        return too_early(match pending.state {
            VersionState::Draft => format!(
                "Gold version {} is waiting for review. Apply or discard it.",
                pending.number
            ),
            _ => "Runs are being rescored against a new gold version. Wait for the switch.".into(),
        });
    }
    let previews = db.open_batches(&access.phase_ids(), access.now)?;
    let for_phase = previews.iter().filter(|batch| {
        batch.phase_id == phase.id
            || batch
                .contents
                .entries
                .iter()
                .any(|entry| entry.phase == phase.id)
    });
    if let Some(until) = for_phase.map(|batch| batch.expires_at).max() {
        return too_early(format!(
            "A team sent an archive in time, and can confirm its runs until {}.",
            until.utc()
        ));
    }
    let Some(version) = set
        .and_then(|set| set.active())
        .filter(|version| version.material.has_gold())
    else {
        return too_early("The phase has no gold yet. Load it and put it to use.".into());
    };
    let unfinished = db.unfinished_evaluations(version.id, &[phase.id])?;
    if unfinished > 0 {
        return too_early(format!(
            "Runs without a score: {unfinished}. Wait for the queue, and retry or hide any that failed."
        ));
    }
    let runs = db.scored_runs(access.competition.id, phase.id, version.id)?;
    let runs = runs
        .into_iter()
        .map(|run| ScoredRun {
            scores: run.scores.official(),
            ..run
        })
        .collect();
    let visibility = Visibility::organizer(phase.settings.decimals);
    Ok((
        Results::new(
            version.material.signature.clone(),
            phase.settings.ranking(),
            runs,
            visibility,
        ),
        version,
    ))
}

/// Names are left out of the comparison, since teams may edit them at any time.
fn differs(db: &mut Db, edition: &Edition, current: &Results, version: &Version) -> Result<bool> {
    let sealed = db.edition_results(edition.id)?;
    let marks = |results: &Results| -> Vec<_> {
        results
            .runs
            .iter()
            .map(|run| (run.submission, run.standing, run.withdrawn))
            .collect()
    };
    Ok(edition.version_id != version.id
        || sealed.rules != current.rules
        || sealed.ranking != current.ranking
        || marks(&sealed) != marks(current))
}

fn tell_participants(
    db: &mut Db,
    cx: &Context,
    access: &Access,
    phase: &Phase,
    edition: &Edition,
    results: &Results,
) -> Result<()> {
    let competition = &access.competition;
    let visibility = competition.participant_visibility(phase, Some(edition));
    let withheld = access
        .withheld_notice(phase)
        .map(|notice| format!("\n{notice}\n"));
    let which = match edition.number {
        1 => String::new(),
        number => format!(" (edition {number})"),
    };
    let subject = format!(
        "{}: official results of {}{which}",
        competition.settings.title,
        access.name_of(phase)
    );
    let link = cx.app.link(&access.path_of(phase).url());
    let lines = results.lines();
    for (registration, user) in db.registrants(competition.id)? {
        let Some(team) = registration
            .team_id
            .filter(|_| registration.status != RegistrationStatus::Declined)
        else {
            continue;
        };
        let placed = lines.iter().find_map(|(rank, run)| {
            rank.filter(|_| run.team == team)
                .zip(results.rules.value(&run.scores, visibility))
        });
        let mut body = format!(
            "The official results are published.\n{}\n\n{link}\n",
            edition.reason
        );
        body += withheld.as_deref().unwrap_or_default();
        if let Some((rank, value)) = placed {
            let decimals = usize::from(visibility.decimals);
            body += &format!(
                "\nYour team has rank {rank}, with {value:.decimals$}. Its results sheet:\n\n{link}/sheet\n"
            );
        }
        emails::post(
            db,
            cx,
            Some(competition.id),
            Priority::Bulk,
            Email {
                to: user.email,
                subject: subject.clone(),
                body,
            },
        )?;
    }
    Ok(())
}
