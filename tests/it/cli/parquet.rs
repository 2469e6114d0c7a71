//! Parquet files as the gold and as runs.

use std::fs::{self, File};
use std::process::Command;

use polars::prelude::{ParquetWriter, df};

use super::{goldboard, json_counts};
use crate::fixture::{COUNTS, Folder, GOLD, RUN};
use crate::server::support::Site;

fn parquet(rows: &str) -> Vec<u8> {
    let column =
        |at: usize| Vec::from_iter(rows.lines().map(|row| row.split('\t').nth(at).unwrap()));
    let ids = Vec::from_iter(column(0).iter().map(|id| id.parse::<i64>().unwrap()));
    let mut frame =
        df!("arg2" => column(3), "pmid" => ids, "type" => column(1), "arg1" => column(2)).unwrap();
    let mut bytes = Vec::new();
    ParquetWriter::new(&mut bytes).finish(&mut frame).unwrap();
    bytes
}

#[test]
fn parquet_gives_the_scores_of_the_table() {
    let folder = Folder::new()
        .with("gold", parquet(GOLD))
        .with("run", parquet(RUN));
    let report = goldboard(folder.path(), "score . run --json").json();
    assert_eq!(
        json_counts(&report["measures"]["relations"]["micro"]),
        COUNTS
    );
    assert!(
        report["read_as"]
            .as_str()
            .unwrap()
            .starts_with("Parquet: id = \"pmid\"")
    );
}

#[test]
fn a_damaged_file_is_rejected() {
    let whole = parquet(RUN);
    let folder = Folder::new().with("run", &whole[..whole.len() - 9]);
    assert_eq!(
        goldboard(folder.path(), "score . run --json").json()["problems"][0]["code"],
        "damaged-archive"
    );
    for at in (5..whole.len()).step_by(37) {
        let mut bytes = whole.clone();
        bytes[at] ^= 0x55;
        fs::write(folder.file("run"), bytes).unwrap();
        assert!(
            goldboard(folder.path(), "score . run").status <= 1,
            "byte {at}"
        );
    }
}

#[test]
fn a_small_file_of_very_many_values_is_refused_before_they_are_decoded() {
    let mut frame = df!("pmid" => vec![true; 8_000_000]).unwrap();
    let mut bytes = Vec::new();
    let writer = ParquetWriter::new(&mut bytes).with_row_group_size(Some(frame.height()));
    writer.finish(&mut frame).unwrap();
    assert!(bytes.len() < 100_000);
    let folder = Folder::new().with("run", bytes);
    assert_eq!(
        goldboard(folder.path(), "score . run --json").json()["problems"][0]["code"],
        "unpacked-too-large"
    );
}

#[test]
fn a_site_rejects_a_file_on_which_the_decoder_panics() {
    let mut bytes = include_bytes!("../../../fuzz/runs/multilabel/run.parquet").to_vec();
    bytes[48] = 0x60;
    let folder = Folder::of("preset = 'multilabel'", "1\ta\n", "").with("run", &bytes);
    assert!(
        goldboard(folder.path(), "score . run")
            .stderr
            .contains("damaged-archive")
    );
    let (site, _) = Site::with_task(folder.path(), "");
    let team = site.team("a");
    let sent = team.submit(bytes).expect(201).json();
    assert_eq!(sent["problems"][0]["code"], "damaged-archive");
    assert_eq!(team.score("1\ta\n")["status"], "accepted");
}

#[test]
fn a_dash_reads_standard_input() {
    let folder = Folder::new().with("run", parquet(RUN));
    let mut command = super::command(folder.path(), "score . - --json");
    let report = super::output_of(command.stdin(File::open(folder.file("run")).unwrap())).json();
    assert_eq!(
        json_counts(&report["measures"]["relations"]["micro"]),
        COUNTS
    );
}

#[test]
#[ignore = "needs Python with pyarrow"]
fn pyarrows_nested_and_categorical_columns_and_a_range_of_ids_are_read() {
    let folder = Folder::new().with("task.toml", "preset = 'bsc-spans'\n[files]\ngold = 'gold'");
    let script = "import pyarrow as a, pyarrow.parquet as p
index = '{\"index_columns\": [{\"kind\": \"range\", \"name\": \"id\", \"start\": 11, \"stop\": 13, \"step\": 1}]}'
span = lambda start, label: {'start': start, 'end': start + 4, 'label': label}
p.write_table(a.Table.from_pylist([{'id': 11, 'entities': [span(0, 'A'), span(5, 'B')]}, {'id': 12, 'entities': []}]), 'gold', row_group_size=1)
p.write_table(a.table({'label': a.array(['A', 'A']).dictionary_encode(), 'start': a.array([0, 0], a.int16()), 'end': [4.0, 4.0]}, metadata={'pandas': index}), 'run', compression='zstd')";
    assert!(
        Command::new("python3")
            .args(["-c", script])
            .current_dir(folder.path())
            .status()
            .unwrap()
            .success()
    );
    let report = goldboard(folder.path(), "score . run --json").json();
    assert_eq!(
        json_counts(&report["measures"]["mentions"]["micro"]),
        [1, 1, 1]
    );
}
