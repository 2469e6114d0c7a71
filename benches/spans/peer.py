"""Scores two CoNLL files with seqeval, for the benchmark.

Usage: peer.py GOLD RUN. Prints each figure under its path in Goldboard's measures.
"""

import json
import sys
from pathlib import Path

from seqeval.metrics import classification_report


def tags(path: str) -> list[list[str]]:
    """Read the last column of each sentence."""
    sentences = Path(path).read_text(encoding="utf-8").strip().split("\n\n")
    return [[line.rpartition("\t")[2] for line in lines.split("\n")] for lines in sentences]


def main() -> None:
    """Print the figures as JSON."""
    gold, run = sys.argv[1:]
    micro = classification_report(tags(gold), tags(run), output_dict=True)["micro avg"]
    names = {"precision": "precision", "recall": "recall", "f1": "f1-score"}
    print(json.dumps({f"mentions/micro/{ours}": micro[theirs] for ours, theirs in names.items()}))


if __name__ == "__main__":
    main()
