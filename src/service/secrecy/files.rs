//! No file that holds hidden material goes to participants.

use crate::domain::timestamp::Timestamp;
use crate::scoring::{FileRole, Finding};
use crate::store::competitions::{Competition, Phase};
use crate::store::files::StoredFile;
use crate::store::gold::{GoldSet, Version};

/// A file that is meant for participants.
#[derive(Clone, Copy)]
pub(in crate::service) struct Offered<'a> {
    pub file: &'a StoredFile,
    /// The version that reads it. None for a file that is attached to a phase.
    pub of_task: Option<&'a Version>,
}

/// Hidden material that a file would give away.
pub(in crate::service) struct Exposure<'a> {
    pub set: &'a GoldSet,
    /// None if the file has not been screened yet.
    pub finding: Option<&'a Finding>,
}

impl Competition {
    /// The files of a phase's task, and then its attachments.
    pub(in crate::service) fn offered_with<'a>(
        &'a self,
        phase: &'a Phase,
    ) -> impl Iterator<Item = Offered<'a>> {
        let attached = phase.attachments.0.iter().map(|file| Offered {
            file,
            of_task: None,
        });
        self.active_version(phase)
            .into_iter()
            .flat_map(offered_by)
            .chain(attached)
    }

    /// Every file that is meant for participants, now or once a draft is put to use.
    pub(super) fn offered(&self) -> impl Iterator<Item = Offered<'_>> {
        let versions = self.gold_sets.iter().flat_map(GoldSet::current);
        let attached = self.attached_files();
        versions
            .flat_map(offered_by)
            .chain(attached.map(|file| Offered {
                file,
                of_task: None,
            }))
    }

    /// Why a file is withheld, if it is.
    pub(in crate::service) fn exposure(
        &self,
        offered: Offered<'_>,
        now: Timestamp,
    ) -> Option<Exposure<'_>> {
        if let Some(version) = offered.of_task.filter(|it| it.material.screening.is_none()) {
            // No copy has been made of it yet, without the files that the task does not read.
            let set = self
                .gold_sets
                .iter()
                .find(|set| set.id == version.gold_set_id)?;
            return Some(Exposure { set, finding: None });
        }
        self.findings(&offered.file.sha256, offered.of_task, now)
            .next()
    }

    /// Whether screening has cleared a version's gold file of every other set's hidden material.
    pub(in crate::service) fn is_gold_file_its_own(
        &self,
        version: &Version,
        now: Timestamp,
    ) -> bool {
        let gold = version.material.files.get(&FileRole::Gold);
        gold.is_some_and(|file| {
            (self.findings(&file.sha256, None, now)).all(|it| it.set.id == version.gold_set_id)
        })
    }

    /// All that screening has against the file with this `key`, among gold that is still hidden.
    pub(super) fn findings<'a, 'b>(
        &'a self,
        key: &'b str,
        of_task: Option<&'b Version>,
        now: Timestamp,
    ) -> impl Iterator<Item = Exposure<'a>> + use<'a, 'b> {
        let versions = self
            .gold_sets
            .iter()
            .flat_map(|set| set.current().map(move |version| (set, version)));
        versions.filter_map(move |(set, version)| {
            // A correction may release what the version before it kept hidden.
            let is_sibling =
                of_task.is_some_and(|own| own.gold_set_id == set.id && own.id != version.id);
            let screened = version
                .material
                .screening
                .as_ref()
                .and_then(|it| it.files.get(key));
            let is_harmless = is_sibling
                || !version.material.has_hidden_files()
                || screened == Some(&None)
                // What cannot be opened in a task's archive is not read, and so is not in the copy.
|| (of_task.is_some() && matches!(screened, Some(Some(Finding::Closed(_)))))
|| self.is_disclosed_in_full(set, now)
                || (of_task.is_some() && self.is_decided(set));
            (!is_harmless).then(|| Exposure {
                set,
                finding: screened.and_then(Option::as_ref),
            })
        })
    }

    /// For organizers, since it can name hidden files.
    pub(in crate::service) fn explain(&self, file: &StoredFile, exposure: &Exposure<'_>) -> String {
        let using = self
            .phases()
            .map(|(_, phase)| phase)
            .filter(|it| it.settings.task == exposure.set.slug);
        let whose = match self.quoted_names(using) {
            names if names.is_empty() => format!("the gold set “{}”", exposure.set.slug),
            names => names,
        };
        // One file can come under several names, and screening saw only the first.
        let place = |path: &str| match path.split_once('/') {
            Some((_, inner)) => format!("{}/{inner}", file.name),
            None => file.name.clone(),
        };
        match exposure.finding {
            Some(Finding::Gold(path)) => format!(
                "{} holds gold answers, which are hidden material of {whose}",
                place(path)
            ),
            Some(Finding::ScoredList(path)) => format!(
                "{} shows which documents are scored, which is hidden material of {whose}",
                place(path)
            ),
            Some(Finding::SetApart(path, sign)) => format!(
                "{} shows which documents are scored, by {sign}. That is hidden material of {whose}",
                place(path)
            ),
            Some(Finding::Closed(what)) => format!(
                "{} cannot be checked for hidden material of {whose} ({what}). Pack it as a plain zip or tar.gz, with no password and no repository",
                file.name
            ),
            None => format!(
                "{} has not been checked for hidden material of {whose} yet",
                file.name
            ),
        }
    }

    /// A sentence for each file that participants do not get, and for each phase that shows less than it is set to.
    pub(in crate::service) fn withholdings(&self, now: Timestamp) -> Vec<String> {
        let mut sentences = Vec::new();
        for (_, phase) in self.phases() {
            let (name, tests) = (self.name_of(phase), self.tests_withholding(phase));
            if !tests.is_empty() {
                sentences.push(format!(
                    "“{name}” uses the same gold as {}, so it shows no more than that until those results are published.",
                    self.quoted_names(tests)
                ));
            }
            sentences.extend(self.offered_with(phase).filter_map(|offered| {
                let reason = self.explain(offered.file, &self.exposure(offered, now)?);
                Some(format!(
                    "“{name}” withholds a file from participants: {reason}."
                ))
            }));
        }
        sentences
    }
}

fn offered_by(version: &Version) -> impl Iterator<Item = Offered<'_>> {
    let files = version.material.released_files();
    files.map(move |(_, file)| Offered {
        file,
        of_task: Some(version),
    })
}
