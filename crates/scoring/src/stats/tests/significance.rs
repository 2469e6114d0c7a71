use std::array::from_fn;

use super::*;
use crate::Statistic;
use crate::stats::resampling::{Sample, interval};
use crate::stats::{Comparison, Target, compare, with_intervals};
use crate::tallies::{Formula, MeasureTallies, Model};

fn compared(a: &Tallies, b: &Tallies, statistic: Statistic) -> Comparison {
    let target = Target {
        measure: None,
        statistic,
    };
    compare(a, b, &target, |_| true).unwrap()
}

fn sample(runs: &[Tallies]) -> (Sample, [Formula; 1]) {
    let mut model = Model::new(&runs.iter().collect::<Vec<_>>());
    let formula = Target::default().resolve(&mut model).unwrap().1;
    (Sample::new(&model, |_| true), [formula])
}

/// Scores every way to swap two runs' documents, with the code that makes reports.
fn enumerated(a: &[Tally], b: &[Tally], statistic: Statistic) -> f64 {
    let difference = |swaps: u32| {
        let [a, b] = [[a, b], [b, a]].map(|sides| {
            let cells = (0..a.len()).map(|row| sides[(swaps >> row & 1) as usize][row]);
            let measures = counted(&cells.collect::<Vec<_>>()).measures();
            measures[0].statistic(statistic).unwrap()
        });
        (a - b).abs()
    };
    let (observed, ways) = (difference(0), 1 << a.len());
    let as_large = (0..ways).filter(|&swaps| difference(swaps) >= observed - 1e-12);
    as_large.count() as f64 / f64::from(ways)
}

#[test]
fn on_few_documents_the_p_value_is_that_of_exhaustive_enumeration() {
    use Statistic::*;
    let mut dice = Dice(1);
    for (documents, statistic) in [
        (1, Value),
        (3, Recall),
        (6, MacroF1),
        (8, Precision),
        (9, Value),
    ] {
        let gold = dice.gold(documents);
        let [a, b] = [75, 45].map(|recall| dice.cells(&gold, recall));
        let found = compared(&counted(&a), &counted(&b), statistic);
        assert_eq!(found.whole.p_value, enumerated(&a, &b, statistic));
    }
}

#[test]
fn random_trials_come_close_to_exhaustive_enumeration() {
    let mut dice = Dice(2);
    let gold = dice.gold(10);
    let [a, b] = [70, 50].map(|recall| dice.cells(&gold, recall));
    let exact = enumerated(&a, &b, Statistic::Value);
    assert!((0.02..0.8).contains(&exact), "{exact}");
    // Empty documents change no score, and make the swaps too many to try them all.
    let [a, b] = [a, b].map(|cells| counted(&[cells, vec![Tally::default(); 20]].concat()));
    assert_close(
        compared(&a, &b, Statistic::Value).whole.p_value,
        exact,
        0.015,
    );
}

#[test]
fn ties_count_so_runs_that_differ_in_at_most_one_document_give_p_1() {
    let mut dice = Dice(3);
    let gold = dice.gold(40);
    let mut cells = dice.cells(&gold, 60);
    let a = counted(&cells);
    let same = compared(&a, &a, Statistic::Value);
    assert_eq!((same.whole.difference, same.whole.p_value), (0.0, 1.0));
    assert_eq!(
        same.whole.interval.map(|it| [it.low, it.high]),
        Some([0.0; 2])
    );
    assert!(same.labels.values().all(|label| label.p_value == 1.0));
    cells[7].predicted += 5;
    let other = compared(&a, &counted(&cells), Statistic::Value);
    assert!(other.whole.difference > 0.0);
    assert_eq!(other.whole.p_value, 1.0);
    assert_eq!(other.labels["A"].difference, 0.0);
    assert!(other.labels["B"].difference > 0.0);
}

#[test]
fn a_large_difference_is_found_whichever_run_is_first() {
    let mut dice = Dice(4);
    let gold = dice.gold(100);
    let [a, b] = [80, 30].map(|recall| dice.run(&gold, recall));
    let [forward, back] = [[&a, &b], [&b, &a]].map(|[a, b]| compared(a, b, Statistic::Value).whole);
    assert_eq!(forward.a, a.measures()[0].value);
    assert_eq!([forward.p_value, back.p_value], [1.0 / 10_001.0; 2]);
    assert_eq!(forward.difference, -back.difference);
    let [forward, back] = [forward, back].map(|it| it.interval.unwrap());
    assert_eq!([forward.low, forward.high], [-back.high, -back.low]);
    assert!((forward.low..forward.high).contains(&(true_f1(80) - true_f1(30))));
}

#[test]
fn intervals_cover_the_true_score_95_times_in_100() {
    let mut dice = Dice(5);
    let covers = |_: &u32| {
        let gold = dice.gold(100);
        let (sample, formula) = sample(&[dice.run(&gold, 60)]);
        let found = interval(sample.bootstrap(&formula, 320).unwrap().of(0, 0)).unwrap();
        (found.low..=found.high).contains(&true_f1(60))
    };
    let covered = (0..1000).filter(covers).count();
    println!("covered in {covered} of 1000");
    assert!((930..=970).contains(&covered), "{covered}");
}

#[test]
fn equal_systems_are_called_different_5_times_in_100() {
    let mut dice = Dice(6);
    let differs = |_: &u32| {
        let gold = dice.gold(20);
        let (sample, formula) = sample(&[60, 60].map(|recall| dice.run(&gold, recall)));
        sample.randomise(&[[0, 1]], &formula, 319)[0].alone <= 0.05
    };
    let different = (0..1000).filter(differs).count();
    println!("different in {different} of 1000");
    assert!((30..=70).contains(&different), "{different}");
}

#[test]
fn the_correction_holds_for_a_whole_board_even_beside_a_poor_system() {
    let mut dice = Dice(7);
    let pairs: Vec<_> = (0..6)
        .flat_map(|a| (a + 1..6).map(move |b| [a, b]))
        .collect();
    let (mut alone, mut corrected, mut poor_found) = (0, 0, 0);
    for _ in 0..300 {
        let gold = dice.gold(40);
        let runs: [_; 6] = from_fn(|run| dice.run(&gold, if run < 5 { 75 } else { 20 }));
        let (sample, formula) = sample(&runs);
        let results = pairs.iter().zip(sample.randomise(&pairs, &formula, 319));
        let (equal, poor): (Vec<_>, Vec<_>) = results.partition(|(pair, _)| pair[1] < 5);
        assert!(equal.iter().all(|(_, p)| p.corrected >= p.alone));
        alone += u32::from(equal.iter().any(|(_, p)| p.alone <= 0.05));
        corrected += u32::from(equal.iter().any(|(_, p)| p.corrected <= 0.05));
        poor_found += u32::from(poor.iter().all(|(_, p)| p.corrected <= 0.05));
    }
    println!(
        "of 300 boards: {alone} alone, {corrected} corrected, {poor_found} poor systems found"
    );
    assert!(
        (6..=24).contains(&corrected) && alone > 60,
        "{corrected}, {alone}"
    );
    assert!(poor_found > 270, "{poor_found}");
}

#[test]
fn bundles_of_documents_give_the_interval_that_theory_predicts() {
    // Sorted, which bundles of neighbours or of every nth document would both get wrong.
    let run = documents(20_000).with(
        "queries",
        MeasureTallies::share((0..20_000).map(|row| row < 6000)),
    );
    let found = with_intervals(&run, |_| true)[0].interval.unwrap();
    let half = 1.96 * (0.3_f64 * 0.7 / 20_000.0).sqrt();
    assert_close(found.low, 0.3 - half, half * 0.12);
    assert_close(found.high, 0.3 + half, half * 0.12);
}

#[test]
fn documents_that_are_not_wanted_have_no_effect() {
    let mut dice = Dice(8);
    let gold = dice.gold(30);
    let [a, b] = [70, 50].map(|recall| dice.cells(&gold, recall));
    let wanted = |id: &str| id < "000020";
    assert_eq!(
        with_intervals(&counted(&a), wanted),
        with_intervals(&counted(&a[..20]), |_| true)
    );
    assert_eq!(
        compare(&counted(&a), &counted(&b), &Target::default(), wanted).unwrap(),
        compared(&counted(&a[..20]), &counted(&b[..20]), Statistic::Value)
    );
    let single = counted(&a[..1]);
    assert_eq!(with_intervals(&single, |_| true), single.measures());
}

#[test]
fn runs_are_paired_by_the_names_of_documents_and_labels() {
    let [x, y] = [[2, 1, 1, 1], [1, 0, 3, 0]].map(Tally::from);
    let run = |ids, labels, cells: &[(u32, u32, Tally)]| {
        Tallies::new(names(ids).iter().collect()).with(
            "m",
            MeasureTallies::counts(names(labels), cells.iter().copied()),
        )
    };
    let a = run(&["1", "2"], &["X", "Y"], &[(0, 0, x), (1, 1, y)]);
    let b = run(&["2", "3", "1"], &["Z", "Y", "X"], &[(0, 1, y), (2, 2, x)]);
    let found = compared(&a, &b, Statistic::MacroF1);
    assert_eq!(found.documents, Some(3));
    assert_eq!(found.labels.keys().collect::<Vec<_>>(), ["X", "Y", "Z"]);
    assert_eq!(
        found.whole.interval.map(|it| [it.low, it.high]),
        Some([0.0; 2])
    );
}

#[test]
fn a_figure_that_the_runs_lack_is_an_error() {
    let run = documents(2).with("queries", MeasureTallies::share([true, false].into_iter()));
    let error = |measure: &str, statistic| {
        let measure = Some(measure.to_owned());
        let result = compare(&run, &run, &Target { measure, statistic }, |_| true);
        result.unwrap_err().to_string()
    };
    assert!(error("f1", Statistic::Value).ends_with("choose one of: queries"));
    assert!(error("queries", Statistic::Recall).contains("no precision, recall"));
}
