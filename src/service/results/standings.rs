//! Boards kept in memory. Each request compares one number with the database's, and only the runs
//! that have changed are read again, so every server shows the same board at little cost.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;

use super::boards::Row;
use crate::domain::commitment::sha256_hex;
use crate::domain::disclosure::{Disclosed, IntervalView, Scores, Visibility, disclose};
use crate::domain::ids::{CompetitionId, EditionId, PhaseId, SubmissionId, TeamId, VersionId};
use crate::domain::ranking::{Contender, Exact, RankingRules};
use crate::domain::uncertainty::Uncertainty;
use crate::service::lru::{Lru, json_bytes};
use crate::service::people::consent::is_own_baseline;
use crate::store::Db;
use crate::store::competitions::{Competition, Phase};
use crate::store::editions::Edition;
use crate::store::gold::Version;
use crate::store::standings::BoardRun;

/// A board as one visibility shows it.
pub struct Standings {
    pub rules: RankingRules,
    pub signature: String,
    pub version: VersionId,
    pub lines: Vec<Line>,
    /// A hash of all that its analysis depends on. None with fewer than two ranked lines.
    pub subject: Option<String>,
    pub analysed: bool,
}

pub struct Line {
    pub team: TeamId,
    pub submission: SubmissionId,
    pub for_others: Arc<Row>,
    /// For the team itself and for organizers.
    pub for_insiders: Arc<Row>,
}

#[derive(Clone, Copy)]
pub enum Basis<'a> {
    Live(&'a Version),
    Frozen(&'a Edition),
}

#[derive(PartialEq)]
struct Key {
    phase: PhaseId,
    version: VersionId,
    /// Only a live board follows the phase's rules.
    rules: Option<RankingRules>,
    edition: Option<EditionId>,
    visibility: Visibility,
    aliases: bool,
}

#[derive(Default)]
struct Kept {
    /// With the revision that it is as of.
    built: Option<(i64, Arc<Standings>)>,
    /// A live board's scored runs.
    runs: BTreeMap<SubmissionId, (BoardRun, Exact)>,
    /// About how much memory all this takes.
    bytes: usize,
}

const KEPT_BYTES: usize = 128_000_000;
/// A run's entry, with its name.
const RUN_BYTES: usize = 300;
/// So many of a board's lines are measured, since it is built again after every upload.
const LINES_WEIGHED: usize = 8;

pub struct Boards(Lru<Key, Kept>);

impl Default for Boards {
    fn default() -> Self {
        Self(Lru::new(KEPT_BYTES, |kept| kept.bytes))
    }
}

/// A line before its analysis is known.
struct Placed {
    alias: String,
    row: Row,
}

/// What a row shows of a run's scores.
pub(super) type Shown = (f64, Option<IntervalView>, Arc<Disclosed>);

fn shown(rules: &RankingRules, scores: &Scores, visibility: Visibility) -> Option<Shown> {
    let measures = Arc::new(disclose(scores, visibility)?);
    Some((
        rules.value(scores, visibility)?,
        rules.interval(scores, visibility),
        measures,
    ))
}

impl Boards {
    /// Only for transactions that write nothing. The result can be newer than their snapshot.
    pub fn get(
        &self,
        db: &mut Db,
        (competition, phase): (&Competition, &Phase),
        basis: Basis,
        visibility: Visibility,
    ) -> Result<Arc<Standings>> {
        let (version, rules, edition) = match basis {
            Basis::Live(version) => (version.id, Some(phase.settings.ranking()), None),
            Basis::Frozen(edition) => (edition.version_id, None, Some(edition.id)),
        };
        let aliases = competition.settings.aliases;
        let key = Key {
            phase: phase.id,
            version,
            rules,
            edition,
            visibility,
            aliases,
        };
        let revision = db.board_revision(phase.id)?;
        self.0.with(key, |kept| {
            if let Some((_, built)) = kept.built.as_ref().filter(|(at, _)| *at >= revision) {
                return Ok(Arc::clone(built));
            }
            // An error leaves nothing half updated behind.
            let mut updated = std::mem::take(kept);
            let (rules, signature, placed) = match basis {
                Basis::Live(version) => {
                    let placed =
                        updated.catch_up(db, competition.id, phase, version.id, visibility)?;
                    (
                        phase.settings.ranking(),
                        version.material.signature.clone(),
                        placed,
                    )
                }
                Basis::Frozen(edition) => frozen(db, edition, visibility)?,
            };
            let subject = subject(version, &rules, visibility, &placed);
            let analysis = match &subject {
                Some(subject) => db.board_analysis(phase.id, subject)?,
                None => None,
            };
            let named = aliases
                .then(|| db.organizers_teams(competition.id))
                .transpose()?;
            let built = Arc::new(Standings {
                analysed: analysis.is_some(),
                lines: lines(placed, &analysis.unwrap_or_default(), named.as_ref()),
                rules,
                signature,
                version,
                subject,
            });
            let step = built.lines.len().div_ceil(LINES_WEIGHED).max(1);
            let weighed = built.lines.iter().step_by(step);
            let rows: usize = weighed.map(|line| json_bytes(&*line.for_insiders)).sum();
            updated.bytes = rows * step + updated.runs.len() * RUN_BYTES;
            updated.built = Some((revision, Arc::clone(&built)));
            *kept = updated;
            Ok(built)
        })
    }
}

impl Kept {
    fn catch_up(
        &mut self,
        db: &mut Db,
        competition: CompetitionId,
        phase: &Phase,
        version: VersionId,
        visibility: Visibility,
    ) -> Result<Vec<Placed>> {
        let rules = phase.settings.ranking();
        let changed = db.runs_changed(phase.id, self.built.as_ref().map(|(at, _)| *at))?;
        for id in &changed {
            self.runs.remove(id);
        }
        db.each_scored(&changed, version, |run, scores| {
            if let Some(value) = rules.exact_value(&scores, visibility) {
                self.runs.insert(run.id, (run, value));
            }
        })?;

        let teams = db
            .teams(competition)?
            .into_iter()
            .map(|team| (team.id, team));
        let teams: HashMap<_, _> = teams.collect();
        let contender = |(run, value): &(BoardRun, Exact)| {
            Some(Contender {
                submission: run.id,
                team: run.team_id,
                received_at: run.received_at,
                standing: teams.get(&run.team_id)?.standing_of(run.standing),
                withdrawn: run.withdrawn_at.is_some(),
                primary: run.is_primary,
                value: *value,
            })
        };
        let contenders: Vec<_> = self.runs.values().filter_map(contender).collect();
        let in_play = count(
            contenders
                .iter()
                .filter(|run| run.is_in_play())
                .map(|run| run.team),
        );
        let placings = rules.place(&contenders);

        // Organizers can give a run other scores, which marks it as changed.
        let changed: HashSet<_> = changed.into_iter().collect();
        let before = self.built.iter().flat_map(|(_, built)| &built.lines);
        let mut known: HashMap<_, Shown> = before
            .filter(|line| !changed.contains(&line.submission))
            .map(|line| (line.submission, &line.for_insiders))
            .map(|(id, row)| (id, (row.value, row.interval, Arc::clone(&row.measures))))
            .collect();
        let ids = placings.iter().map(|placing| placing.submission);
        let unknown: Vec<_> = ids.filter(|id| !known.contains_key(id)).collect();
        db.each_scored(&unknown, version, |run, scores| {
            known.extend(shown(&rules, &scores, visibility).map(|shown| (run.id, shown)));
        })?;

        let placed = placings.into_iter().filter_map(|placing| {
            let (run, _) = self.runs.get(&placing.submission)?;
            let team = teams.get(&run.team_id)?;
            let row = Row {
                rank: placing.rank,
                team: team.name.clone(),
                affiliation: team.affiliation.clone(),
                run: run.name.clone(),
                standing: team.standing_of(run.standing),
                runs: in_play.get(&team.id).copied().unwrap_or(0),
                ..Row::new(run.id, team.id, run.received_at, known.remove(&run.id)?)
            };
            Some(Placed {
                alias: team.alias(),
                row,
            })
        });
        Ok(placed.collect())
    }
}

fn frozen(
    db: &mut Db,
    edition: &Edition,
    visibility: Visibility,
) -> Result<(RankingRules, String, Vec<Placed>)> {
    let results = db.edition_results(edition.id)?;
    let playing = results
        .runs
        .iter()
        .filter(|run| !run.withdrawn && run.standing.is_on_board());
    let in_play = count(playing.map(|run| run.team));
    let placed = results.lines().into_iter().filter_map(|(rank, run)| {
        let row = Row {
            rank,
            team: run.team_name.clone(),
            affiliation: run.affiliation.clone(),
            run: run.name.clone(),
            standing: run.standing,
            runs: in_play.get(&run.team).copied().unwrap_or(0),
            ..Row::new(
                run.submission,
                run.team,
                run.received_at,
                shown(&results.rules, &run.scores, visibility)?,
            )
        };
        Some(Placed {
            alias: run.team_alias.clone(),
            row,
        })
    });
    let placed = placed.collect();
    Ok((results.rules, results.signature, placed))
}

fn count(teams: impl Iterator<Item = TeamId>) -> HashMap<TeamId, usize> {
    let mut counts = HashMap::new();
    teams.for_each(|team| *counts.entry(team).or_default() += 1);
    counts
}

fn subject(
    version: VersionId,
    rules: &RankingRules,
    visibility: Visibility,
    placed: &[Placed],
) -> Option<String> {
    let ranked = placed.iter().filter(|it| it.row.rank.is_some());
    let runs: Vec<String> = ranked.map(|it| it.row.counted.to_string()).collect();
    let measure = rules.measure.as_deref().unwrap_or_default();
    let described = format!(
        "{version} {} {} {}\n{measure}",
        rules.rank_by,
        visibility.public_only,
        runs.join(",")
    );
    (runs.len() >= 2).then(|| sha256_hex(described))
}

/// `organizers_teams` is given while teams go by their aliases.
fn lines(
    placed: Vec<Placed>,
    analysis: &Uncertainty,
    organizers_teams: Option<&HashSet<TeamId>>,
) -> Vec<Line> {
    let analysed: HashMap<_, _> = analysis
        .lines
        .iter()
        .map(|it| (it.submission, it))
        .collect();
    let line = |Placed { alias, mut row }| {
        let team = row.team_id;
        if let Some(firmness) = analysed.get(&row.counted) {
            (row.ranks, row.groups) = (firmness.ranks, firmness.groups.clone());
        }
        let mut for_others = Row {
            submission: None,
            ..row.clone()
        };
        if organizers_teams.is_some_and(|own| !is_own_baseline(own, team, row.standing)) {
            // An affiliation or a run's name would give an anonymous team away.
            (for_others.team, for_others.affiliation, for_others.run) =
                (alias, String::new(), String::new());
        }
        Line {
            team,
            submission: row.counted,
            for_others: Arc::new(for_others),
            for_insiders: Arc::new(row),
        }
    };
    placed.into_iter().map(line).collect()
}
