//! Creating a competition and changing its own settings.

use std::collections::HashMap;

use super::describe_changes;
use crate::domain::check::free_slug;
use crate::domain::competition::{CompetitionSettings, TrackSettings};
use crate::domain::consent::dropped;
use crate::domain::disclosure::Disclosure;
use crate::domain::ids::CompetitionId;
use crate::domain::phase::PhaseSettings;
use crate::service::people::consent;
use crate::service::{Context, Error, Result};
use crate::store::competitions::Attachments;
use crate::store::tokens::Secret;
use crate::store::{Db, Window};

/// The gold set of the phase that a competition made in the browser starts with.
pub const FIRST_GOLD_SET: &str = "test";

/// Creates a competition, and gives its short name. With `first_phase`, it starts with one track and one phase of that disclosure.
pub fn create(
    cx: &Context,
    settings: &CompetitionSettings,
    first_phase: Option<Disclosure>,
) -> Result<String> {
    cx.require_creator()?;
    cx.write(|db| {
        let mut settings = settings.clone();
        if settings.slug.is_empty() {
            settings.slug = free_slug(&settings.title, "competition", |slug| {
                db.competition_id(slug).map(|id| id.is_some())
            })?;
        }
        settings.check()?;
        let id = insert(db, cx, &settings, "competition.create")?;
        if let Some(disclosure) = first_phase {
            let track = TrackSettings {
                slug: "main".into(),
                title: "Main track".into(),
                ..Default::default()
            };
            let (slug, title, task) = ("test".into(), "Test".into(), FIRST_GOLD_SET.into());
            let phase = PhaseSettings {
                slug,
                title,
                task,
                disclosure,
                ..Default::default()
            };
            db.insert_gold_set(id, FIRST_GOLD_SET, &Secret::generate()?.0)?;
            let track = db.insert_track(id, &track)?;
            db.insert_phase(track, &phase, &Attachments::default())?;
        }
        Ok(settings.slug)
    })
}

/// Stores a new competition with the caller as its organizer.
pub(in crate::service) fn insert(
    db: &mut Db,
    cx: &Context,
    settings: &CompetitionSettings,
    action: &str,
) -> Result<CompetitionId> {
    require_free(db, &settings.slug, None)?;
    let id = db.insert_competition(settings, cx.now)?;
    let user = cx.user.as_ref().map(|user| user.id);
    if let Some(user) = user {
        db.add_organizer(id, user)?;
    }
    db.audit(Some(id), user, action, &settings.title, cx.now)?;
    Ok(id)
}

/// Applies `edit` to the current settings, inside the transaction that saves them.
pub fn update(
    cx: &Context,
    slug: &str,
    edit: impl FnOnce(&mut CompetitionSettings) -> Result<()>,
) -> Result<CompetitionSettings> {
    cx.manage(slug, "competition.update", |db, access| {
        let (id, old) = (access.competition.id, &access.competition.settings);
        cx.require_current(old)?;
        let mut settings = old.clone();
        edit(&mut settings)?;
        settings.check()?;
        require_free(db, &settings.slug, Some(id))?;
        consent::keep_refusals(
            db,
            &access.competition,
            &dropped(&old.fields, &settings.fields),
        )?;
        db.update_competition(id, &settings)?;
        let changes = describe_changes(old, &settings);
        Ok((settings, changes))
    })
}

/// How many teams or runs have answered each question, by its key. Removed questions are among them.
pub fn answer_counts(cx: &Context, slug: &str) -> Result<HashMap<String, usize>> {
    cx.inspect(slug, |db, access| {
        let teams = db
            .teams(access.competition.id)?
            .into_iter()
            .map(|it| it.answers);
        let runs = db
            .submissions(&access.phase_ids(), None, Window::ALL)?
            .0
            .into_iter()
            .map(|it| it.answers);
        let mut counts = HashMap::new();
        for (key, answer) in teams.chain(runs).flat_map(|answers| answers.0) {
            *counts.entry(key).or_default() += usize::from(!answer.is_empty());
        }
        Ok(counts)
    })
}

fn require_free(db: &mut Db, slug: &str, own: Option<CompetitionId>) -> Result<()> {
    match db.competition_id(slug)? {
        Some(other) if Some(other) != own => Err(Error::invalid(
            "slug",
            format!("Another competition has the short name “{slug}”. Choose another"),
        )),
        _ => Ok(()),
    }
}
