"""Times the installed Python package on runs in memory, with the task loaded.

Usage: in_memory.py DRUGPROT_TASK_DIR RUN.tsv. It needs seqeval and pandas.
"""

import random
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import goldboard
import pandas
from seqeval.metrics import classification_report, f1_score

ROUNDS = 21
SENTENCE = 25
TYPES = ("Chemical", "Disease", "Gene", "Species")


def race(title: str, contenders: dict[str, Callable[[], float]]) -> None:
    """Let them take turns, and fail unless all give the first one's score."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    scores = []
    for _ in range(ROUNDS):
        for name, score in contenders.items():
            start = time.perf_counter()
            scores.append(score())
            times[name].append((time.perf_counter() - start) * 1000)
    if max(scores) - min(scores) > 1e-12:
        sys.exit(f"{title}: the scores differ")
    print(f"{title}: F1 {scores[0]:.4f}")
    first = statistics.median(next(iter(times.values())))
    for name, taken in times.items():
        median = statistics.median(taken)
        spread = f"{min(taken):.1f} to {max(taken):.1f}"
        print(f"  {name}: median {median:.1f} ms ({spread}), {median / first:.1f} times the first")


def sentence(chance: random.Random) -> list[str]:
    """Tags with a chunk of up to three tokens about every ten."""
    tags: list[str] = []
    while len(tags) < SENTENCE:
        label = chance.choice(TYPES)
        tags += (
            [f"B-{label}"] + [f"I-{label}"] * chance.randrange(3)
            if chance.random() < 0.1
            else ["O"]
        )
    return tags[:SENTENCE]


def tagged_tokens(tokens: int) -> None:
    """Beside seqeval. A fifth of the run's sentences are wrong."""
    chance = random.Random(1)
    gold = [sentence(chance) for _ in range(tokens // SENTENCE)]
    run = [sentence(chance) if chance.random() < 0.2 else list(tags) for tags in gold]
    task = goldboard.Task(preset="conll", gold=gold)
    race(
        f"{tokens:,} tokens",
        {
            "Goldboard": lambda: task.score(run).value,
            "seqeval's f1_score": lambda: f1_score(gold, run),
            "seqeval's classification_report": lambda: classification_report(
                gold, run, output_dict=True
            )["micro avg"]["f1-score"],
        },
    )


def relations(folder: str, path: str) -> None:
    """One DrugProt run in each of its forms."""
    task, names = goldboard.Task(folder), ["pmid", "type", "arg1", "arg2"]
    rows = [tuple(line.split("\t")) for line in Path(path).read_text().splitlines()]
    dicts, frame = [dict(zip(names, row)) for row in rows], pandas.DataFrame(rows, columns=names)
    race(
        f"{len(rows):,} relations",
        {
            "a path": lambda: task.score(path).value,
            "tuples": lambda: task.score(rows).value,
            "dicts": lambda: task.score(dicts).value,
            "a pandas frame": lambda: task.score(frame).value,
        },
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore", goldboard.ProblemWarning)
    relations(*sys.argv[1:])
    tagged_tokens(100_000)
