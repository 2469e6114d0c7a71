//! Files that organizers ask each team for, such as a description of its system.

use crate::domain::check::file_name_from;
use crate::domain::fields::FieldDefinition;
use crate::domain::ids::TeamId;
use crate::scoring::human_bytes;
use crate::service::access::Access;
use crate::service::throttle::TEAM_FILES;
use crate::service::transfer::archive::Archive;
use crate::service::transfer::tables;
use crate::service::{Context, Download, Error, Result};
use crate::store::Db;
use crate::store::files::Staged;
pub use crate::store::team_files::TeamFile;

fn question<'a>(access: &'a Access, key: &str) -> Result<&'a FieldDefinition> {
    let mut questions = access.competition.settings.file_questions();
    questions
        .find(|it| it.key == key)
        .ok_or(Error::NotFound("question"))
}

/// Checked before the file is read, so that strangers cannot write to the disk.
pub fn require_team(cx: &Context, competition: &str, key: &str) -> Result<()> {
    cx.visit(competition, |_, access| {
        access.own_team()?;
        question(access, key).map(drop)
    })
}

/// In place of the team's earlier file.
pub fn upload(cx: &Context, competition: &str, key: &str, mut staged: Staged) -> Result<TeamFile> {
    cx.visit(competition, |_, access| check(access, key, &staged))?;
    cx.app.files.secure(&mut staged)?;
    cx.act(competition, |db, access| {
        check(access, key, &staged)?;
        let mut team = access.own_team()?.clone();
        TEAM_FILES.spend(db, team.id, cx.now)?;
        let answer = TeamFile {
            team_id: team.id,
            question: key.to_owned(),
            file: cx.app.files.keep(staged)?,
            received_at: cx.now,
        };
        db.save_team_file(&answer)?;
        // Its name stands for it wherever answers are listed or missed.
        team.answers
            .0
            .insert(key.to_owned(), answer.file.name.clone());
        db.update_team(&team)?;
        Ok(answer)
    })
}

fn check(access: &Access, key: &str, staged: &Staged) -> Result<()> {
    access.own_team()?;
    let (question, file) = (question(access, key)?, &staged.file);
    let endings = question.endings();
    if let Some(closes) = question.closes.filter(|_| question.is_closed(access.now)) {
        return Err(Error::refused(
            "closed",
            format!(
                "The deadline for “{}” was {}. Ask the organizers.",
                question.label,
                closes.utc()
            ),
        ));
    }
    if file.size > question.max_bytes() {
        let most = human_bytes(question.max_bytes());
        return Err(Error::TooLarge(format!(
            "This file is larger than {most}, the limit for “{}”.",
            question.label
        )));
    }
    if file.size == 0 {
        return Err(Error::invalid("file", "Choose a file that is not empty"));
    }
    match endings.is_empty()
        || endings
            .iter()
            .any(|ending| file.name.to_lowercase().ends_with(ending))
    {
        true => Ok(()),
        false => Err(Error::invalid(
            "file",
            format!("Choose a file whose name ends in {}", endings.join(" or ")),
        )),
    }
}

/// The caller's team's file or, for organizers, that of `team`.
pub fn download(
    cx: &Context,
    competition: &str,
    team: Option<TeamId>,
    key: &str,
) -> Result<Download> {
    let of = |db: &mut Db, team| {
        let found = db
            .team_files(team)?
            .into_iter()
            .find(|it| it.question == key);
        found.ok_or(Error::NotFound("file"))
    };
    let answer = match team {
        Some(team) => cx.inspect(competition, |db, access| {
            let team = access.any_team(db, team)?;
            of(db, team.id)
        }),
        None => cx.visit(competition, |db, access| of(db, access.own_team()?.id)),
    };
    Download::stored(&cx.app, &answer?.file)
}

/// A zip of every team's file, each named after its team, and a list of them.
pub fn download_all(cx: &Context, competition: &str, key: &str) -> Result<Download> {
    let answers = cx.manage(competition, "files.download", |db, access| {
        let label = question(access, key)?.label.clone();
        let mut answers = Vec::new();
        for team in db.teams(access.competition.id)? {
            let file = db
                .team_files(team.id)?
                .into_iter()
                .find(|it| it.question == key);
            answers.push((team, file));
        }
        Ok((answers, label))
    })?;
    let mut archive = Archive::new(&cx.app)?;
    let mut listed = Vec::new();
    for (team, answer) in answers {
        let path = answer.as_ref().map(|it| {
            let name = file_name_from(&team.name.replace(['/', '\\'], "_"));
            format!("{}-{name:.40}/{}", team.number, it.file.name)
        });
        if let Some((answer, path)) = answer.as_ref().zip(path.as_ref()) {
            archive.add_stored(path, &answer.file.sha256)?;
        }
        listed.push((team.name, path, answer.map(|it| it.received_at)));
    }
    archive.add_text("files.csv", &tables::team_files(&listed)?)?;
    archive.finish(format!("{competition}-{key}.zip"))
}
