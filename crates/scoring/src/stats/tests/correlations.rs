use serde_json::json;

use super::*;
use crate::stats::{Entry, Target, analyse_board, compare, with_intervals};
use crate::tallies::MeasureTallies;
use crate::{Level, Measures, Point};

impl Dice {
    /// Bell-shaped, with a deviation of about 1.
    fn noise(&mut self) -> f64 {
        (0..3).map(|_| self.below(2001) as f64 / 1000.0 - 1.0).sum()
    }

    fn ratings(&mut self, items: usize) -> Vec<f64> {
        (0..items).map(|_| self.noise()).collect()
    }

    fn metric(&mut self, ratings: &[f64], noise: f64, scale: f64) -> Tallies {
        let score = |rating: &f64| scale * (rating + noise * self.noise());
        let scores: Vec<_> = ratings.iter().map(score).collect();
        correlated(Level::Flat, 1, &scores, ratings)
    }
}

/// Each document has one item of each system.
fn correlated(level: Level, systems: u32, scores: &[f64], ratings: &[f64]) -> Tallies {
    let items = (0..).zip(scores.iter().zip(ratings));
    let points = items.map(|(at, (&score, &rating))| Point {
        row: at / systems,
        subset: 0,
        system: at % systems,
        score,
        rating,
    });
    documents(scores.len() / systems as usize).with(
        "q",
        MeasureTallies::correlation(level, &[], points.collect()),
    )
}

/// Fisher's interval holds for bell-shaped data. The larger size is past the bound on the work.
#[test]
fn an_interval_is_as_wide_as_theory_says_at_any_size() {
    for items in [300, 9_000] {
        let mut dice = Dice(1);
        let ratings = dice.ratings(items);
        let run = dice.metric(&ratings, 1.0, -1.0);
        let pearson = with_intervals(&run, |_| true)["q"].parts["pearson"];
        let interval = pearson.interval.unwrap();
        let reach = 1.96 / (items as f64 - 3.0).sqrt();
        let [low, high] = [-reach, reach].map(|it| (pearson.value.atanh() + it).tanh());
        assert_close(interval.low, low, 0.12 * (high - low));
        assert_close(interval.high, high, 0.12 * (high - low));
    }
}

#[test]
fn equally_good_metrics_are_seldom_told_apart_whatever_their_scales() {
    let mut dice = Dice(2);
    let target = Target::default();
    let mut differs = |items, noise| {
        let ratings = dice.ratings(items);
        let runs = [
            dice.metric(&ratings, 1.0, 1.0),
            dice.metric(&ratings, noise, 100.0),
        ];
        let entries = [0, 1].map(|id| Entry {
            id,
            tallies: &runs[id as usize],
            ranked: true,
        });
        analyse_board(&entries, &target, |_| true).unwrap().pairs[0].p_value <= 0.05
    };
    assert!(differs(60, 0.2));
    assert!((0..30).filter(|_| differs(15, 1.0)).count() <= 3);
}

#[test]
fn every_level_is_compared_and_a_run_is_like_itself() {
    let mut dice = Dice(3);
    let ratings = (0..48).map(|at| f64::from(at % 4) + dice.noise());
    let ratings: Vec<_> = ratings.collect();
    let reversed: Vec<_> = ratings.iter().map(|rating| -rating).collect();
    for level in [Level::Flat, Level::Grouped, Level::System] {
        let [good, bad] = [&ratings, &reversed].map(|it| correlated(level, 4, it, &ratings));
        let whole = |a, b| compare(a, b, &Target::default(), |_| true).unwrap().whole;
        let (apart, same) = (whole(&good, &bad), whole(&bad, &bad));
        assert_eq!((apart.a, apart.b), (1.0, -1.0));
        assert_close(apart.p_value, 2.0 / 4096.0, 3e-4);
        assert_eq!(same.p_value, 1.0);
    }
}

#[test]
fn an_undefined_correlation_has_no_interval_rank_or_test_and_survives_storage() {
    let ratings = [1.0, 2.0, 3.0, 5.0, 4.0, 6.0];
    for level in [Level::Flat, Level::Grouped, Level::System] {
        let runs = [[0.1; 6], ratings].map(|it| correlated(level, 2, &it, &ratings));
        assert_eq!(
            serde_json::from_value::<Tallies>(json!(runs[0])).unwrap(),
            runs[0]
        );
        let stored = json!(with_intervals(&runs[0], |_| true));
        assert_eq!(stored["q"]["parts"]["kendall"], json!({"value": null}));
        assert!(
            serde_json::from_value::<Measures>(stored).unwrap()["q"]
                .value
                .is_nan()
        );
        let entries = [0, 1].map(|id| Entry {
            id,
            tallies: &runs[id as usize],
            ranked: true,
        });
        let board = analyse_board(&entries, &Target::default(), |_| true).unwrap();
        let ranks = Vec::from_iter(board.lines.iter().map(|line| line.ranks));
        assert_eq!((ranks, board.pairs.len()), (vec![None, Some([1, 1])], 0));
        let contrast = compare(&runs[0], &runs[1], &Target::default(), |_| true).unwrap();
        let texts = ["undefined", "1.00", "undefined", "", "undefined"];
        assert_eq!(contrast.whole.texts(2), texts);
    }
}

#[test]
fn a_part_of_the_documents_is_ranked_on_its_own() {
    let run = correlated(Level::Flat, 1, &[1.0, 9.0, 2.0, 3.0], &[1.0, 0.0, 3.0, 2.0]);
    let public = |id: &str| id != "000001";
    assert_eq!(run.measures_where(public)["q"].value, 0.5);
    let contrast = compare(&run, &run, &Target::default(), public).unwrap();
    assert_eq!(contrast.whole.a, 0.5);
}
