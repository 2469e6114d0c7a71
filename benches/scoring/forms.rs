//! A run in the other forms that people send.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

/// Writes a TSV run beside itself, as CSV with every field quoted and as a JSON array.
pub fn other_forms(run: &Path) -> Result<[PathBuf; 2]> {
    let paths = ["csv", "json"].map(|ending| run.with_extension(ending));
    let create = |path| File::create(path).map(BufWriter::new);
    let (mut csv, mut json, mut before) = (create(&paths[0])?, create(&paths[1])?, '[');
    for line in BufReader::new(File::open(run)?).lines() {
        let line = line?;
        let [id, label, a, b, ..] = Vec::from_iter(line.split('\t'))[..] else {
            bail!("the run has a line that is no row: {line}");
        };
        writeln!(csv, r#""{id}","{label}","{a}","{b}""#)?;
        writeln!(json, "{before}")?;
        write!(
            json,
            r#"{{"pmid": {id}, "type": "{label}", "arg1": "{a}", "arg2": "{b}"}}"#
        )?;
        before = ',';
    }
    writeln!(json, "\n]")?;
    for file in [csv, json] {
        file.into_inner()?.sync_all()?;
    }
    Ok(paths)
}
