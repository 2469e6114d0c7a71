//! Holds a competition's files against its hidden material. Every way in for a file passes here.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::domain::ids::CompetitionId;
use crate::domain::timestamp::Timestamp;
use crate::scoring::{FileRole, Finding, Secrets, Source, Task, TaskSpec, Unpacked};
use crate::service::gold::checking::{CheckedTask, revealing_file};
use crate::service::{App, Error, Result};
use crate::store::Db;
use crate::store::competitions::Competition;
use crate::store::files::{Staged, StoredFile};
use crate::store::gold::{Material, Screening, Version, VersionState};

/// What is about to join a competition.
#[derive(Default)]
pub(in crate::service) struct Incoming<'a> {
    /// Each with the short name of its gold set.
    pub tasks: Vec<(&'a str, &'a CheckedTask)>,
    pub attachments: Vec<&'a Staged>,
}

/// The outcome of [`screen`], still to be stored.
pub(in crate::service) struct Screened {
    /// By the salt of a version.
    found: HashMap<String, Screening>,
    /// The incoming files for participants, each with its key and the salt of the version that reads it.
    offered: Vec<(String, StoredFile, Option<String>)>,
}

/// A gold version, stored or incoming.
struct Gold<'a> {
    set: &'a str,
    material: &'a Material,
    origin: Origin<'a>,
    /// False for one that only an edition still shows.
    is_current: bool,
}

#[derive(Clone, Copy)]
enum Origin<'a> {
    Stored(&'a Version),
    Incoming(&'a CheckedTask),
}

/// A file to look into.
struct Subject<'a> {
    key: String,
    file: &'a StoredFile,
    /// Its version's place among the golds, unless it is an attachment.
    owner: Option<usize>,
    purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Download,
    /// An archive that participants get a copy of. It is refused if the gold lies in plain sight there.
    Original,
    /// Bundles hold it.
    Gold,
}

/// Every pair that has to be screened.
struct Plan<'a> {
    competition: Option<&'a Competition>,
    incoming: &'a Incoming<'a>,
    golds: Vec<Gold<'a>>,
    subjects: Vec<Subject<'a>>,
}

/// Screens whatever has not been yet. It reads files, so call it outside any transaction.
pub(in crate::service) fn screen(
    app: &App,
    competition: Option<&Competition>,
    incoming: &Incoming<'_>,
) -> Result<Screened> {
    let plan = Plan::new(competition, incoming);
    let mut guards = Vec::new();
    for guard in (0..plan.golds.len()).filter(|&guard| plan.has_work(guard)) {
        guards.push((guard, plan.secrets(app, guard)?, Screening::default()));
    }
    let gold_bytes = guards
        .iter()
        .map(|(_, secrets, _)| secrets.unpacked_bytes())
        .max();
    for subject in &plan.subjects {
        let mut unpacked = None;
        for (guard, secrets, found) in &mut guards {
            if plan.lacks_file(*guard, subject) && !found.files.contains_key(&subject.key) {
                let unpacked = match &mut unpacked {
                    Some(unpacked) => unpacked,
                    none => none.insert(plan.unpack(app, subject, gold_bytes.unwrap_or(0))?),
                };
                let revealed = plan.revealed_by(*guard, subject);
                let finding = secrets.find_in(unpacked)?.or(revealed);
                found.files.insert(subject.key.clone(), finding);
            }
        }
    }
    for (guard, secrets, found) in &mut guards {
        for other in plan
            .golds
            .iter()
            .filter(|other| plan.lacks_version(*guard, other))
        {
            let file = &other.material.files[&FileRole::Gold].sha256;
            let known = plan.golds[*guard].material.screening.as_ref();
            let finding = found.files.get(file).or_else(|| known?.files.get(file));
            let holds_gold = matches!(finding, Some(Some(Finding::Gold(_))));
            let is_copy = other
                .task(app)?
                .map_or(holds_gold, |task| secrets.is_copied_by(&task, holds_gold));
            found.versions.insert(other.material.salt.clone(), is_copy);
        }
    }
    let salt = |gold: usize| plan.golds[gold].material.salt.clone();
    let offered = plan
        .subjects
        .iter()
        .filter(|it| plan.is_incoming(it) && it.purpose != Purpose::Gold);
    Ok(Screened {
        offered: offered
            .map(|it| (it.key.clone(), it.file.clone(), it.owner.map(salt)))
            .collect(),
        found: guards
            .into_iter()
            .map(|(guard, _, found)| (salt(guard), found))
            .collect(),
    })
}

impl Screened {
    /// Stores the findings, and gives the competition with them.
    pub fn record(&self, db: &mut Db, id: CompetitionId) -> anyhow::Result<Competition> {
        for version in db
            .competition(id)?
            .gold_sets
            .iter()
            .flat_map(|set| set.current())
        {
            let mut material = version.material.clone();
            let (Some(found), Some(screening)) =
                (self.found.get(&material.salt), &mut material.screening)
            else {
                continue;
            };
            screening.files.extend(found.files.clone());
            screening.versions.extend(found.versions.clone());
            db.update_material(version.id, &material)?;
        }
        db.competition(id)
    }

    /// Call this once the incoming things are stored. It refuses them, under `field`, if
    /// participants would get hidden material from one, or if one is gold that they get already.
    pub fn admit(
        &self,
        db: &mut Db,
        id: CompetitionId,
        before: Option<&Competition>,
        field: &str,
        now: Timestamp,
    ) -> Result<()> {
        let after = self.record(db, id)?;
        let nothing = Incoming::default();
        let plan = Plan::new(Some(&after), &nothing);
        if (0..plan.golds.len()).any(|guard| plan.has_work(guard)) {
            let message =
                "Another organizer changed the competition’s files meanwhile. Send yours again.";
            return Err(Error::refused("changed-meanwhile", message));
        }
        for (key, file, salt) in &self.offered {
            let mut versions = after.gold_sets.iter().flat_map(|set| set.current());
            let of_task = versions.find(|version| Some(&version.material.salt) == salt.as_ref());
            if let Some(exposure) = after.findings(key, of_task, now).next() {
                let mut reason = after.explain(file, &exposure);
                if of_task.is_some_and(|it| it.gold_set_id != exposure.set.id) {
                    reason.push_str(
                        ". A task can start from those answers once their results are published",
                    );
                }
                return Err(Error::invalid(
                    field,
                    format!("Choose another file for participants: {reason}"),
                ));
            }
        }
        let withheld = before.into_iter().flat_map(|it| {
            it.offered()
                .filter(move |&offered| it.exposure(offered, now).is_some())
        });
        let withheld: HashSet<_> = withheld.map(|offered| &offered.file.sha256).collect();
        for offered in after
            .offered()
            .filter(|it| !withheld.contains(&it.file.sha256))
        {
            if let Some(exposure) = after.exposure(offered, now) {
                let reason = after.explain(offered.file, &exposure);
                return Err(Error::invalid(
                    field,
                    format!("Stop releasing a file first: {reason}"),
                ));
            }
        }
        Ok(())
    }
}

impl Gold<'_> {
    fn task(&self, app: &App) -> anyhow::Result<Option<Arc<Task>>> {
        match self.origin {
            Origin::Stored(version) if self.material.has_gold() => {
                Ok(app.readable_task(version)?.ok())
            }
            Origin::Stored(_) => Ok(None),
            Origin::Incoming(checked) => Ok(checked.task.clone()),
        }
    }
}

impl<'a> Plan<'a> {
    fn new(competition: Option<&'a Competition>, incoming: &'a Incoming<'a>) -> Self {
        let phases = || {
            competition
                .into_iter()
                .flat_map(Competition::phases)
                .map(|(_, phase)| phase)
        };
        let in_editions: HashSet<_> = phases()
            .flat_map(|phase| &phase.editions)
            .map(|it| it.version_id)
            .collect();
        let mut golds = Vec::new();
        for set in competition.into_iter().flat_map(|it| &it.gold_sets) {
            let versions = set.versions.iter().map(|version| Gold {
                set: &set.slug,
                material: &version.material,
                origin: Origin::Stored(version),
                is_current: version.state != VersionState::Retired,
            });
            golds.extend(
                versions
                    .zip(&set.versions)
                    .filter(|(gold, version)| gold.is_current || in_editions.contains(&version.id))
                    .map(|(gold, _)| gold),
            );
        }
        golds.extend(incoming.tasks.iter().map(|&(set, checked)| Gold {
            set,
            material: &checked.material,
            origin: Origin::Incoming(checked),
            is_current: true,
        }));
        let subject = |file: &'a StoredFile, owner, purpose| Subject {
            key: match purpose {
                Purpose::Original => format!("original {}", file.sha256),
                _ => file.sha256.clone(),
            },
            file,
            owner,
            purpose,
        };
        let attached = competition
            .into_iter()
            .flat_map(Competition::attached_files)
            .chain(incoming.attachments.iter().map(|it| &it.file));
        let mut subjects: Vec<_> = attached
            .map(|file| subject(file, None, Purpose::Download))
            .collect();
        for (owner, gold) in golds.iter().enumerate() {
            let (material, owner) = (gold.material, Some(owner));
            subjects.extend(
                material
                    .files
                    .get(&FileRole::Gold)
                    .map(|file| subject(file, owner, Purpose::Gold)),
            );
            for (role, file) in material.released_files().filter(|_| gold.is_current) {
                subjects.push(subject(file, owner, Purpose::Download));
                if material.copies.contains_key(&role) && matches!(gold.origin, Origin::Incoming(_))
                {
                    subjects.push(subject(&material.files[&role], owner, Purpose::Original));
                }
            }
        }
        Self {
            competition,
            incoming,
            golds,
            subjects,
        }
    }

    fn has_work(&self, guard: usize) -> bool {
        self.subjects
            .iter()
            .any(|subject| self.lacks_file(guard, subject))
            || self
                .golds
                .iter()
                .any(|other| self.lacks_version(guard, other))
    }

    /// What is known so far, if the version has hidden material to guard.
    fn known(&self, guard: usize) -> Option<&Screening> {
        let gold = &self.golds[guard];
        gold.material
            .screening
            .as_ref()
            .filter(|_| gold.is_current && gold.material.has_hidden_files())
    }

    fn lacks_file(&self, guard: usize, subject: &Subject<'_>) -> bool {
        let applies = subject.owner.is_none_or(|owner| {
            self.golds[owner].set != self.golds[guard].set
                || (owner == guard && subject.purpose != Purpose::Gold)
        });
        applies
            && self
                .known(guard)
                .is_some_and(|it| !it.files.contains_key(&subject.key))
    }

    fn lacks_version(&self, guard: usize, other: &Gold<'_>) -> bool {
        let gold = &self.golds[guard];
        other.set != gold.set
            && other.material.has_gold()
            && gold.material.has_gold()
            && self
                .known(guard)
                .is_some_and(|it| !it.versions.contains_key(&other.material.salt))
    }

    fn is_incoming(&self, subject: &Subject<'_>) -> bool {
        match subject.owner {
            Some(owner) => matches!(self.golds[owner].origin, Origin::Incoming(_)),
            None => self
                .incoming
                .attachments
                .iter()
                .any(|it| it.file == *subject.file),
        }
    }

    /// Loading a task finds this in files of any size.
    fn revealed_by(&self, guard: usize, subject: &Subject<'_>) -> Option<Finding> {
        let material = self.golds[guard].material;
        let file = material.shareable(revealing_file(material)?)?;
        (file.sha256 == subject.key).then(|| Finding::ScoredList(file.name.clone()))
    }

    fn source(&self, app: &App, file: &StoredFile) -> std::io::Result<Source> {
        let of_tasks = self
            .incoming
            .tasks
            .iter()
            .flat_map(|(_, task)| &task.staged);
        let mut staged = of_tasks.chain(self.incoming.attachments.iter().copied());
        let found = staged.find(|it| it.file.sha256 == file.sha256);
        found.map_or_else(
            || app.files.source(file),
            |it| Ok(it.source().named(&file.name)),
        )
    }

    fn unpack(
        &self,
        app: &App,
        subject: &Subject<'_>,
        gold_bytes: u64,
    ) -> std::io::Result<Unpacked> {
        let unpack = match subject.purpose {
            Purpose::Original => Unpacked::visible,
            _ => Unpacked::new,
        };
        unpack(
            &self.source(app, subject.file)?,
            gold_bytes,
            &app.config.limits,
            app.files.scratch_folder()?,
        )
    }

    fn secrets(&self, app: &App, guard: usize) -> Result<Secrets> {
        let gold = &self.golds[guard];
        let files = gold
            .material
            .files
            .iter()
            .map(|(role, file)| Ok((*role, self.source(app, file)?)));
        let spec = TaskSpec::new(
            gold.material.settings.clone(),
            files.collect::<Result<_>>()?,
        );
        let released = match gold.origin {
            Origin::Stored(version) => app.released(version)?.as_ref().clone(),
            Origin::Incoming(checked) => checked.released.clone(),
        };
        let set = self.competition.and_then(|it| it.gold_set(gold.set));
        let used = set
            .into_iter()
            .flat_map(|set| &set.versions)
            .filter(|it| it.activated_at.is_some());
        let earlier = used
            .filter_map(|it| it.material.files.get(&FileRole::Gold))
            .map(|file| app.files.source(file));
        let earlier = earlier.collect::<Result<Vec<_>, _>>()?;
        Ok(Secrets::new(
            &spec,
            released,
            gold.task(app)?,
            &earlier,
            &app.config.limits,
        )?)
    }
}
