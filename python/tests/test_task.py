"""A task gives what the command gives."""

import csv
import multiprocessing
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import goldboard
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::goldboard.ProblemWarning")

GOLD, RUN = [["B-X", "O"], ["B-Y", "B-X"]], [["B-X", "O"], ["O", "B-X"]]


@pytest.mark.parametrize(
    ("task", "run"),
    [
        ("practice", "sample-run.tsv"),
        ("spans", "sample-spans.pubtator"),
        ("triage", "sample-triage.csv"),
        ("linking", "sample-linking.tsv"),
        ("posology", "sample-posology.json"),
        ("ratings", "sample-ratings.json"),
    ],
)
def test_results_are_the_commands(demo, command, printed_json, task, run):
    task, run = demo / task, demo / run
    report = goldboard.score(task, run, intervals=True)
    assert report.to_dict() == printed_json("score", task, run, "--intervals")
    assert f"{report}\n" == command("score", task, run, "--intervals").stdout
    assert report.interval[0] <= report.value <= report.interval[1]
    assert report.metrics(labels=True)["score"] == report.value
    assert report.to_pandas()["value"][0] == report.to_polars()["value"][0] == report.value
    assert goldboard.validate(task, run).to_dict() == printed_json("validate", task, run)


def test_comparisons_and_errors_are_the_commands(demo, command, printed_json, tmp_path):
    task = goldboard.Task(demo / "practice")
    a, b = demo / "runs/practice/kinase-crew.2.tsv", demo / "runs/practice/baseline.1.tsv"
    comparison = task.compare(a, b, statistic="recall")
    assert comparison.to_dict() == printed_json(
        "compare", demo / "practice", a, b, "--statistic", "recall"
    )
    assert comparison.difference == pytest.approx(0.83 - 0.27)
    command("score", demo / "practice", a, "--errors", tmp_path / "errors.csv")
    with open(tmp_path / "errors.csv", newline="") as file:
        assert task.errors(a) == list(csv.DictReader(file)) != []


def test_a_rejected_run_has_the_commands_problems(demo, printed_json, tmp_path):
    (tmp_path / "run.tsv").write_text("900000001\tINHIBITOR\n")
    with pytest.raises(goldboard.RejectedRun) as raised:
        goldboard.score(demo / "practice", tmp_path / "run.tsv")
    expected = printed_json("score", demo / "practice", tmp_path / "run.tsv")["problems"]
    assert raised.value.problems == pickle.loads(pickle.dumps(raised.value)).problems == expected
    assert expected[0]["fix"] in str(raised.value)
    assert not goldboard.validate(demo / "practice", tmp_path / "run.tsv")


def test_a_warning_names_the_item_and_the_callers_line():
    task = goldboard.Task(preset="classification", gold={"1": "a", "2": "b"}, labels=["a", "b"])
    with pytest.warns(goldboard.ProblemWarning, match="unknown-label") as caught:
        report = task.score([("1", "a"), ("2", "c")])
    assert caught[0].filename == __file__
    assert report.problems[0]["line"] == 2


def test_a_broken_task_says_why(demo, tmp_path):
    with pytest.raises(goldboard.TaskError, match="has no setting postive"):
        goldboard.Task(demo / "triage", postive="dose")
    with pytest.raises(goldboard.TaskError, match="no preset named"):
        goldboard.Task(preset="ner", gold=GOLD)
    with pytest.raises(goldboard.TaskError, match="unreadable-file"):
        goldboard.Task(tmp_path)
    with pytest.raises(goldboard.Error, match="--wrong"):
        goldboard.Task(demo / "triage", flags=["--wrong"])


def test_flags_set_the_limits(demo):
    task = goldboard.Task(preset="conll", gold=GOLD, flags=["--max-file-size", "1kB"])
    with pytest.raises(goldboard.RejectedRun, match="file-too-large"):
        task.score(RUN * 100)


def test_metrics_are_flat_and_labels_stay_text_in_a_notebook():
    report = goldboard.score(preset="conll", gold=GOLD, run=RUN)
    flat = report.metrics(prefix="dev/", labels=True)
    assert (flat["dev/score"], flat["dev/mentions/precision"], flat["dev/mentions/Y/f1"]) == (
        0.8,
        1,
        0,
    )
    assert all(type(value) is float for value in flat.values())
    odd = {"1": "<b>$x$"}
    html = goldboard.score(preset="classification", gold=odd, run=odd)._repr_html_()
    assert "&lt;b&gt;" in html and "<b>" not in html and "$x$" not in html


def test_a_task_works_in_threads_and_after_pickling_and_outlives_its_working_folder(
    demo, monkeypatch
):
    monkeypatch.chdir(demo)
    task = goldboard.Task("practice")
    monkeypatch.chdir(demo.parent)
    run = demo / "sample-run.tsv"
    expected = task.score(run).to_dict()
    with ThreadPoolExecutor(4) as threads:
        assert all(it.to_dict() == expected for it in threads.map(task.score, [run] * 8))
    assert pickle.loads(pickle.dumps(task.score(run))).to_dict() == expected
    assert pickle.loads(pickle.dumps(task)).score(run).to_dict() == expected


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_task_works_after_a_fork():
    tasks = [goldboard.Task(preset="conll", gold=GOLD)]
    expected = tasks[0].score(RUN, intervals=True).to_dict()

    def score_and_drop():
        sys.exit(tasks.pop().score(RUN, intervals=True).to_dict() != expected)

    child = multiprocessing.get_context("fork").Process(target=score_and_drop, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0
    assert len(tasks[0].errors(RUN)) == 1


def test_scoring_releases_the_gil(demo):
    task, run = goldboard.Task(demo / "practice"), str(demo / "sample-run.tsv")
    scoring, done, seen = threading.Event(), [], []

    def watch():
        scoring.wait()
        seen.append(not done)

    watcher = threading.Thread(target=watch)
    watcher.start()
    interval = sys.getswitchinterval()
    # The watcher now runs only if this thread gives up the GIL of its own accord.
    sys.setswitchinterval(1000)
    try:
        scoring.set()
        for _ in range(200):
            if not seen:
                task.score(run)
        done.append(True)
    finally:
        sys.setswitchinterval(interval)
    watcher.join()
    assert seen == [True]
