//! The golds and runs of the benchmark.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::seeded::Random;

/// Two CoNLL files. A sentence has 25 tokens on average and two or three chunks, and the run has
/// one tag in thirty wrong.
pub fn tagged(tokens: usize) -> [String; 2] {
    const TAGS: [[&str; 2]; 4] = [
        ["B-PER", "I-PER"],
        ["B-LOC", "I-LOC"],
        ["B-ORG", "I-ORG"],
        ["B-MISC", "I-MISC"],
    ];
    let (random, mut files, mut open) = (&mut Random(1), [String::new(), String::new()], None);
    for _ in 0..tokens {
        let goes_on = open.is_some() && random.below(5) < 2;
        if !goes_on {
            open = TAGS.get(random.below(10 * TAGS.len()));
        }
        let tag = open.map_or("O", |tags| tags[usize::from(goes_on)]);
        let guess = match random.below(30) {
            0 => TAGS
                .get(random.below(8))
                .map_or("O", |it| it[random.below(2)]),
            _ => tag,
        };
        let (word, is_last) = (random.skewed(50_000), random.below(25) == 0);
        open = open.filter(|_| !is_last);
        for (file, tag) in files.iter_mut().zip([tag, guess]) {
            let _ = writeln!(file, "w{word}\t{tag}{}", if is_last { "\n" } else { "" });
        }
    }
    files
}

/// Copies of a file's documents, as PubTator or BioC XML, each copy under ids of its own.
pub fn repeated(file: &Path, copies: u64) -> Result<String> {
    let text =
        fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    let prefixes = (0..copies).map(|copy| (1000 + copy).to_string());
    Ok(
        match text.find("<document>").zip(text.rfind("</collection>")) {
            Some((start, end)) => {
                let copy = |prefix| text[start..end].replace("<id>", &format!("<id>{prefix}"));
                [
                    &text[..start],
                    &prefixes.map(copy).collect::<String>(),
                    &text[end..],
                ]
                .concat()
            }
            None => {
                let line = |prefix: &str, line: &str| match line {
                    "" => "\n".to_owned(),
                    _ => format!("{prefix}{line}\n"),
                };
                let copy =
                    |prefix: String| text.lines().map(|it| line(&prefix, it)).collect::<String>();
                prefixes.map(copy).collect()
            }
        },
    )
}
