//! The scores that organizers give a run themselves. They outlast any gold version.

use std::collections::BTreeMap;

use anyhow::Result;
use diesel::prelude::*;

use super::Db;
use super::columns::{from_json, json};
use super::schema::submissions;
use crate::domain::ids::{PhaseId, SubmissionId};

/// By measure.
pub type Given = BTreeMap<String, f64>;

impl Db {
    pub fn give_scores(&mut self, run: SubmissionId, given: &Given) -> Result<()> {
        diesel::update(submissions::table.find(run.0))
            .set(submissions::given_scores.eq(json(given)?))
            .execute(self)?;
        Ok(())
    }

    pub fn scores_given_to(&mut self, run: SubmissionId) -> Result<Option<Given>> {
        let own = submissions::table.find(run.0);
        Ok(from_json(
            own.select(submissions::given_scores).first(self)?,
        )?)
    }

    pub fn given_scores(&mut self, phase: PhaseId) -> Result<BTreeMap<SubmissionId, Given>> {
        let rows: Vec<(SubmissionId, Option<String>)> = submissions::table
            .filter(submissions::phase_id.eq(phase.0))
            .select((submissions::id, submissions::given_scores))
            .load(self)?;
        let read = |(id, text)| {
            from_json(text)
                .map(|given| given.map(|it| (id, it)))
                .transpose()
        };
        Ok(rows
            .into_iter()
            .filter_map(read)
            .collect::<Result<_, _>>()?)
    }
}
