"""A task, loaded once to score many runs."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from . import _native
from ._answers import Settings, for_task, has_no_ids, written
from ._inputs import Data, Path, Plain, packed, plain, predicts_nothing, to_json
from ._problems import Problem, warn, warn_of
from ._results import Comparison, Report, Rows, Validation

_Recipe = tuple["str | None", bytes, "dict[str, bytes | str]", list[str]]
_State = tuple[_Recipe, Settings]


class Task:
    """A task folder, or a preset with its files.

    The files may be paths or data in memory. Any other keyword is a key of `task.toml`, such as
    `labels` or `rules`. Both override the folder's. `flags` are the command's flags for judges,
    programs and limits, such as `["--judges", "judges.toml"]`.

    A task can be shared between threads, and pickled.
    """

    signature: str
    """Names the settings that its scores depend on."""
    problems: list[Problem]
    """Warnings and notes about its own files."""

    def __init__(
        self,
        folder: Path | None = None,
        *,
        preset: str | None = None,
        gold: Data | None = None,
        texts: Data | None = None,
        entities: Data | None = None,
        documents: Data | None = None,
        codes: Data | None = None,
        flags: Sequence[str] = (),
        **settings: Any,
    ) -> None:
        given = {
            "gold": gold,
            "texts": texts,
            "entities": entities,
            "documents": documents,
            "codes": codes,
        }
        files = {role: plain(data) for role, data in given.items() if data is not None}
        keys = {key: it for key, it in {"preset": preset, **settings}.items() if it is not None}
        keys = written(keys)
        # A task goes back to its files, perhaps after the working folder has changed.
        place = None if folder is None else os.path.abspath(folder)
        known = {**(_native.settings_in(place) if place else {}), **keys}
        if "gold" in files:
            if has_no_ids(files["gold"], known):
                layout = {**known.get("layout", {}), "lines": len(files["gold"])}
                known["layout"] = keys["layout"] = layout
            files["gold"] = for_task(files["gold"], known)
        lasting = {role: packed(_absolute(data)) for role, data in files.items()}
        self.__setstate__(((place, to_json(keys), lasting, list(flags)), known))
        warn_of(self.problems)

    def __getstate__(self) -> _State:
        return self._recipe, self._settings

    def __setstate__(self, state: _State) -> None:
        self._recipe, self._settings = state
        self._task = _native.Task(*self._recipe)
        self.signature, self.problems = self._task.about()

    def __repr__(self) -> str:
        return f"<goldboard.Task {self.signature}>"

    def score(self, run: Data, *, intervals: bool = False, parts: bool = False) -> Report:
        """Validates and scores a run, or raises `RejectedRun`.

        `intervals` gives each score a 95% interval. `parts` says that the files of an archive are
        parts of one run.
        """
        report = Report(*self._task.score(self._run(run, parts), intervals))
        warn_of(report.problems)
        if _shares_no_label(report):
            warn("None of the run's labels occurs in the gold. Are both names, or both numbers?")
        return report

    def validate(self, run: Data, *, parts: bool = False) -> Validation:
        """Finds a run's problems without the gold. A run with errors raises nothing."""
        return Validation(self._task.validate(self._run(run, parts)))

    def errors(self, run: Data, *, measure: str | None = None, parts: bool = False) -> Rows:
        """A row for each item that the run misses or gets wrong."""
        rows, problems = self._task.errors(self._run(run, parts), measure)
        warn_of(problems)
        return Rows(rows)

    def compare(
        self,
        a: Data,
        b: Data,
        *,
        measure: str | None = None,
        statistic: str = "value",
        parts: bool = False,
    ) -> Comparison:
        """Tests whether two runs differ. `statistic` can be `precision`, `recall` or `macro-f1`."""
        json, text, problems = self._task.compare(
            self._run(a, parts), self._run(b, parts), measure, statistic
        )
        warn_of(problems)
        return Comparison(json, text)

    def _run(self, run: Data, parts: bool) -> tuple[bytes | str, bool, bool]:
        data = for_task(plain(run), self._settings)
        return packed(data), parts, predicts_nothing(data)


def _shares_no_label(report: Report) -> bool:
    """The engine's problems never depend on the gold, so they cannot say this."""
    tables = [measure["labels"] for measure in report.measures.values() if measure.get("labels")]
    predicted = [it for table in tables for it in table.values() if it["tp"] + it["fp"]]
    return bool(predicted) and not any(it["tp"] + it["fn"] for it in predicted)


def _absolute(data: Plain) -> Plain:
    return os.path.abspath(data) if isinstance(data, str) else data


def score(
    folder: Path | None = None,
    run: Data | None = None,
    *,
    intervals: bool = False,
    parts: bool = False,
    **task: Any,
) -> Report:
    """Loads a task and scores one run. The other keywords are those of `Task`."""
    return Task(folder, **task).score(_given(run), intervals=intervals, parts=parts)


def validate(
    folder: Path | None = None, run: Data | None = None, *, parts: bool = False, **task: Any
) -> Validation:
    """Loads a task and checks one run. The other keywords are those of `Task`."""
    return Task(folder, **task).validate(_given(run), parts=parts)


def compare(
    folder: Path | None = None,
    a: Data | None = None,
    b: Data | None = None,
    *,
    measure: str | None = None,
    statistic: str = "value",
    parts: bool = False,
    **task: Any,
) -> Comparison:
    """Loads a task and compares two runs. The other keywords are those of `Task`."""
    loaded = Task(folder, **task)
    return loaded.compare(_given(a), _given(b), measure=measure, statistic=statistic, parts=parts)


def _given(run: Data | None) -> Data:
    if run is None:
        raise TypeError("a run is missing")
    return run
