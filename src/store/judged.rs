//! What judges have answered. All of it can quote hidden text.

use std::collections::HashMap;

use anyhow::Result;
use diesel::prelude::*;

use super::Db;
use super::columns::from_json;
use super::schema::{evaluations, judge_answers};
use super::standings::IDS_AT_ONCE;
use crate::domain::ids::{SubmissionId, VersionId};
use crate::scoring::{Recording, Verdicts};

impl Db {
    pub fn judge_answers(&mut self, questions: &[&str]) -> Result<HashMap<String, String>> {
        let mut found = HashMap::new();
        for chunk in questions.chunks(IDS_AT_ONCE) {
            let known = judge_answers::table.filter(judge_answers::question.eq_any(chunk));
            found.extend(known.load::<(String, String)>(self)?);
        }
        Ok(found)
    }

    /// Keeps the first answer to a question, and returns the one that is kept.
    pub fn keep_judge_answer(&mut self, question: &str, answer: String) -> Result<String> {
        if let Some(first) = self.judge_answers(&[question])?.remove(question) {
            return Ok(first);
        }
        let row = (
            judge_answers::question.eq(question),
            judge_answers::answer.eq(&answer),
        );
        diesel::insert_into(judge_answers::table)
            .values(row)
            .execute(self)?;
        Ok(answer)
    }

    pub fn forget_judge_answer(&mut self, question: &str) -> Result<()> {
        diesel::delete(judge_answers::table.find(question)).execute(self)?;
        Ok(())
    }

    pub fn verdicts(
        &mut self,
        submission: SubmissionId,
        version: VersionId,
    ) -> Result<Option<Verdicts>> {
        let evaluation = evaluations::table.find((submission.0, version.0));
        let text = evaluation
            .select(evaluations::verdicts)
            .first(self)
            .optional()?;
        Ok(from_json(text.flatten())?)
    }

    pub fn recording(
        &mut self,
        submission: SubmissionId,
        version: VersionId,
    ) -> Result<Option<Recording>> {
        let evaluation = evaluations::table.find((submission.0, version.0));
        let text = evaluation
            .select(evaluations::recording)
            .first(self)
            .optional()?;
        Ok(from_json(text.flatten())?)
    }
}
