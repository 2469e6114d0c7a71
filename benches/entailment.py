"""Measures the embedded entailment model: its speed beside other runtimes, and agreement with people.

    python benches/entailment.py speed GOLDBOARD QAGS_DIR    needs transformers, torch and onnxruntime
    python benches/entailment.py qags GOLDBOARD QAGS_DIR     needs scipy
    python benches/entailment.py clinical GOLDBOARD FILE     needs scipy; MTS-Dialog's rated outputs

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
        flags = ["--result_file", str(result), "--rules", "exact", "--no-cache", *command[1:]]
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
    print(f"mean: by probability {by_probability:.4f}, by verdict {by_verdict:.3f}")


def clinical(command: list[str], file: Path) -> None:
    """Correlate each output's claim recall with people's, and give the cost of a verdict."""
    from scipy.stats import spearmanr

    rated = [json.loads(line) for line in file.read_text().splitlines()]
    people = [one["factual_recall"] for one in rated]

    def recalls(outputs: list[str]) -> tuple[list[float], int]:
        both = list(zip(outputs, (one["reference"] for one in rated), strict=True))
        # With the texts' roles swapped, the claims are the reference's.
        judged = judge(command, [{"reference": out, "output": ref} for out, ref in both])
        distinct = dict(zip(both, map(len, judged), strict=True))
        return [statistics.mean(p > 1 / 2 for p in each) for each in judged], sum(distinct.values())

    outputs = [one["output"] for one in rated]
    before = clocks()[1]
    ours, verdicts = recalls(outputs)
    cpu = clocks()[1] - before
    complete = [recall for recall, human in zip(ours, people, strict=True) if human == 1]
    print(f"{len(rated)} outputs: Spearman {spearmanr(ours, people).statistic:.3f}")
    print(f"mean recall {statistics.mean(ours):.3f}, people {statistics.mean(people):.3f}")
    print(f"complete outputs that get 0: {complete.count(0)} of {len(complete)}")
    print(f"{verdicts} verdicts in {cpu:.1f} s of CPU, {1000 * cpu / verdicts:.0f} ms each")
    others = recalls(outputs[1:] + outputs[:1])[0]
    print(f"mean recall of another patient's note: {statistics.mean(others):.3f}")


def speed_pairs(folder: Path, count: int) -> list[Pair]:
    """Give premises of 20 to 160 words with no sentence ends, which Goldboard reads whole."""
    rated = json.loads((folder / "qags_xsum.json").read_text())[:count]
    words = [re.findall(r"[A-Za-z0-9,]+", one["source"]) for one in rated]
    return [
        (" ".join(words[i][: 20 + 20 * (i % 8)]), one["system_output"])
        for i, one in enumerate(rated)
    ]


def peers(model_name: str, folder: Path) -> dict[str, Runner]:
    """Load the model in float32, for PyTorch and for ONNX Runtime with its graph optimisations."""
    import onnxruntime
    import torch
    from transformers import AutoModelForSequenceClassification, PreTrainedTokenizerFast

    # This reads tokenizer.json as it is. AutoTokenizer 5 replaces its normaliser.
    tokenizer = PreTrainedTokenizerFast.from_pretrained(model_name)
    model = AutoModelForSequenceClassification.from_pretrained(model_name).float().eval()
    names, exported = ["input_ids", "attention_mask"], str(folder / "model.onnx")
    sample = tokenizer(["a b", "c"], padding=True, return_tensors="pt")
    torch.onnx.export(
        model,
        tuple(sample[name] for name in names),
        exported,
        input_names=names,
        dynamic_axes={name: {0: "batch", 1: "tokens"} for name in names},
        dynamo=False,
    )
    session = onnxruntime.InferenceSession(exported)

    def in_torch(inputs: Record) -> list[list[float]]:
        with torch.inference_mode():
            return list(model(**inputs).logits.tolist())

    def in_onnx(inputs: Record) -> list[list[float]]:
        return list(session.run(None, {name: inputs[name].numpy() for name in names})[0].tolist())

    def in_batches(logits: Callable[[Record], list[list[float]]], batch: int) -> Runner:
        def run(pairs: list[Pair]) -> list[float]:
            order = sorted(pairs, key=lambda pair: len(tokenizer(*pair).input_ids))
            found: dict[Pair, float] = {}
            for start in range(0, len(order), batch):
                some = order[start : start + batch]
                inputs = tokenizer(
                    [p for p, _ in some], [c for _, c in some], padding=True, return_tensors="pt"
                )
                classes = torch.tensor(logits(inputs)).softmax(-1)
                entailed = classes[:, model.config.label2id["entailment"]].tolist()
                found.update(zip(some, entailed, strict=True))
            return [found[pair] for pair in pairs]

        return run

    runtimes = {"PyTorch": in_torch, "ONNX Runtime": in_onnx}
    return {
        f"{name}, batches of {batch}": in_batches(logits, batch)
        for name, logits in runtimes.items()
        for batch in (1, 8)
    }


def clocks() -> tuple[float, float]:
    """Give the wall time, and the CPU time of this process and its children."""
    used = map(resource.getrusage, [resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN])
    return time.perf_counter(), sum(one.ru_utime + one.ru_stime for one in used)


def speed(commands: list[list[str]], pairs: list[Pair], model: str, rounds: int) -> None:
    """Time all in turns. Goldboard's time includes loading the model, and the others' does not."""

    def goldboard(command: list[str]) -> Runner:
        def run(some: list[Pair]) -> list[float]:
            records = [{"reference": p, "output": c, "subclaims_output": [c]} for p, c in some]
            return [each[0] for each in judge(command, records)]

        return run

    ours = goldboard(commands[0])
    runners = {"Goldboard": (ours, pairs), "Goldboard, one pair": (ours, pairs[:1])}
    runners |= {other[0]: (goldboard(other), pairs) for other in commands[1:]}
    with tempfile.TemporaryDirectory() as folder:
        runners |= {name: (run, pairs) for name, run in peers(model, Path(folder)).items()}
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
    parser.add_argument("what", choices=["speed", "qags", "clinical"])
    parser.add_argument("goldboard", help="a release build")
    parser.add_argument("data", type=Path, help="the folder of QAGS, or the rated outputs")
    parser.add_argument("--against", help="another build, to time beside it")
    parser.add_argument("--model", default=MODEL, help="the checkpoint for the other runtimes")
    parser.add_argument("--pairs", type=int, default=128)
    parser.add_argument("--rounds", type=int, default=5)
    options, passed_on = parser.parse_known_args()
    command = [options.goldboard, *passed_on]
    if options.what == "qags":
        qags(command, options.data)
    elif options.what == "clinical":
        clinical(command, options.data)
    else:
        commands = [command] + ([[options.against, *passed_on]] if options.against else [])
        speed(commands, speed_pairs(options.data, options.pairs), options.model, options.rounds)


if __name__ == "__main__":
    main()
