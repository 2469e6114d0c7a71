//! The demo competition. Its teams use the same services as anyone else, with the clock turned back.

use std::path::Path;
use std::time::Duration;

use anyhow::Context as _;
use include_dir::{Dir, include_dir};

use super::accounts::admin::{self, Roles};
use super::accounts::{NewAccount, Secret, User};
use super::competitions::announcements::{self, NewAnnouncement};
use super::competitions::{released, structure, views};
use super::gold::loading::{self, GoldUpload};
use super::gold::switching;
use super::jobs::{self, Queue, Work};
use super::people::roster;
use super::people::teams::{self, NewTeam};
use super::results::finals::{self, Publication};
use super::runs::evaluation;
use super::runs::upload::{self, RunUpload};
use super::transfer::import;
use super::{Context, Error, PhasePath, Reasoned, Result, judging};
use crate::domain::competition::TrackSettings;
use crate::domain::disclosure::Disclosure;
use crate::domain::fields::Answers;
use crate::domain::phase::PhaseSettings;
use crate::domain::quota::DailyLimit;
use crate::domain::ranking::Standing;
use crate::domain::timestamp::{DAY, HOUR, MINUTE};
use crate::scoring::FileRole;
use crate::service::runs::editing::{self, RunChanges};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/gold/demo");
const SLUG: &str = "demo";
const ORGANIZER: &str = "organizer";
/// Each team's key in the run files' names, its name and its affiliation.
const TEAMS: [(&str, &str, &str); 6] = [
    (
        "paper-tigers",
        "Paper Tigers",
        "Imaginary Institute of Text",
    ),
    ("ligand-lovers", "Ligand Lovers", "University of Nowhere"),
    ("kinase-crew", "Kinase Crew", "Fictional Polytechnic"),
    (
        "substrate-squad",
        "Substrate Squad",
        "Make-Believe Medical School",
    ),
    ("off-target", "Off Target", "Pretend Pharma"),
    (
        "null-hypothesis",
        "Null Hypothesis",
        "College of Placeholders",
    ),
];

pub struct SignIn {
    pub role: &'static str,
    pub email: String,
    pub password: String,
}

/// Loads the demo unless it is there, and gives two of its accounts new passwords.
pub fn load(cx: &Context) -> Result<Vec<SignIn>> {
    match views::show(cx, SLUG) {
        Err(Error::NotFound(_)) => play(cx)?,
        Ok(_) if admin::user_by_email(cx, &email_of(ORGANIZER)).is_ok() => {}
        Ok(_) => {
            return Err(Error::refused(
                "slug-taken",
                "A competition named “demo” exists. Use another data folder.",
            ));
        }
        Err(error) => return Err(error),
    }
    add_gauge_track(cx)?;
    let sign_in = |(role, key): (&'static str, &str)| {
        let (user, password) = (
            account(cx, key, key)?,
            Secret::generate()?.0[..16].to_owned(),
        );
        admin::set_password(cx, user.id, &password)?;
        Ok(SignIn {
            role,
            email: user.email,
            password,
        })
    };
    [("Participant", TEAMS[0].0), ("Organizer", ORGANIZER)]
        .into_iter()
        .map(sign_in)
        .collect()
}

fn email_of(key: &str) -> String {
    format!("{key}@demo.invalid")
}

fn account(cx: &Context, key: &str, name: &str) -> Result<User> {
    let email = email_of(key);
    match admin::user_by_email(cx, &email) {
        Err(Error::NotFound(_)) => {
            let account = NewAccount {
                email,
                name: name.to_owned(),
                password: Secret::generate()?.0,
            };
            admin::add_user(
                cx,
                &account,
                Roles {
                    is_admin: false,
                    may_create: key == ORGANIZER,
                },
            )
        }
        found => found,
    }
}

/// The phases in which the teams have played.
struct Round {
    track: &'static str,
    phase: &'static str,
    /// The folder of its run files.
    runs: &'static str,
    /// In days before today.
    opens: u32,
    closes: Option<u32>,
    days_between_runs: u32,
}

const PRACTICE: Round = Round {
    track: "main",
    phase: "practice",
    runs: "practice",
    opens: 35,
    closes: None,
    days_between_runs: 6,
};
const TEST: Round = Round {
    phase: "test",
    runs: "test",
    opens: 14,
    closes: Some(7),
    days_between_runs: 2,
    ..PRACTICE
};
const POSOLOGY: Round = Round {
    track: "posology",
    runs: "posology",
    ..PRACTICE
};
const SPANS: Round = Round {
    track: "spans",
    runs: "spans",
    ..PRACTICE
};
const METRICS: Round = Round {
    track: "metrics",
    runs: "ratings",
    ..PRACTICE
};
const CLASSES: Round = Round {
    track: "triage",
    runs: "triage",
    ..PRACTICE
};
const LINKING: Round = Round {
    track: "linking",
    runs: "linking",
    ..PRACTICE
};
const ROUNDS: [Round; 7] = [PRACTICE, TEST, SPANS, POSOLOGY, METRICS, CLASSES, LINKING];

impl Round {
    fn path(&self) -> PhasePath {
        PhasePath {
            competition: SLUG.into(),
            track: self.track.into(),
            phase: self.phase.into(),
        }
    }
}

fn play(cx: &Context) -> Result<()> {
    let midnight =
        crate::domain::timestamp::Timestamp(cx.now.0 - cx.now.0 % DAY.as_millis() as i64);
    let days_ago = |days: u32| midnight.minus(DAY * days);
    let acting = |user: &User, now| Context {
        user: Some(user.clone()),
        operator: false,
        now,
        ..cx.clone()
    };
    let organizer = account(cx, ORGANIZER, "Demo organizer")?;
    let organizing = |days| acting(&organizer, days_ago(days).plus(HOUR * 9));

    let scratch = cx.app.files.scratch_folder()?;
    FILES.extract(scratch.path())?;
    import::from_path(&organizing(40), scratch.path())?;
    for round @ &Round { opens, closes, .. } in &ROUNDS {
        structure::update_phase(&organizing(40), &round.path(), |settings| {
            settings.opens = Some(days_ago(opens).plus(HOUR * 12));
            settings.closes = closes.map(|days| days_ago(days).plus(HOUR * 12).minus(MINUTE));
            Ok(())
        })?;
    }

    let baselines = NewTeam {
        name: "Organizers".into(),
        ..Default::default()
    };
    let baselines = roster::add_team(&organizing(40), SLUG, &baselines)?.id;
    for round in &ROUNDS {
        for run in runs(cx, round.runs, "baseline")? {
            let run = RunUpload {
                name: "Simple rules".into(),
                ..run
            };
            upload::submit_for(
                &organizing(round.opens - 1),
                &round.path(),
                baselines,
                run,
                Standing::Baseline,
                "The organizers’ baseline",
            )?;
        }
    }
    for (position, (key, name, affiliation)) in (0..).zip(TEAMS) {
        let member = account(cx, key, &format!("Demo member of {name}"))?;
        let team = NewTeam {
            name: name.into(),
            affiliation: affiliation.into(),
            ..Default::default()
        };
        teams::create(&acting(&member, days_ago(36)), SLUG, &team)?;
        let time_of_day = HOUR * 13 + Duration::from_secs(4_620) * position;
        for round in &ROUNDS {
            let first_day = round.opens - 2 - round.closes.map_or(3 + position, |_| 0);
            for (number, run) in (0..).zip(runs(cx, round.runs, key)?) {
                let day = first_day
                    .saturating_sub(number * round.days_between_runs)
                    .max(1);
                let sender = acting(&member, days_ago(day).plus(time_of_day));
                let id = upload::submit(&sender, &round.path(), run)?;
                let fields = Answers([("share".into(), "yes".into())].into());
                editing::update(&sender, id, &RunChanges { name: None, fields })?;
            }
        }
    }

    while let Some(job) = jobs::claim(&cx.app, Queue::Scoring)? {
        if let Work::Score {
            submission,
            version,
            ..
        } = job.work
        {
            evaluation::run(&cx.app, &job, submission, version)?;
        }
    }
    finals::finalise(&organizing(5), &TEST.path(), &Reasoned::default())?;
    let publication = Publication {
        disclosure: Disclosure::Labels,
    };
    finals::publish(&organizing(5), &TEST.path(), &publication)?;
    let body = "The official results of the test phase are on its leaderboard, and each team has its own results sheet. \
                The practice phase stays open.";
    announcements::post(
        &organizing(5),
        SLUG,
        &NewAnnouncement {
            title: "Test results are out".into(),
            body: body.into(),
            publish_at: None,
        },
    )?;
    Ok(())
}

/// Once, at the first start with a chat judge. One on another machine waits for an organizer's
/// consent, as it does for any task.
fn add_gauge_track(cx: &Context) -> Result<()> {
    const TASK: &str = "gauge";
    const MAX_ANNOTATORS: usize = 3;
    let mut judges = judging::list(cx, SLUG)?;
    judges.retain(|judge| judge.is_chat);
    let are_remote = judges.iter().all(|judge| judge.leaves_machine);
    judges.retain(|judge| judge.leaves_machine == are_remote);
    judges.sort_by(|a, b| a.model.cmp(&b.model));
    judges.dedup_by(|a, b| a.model == b.model);
    let has_it = cx.inspect(SLUG, |_, access| {
        Ok(access.competition.gold_set(TASK).is_some())
    })?;
    if judges.is_empty() || has_it {
        return Ok(());
    }
    let stage = |path: &str| -> Result<_> {
        let file = FILES.get_file(path).context("the demo lacks a file")?;
        Ok(cx.app.files.stage_from(path, file.contents())?)
    };
    let names = Vec::from_iter(
        judges
            .iter()
            .take(MAX_ANNOTATORS)
            .map(|it| it.name.as_str()),
    );
    let settings = format!(
        "aspects = ['summarisation/factual consistency', 'summarisation/fluency']\n\
         judges = {}",
        toml::Value::from(names)
    );
    let upload = GoldUpload {
        preset: Some("openlgauge".into()),
        more_settings: Some(settings),
        files: [(FileRole::Gold, stage("gauge-inputs.json")?)].into(),
        ..Default::default()
    };
    let version = loading::load(cx, SLUG, TASK, upload)?;
    if !are_remote {
        switching::apply(cx, &version, &Reasoned::default())?;
    }
    let round = Round {
        track: "summaries",
        ..PRACTICE
    };
    let track = TrackSettings {
        slug: round.track.into(),
        title: "Summaries".into(),
        summary:
            "Summarise short reports. Models score them with OpeNLGauge, and mark their errors."
                .into(),
        skip_overall: true,
        agreement: None,
    };
    structure::add_track(cx, SLUG, &track)?;
    let phase = PhaseSettings {
        task: TASK.into(),
        judge_budget: Some(100),
        runs_per_day: Some(DailyLimit::Runs(5)),
        ..views::show(cx, SLUG)?
            .phase(&METRICS.path())?
            .settings
            .clone()
    };
    structure::add_phase(cx, SLUG, round.track, &phase)?;
    released::attach(cx, &round.path(), stage("sample-summaries.json")?).map(drop)
}

/// A team's run files for a phase, in the order to upload them.
fn runs(cx: &Context, phase: &str, key: &str) -> Result<Vec<RunUpload>> {
    let folder = FILES
        .get_dir(Path::new("runs").join(phase))
        .context("the demo has no such runs")?;
    let mut files: Vec<_> = folder
        .files()
        .filter_map(|file| Some((file.path().file_name()?.to_str()?, file.contents())))
        .collect();
    files.retain(|(name, _)| name.split('.').next() == Some(key));
    files.sort();
    let upload = |(number, (name, contents))| {
        let file = cx.app.files.stage_from(name, contents)?;
        Ok(RunUpload {
            file,
            name: format!("Run {number}"),
            parts: false,
            request_key: None,
            replaces: None,
        })
    };
    (1..).zip(files).map(upload).collect()
}
