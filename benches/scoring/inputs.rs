//! Invented inputs of the sizes that DrugProt has.

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;

const DOCUMENTS: u64 = 750;
const CHEMICALS: u64 = 13;
const GENES: u64 = 12;
/// Of mixed lengths and in roughly their real proportions, since both affect speed.
const LABELS: [&str; 12] = [
    "INHIBITOR",
    "INHIBITOR",
    "INHIBITOR",
    "INHIBITOR",
    "DIRECT-REGULATOR",
    "SUBSTRATE",
    "ACTIVATOR",
    "INDIRECT-UPREGULATOR",
    "INDIRECT-DOWNREGULATOR",
    "ANTAGONIST",
    "PRODUCT-OF",
    "PART-OF",
];
const TASK: &str = "preset = 'drugprot'
[files]
gold = 'gold.tsv'
documents = 'documents.txt'
entities = 'entities.tsv'
texts = 'texts.tsv'
";

/// A linear congruential generator, so that every run has the same inputs.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: u64) -> u64 {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (self.0 >> 33) % bound
    }

    pub fn label(&mut self) -> &'static str {
        LABELS[self.below(LABELS.len() as u64) as usize]
    }

    pub fn row(&mut self, document: u64, label: &str) -> String {
        let (chemical, gene) = (1 + self.below(CHEMICALS), 1 + CHEMICALS + self.below(GENES));
        format!("{document}\t{label}\tArg1:T{chemical}\tArg2:T{gene}\n")
    }
}

/// Writes a task as large as the development set, and returns the path of a run for it.
pub fn write_task(folder: &Path) -> Result<PathBuf> {
    let mut random = Random(1);
    let [mut documents, mut texts, mut entities, mut gold, mut run] = [const { String::new() }; 5];
    for document in (0..DOCUMENTS).map(|index| 10_000_000 + index * 9973) {
        writeln!(documents, "{document}")?;
        writeln!(
            texts,
            "{document}\tA title.\t{}",
            "A sentence of an abstract. ".repeat(60)
        )?;
        entities += &entity_rows(document);
        // Five different labels, so that the gold has no repeats.
        for label in &LABELS[3 + random.below(5) as usize..][..5] {
            let right = random.row(document, label);
            gold += &right;
            run += &if random.below(2) == 0 {
                right
            } else {
                random.row(document, label)
            };
        }
        run.extend((0..8).map(|_| random.row(document, "NO_RELATION")));
    }
    let files = [
        ("documents.txt", documents),
        ("texts.tsv", texts),
        ("entities.tsv", entities),
        ("gold.tsv", gold),
        ("run.tsv", run),
    ];
    for (name, text) in files {
        fs::write(folder.join(name), text)?;
    }
    fs::write(folder.join("task.toml"), TASK)?;
    Ok(folder.join("run.tsv"))
}

/// Writes the rows of `run` evenly among `rows` rows of documents outside the task.
pub fn spread(run: &Path, rows: u64, to: &Path) -> Result<()> {
    let run = fs::read_to_string(run)?;
    let lines = run.lines().count() as u64;
    let mut out = BufWriter::new(File::create(to)?);
    let (mut random, mut document, mut written) = (Random(2), 40_000_000, 0);
    for (line, number) in run.lines().zip(1..) {
        while written < rows * number / lines {
            document += u64::from(random.below(5) == 0);
            let label = random.label();
            out.write_all(random.row(document, label).as_bytes())?;
            written += 1;
        }
        writeln!(out, "{line}")?;
    }
    // Otherwise the kernel would be writing it out while the scorers are timed.
    Ok(out.into_inner()?.sync_all()?)
}

pub fn entity_rows(document: u64) -> String {
    let row = |entity| {
        let kind = if entity <= CHEMICALS {
            "CHEMICAL"
        } else {
            "GENE"
        };
        let start = entity * 60;
        format!(
            "{document}\tT{entity}\t{kind}\t{start}\t{}\tsome entity\n",
            start + 11
        )
    };
    (1..=CHEMICALS + GENES).map(row).collect()
}
