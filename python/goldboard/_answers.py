"""Gold and runs in shapes that are usual in Python, and that a file would not have."""

from __future__ import annotations

import numbers
from typing import Any

from ._inputs import Plain

Settings = dict[str, Any]

_WITH_LISTS_OF_LABELS = ("multilabel", "litcovid")


def has_no_ids(data: Plain, settings: Settings) -> bool:
    """Whether it is a list with an answer for each document, as scikit-learn's `y_true` is."""
    if not isinstance(data, list) or not data or settings.get("preset") == "conll":
        return False
    first = data[0]
    # NumPy's and PyTorch's single values have no dimensions.
    is_single = isinstance(first, (str, numbers.Number)) or getattr(first, "ndim", None) == 0
    return is_single or isinstance(first, (set, frozenset))


def for_task(data: Plain, settings: Settings) -> Plain:
    """Refuses what the engine would take for something else, and names a tuple's fields."""
    if isinstance(data, str) or "lines" in settings.get("layout", {}):
        return data
    if has_no_ids(data, settings):
        raise TypeError("these answers have no ids, and the task's have: give a dict by id")
    first = data[0] if isinstance(data, list) and data else None
    is_list = isinstance(first, list) or getattr(first, "ndim", None) == 1
    if is_list and settings.get("preset") in _WITH_LISTS_OF_LABELS:
        raise TypeError(
            "an inner list could be a document's labels, or its id and then its labels: "
            "give a set of labels for each document, (id, labels) tuples, or a dict by id"
        )
    if settings.get("preset") == "tuples" and "layout" not in settings:
        fields = list(settings.get("fields", ()))
        if isinstance(data, list):
            return [_named(item, ["id", *fields]) for item in data]
        return {
            key: [_named(item, fields) for item in it] if isinstance(it, (list, set)) else it
            for key, it in data.items()
        }
    return data


def _named(item: object, names: list[str]) -> object:
    return dict(zip(names, item)) if type(item) is tuple and len(item) == len(names) else item
