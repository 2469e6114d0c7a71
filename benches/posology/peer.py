"""Scores the benchmark's posology files in plain Python, and validates nothing.

Usage: peer.py GOLD RUN. Prints the two counts of right queries, then TP, FP and FN of fields.
"""

import ast
import itertools
import json
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

CODES = (".code", ".when", ".day_of_week", "bounds_duration.unit")
QUOTES = {"designation", "timing.frequency_texts", "timing.bounds_duration_text"}
FENCE = re.compile(r"```(?:json)?(.*?)```", re.DOTALL)

Part = frozenset[tuple[str, object]]


def tidy(value: object, path: str) -> object:
    """Spell a value one way."""
    if isinstance(value, list):
        return tuple(sorted(str(tidy(item, path)) for item in value))
    if not isinstance(value, str):
        return value
    text = " ".join(unicodedata.normalize("NFC", value).split())
    return text if path.endswith(CODES) else text.casefold()


def fields(part: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    """Yield the path and value of each filled field."""
    for key, value in part.items():
        if isinstance(value, dict):
            yield from fields(value, f"{prefix}{key}.")
        elif value not in (None, "", []):
            yield prefix + key, tidy(value, prefix + key)


def parts(answer: str | list[dict[str, Any]]) -> list[Part] | None:
    """Read an answer, or give None if it cannot be read."""
    if not isinstance(answer, str):
        return [frozenset(fields(part)) for part in answer]
    fenced = FENCE.search(answer)
    for parse in (json.loads, ast.literal_eval):
        try:
            return parts(parse(fenced[1] if fenced else answer))
        except (ValueError, SyntaxError):
            continue
    return None


def without_quotes(answer: list[Part]) -> Counter[Part]:
    """Leave out the fields that quote the query."""
    return Counter(frozenset(f for f in part if f[0] not in QUOTES) for part in answer)


def main() -> None:
    """Score the run."""
    records, run = (json.loads(Path(name).read_bytes()) for name in sys.argv[1:])
    answers = {record["query"]: record["entities"] for record in run}
    right = nearly = found = in_gold = in_run = 0
    for record in records:
        gold, answer = parts(record["entities"]) or [], parts(answers[record["query"]])
        in_gold += sum(map(len, gold))
        if answer is None:
            continue
        in_run += sum(map(len, answer))
        is_right = Counter(gold) == Counter(answer)
        right += is_right
        nearly += is_right or without_quotes(gold) == without_quotes(answer)
        fewer, more = sorted((gold, answer), key=len)
        found += max(
            sum(len(a & b) for a, b in zip(fewer, order, strict=True))
            for order in itertools.permutations(more, len(fewer))
        )
    sys.stdout.write(f"{[right, nearly, found, in_run - found, in_gold - found]}\n")


if __name__ == "__main__":
    main()
