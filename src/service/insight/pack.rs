//! The tables, figures and data of a phase's overview paper, as one zip.

use std::collections::{HashMap, HashSet};

use anyhow::Context as _;

use super::{Vantage, ensemble, note_access, nothing_scored};
use crate::analysis::{
    Entry, PackInput, PackOverall, PackOverallRow, PackRun, PackTeam, PackTrack, RunMark,
    analyse_board, pack,
};
use crate::domain::choice::Choice;
use crate::domain::fields::{Answers, FieldDefinition, FieldKind, Subject};
use crate::domain::ids::SubmissionId;
use crate::domain::ranking::Standing;
use crate::domain::results::{Results, ScoredRun};
use crate::scoring::{Tallies, human_bytes};
use crate::service::access::Access;
use crate::service::people::consent::is_own_baseline;
use crate::service::results::overall::{self, OverallBoard};
use crate::service::results::{analysing, boards};
use crate::service::transfer::archive::Archive;
use crate::service::{Context, Download, Error, PhasePath, Result};
use crate::store::competitions::Phase;
use crate::store::tallies::StoredTallies;
use crate::store::{Db, Window};

/// With more runs than this, a pack has only those on the board.
pub const MAX_RUNS: usize = 2000;

/// All that is read from the database.
struct Gathered {
    vantage: Vantage,
    title: String,
    secret: String,
    results: Results,
    teams: Vec<PackTeam>,
    /// The board's lines first.
    runs: Vec<Described>,
    tallies: HashMap<SubmissionId, StoredTallies>,
    overall: Option<PackOverall>,
}

struct Described {
    id: SubmissionId,
    team: String,
    name: String,
    mark: RunMark,
    counted: bool,
    rank: Option<u32>,
    fields: Vec<(String, String)>,
}

/// Of the published results, or else of the board as it stands. `voters` adds their ensemble.
pub fn download(cx: &Context, path: &PhasePath, voters: &[SubmissionId]) -> Result<Download> {
    note_access(cx, path, "overview.download")?;
    let found = cx.inspect(&path.competition, |db, access| {
        gather(db, cx, access, access.phase(path)?)
    })?;
    let ensemble = match voters {
        [] => Vec::new(),
        _ => ensemble::thresholds(cx, path, voters)?,
    };
    let _turn = cx.turn_to_analyse()?;
    let tallies = unpacked(cx, &found.tallies)?;
    let runs = found.runs.into_iter().map(|run| {
        Ok(PackRun {
            id: run.id.0,
            tallies: tallies
                .get(&run.id)
                .context("a scored run has no tallies")?,
            team: run.team,
            name: run.name,
            mark: run.mark,
            counted: run.counted,
            rank: run.rank,
            fields: run.fields,
        })
    });
    let runs = runs.collect::<Result<Vec<_>>>()?;
    let entries = runs.iter().map(|run| Entry {
        id: run.id,
        ranked: run.rank.is_some(),
        tallies: run.tallies,
    });
    let (entries, target) = (
        entries.collect::<Vec<_>>(),
        analysing::target(&found.results.rules),
    );
    let files = pack(&PackInput {
        title: &found.title,
        signature: &found.results.signature,
        target: &target,
        decimals: found.results.rules.decimals,
        teams: &found.teams,
        runs: &runs,
        board: &analyse_board(&entries, &target, |_| true).context("cannot analyse the board")?,
        gold: &found.vantage.version.material.summary,
        ensemble: &ensemble,
        overall: found.overall.as_ref(),
        secret: &found.secret,
    })?;
    let mut archive = Archive::new(&cx.app)?;
    for (name, bytes) in files {
        archive.add_text(&name, &bytes)?;
    }
    archive.finish(path.file_name("overview.zip"))
}

/// The pack is drawn in this process, so its size is checked first.
fn unpacked(
    cx: &Context,
    stored: &HashMap<SubmissionId, StoredTallies>,
) -> Result<HashMap<SubmissionId, Tallies>> {
    let most = cx.app.config.budget.each.memory;
    if stored
        .values()
        .map(StoredTallies::bytes_unpacked)
        .sum::<u64>()
        > most
    {
        return Err(Error::TooLarge(format!(
            "These runs’ counts take more than the limit of {} of memory. Hide runs that are not needed, or have --max-run-memory raised.",
            human_bytes(most)
        )));
    }
    stored
        .iter()
        .map(|(id, it)| Ok((*id, it.unpack()?)))
        .collect()
}

fn gather(db: &mut Db, cx: &Context, access: &Access, phase: &Phase) -> Result<Gathered> {
    let vantage = Vantage::new(cx, access, phase)?;
    let results = match phase.published() {
        Some(edition) => db.edition_results(edition.id)?,
        None => boards::live_results(db, access, phase, &vantage.version, vantage.visibility)?,
    };
    let lines = results.lines();
    let on_board: HashSet<_> = lines.iter().map(|(_, run)| run.submission).collect();
    let in_play = results
        .runs
        .iter()
        .filter(|run| !run.withdrawn && run.standing.is_on_board());
    let all_fit = in_play.clone().count() <= MAX_RUNS;
    let others = in_play.filter(|run| all_fit && !on_board.contains(&run.submission));
    let chosen: Vec<_> = lines
        .into_iter()
        .chain(others.map(|run| (None, run)))
        .collect();
    if chosen.is_empty() {
        return Err(nothing_scored());
    }

    // The pack is for publication, so it keeps anonymous teams so.
    let named = !access.competition.settings.aliases;
    let own_teams = db.organizers_teams(access.competition.id)?;
    let team_name = |run: &ScoredRun| {
        if named || is_own_baseline(&own_teams, run.team, run.standing) {
            &run.team_name
        } else {
            &run.team_alias
        }
        .clone()
    };
    let answered = |on: Subject, answers: Option<&Answers>| -> Vec<_> {
        let asked = access
            .fields(on)
            .into_iter()
            .filter(|field| named && field.kind != FieldKind::Consent);
        let answer =
            |field: &FieldDefinition| answers.map_or("", |answers| answers.to(field)).to_owned();
        // The table of teams has a column of this name already.
        let title = |field: &FieldDefinition| match field.label.eq_ignore_ascii_case("affiliation")
        {
            true => format!("{} (answer)", field.label),
            false => field.label.clone(),
        };
        asked.map(|field| (title(&field), answer(&field))).collect()
    };
    let submissions = db.submissions(&[phase.id], None, Window::ALL)?.0;
    let run_answers: HashMap<_, _> = submissions
        .into_iter()
        .map(|it| (it.id, it.answers))
        .collect();
    let team_answers = db
        .teams(access.competition.id)?
        .into_iter()
        .map(|it| (it.id, it.answers));
    let (team_answers, mut listed): (HashMap<_, _>, _) = (team_answers.collect(), HashSet::new());
    let teams = chosen
        .iter()
        .filter(|(_, run)| listed.insert(run.team))
        .map(|(_, run)| {
            let affiliation = named.then(|| ("Affiliation".to_owned(), run.affiliation.clone()));
            let answers = answered(Subject::Team, team_answers.get(&run.team));
            PackTeam {
                name: team_name(run),
                fields: affiliation.into_iter().chain(answers).collect(),
            }
        });
    let runs = chosen.iter().map(|&(rank, run)| Described {
        id: run.submission,
        team: team_name(run),
        name: if named {
            run.name.clone()
        } else {
            format!("No. {}", run.submission)
        },
        mark: match run.standing {
            Standing::Baseline => RunMark::Baseline,
            Standing::Late => RunMark::Late,
            _ => RunMark::Regular,
        },
        counted: on_board.contains(&run.submission),
        rank,
        fields: answered(Subject::Run, run_answers.get(&run.submission)),
    });
    let (teams, runs): (_, Vec<_>) = (teams.collect(), runs.collect());
    let set = access
        .competition
        .gold_set(&phase.settings.task)
        .context("the gold set is gone")?;
    // Publishing one phase's pack must not give away what another phase withholds.
    let url = access.path_of(phase).url();
    let overall = overall::board(db, cx, &access.as_visitor())?
        .filter(|board| board.tracks.iter().any(|track| track.url == url));
    Ok(Gathered {
        overall: overall.map(overall_table),
        tallies: db.tallies(
            &runs.iter().map(|run| run.id).collect::<Vec<_>>(),
            vantage.version.id,
        )?,
        title: format!(
            "{}: {}",
            access.competition.settings.title,
            access.name_of(phase)
        ),
        secret: set.split_seed.clone(),
        vantage,
        results,
        teams,
        runs,
    })
}

fn overall_table(board: OverallBoard) -> PackOverall {
    let state = match (board.official, board.is_public_only()) {
        (true, _) => "",
        (false, false) => ", provisional",
        (false, true) => ", provisional, with some scores on the public part of the gold",
    };
    let tracks = board.tracks.iter().map(|track| PackTrack {
        title: track.title.clone(),
        figure: track.figure.clone(),
        decimals: track.decimals,
    });
    let rows = board.rows.iter().map(|row| PackOverallRow {
        team: row.team.clone(),
        place: row.rank.zip(row.value),
        tracks: Vec::from_iter(row.tracks.iter().map(|it| it.rank.zip(it.value))),
    });
    PackOverall {
        caption: format!("The overall board{state}. {}", board.statement),
        mean_title: board.rules.by.title(),
        mean_decimals: board.decimals(),
        tracks: tracks.collect(),
        rows: rows.collect(),
    }
}
