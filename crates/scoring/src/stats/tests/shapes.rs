use serde_json::json;

use super::*;
use crate::stats::{Target, compare, with_intervals};
use crate::tallies::{Curve, MeasureTallies};

fn every_shape() -> Tallies {
    let labels = || names(&["A", "B"]);
    let counts = [
        (0, 0, [4, 2, 2, 1]),
        (1, 1, [1, 1, 1, 1]),
        (1, 1, [0, 0, 1, 0]),
    ];
    let counts = counts.map(|(row, label, counts)| (row, label, Tally::from(counts)));
    let lists = [
        (0, 2, vec![false, true, true]),
        (1, 2, vec![false]),
        (2, 1, vec![]),
    ];
    let values = [(0, 0, 0.5), (1, 0, 1.0), (1, 1, 0.0), (2, 1, f64::NAN)];
    documents(3)
        .with("f1", MeasureTallies::f1_of(["share", "mean"], None))
        .with(
            "counts",
            MeasureTallies::counts(names(&["A", "B", "C"]), counts.into_iter())
                .macro_over_all_labels(),
        )
        .with(
            "share",
            MeasureTallies::shares(labels(), [(0, 0, 1, 4), (2, 1, 2, 3)].into_iter()),
        )
        .with("mean", MeasureTallies::mean(labels(), values.into_iter()))
        .with(
            "ap",
            MeasureTallies::ranking(Curve::AveragePrecision, lists.clone().into_iter()),
        )
        .with(
            "area",
            MeasureTallies::ranking(Curve::InterpolatedArea, lists.into_iter()),
        )
        .with("rounded", MeasureTallies::f1_of(["share", "mean"], Some(1)))
        .with("both", MeasureTallies::mean_of(&["f1", "ap"]))
        .with("weighted", MeasureTallies::weighted_f1("counts"))
}

#[test]
fn each_shape_gives_the_value_worked_out_by_hand_in_reports_and_comparisons() {
    let run = every_shape();
    let average_precision = (1.0 / 3.0 + 2.0 / 4.0) / 5.0;
    let expected = [
        ("f1", 6.0 / 13.0),
        ("counts", 6.0 / 11.0),
        ("share", 3.0 / 7.0),
        ("mean", 0.5),
        ("ap", average_precision),
        ("area", 0.2),
        ("rounded", 0.4 / 0.9),
        ("both", (6.0 / 13.0 + average_precision) / 2.0),
        ("weighted", (4.0 * 0.5 + 2.0 / 3.0) / 5.0),
    ];
    let measures = with_intervals(&run, |_| true);
    for (name, value) in expected {
        assert_close(measures[name].value, value, 1e-15);
        let interval = measures[name].interval.unwrap();
        assert!(interval.low < value && value <= interval.high, "{name}");
        let target = Target {
            measure: Some(name.to_owned()),
            ..Target::default()
        };
        let same = compare(&run, &run, &target, |_| true).unwrap().whole;
        assert_close(same.a, value, 1e-15);
        assert_eq!(same.p_value, 1.0);
    }
    let counts = &measures["counts"];
    let (micro, average) = (counts.micro.unwrap(), counts.macro_average.unwrap());
    assert_eq!(
        (micro.tp, micro.tp_predicted, micro.fp, micro.fn_),
        (3, Some(2), 2, 2)
    );
    assert_close(average.f1, (0.5 + 2.0 / 3.0) / 3.0, 1e-15);
    assert!(average.intervals.is_some() && counts.labels["B"].intervals.is_some());
    assert_eq!(measures["mean"].count, Some(3));
    assert_close(measures["f1"].parts["A"].value, 0.375, 1e-15);
    assert!(measures["f1"].parts["A"].interval.is_some());
    assert_eq!(
        run.measures_where(|id| id == "000002")["share"].value,
        2.0 / 3.0
    );
    assert_eq!(
        Curve::InterpolatedArea.of(3, &[false, true, true]),
        4.0 / 9.0
    );
}

#[test]
fn the_stored_form_stays_as_it_is() {
    let lists = json!([[0, 2, 3, [1, 2]], [1, 2, 1, []], [2, 1, 0, []]]);
    let stored = json!({"documents": ["000000", "000001", "000002"], "measures": [
        {"name": "f1", "f1_of": {"measures": ["share", "mean"], "round_to": null}},
        {"name": "counts", "labels": ["A", "B", "C"], "macro_over_all_labels": true,
         "cells": [[0, 0, [4, 2, 2, 1]], [1, 1, [1, 1, 2, 1]]]},
        {"name": "share", "labels": ["A", "B"], "shares": [[0, 0, [1, 4]], [2, 1, [2, 3]]]},
        {"name": "mean", "labels": ["A", "B"],
         "means": [[0, 0, [0.5, 1]], [1, 0, [1.0, 1]], [1, 1, [0.0, 1]]]},
        {"name": "ap", "ranking": {"curve": "average_precision", "lists": lists}},
        {"name": "area", "ranking": {"curve": "interpolated_area", "lists": lists}},
        {"name": "rounded", "f1_of": {"measures": ["share", "mean"], "round_to": 1}},
        {"name": "both", "mean_of": ["f1", "ap"]},
        {"name": "weighted", "weighted_f1": "counts"},
    ]});
    assert_eq!(json!(every_shape()), stored);
    assert_eq!(
        serde_json::from_value::<Tallies>(stored).unwrap(),
        every_shape()
    );
}
