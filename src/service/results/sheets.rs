//! A team's own results sheet.

use serde::Serialize;
use utoipa::ToSchema;

use crate::domain::disclosure::{Disclosed, Lens, MeasureView, disclose};
use crate::domain::ids::SubmissionId;
use crate::domain::moment::Moment;
use crate::domain::ranking::Standing;
use crate::service::{Context, Error, PhasePath, Result};
use crate::store::editions::Edition;

#[derive(Debug, Serialize, ToSchema)]
pub struct Sheet {
    pub team: String,
    pub rank: Option<u32>,
    pub ranked_teams: usize,
    pub edition: Edition,
    pub signature: String,
    #[serde(flatten)]
    pub lens: Lens,
    pub runs: Vec<SheetRun>,
    /// Over the ranked teams' counted runs.
    #[schema(value_type = HashMap<String, MeasureView>)]
    pub mean: Disclosed,
    #[schema(value_type = HashMap<String, MeasureView>)]
    pub median: Disclosed,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct SheetRun {
    pub submission: SubmissionId,
    pub name: String,
    pub received_at: Moment,
    /// The run that stands for the team in the ranking.
    pub counted: bool,
    pub standing: Standing,
    pub withdrawn: bool,
    #[schema(value_type = HashMap<String, MeasureView>)]
    pub measures: Disclosed,
}

impl Sheet {
    /// Each run and then the mean and the median, with the names to head them.
    pub fn series(&self) -> Vec<(&str, &Disclosed)> {
        let runs = self
            .runs
            .iter()
            .map(|run| (run.name.as_str(), &run.measures));
        runs.chain([
            ("Mean of teams", &self.mean),
            ("Median of teams", &self.median),
        ])
        .collect()
    }
}

pub fn own(cx: &Context, path: &PhasePath) -> Result<Sheet> {
    cx.visit(&path.competition, |db, access| {
        let (phase, team) = (access.phase(path)?, access.own_team()?);
        let edition = phase.published().ok_or(Error::NotFound(
            "results sheet until the results are published",
        ))?;
        let results = db.edition_results(edition.id)?;
        let lens = access.lens(phase);
        access.require_released(phase)?;
        if let Some(notice) = access.withheld_notice(phase).filter(|_| lens.is_blind()) {
            return Err(Error::forbidden(notice));
        }
        let mut ranked = results.lines();
        ranked.retain(|(rank, _)| rank.is_some() && !lens.is_blind());
        let line = ranked.iter().find(|(_, run)| run.team == team.id);
        let runs = results
            .runs
            .iter()
            .filter(|run| run.team == team.id)
            .filter_map(|run| {
                Some(SheetRun {
                    submission: run.submission,
                    name: run.name.clone(),
                    received_at: run.received_at,
                    counted: line.is_some_and(|(_, counted)| counted.submission == run.submission),
                    standing: run.standing,
                    withdrawn: run.withdrawn,
                    measures: disclose(&run.scores, lens)?,
                })
            });
        Ok(Sheet {
            team: team.name.clone(),
            rank: line.and_then(|(rank, _)| *rank),
            ranked_teams: ranked.len(),
            edition: edition.clone(),
            signature: results.signature.clone(),
            lens,
            runs: runs.collect(),
            mean: results.mean(lens).unwrap_or_default(),
            median: results.median(lens).unwrap_or_default(),
        })
    })
}
