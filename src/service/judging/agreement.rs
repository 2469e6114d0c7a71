//! Attaching a meta-evaluation of its judge to a track.

use std::fs;

use crate::domain::agreement::JudgeAgreement;
use crate::domain::competition::TrackSettings;
use crate::service::{Context, Error, Result};
use crate::store::files::Staged;

const MAX_BYTES: u64 = 2_000_000;

pub fn attach(
    cx: &Context,
    competition: &str,
    track: &str,
    file: &Staged,
) -> Result<JudgeAgreement> {
    cx.manage(competition, "agreement.attach", |db, access| {
        let track = access.track(track)?;
        let agreement = read(file)?;
        let mut versions = track
            .phases
            .iter()
            .filter_map(|it| access.competition.active_version(it));
        if versions.all(|version| version.material.judged.is_none()) {
            return Err(Error::refused(
                "not-judged",
                "No phase of this track has a judge.",
            ));
        }
        let settings = TrackSettings {
            agreement: Some(agreement.clone()),
            ..track.settings.clone()
        };
        settings.check()?;
        db.update_track(track.id, &settings)?;
        let (JudgeAgreement { judge, data, .. }, digest) = (&agreement, &file.file.sha256);
        let detail = format!("{}: {judge} on {data} (SHA-256 {digest})", settings.title);
        Ok((agreement, detail))
    })
}

pub fn remove(cx: &Context, competition: &str, track: &str) -> Result<()> {
    cx.manage(competition, "agreement.remove", |db, access| {
        let track = access.track(track)?;
        let settings = TrackSettings {
            agreement: None,
            ..track.settings.clone()
        };
        db.update_track(track.id, &settings)?;
        Ok(((), settings.title))
    })
}

fn read(file: &Staged) -> Result<JudgeAgreement> {
    let bytes = (file.file.size <= MAX_BYTES).then(|| fs::read(file.source().path()));
    let result = bytes
        .transpose()?
        .and_then(|bytes| serde_json::from_slice(&bytes).ok());
    result.and_then(JudgeAgreement::of).ok_or_else(|| {
        Error::invalid(
            "file",
            "Choose the agreement.json that “goldboard gauge meta-eval” wrote",
        )
    })
}
