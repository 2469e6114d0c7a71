//! Which phases still keep a file secret.

use super::access::Access;
use crate::domain::disclosure::Disclosure;
use crate::domain::phase::PhaseKind;
use crate::scoring::FileRole;
use crate::store::competitions::Phase;
use crate::store::gold::Version;

impl Access {
    /// The phases that have this file among their hidden ones, in any version, and
    /// have neither published their results nor chosen to show everything.
    pub(super) fn phases_hiding(&self, sha256: &str) -> Vec<&Phase> {
        let hides = |version: &Version| {
            version
                .material
                .files
                .iter()
                .any(|(role, file)| role.is_hidden() && file.sha256 == sha256)
        };
        let guards = |phase: &&Phase| {
            let shows_all = phase.settings.disclosure == Disclosure::Full
                && phase.settings.private_percent == 0;
            let set = self.competition.gold_set(&phase.settings.task);
            !shows_all
                && phase.published().is_none()
                && set.is_some_and(|set| set.versions.iter().any(hides))
        };
        self.competition
            .phases()
            .map(|(_, phase)| phase)
            .filter(guards)
            .collect()
    }

    /// The names of the other test phases that are still to be decided on the gold of `version`.
    pub(super) fn other_tests_on(&self, version: &Version, besides: &Phase) -> Vec<String> {
        let gold = version.material.files.get(&FileRole::Gold);
        let phases = gold
            .into_iter()
            .flat_map(|gold| self.phases_hiding(&gold.sha256));
        let tests =
            phases.filter(|phase| phase.id != besides.id && phase.settings.kind == PhaseKind::Test);
        tests
            .map(|phase| format!("“{}”", self.name_of(phase)))
            .collect()
    }
}
