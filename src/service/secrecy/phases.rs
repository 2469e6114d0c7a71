//! While a test phase is unpublished, no phase on its gold shows more than it does.

use crate::domain::disclosure::Visibility;
use crate::domain::phase::PhaseKind;
use crate::domain::timestamp::Timestamp;
use crate::scoring::{FileRole, Finding};
use crate::store::competitions::{Competition, Phase};
use crate::store::editions::Edition;
use crate::store::gold::{GoldSet, Version};

impl Competition {
    /// What participants see of a phase. An edition keeps the decimals that it was finalised with.
    pub(in crate::service) fn participant_visibility(
        &self,
        phase: &Phase,
        edition: Option<&Edition>,
    ) -> Visibility {
        let tests = self.tests_on(phase, edition);
        tests.fold(own_visibility(phase, edition), |visibility, test| {
            self.narrowed(visibility, phase, test)
        })
    }

    /// The test phases that keep `phase` from showing what its own settings say.
    pub(in crate::service) fn tests_withholding<'a>(&'a self, phase: &'a Phase) -> Vec<&'a Phase> {
        let own = own_visibility(phase, phase.published());
        let tests = self.tests_on(phase, phase.published());
        tests
            .filter(|test| self.narrowed(own, phase, test) != own)
            .collect()
    }

    /// The other unpublished test phases whose gold `phase` is scored on.
    pub(in crate::service) fn tests_on<'a>(
        &'a self,
        phase: &'a Phase,
        edition: Option<&Edition>,
    ) -> impl Iterator<Item = &'a Phase> + use<'a> {
        let set = self.gold_set(&phase.settings.task);
        let shown = edition.map_or(set.and_then(GoldSet::active), |it| {
            set?.version(it.version_id)
        });
        self.undecided_tests().filter(move |test| {
            test.id != phase.id
                && (test.settings.task == phase.settings.task
                    || shown.is_some_and(|shown| {
                        self.gold_of(test).any(|gold| is_copy(shown, gold))
                            || self
                                .active_version(test)
                                .is_some_and(|it| awaits(it, shown))
                    }))
        })
    }

    /// The unpublished test phases whose hidden material is in the bundle of `edition`.
    pub(in crate::service) fn tests_in_bundle<'a>(
        &'a self,
        phase: &'a Phase,
        edition: &Edition,
    ) -> Vec<&'a Phase> {
        let version = self
            .gold_set(&phase.settings.task)
            .and_then(|set| set.version(edition.version_id));
        let file = version.and_then(|version| version.material.files.get(&FileRole::Gold));
        let holds = |gold: &Version| {
            let screened = gold.material.screening.as_ref().zip(file);
            let finding = screened.and_then(|(screening, file)| screening.files.get(&file.sha256));
            !matches!(finding, Some(None | Some(Finding::Closed(_))))
        };
        let sharing = Vec::from_iter(self.tests_on(phase, Some(edition)).map(|test| test.id));
        let tests = self.undecided_tests();
        tests
            .filter(|test| sharing.contains(&test.id) || self.gold_of(test).any(holds))
            .collect()
    }

    pub(in crate::service) fn is_bundle_public(&self, phase: &Phase, edition: &Edition) -> bool {
        edition.bundle_released && self.tests_in_bundle(phase, edition).is_empty()
    }

    /// Whether participants can read the whole gold of `set` already, under this name or another.
    pub(super) fn is_disclosed_in_full(&self, set: &GoldSet, now: Timestamp) -> bool {
        let hidden_files = |version: &Version| {
            let files = version
                .material
                .files
                .iter()
                .filter(|(role, _)| role.is_hidden());
            Vec::from_iter(files.map(|(_, file)| file.sha256.clone()))
        };
        let own = set
            .active()
            .filter(|it| it.material.has_gold())
            .map(hidden_files);
        let mut phases = self.phases().map(|(_, phase)| phase).filter(|phase| {
            phase.settings.task == set.slug
                || (own.is_some() && self.active_version(phase).map(hidden_files) == own)
        });
        phases.any(|phase| {
            let visibility = self.participant_visibility(phase, phase.published());
            let has_opened = phase.settings.opens.is_none_or(|opens| opens <= now);
            (has_opened && visibility.is_full() && !visibility.public_only)
                || phase
                    .published()
                    .is_some_and(|it| self.is_bundle_public(phase, it))
        })
    }

    /// Whether the results on `set` are out, so that a later task may start from its answers.
    pub(super) fn is_decided(&self, set: &GoldSet) -> bool {
        let is_on_set = |phase: &Phase| phase.settings.task == set.slug;
        self.phases()
            .any(|(_, phase)| is_on_set(phase) && phase.published().is_some())
            && !self.undecided_tests().any(is_on_set)
    }

    fn undecided_tests(&self) -> impl Iterator<Item = &Phase> {
        let phases = self.phases().map(|(_, phase)| phase);
        phases.filter(|phase| phase.settings.kind == PhaseKind::Test && phase.published().is_none())
    }

    fn gold_of<'a>(&'a self, phase: &Phase) -> impl Iterator<Item = &'a Version> + use<'a> {
        let versions = self
            .gold_set(&phase.settings.task)
            .into_iter()
            .flat_map(GoldSet::current);
        versions.filter(|version| version.material.has_gold())
    }

    fn narrowed(&self, visibility: Visibility, phase: &Phase, test: &Phase) -> Visibility {
        let seed = |phase: &Phase| {
            self.gold_set(&phase.settings.task)
                .map(|set| &set.split_seed)
        };
        // Under one seed, a larger private part contains every smaller one.
        let hides_its_private_part = seed(phase) == seed(test)
            && phase.settings.private_percent >= test.settings.private_percent;
        visibility.within(&test.settings, hides_its_private_part)
    }
}

fn own_visibility(phase: &Phase, edition: Option<&Edition>) -> Visibility {
    Visibility {
        decimals: edition.map_or(phase.settings.decimals, |edition| edition.decimals),
        ..Visibility::participant(&phase.settings, phase.published().is_some())
    }
}

/// Whether `test` has no gold yet, and is otherwise the task that `other` has the gold of.
fn awaits(test: &Version, other: &Version) -> bool {
    let (test, other) = (&test.material, &other.material);
    let has_same = |role| {
        other.files.get(role).map(|it| &it.sha256) == test.files.get(role).map(|it| &it.sha256)
    };
    !test.has_gold()
        && !test.files.is_empty()
        && test.settings.preset == other.settings.preset
        && test.files.keys().all(has_same)
}

fn is_copy(version: &Version, of: &Version) -> bool {
    let screening = of.material.screening.as_ref();
    let known = screening.and_then(|it| it.versions.get(&version.material.salt));
    version.material.has_gold() && known != Some(&false)
}
