//! Pairs two lists so that the pairs are worth the most.

/// The Hungarian method: gives each row a column of its own, for the greatest sum of weights.
/// There must be no more rows than columns. Returns each column's row.
pub(super) fn assign(weights: &[Vec<i64>], columns: usize) -> Vec<Option<usize>> {
    // The extra column holds the row that is looking for one.
    let spare = columns;
    let mut row_of: Vec<Option<usize>> = vec![None; columns + 1];
    let (mut row_prices, mut column_prices) = (vec![0; weights.len()], vec![0; columns + 1]);
    for newcomer in 0..weights.len() {
        row_of[spare] = Some(newcomer);
        let mut slack = vec![i64::MAX; columns];
        let mut reached_from = vec![spare; columns];
        let mut visited = vec![false; columns + 1];
        let mut current = spare;
        while let Some(row) = row_of[current] {
            visited[current] = true;
            // Of equally near columns, a free one ends the search at once.
            let mut nearest = (i64::MAX, true, spare);
            for column in (0..columns).filter(|&column| !visited[column]) {
                let cost = -weights[row][column] - row_prices[row] - column_prices[column];
                if cost < slack[column] {
                    (slack[column], reached_from[column]) = (cost, current);
                }
                nearest = nearest.min((slack[column], row_of[column].is_some(), column));
            }
            let step = nearest.0;
            for column in 0..=columns {
                match row_of[column].filter(|_| visited[column]) {
                    Some(row) => {
                        row_prices[row] += step;
                        column_prices[column] -= step;
                    }
                    None => slack[column] -= step,
                }
            }
            current = nearest.2;
        }
        while current != spare {
            row_of[current] = row_of[reached_from[current]];
            current = reached_from[current];
        }
    }
    row_of.truncate(columns);
    row_of
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::assign;

    fn best_by_trying_all(weights: &[Vec<i64>], free: &[usize]) -> i64 {
        let Some((row, rest)) = weights.split_first() else {
            return 0;
        };
        let with = |&column: &usize| {
            let free: Vec<_> = free
                .iter()
                .copied()
                .filter(|&other| other != column)
                .collect();
            row[column] + best_by_trying_all(rest, &free)
        };
        free.iter().map(with).max().unwrap()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_assignment_is_better(weights in prop::collection::vec(prop::collection::vec(0..6_i64, 6), 0..=6)) {
            let rows = assign(&weights, 6);
            let mut assigned: Vec<_> = rows.iter().flatten().copied().collect();
            assigned.sort_unstable();
            prop_assert!(assigned.into_iter().eq(0..weights.len()));
            let sum: i64 = rows.iter().enumerate().filter_map(|(column, row)| Some(weights[(*row)?][column])).sum();
            prop_assert_eq!(sum, best_by_trying_all(&weights, &[0, 1, 2, 3, 4, 5]));
        }
    }
}
