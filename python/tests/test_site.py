"""The command as a server, and the client against it."""

import re
import urllib.request
from types import SimpleNamespace

import goldboard
import numpy
import pytest


def test_the_command_serves_the_demo_and_its_help(site):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for path, words in [("/c/demo", "Leaderboard"), ("/help/python", "Loading a task")]:
        with opener.open(site[0] + path) as page:
            assert words in page.read().decode()


def test_the_commands_exit_status(command, demo):
    assert command("--version").stdout == f"goldboard {goldboard.__version__}\n"
    assert command("score", demo / "practice", demo / "sample-triage.csv").returncode == 1
    assert command("score", demo / "nowhere", demo / "sample-run.tsv").returncode == 2


def test_from_the_kit_to_the_board(site, demo, tmp_path):
    address, token = site
    client = goldboard.Client(f"{address}/c/demo/t/main/practice/submit", token)
    task = goldboard.Task(client.download(tmp_path / "kit") / "task")
    lines = (demo / "practice/relations.tsv").read_text().splitlines()
    run = [tuple(line.split("\t")) for line in lines[1:]]
    assert client.check(run).problems == []
    submission = client.wait(client.submit(run, name="Nearly all", wait=False))
    report = task.score(run)
    assert (submission["value"], submission["signature"]) == (report.value, report.signature)
    best = client.leaderboard()[0]
    assert (best["run"], best["own"]) == ("Nearly all", True)


def test_a_run_from_memory_means_the_same_to_the_site(site, demo):
    client = goldboard.Client(f"{site[0]}/c/demo/t/linking/practice", site[1])
    run = {"m-02": [("FIC101", 0.1), ("FIC105", 0.9)]}
    with pytest.warns():
        assert client.submit(run)["value"] == goldboard.Task(demo / "linking").score(run).value > 0
    with pytest.raises(TypeError, match="have no ids"):
        client.submit(["NIL", "FIC105"])


def test_a_test_phases_kit_validates_and_cannot_score(site, tmp_path):
    client = goldboard.Client(f"{site[0]}/c/demo/t/main/test")
    kit = client.download(tmp_path)
    task = goldboard.Task(kit / "task")
    assert task.validate(kit / "sample-run.tsv")
    with pytest.raises(goldboard.Error, match="has no gold"):
        task.score(kit / "sample-run.tsv")


def test_refusals(site):
    phase = f"{site[0]}/c/demo/t/main/practice"
    with pytest.raises(goldboard.RejectedRun) as rejected:
        goldboard.Client(phase, site[1]).submit([("900000001", "INHIBITOR")])
    assert rejected.value.problems[0]["severity"] == "error"
    with pytest.raises(goldboard.Error, match="needs a token"):
        goldboard.Client(phase).submit([])
    with pytest.raises(goldboard.SiteError) as refused:
        goldboard.Client(f"{phase}-2").leaderboard()
    assert refused.value.code == "not-found"
    with pytest.raises(goldboard.Error, match="not a phase's address"):
        goldboard.Client(site[0])


def test_the_manuals_examples_run(site, demo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GOLDBOARD_TOKEN", site[1])
    names = {}
    for page in ("README.md", "docs/python.md"):
        text = (demo.parents[1] / page).read_text().replace("http://127.0.0.1:8080", site[0])
        for block in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
            exec(block, names)  # noqa: S102
    labels = numpy.array([[1, 0, -100, 3], [0, 3, -100, -100]])
    prediction = SimpleNamespace(predictions=numpy.eye(5)[labels.clip(0)], label_ids=labels)
    assert names["compute_metrics"](prediction)["score"] == 1
