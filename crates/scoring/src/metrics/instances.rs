//! LitCovid's instance-based F1.

use super::matches::Matches;
use super::metric::{MadeOf, Metric, MetricInfo};
use super::{instance_precision, instance_recall};
use crate::rules::Rules;
use crate::tallies::MeasureTallies;

const MEANS: [&str; 2] = [instance_precision::INFO.name, instance_recall::INFO.name];
/// The official scorer rounds the two means before it combines them.
const OFFICIAL_DECIMALS: u8 = 4;

pub(crate) const INFO: MetricInfo = MetricInfo {
    name: "instances",
    title: "Instances",
    help: "The harmonic mean of the documents' mean precision and mean recall.",
    value_title: "F1",
    label_noun: "topic",
    made_of: MadeOf::Measures(&MEANS),
    ..MetricInfo::USUAL
};

pub(crate) const METRIC: Metric<Matches> = Metric {
    info: &INFO,
    tally: |matches, _| {
        MeasureTallies::f1_of(
            MEANS,
            (matches.rules == Rules::Official).then_some(OFFICIAL_DECIMALS),
        )
    },
};

#[cfg(test)]
mod tests {
    use super::METRIC;
    use crate::metrics::matches::score;
    use crate::rules::Rules;

    #[test]
    fn official_rules_round_the_two_means_first() {
        assert_eq!(score(&METRIC, "instances", Rules::Exact, &["+xx"]), 0.5);
        assert_eq!(
            score(&METRIC, "instances", Rules::Official, &["+xx"]),
            2.0 * 0.3333 / 1.3333
        );
    }
}
