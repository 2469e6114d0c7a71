//! What a newer scorer does with the gold versions that an earlier one stored.

use std::sync::Arc;

use super::switching::{UPGRADE_REASON, queue_rescoring, switch_if_ready};
use crate::domain::ids::CompetitionId;
use crate::scoring::{Judging, Task};
use crate::service::secrecy::upgrade::tell;
use crate::service::{Context, Result};
use crate::store::gold::{GoldSet, Material, Version, VersionState};

/// After an upgrade that changes how scores are computed, rescores the same files as a new
/// version, so that no board mixes two signatures.
pub fn follow_scorer(cx: &Context) -> Result<()> {
    for id in cx.read(|db| Ok(db.competition_ids()?))? {
        for set in &cx.read(|db| Ok(db.competition(id)?))?.gold_sets {
            let Some(old) = latest(set) else { continue };
            let Some(material) = renewed(cx, id, set, old)? else {
                continue;
            };
            cx.write(|db| {
                let competition = db.competition(id)?;
                // Another server of the site may have started at the same time.
                if let Some(set) = competition
                    .gold_set(&set.slug)
                    .filter(|set| latest(set).is_some_and(|it| it.id == old.id))
                {
                    let version = db.insert_version(set, &material, cx.now)?;
                    db.mark_version_applying(
                        version.id,
                        if old.state == VersionState::Applying {
                            &old.reason
                        } else {
                            UPGRADE_REASON
                        },
                    )?;
                    queue_rescoring(db, &competition, set, &version, cx.now)?;
                }
                Ok(())
            })?;
        }
        cx.write(|db| Ok(switch_if_ready(db, id, cx.now)?))?;
    }
    Ok(())
}

fn latest(set: &GoldSet) -> Option<&Version> {
    set.pending()
        .filter(|version| version.state == VersionState::Applying)
        .or(set.active())
}

/// None if its signature is still the scorer's, or if its files can no longer be read.
fn renewed(
    cx: &Context,
    competition: CompetitionId,
    set: &GoldSet,
    version: &Version,
) -> Result<Option<Material>> {
    let old = &version.material;
    // By the models that it was loaded with: a change of model is for an organizer to make.
    let mut judged = old.judged.clone();
    for judged in judged.iter_mut() {
        (judged.judges).renew(|name, earlier| cx.app.config.judges.successor(name, earlier));
    }
    let judges = judged.as_ref().map(|it| it.judges.clone());
    let judging = Judging::replaying(&judges.unwrap_or_default());
    let signature = old
        .settings
        .judged_signature(&judging)
        .map_err(anyhow::Error::from)?;
    if signature == old.signature {
        return Ok(None);
    } else if !old.has_gold() {
        return Ok(Some(Material {
            signature,
            judged,
            ..old.clone()
        }));
    }
    let task = task_or_report(cx, competition, &set.slug, version)?;
    Ok(task.map(|task| Material {
        signature,
        judged,
        summary: task.summary(),
        unreadable: None,
        ..old.clone()
    }))
}

/// None if the version's files are now refused. Its organizers are told so once.
pub(in crate::service) fn task_or_report(
    cx: &Context,
    competition: CompetitionId,
    set: &str,
    version: &Version,
) -> Result<Option<Arc<Task>>> {
    let refusal = match cx.app.readable_task(version)? {
        Ok(task) => return Ok(Some(task)),
        Err(refusal) => refusal,
    };
    if version.material.unreadable.is_none() {
        let material = Material {
            unreadable: Some(refusal.to_string()),
            ..version.material.clone()
        };
        cx.write(|db| {
            db.update_material(version.id, &material)?;
            // The reason can quote the gold, so it stays on the dashboard and out of the mail.
            let change = format!(
                "Version {} of the gold set “{set}” can no longer be read, and no run is scored against it. Its scores stay as they are. The dashboard says why.",
                version.number
            );
            let competition = db.competition(competition)?;
            tell(db, cx, &competition, &[change])
        })?;
    }
    Ok(None)
}
