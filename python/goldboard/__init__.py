"""Scores shared tasks with the same engine as a Goldboard site.

>>> import goldboard
>>> goldboard.score(preset="conll", gold=[["B-X", "O"]], run=[["B-X", "O"]]).value
1.0

The command `goldboard docs python` prints the manual.
"""

from ._client import Client
from ._inputs import Data
from ._native import VERSION
from ._problems import Error, Problem, ProblemWarning, RejectedRun, SiteError, TaskError
from ._results import Comparison, Report, Rows, Validation
from ._task import Task, compare, score, validate

__version__: str = VERSION
__all__ = [
    "Client",
    "Comparison",
    "Data",
    "Error",
    "Problem",
    "ProblemWarning",
    "RejectedRun",
    "Report",
    "Rows",
    "SiteError",
    "Task",
    "TaskError",
    "Validation",
    "compare",
    "score",
    "validate",
]
