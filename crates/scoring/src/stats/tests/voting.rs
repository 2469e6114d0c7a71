use std::collections::BTreeMap;

use super::*;
use crate::Prediction;
use crate::stats::{Ensemble, Fingerprint, similar_runs};

fn predictions(task: &Task, run: &Source) -> Vec<Prediction> {
    let mut all = Vec::new();
    task.predictions(None, run, &ReadOptions::default(), &mut |it| all.push(it))
        .unwrap();
    all.sort();
    all
}

#[test]
fn the_silver_standard_holds_what_enough_runs_predict_and_scores_as_its_threshold() {
    let (options, (task, runs)) = (ReadOptions::default(), demo("test"));
    let (mut ensemble, mut votes) = (Ensemble::default(), BTreeMap::new());
    for (_, run) in &runs[3..6] {
        ensemble.add_run(&task, run, &options).unwrap();
        for prediction in predictions(&task, run) {
            *votes.entry(prediction).or_insert(0) += 1;
        }
    }
    let thresholds = ensemble.thresholds(&task, &options).unwrap();
    let recalls = thresholds
        .iter()
        .map(|it| it.measures.as_ref().unwrap()[0].micro.unwrap().recall);
    let recalls: Vec<_> = recalls.collect();
    assert!(recalls.len() == 3 && recalls[0] > recalls[1] && recalls[1] > recalls[2]);

    let mut file = tempfile::NamedTempFile::new().unwrap();
    assert_eq!(ensemble.write(&task, 2, &mut file).unwrap(), "tsv");
    let silver = Source::new(file.path());
    votes.retain(|_, count| *count >= 2);
    assert_eq!(
        predictions(&task, &silver),
        Vec::from_iter(votes.keys().cloned())
    );
    assert!(
        votes
            .keys()
            .any(|it| task.scored_documents().all(|id| id != it.document))
    );
    assert_eq!(
        Some(report(&task, &silver).measures),
        thresholds[1].measures
    );
    assert_eq!(thresholds[1].predictions, votes.len() as u64);
}

#[test]
fn an_ensemble_of_one_run_scores_as_that_run() {
    for name in ["practice", "posology"] {
        let (options, (task, runs)) = (ReadOptions::default(), demo(name));
        let mut ensemble = Ensemble::default();
        ensemble.add_run(&task, &runs[1].1, &options).unwrap();
        let thresholds = ensemble.thresholds(&task, &options).unwrap();
        let found = thresholds[0].measures.as_ref().unwrap()[0].value;
        assert_eq!(found, report(&task, &runs[1].1).measures[0].value, "{name}");
    }
}

#[test]
fn copies_and_near_copies_are_flagged_between_teams_only() {
    let of = |numbers: &mut dyn Iterator<Item = u32>| {
        let mut fingerprint = Fingerprint::default();
        for number in numbers {
            let [document, key] = [number / 10, number % 10].map(|it| it.to_string());
            fingerprint.add(&Prediction { document, key });
        }
        serde_json::from_value(serde_json::json!(fingerprint)).unwrap()
    };
    let prints: [Fingerprint; 7] = [
        of(&mut (0..5000)),
        of(&mut (0..5000).rev()),
        of(&mut (100..5100)),
        of(&mut (1000..6000)),
        of(&mut (1000..6000)),
        of(&mut (0..0)),
        of(&mut (0..0)),
    ];
    let teams = [1, 2, 2, 3, 3, 4, 5];
    let runs = (0..)
        .zip(teams)
        .zip(&prints)
        .map(|((run, team), print)| (run, team, print));
    let found = similar_runs(&runs.collect::<Vec<_>>());
    let flags = found.iter().map(|it| (it.runs, it.identical));
    assert_eq!(flags.collect::<Vec<_>>(), [([0, 1], true), ([0, 2], false)]);
    assert_close(found[1].shared, 4900.0 / 5100.0, 0.03);
}
