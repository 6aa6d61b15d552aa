"""Measure whether extracted terms, given as the user's words, make PKIP more accurate."""

import argparse
import csv
import warnings
from pathlib import Path

import numpy as np
from scipy.stats import binomtest
from sklearn.model_selection import GroupKFold

import pkip_weka

BANKS = (
    "en_trec_fine",
    "en_asdiv_type",
    "th_onet_subject",
    "th_msvamp_type",
    "th_truevoice_destination",
    "th_truevoice_object",
)
LIST_SIZES = (100, 1000)
FOLDS = 5


def splits(bank, path):
    """The published test set or folds, or else five folds that keep a story's variants together."""
    parts = [item.extra.get("split") for item in bank]
    if not parts[0]:
        groups = {item.id: item.id for item in bank}
        if (listed := path.with_suffix(".groups.csv")).exists():
            groups = dict(csv.reader(listed.read_text("utf-8").splitlines()))
        folds = GroupKFold(FOLDS, shuffle=True, random_state=1)
        tests = [test for _, test in folds.split(parts, groups=[groups[item.id] for item in bank])]
        parts = [next(n for n, test in enumerate(tests) if i in test) for i in range(len(bank))]
    for held in ["test"] if "test" in parts else sorted(set(parts)):
        placed = list(zip(bank, parts, strict=True))
        training = tuple(item for item, part in placed if part != held)
        test = tuple(item for item, part in placed if part == held)
        yield pkip_weka.ItemBank(training), pkip_weka.ItemBank(test)


def right_answers(training, test, words):
    analyzer = pkip_weka.Analyzer(words=words)
    (run,) = pkip_weka.evaluate(
        training, test=test, analyzer=analyzer, protocol="held-out", engine="native"
    ).runs
    return run.prediction.actual == run.prediction.predicted


def compare(path):
    right = {size: [] for size in (0, *LIST_SIZES)}
    for training, test in splits(pkip_weka.read_bank(path).labelled(), path):
        terms = [t.term for t in pkip_weka.TermExtractor().extract(training, top=max(LIST_SIZES))]
        for size, answers in right.items():
            answers.extend(right_answers(training, test, terms[:size]))
    plain = np.array(right[0])
    cells = [path.stem, f"{len(plain):,}", f"{plain.mean():.3f}"]
    for size in LIST_SIZES:
        listed = np.array(right[size])
        gained, lost = int((listed & ~plain).sum()), int((plain & ~listed).sum())
        p_value = binomtest(gained, gained + lost).pvalue if gained + lost else 1.0
        cells.append(f"{listed.mean():.3f} (+{gained} −{lost}, p = {p_value:.2g})")
    return cells


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    shared = Path(__file__).resolve().parents[2] / "shared" / "data"
    parser.add_argument("data", nargs="?", type=Path, default=shared)
    banks = parser.parse_args().data / "banks"
    warnings.simplefilter("ignore", pkip_weka.PKIPWarning)
    header = ["Bank", "Test items", "No list", *(f"Top {size}" for size in LIST_SIZES)]
    for cells in (header, ["---"] * len(header)):
        print("|", " | ".join(cells), "|")
    for name in BANKS:
        print("|", " | ".join(compare(banks / f"{name}.csv")), "|", flush=True)
