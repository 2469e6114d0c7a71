//! Pearson's r, Spearman's ρ and Kendall's τ-b, for many weightings of the same items at once.

use std::array::from_fn;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Coefficient {
    Pearson,
    Spearman,
    Kendall,
}

impl Coefficient {
    pub const ALL: [Self; 3] = [Self::Pearson, Self::Spearman, Self::Kendall];

    pub fn name(self) -> &'static str {
        match self {
            Self::Pearson => "pearson",
            Self::Spearman => "spearman",
            Self::Kendall => "kendall",
        }
    }
}

/// Items with two finite numbers each, sorted once so that no weighting has to sort again.
pub struct Pairs {
    /// By `x`.
    items: Vec<Item>,
    /// The number of distinct `y`.
    levels: usize,
}

#[derive(Clone, Copy)]
struct Item {
    x: f64,
    y: f64,
    /// The place of `y` among the distinct ones.
    level: u32,
    owner: u32,
}

impl Pairs {
    /// Takes each item's two numbers, and the owner whose weight it has.
    pub fn new(items: impl Iterator<Item = (f64, f64, u32)>) -> Self {
        // Adding 0 turns -0 into 0, which sorts elsewhere.
        let item = |(x, y, owner): (f64, f64, u32)| Item {
            x: x + 0.0,
            y: y + 0.0,
            level: 0,
            owner,
        };
        let mut items: Vec<_> = items.map(item).collect();
        items.sort_unstable_by(|a, b| a.y.total_cmp(&b.y));
        let mut levels = 0;
        for tied in items.chunk_by_mut(|a, b| a.y == b.y) {
            tied.iter_mut().for_each(|item| item.level = levels as u32);
            levels += 1;
        }
        items.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.level.cmp(&b.level)));
        Self { items, levels }
    }

    /// NaN if either side is constant.
    pub fn value(&self, coefficient: Coefficient) -> f64 {
        self.values(coefficient, |_| [1.0])[0]
    }

    /// The coefficient in each of `N` lanes, where an item occurs as often as its owner weighs.
    #[inline(always)]
    pub fn values<const N: usize>(
        &self,
        coefficient: Coefficient,
        weight: impl Fn(u32) -> [f64; N],
    ) -> [f64; N] {
        let [joint, of_x, of_y] = match coefficient {
            Coefficient::Pearson => self.pearson(&weight),
            Coefficient::Spearman => self.spearman(&weight),
            Coefficient::Kendall => self.kendall(&weight),
        };
        from_fn(|lane| match (of_x[lane] * of_y[lane]).sqrt() {
            spread if spread > 0.0 => (joint[lane] / spread).clamp(-1.0, 1.0),
            _ => f64::NAN,
        })
    }

    fn tied_in_x(&self) -> impl Iterator<Item = &[Item]> {
        self.items.chunk_by(|a, b| a.x == b.x)
    }

    #[inline(always)]
    fn pearson<const N: usize>(&self, weight: &impl Fn(u32) -> [f64; N]) -> [[f64; N]; 3] {
        // Scaled, so that no square overflows or vanishes.
        let [x_scale, y_scale] = [|it: &Item| it.x, |it: &Item| it.y].map(|side| {
            let sizes = self.items.iter().map(|item| side(item).abs());
            sizes.fold(f64::MIN_POSITIVE, f64::max)
        });
        // Welford's updates, which leave exactly 0 for a constant side.
        let [mut total, mut x_mean, mut y_mean, mut xy, mut xx, mut yy] = [[0.0; N]; 6];
        for item in &self.items {
            let (x, y, weight) = (item.x / x_scale, item.y / y_scale, weight(item.owner));
            for lane in 0..N {
                total[lane] += weight[lane];
                let share = weight[lane] / total[lane].max(1.0);
                let (dx, dy) = (x - x_mean[lane], y - y_mean[lane]);
                x_mean[lane] += share * dx;
                y_mean[lane] += share * dy;
                let factor = weight[lane] * (1.0 - share);
                xy[lane] += factor * dx * dy;
                xx[lane] += factor * dx * dx;
                yy[lane] += factor * dy * dy;
            }
        }
        [xy, xx, yy]
    }

    #[inline(always)]
    fn spearman<const N: usize>(&self, weight: &impl Fn(u32) -> [f64; N]) -> [[f64; N]; 3] {
        let (mut y_ranks, mut total) = (vec![[0.0; N]; self.levels], [0.0; N]);
        for item in &self.items {
            let weight = weight(item.owner);
            add(&mut y_ranks[item.level as usize], &weight);
            add(&mut total, &weight);
        }
        // Ranks are counted from the middle, and tied items share their mean rank.
        let lowest = total.map(|total| -total / 2.0);
        let [mut xy, mut xx, mut yy] = [[0.0; N]; 3];
        let mut below = lowest;
        for level in &mut y_ranks {
            for lane in 0..N {
                let (tied, rank) = (level[lane], below[lane] + level[lane] / 2.0);
                yy[lane] += tied * rank * rank;
                below[lane] += tied;
                level[lane] = rank;
            }
        }
        below = lowest;
        for items in self.tied_in_x() {
            let [mut tied, mut their_y] = [[0.0; N]; 2];
            for item in items {
                let (weight, y_rank) = (weight(item.owner), &y_ranks[item.level as usize]);
                for lane in 0..N {
                    tied[lane] += weight[lane];
                    their_y[lane] += weight[lane] * y_rank[lane];
                }
            }
            for lane in 0..N {
                let rank = below[lane] + tied[lane] / 2.0;
                xy[lane] += rank * their_y[lane];
                xx[lane] += tied[lane] * rank * rank;
                below[lane] += tied[lane];
            }
        }
        [xy, xx, yy]
    }

    /// Concordant less discordant pairs, and the pairs that are not tied in each side. A Fenwick
    /// tree holds the items of lower `x` by level, which makes it O(n log n).
    #[inline(always)]
    fn kendall<const N: usize>(&self, weight: &impl Fn(u32) -> [f64; N]) -> [[f64; N]; 3] {
        let mut tree = vec![[0.0; N]; self.levels + 1];
        let mut at_level = vec![[0.0; N]; self.levels];
        let [mut seen, mut balance, mut untied_x, mut untied_y] = [[0.0; N]; 4];
        for items in self.tied_in_x() {
            for item in items {
                let (mut below, mut node) = ([0.0; N], item.level as usize);
                while node > 0 {
                    add(&mut below, &tree[node]);
                    node &= node - 1;
                }
                let (weight, level) = (weight(item.owner), &at_level[item.level as usize]);
                for lane in 0..N {
                    let above = seen[lane] - below[lane] - level[lane];
                    balance[lane] += weight[lane] * (below[lane] - above);
                    untied_x[lane] += weight[lane] * seen[lane];
                }
            }
            for item in items {
                let (weight, mut node) = (weight(item.owner), item.level as usize + 1);
                while node <= self.levels {
                    add(&mut tree[node], &weight);
                    node += 1 << node.trailing_zeros();
                }
                let level = &mut at_level[item.level as usize];
                for lane in 0..N {
                    untied_y[lane] += weight[lane] * (seen[lane] - level[lane]);
                }
                add(level, &weight);
                add(&mut seen, &weight);
            }
        }
        [balance, untied_x, untied_y]
    }
}

#[inline(always)]
fn add<const N: usize>(sums: &mut [f64; N], amounts: &[f64; N]) {
    for lane in 0..N {
        sums[lane] += amounts[lane];
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn all(x: &[f64], y: &[f64]) -> [f64; 3] {
        let pairs = Pairs::new(x.iter().zip(y).map(|(&x, &y)| (x, y, 0)));
        Coefficient::ALL.map(|coefficient| pairs.value(coefficient))
    }

    fn are_close(found: [f64; 3], expected: [f64; 3], tolerance: f64) -> bool {
        let is_close = |(a, b): (&f64, f64)| (a - b).abs() < tolerance || a.is_nan() && b.is_nan();
        found.iter().zip(expected).all(is_close)
    }

    /// Each is the cosine between two sides' differences over all pairs of items.
    fn by_definition(x: &[f64], y: &[f64]) -> [f64; 3] {
        let sign = |a: f64, b: f64| f64::from(a > b) - f64::from(a < b);
        let rank = |all: &[f64], a: f64| all.iter().map(|&b| sign(a, b)).sum::<f64>();
        type Difference<'a> = &'a dyn Fn(&[f64], f64, f64) -> f64;
        let differences: [Difference; 3] = [
            &|_, a, b| a - b,
            &|all, a, b| rank(all, a) - rank(all, b),
            &|_, a, b| sign(a, b),
        ];
        differences.map(|difference| {
            let [x, y] = [x, y].map(|all| {
                let of = |&a: &f64| all.iter().map(move |&b| difference(all, a, b));
                Vec::from_iter(all.iter().flat_map(of))
            });
            let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
            dot(&x, &y) / (dot(&x, &x) * dot(&y, &y)).sqrt()
        })
    }

    #[test]
    fn the_size_of_the_numbers_does_not_matter() {
        let (x, y) = ([1.0, -0.0, 0.0, -1.5], [2.0, 0.1, 3.0, 1.0]);
        for scale in [1e308, 1e-300] {
            assert!(are_close(
                all(&x.map(|x| x * scale), &y),
                all(&x, &y),
                1e-14
            ));
        }
        assert!(are_close(all(&x.map(|x| x + 1e9), &y), all(&x, &y), 1e-6));
    }

    #[test]
    fn a_constant_side_is_undefined() {
        for length in 0..8 {
            let (same, rising) = (vec![0.1; length], Vec::from_iter((0..8).map(f64::from)));
            assert!(all(&same, &rising).iter().all(|it| it.is_nan()));
            assert!(all(&rising, &same).iter().all(|it| it.is_nan()));
        }
    }

    proptest! {
        #[test]
        fn weights_are_repeats_and_each_coefficient_is_as_defined(
            items in prop::collection::vec((-4..5, 0..9, 0..3_u32), 0..14),
        ) {
            let items = items.iter().map(|&(x, y, times)| (f64::from(x) / 3.0, f64::from(y), times));
            let repeated = items.clone().flat_map(|(x, y, times)| vec![(x, y); times as usize]);
            let (x, y): (Vec<_>, Vec<_>) = repeated.unzip();
            let pairs = Pairs::new(items);
            let found = Coefficient::ALL.map(|it| pairs.values(it, |times| [times.into()])[0]);
            prop_assert!(are_close(found, by_definition(&x, &y), 1e-12), "{found:?}");
        }
    }
}
