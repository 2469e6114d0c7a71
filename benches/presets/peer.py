"""Scores a task with the library that its field uses, for the benchmark and for the tests.

Usage: peer.py KIND GOLD RUN [OPTION]. Prints each figure under its path in Goldboard's measures.
Libraries are imported where they are used, so that a timing has only its own.
"""

import json
import sys
from pathlib import Path
from statistics import fmean
from typing import Any

Figures = dict[str, float]


def records(path: str, key: str) -> dict[str, Any]:
    """Read one key of each record of a JSON Lines file, by id."""
    with Path(path).open(encoding="utf-8") as lines:
        return {record["id"]: record[key] for record in map(json.loads, lines)}


def classification(gold: str, run: str, positive: str) -> Figures:
    """Score two CSV files with pandas and scikit-learn."""
    import pandas as pd
    from sklearn import metrics

    both = pd.read_csv(gold).merge(pd.read_csv(run), on="id", validate="1:1")
    truth, guess = both["label_x"], both["label_y"]
    report = metrics.classification_report(truth, guess, output_dict=True, zero_division=0)
    figures = {
        "accuracy/value": report["accuracy"],
        "labels/macro/f1": report["macro avg"]["f1-score"],
        "labels/macro/precision": report["macro avg"]["precision"],
        "weighted_f1/value": report["weighted avg"]["f1-score"],
    }
    if positive:
        figures["positive_f1/value"] = report[positive]["f1-score"]
        labels = sorted({*truth, *guess})
        for label, row in zip(
            labels, metrics.confusion_matrix(truth, guess, labels=labels), strict=True
        ):
            cells = zip(labels, row, strict=True)
            figures |= {
                f"labels/confusion/{label}/{to}": int(count) for to, count in cells if count
            }
    return figures


def multilabel(gold: str, run: str, _: str) -> Figures:
    """Score lists of codes with scikit-learn."""
    from sklearn import metrics, preprocessing

    truth, guess = records(gold, "codes"), records(run, "codes")
    sides = [[*truth.values()], [guess.get(key, []) for key in truth]]
    binarizer = preprocessing.MultiLabelBinarizer().fit(sides[0] + sides[1])
    tables = [binarizer.transform(side) for side in sides]
    averages = {
        "labels": "micro",
        "macro_f1": "macro",
        "weighted_f1": "weighted",
        "document_f1": "samples",
    }
    figures = {
        f"{name}/value": metrics.f1_score(*tables, average=average, zero_division=0)
        for name, average in averages.items()
    }
    return figures | {"accuracy/value": metrics.accuracy_score(*tables)}


def retrieval(gold: str, run: str, min_grade: str) -> Figures:
    """Score TREC files with pytrec_eval."""
    import pytrec_eval

    names = {
        "ndcg@10": "ndcg_cut.10",
        "map": "map",
        "p@10": "P.10",
        "recall@100": "recall.100",
        "mrr": "recip_rank",
        "rprec": "Rprec",
    }
    if min_grade:
        names |= {"ndcg": "ndcg", "accuracy@5": "success.5"}
    with Path(gold).open() as judgments, Path(run).open() as results:
        evaluator = pytrec_eval.RelevanceEvaluator(
            pytrec_eval.parse_qrel(judgments), {*names.values()}, int(min_grade or 1)
        )
        queries = evaluator.evaluate(pytrec_eval.parse_run(results)).values()
    return {
        f"{name}/value": fmean(query[theirs.replace(".", "_")] for query in queries)
        for name, theirs in names.items()
    }


def rouge(gold: str, run: str, stem: str) -> Figures:
    """Score texts with rouge-score. An option of yes or no says whether to stem, and adds Lsum."""
    from rouge_score import rouge_scorer

    names = ["rouge1", "rouge2", "rougeL", *(["rougeLsum"] if stem else [])]
    scorer = rouge_scorer.RougeScorer(names, use_stemmer=stem == "yes")
    outputs = records(run, "text")
    scores = [
        scorer.score_multi(references, outputs.get(key, ""))
        for key, references in records(gold, "references").items()
    ]
    return {f"{name}/value": fmean(score[name].fmeasure for score in scores) for name in names}


def bleu(gold: str, run: str, tokenize: str) -> Figures:
    """Score texts with sacreBLEU."""
    from itertools import zip_longest

    import sacrebleu

    references, outputs = records(gold, "references"), records(run, "text")
    texts = [outputs.get(key, "") for key in references]
    streams = [*zip_longest(*references.values())]
    return {"bleu/value": sacrebleu.corpus_bleu(texts, streams, tokenize=tokenize).score / 100}


def main() -> None:
    """Print the figures as JSON."""
    kind, gold, run, option, *_ = [*sys.argv[1:], ""]
    scorers = {it.__name__: it for it in (classification, multilabel, retrieval, rouge, bleu)}
    print(json.dumps(scorers[kind](gold, run, option)))


if __name__ == "__main__":
    main()
