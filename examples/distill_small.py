"""Walks the way from a judge's verdicts to a small judge in Ollama, in minutes on a CPU.

It shows that the way works. The model that comes out of it is no judge to rely on.
It needs `goldboard` and `ollama` on the PATH, and `pip install trl peft`.

    python examples/distill_small.py WORK_DIR
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DEMO = Path(__file__).resolve().parent.parent / "gold" / "demo"
ASPECT = "summarisation/factual consistency"
HELD_OUT = 4
# A few large steps, in place of the many small ones that real training takes.
TRAINING = {
    "per_device_batch_size": 1,
    "gradient_accumulation_steps": 1,
    "warmup_steps": 2,
    "learning_rate": 0.003,
    "logging_steps": 4,
    "optimizer": "adamw_torch",
}
ON_A_CPU = "--use_cpu --dtype float32 --bf16 false --gradient_checkpointing false"


def run(*command: str, folder: Path) -> None:
    print("$", *command, flush=True)
    subprocess.run(command, cwd=folder, check=True)


def merge(adapter: Path, merged: Path) -> None:
    from peft import AutoPeftModelForCausalLM
    from transformers import AutoTokenizer

    AutoPeftModelForCausalLM.from_pretrained(adapter).merge_and_unload().save_pretrained(merged)
    # Ollama looks for the chat template in tokenizer_config.json.
    AutoTokenizer.from_pretrained(adapter).save_pretrained(merged, save_jinja_files=False)


@contextmanager
def ollama_in(folder: Path) -> Iterator[None]:
    """A server of its own on a spare port, which the commands find through OLLAMA_HOST."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = spare.getsockname()
    os.environ.update(
        OLLAMA_HOST=f"127.0.0.1:{address[1]}",
        OLLAMA_MODELS=str(folder / "ollama"),
        OLLAMA_NO_CLOUD="1",
    )
    with (folder / "ollama.log").open("w") as log:
        server = subprocess.Popen(["ollama", "serve"], stdout=log, stderr=log)
    try:
        while server.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(address) == 0:
                    break
            time.sleep(0.2)
        else:
            sys.exit(f"Ollama did not start: see {log.name}")
        yield
    finally:
        server.terminate()
        server.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work_dir", type=Path)
    parser.add_argument("--base-model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    options = parser.parse_args()
    work: Path = options.work_dir.resolve()
    work.mkdir(parents=True, exist_ok=True)

    records = json.loads((DEMO / "ratings" / "ratings.json").read_text(encoding="utf-8"))
    files = {
        "train.json": records[:-HELD_OUT],
        "held-out.json": records[-HELD_OUT:],
        "training.json": TRAINING,
        "inference.json": {"max_seq_length": 1024, "max_new_tokens": 120},
    }
    for name, content in files.items():
        (work / name).write_text(json.dumps(content), encoding="utf-8")

    def gauge(flags: str) -> None:
        run("goldboard", "gauge", "--aspect", ASPECT, *flags.split(), folder=work)

    # The embedded model is the only teacher that a CPU can afford.
    gauge("--data train.json --model embedded --output-dir taught")
    distill = "goldboard gauge distill --dataset taught --config training.json --output-dir set"
    run(*distill.split(), "--base-model", options.base_model, folder=work)
    run("trl", "sft", "--config", "train.yaml", *ON_A_CPU.split(), folder=work / "set")
    merge(work / "set" / "adapter", work / "merged")
    (work / "Modelfile").write_text("FROM ./merged\n", encoding="utf-8")
    with ollama_in(work):
        run("ollama", "create", "student", folder=work)
        gauge("--data held-out.json --model student --config inference.json --retry --no-cache")

    results = [json.loads(path.read_bytes()) for path in (work / "gauge-results").glob("*.json")]
    if all(result["score"] is None for result in results):
        sys.exit("Ollama served the model, but none of its replies had a score.")


if __name__ == "__main__":
    main()
