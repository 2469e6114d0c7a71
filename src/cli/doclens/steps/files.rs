//! Names, reads and writes the original's data, result and prompt files.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use indexmap::IndexMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::ser::PrettyFormatter;

use super::{Done, Steps};
use crate::scoring::kinds::doclens::data::parts_of;
use crate::scoring::kinds::doclens::prompt_file::PromptFile;
use crate::scoring::kinds::doclens::records::{DATA, Record, is_of, read_records};
use crate::scoring::kinds::doclens::text::sections::SECTIONS;
use crate::scoring::problems::wording::{counted, listed, quoted};
use crate::scoring::{ReadOptions, Source, TaskError, read_text};

pub(super) const WITH_REFERENCE_CLAIMS: &str = ".claim_min1max30.json";
pub(super) const WITH_OUTPUT_CLAIMS: &str = ".output_claim_min1max30.json";
/// In a file's name, it stands for the name of each section.
const PER_SECTION: &str = "persection";

pub(super) type Records = IndexMap<String, Record>;

/// The original's three types of judge, whose score files have different endings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EvalModel {
    Gpt,
    Mistral,
    True,
}

impl EvalModel {
    pub(super) fn ending(self) -> &'static str {
        match self {
            Self::Gpt => "",
            Self::Mistral => ".Mistral",
            Self::True => ".TRUE",
        }
    }
}

/// `path` with `ending` in place of its `.json`, or of the ending that extracting claims gave it.
pub(super) fn derived(path: &Path, ending: &str) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let endings = [WITH_REFERENCE_CLAIMS, WITH_OUTPUT_CLAIMS, ".json"];
    let stem = endings.iter().find_map(|ending| name.strip_suffix(ending));
    path.with_file_name(stem.unwrap_or(&name).to_owned() + ending)
}

pub(super) fn read(path: &Path) -> anyhow::Result<Records> {
    let stems = [
        "reference",
        "output",
        "subclaims_reference",
        "subclaims_output",
    ];
    let is_read = |key: &str| key == "input" || stems.iter().any(|stem| is_of(stem, key));
    let (mut records, mut repeated) = (Records::new(), None);
    let source = Source::new(path);
    let log = read_records(
        &source,
        DATA,
        &ReadOptions::default(),
        is_read,
        |record, _, _| match records.get(&record.id) {
            Some(earlier) if *earlier != record => repeated = Some(record.id),
            _ => drop(records.insert(record.id.clone(), record)),
        },
    );
    let log = log.with_context(|| format!("cannot read {}", path.display()))?;
    TaskError::check(log.into_problems())
        .with_context(|| format!("{} cannot be used", path.display()))?;
    if let Some(id) = repeated {
        bail!(
            "{} has two records with the example_id {}: keep one",
            path.display(),
            quoted(&id)
        );
    }
    Ok(records)
}

pub(super) fn read_if_there(path: &Path) -> anyhow::Result<Records> {
    match path.exists() {
        true => read(path),
        false => Ok(Records::new()),
    }
}

pub(super) fn read_json<T: DeserializeOwned>(path: &Path, what: &str) -> anyhow::Result<T> {
    serde_json::from_str(&read_text(path)?)
        .with_context(|| format!("{} is not {what}", path.display()))
}

pub(super) fn read_prompt(path: &Path) -> anyhow::Result<PromptFile> {
    read_json(
        path,
        "a prompt file, which is a JSON array of {role, content}",
    )
}

/// As Python writes it with an indent of 4.
pub(super) fn indented(value: &impl Serialize) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let formatter = PrettyFormatter::with_indent(b"    ");
    value.serialize(&mut serde_json::Serializer::with_formatter(
        &mut bytes, formatter,
    ))?;
    bytes.push(b'\n');
    Ok(bytes)
}

impl Done {
    /// Replaces the file in one move, so that an interruption loses nothing.
    pub(super) fn write(&mut self, path: PathBuf, value: &impl Serialize) -> anyhow::Result<()> {
        let (bytes, draft) = (indented(value)?, path.with_added_extension("part"));
        fs::File::create(&draft)
            .and_then(|mut file| file.write_all(&bytes).and_then(|()| file.sync_all()))
            .and_then(|()| fs::rename(&draft, &path))
            .with_context(|| format!("cannot write {}", path.display()))?;
        self.written.push(path);
        Ok(())
    }

    pub(super) fn write_records(&mut self, path: PathBuf, records: &Records) -> anyhow::Result<()> {
        let fields: Vec<_> = records.values().map(|record| &record.fields).collect();
        self.write(path, &fields)
    }

    pub(super) fn warn(
        &mut self,
        count: usize,
        noun: &str,
        sentence: impl FnOnce(String) -> String,
    ) {
        if count > 0 {
            let warning = sentence(counted(count as u64, noun));
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }
}

impl Steps<'_> {
    /// Adds the sections of each reference and output to a file, in place.
    pub fn divide(&self, path: &Path) -> anyhow::Result<Done> {
        let mut records = read_results(path)?;
        records
            .values_mut()
            .for_each(|record| self.add_sections(record));
        let mut done = Done::default();
        done.write_records(path.to_owned(), &records)?;
        Ok(done)
    }

    pub(super) fn data(&self) -> anyhow::Result<Option<Records>> {
        let mut data = self.data_file.map(read).transpose()?;
        let records = data.iter_mut().flat_map(Records::values_mut);
        records.for_each(|record| self.add_sections(record));
        Ok(data)
    }

    /// The records of a result file, with their sections and with what the data file has for them.
    pub(super) fn results(&self, path: &Path, done: &mut Done) -> anyhow::Result<Records> {
        let mut results = read_results(path)?;
        if let Some(data) = self.data()? {
            let unknown: Vec<_> = results
                .keys()
                .filter(|id| !data.contains_key(*id))
                .collect();
            ensure!(
                unknown.is_empty(),
                "the data file lacks these examples of {}: {}",
                path.display(),
                listed(&unknown)
            );
            let is_exact = self.method.is_exact();
            done.warn(
                data.len() - results.len(),
                "example",
                |examples| match is_exact {
                    true => {
                        format!("The result file leaves out {examples}, which count against it.")
                    }
                    false => format!(
                        "The result file leaves out {examples}, which official rules do not score."
                    ),
                },
            );
            for (id, example) in data {
                if is_exact || results.contains_key(&id) {
                    let result = results
                        .entry(id)
                        .or_insert_with(|| without_output(&example));
                    let is_given = |key: &str| key == "input" || key.contains("reference");
                    if example.fields.contains_key("reference") {
                        result.fields.retain(|key, _| !key.contains("reference"));
                    }
                    let given = example.fields.into_iter().filter(|(key, _)| is_given(key));
                    result.fields.extend(given);
                }
            }
        }
        results
            .values_mut()
            .for_each(|record| self.add_sections(record));
        Ok(results)
    }

    fn add_sections(&self, record: &mut Record) {
        for stem in ["reference", "output"] {
            let texts = parts_of(record, stem, self.method).unwrap_or_default();
            for (part, text) in self.method.parts().iter().zip(texts) {
                record.set(&self.method.field(stem, part), text);
            }
        }
    }

    /// The prompt for one part, which may have a file of its own.
    pub(super) fn prompt(&self, part: &str) -> anyhow::Result<Option<PromptFile>> {
        let own = |path: &Path| {
            let own = for_section(path, part)
                .filter(|own| self.method.sections && (own.exists() || !path.exists()));
            read_prompt(own.as_deref().unwrap_or(path))
        };
        self.prompt_file.map(own).transpose()
    }
}

fn without_output(example: &Record) -> Record {
    let mut record = example.clone();
    record.fields.retain(|key, _| !key.contains("output"));
    record.set("output", "");
    record
}

fn for_section(path: &Path, section: &str) -> Option<PathBuf> {
    let name = path.file_name()?.to_str()?;
    let own = name
        .contains(PER_SECTION)
        .then(|| name.replace(PER_SECTION, section));
    own.map(|name| path.with_file_name(name))
}

/// Outputs that were generated a section at a time are joined by id, from four files.
fn read_results(path: &Path) -> anyhow::Result<Records> {
    let files = SECTIONS.iter().map(|section| for_section(path, section));
    let files = files.collect::<Option<Vec<_>>>();
    let Some(files) = files.filter(|files| files[0].exists() || !path.exists()) else {
        return read(path);
    };
    let mut joined = Records::new();
    for (section, file) in SECTIONS.iter().zip(files) {
        for (id, record) in read(&file)? {
            let text = record.text("output").unwrap_or_default();
            let whole = joined.entry(id).or_insert_with(|| without_output(&record));
            let so_far = whole.text("output").unwrap_or_default();
            whole.set("output", format!("{so_far}{text}\n"));
            whole.set(&format!("output_{section}"), text);
        }
    }
    Ok(joined)
}
