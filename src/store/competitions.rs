//! Competitions with their tracks and phases.

use anyhow::Result;
use diesel::prelude::*;
use serde::{Deserialize, Serialize};

use super::Db;
use super::columns::json;
use super::editions::Edition;
use super::files::StoredFile;
use super::gold::{GoldSet, Version};
use super::schema::{competitions, organizers, phases, tracks, users};
use super::users::User;
use crate::domain::competition::{CompetitionSettings, TrackSettings};
use crate::domain::disclosure::Visibility;
use crate::domain::ids::{CompetitionId, PhaseId, TrackId, UserId};
use crate::domain::phase::PhaseSettings;
use crate::domain::split::Documents;
use crate::domain::timestamp::Timestamp;

/// A competition with everything that shapes it, read in one snapshot.
#[derive(Clone, Debug)]
pub struct Competition {
    pub id: CompetitionId,
    pub settings: CompetitionSettings,
    pub tracks: Vec<Track>,
    pub gold_sets: Vec<GoldSet>,
    /// For its pages, and its logo.
    pub images: Attachments,
}

#[derive(Clone, Debug)]
pub struct Track {
    pub id: TrackId,
    pub settings: TrackSettings,
    pub phases: Vec<Phase>,
}

#[derive(Clone, Debug)]
pub struct Phase {
    pub id: PhaseId,
    pub settings: PhaseSettings,
    pub attachments: Attachments,
    /// Oldest first. Only the last can be unpublished.
    pub editions: Vec<Edition>,
}

/// Files released with a phase besides those of its task, such as training data.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Attachments(pub Vec<StoredFile>);

impl Competition {
    pub fn phases(&self) -> impl Iterator<Item = (&Track, &Phase)> {
        self.tracks
            .iter()
            .flat_map(|track| track.phases.iter().map(move |phase| (track, phase)))
    }

    /// The files for visitors that belong to no task.
    pub fn attached_files(&self) -> impl Iterator<Item = &StoredFile> {
        let of_phases = self.phases().flat_map(|(_, phase)| &phase.attachments.0);
        of_phases.chain(&self.images.0)
    }

    pub fn phase_ids(&self) -> Vec<PhaseId> {
        self.phases().map(|(_, phase)| phase.id).collect()
    }

    pub fn track_of(&self, phase: &Phase) -> Option<&Track> {
        let found = self.phases().find(|(_, other)| other.id == phase.id);
        found.map(|(track, _)| track)
    }

    /// The phase's title, with its track's where there are several tracks.
    pub fn name_of(&self, phase: &Phase) -> String {
        match self.track_of(phase).filter(|_| self.tracks.len() > 1) {
            Some(track) => format!("{} · {}", track.settings.title, phase.settings.title),
            None => phase.settings.title.clone(),
        }
    }

    /// As in `“Test” and “Rerun”`.
    pub fn quoted_names<'a>(&self, phases: impl IntoIterator<Item = &'a Phase>) -> String {
        let names = phases
            .into_iter()
            .map(|phase| format!("“{}”", self.name_of(phase)));
        Vec::from_iter(names).join(" and ")
    }

    pub fn gold_set(&self, slug: &str) -> Option<&GoldSet> {
        self.gold_sets.iter().find(|set| set.slug == slug)
    }

    /// The version that new runs of `phase` are checked and scored against.
    pub fn active_version(&self, phase: &Phase) -> Option<&Version> {
        self.gold_set(&phase.settings.task)?.active()
    }

    /// Tells which scored documents `visibility` takes in.
    pub fn documents_through(&self, phase: &Phase, visibility: Visibility) -> Documents {
        match visibility.public_only {
            true => self.public_documents(phase),
            false => Documents::All,
        }
    }

    pub fn public_documents(&self, phase: &Phase) -> Documents {
        let set = self.gold_set(&phase.settings.task);
        set.map_or(Documents::None, |set| Documents::Public {
            seed: set.split_seed.clone(),
            private_percent: phase.settings.private_percent,
        })
    }

    pub fn phases_using(&self, set: &GoldSet) -> Vec<PhaseId> {
        let using = self
            .phases()
            .filter(|(_, phase)| phase.settings.task == set.slug);
        using.map(|(_, phase)| phase.id).collect()
    }
}

impl Phase {
    /// The official results that stand now.
    pub fn published(&self) -> Option<&Edition> {
        self.editions
            .iter()
            .rfind(|edition| edition.published_at.is_some())
    }

    pub fn under_review(&self) -> Option<&Edition> {
        self.editions
            .last()
            .filter(|edition| edition.published_at.is_none())
    }
}

impl Db {
    pub fn competition_id(&mut self, slug: &str) -> Result<Option<CompetitionId>> {
        let named = competitions::table.filter(competitions::slug.eq(slug));
        Ok(named.select(competitions::id).first(self).optional()?)
    }

    /// Newest first.
    pub fn competition_ids(&mut self) -> Result<Vec<CompetitionId>> {
        Ok(competitions::table
            .order(competitions::id.desc())
            .select(competitions::id)
            .load(self)?)
    }

    pub fn competition(&mut self, id: CompetitionId) -> Result<Competition> {
        let (settings, images) = competitions::table
            .find(id.0)
            .select((competitions::settings, competitions::images))
            .first(self)?;
        let own_tracks = tracks::table.filter(tracks::competition_id.eq(id.0));
        let track_rows: Vec<(TrackId, TrackSettings)> = own_tracks
            .order(tracks::id)
            .select((tracks::id, tracks::settings))
            .load(self)?;
        let phase_rows: Vec<(PhaseId, TrackId, PhaseSettings, Attachments)> = own_tracks
            .inner_join(phases::table)
            .order(phases::id)
            .select((
                phases::id,
                phases::track_id,
                phases::settings,
                phases::attachments,
            ))
            .load(self)?;
        let editions = self.editions(phase_rows.iter().map(|row| row.0))?;

        let track = |(id, settings)| Track {
            id,
            settings,
            phases: Vec::new(),
        };
        let mut tracks: Vec<Track> = track_rows.into_iter().map(track).collect();
        for (id, track_id, settings, attachments) in phase_rows {
            let editions = editions
                .iter()
                .filter(|edition| edition.phase_id == id)
                .cloned()
                .collect();
            if let Some(track) = tracks.iter_mut().find(|track| track.id == track_id) {
                track.phases.push(Phase {
                    id,
                    settings,
                    attachments,
                    editions,
                });
            }
        }
        for track in &mut tracks {
            track
                .phases
                .sort_by_key(|phase| (phase.settings.kind, phase.settings.opens));
        }
        Ok(Competition {
            id,
            settings,
            tracks,
            gold_sets: self.gold_sets(id)?,
            images,
        })
    }

    pub fn insert_competition(
        &mut self,
        settings: &CompetitionSettings,
        now: Timestamp,
    ) -> Result<CompetitionId> {
        let row = (
            competitions::slug.eq(&settings.slug),
            competitions::settings.eq(json(settings)?),
            competitions::created_at.eq(now.0),
        );
        Ok(diesel::insert_into(competitions::table)
            .values(row)
            .returning(competitions::id)
            .get_result(self)?)
    }

    pub fn update_competition(
        &mut self,
        id: CompetitionId,
        settings: &CompetitionSettings,
    ) -> Result<()> {
        let row = (
            competitions::slug.eq(&settings.slug),
            competitions::settings.eq(json(settings)?),
        );
        diesel::update(competitions::table.find(id.0))
            .set(row)
            .execute(self)?;
        Ok(())
    }

    pub fn set_images(&mut self, id: CompetitionId, images: &Attachments) -> Result<()> {
        diesel::update(competitions::table.find(id.0))
            .set(competitions::images.eq(json(images)?))
            .execute(self)?;
        Ok(())
    }

    pub fn insert_track(
        &mut self,
        competition: CompetitionId,
        settings: &TrackSettings,
    ) -> Result<TrackId> {
        let row = (
            tracks::competition_id.eq(competition.0),
            tracks::settings.eq(json(settings)?),
        );
        Ok(diesel::insert_into(tracks::table)
            .values(row)
            .returning(tracks::id)
            .get_result(self)?)
    }

    pub fn update_track(&mut self, id: TrackId, settings: &TrackSettings) -> Result<()> {
        diesel::update(tracks::table.find(id.0))
            .set(tracks::settings.eq(json(settings)?))
            .execute(self)?;
        Ok(())
    }

    pub fn delete_track(&mut self, id: TrackId) -> Result<()> {
        diesel::delete(tracks::table.find(id.0)).execute(self)?;
        Ok(())
    }

    pub fn insert_phase(
        &mut self,
        track: TrackId,
        settings: &PhaseSettings,
        attachments: &Attachments,
    ) -> Result<PhaseId> {
        let row = (
            phases::track_id.eq(track.0),
            phases::settings.eq(json(settings)?),
            phases::attachments.eq(json(attachments)?),
        );
        Ok(diesel::insert_into(phases::table)
            .values(row)
            .returning(phases::id)
            .get_result(self)?)
    }

    pub fn update_phase(
        &mut self,
        id: PhaseId,
        settings: &PhaseSettings,
        attachments: &Attachments,
    ) -> Result<()> {
        let row = (
            phases::settings.eq(json(settings)?),
            phases::attachments.eq(json(attachments)?),
        );
        diesel::update(phases::table.find(id.0))
            .set(row)
            .execute(self)?;
        Ok(())
    }

    pub fn delete_phase(&mut self, id: PhaseId) -> Result<()> {
        diesel::delete(phases::table.find(id.0)).execute(self)?;
        Ok(())
    }

    pub fn organizers(&mut self, competition: CompetitionId) -> Result<Vec<User>> {
        let own = organizers::table
            .inner_join(users::table)
            .filter(organizers::competition_id.eq(competition.0));
        Ok(own.order(users::id).select(User::as_select()).load(self)?)
    }

    pub fn is_organizer(&mut self, competition: CompetitionId, user: UserId) -> Result<bool> {
        Ok(organizers::table
            .find((competition.0, user.0))
            .count()
            .get_result::<i64>(self)?
            > 0)
    }

    pub fn add_organizer(&mut self, competition: CompetitionId, user: UserId) -> Result<()> {
        self.remove_organizer(competition, user)?;
        let row = (
            organizers::competition_id.eq(competition.0),
            organizers::user_id.eq(user.0),
        );
        diesel::insert_into(organizers::table)
            .values(row)
            .execute(self)?;
        Ok(())
    }

    pub fn remove_organizer(&mut self, competition: CompetitionId, user: UserId) -> Result<()> {
        diesel::delete(organizers::table.find((competition.0, user.0))).execute(self)?;
        Ok(())
    }
}
