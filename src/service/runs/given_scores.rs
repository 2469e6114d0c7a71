//! Scores from elsewhere: organizers download a table of a phase's runs, and upload it filled in.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::evaluation;
use crate::analysis::defused;
use crate::domain::commitment::sha256_hex;
use crate::domain::ids::{SubmissionId, TeamId};
use crate::domain::revision::Revision;
use crate::scoring::decode_file;
use crate::service::access::Access;
use crate::service::{Contents, Context, Download, Error, PhasePath, Result};
use crate::store::files::Staged;
use crate::store::given_scores::Given;
use crate::store::submissions::{Charge, Submission};
use crate::store::{Db, Window};

const ID: &str = "submission";
/// It has to fit in the form that confirms it.
const MAX_BYTES: u64 = 1_000_000;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ScoreTable {
    /// CSV or TSV, with a column `submission` and one for each measure.
    pub table: String,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Preview {
    pub measures: Vec<String>,
    /// The runs whose scores would change.
    pub changes: Vec<Change>,
    /// The runs that would still have none.
    pub unscored: Vec<SubmissionId>,
    pub revision: Revision,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Change {
    pub submission: SubmissionId,
    pub team: String,
    pub name: String,
    /// In the order of the measures.
    pub before: Option<Vec<f64>>,
    pub after: Vec<f64>,
}

impl ScoreTable {
    pub fn read(file: &Staged) -> Result<Self> {
        match file.file.size <= MAX_BYTES {
            true => Ok(Self {
                table: decode_file(file.source().path())?,
            }),
            false => Err(Error::TooLarge(
                "A table of scores can be at most 1 MB.".to_owned(),
            )),
        }
    }

    /// A row whose cells are all empty gives nothing.
    fn rows(&self, measures: &[String]) -> Result<Vec<(SubmissionId, Given)>> {
        let invalid = |message: String| Error::invalid("file", message);
        let head = self.table.lines().next().unwrap_or_default();
        let delimiter = [b'\t', b';']
            .into_iter()
            .find(|it| head.as_bytes().contains(it))
            .unwrap_or(b',');
        let mut reader = csv::ReaderBuilder::new();
        let mut reader = (reader
            .delimiter(delimiter)
            .flexible(true)
            .trim(csv::Trim::All))
        .from_reader(self.table.as_bytes());
        let names = reader
            .headers()
            .map_err(|error| invalid(error.to_string()))?
            .clone();
        let column = |name: &str| {
            let found = names
                .iter()
                .enumerate()
                .filter(|(_, it)| it.eq_ignore_ascii_case(name));
            match Vec::from_iter(found)[..] {
                [(place, _)] => Ok(place),
                _ => Err(invalid(format!(
                    "Choose a CSV or TSV file with one column named {name}"
                ))),
            }
        };
        let (id, columns) = (
            column(ID)?,
            measures
                .iter()
                .map(|it| column(it))
                .collect::<Result<Vec<_>>>()?,
        );
        let (mut rows, mut seen) = (Vec::new(), HashSet::new());
        for record in reader.records() {
            let record = record.map_err(|error| invalid(error.to_string()))?;
            let (line, cell) = (record.position().map_or(0, csv::Position::line), |at| {
                record.get(at).unwrap_or_default()
            });
            if record.iter().skip(names.len()).any(|it| !it.is_empty()) {
                return Err(invalid(format!(
                    "Line {line}: give no more cells than there are columns, and write 3.5 for 3,5"
                )));
            } else if columns.iter().all(|&at| cell(at).is_empty()) {
                continue;
            }
            // Where cells are parted by semicolons, the comma is the decimal mark.
            let number = |(name, &at): (&String, &usize)| {
                let text = if delimiter == b';' {
                    cell(at).replace(',', ".")
                } else {
                    cell(at).to_owned()
                };
                let number = text.parse().ok().filter(|it: &f64| it.is_finite());
                Ok((
                    name.clone(),
                    number.ok_or_else(|| {
                        invalid(format!("Line {line}: give a number such as 3.5 for {name}"))
                    })?,
                ))
            };
            let run = cell(id)
                .parse()
                .ok()
                .map(SubmissionId)
                .filter(|&it| seen.insert(it));
            let run = run.ok_or_else(|| {
                invalid(format!(
                    "Line {line}: give a submission’s number, and each only once"
                ))
            })?;
            rows.push((
                run,
                measures
                    .iter()
                    .zip(&columns)
                    .map(number)
                    .collect::<Result<_>>()?,
            ));
        }
        Ok(rows)
    }
}

/// A phase's runs that can be given scores, oldest first.
struct Sheet {
    measures: Vec<String>,
    runs: Vec<Submission>,
    teams: HashMap<TeamId, String>,
    given: BTreeMap<SubmissionId, Given>,
}

impl Sheet {
    fn of(db: &mut Db, access: &Access, path: &PhasePath) -> Result<Self> {
        let phase = access.phase(path)?;
        let version = access
            .competition
            .active_version(phase)
            .map(|it| &it.material);
        let material = version.filter(|it| it.has_gold() && it.settings.is_scored_elsewhere());
        let refusal = || {
            Error::refused(
                "not-scored-elsewhere",
                "This phase takes no scores from elsewhere.",
            )
        };
        let settings = &material.ok_or_else(refusal)?.settings;
        let mut runs = db.submissions(&[phase.id], None, Window::ALL)?.0;
        runs.retain(|it| it.valid && it.charge != Charge::Refunded);
        runs.reverse();
        Ok(Self {
            measures: settings.declared_measures(),
            teams: HashMap::from_iter(
                db.teams(access.competition.id)?
                    .into_iter()
                    .map(|it| (it.id, it.name)),
            ),
            given: db.given_scores(phase.id)?,
            runs,
        })
    }

    fn values(&self, given: &Given) -> Option<Vec<f64>> {
        self.measures
            .iter()
            .map(|name| given.get(name).copied())
            .collect()
    }

    fn before(&self, run: SubmissionId) -> Option<Vec<f64>> {
        self.values(self.given.get(&run)?)
    }

    fn state(&self) -> Value {
        let given = json!([self.measures, Vec::from_iter(&self.given)]).to_string();
        json!({"scores": format!("another table ({:.8})", sha256_hex(given))})
    }

    fn preview(&self, table: &ScoreTable) -> Result<Preview> {
        let (rows, mut changes) = (table.rows(&self.measures)?, Vec::new());
        let runs: HashMap<_, _> = self.runs.iter().map(|it| (it.id, it)).collect();
        for (id, given) in &rows {
            let foreign = || {
                Error::invalid(
                    "file",
                    format!("Leave out submission {id}, which is no valid run of this phase"),
                )
            };
            let (run, after) = (
                runs.get(id).ok_or_else(foreign)?,
                self.values(given).unwrap_or_default(),
            );
            if self.before(*id).as_ref() != Some(&after) {
                changes.push(Change {
                    submission: *id,
                    team: self.teams.get(&run.team_id).cloned().unwrap_or_default(),
                    name: run.name.clone(),
                    before: self.before(*id),
                    after,
                });
            }
        }
        let listed: HashSet<_> = rows.iter().map(|it| it.0).collect();
        let in_play = self
            .runs
            .iter()
            .filter(|it| it.withdrawn_at.is_none())
            .map(|it| it.id);
        Ok(Preview {
            measures: self.measures.clone(),
            unscored: in_play
                .filter(|id| self.before(*id).is_none() && !listed.contains(id))
                .collect(),
            revision: Revision::of(&self.state()),
            changes,
        })
    }
}

pub fn measures(cx: &Context, path: &PhasePath) -> Result<Vec<String>> {
    cx.inspect(&path.competition, |db, access| {
        Ok(Sheet::of(db, access, path)?.measures)
    })
}

/// The table to fill in, with the scores so far.
pub fn download(cx: &Context, path: &PhasePath) -> Result<Download> {
    let sheet = cx.inspect(&path.competition, |db, access| Sheet::of(db, access, path))?;
    let mut writer = csv::Writer::from_writer(Vec::new());
    let head = [ID, "team", "run"]
        .into_iter()
        .chain(sheet.measures.iter().map(String::as_str));
    writer.write_record(head).map_err(anyhow::Error::from)?;
    for run in sheet.runs.iter().filter(|it| it.withdrawn_at.is_none()) {
        let team = sheet.teams.get(&run.team_id).map_or("", String::as_str);
        let before = sheet.before(run.id);
        let scores = (0..sheet.measures.len()).map(|at| {
            before
                .as_ref()
                .map_or(String::new(), |it| it[at].to_string())
        });
        let cells = [run.id.to_string(), defused(team), defused(&run.name)]
            .into_iter()
            .chain(scores);
        writer.write_record(cells).map_err(anyhow::Error::from)?;
    }
    Ok(Download {
        name: path.file_name("scores.csv"),
        contents: Contents::Bytes(writer.into_inner().map_err(|error| error.into_error())?),
    })
}

pub fn preview(cx: &Context, path: &PhasePath, table: &ScoreTable) -> Result<Preview> {
    cx.inspect(&path.competition, |db, access| {
        Sheet::of(db, access, path)?.preview(table)
    })
}

/// Runs that the table leaves out keep their scores. Published results stay as they are.
pub fn apply(cx: &Context, path: &PhasePath, table: &ScoreTable) -> Result<Preview> {
    cx.manage(&path.competition, "scores.upload", |db, access| {
        let (sheet, phase) = (Sheet::of(db, access, path)?, access.phase(path)?);
        cx.require_current(&sheet.state())?;
        let preview = sheet.preview(table)?;
        let set = access.competition.gold_set(&phase.settings.task);
        let mut lines = Vec::new();
        for Change {
            submission, after, ..
        } in &preview.changes
        {
            db.give_scores(
                *submission,
                &sheet
                    .measures
                    .iter()
                    .cloned()
                    .zip(after.iter().copied())
                    .collect(),
            )?;
            for version in set.iter().flat_map(|it| it.current()) {
                db.delete_evaluation(*submission, version.id)?;
                evaluation::queue(
                    db,
                    access.competition.id,
                    (*submission, 0),
                    version,
                    None,
                    cx.now,
                )?;
            }
            lines.push(format!("no. {submission} gets {after:?}"));
        }
        let detail = format!(
            "{}, for {}: {}",
            access.name_of(phase),
            sheet.measures.join(", "),
            lines.join("; ")
        );
        Ok((preview, detail))
    })
}
