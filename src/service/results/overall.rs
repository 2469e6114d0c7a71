//! The overall board. It is made from the boards of its phases as the same viewer gets them, and
//! from nothing else.

use std::collections::HashMap;

use serde::Serialize;
use utoipa::ToSchema;

use super::boards::{self, Board, Row};
use crate::domain::ids::TeamId;
use crate::domain::overall::{OverallBy, OverallPlacing, OverallRules, TrackRanking};
use crate::domain::phase::PhaseKind;
use crate::service::access::Access;
use crate::service::{Context, Error, Result};
use crate::store::Db;
use crate::store::competitions::{Phase, Track};

const MEAN_RANK_DECIMALS: u8 = 2;

#[derive(Debug, Serialize, ToSchema)]
pub struct OverallBoard {
    /// Empty while any of the tracks is withheld.
    pub rows: Vec<OverallRow>,
    pub tracks: Vec<OverallTrack>,
    pub rules: OverallRules,
    /// The rules in words.
    pub statement: String,
    /// Every track's results are published.
    pub official: bool,
}

/// A track that counts, and the phase that stands for it.
#[derive(Debug, Serialize, ToSchema)]
pub struct OverallTrack {
    pub track: String,
    pub phase: String,
    pub title: String,
    pub phase_title: String,
    /// The phase's board on the site.
    pub url: String,
    /// The phase is blind for the caller, or has not opened.
    pub withheld: bool,
    /// What its scores are, such as "Accuracy". Empty while it has none to show.
    pub figure: String,
    pub lower_is_better: bool,
    pub decimals: u8,
    /// Its scores are computed on the public documents only.
    pub public_only: bool,
    pub signature: Option<String>,
    /// The number of the published edition; null for a live board.
    pub edition: Option<i32>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct OverallRow {
    /// Null, as `value` then is, for a team that lacks a track where the rules ask for all.
    pub rank: Option<u32>,
    /// Its name, or its alias while names are hidden.
    pub team: String,
    pub affiliation: String,
    /// The mean score or the mean rank.
    pub value: Option<f64>,
    pub own: bool,
    /// In the order of the board's `tracks`.
    pub tracks: Vec<TrackResult>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct TrackResult {
    /// As on the track's board. Null, as `value` then is, if the team has no rank there.
    pub rank: Option<u32>,
    pub value: Option<f64>,
    /// What the track adds to the mean.
    pub counted: Option<f64>,
}

impl OverallBoard {
    pub fn withheld(&self) -> Vec<&OverallTrack> {
        self.tracks.iter().filter(|it| it.withheld).collect()
    }

    pub fn is_public_only(&self) -> bool {
        self.tracks.iter().any(|it| it.public_only)
    }

    /// Those that a mean is written with.
    pub fn decimals(&self) -> u8 {
        let of_scores = self.tracks.iter().map(|it| it.decimals).max();
        of_scores
            .filter(|_| self.rules.by == OverallBy::MeanScore)
            .unwrap_or(MEAN_RANK_DECIMALS)
    }
}

pub fn show(cx: &Context, competition: &str) -> Result<OverallBoard> {
    cx.visit(competition, |db, access| {
        board(db, cx, access)?.ok_or(Error::NotFound("overall board"))
    })
}

/// None if the competition has no overall board.
pub(in crate::service) fn board(
    db: &mut Db,
    cx: &Context,
    access: &Access,
) -> Result<Option<OverallBoard>> {
    let settings = &access.competition.settings;
    let Some(rules) = settings.overall_rules() else {
        return Ok(None);
    };
    let (mut tracks, mut boards) = (Vec::new(), Vec::new());
    for track in &access.competition.tracks {
        if let Some(phase) = counted_phase(track, settings.overall_phase) {
            let board = boards::board(db, cx, access, phase, phase.published())?;
            tracks.push(describe(access, track, phase, &board));
            boards.push(board);
        }
    }
    // A mean of the other tracks alone would pass for the overall result.
    let is_whole = tracks.iter().all(|it| !it.withheld);
    Ok(Some(OverallBoard {
        rows: match is_whole {
            true => rows(rules, &tracks, &boards),
            false => Vec::new(),
        },
        official: !tracks.is_empty() && tracks.iter().all(|it| it.edition.is_some()),
        statement: rules.statement(),
        tracks,
        rules,
    }))
}

fn counted_phase(track: &Track, kind: PhaseKind) -> Option<&Phase> {
    let last = track.phases.iter().rfind(|it| it.settings.kind == kind);
    last.filter(|_| !track.settings.skip_overall)
}

fn describe(access: &Access, track: &Track, phase: &Phase, board: &Board) -> OverallTrack {
    let measure = board.measure_info();
    OverallTrack {
        track: track.settings.slug.clone(),
        phase: phase.settings.slug.clone(),
        title: track.settings.title.clone(),
        phase_title: phase.settings.title.clone(),
        url: access.path_of(phase).url(),
        withheld: boards::is_withheld(access, phase, board.visibility),
        figure: (board.columns().into_iter().next()).map_or_else(String::new, |it| it.title),
        lower_is_better: measure.is_some_and(|it| it.lower_is_better),
        decimals: board.visibility.decimals,
        public_only: board.visibility.public_only,
        signature: board.signature.clone(),
        edition: board.edition.as_ref().map(|it| it.number),
    }
}

fn rows(rules: OverallRules, tracks: &[OverallTrack], boards: &[Board]) -> Vec<OverallRow> {
    let ranking = |(track, board): (&OverallTrack, &Board)| {
        let lines = board.rows.iter();
        TrackRanking {
            lower_is_better: track.lower_is_better,
            decimals: track.decimals,
            teams: lines
                .filter_map(|row| Some((row.team_id, (row.rank?, row.value))))
                .collect(),
        }
    };
    let rankings = Vec::from_iter(tracks.iter().zip(boards).map(ranking));
    // An edition has the names that the teams had then, so a live board's names replace those.
    let mut by_age = Vec::from_iter(boards);
    by_age.sort_by_key(|board| {
        (
            board.edition.is_none(),
            board.edition.as_ref().map(|it| it.id),
        )
    });
    let lines = by_age.into_iter().flat_map(|board| &board.rows);
    let named: HashMap<TeamId, &Row> = lines
        .filter(|row| row.rank.is_some())
        .map(|row| (row.team_id, &**row))
        .collect();

    let row = |placing: OverallPlacing| {
        let (line, (rank, value)) = (named[&placing.team], placing.place.unzip());
        let result = |(ranking, counted): (&TrackRanking, Option<f64>)| {
            let (rank, value) = ranking.teams.get(&placing.team).copied().unzip();
            TrackResult {
                rank,
                value,
                counted,
            }
        };
        OverallRow {
            rank,
            team: line.team.clone(),
            affiliation: line.affiliation.clone(),
            value,
            own: line.own,
            tracks: rankings.iter().zip(placing.counted).map(result).collect(),
        }
    };
    let mut rows = Vec::from_iter(rules.place(&rankings).into_iter().map(row));
    rows.sort_by_cached_key(|row| (row.rank.is_none(), row.rank, row.team.to_lowercase()));
    rows
}
