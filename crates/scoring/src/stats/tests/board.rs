use super::*;
use crate::stats::board::groups;
use crate::stats::{BoardAnalysis, Entry, Target, analyse_board};

fn analysed(runs: &[Tallies], ranked: usize) -> BoardAnalysis {
    let entries = (0..).zip(runs).map(|(id, tallies)| Entry {
        id,
        tallies,
        ranked: (id as usize) < ranked,
    });
    analyse_board(&entries.collect::<Vec<_>>(), &Target::default(), |_| true).unwrap()
}

fn p_value(board: &BoardAnalysis, a: i64, b: i64) -> Option<f64> {
    let mut pairs = board.pairs.iter();
    let pair = pairs.find(|pair| [[a, b], [b, a]].contains(&[pair.a, pair.b]))?;
    Some(pair.p_value)
}

#[test]
fn copies_share_their_ranks_and_group_and_unranked_runs_get_an_interval_only() {
    let mut dice = Dice(1);
    let gold = dice.gold(120);
    let [good, fair, poor, baseline] = [80, 50, 20, 80].map(|recall| dice.run(&gold, recall));
    let runs = [fair.clone(), poor, good, fair, baseline];
    let board = analysed(&runs, 4);
    let lines = board.lines.iter();
    let shown = lines.map(|it| {
        format!(
            "{} {}",
            it.rank_range().unwrap_or_default(),
            it.groups.concat()
        )
    });
    assert_eq!(
        shown.collect::<Vec<_>>(),
        ["2–3 b", "4 c", "1 a", "2–3 b", " "]
    );
    assert_eq!(
        [p_value(&board, 3, 0), p_value(&board, 4, 0)],
        [Some(1.0), None]
    );
    for (line, run) in board.lines.iter().zip(&runs) {
        let interval = line.interval.unwrap();
        assert_eq!(line.value, run.measures()[0].value);
        assert!(interval.low < line.value && line.value < interval.high);
    }
    let stored = serde_json::to_string(&board).unwrap();
    assert_eq!(
        serde_json::from_str::<BoardAnalysis>(&stored).unwrap(),
        board
    );
    let one_thread = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .unwrap();
    assert_eq!(one_thread.install(|| analysed(&runs, 4)), board);
}

#[test]
fn only_the_best_50_are_tested_but_all_get_ranks() {
    let run = |spurious: u64| counted(&[Tally::from([1, 1, 1 + spurious, 1]); 3]);
    let board = analysed(&(0..52).rev().map(run).collect::<Vec<_>>(), 52);
    assert_eq!(board.pairs.len(), 50 * 49 / 2);
    assert!(board.lines[1].groups.is_empty() && !board.lines[2].groups.is_empty());
    assert_eq!(board.lines[0].ranks, Some([52, 52]));
}

#[test]
fn tiny_boards_are_analysed() {
    assert_eq!(analysed(&[], 0).lines, []);
    for documents in [0, 1] {
        let run = counted(&vec![Tally::from([1; 4]); documents]);
        let board = analysed(&[run.clone(), run], 2);
        assert_eq!(
            (board.lines[0].interval, board.lines[0].ranks),
            (None, None)
        );
        assert_eq!(p_value(&board, 0, 1), Some(1.0));
    }
}

#[test]
fn two_places_share_a_group_exactly_if_they_are_alike() {
    let table = |alike: &dyn Fn(usize, usize) -> bool, count| -> Vec<Vec<bool>> {
        let row = |a: usize| {
            (0..count)
                .map(|b| a == b || alike(a.min(b), a.max(b)))
                .collect()
        };
        (0..count).map(row).collect()
    };
    let chain = table(&|a, b| b - a < 3 && b < 4, 5);
    assert_eq!(groups(&chain), [vec![0, 1, 2], vec![1, 2, 3], vec![4]]);
    for seed in 0..50 {
        let alike = table(
            &|a: usize, b: usize| Dice(seed * 100 + (a * 10 + b) as u64).below(3) > 0,
            8,
        );
        let groups = groups(&alike);
        let share = |a, b| groups.iter().any(|it| it.contains(&a) && it.contains(&b));
        assert_eq!(table(&share, 8), alike);
        assert!((0..8).all(|place| share(place, place)));
    }
}
