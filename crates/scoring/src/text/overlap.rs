//! What two sequences of numbered words have in common.

use foldhash::HashMap;

pub(crate) fn f1(common: usize, lengths: [usize; 2]) -> f64 {
    match common {
        0 => 0.0,
        _ => 2.0 * common as f64 / (lengths[0] + lengths[1]) as f64,
    }
}

/// Sorted, each packed into one number. `n` is at most 4.
pub(crate) fn ngrams(words: &[u32], n: usize) -> Vec<u128> {
    let pack = |gram: &[u32]| {
        gram.iter()
            .fold(0, |packed, &word| packed << 32 | u128::from(word))
    };
    let mut grams = Vec::from_iter(words.windows(n).map(pack));
    grams.sort_unstable();
    grams
}

/// How many of an output's sorted n-grams are matched. Each counts at most as often as one
/// reference has it.
pub(crate) fn common_ngrams(output: &[u128], references: &[Vec<u128>]) -> usize {
    let mut unread = Vec::from_iter(references.iter().map(Vec::as_slice));
    let matched = output.chunk_by(|a, b| a == b).map(|same| {
        let counts = unread.iter_mut().map(|grams| {
            *grams = &grams[grams.iter().take_while(|&&it| it < same[0]).count()..];
            grams.iter().take_while(|&&it| it == same[0]).count()
        });
        counts.max().unwrap_or(0).min(same.len())
    });
    matched.sum()
}

/// The table of a longest common subsequence, 64 cells to a word (Crochemore and others, 2001).
/// A column has a 0 at each place of the reference where the length grows.
struct Columns {
    blocks: usize,
    /// For each word, the blocks that it is in, with its places there.
    places: HashMap<u32, Vec<(usize, u64)>>,
}

impl Columns {
    fn new(reference: &[u32]) -> Self {
        let mut places = HashMap::<_, Vec<(usize, u64)>>::default();
        for (at, &word) in reference.iter().enumerate() {
            let own = places.entry(word).or_default();
            match own.last_mut().filter(|last| last.0 == at / 64) {
                Some((_, bits)) => *bits |= 1 << (at % 64),
                None => own.push((at / 64, 1 << (at % 64))),
            }
        }
        Self {
            blocks: reference.len().div_ceil(64),
            places,
        }
    }

    fn advance(&self, column: &mut [u64], word: u32) {
        let Some(places) = self.places.get(&word) else {
            return;
        };
        let (mut places, mut carry) = (places.iter().peekable(), false);
        for (block, bits) in column.iter_mut().enumerate() {
            let matches = places.next_if(|it| it.0 == block).map_or(0, |it| it.1);
            let sum;
            (sum, carry) = bits.carrying_add(*bits & matches, carry);
            *bits = sum | (*bits & !matches);
        }
    }
}

/// The length of a longest common subsequence.
pub(crate) fn common_subsequence(reference: &[u32], output: &[u32]) -> usize {
    let columns = Columns::new(reference);
    let mut column = vec![u64::MAX; columns.blocks];
    output
        .iter()
        .for_each(|&word| columns.advance(&mut column, word));
    column.iter().map(|bits| bits.count_zeros() as usize).sum()
}

/// Whether each word of `reference` is in its longest common subsequence with any of `outputs`.
/// Of several such subsequences it takes the one that rouge-score does.
pub(crate) fn subsequence_places<'a>(
    reference: &[u32],
    outputs: impl Iterator<Item = &'a [u32]>,
) -> Vec<bool> {
    let (columns, mut table) = (Columns::new(reference), Vec::new());
    let (blocks, mut is_common) = (columns.blocks, vec![false; reference.len()]);
    for output in outputs {
        table.clear();
        table.resize(blocks, u64::MAX);
        for (at, &word) in output.iter().enumerate() {
            table.extend_from_within(at * blocks..);
            columns.advance(&mut table[(at + 1) * blocks..], word);
        }
        let (mut row, mut column) = (reference.len(), output.len());
        while row > 0 && column > 0 {
            if reference[row - 1] == output[column - 1] {
                is_common[row - 1] = true;
                (row, column) = (row - 1, column - 1);
            } else if table[column * blocks + (row - 1) / 64] >> ((row - 1) % 64) & 1 == 0 {
                column -= 1;
            } else {
                row -= 1;
            }
        }
    }
    is_common
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 40, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn bits_give_what_the_whole_table_does(a in prop::collection::vec(0..6_u32, 0..200), b in prop::collection::vec(0..8_u32, 0..200)) {
            let mut table = vec![vec![0; b.len() + 1]; a.len() + 1];
            for (i, j) in (0..a.len()).flat_map(|i| (0..b.len()).map(move |j| (i, j))) {
                table[i + 1][j + 1] = if a[i] == b[j] { table[i][j] + 1 } else { table[i][j + 1].max(table[i + 1][j]) };
            }
            let length = table[a.len()][b.len()];
            prop_assert_eq!(common_subsequence(&a, &b), length);
            let places = subsequence_places(&a, [&b[..]].into_iter());
            prop_assert_eq!(places.iter().filter(|it| **it).count(), length);
        }
    }
}
