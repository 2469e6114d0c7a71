//! Recomputing a results bundle offline.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use super::bundle::{
    FORMAT, MANIFEST, Manifest, RECEIPTS, RESULTS, Receipt, SALT, SEAL, SHARED_VERDICTS, TASK,
    VERDICTS, WITHHELD, is_withheld,
};
use crate::domain::commitment::commitment;
use crate::domain::disclosure::{Scores, Visibility};
use crate::domain::ids::SubmissionId;
use crate::domain::results::{Results, ScoredRun};
use crate::scoring::{
    JudgeError, Judging, Limits, ReadOptions, Recording, Sandbox, Scoring, Source, Task, TaskSpec,
};
use crate::service::transfer::archive;

#[derive(Debug, Default, Serialize)]
pub struct Verification {
    /// Which results the bundle says it holds.
    pub title: String,
    pub seal: String,
    /// Recomputed from the salt and the hidden files.
    pub commitment: String,
    pub signature: String,
    pub runs_rescored: usize,
    /// The runs that the bundle was released without. Their sealed scores are taken as they stand.
    pub not_rescored: Vec<String>,
    /// Why no run's scores were recomputed. The sealed ones are then taken as they stand.
    pub not_recomputed: Option<&'static str>,
    /// The results' own signature, if an earlier version of the scorer made them.
    pub earlier_signature: Option<String>,
    /// What this version then reads or scores differently. That is no sign of tampering.
    pub not_reproduced: Vec<String>,
    /// Everything that does not hold. The bundle is sound if there is nothing.
    pub findings: Vec<String>,
}

/// Gives the sandbox for a task's program, if that is to be run.
pub type Confinement<'a> = &'a dyn Fn(&TaskSpec) -> Result<Option<Arc<dyn Sandbox>>>;

/// Verifies a bundle's zip, or a folder it was unpacked into. `published_seal` is the seal from the
/// results page: without it, a forger who redid every hash could only be caught by a wrong score.
pub fn verify(
    bundle: &Path,
    published_seal: Option<&str>,
    limits: &Limits,
    sandbox: Confinement,
) -> Result<Verification> {
    let scratch = tempfile::tempdir()?;
    let mut check = Check {
        files: BTreeMap::new(),
        withheld: Vec::new(),
        verdicts: Recording::default(),
        found: Verification::default(),
    };
    if !bundle.is_dir() {
        check.found.findings = archive::unpack(bundle, scratch.path(), limits)?;
    }
    let outer = if bundle.is_dir() {
        bundle
    } else {
        scratch.path()
    };
    let root = archive::folder_holding(outer, MANIFEST)?
        .context("this is not a results bundle: it has no manifest.json")?;
    hash_files(&root, "", &mut check.files)?;

    check.found.seal = check.sha256(MANIFEST).unwrap_or_default().to_owned();
    check.seal(published_seal);
    let Some(manifest) = check.document::<Manifest>(MANIFEST) else {
        return Ok(check.found);
    };
    if manifest.format > FORMAT {
        bail!(
            "this bundle has format {}, which needs a newer Goldboard",
            manifest.format
        );
    }
    check.found.title = format!(
        "{}/{}/{}, edition {}",
        manifest.competition, manifest.track, manifest.phase, manifest.edition
    );
    if check.files.contains_key(WITHHELD) {
        check.withheld = check.document(WITHHELD).unwrap_or_default();
    }
    check.files_against(&manifest);
    let results = check.document::<Results>(RESULTS);
    let task = check.task(
        &root,
        &manifest,
        results.as_ref().map(|it| &*it.signature),
        limits,
    );
    let task = task.map(|(task, spec)| {
        let sandbox = spec.settings.runs_program().then(|| sandbox(&spec)).transpose()?;
        check.found.not_recomputed = match sandbox {
            _ if spec.settings.is_scored_elsewhere() => Some("the organizers gave these scores themselves"),
            Some(None) => Some("the organizers' own program gave these scores. Give --run-programs to run it, in a sandbox"),
            _ => None,
        };
        anyhow::Ok(task.confined_by(sandbox.flatten()))
    });
    let task = task.transpose()?;
    if let (Some(receipts), Some(results)) = (check.document(RECEIPTS), results)
        && (task.is_some() || check.found.earlier_signature.is_some())
    {
        check.results(task.as_ref(), receipts, results, limits)?;
    }
    Ok(check.found)
}

struct Check {
    /// What is really there, by path in the bundle. Paths that its documents name are only looked up here.
    files: BTreeMap<String, (PathBuf, String)>,
    withheld: Vec<SubmissionId>,
    verdicts: Recording,
    found: Verification,
}

impl Check {
    fn report(&mut self, finding: String) {
        self.found.findings.push(finding);
    }

    /// For a difference that a correction of the scorer can explain.
    fn differs(&mut self, difference: String) {
        match self.found.earlier_signature {
            Some(_) => self.found.not_reproduced.push(difference),
            None => self.report(difference),
        }
    }

    fn sha256(&self, name: &str) -> Option<&str> {
        self.files.get(name).map(|(_, sha256)| sha256.as_str())
    }

    fn line(&self, name: &str) -> String {
        let text = self
            .files
            .get(name)
            .and_then(|(path, _)| fs::read_to_string(path).ok());
        text.unwrap_or_default().trim().to_owned()
    }

    fn document<T: DeserializeOwned>(&mut self, name: &str) -> Option<T> {
        let read = serde_json::from_str(&self.line(name));
        read.map_err(|error| self.report(format!("{name} cannot be read: {error}")))
            .ok()
    }

    fn seal(&mut self, published: Option<&str>) {
        let seal = self.found.seal.clone();
        if self.line(SEAL) != seal {
            self.report(format!(
                "{MANIFEST} does not match {SEAL}: one of them was altered"
            ));
        }
        if let Some(published) =
            published.filter(|published| !published.trim().eq_ignore_ascii_case(&seal))
        {
            self.report(format!(
                "the bundle's seal is not the published one, {published}"
            ));
        }
    }

    fn files_against(&mut self, manifest: &Manifest) {
        for (name, sealed) in &manifest.files {
            match self.sha256(name) {
                None if is_withheld(name, &self.withheld) => {}
                None => self.report(format!("{name} is missing")),
                Some(actual) if actual != sealed => self.report(format!(
                    "{name} was altered: its SHA-256 is not the sealed one"
                )),
                Some(_) => {}
            }
        }
        let beside_seal: &[&str] = match self.withheld.is_empty() {
            true => &[MANIFEST, SEAL],
            false => &[MANIFEST, SEAL, WITHHELD, SHARED_VERDICTS],
        };
        let unsealed = (self.files.keys()).filter(|name| {
            !manifest.files.contains_key(*name) && !beside_seal.contains(&name.as_str())
        });
        self.found
            .findings
            .extend(unsealed.map(|name| format!("{name} was added")));
    }

    fn task(
        &mut self,
        root: &Path,
        manifest: &Manifest,
        stated: Option<&str>,
        limits: &Limits,
    ) -> Option<(Task, TaskSpec)> {
        let name = [VERDICTS, SHARED_VERDICTS]
            .into_iter()
            .find(|name| self.files.contains_key(*name));
        self.verdicts = name
            .and_then(|name| self.document(name))
            .unwrap_or_default();
        let judging = Judging::replaying(&self.verdicts);
        let signed = || {
            let mut spec = TaskSpec::from_folder(&root.join(TASK))?;
            // Sentences were the default when version 0.1.0 sealed its bundles.
            if stated.is_some_and(|it| it.contains("|claims:sentences|"))
                && spec.settings.option("claim_judge").is_none()
            {
                spec.settings.set("claim_judge", "sentences");
            }
            anyhow::Ok((spec.settings.judged_signature(&judging)?, spec))
        };
        let (signature, spec) = signed()
            .map_err(|error| self.report(format!("the task cannot be loaded: {error}")))
            .ok()?;
        let hashes: Vec<_> = spec
            .files
            .iter()
            .map(|(role, source)| (*role, hash_file(source.path()).unwrap_or_default()))
            .collect();
        self.found.commitment = commitment(
            &self.line(SALT),
            hashes.iter().map(|(role, sha256)| (*role, sha256.as_str())),
        );
        self.found.earlier_signature = stated
            .filter(|stated| is_earlier(stated, &signature))
            .map(str::to_owned);
        self.found.signature = signature;
        if self.found.commitment != manifest.commitment {
            self.report(format!(
                "the salt and the hidden files do not give the commitment {}",
                manifest.commitment
            ));
        }
        let load = || anyhow::Ok(Task::load(&spec, limits)?.judged_by(&judging)?);
        let task =
            load().map_err(|error| self.differs(format!("the task cannot be loaded: {error}")));
        Some((task.ok()?, spec))
    }

    fn results(
        &mut self,
        task: Option<&Task>,
        receipts: Vec<Receipt>,
        stated: Results,
        limits: &Limits,
    ) -> Result<()> {
        if stated.signature != self.found.signature && self.found.earlier_signature.is_none() {
            self.report(format!(
                "the results are signed {}, but the task is scored here as {}",
                stated.signature, self.found.signature
            ));
        }
        let mut receipts: BTreeMap<_, _> = receipts
            .into_iter()
            .map(|receipt| (receipt.submission, receipt))
            .collect();
        let mut rescored = Vec::new();
        for run in &stated.runs {
            let who = format!(
                "submission {} ({}, {})",
                run.submission, run.team_name, run.name
            );
            let Some(receipt) = receipts.remove(&run.submission) else {
                self.report(format!("{who} has no receipt"));
                continue;
            };
            if self.withheld.contains(&run.submission) && !self.files.contains_key(&receipt.path) {
                self.found.not_rescored.push(who);
                rescored.push(run.clone());
            } else if let Some(scores) = self.rescore(task, run, &receipt, &who, limits)? {
                self.found.runs_rescored += usize::from(self.found.not_recomputed.is_none());
                rescored.push(ScoredRun {
                    scores,
                    ..run.clone()
                });
            } else if self.found.earlier_signature.is_some() {
                // The ranking must still follow from the scores that the earlier version gave.
                rescored.push(run.clone());
            }
        }
        for id in receipts.keys() {
            self.report(format!(
                "submission {id} has a receipt but is missing from {RESULTS}"
            ));
        }

        let ranking = stated
            .rules
            .rank(&rescored, Visibility::organizer(stated.rules.decimals));
        let differing = (0..ranking.len().max(stated.ranking.len()))
            .find(|&line| ranking.get(line) != stated.ranking.get(line));
        if let Some(line) = differing {
            self.report(format!(
                "the ranking does not follow from the runs, from line {} on",
                line + 1
            ));
        }
        Ok(())
    }

    fn rescore(
        &mut self,
        task: Option<&Task>,
        run: &ScoredRun,
        receipt: &Receipt,
        who: &str,
        limits: &Limits,
    ) -> Result<Option<Scores>> {
        if receipt.received_at != run.received_at {
            self.report(format!("{who} has another time than its receipt"));
        }
        let Some((path, sha256)) = self.files.get(&receipt.path).cloned() else {
            self.report(format!("{who} has no file"));
            return Ok(None);
        };
        if sha256 != receipt.sha256 {
            self.report(format!("{who} is not the file that its receipt names"));
        }
        let Some(task) = task else { return Ok(None) };
        if self.found.not_recomputed.is_some() {
            return Ok(Some(run.scores.clone()));
        }
        let options = ReadOptions::new(*limits).parts(receipt.parts);
        let own = self.verdicts.of_run(&run.submission.to_string());
        let own = own.map(|own| task.clone().judged_by(&Judging::replaying(&own)));
        let own = own.transpose().map_err(anyhow::Error::from)?;
        let scoring = match own
            .as_ref()
            .unwrap_or(task)
            .judge(&Source::new(path), &options)
        {
            Ok((scoring, _)) => scoring,
            Err(JudgeError::Io(error)) => return Err(error.into()),
            Err(_) => {
                self.report(format!("{who} needs verdicts that {VERDICTS} lacks"));
                return Ok(None);
            }
        };
        let Scoring::Scored(report) = scoring else {
            self.differs(format!("{who} is not a valid run"));
            return Ok(None);
        };
        let scores = Scores::new(report.measures, None);
        if !scores.same_as(&run.scores) {
            self.differs(format!(
                "{who} does not get the scores that {RESULTS} states"
            ));
            return Ok(Some(scores).filter(|_| self.found.earlier_signature.is_none()));
        }
        Ok(Some(scores))
    }
}

/// Whether two signatures differ only in that the first has a lower version.
fn is_earlier(stated: &str, current: &str) -> bool {
    let parts = |signature| {
        str::rsplit_once(signature, "|v:")
            .and_then(|(rest, version)| Some((rest, version.parse::<u32>().ok()?)))
    };
    matches!((parts(stated), parts(current)), (Some(old), Some(new)) if old.0 == new.0 && old.1 < new.1)
}

fn hash_files(
    folder: &Path,
    prefix: &str,
    files: &mut BTreeMap<String, (PathBuf, String)>,
) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.file_type()?.is_dir() {
            hash_files(&entry.path(), &format!("{name}/"), files)?;
        } else if !archive::is_clutter(&name) {
            files.insert(name, (entry.path(), hash_file(&entry.path())?));
        }
    }
    Ok(())
}

fn hash_file(path: &Path) -> io::Result<String> {
    let (mut file, mut hasher, mut buffer) = (File::open(path)?, Sha256::new(), vec![0; 1 << 16]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hex::encode(hasher.finalize())),
            read => hasher.update(&buffer[..read]),
        }
    }
}
