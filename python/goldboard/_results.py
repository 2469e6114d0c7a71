"""What scoring, validating and comparing give back."""

from __future__ import annotations

import copy
import html
import importlib
import math
from collections.abc import Iterator
from typing import Any

from ._problems import Problem, describe

Json = dict[str, Any]

_RATES = ("precision", "recall", "f1")
_COUNTS = ("tp", "fp", "fn")
_SHOWN_ROWS = 100


def _number(value: float | None) -> float:
    """JSON has null for a score that is undefined."""
    return math.nan if value is None else value


def _ends(interval: Json | None) -> tuple[float, float] | None:
    return (_number(interval["low"]), _number(interval["high"])) if interval else None


class Rows(list[Json]):
    """A list of dicts, which a notebook shows as a table."""

    def to_pandas(self) -> Any:
        """The rows as a pandas data frame. It needs pandas."""
        return importlib.import_module("pandas").DataFrame(list(self))

    def to_polars(self) -> Any:
        """The rows as a polars data frame. It needs polars."""
        return importlib.import_module("polars").DataFrame(list(self), infer_schema_length=None)

    def _repr_html_(self) -> str:
        shown = self[:_SHOWN_ROWS]
        names = list(dict.fromkeys(name for row in shown for name in row))
        head = "".join(f"<th>{_cell(name)}</th>" for name in names)
        body = "".join(
            "<tr>" + "".join(f"<td>{_cell(row.get(name))}</td>" for name in names) + "</tr>"
            for row in shown
        )
        rest = f"<p>and {len(self) - len(shown):,} more rows</p>" if len(self) > len(shown) else ""
        return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{rest}"


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4f}"
    # A notebook reads text between dollar signs as a formula.
    return "" if value is None else html.escape(str(value)).replace("$", "<span>$</span>")


class _Result:
    def __init__(self, json: Json, text: str) -> None:
        self._json = json
        self._text = text

    def to_dict(self) -> Json:
        """What the command prints with `--json`."""
        return copy.deepcopy(self._json)

    def __repr__(self) -> str:
        return self._text


class Validation(_Result):
    """The result of checking a run. It is true if the run is valid."""

    def __init__(self, json: Json) -> None:
        self.valid: bool = json["valid"]
        self.read_as: str | None = json["read_as"]
        self.problems: list[Problem] = json["problems"]
        verdict = f"valid, read as {self.read_as}" if self.valid else "rejected"
        super().__init__(json, "\n\n".join([*map(describe, self.problems), verdict]))

    def __bool__(self) -> bool:
        return self.valid


class Report(_Result):
    """The scores of a run. An undefined score is NaN."""

    def __init__(self, json: Json, text: str) -> None:
        super().__init__(json, text)
        self.signature: str = json["signature"]
        self.read_as: str | None = json["read_as"]
        self.primary: str = json["primary"]
        self.measures: dict[str, Json] = json["measures"]
        self.problems: list[Problem] = json["problems"]

    @property
    def value(self) -> float:
        """The primary measure's score."""
        return _number(self.measures[self.primary]["value"])

    @property
    def interval(self) -> tuple[float, float] | None:
        """Its 95% interval, if the run was scored with `intervals=True`."""
        return _ends(self.measures[self.primary].get("interval"))

    def metrics(self, *, prefix: str = "", labels: bool = False) -> dict[str, float]:
        """A flat dict for Hugging Face's `Trainer` and for loggers. `score` is the primary measure."""
        flat = {"score": self.value}
        for name, measure in self.measures.items():
            flat[name] = _number(measure["value"])
            if measure.get("micro"):
                flat.update({f"{name}/{rate}": _number(measure["micro"][rate]) for rate in _RATES})
            if measure.get("macro"):
                flat[f"{name}/macro_f1"] = _number(measure["macro"]["f1"])
            if labels:
                for label, counted in measure.get("labels", {}).items():
                    flat.update({f"{name}/{label}/{it}": _number(counted[it]) for it in _RATES})
                for label, part in measure.get("parts", {}).items():
                    flat[f"{name}/{label}"] = _number(part["value"])
        return {prefix + key: value for key, value in flat.items()}

    def rows(self) -> Rows:
        """A row for each measure as a whole, its macro average, and each of its labels."""
        return Rows(row for item in self.measures.items() for row in _rows_of(*item))

    def to_pandas(self) -> Any:
        """`rows()` as a pandas data frame."""
        return self.rows().to_pandas()

    def to_polars(self) -> Any:
        """`rows()` as a polars data frame."""
        return self.rows().to_polars()

    def _repr_html_(self) -> str:
        return f"{self.rows()._repr_html_()}<p><code>{_cell(self.signature)}</code></p>"


def _rows_of(name: str, measure: Json) -> Iterator[Json]:
    def row(scope: str, label: str | None, figures: Json) -> Json:
        interval = figures.get("interval") or (figures.get("intervals") or {}).get("f1")
        return {
            "measure": name,
            "scope": scope,
            "label": label,
            "value": _number(figures["value"] if "value" in figures else figures["f1"]),
            **dict(zip(("low", "high"), _ends(interval) or ())),
            **{key: figures[key] for key in _RATES + _COUNTS if key in figures},
        }

    yield row("overall", None, {**(measure.get("micro") or {}), **measure})
    if measure.get("macro") and measure.get("labels"):
        yield row("macro", None, measure["macro"])
    for label, figures in {**measure.get("labels", {}), **measure.get("parts", {})}.items():
        yield row("label", label, figures)


class Comparison(_Result):
    """A paired test of two runs. `difference` is `a` minus `b`."""

    def __init__(self, json: Json, text: str) -> None:
        super().__init__(json, text)
        self.measure: str = json["measure"]
        self.a = _number(json["a"])
        self.b = _number(json["b"])
        self.difference = _number(json["difference"])
        self.interval = _ends(json["interval"])
        self.p_value = _number(json["p_value"])
