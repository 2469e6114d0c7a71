//! `competition.toml`, read and written through the same settings types as the API's JSON.

use std::collections::BTreeMap;

use anyhow::Context as _;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::domain::check::{FieldError, title_from};
use crate::domain::competition::{CompetitionSettings, TrackSettings};
use crate::domain::phase::PhaseSettings;
use crate::service::competitions::announcements::NewAnnouncement;
use crate::service::competitions::enquiries::PublishedAnswer;
use crate::service::{Error, Result};

pub const FILE_NAME: &str = "competition.toml";

#[derive(Debug, PartialEq)]
pub struct CompetitionFile {
    pub settings: CompetitionSettings,
    /// By task folder. They keep the public/private split the same after an export.
    pub split_seeds: BTreeMap<String, String>,
    /// The tasks that phases name, and that have no folder yet.
    pub unloaded_tasks: Vec<String>,
    pub tracks: Vec<TrackEntry>,
    pub extras: Extras,
}

/// What a competition's pages show besides its settings.
#[derive(Debug, Default, PartialEq)]
pub struct Extras {
    /// Paths. The settings' `logo` is one too, and need not be listed.
    pub images: Vec<String>,
    /// These two are newest first.
    pub announcements: Vec<NewAnnouncement>,
    pub answers: Vec<PublishedAnswer>,
}

#[derive(Debug, PartialEq)]
pub struct TrackEntry {
    pub settings: TrackSettings,
    pub phases: Vec<PhaseEntry>,
}

#[derive(Debug, PartialEq)]
pub struct PhaseEntry {
    /// Its `task` is a folder's path.
    pub settings: PhaseSettings,
    /// Paths of further files to release.
    pub files: Vec<String>,
}

/// Reads settings from JSON, naming the field that is wrong.
pub fn read_settings<T: DeserializeOwned>(value: Value) -> Result<T> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let field = error.path().to_string();
        Error::invalid(
            if field == "." { "body" } else { &field },
            error.inner().to_string(),
        )
    })
}

/// Says where in the file an error's fields are.
pub fn within<T>(place: &str, outcome: Result<T>) -> Result<T> {
    outcome.map_err(|error| match error {
        Error::Invalid(errors) => {
            let placed = |error: FieldError| FieldError {
                field: format!("{place}, {}", error.field),
                ..error
            };
            Error::Invalid(errors.into_iter().map(placed).collect())
        }
        other => other,
    })
}

pub fn place_of(track: usize, phase: Option<usize>) -> String {
    let phase = phase
        .map(|phase| format!(", phase {}", phase + 1))
        .unwrap_or_default();
    format!("{FILE_NAME}, track {}{phase}", track + 1)
}

impl CompetitionFile {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let text = crate::scoring::decode(bytes)?;
        let table =
            toml::from_str(&text).map_err(|error| Error::invalid(FILE_NAME, error.to_string()))?;
        let mut top = to_json(toml::Value::Table(table));
        let tracks: Vec<Value> = within(FILE_NAME, take(&mut top, "tracks"))?;
        let split_seeds = within(FILE_NAME, take(&mut top, "split_seeds"))?;
        let unloaded_tasks = within(FILE_NAME, take(&mut top, "unloaded_tasks"))?;
        let extras = Extras {
            images: within(FILE_NAME, take(&mut top, "images"))?,
            announcements: within(FILE_NAME, take(&mut top, "announcements"))?,
            answers: within(FILE_NAME, take(&mut top, "answers"))?,
        };
        let tracks = tracks
            .into_iter()
            .enumerate()
            .map(|(position, track)| read_track(position, track));
        Ok(Self {
            settings: within(FILE_NAME, read_titled(top))?,
            split_seeds,
            unloaded_tasks,
            extras,
            tracks: tracks.collect::<Result<_>>()?,
        })
    }

    pub fn write(&self) -> anyhow::Result<String> {
        let mut tracks = Vec::new();
        for track in &self.tracks {
            let phases = track
                .phases
                .iter()
                .map(|phase| with(&phase.settings, [("files", phase.files.clone().into())]));
            tracks.push(with(
                &track.settings,
                [("phases", phases.collect::<anyhow::Result<_>>()?)],
            )?);
        }
        let seeds = serde_json::to_value(&self.split_seeds)?;
        let top = with(
            &self.settings,
            [
                ("unloaded_tasks", self.unloaded_tasks.clone().into()),
                ("split_seeds", seeds),
                ("images", self.extras.images.clone().into()),
                ("tracks", tracks.into()),
                (
                    "announcements",
                    serde_json::to_value(&self.extras.announcements)?,
                ),
                ("answers", serde_json::to_value(&self.extras.answers)?),
            ],
        )?;
        Ok(toml::to_string_pretty(
            &to_toml("", top).context("empty settings")?,
        )?)
    }
}

fn read_track(position: usize, mut track: Value) -> Result<TrackEntry> {
    let place = place_of(position, None);
    let phases: Vec<Value> = within(&place, take(&mut track, "phases"))?;
    let phases = phases.into_iter().enumerate().map(|(index, mut phase)| {
        let entry = take(&mut phase, "files").and_then(|files| {
            Ok(PhaseEntry {
                files,
                settings: read_titled(phase)?,
            })
        });
        within(&place_of(position, Some(index)), entry)
    });
    Ok(TrackEntry {
        settings: within(&place, read_titled(track))?,
        phases: phases.collect::<Result<_>>()?,
    })
}

/// A table without a title gets one from its slug.
fn read_titled<T: DeserializeOwned>(mut table: Value) -> Result<T> {
    let title = table.get("slug").and_then(Value::as_str).map(title_from);
    if let (Some(title), Some(table)) = (title, table.as_object_mut()) {
        table.entry("title").or_insert(title.into());
    }
    read_settings(table)
}

fn take<T: DeserializeOwned + Default>(table: &mut Value, key: &str) -> Result<T> {
    let Some(value) = table
        .as_object_mut()
        .and_then(|table| table.shift_remove(key))
    else {
        return Ok(T::default());
    };
    serde_json::from_value(value).map_err(|error| Error::invalid(key, error.to_string()))
}

fn with<const N: usize>(
    settings: &impl Serialize,
    more: [(&str, Value); N],
) -> anyhow::Result<Value> {
    let mut table: Map<String, Value> = serde_json::from_value(serde_json::to_value(settings)?)?;
    table.extend(more.map(|(key, value)| (key.to_owned(), value)));
    Ok(table.into())
}

fn to_json(value: toml::Value) -> Value {
    match value {
        toml::Value::String(text) => text.into(),
        toml::Value::Integer(number) => number.into(),
        toml::Value::Float(number) => number.into(),
        toml::Value::Boolean(flag) => flag.into(),
        toml::Value::Datetime(time) => time.to_string().into(),
        toml::Value::Array(items) => items.into_iter().map(to_json).collect(),
        toml::Value::Table(table) => table
            .into_iter()
            .map(|(key, value)| (key, to_json(value)))
            .collect(),
    }
}

/// Leaves out what is absent or empty, which reads back as the same.
fn to_toml(key: &str, value: Value) -> Option<toml::Value> {
    Some(match value {
        Value::Null => return None,
        Value::Bool(flag) => flag.into(),
        Value::Number(number) if number.is_f64() => number.as_f64()?.into(),
        Value::Number(number) => number.as_i64()?.into(),
        Value::String(text) if text.is_empty() => return None,
        Value::String(text) => match text.parse() {
            Ok(time) if matches!(key, "opens" | "closes" | "publish_at") => {
                toml::Value::Datetime(time)
            }
            _ => text.into(),
        },
        Value::Array(items) if items.is_empty() => return None,
        Value::Array(items) => toml::Value::Array(
            items
                .into_iter()
                .filter_map(|item| to_toml(key, item))
                .collect(),
        ),
        Value::Object(table) => toml::Value::Table(
            table
                .into_iter()
                .filter_map(|(key, value)| Some((key.clone(), to_toml(&key, value)?)))
                .collect(),
        ),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "slug = \"x\"\ntitle = \"Équipe\"\n[[tracks]]\nslug = \"main\"\n[[tracks.phases]]\nslug = \"test\"\n\
                        task = \"test\"\ncloses = 2030-01-01T01:00:00+01:00\ndisclosure = \"total\"\nruns = 5\n";

    #[test]
    fn a_file_reads_the_same_after_writing_and_however_it_was_saved() {
        let file = CompetitionFile::parse(FILE.as_bytes()).unwrap();
        let phase = &file.tracks[0].phases[0].settings;
        assert_eq!((phase.title.as_str(), phase.runs), ("Test", Some(5)));
        assert_eq!(phase.closes.unwrap().to_string(), "2030-01-01T00:00:00Z");

        let utf16: Vec<u8> = format!("\u{feff}{FILE}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        let windows = encoding_rs::WINDOWS_1252
            .encode(&FILE.replace('\n', "\r\n"))
            .0
            .into_owned();
        for saved in [
            file.write().unwrap().into_bytes(),
            format!("\u{feff}{FILE}").into_bytes(),
            utf16,
            windows,
        ] {
            assert_eq!(CompetitionFile::parse(&saved).unwrap(), file);
        }
    }

    #[test]
    fn a_mistake_is_named_with_its_place() {
        let error = |from: &str, to: &str| {
            CompetitionFile::parse(FILE.replace(from, to).as_bytes())
                .unwrap_err()
                .to_string()
        };
        assert!(
            error("disclosure", "disclosur")
                .starts_with("competition.toml, track 1, phase 1, disclosur: unknown field")
        );
        assert!(
            error("+01:00", "")
                .contains("phase 1, closes: \"2030-01-01T01:00:00\" is not a time with an offset")
        );
        assert!(error("runs = 5", "runs = -5").contains("phase 1, runs: invalid value"));
        assert!(error("runs = 5", "runs =").contains("line 10"));
    }
}
