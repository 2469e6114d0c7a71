//! Rewrites a Codabench or CodaLab bundle as a competition folder, and lists what it leaves behind.

mod bundle;
mod folders;
mod tasks;

use std::collections::HashSet;
use std::path::Path;

use serde_json::Value;

pub use self::bundle::FILE_NAME;
use self::bundle::{Bundle, Phase, is_yes, text};
use self::folders::Folders;
use super::competition_file::{CompetitionFile, PhaseEntry, TrackEntry};
use crate::domain::check::{slug_from, title_from};
use crate::domain::competition::{
    Admission, CompetitionSettings, MAX_MARKDOWN_CHARS, TrackSettings,
};
use crate::domain::disclosure::Disclosure;
use crate::domain::fields::{FieldDefinition, FieldKind, Subject};
use crate::domain::phase::{PhaseKind, PhaseSettings};
use crate::domain::quota::DailyLimit;
use crate::domain::ranking::Counted;
use crate::scoring::decode_file;
use crate::service::{Context, Result};

/// Writes the task folders and the released files into `to`. The notes are for its organizers.
pub fn convert(cx: &Context, from: &Path, to: &Path) -> Result<(CompetitionFile, Vec<String>)> {
    let bundle = Bundle::parse(&decode_file(&from.join(FILE_NAME))?)?;
    let mut folders = Folders::new(cx, from, to)?;
    if !bundle.unused.is_empty() {
        let keys = Vec::from_iter(bundle.unused.iter().cloned()).join(", ");
        folders.note(format!(
            "These settings have no counterpart, and are left out: {keys}."
        ));
    }
    let tasks = tasks::write_all(&bundle, &mut folders)?;
    let mut tracks: Vec<TrackEntry> = Vec::new();
    let mut slugs = HashSet::new();
    for (place, phase) in bundle.phases.iter().enumerate() {
        let slug = new_slug(&phase.name, "phase", &mut slugs);
        let files = phase
            .files
            .iter()
            .filter_map(|named| folders.release(named, &slug).transpose());
        let files = files.collect::<Result<Vec<_>>>()?;
        for (track, &task) in phase.tasks.iter().enumerate() {
            if track == tracks.len() {
                tracks.push(new_track(&bundle, track, task));
            }
            let settings = PhaseSettings {
                slug: slug.clone(),
                task: tasks[task].clone(),
                ..phase_settings(&bundle, phase, place)
            };
            tracks[track].phases.push(PhaseEntry {
                settings,
                files: files.clone(),
            });
        }
    }
    if let Some(rule) = bundle
        .submission_rule
        .as_ref()
        .filter(|it| it.contains("Multiple"))
    {
        folders.note(format!(
            "A board has one line for each team, so {rule} is not kept."
        ));
    }
    if bundle
        .phases
        .iter()
        .any(|it| !it.hides_scores && it.runs.or(it.runs_per_day).is_none())
    {
        folders.note("A phase that shows scores and sets no quota takes 5 runs a day.");
    }
    let file = CompetitionFile {
        settings: competition_settings(&bundle, &mut folders)?,
        split_seeds: Default::default(),
        unloaded_tasks: Vec::new(),
        extras: Default::default(),
        tracks,
    };
    Ok((file, folders.notes))
}

fn line(text: &str, most: usize) -> String {
    let line = Vec::from_iter(text.split_whitespace()).join(" ");
    line.chars().take(most).collect()
}

fn new_slug(name: &str, otherwise: &str, taken: &mut HashSet<String>) -> String {
    let wanted = Some(slug_from(&line(name, 50))).filter(|it| !it.is_empty());
    let wanted = wanted.unwrap_or(otherwise.to_owned());
    let numbered = (2..).map(|number| format!("{wanted}-{number}"));
    let mut free = [wanted.clone()]
        .into_iter()
        .chain(numbered)
        .filter(|it| !taken.contains(it));
    let slug = free.next().unwrap_or_default();
    taken.insert(slug.clone());
    slug
}

/// A phase with several tasks is a phase of several tracks.
fn new_track(bundle: &Bundle, place: usize, task: usize) -> TrackEntry {
    let (slug, title) = match bundle.phases.iter().all(|it| it.tasks.len() < 2) {
        true => ("main".to_owned(), "Main".to_owned()),
        false => (
            format!("task-{}", place + 1),
            line(&bundle.tasks[task].name, 120),
        ),
    };
    TrackEntry {
        settings: TrackSettings {
            slug,
            title,
            ..TrackSettings::default()
        },
        phases: Vec::new(),
    }
}

fn phase_settings(bundle: &Bundle, phase: &Phase, place: usize) -> PhaseSettings {
    let is_afterwards = |phase: &Phase| phase.name.to_lowercase().starts_with("post");
    let usual = PhaseSettings::default();
    let decimals = bundle
        .columns
        .iter()
        .find(|it| !it.is_hidden)
        .and_then(|it| it.decimals);
    PhaseSettings {
        title: line(&phase.name, 120),
        kind: match bundle.phases.iter().rposition(|it| !is_afterwards(it)) {
            _ if is_afterwards(phase) => PhaseKind::PostEvaluation,
            last if last == Some(place) || phase.hides_scores => PhaseKind::Test,
            _ => PhaseKind::Practice,
        },
        opens: phase.start,
        closes: phase.end,
        disclosure: if phase.hides_scores {
            Disclosure::Blind
        } else {
            Disclosure::Total
        },
        runs: phase.runs,
        runs_per_day: phase.runs_per_day.map(DailyLimit::Runs),
        decimals: decimals.map_or(usual.decimals, |it| it.min(6) as u8),
        counted_run: match bundle.submission_rule.as_deref() {
            Some("Force_Best") => Counted::Best,
            Some("Force_Last" | "Force_Latest_Multiple") => Counted::Last,
            _ => Counted::Primary,
        },
        ..usual
    }
}

fn competition_settings(bundle: &Bundle, folders: &mut Folders) -> Result<CompetitionSettings> {
    let (mut overview, mut rules, mut data) = (String::new(), String::new(), String::new());
    for (title, file) in &bundle.pages {
        let is_about = |words: &[&str]| words.iter().any(|it| title.to_lowercase().contains(it));
        let page = match () {
            () if is_about(&["data"]) => &mut data,
            () if is_about(&["rule", "evaluat", "terms", "submi"]) => &mut rules,
            () => &mut overview,
        };
        *page += &format!(
            "## {}\n\n{}\n\n",
            title_from(&line(title, 120)),
            folders.page(file)?
        );
    }
    for phase in bundle.phases.iter().filter(|it| !it.description.is_empty()) {
        overview += &format!("## {}\n\n{}\n\n", line(&phase.name, 120), phase.description);
    }
    let terms = bundle
        .terms
        .as_ref()
        .map(|file| folders.page(file))
        .transpose()?;
    let [overview, rules, data, terms] = [
        ("overview", overview),
        ("rules", rules),
        ("data", data),
        ("terms", terms.unwrap_or_default()),
    ]
    .map(|(name, text)| {
        if text.chars().count() > MAX_MARKDOWN_CHARS {
            folders.note(format!(
                "The {name} page is cut off after {MAX_MARKDOWN_CHARS} characters."
            ));
        }
        text.trim().chars().take(MAX_MARKDOWN_CHARS).collect()
    });
    let mut keys = HashSet::new();
    Ok(CompetitionSettings {
        slug: new_slug(&bundle.title, "competition", &mut HashSet::new()),
        title: line(&bundle.title, 120),
        summary: line(&bundle.description, 300),
        registration: if bundle.needs_approval {
            Admission::Approval
        } else {
            Admission::Open
        },
        fields: bundle
            .fact_sheet
            .iter()
            .map(|it| question(it, &mut keys))
            .collect(),
        overview,
        rules,
        data,
        terms,
        ..CompetitionSettings::default()
    })
}

fn question(fact: &Value, keys: &mut HashSet<String>) -> FieldDefinition {
    let key = text(&fact["key"]).unwrap_or_default();
    let options = fact["selection"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(text);
    let options = Vec::from_iter(options.map(|it| line(&it, 120)));
    let kind = match fact["type"].as_str() {
        Some("checkbox") => FieldKind::YesNo,
        Some("select") if !options.is_empty() => FieldKind::OneOf,
        _ => FieldKind::Text,
    };
    FieldDefinition {
        key: new_slug(&key, "question", keys),
        label: line(&text(&fact["title"]).unwrap_or(key), 200),
        on: Subject::Run,
        required: is_yes(&fact["is_required"]),
        options: if kind == FieldKind::OneOf {
            options
        } else {
            Vec::new()
        },
        kind,
        ..FieldDefinition::default()
    }
}
