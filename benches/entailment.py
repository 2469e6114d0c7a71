"""Measures the embedded entailment model: its speed beside PyTorch, and its agreement with people.

    python benches/entailment.py speed GOLDBOARD QAGS_DIR    needs torch and transformers
    python benches/entailment.py qags GOLDBOARD QAGS_DIR     needs scipy

Further arguments, such as --judge and --judges, are passed on to Goldboard.
"""

import argparse
import json
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
TOLERANCE = 0.001
Pair = tuple[str, str]
Record = dict[str, Any]
Runner = Callable[[list[Pair]], list[float]]


def judge(command: list[str], records: list[Record]) -> list[list[float]]:
    """Give the probability of each claim of each record's output, against its reference."""
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "r.json")
        result.write_text(json.dumps([{"example_id": i, **one} for i, one in enumerate(records)]))
        flags = ["--result_file", str(result), "--rules", "exact", *command[1:]]
        for step, mode in [
            ("extract-claims", "output_claims"),
            ("judge-claims", "claim_precision"),
        ]:
            arguments = [command[0], "doclens", step, "--mode", mode, *flags]
            done = subprocess.run(arguments, capture_output=True, text=True, check=False)
            if done.returncode:
                sys.exit(done.stderr)
        scores = json.loads(next(Path(folder).glob("*_scores.TRUE")).read_text())["full"]
    return [[claim["probability"] for claim in scores[str(i)]] for i in range(len(records))]


def qags(command: list[str], folder: Path) -> None:
    """Correlate each summary's mean probability with its human rating."""
    from scipy.stats import spearmanr

    found = []
    for half in ["cnndm", "xsum"]:
        rated = json.loads((folder / f"qags_{half}.json").read_text())
        records = [{"reference": one["source"], "output": one["system_output"]} for one in rated]
        summaries = judge(command, records)
        people = [one["scores"]["consistency"] for one in rated]
        means = [statistics.mean(each) for each in summaries]
        shares = [statistics.mean(p > 1 / 2 for p in each) for each in summaries]
        found.append([spearmanr(scores, people).statistic for scores in (means, shares)])
        print(
            f"{half}: {len(rated)} summaries, by probability {found[-1][0]:.3f}, by verdict {found[-1][1]:.3f}"
        )
    by_probability, by_verdict = map(statistics.mean, zip(*found, strict=True))
    print(f"mean: by probability {by_probability:.3f}, by verdict {by_verdict:.3f}")


def speed_pairs(folder: Path, count: int) -> list[Pair]:
    """Give premises of 20 to 160 words with no sentence ends, which Goldboard reads whole."""
    rated = json.loads((folder / "qags_xsum.json").read_text())[:count]
    words = [re.findall(r"[A-Za-z0-9,]+", one["source"]) for one in rated]
    return [
        (" ".join(words[i][: 20 + 20 * (i % 8)]), one["system_output"])
        for i, one in enumerate(rated)
    ]


def pytorch(model_name: str, batch: int) -> Runner:
    """Load the model, to be run in float32 on batches of similar length."""
    import torch
    from transformers import AutoModelForSequenceClassification, PreTrainedTokenizerFast

    # This reads tokenizer.json as it is. AutoTokenizer 5 replaces its normaliser.
    tokenizer = PreTrainedTokenizerFast.from_pretrained(model_name)
    model = AutoModelForSequenceClassification.from_pretrained(model_name).float().eval()

    def run(pairs: list[Pair]) -> list[float]:
        order = sorted(pairs, key=lambda pair: len(tokenizer(*pair).input_ids))
        found: dict[Pair, float] = {}
        for start in range(0, len(order), batch):
            some = order[start : start + batch]
            inputs = tokenizer(
                [p for p, _ in some], [c for _, c in some], padding=True, return_tensors="pt"
            )
            with torch.inference_mode():
                classes = model(**inputs).logits.softmax(-1)
            found.update(
                zip(some, classes[:, model.config.label2id["entailment"]].tolist(), strict=True)
            )
        return [found[pair] for pair in pairs]

    return run


def clocks() -> tuple[float, float]:
    """Give the wall time, and the CPU time of this process and its children."""
    used = map(resource.getrusage, [resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN])
    return time.perf_counter(), sum(one.ru_utime + one.ru_stime for one in used)


def speed(command: list[str], pairs: list[Pair], model: str, rounds: int) -> None:
    """Time both in turns. Goldboard's time includes loading the model, and PyTorch's does not."""

    def goldboard(some: list[Pair]) -> list[float]:
        records = [{"reference": p, "output": c, "subclaims_output": [c]} for p, c in some]
        return [each[0] for each in judge([*command, "--no-cache"], records)]

    cases = {"Goldboard": (goldboard, pairs), "Goldboard, one pair": (goldboard, pairs[:1])}
    runners: dict[str, tuple[Runner, list[Pair]]] = {**cases}
    runners |= {f"PyTorch, batches of {n}": (pytorch(model, n), pairs) for n in (8, 32)}
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in runners}
    results = {name: run(some[:2]) for name, (run, some) in runners.items()}
    for _ in range(rounds):
        for name, (run, some) in runners.items():
            before = clocks()
            results[name] = run(some)
            after = clocks()
            times[name].append((after[0] - before[0], after[1] - before[1]))
    for name, each in times.items():
        wall, cpu = zip(*each, strict=True)
        spread = f"{min(wall):.2f} to {max(wall):.2f}"
        print(
            f"{name}: {statistics.median(wall):.2f} s ({spread}), CPU {statistics.median(cpu):.2f} s"
        )
    both = zip(results["Goldboard"], results["PyTorch, batches of 8"], strict=True)
    largest = max(abs(ours - theirs) for ours, theirs in both)
    print(f"largest difference in {len(pairs)} probabilities: {largest:.6f}")
    sys.exit(largest > TOLERANCE)


def main() -> None:
    """Run the measurement that the arguments name."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("what", choices=["speed", "qags"])
    parser.add_argument("goldboard", help="a release build")
    parser.add_argument("qags", type=Path, help="the folder of qags_cnndm.json and qags_xsum.json")
    parser.add_argument("--model", default=MODEL, help="the checkpoint for PyTorch")
    parser.add_argument("--pairs", type=int, default=128)
    parser.add_argument("--rounds", type=int, default=5)
    options, passed_on = parser.parse_known_args()
    command = [options.goldboard, *passed_on]
    if options.what == "qags":
        qags(command, options.qags)
    else:
        speed(command, speed_pairs(options.qags, options.pairs), options.model, options.rounds)


if __name__ == "__main__":
    main()
