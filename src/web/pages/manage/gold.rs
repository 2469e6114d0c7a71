//! Loading, reviewing and applying gold versions.

use std::collections::BTreeSet;

use anyhow::Context as _;
use askama::Template;

use super::{MANAGE, competition, done, organizers_only};
use crate::domain::labels::{MAX_ROWS, Selection};
use crate::domain::ranking::Standing;
use crate::scoring::judging::DEFAULT_JUDGE;
use crate::scoring::{FileRole, Preset, PresetFile, Preview, Rules};
use crate::service::competitions::views::CompetitionView;
use crate::service::gold::review::{
    self, GoldSetView, Remaining, Review, VersionState, VersionView,
};
use crate::service::gold::{VersionPath, extra_settings, loading, switching};
use crate::service::judging::{self, completing};
use crate::service::{Error, Reasoned, Result, gold};
use crate::web::http::{Reply, Request, Route};
use crate::web::view::Page;

pub fn routes() -> Vec<Route> {
    let (set, version) = (
        format!("{MANAGE}/gold/{{g}}"),
        format!("{MANAGE}/gold/{{g}}/{{number}}"),
    );
    vec![
        Route::get(&format!("{MANAGE}/gold"), list),
        Route::get(&set, loader),
        Route::form(&set, load, loader).with_files(FileRole::ALL.len() + 1, organizers_only),
        Route::form(&format!("{set}/delete"), delete_set, list),
        Route::get(&version, show),
        Route::form(&format!("{version}/apply"), apply, show),
        Route::form(&format!("{version}/discard"), discard, show),
        Route::form(&format!("{version}/judge"), judge, show),
        Route::get(&format!("{version}/progress"), progress),
        Route::get(&format!("{version}/files/{{role}}"), |r| {
            Reply::download(review::download(&r.cx, &r.version()?, r.param("role"))?)
        }),
    ]
}

#[derive(Template)]
#[template(path = "manage/gold.html")]
struct List {
    page: Page,
    c: CompetitionView,
    sets: Vec<GoldSetView>,
}

#[derive(Template)]
#[template(path = "manage/gold_load.html")]
struct Loader<'a> {
    page: Page,
    c: CompetitionView,
    set: &'a GoldSetView,
    active: Option<&'a VersionView>,
    /// Each kind of file, with the name of the one in use.
    files: Vec<(&'static PresetFile, Option<&'a str>)>,
    preset: &'static Preset,
    /// The kinds of task to choose from: none once the set has one.
    presets: &'static [Preset],
    rules: Vec<(String, String)>,
    chosen_rules: Rules,
    /// The site's, with where each runs.
    judges: Vec<(String, String)>,
    chosen_judge: &'a str,
    labels: String,
    /// The key that has a field for a list of words, and those words.
    list_key: Option<&'static str>,
    list: String,
    /// The preset's keys of `task.toml` that have no field of their own.
    extra_keys: Vec<String>,
    more_settings: String,
    /// The first rows of a gold that was refused, and its columns to choose from.
    preview: Option<&'a Preview>,
    columns: Vec<(String, String)>,
    /// The codes of the refused gold's errors that can be accepted.
    flaws: BTreeSet<&'a str>,
}

impl Loader<'_> {
    fn labels_hint(&self) -> &'static str {
        match self.preset.name {
            "classification" => {
                "Participants are shown these, and are warned of any other, which counts as wrong. Leave this empty to take any class."
            }
            _ => "Leave this empty for the task’s usual labels.",
        }
    }
}

const PROGRAM_EXAMPLE: &str = r#"[program]
command = "python3 score.py $input $output"
run_name = "prediction.json"
measures = [{ key = "f1" }, { key = "error", lower_is_better = true }]"#;

const ELSEWHERE_EXAMPLE: &str = r#"measures = ["fluency", "errors"]
lower_is_better = ["errors"]"#;

const SUBTASKS_EXAMPLE: &str = r#"rank_by = ["header.accuracy", "text.rouge1"]

[subtasks.header]
preset = "classification"
layout = { id = "id", label = "header" }

[subtasks.text]
preset = "generation"
layout = { id = "id", text = "text" }"#;

#[derive(Template)]
#[template(path = "manage/gold_review.html")]
struct ReviewPage {
    page: Page,
    c: CompetitionView,
    path: VersionPath,
    url: String,
    preset: &'static Preset,
    review: Review,
}

impl ReviewPage {
    /// The gold's labels with their numbers of items.
    fn labels(&self) -> Selection<&(String, u64)> {
        let labels = &self.review.summary.labels;
        Selection::new(labels, MAX_ROWS, |(_, count)| Some(*count))
    }
}

#[derive(Template)]
#[template(path = "manage/gold_progress.html")]
struct Progress {
    page: Page,
    c: CompetitionView,
    path: VersionPath,
    url: String,
    remaining: Remaining,
}

fn url(path: &VersionPath) -> String {
    format!(
        "/c/{}/manage/gold/{}/{}",
        path.competition, path.gold_set, path.number
    )
}

fn list(r: &mut Request) -> Result<Reply> {
    Reply::page(List {
        page: Page::new(r, "manage/gold"),
        c: competition(r)?,
        sets: review::list(&r.cx, r.competition())?,
    })
}

fn loader(r: &mut Request) -> Result<Reply> {
    let sets = review::list(&r.cx, r.competition())?;
    let set = sets
        .iter()
        .find(|set| set.slug == r.param("g"))
        .ok_or(Error::NotFound("gold set"))?;
    let (active, settings) = (set.active(), set.active().map(|version| &version.settings));
    // A refused form is drawn again for the preset that it was sent with.
    let wanted = [r.form.raw("preset"), r.query.raw("preset")];
    let mut names = settings.iter().map(|it| it.preset.as_str()).chain(wanted);
    let preset = (names.find_map(|name| Preset::named(name).ok()))
        .or(Preset::all().first())
        .context("no presets")?;
    let in_use = |role| {
        let mut files = active?.files.iter();
        let file = files.find(|file| file.role == role && !file.derived)?;
        Some(file.file.name.as_str())
    };
    let files = preset.files.iter().map(|file| (file, in_use(file.role)));
    let judges = judging::list(&r.cx, r.competition())?
        .into_iter()
        .map(|judge| {
            let place = if judge.leaves_machine {
                "hidden text leaves this machine"
            } else {
                "on this machine"
            };
            (
                judge.name.clone(),
                format!("{}: {}, {place}", judge.name, judge.model),
            )
        });
    let rules = [
        (Rules::Exact, "Exact: plain set arithmetic"),
        (
            Rules::Official,
            "Official: the original scorer, quirks included",
        ),
    ];
    let (problems, preview) = match &r.refusal {
        Some(Error::BadFiles {
            problems, preview, ..
        }) => (&problems[..], preview.as_deref()),
        _ => (&[][..], None),
    };
    let flaws = problems
        .iter()
        .filter(|it| it.can_be_accepted())
        .map(|it| it.code.as_str());
    Reply::page(Loader {
        preview,
        columns: preview.map(columns).unwrap_or_default(),
        flaws: flaws.chain(r.form.all("accept")).collect(),
        page: Page::new(r, "manage/gold"),
        c: competition(r)?,
        set,
        active,
        files: files.collect(),
        preset,
        presets: if active.is_some() { &[] } else { Preset::all() },
        rules: rules
            .map(|(rules, title)| (rules.to_string(), title.to_owned()))
            .into(),
        extra_keys: preset
            .settings()
            .into_iter()
            .filter(|key| extra_settings::is_extra(key))
            .filter(|key| extra_settings::list_key(preset.name) != Some(key))
            .collect(),
        list_key: extra_settings::list_key(preset.name),
        list: settings.and_then(extra_settings::list).unwrap_or_default(),
        more_settings: settings.map(extra_settings::text).unwrap_or_default(),
        judges: judges.collect(),
        chosen_judge: settings
            .and_then(|it| it.option("judge")?.as_str())
            .unwrap_or(DEFAULT_JUDGE),
        chosen_rules: settings.map(|settings| settings.rules).unwrap_or_default(),
        labels: settings
            .and_then(|settings| settings.labels.as_ref())
            .map(|labels| labels.join("\n"))
            .unwrap_or_default(),
    })
}

/// Each column's value in the form, and its title. A name goes after `=`, and a position stands alone.
fn columns(preview: &Preview) -> Vec<(String, String)> {
    let column = |at: usize| match preview.names.get(at).filter(|name| !name.is_empty()) {
        Some(name) => (format!("={name}"), name.clone()),
        None => ((at + 1).to_string(), format!("Column {}", at + 1)),
    };
    let unchosen = (String::new(), "Its usual name, or none".to_owned());
    [unchosen]
        .into_iter()
        .chain((0..preview.rows.first().map_or(0, Vec::len)).map(column))
        .collect()
}

fn column_field(role: &str) -> String {
    format!("column.{role}")
}

fn role_title(role: &str) -> &str {
    match role {
        "id" => "The document’s id",
        "label" => "The label",
        "start" => "The start offset",
        "end" => "The end offset",
        "spans" => "Or both offsets, as in 14-32",
        "text" => "The text",
        "code" => "The code",
        "rank" => "The rank",
        "score" => "The score",
        "grade" => "The grade of relevance",
        "arg1" => "The first argument",
        "arg2" => "The second argument",
        "tokens" => "The tokens",
        "tags" => "The tags",
        "answer" => "The answer",
        "input" => "The input",
        "system" => "The system",
        other => other,
    }
}

fn load(r: &mut Request) -> Result<Reply> {
    let upload = r.gold_upload()?;
    let path = loading::load(&r.cx, r.competition(), r.param("g"), upload)?;
    Ok(Reply::redirect(format!("{}/progress", url(&path))))
}

/// A page of its own, since every look at the review is an entry in the audit log.
fn progress(r: &mut Request) -> Result<Reply> {
    let path = r.version()?;
    match review::remaining(&r.cx, &path)? {
        Remaining { runs: 0, job: None } => Ok(Reply::redirect(url(&path))),
        remaining => Reply::page(Progress {
            page: Page::new(r, "manage/gold"),
            c: competition(r)?,
            url: url(&path),
            path,
            remaining,
        }),
    }
}

fn show(r: &mut Request) -> Result<Reply> {
    let path = r.version()?;
    let review = review::review(&r.cx, &path)?;
    Reply::page(ReviewPage {
        page: Page::new(r, "manage/gold"),
        c: competition(r)?,
        url: url(&path),
        path,
        preset: Preset::named(&review.version.settings.preset).context("the preset is gone")?,
        review,
    })
}

fn apply(r: &mut Request) -> Result<Reply> {
    let path = r.version()?;
    switching::apply(
        &r.cx,
        &path,
        &Reasoned {
            reason: r.form.text("reason"),
        },
    )?;
    match review::remaining(&r.cx, &path)?.runs {
        0 => done(r, "", &format!("{path} is in use.")),
        _ => Reply::done(
            format!("{}/progress", url(&path)),
            "The boards will switch once every run is rescored.",
        ),
    }
}

fn judge(r: &mut Request) -> Result<Reply> {
    let path = r.version()?;
    completing::start(&r.cx, &path)?;
    Ok(Reply::redirect(format!("{}/progress", url(&path))))
}

fn delete_set(r: &mut Request) -> Result<Reply> {
    gold::delete_set(&r.cx, r.competition(), r.param("g"))?;
    done(r, "/gold", "The gold set is removed.")
}

fn discard(r: &mut Request) -> Result<Reply> {
    switching::discard(&r.cx, &r.version()?)?;
    done(r, "/gold", "The version is discarded.")
}
