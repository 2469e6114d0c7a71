//! Warnings for organizers whose settings give away more of a gold set than they may intend.

use super::disclosure::Disclosure;
use super::phase::{PhaseKind, PhaseSettings};

pub struct Exposure<'a> {
    /// The phase as the warning names it.
    pub name: String,
    pub settings: &'a PhaseSettings,
    /// The hash of its gold file, which tells one gold loaded under two names.
    pub gold_sha256: Option<&'a str>,
    pub published: bool,
}

pub fn warnings(phases: &[Exposure]) -> Vec<String> {
    let mut warnings = Vec::new();
    for guarded in phases.iter().filter(|phase| !phase.published) {
        let settings = guarded.settings;
        if settings.kind == PhaseKind::Test && settings.disclosure >= Disclosure::Labels {
            warnings.push(format!(
                "{} shows scores per type. A team can then test single items against the hidden \
                 gold. For a test set, show totals or keep the phase blind.",
                guarded.name
            ));
        }
        for other in phases
            .iter()
            .filter(|other| shares_gold(guarded, other) && shows_more(other, guarded))
        {
            warnings.push(format!(
                "{} uses the same gold as {} and shows more of it. Teams can learn there what {1} \
                 withholds, unless {0} opens only after those results are published.",
                other.name, guarded.name
            ));
        }
    }
    warnings
}

fn shares_gold(a: &Exposure, b: &Exposure) -> bool {
    a.settings.task == b.settings.task
        || (a.gold_sha256.is_some() && a.gold_sha256 == b.gold_sha256)
}

fn shows_more(a: &Exposure, b: &Exposure) -> bool {
    // Gold loaded twice is split twice, so each copy shows some of the other's private part.
    let same_split = a.settings.task == b.settings.task && !a.published;
    let private = if same_split {
        a.settings.private_percent
    } else {
        0
    };
    a.settings.disclosure > b.settings.disclosure
        || (a.settings.disclosure != Disclosure::Blind && private < b.settings.private_percent)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count(phases: &[(&str, &str, Disclosure, u8, bool)]) -> usize {
        let settings = phases
            .iter()
            .map(|&(task, _, disclosure, private_percent, _)| PhaseSettings {
                task: task.into(),
                disclosure,
                private_percent,
                ..Default::default()
            });
        let settings: Vec<_> = settings.collect();
        let exposures = phases
            .iter()
            .zip(&settings)
            .map(|(phase, settings)| Exposure {
                name: String::new(),
                settings,
                gold_sha256: Some(phase.1),
                published: phase.4,
            });
        warnings(&exposures.collect::<Vec<_>>()).len()
    }

    #[test]
    fn shared_gold_is_flagged_until_results_are_published() {
        use Disclosure::*;
        assert_eq!(
            count(&[("a", "1", Blind, 0, false), ("a", "1", Total, 0, false)]),
            1
        );
        assert_eq!(
            count(&[("a", "1", Blind, 0, false), ("b", "1", Total, 0, false)]),
            1
        );
        assert_eq!(
            count(&[("a", "1", Total, 50, false), ("a", "1", Total, 0, false)]),
            1
        );
        assert_eq!(
            count(&[("a", "1", Total, 50, false), ("b", "1", Total, 50, false)]),
            2
        );
        assert_eq!(
            count(&[("a", "1", Blind, 0, false), ("b", "2", Total, 0, false)]),
            0
        );
        assert_eq!(
            count(&[("a", "1", Total, 50, true), ("a", "1", Total, 0, false)]),
            0
        );
        assert_eq!(count(&[("a", "1", Labels, 0, false)]), 1);
    }
}
