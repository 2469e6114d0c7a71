//! A team's own results sheet.

use serde::Serialize;
use utoipa::ToSchema;

use crate::domain::disclosure::{Disclosed, MeasureView, Visibility, disclose};
use crate::domain::ids::{SubmissionId, TeamId};
use crate::domain::ranking::{Standing, Statistic};
use crate::domain::results::Results;
use crate::domain::timestamp::Timestamp;
use crate::scoring::implied_by;
use crate::service::{Context, Error, PhasePath, Result};
use crate::store::editions::Edition;

#[derive(Debug, Serialize, ToSchema)]
pub struct Sheet {
    pub team: String,
    pub rank: Option<u32>,
    /// Why the team has no rank.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unranked: Option<&'static str>,
    /// The figure that ranks, in words.
    pub ranked_by: String,
    /// The measure that it is from.
    #[serde(skip)]
    pub measure: String,
    #[serde(skip)]
    pub rank_by: Statistic,
    /// That figure of the counted run.
    pub value: Option<f64>,
    pub ranked_teams: usize,
    pub edition: Edition,
    pub signature: String,
    #[serde(flatten)]
    pub visibility: Visibility,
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
    pub received_at: Timestamp,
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
        let visibility = access.visibility(phase);
        access.require_released(phase)?;
        if visibility.is_blind() {
            let notice = access.withheld_notice(phase);
            return Err(Error::forbidden(notice.unwrap_or_else(|| {
                "The organizers have withheld these results.".into()
            })));
        }
        let mut ranked = results.lines();
        ranked.retain(|(rank, _)| rank.is_some());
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
                    measures: disclose(&run.scores, visibility)?,
                })
            });
        let version = access.shown_version(phase);
        let primary = version.and_then(|it| it.material.summary.measures.first());
        Ok(Sheet {
            measure: (results.rules.measure.as_ref().or(primary).cloned()).unwrap_or_default(),
            rank_by: results.rules.rank_by,
            team: team.name.clone(),
            rank: line.and_then(|(rank, _)| *rank),
            unranked: line.is_none().then(|| why_unranked(&results, team.id)),
            ranked_by: results.rules.title(primary.map(String::as_str), |name| {
                version.map_or_else(
                    || implied_by(name),
                    |it| it.material.settings.describe(name),
                )
            }),
            value: line.and_then(|(_, run)| results.rules.value(&run.scores, visibility)),
            ranked_teams: ranked.len(),
            edition: edition.clone(),
            signature: results.signature.clone(),
            visibility,
            runs: runs.collect(),
            mean: results.mean(visibility).unwrap_or_default(),
            median: results.median(visibility).unwrap_or_default(),
        })
    })
}

fn why_unranked(results: &Results, team: TeamId) -> &'static str {
    let own = Vec::from_iter(results.runs.iter().filter(|run| run.team == team));
    let mildest = own
        .iter()
        .filter(|run| !run.withdrawn)
        .map(|run| run.standing)
        .min();
    match mildest {
        None if own.is_empty() => "Your team has no scored run in these results.",
        None => "Your team withdrew all its runs.",
        Some(Standing::Regular) => "The score of your team’s counted run is undefined.",
        Some(Standing::Baseline) => "Baselines are listed without a rank.",
        Some(Standing::Late) => "Late runs are listed without a rank.",
        Some(Standing::Hidden) => "The organizers have taken your team’s runs off the board.",
        Some(Standing::Disqualified) => "The organizers have disqualified your team’s runs.",
    }
}
