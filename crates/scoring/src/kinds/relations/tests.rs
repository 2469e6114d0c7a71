//! The fast way of reading a row and the general way agree.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use super::distinct::Distinct;
use super::matching::Relation;
use super::scheme::Relations;
use crate::ReadOptions;
use crate::engine::{Corpus, Loader, Purpose};
use crate::formats::{Blocks, Row, RowSink, TableShape, read_rows, tables};
use crate::index::{Documents, EntityId};
use crate::input::Stop;
use crate::kinds::relations::collect::Collector;
use crate::kinds::relations::fast_path::FastPath;
use crate::kinds::relations::row_checks::RowChecks;
use crate::problems::log::ProblemLog;
use crate::task::tests::Scratch;

static RELEASED: std::sync::LazyLock<Corpus<Relations>> = std::sync::LazyLock::new(|| {
    let scratch = Scratch::new();
    let spec = scratch.spec();
    let scheme = crate::engine::Scheme::new(&spec.settings.layers().unwrap()).unwrap();
    crate::engine::Corpus::load(
        &scheme,
        &mut Loader::new(spec.files, ReadOptions::default()),
    )
    .unwrap()
});

/// Rows at and just beyond the edges of what counts as plain.
fn row() -> impl Strategy<Value = [String; 4]> {
    let document = prop_oneof![3 => "(101|202|303|0101)", 2 => "[0-9]{1,20}"];
    let label = "(INHIBITOR|inhibitor|AGONIST|AGONIST-(ACTIVATOR|INHIBITOR)|INDIRECT-DOWNREGULATORS?|NO_RELATION|INHIBITO)";
    let entity = |side| {
        prop_oneof![4 => "T[1-3]", 1 => "[Tt][0-9]{0,9}"]
            .prop_flat_map(move |id| select(vec![format!("Arg{side}:{id}"), id]))
    };
    (document, label, entity(1), entity(2)).prop_map(Into::into)
}

fn usual_row() -> impl Strategy<Value = [String; 4]> {
    (
        "(101|202|7)",
        "(INHIBITOR|AGONIST|NO_RELATION)",
        "Arg1:T[1-3]",
        "T[1-3]",
    )
        .prop_map(Into::into)
}

struct NeverRaw<'a>(&'a mut dyn RowSink);

impl RowSink for NeverRaw<'_> {
    fn row(&mut self, row: &Row<'_>, log: &mut ProblemLog) -> Result<(), Stop> {
        self.0.row(row, log)
    }

    fn flush(&mut self, log: &mut ProblemLog) -> Result<(), Stop> {
        self.0.flush(log)
    }

    fn table(
        &mut self,
        shape: &TableShape,
        blocks: &mut Blocks<'_>,
        log: &mut ProblemLog,
    ) -> Result<(), Stop> {
        self.0.table(shape, blocks, log)
    }
}

fn line() -> impl Strategy<Value = String> {
    let end = "(\t[0-9.e-]{0,40}|\t\"[0-9.e-]{0,40}\"){0,2}(\n|\n|\r\n|\r)";
    let quotes = prop_oneof![Just([false; 4]), Just([true; 4]), any::<[bool; 4]>()];
    (row(), quotes, end).prop_map(|(mut fields, quotes, end)| {
        for (field, _) in fields.iter_mut().zip(quotes).filter(|it| it.1) {
            *field = format!("\"{field}\"");
        }
        fields.join("\t") + &end
    })
}

#[test]
fn the_usual_row_is_plain_for_every_label() {
    let plain = FastPath::new(&RELEASED.kind.labels);
    for label in RELEASED
        .kind
        .labels
        .names()
        .iter()
        .map(String::as_str)
        .chain(["NO_RELATION"])
    {
        let rows = format!("12488248\t{label}\tArg1:T1\tArg2:T52\n").repeat(9);
        let (row, ..) = plain.line::<false>(rows.as_bytes(), b'\t').expect(label);
        assert_eq!(
            (row.document, Some(row.label)),
            (12_488_248, RELEASED.kind.labels.find(label))
        );
        assert_eq!(row.entities().map(|id| id.to_string()), ["T1", "T52"]);
        let quoted = format!("12488248,\"{label}\",\"T1\",\"T52\",\"0.5\"\r\n").repeat(9);
        assert!(plain.line::<true>(quoted.as_bytes(), b',').is_some());
    }
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn both_ways_find_the_same_relations_and_problems(
        rows in prop::collection::vec(line(), 5..25),
        edits in prop::collection::vec((any::<Index>(), prop_oneof![3 => any::<u8>(), 1 => Just(b'"')]), 0..6),
        separator in select(&b"\t,; |"[..]),
    ) {
        let mut block = rows.concat().replace('\t', &char::from(separator).to_string()).into_bytes();
        for (place, byte) in edits {
            *place.get_mut(&mut block) = byte;
        }
        let unreleased = Documents::default();
        let row_checks = RowChecks::new(&RELEASED, &unreleased, Purpose::Run);
        let shape = TableShape::usual(tables::RELATIONS, separator);
        let [fast, general] = [Some(FastPath::new(&RELEASED.kind.labels)), None].map(|plain| {
            let checked = row_checks.block(&block, &shape, plain.as_ref());
            let counts = (checked.lines, checked.rows);
            let (file, options) = (crate::Source::new("run"), ReadOptions::default());
            let reading = RELEASED.reading(&file, &options, &unreleased);
            let (mut collector, mut log) = (Collector::new(&RELEASED, reading), ProblemLog::default());
            collector.absorb(checked, 0, &mut log).unwrap();
            let mut items = Vec::new();
            let read = collector.finish(log).map(|found| items = found.items.sorted(|_| true));
            (counts, items, read.verdict().1)
        });
        prop_assert_eq!(fast, general);
    }

    #[test]
    fn raw_json_is_taken_as_the_general_way_takes_it(
        rows in prop::collection::vec(prop_oneof![30 => usual_row(), 1 => row()], 5..60),
        edits in prop::collection::vec((any::<Index>(), select(&b"09T:a.\"},\r\n"[..])), 0..3),
        gap in select(&[",", ",\n", "\r\n"][..]),
    ) {
        let records = rows.iter().map(|[id, label, a, b]| {
            format!("{{\"pmid\": \"{id}\", \"arg1\": \"{a}\",\n \"type\": \"{label}\", \"arg2\": \"{b}\"}}")
        });
        let mut json = format!("[{}]", Vec::from_iter(records).join(gap)).into_bytes();
        for (place, byte) in edits {
            *place.get_mut(&mut json) = byte;
        }
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, json).unwrap();
        let (file, options) = (crate::Source::new(file.path()), ReadOptions::default());
        let unreleased = Documents::default();
        let [raw, general] = [true, false].map(|is_raw| {
            let mut collector = Collector::new(&RELEASED, RELEASED.reading(&file, &options, &unreleased));
            let log = match is_raw {
                true => read_rows(&file, tables::RELATIONS, &options, &mut collector),
                false => read_rows(&file, tables::RELATIONS, &options, &mut NeverRaw(&mut collector)),
            };
            let mut items = Vec::new();
            let read = collector.finish(log.unwrap()).map(|found| items = found.items.sorted(|_| true));
            let (valid, problems) = read.verdict();
            (valid.map(|_| items), problems)
        });
        prop_assert_eq!(raw, general);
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
