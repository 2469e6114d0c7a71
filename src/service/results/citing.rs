//! Citing official results: BibTeX for an edition, and a permanent address for each team's result.

use std::fmt::Write;

use super::boards::published_edition;
use crate::domain::competition::Author;
use crate::domain::ids::SubmissionId;
use crate::domain::timestamp::Zone;
use crate::service::access::Access;
use crate::service::competitions::views::{self, Edition};
use crate::service::{Context, Error, PhasePath, Result};

/// How much of an edition's seal names it.
const SEAL_CHARS: usize = 16;
pub const NO_RESULT: Error = Error::NotFound("published result");

/// It holds no short name, since those can change.
pub fn result_path(run: SubmissionId, edition: i32) -> String {
    format!("/results/{run}/{edition}")
}

/// The phase of a run, if that has published this edition. Any other answer is the same, whatever the reason.
pub fn phase_of(cx: &Context, run: SubmissionId, edition: i32) -> Result<PhasePath> {
    cx.read(|db| {
        let run = db.submission(run)?.ok_or(NO_RESULT)?;
        let team = db.team(run.team_id)?.ok_or(NO_RESULT)?;
        let access = Access::by_id(db, cx, team.competition_id)?.ok_or(NO_RESULT)?;
        let phase = access.phase_by_id(run.phase_id)?;
        published_edition(phase, edition).map_err(|_| NO_RESULT)?;
        Ok(access.path_of(phase))
    })
}

/// The present address of the published edition whose seal starts so.
pub fn edition_url(cx: &Context, seal: &str) -> Result<String> {
    let is_meant = |edition: &&Edition| seal.len() >= SEAL_CHARS && edition.seal.starts_with(seal);
    let competitions = views::list(cx)?;
    let mut phases = competitions.iter().flat_map(|it| it.phases());
    let url = phases.find_map(|phase| {
        Some(format!(
            "{}?edition={}",
            phase.url,
            phase.editions.iter().find(is_meant)?.number
        ))
    });
    url.ok_or(NO_RESULT)
}

pub fn bibtex(cx: &Context, path: &PhasePath, number: i32) -> Result<String> {
    cx.visit(&path.competition, |_, access| {
        let (phase, settings) = (access.phase(path)?, &access.competition.settings);
        let edition = published_edition(phase, number)?;
        let date = edition
            .published_at
            .unwrap_or(cx.now)
            .in_zone(&Zone::default());
        // Double braces keep a title's capitals, and keep a group's name from being read as a person's.
        let kept = |text: String| format!("{{{}}}", escaped(&text));
        let written = |author: &Author| {
            if author.is_group {
                kept(author.name.to_owned())
            } else {
                escaped(author.name)
            }
        };
        let author = match &settings.authors()[..] {
            [] => kept(format!("The organizers of {}", settings.title)),
            authors => Vec::from_iter(authors.iter().map(written)).join(" and "),
        };
        let name = access.name_of(phase).replace(" · ", ", ");
        let fields = [
            ("author", Some(author)),
            (
                "title",
                Some(kept(format!(
                    "{}: Official results of {name}, edition {number}",
                    settings.title
                ))),
            ),
            ("year", Some(date.year().to_string())),
            (
                "url",
                cx.app
                    .public_link(&format!("/results/{:.SEAL_CHARS$}", edition.seal)),
            ),
            (
                "note",
                Some(format!(
                    "Published on {}. Seal {:.SEAL_CHARS$}",
                    date.date(),
                    edition.seal
                )),
            ),
        ];
        let mut entry = format!("@misc{{{},\n", path.file_name(&format!("edition-{number}")));
        for (name, value) in fields
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)))
        {
            let _ = writeln!(entry, "  {name:6} = {{{value}}},");
        }
        Ok(entry + "}\n")
    })
}

/// BibTeX counts even escaped braces, so those become commands too.
fn escaped(text: &str) -> String {
    let each = text.chars().map(|c| match c {
        '#' | '$' | '%' | '&' | '_' => format!("\\{c}"),
        '{' => "{\\textbraceleft}".to_owned(),
        '}' => "{\\textbraceright}".to_owned(),
        '\\' => "{\\textbackslash}".to_owned(),
        '^' => "{\\textasciicircum}".to_owned(),
        '~' => "{\\textasciitilde}".to_owned(),
        '<' => "{\\textless}".to_owned(),
        '>' => "{\\textgreater}".to_owned(),
        '|' => "{\\textbar}".to_owned(),
        _ => c.to_string(),
    });
    each.collect()
}
