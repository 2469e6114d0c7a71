//! The folder of results, and their summary.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use indexmap::IndexMap;
use serde_json::{Map, json};
use sha2::{Digest, Sha256};

use crate::analysis::{figures, verdicts_page};
use crate::scoring::batch::Judged;
use crate::scoring::judging::OutputVerdicts;
use crate::scoring::{ExampleVerdicts, Verdicts, printable};

pub(super) const VERDICTS: &str = ".verdicts";
/// Holds the files that are about all the records, so that none can be taken for a record's.
pub(super) const SUMMARY: &str = "summary";

pub(super) fn write(folder: &Path, judged: &[Judged], signature: &str) -> Result<()> {
    let has_several = judged
        .iter()
        .any(|it| it.assessment.aspect != judged[0].assessment.aspect);
    let mut taken = HashSet::new();
    for one in judged {
        let parts = [Some(&one.key.id), one.key.system.as_ref()];
        let parts = parts
            .into_iter()
            .flatten()
            .chain(has_several.then_some(&one.assessment.aspect));
        let name = file_name(parts.collect(), &mut taken);
        write_file(
            &folder.join(name),
            serde_json::to_string_pretty(one)? + "\n",
        )?;
    }
    let records = || judged.chunk_by(|a, b| a.key == b.key);
    let scores = records().map(|aspects| {
        let scores = aspects
            .iter()
            .map(|it| (it.assessment.aspect.clone(), json!(it.assessment.score)));
        let mut record = json!(aspects[0].key);
        record["score"] = scores.collect::<Map<_, _>>().into();
        format!("{record}\n")
    });
    write_file(&folder.join(SUMMARY).join("scores.jsonl"), scores.collect())?;
    let examples = records().map(|aspects| ExampleVerdicts {
        id: aspects[0].key.to_string(),
        inputs: aspects[0].inputs.clone(),
        outputs: vec![OutputVerdicts {
            system: None,
            outputs: aspects[0].outputs.clone(),
            aspects: aspects.iter().map(|it| it.assessment.clone()).collect(),
        }],
        ..ExampleVerdicts::default()
    });
    let verdicts = Verdicts {
        examples: examples.collect(),
    };
    let title = judged.first().map_or("", |it| &it.dataset);
    write_file(
        &folder.join(SUMMARY).join("errors.html"),
        verdicts_page(title, signature, &verdicts)?,
    )
}

pub(super) fn write_file(path: &Path, text: String) -> Result<()> {
    (path.parent().map_or(Ok(()), fs::create_dir_all))
        .and_then(|()| fs::write(path, text))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// A name that had to be changed, or that a file system may take for another, gets a hash.
fn file_name(parts: Vec<&String>, taken: &mut HashSet<String>) -> String {
    const MAX_CHARACTERS: usize = 60;
    let safe = |part: &&String| -> String {
        let safe = |c: char| {
            if c.is_ascii_alphanumeric() || "-_".contains(c) {
                c
            } else {
                '_'
            }
        };
        part.chars().take(MAX_CHARACTERS).map(safe).collect()
    };
    let names: Vec<_> = parts.iter().map(safe).collect();
    let is_as_given = names
        .iter()
        .zip(&parts)
        .all(|(name, part)| *name == part.replace(' ', "_"));
    let name = names.join(".");
    if is_as_given && taken.insert(name.to_lowercase()) {
        return name + ".json";
    }
    let digest = Sha256::digest(json!(parts).to_string());
    format!("{name}~{}.json", hex::encode(&digest[..6]))
}

/// Each aspect's mean, and each system's.
pub(super) fn summary(judged: &[Judged]) -> String {
    let mut aspects = IndexMap::<_, BTreeMap<_, Vec<_>>>::new();
    for Judged {
        key, assessment, ..
    } in judged
    {
        let systems = aspects.entry(&assessment.aspect).or_default();
        systems
            .entry(key.system.as_deref())
            .or_default()
            .push(assessment.score);
    }
    let line = |name: &str, all: Vec<Option<f64>>| {
        let scores: Vec<_> = all.iter().flatten().collect();
        let mean = figures::score(scores.iter().copied().sum::<f64>() / scores.len() as f64, 2);
        let unresolved = all.len() - scores.len();
        format!(
            "{}  {mean}  (mean of {}, {unresolved} unresolved)\n",
            printable(name),
            scores.len()
        )
    };
    let mut text = String::new();
    for (aspect, systems) in aspects {
        text += &line(aspect, systems.values().flatten().copied().collect());
        for (system, scores) in systems {
            text.extend(system.map(|system| line(&format!("  {system}"), scores)));
        }
    }
    text
}
