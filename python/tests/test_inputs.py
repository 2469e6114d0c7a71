"""Every form of a run gives the scores of its file."""

import collections
import dataclasses
import io

import goldboard
import numpy
import pandas
import polars
import pytest

NAMES = ["pmid", "type", "arg1", "arg2"]
Named = collections.namedtuple("Named", NAMES[::-1])
Relation = dataclasses.make_dataclass("Relation", NAMES)


def by_id(rows):
    grouped = collections.defaultdict(set)
    for document, *item in rows:
        grouped[numpy.int64(document)].add(tuple(item))
    return grouped


FORMS = {
    "tuples": list,
    "generator": iter,
    "set": set,
    "array": numpy.array,
    "dicts": lambda rows: [dict(zip(NAMES, row)) for row in rows],
    "named tuples": lambda rows: [Named(*row[::-1]) for row in rows],
    "dataclasses": lambda rows: [Relation(*row) for row in rows],
    "by id": by_id,
    "pandas": lambda rows: pandas.DataFrame(rows, columns=NAMES).astype({"pmid": "int64"}),
    "pandas, shuffled": lambda rows: pandas.DataFrame(rows, columns=NAMES).sample(frac=1),
    "pandas, ids as floats": lambda rows: pandas.DataFrame(rows, columns=NAMES).astype(
        {"pmid": float}
    ),
    "pandas, ids as index": lambda rows: pandas.DataFrame(rows, columns=NAMES).set_index("pmid"),
    "pandas, no header": pandas.DataFrame,
    "polars": lambda rows: polars.DataFrame(rows, schema=NAMES, orient="row"),
    "polars, no header": lambda rows: polars.DataFrame(rows, orient="row"),
}


@pytest.mark.parametrize("form", FORMS)
def test_relations(demo, form):
    task, path = goldboard.Task(demo / "practice"), demo / "runs/practice/kinase-crew.2.tsv"
    rows = [tuple(line.split("\t")) for line in path.read_text().splitlines()]
    expected = task.score(path)
    assert 0 < expected.value < 1
    assert task.score(FORMS[form](rows)).measures == expected.measures


def test_lists_of_tags():
    gold = [["B-X", "I-X", "O"], ["B-Y"], ["O"]]
    run = [["B-X", "O", "O"], ["B-Y"], ["B-Y"]]
    micro = goldboard.score(preset="conll", gold=gold, run=run).measures["mentions"]["micro"]
    assert (micro["tp"], micro["fp"], micro["fn"]) == (1, 2, 1)
    layout = {"classes": ["O", "B-X"]}
    numbered = goldboard.Task(preset="conll", gold=numpy.array([[1, 0], [0, 1]]), layout=layout)
    assert numbered.score([numpy.array([1, 0]), numpy.array([1, 0])]).value == 0.5


@pytest.mark.parametrize("form", [list, tuple, numpy.array, pandas.Series, polars.Series])
@pytest.mark.parametrize("labels", [("a", "b"), (0, 1), (False, True)])
def test_answers_by_position(form, labels):
    no, yes = labels
    task = goldboard.Task(preset="classification", gold=form([no, yes, yes, no]))
    assert task.score(form([no, yes, no, no])).value == 0.75
    with pytest.raises(goldboard.RejectedRun, match="wrong-length"):
        task.score(form([no, yes, no]))


def test_a_series_by_id_is_matched_by_id():
    gold = pandas.Series({"d1": "a", "d2": "b"}, name="label")
    assert goldboard.score(preset="classification", gold=gold, run=gold[::-1]).value == 1
    assert goldboard.score(preset="classification", gold=gold, run=gold.rename(None)).value == 1


def test_a_missing_value_in_a_frame_is_an_empty_cell():
    text = "id,codes\nd1,A\nd2,\n"
    task = goldboard.Task(preset="multilabel", gold={"d1": ["A"], "d2": ["B"]})
    for frame in (
        pandas.read_csv(io.StringIO(text)),
        pandas.read_csv(io.StringIO(text), dtype="string"),
    ):
        assert task.score(frame).measures["labels"]["micro"]["fp"] == 0


def test_sets_of_labels_tuples_of_fields_and_scores_by_document():
    assert (
        goldboard.score(preset="multilabel", gold=[{"a", "b"}, set()], run=[{"a"}, {"c"}]).value
        == 0.5
    )
    task = goldboard.Task(
        preset="tuples", fields=["drug", "effect"], gold=[("d1", "x", "y"), ("d1", "x", "z")]
    )
    assert task.score({"d1": [("x", "y"), ("y", "x")]}).value == 0.5
    qrels, run = {"gout": {"d1": 1, "d2": 0}}, {"gout": {"d1": 0.3, "d2": 0.9}}
    assert goldboard.score(preset="retrieval", gold=qrels, run=run).metrics()["mrr"] == 0.5


def test_data_that_could_be_misread_is_refused():
    with pytest.raises(TypeError, match="have no ids"):
        goldboard.score(preset="classification", gold={"a": "a", "b": "b"}, run=["a", "a"])
    for matrix in ([["a", "b"], ["c", "d"]], numpy.array([[0, 1], [1, 1]])):
        with pytest.raises(TypeError, match="an inner list"):
            goldboard.Task(preset="multilabel", gold=matrix)
    task, loop = goldboard.Task(preset="conll", gold=[["B-X"]]), []
    loop.append(loop)
    with pytest.raises(ValueError, match="holds itself"):
        task.score(loop)
    for run in (7, b"B-X", [[object()]]):
        with pytest.raises(TypeError):
            task.score(run)


@pytest.mark.parametrize(
    "run",
    [[], {}, {"900000001": []}, pandas.DataFrame(columns=NAMES), polars.DataFrame(), iter(())],
)
def test_an_epoch_that_predicts_nothing_scores_zero(demo, run):
    with pytest.warns(goldboard.ProblemWarning):
        assert goldboard.Task(demo / "practice").score(run).value == 0


def test_records_that_cannot_be_read_are_not_taken_for_no_predictions(demo, tmp_path):
    (tmp_path / "empty.tsv").touch()
    for run in ([{"what": "INHIBITOR"}], tmp_path / "empty.tsv"):
        with pytest.raises(goldboard.RejectedRun):
            goldboard.Task(demo / "practice").score(run)


@pytest.mark.parametrize(
    "run",
    [[["B-X"], ["O", "B-X"]], [["B-X", "O"]], [["B-X", "O", "O"], ["B-X"]], [["B-X", "O"]] * 3],
)
def test_tags_that_do_not_line_up_are_rejected(run):
    with pytest.raises(goldboard.RejectedRun, match="wrong-length"):
        goldboard.score(preset="conll", gold=[["B-X", "O"], ["O", "B-X"]], run=run)


def test_answers_by_position_may_start_with_any_value():
    assert (
        goldboard.score(preset="classification", gold=[-1, 0, 1, -1], run=[1, 0, -1, -1]).value
        == 0.5
    )
    flags = goldboard.Task(preset="classification", gold=[True, False, True], positive=True)
    assert flags.score([1, 1, 1]).value == 0.8
    with pytest.raises(goldboard.RejectedRun):
        flags.score([None, False, True])
    with pytest.warns(goldboard.ProblemWarning, match="predicts nothing"):
        assert flags.score([]).value == 0


def test_settings_and_candidates_as_python_has_them():
    numbered = goldboard.Task(preset="classification", gold=[0, 1], labels=[0, 1])
    assert numbered.score([0, 0]).value == 0.5
    layout = {"classes": {1: "B-X", 0: "O"}}
    assert (
        goldboard.score(preset="conll", gold=[[1, 0]], run=[["B-X", "O"]], layout=layout).value == 1
    )
    run = {"q1": [("d1", 0.3), ("d2", 0.9)]}
    assert goldboard.score(preset="retrieval", gold={"q1": ["d1"]}, run=run).metrics()["mrr"] == 0.5
    rows = pandas.DataFrame({"note": ["n1", "n1", "n2"], "type": ["A", "B", "A"]})
    gold = rows.groupby("note")["type"].agg(set)
    assert (
        goldboard.score(preset="multilabel", gold=gold, run={"n1": ["A"], "n2": ["A"]}).value == 0.8
    )


def test_what_would_score_by_accident_is_refused_or_warned_of():
    with pytest.raises(goldboard.TaskError, match="zeros and ones"):
        goldboard.Task(preset="multilabel", gold={"a": [1, 0, 0], "b": [0, 1, 0]})
    with pytest.raises(TypeError, match="an inner list"):
        goldboard.Task(preset="multilabel", gold=[("A", "B"), ("B",)])
    with pytest.raises(goldboard.RejectedRun, match="ambiguous-column"):
        goldboard.score(preset="classification", gold={"d1": "a"}, run=[("d1", "a", "b")])
    with pytest.warns(goldboard.ProblemWarning, match="None of the run's labels"):
        goldboard.score(preset="classification", gold=["a", "b"], run=[0, 1])
