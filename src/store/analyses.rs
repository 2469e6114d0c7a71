//! Boards' rank ranges and groups. Each is stored under a hash of exactly what it was computed
//! from, so none is ever shown with another board.

use anyhow::Result;
use diesel::prelude::*;

use super::Db;
use super::columns::json;
use super::schema::board_analyses;
use crate::domain::ids::PhaseId;
use crate::domain::uncertainty::Uncertainty;

impl Db {
    pub fn board_analysis(&mut self, phase: PhaseId, subject: &str) -> Result<Option<Uncertainty>> {
        Ok(board_analyses::table
            .find((phase.0, subject))
            .select(board_analyses::analysis)
            .first(self)
            .optional()?)
    }

    /// Adds `new` ones, and removes the phase's others that are not `current`.
    pub fn replace_board_analyses(
        &mut self,
        phase: PhaseId,
        current: &[String],
        new: &[(String, Uncertainty)],
    ) -> Result<()> {
        let kept = current
            .iter()
            .filter(|subject| new.iter().all(|(new, _)| new != *subject));
        let own = board_analyses::table.filter(board_analyses::phase_id.eq(phase.0));
        diesel::delete(own.filter(board_analyses::subject.ne_all(kept.collect::<Vec<_>>())))
            .execute(self)?;
        for (subject, analysis) in new {
            let row = (
                board_analyses::phase_id.eq(phase.0),
                board_analyses::subject.eq(subject),
                board_analyses::analysis.eq(json(analysis)?),
            );
            diesel::insert_into(board_analyses::table)
                .values(row)
                .execute(self)?;
        }
        self.revise_board(phase).map(drop)
    }
}
