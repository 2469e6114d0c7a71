//! brat's attributes, one at a time and all together.

use super::standoff::{brat, errors};
use super::{all_counts, counts, problems_of};

/// The first mention is the trigger of two events.
pub const GOLD: &str = "\
T1\tChange 0 7
E1\tChange:T1
A1\tAction E1 Start
A2\tActor E1 Physician
E2\tChange:T1
A3\tAction E2 Stop
A4\tActor E2 Physician
T2\tChange 20 27
A5\tAction T2 Stop
M1\tNegated T2
T3\tChange 40 47
A6\tAction T3 Start
T4\tOther 60 67
";

/// Both events as mentions, one with a wrong value; a short span; and a wrong type.
pub const RUN: &str = "\
T1\tChange 0 7
A1\tactor T1 Physician
A2\tAction T1 Start
T2\tChange 0 7
A3\tAction T2 Increase
A4\tActor T2 Physician
T3\tChange 22 27
E1\tChange:T3
A5\tNegated E1
A6\tAction E1 Stop
T4\tOther 40 47
A7\tAction T4 Start
";

const MEASURES: &str =
    "measures = ['attributes', 'attributes_overlap', 'all_attributes', 'all_attributes_overlap']";

#[test]
fn attributes_of_mentions_and_of_events_match_strictly_and_by_overlap() {
    let folder = brat(MEASURES, GOLD, RUN);
    let report = folder.report();
    assert_eq!(
        all_counts(&report),
        [
            ("attributes", [2, 4, 4]),
            ("attributes_overlap", [4, 2, 2]),
            ("all_attributes", [1, 3, 3]),
            ("all_attributes_overlap", [2, 2, 2]),
        ]
    );
    assert_eq!(counts(&report, "attributes_overlap/Action"), [2, 2, 2]);
    assert_eq!(counts(&report, "attributes_overlap/Negated"), [1, 0, 0]);
    assert_eq!(problems_of(&folder), [""; 0]);
    assert_eq!(
        errors(&folder, "all_attributes"),
        [
            "WrongFields: 0-7, Action: Stop, Actor: Physician / 0-7, Action: Increase, Actor: Physician [Action]",
            "WrongBoundary: 20-27, Action: Stop, Negated / 22-27, Action: Stop, Negated",
            "WrongType: 40-47, Action: Start / 40-47, Action: Start",
        ]
    );
}

#[test]
fn each_setting_changes_its_own_rule_and_the_signature() {
    let cases = [
        ("", [4, 2, 2]),
        ("multisets = ['attributes_overlap']", [5, 2, 2]),
        ("duplicates = 'count'", [4, 3, 2]),
        ("match_type = false", [5, 1, 1]),
        ("attributes = ['Actor', 'Negated']", [2, 0, 0]),
        ("labels = ['Change']", [4, 1, 2]),
    ];
    let mut signatures = std::collections::BTreeSet::new();
    for (setting, expected) in cases {
        let report = brat(&format!("{MEASURES}\n{setting}"), GOLD, RUN).report();
        assert_eq!(counts(&report, "attributes_overlap"), expected, "{setting}");
        assert!(signatures.insert(report.signature), "{setting}");
    }
}

#[test]
fn an_attribute_that_the_gold_lacks_spoils_its_mention_unless_the_task_lists_others() {
    let gold = "T1\tChange 0 7\nA1\tAction T1 Stop\n";
    let run = format!("{gold}A2\tAcion T1 Stop\n");
    let open = brat(MEASURES, gold, &run).report();
    assert_eq!(counts(&open, "all_attributes"), [0, 1, 1]);
    assert_eq!(counts(&open, "attributes/Acion"), [0, 1, 0]);
    let listed = brat(&format!("{MEASURES}\nattributes = ['Action']"), gold, &run).report();
    assert_eq!(counts(&listed, "all_attributes"), [1, 0, 0]);
    assert!(listed.problems[0].message.contains("did you mean Action?"));
}
