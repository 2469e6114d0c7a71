"""Problems with files, as exceptions and warnings."""

from __future__ import annotations

import json
import os
import sys
import warnings
from collections.abc import Iterable
from types import FrameType
from typing import Literal, TypedDict

from . import _native


class Example(TypedDict):
    line: int
    excerpt: str


class Problem(TypedDict):
    """As in the command's JSON. For data in memory, `line` is an item's position, from 1."""

    severity: Literal["error", "warning", "note"]
    code: str
    count: int
    file: str | None
    line: int | None
    examples: list[Example]
    message: str
    fix: str


class Error(Exception):
    """The base of Goldboard's exceptions."""

    def __str__(self) -> str:
        # The other arguments are there so that it can be pickled.
        return str(self.args[0]) if self.args else ""


class _WithProblems(Error):
    def __init__(self, message: str, problems: list[Problem]) -> None:
        super().__init__(message, problems)
        self.problems = problems


class RejectedRun(_WithProblems):
    """A run has errors, which `problems` lists."""


class TaskError(_WithProblems):
    """A task's settings or files are broken, as `problems` says."""


class SiteError(Error):
    """A site refused a request. `code` is the API's, such as `quota-used`."""

    def __init__(self, message: str, code: str) -> None:
        super().__init__(message, code)
        self.code = code


class ProblemWarning(UserWarning):
    """A file was used, but probably does not say what you meant."""


def describe(problem: Problem) -> str:
    return _native.describe(json.dumps(problem).encode())


def warn_of(problems: Iterable[Problem]) -> None:
    """Notes need no action, so they give no warning."""
    for problem in problems:
        if problem["severity"] == "warning":
            warn(describe(problem))


def warn(message: str) -> None:
    warnings.warn(message, ProblemWarning, stacklevel=_callers_level())


def _callers_level() -> int:
    """The stack level of the first frame outside this package."""
    frame: FrameType | None = sys._getframe(1)
    level = 1
    while frame and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        frame, level = frame.f_back, level + 1
    return level
