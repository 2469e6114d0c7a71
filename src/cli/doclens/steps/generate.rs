//! The step that has a chat model write the outputs.

use std::path::Path;
use std::{fs, iter};

use anyhow::{Context, anyhow, ensure};
use sha2::{Digest, Sha256};

use super::Done;
use super::files::{read, read_if_there, read_prompt};
use crate::scoring::Judging;
use crate::scoring::judging::Chat;
use crate::scoring::kinds::doclens::text::units::Input;
use crate::scoring::kinds::doclens::{Dataset, prompts};
use crate::scoring::problems::wording::quoted;

/// The options of the original's `run.py`.
pub(crate) struct Generation<'a> {
    pub eval_file: &'a Path,
    pub prompt_file: Option<&'a Path>,
    pub result_dir: &'a Path,
    pub dataset_and_tag: &'a str,
    /// Chooses the built-in prompt.
    pub dataset: Dataset,
    /// The name of the judge that writes.
    pub model: &'a str,
    pub shot: usize,
    pub azure: bool,
    pub max_new_tokens: u32,
    pub quick_test: Option<usize>,
    pub seed: u64,
}

impl Generation<'_> {
    pub fn run(&self, judging: &Judging) -> anyhow::Result<Done> {
        let writer = judging.judge(self.model)?;
        ensure!(
            writer.is_chat(),
            "{} is no chat model, and cannot write",
            quoted(self.model)
        );
        let prompt = self.prompt_file.map(read_prompt).transpose()?;
        let prompt = prompt.map(|prompt| match self.shows_only_the_format() {
            true => prompt,
            false => prompt.with_shots(self.shot),
        });
        let mut records = read(self.eval_file)?;
        if let Some(count) = self.quick_test {
            records
                .sort_by_cached_key(|id, _| Sha256::digest(format!("{} {id}", self.seed)).to_vec());
            records.truncate(count);
        }
        let path = self.result_dir.join(self.file_name());
        let earlier = read_if_there(&path)?;
        let (mut open, mut chats, mut kept) = (Vec::new(), Vec::new(), 0);
        for (id, record) in &mut records {
            let input = record
                .text("input")
                .with_context(|| format!("{} has no input", quoted(id)))?;
            let input = Input::read(input)
                .map_err(|skipped| {
                    anyhow!("the input of {} has no marker [{skipped}]", quoted(id))
                })?
                .text;
            record.set("input", input.as_str());
            record.fields.retain(|key, _| !key.contains("output"));
            let same = earlier
                .get(id)
                .filter(|old| self.quick_test.is_none() && old.text("input") == Some(&input));
            if let Some(output) = same
                .and_then(|old| old.text("output"))
                .filter(|it| !it.trim().is_empty())
            {
                kept += 1;
                record.set("output", output);
                continue;
            }
            let chat = match &prompt {
                Some(prompt) => prompt.asking(input),
                None => prompts::generation(self.dataset, &input),
            };
            chats.push(Chat {
                most_tokens: Some(self.max_new_tokens),
                ..chat
            });
            open.push(record);
        }
        fs::create_dir_all(self.result_dir)
            .with_context(|| format!("cannot create {}", self.result_dir.display()))?;
        let outputs = writer.chat("Generating", &chats, |_, reply| {
            Some(reply.to_owned()).filter(|it| !it.trim().is_empty())
        })?;
        let mut failures = Vec::new();
        for (record, output) in open.into_iter().zip(outputs) {
            match output {
                Ok(output) => record.set("output", output),
                Err(failure) => failures.push(failure.reason.replace("The judge", "The model")),
            }
        }
        // The later steps would score a missing output as the model's own silence.
        let outcomes = failures
            .iter()
            .map(|reason| Some(reason.as_str()))
            .chain(iter::repeat(None));
        ensure!(
            judging
                .require_resolved(outcomes.take(records.len()))
                .is_ok(),
            "got no output for {} of {} examples, so nothing was written. {} Run it again, with a higher --max_new_tokens if replies were cut off, or give --accept-unresolved to keep the rest.",
            failures.len(),
            records.len(),
            failures[0]
        );
        let mut done = Done::default();
        done.warn(kept, "output", |outputs| {
            format!("Kept {outputs} that {} already had.", path.display())
        });
        done.warn(failures.len(), "example", |examples| {
            format!("Got no output for {examples}. {}", failures[0])
        });
        done.write_records(path, &records)?;
        Ok(done)
    }

    fn shows_only_the_format(&self) -> bool {
        self.prompt_file
            .is_some_and(|path| path.to_string_lossy().contains("dummy"))
    }

    fn file_name(&self) -> String {
        let has_shots = self.prompt_file.is_some() && !self.shows_only_the_format();
        format!(
            "{}-{}-shot{}{}{}.json",
            self.dataset_and_tag,
            self.model.replace('/', "_"),
            if has_shots { self.shot } else { 0 },
            if self.azure { "-azure" } else { "" },
            self.quick_test
                .map_or(String::new(), |count| format!("-quick_test{count}")),
        )
    }
}
