//! Seeded golds and runs, for the benchmark and for the tests against other scorers.

use std::fmt::Write;

use serde_json::json;

/// SplitMix64, so that a seed gives the same files everywhere.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % limit as u64) as usize
    }

    /// Small numbers are the commonest, as with words and classes.
    pub fn skewed(&mut self, limit: usize) -> usize {
        let inner = self.below(limit);
        self.below(inner + 1)
    }
}

/// Two CSV files. Seven answers in ten are copied from the gold, and the run is in another order.
pub fn classes(random: &mut Random, ids: usize, classes: usize) -> [String; 2] {
    let (mut gold, mut run) = ("id,label\n".to_owned(), Vec::new());
    for id in 0..ids {
        let class = random.skewed(classes);
        let guess = if random.below(10) < 7 {
            class
        } else {
            random.below(classes + 1)
        };
        _ = writeln!(gold, "note-{id:07},class-{class}");
        run.push(format!("note-{id:07},class-{guess}\n"));
        run.swap(id, random.below(id + 1));
    }
    [gold, format!("id,label\n{}", run.concat())]
}

/// TREC's qrels and a run. Scores have `levels` values, so that few of them make many ties.
pub fn searches(random: &mut Random, queries: usize, results: usize, levels: usize) -> [String; 2] {
    let (mut gold, mut run) = (String::new(), String::new());
    for query in 1..=queries {
        let first = random.below(9_000_000);
        let mut scores = Vec::from_iter((0..results).map(|_| random.below(levels)));
        scores.sort_unstable_by(|a, b| b.cmp(a));
        for place in 0..2 * results {
            let document = format!("NCT{:08}", (first + place * 7919) % 9_999_991);
            if random.below(10 + place / 10) < 3 {
                _ = writeln!(gold, "{query} 0 {document} {}", random.skewed(4));
            }
            if let Some(&score) = scores.get(place) {
                _ = writeln!(
                    run,
                    "{query} Q0 {document} {} {:.4} run",
                    place + 1,
                    score as f64 / 1e4 - 0.0002
                );
            }
        }
    }
    [gold, run]
}

/// Two files of JSON Lines. Half of an output's words are those of its first reference.
pub fn texts(
    random: &mut Random,
    vocabulary: &[String],
    count: usize,
    mut shape: impl FnMut(&mut Random) -> (usize, usize),
) -> [String; 2] {
    let (mut gold, mut run) = (String::new(), String::new());
    for id in 0..count {
        let (length, references) = shape(random);
        let word = |random: &mut Random| vocabulary[random.skewed(vocabulary.len())].as_str();
        let references = Vec::from_iter(
            (0..references)
                .map(|extra| Vec::from_iter((0..length + 3 * extra).map(|_| word(random)))),
        );
        let mut output = Vec::new();
        for &own in &references[0] {
            match random.below(8) {
                0 => {}
                1 => output.extend([word(random), own]),
                2 | 3 => output.push(word(random)),
                _ => output.push(own),
            }
        }
        let references = Vec::from_iter(references.iter().map(|words| words.join(" ")));
        _ = writeln!(
            gold,
            "{}",
            json!({"id": format!("t{id}"), "references": references})
        );
        _ = writeln!(
            run,
            "{}",
            json!({"id": format!("t{id}"), "text": output.join(" ")})
        );
    }
    [gold, run]
}
