//! The fast way of reading a row and the general way agree.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use super::collect::Collector;
use super::plain::PlainRows;
use super::presets::DRUGPROT_KIND;
use super::scheme::Scheme;
use super::screen::Screen;
use super::{Corpus, Distinct, Purpose, Relation};
use crate::scoring::ReadOptions;
use crate::scoring::formats::{Layout, tables};
use crate::scoring::index::{Documents, EntityId};
use crate::scoring::log::Log;
use crate::scoring::task::Loader;
use crate::scoring::tests::Scratch;

static RELEASED: std::sync::LazyLock<Corpus> = std::sync::LazyLock::new(|| {
    let scratch = Scratch::new();
    let spec = scratch.spec();
    let scheme = Scheme::new(&DRUGPROT_KIND, &spec.settings).unwrap();
    let mut loader = Loader {
        options: ReadOptions::default(),
        problems: Vec::new(),
    };
    Corpus::load(scheme, &spec, &mut loader).unwrap()
});

/// Rows at and just beyond the edges of what counts as plain.
fn row() -> impl Strategy<Value = String> {
    let document = prop_oneof![3 => "(101|202|303|0101)", 2 => "[0-9]{1,20}"];
    let label = "(INHIBITOR|inhibitor|AGONIST|AGONIST-(ACTIVATOR|INHIBITOR)|INDIRECT-DOWNREGULATORS?|NO_RELATION|INHIBITO)";
    let entity = |side| {
        prop_oneof![4 => "T[1-3]", 1 => "[Tt][0-9]{0,9}"]
            .prop_flat_map(move |id| select(vec![format!("Arg{side}:{id}"), id]))
    };
    let end = "(\t[0-9.e-]{0,40}){0,2}(\n|\n|\r\n|\r)";
    (document, label, entity(1), entity(2), end)
        .prop_map(|(id, label, a, b, end)| format!("{id}\t{label}\t{a}\t{b}{end}"))
}

#[test]
fn the_usual_row_is_plain_for_every_label() {
    let plain = PlainRows::new(&RELEASED.scheme.labels, b'\t');
    for label in RELEASED
        .scheme
        .labels
        .names()
        .iter()
        .map(String::as_str)
        .chain(["NO_RELATION"])
    {
        let rows = format!("12488248\t{label}\tArg1:T1\tArg2:T52\n").repeat(9);
        let row = plain.parse(rows.as_bytes()).expect(label);
        assert_eq!(
            (row.document, Some(row.label)),
            (12_488_248, RELEASED.scheme.labels.find(label))
        );
        assert_eq!(row.entities().map(|id| id.to_string()), ["T1", "T52"]);
    }
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn both_ways_find_the_same_relations_and_problems(
        rows in prop::collection::vec(row(), 5..25),
        edits in prop::collection::vec(any::<(Index, u8)>(), 0..6),
        separator in select(&b"\t,; |"[..]),
    ) {
        let mut block = rows.concat().replace('\t', &char::from(separator).to_string()).into_bytes();
        for (place, byte) in edits {
            *place.get_mut(&mut block) = byte;
        }
        let unreleased = Documents::default();
        let screen = Screen::new(&RELEASED, &unreleased, Purpose::Run);
        let layout = Layout::usual(&tables::RELATIONS, separator);
        let [fast, general] = [Some(PlainRows::new(&RELEASED.scheme.labels, separator)), None].map(|plain| {
            let screened = screen.block(&block, &layout, plain.as_ref());
            let counts = (screened.lines, screened.rows);
            let (mut collector, mut log) = (Collector::new(screen, Purpose::Run), Log::default());
            collector.absorb(screened, 0, &mut log).unwrap();
            let read = collector.finish(log, "run");
            (counts, read.items.sorted(|_| true), read.problems)
        });
        prop_assert_eq!(fast, general);
    }

    #[test]
    fn chains_and_hashing_make_one_set(
        stretches in prop::collection::vec((0..6_u32, prop::collection::vec(0..90_u32, 1..120)), 1..8),
    ) {
        let (mut distinct, mut expected) = (Distinct::default(), BTreeSet::new());
        for (document, labels) in stretches {
            distinct.prefetch(&[document, 0, 5, u32::MAX]);
            for label in labels {
                let relation = Relation { document, label, entities: [EntityId::new(b'T', 1); 2] };
                prop_assert_eq!(distinct.insert(relation), expected.insert(relation));
            }
        }
        expected.retain(|relation| relation.document != 2);
        prop_assert_eq!(distinct.sorted(|document| document != 2), Vec::from_iter(expected));
    }
}
