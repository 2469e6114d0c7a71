"""Gold and runs in shapes that are usual in Python, and that a file would not have."""

from __future__ import annotations

import numbers
from typing import Any

from ._inputs import Plain, Table

Settings = dict[str, Any]

_WITH_LISTS_OF_ANSWERS = ("multilabel", "litcovid", "short-answers", "generation")
_WITH_SCORED_CANDIDATES = ("retrieval", "linking")


def written(settings: Settings) -> Settings:
    """Settings as a task.toml has them: labels are texts, and `id2label` is a list."""
    settings = dict(settings)
    if "labels" in settings and not isinstance(settings["labels"], str):
        settings["labels"] = [str(label) for label in settings["labels"]]
    classes = settings.get("layout", {}).get("classes")
    if isinstance(classes, dict):
        by_number = {int(number): name for number, name in classes.items()}
        names = [by_number[number] for number in range(len(by_number))]
        settings["layout"] = {**settings["layout"], "classes": names}
    return settings


def has_no_ids(data: Plain, settings: Settings) -> bool:
    """Whether it is a list with an answer for each document, as scikit-learn's `y_true` is."""
    if not isinstance(data, list) or not data or settings.get("preset") == "conll":
        return False
    first = data[0]
    # NumPy's and PyTorch's single values have no dimensions.
    is_single = isinstance(first, (str, numbers.Number)) or getattr(first, "ndim", None) == 0
    return is_single or first is None or isinstance(first, (set, frozenset))


def for_task(data: Plain, settings: Settings) -> Plain:
    """Refuses what the engine would take for something else, and names what tuples hold."""
    preset = settings.get("preset")
    if isinstance(data, (str, Table)) or "lines" in settings.get("layout", {}):
        return data
    if has_no_ids(data, settings):
        raise TypeError("these answers have no ids, and the task's have: give a dict by id")
    if preset in _WITH_LISTS_OF_ANSWERS and isinstance(data, list) and _may_lack_ids(data):
        raise TypeError(
            "an inner list could be a document's answers, or its id and then its answers: "
            "give a dict by id, such as dict(enumerate(lists)), or (id, answers) tuples"
        )
    if preset in _WITH_SCORED_CANDIDATES and isinstance(data, dict):
        return {key: _with_scores(candidates) for key, candidates in data.items()}
    if preset == "tuples" and "layout" not in settings:
        fields = list(settings.get("fields", ()))
        if isinstance(data, list):
            return [_named(item, ["id", *fields]) for item in data]
        return {
            key: [_named(item, fields) for item in it] if isinstance(it, (list, set)) else it
            for key, it in data.items()
        }
    return data


def _may_lack_ids(rows: list[Any]) -> bool:
    """Rows with an id are tuples, and all have one length."""
    if rows and (isinstance(rows[0], list) or getattr(rows[0], "ndim", None) == 1):
        return True
    return len({len(row) for row in rows if type(row) is tuple}) > 1


def _with_scores(candidates: object) -> object:
    if not isinstance(candidates, list):
        return candidates
    return [_named(candidate, ["code", "score"]) for candidate in candidates]


def _named(item: object, names: list[str]) -> object:
    return dict(zip(names, item)) if type(item) is tuple and len(item) == len(names) else item
