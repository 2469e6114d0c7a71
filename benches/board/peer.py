"""The board's analysis in vectorised NumPy: peer.py TALLIES_JSON TEAMS.

It has every advantage: the counts are summed per document before the clock starts, the arithmetic
is single precision, and the sums are matrix products on all cores.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
RESAMPLES = 10_000
TAIL = RESAMPLES // 40


def read_counts(path: Path) -> Floats:
    """Give F1's numerator and denominator, for each run and document."""
    runs = json.loads(path.read_text(encoding="utf-8"))
    counts = np.zeros((2, len(runs), len(runs[0]["documents"])), np.float32)
    for run, tallies in enumerate(runs):
        for row, _, (gold, found, predicted, _) in tallies["measures"][0]["cells"]:
            counts[:, run, row] += (2 * found, gold + predicted)
    return counts


def weighted_sums(counts: Floats, weights: Floats) -> Floats:
    """Sum over the documents, once for each row of weights."""
    sums: Floats = counts.reshape(-1, counts.shape[2]) @ weights.T
    return sums.reshape(2, -1, RESAMPLES)


def bootstrap(counts: Floats, rng: np.random.Generator) -> Floats:
    """Give each run's F1 in each resample."""
    documents = counts.shape[2]
    draws = rng.integers(documents, size=(RESAMPLES, documents))
    draws += documents * np.arange(RESAMPLES)[:, None]
    weights = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape)
    sums = weighted_sums(counts, weights.astype(np.float32))
    scores: Floats = sums[0] / sums[1]
    return scores


def p_values(counts: Floats, rng: np.random.Generator) -> NDArray[np.float64]:
    """Test all pairs, stepping down from the largest standardised difference."""
    _, teams, documents = counts.shape
    swaps = rng.integers(2, size=(RESAMPLES, documents), dtype=np.bool_)
    given = weighted_sums(counts, swaps.astype(np.float32))
    totals = counts.sum(axis=2, keepdims=True)
    a, b = np.triu_indices(teams, 1)
    gain = given[:, b] - given[:, a]
    first, second = totals[:, a] + gain, totals[:, b] - gain
    differences = np.abs(first[0] / first[1] - second[0] / second[1])
    spread = np.sqrt(np.square(differences).mean(axis=1, keepdims=True))
    scores = totals[0] / totals[1]
    observed = np.abs(scores[a] - scores[b]) / spread
    order = np.argsort(observed[:, 0])
    largest = (differences / spread)[order]
    for test in range(1, len(largest)):  # Faster than np.maximum.accumulate.
        np.maximum(largest[test], largest[test - 1], out=largest[test])
    shares = (np.count_nonzero(largest >= observed[order] - 1e-5, axis=1) + 1) / (RESAMPLES + 1)
    table = np.ones((teams, teams))
    table[a[order], b[order]] = np.maximum.accumulate(shares[::-1])[::-1]
    return np.minimum(table, table.T)


def analyse(counts: Floats, teams: int) -> dict[str, object]:
    """Give intervals for all runs, and ranks and p-values for the teams' runs."""
    rng = np.random.default_rng(12345)
    scores = bootstrap(counts, rng)
    ranked = scores[:teams]
    ranks = 1 + (ranked[:, None] > ranked[None]).sum(axis=0, dtype=np.int32)
    ends = [TAIL, -TAIL - 1]
    return {
        "intervals": np.sort(scores)[:, ends].T.tolist(),
        "ranks": np.sort(ranks)[:, ends].T.tolist(),
        "p_values": p_values(counts[:, :teams], rng).tolist(),
    }


def main() -> None:
    """Print the analysis, and the time that it takes once warm."""
    counts, teams = read_counts(Path(sys.argv[1])), int(sys.argv[2])
    analyse(counts, teams)
    start = time.perf_counter()
    result = analyse(counts, teams)
    json.dump(result | {"seconds": time.perf_counter() - start}, sys.stdout)


if __name__ == "__main__":
    main()
