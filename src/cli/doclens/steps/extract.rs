//! The step that adds claims to data and result files.

use std::iter;
use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::files::{Records, WITH_OUTPUT_CLAIMS, WITH_REFERENCE_CLAIMS, derived, read_if_there};
use super::{Done, Steps};
use crate::scoring::kinds::doclens::records::claims_key;

impl Steps<'_> {
    /// Writes the data file and the result file again, with the references' claims.
    pub fn extract_reference_claims(
        &self,
        result_file: Option<&Path>,
        done: &mut Done,
    ) -> anyhow::Result<()> {
        let mut data = self.data()?;
        if let Some((records, path)) = data.as_mut().zip(self.data_file) {
            self.add_claims(
                records,
                "reference",
                derived(path, WITH_REFERENCE_CLAIMS),
                done,
            )?;
        }
        let Some(result_file) = result_file else {
            return Ok(());
        };
        let mut results = self.results(result_file, done)?;
        let path = derived(result_file, WITH_REFERENCE_CLAIMS);
        let Some(data) = data else {
            return self.add_claims(&mut results, "reference", path, done);
        };
        for (id, result) in &mut results {
            let claims = data[id]
                .fields
                .iter()
                .filter(|(key, _)| key.starts_with("subclaims_reference"));
            result
                .fields
                .extend(claims.map(|(key, claims)| (key.clone(), claims.clone())));
        }
        done.write_records(path, &results)
    }

    /// Writes the result file again, with the outputs' claims.
    pub fn extract_output_claims(&self, result_file: &Path, done: &mut Done) -> anyhow::Result<()> {
        let mut results = self.results(result_file, done)?;
        self.add_claims(
            &mut results,
            "output",
            derived(result_file, WITH_OUTPUT_CLAIMS),
            done,
        )
    }

    /// Supplied claims stay, and so do those in an earlier `path` whose text has not changed.
    fn add_claims(
        &self,
        records: &mut Records,
        stem: &str,
        path: PathBuf,
        done: &mut Done,
    ) -> anyhow::Result<()> {
        ensure!(
            !self.method.compares_questions(),
            "meqsum needs no claims: go on with judge-claims"
        );
        let first = self.method.field(stem, self.method.parts()[0]);
        ensure!(
            records.values().any(|record| record.text(&first).is_some()),
            "no record has the field {stem}: check the files, and --eval_file for references"
        );
        let judge = self.judging.judge(self.judge)?;
        let earlier = read_if_there(&path)?;
        let (mut kept, mut split, mut replaced, mut failures) = (0, 0, 0, Vec::new());
        for part in self.method.parts() {
            let key = self.method.field(stem, part);
            let mut open = Vec::new();
            for record in records
                .values_mut()
                .filter(|record| record.claims(&key).is_none())
            {
                let same = earlier
                    .get(&record.id)
                    .filter(|old| old.text(&key) == record.text(&key));
                match same.and_then(|old| old.claims(&key)) {
                    Some(claims) => {
                        kept += 1;
                        record.set(&claims_key(&key), claims);
                    }
                    None => {
                        replaced += usize::from(
                            earlier
                                .get(&record.id)
                                .is_some_and(|old| old.claims(&key).is_some()),
                        );
                        open.push(record);
                    }
                }
            }
            let texts: Vec<_> = open
                .iter()
                .map(|record| record.text(&key).unwrap_or_default())
                .collect();
            let extracted = if judge.is_chat() {
                let prompt = self.prompt(part)?;
                self.examiner(&judge, prompt.as_ref())?.extract(&texts)?
            } else {
                split += texts.len();
                texts
                    .iter()
                    .map(|text| Ok(self.splitting.claims(text)))
                    .collect()
            };
            for (record, claims) in open.into_iter().zip(extracted) {
                let claims = claims.map(|claims| record.set(&claims_key(&key), claims));
                failures.push(claims.err().map(|failure| failure.reason));
            }
        }
        let failures = failures.iter().map(Option::as_deref);
        self.judging
            .require_resolved(iter::repeat_n(None, kept).chain(failures.clone()))?;
        let shown = path.display();
        done.warn(kept, "unchanged text", |texts| {
            format!(
                "Kept the claims of {texts} in {shown}. Delete that file to extract them again."
            )
        });
        done.warn(replaced, "text", |texts| {
            format!("Replaced the claims of {texts} in {shown}, since they were made from other words. Scores will differ from those with the earlier claims.")
        });
        done.warn(split, "text", |texts| {
            let claims = self.splitting.name();
            format!("The {claims} of {texts} in {shown} serve as claims, since the judge is no chat model.")
        });
        done.warn(failures.flatten().count(), "text", |texts| {
            format!("No claims could be extracted from {texts} in {shown}. They will count as unresolved.")
        });
        done.write_records(path, records)
    }
}
