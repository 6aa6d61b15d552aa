"""Compare the extended classifier with tf-idf and LinearSVC; see docs/categorising.md."""

import argparse
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
from measuring import DATA, PKIP_WEKA, measured
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

import pkip_weka as pw

BANKS = (
    "en_trec_fine",
    "en_asdiv_type",
    "th_msvamp_type",
    "th_onet_subject",
    "th_truevoice_destination",
    "th_truevoice_object",
)


def peer(bank, classifier):
    terms = {"ngram_range": (1, 2)}
    if bank.name.startswith("th_"):
        terms = {"analyzer": "char", "ngram_range": (2, 4)}
    return make_pipeline(TfidfVectorizer(sublinear_tf=True, **terms), classifier)


def splits(bank, labels, seed):
    """The bank's own test split if it has one, else five folds."""
    tested = np.array([item.extra.get("split") == "test" for item in bank])
    if tested.any():
        return [(np.flatnonzero(~tested), np.flatnonzero(tested))]
    folds = StratifiedKFold if labels.ndim == 1 else KFold
    return list(folds(5, shuffle=True, random_state=seed).split(labels, labels))


def calibration_error(confidence, right):
    """The mean gap between confidence and accuracy, over ten bins of equal width."""
    bins = np.minimum(confidence * 10, 9).astype(int)
    return np.abs(np.bincount(bins, confidence - right)).sum() / len(right)


def accuracy(folder, seed):
    print(
        "| Bank | Peer | Extended | Errors saved | Calibration error | Marked | Right, unmarked |"
    )
    savings = []
    for name in BANKS:
        bank = pw.read_bank(folder / f"{name}.csv")
        texts, labels = np.array(bank.texts, object), np.array([own[0] for own in bank.labels])
        theirs, ours, answers = [], [], []
        for train, test in splits(bank, labels, seed):
            rival = peer(bank, LinearSVC(random_state=0)).fit(texts[train], labels[train])
            theirs += list(rival.predict(texts[test]) == labels[test])
            found = pw.predict(
                pw.PKIPClassifier().fit(texts[train], labels[train]), text=texts[test]
            )
            ours += list(np.array([answer.categories[0] for answer in found]) == labels[test])
            answers += found
        right, marked = np.array(ours), np.array([answer.review for answer in answers])
        error = calibration_error(np.array([answer.confidence for answer in answers]), right)
        savings.append(1 - (1 - right.mean()) / (1 - np.mean(theirs)))
        print(
            f"| `{name}` | {np.mean(theirs):.3f} | {right.mean():.3f} | {savings[-1]:.1%} "
            f"| {error:.3f} | {marked.mean():.0%} | {right[~marked].mean():.3f} |",
            flush=True,
        )
    print(f"Mean errors saved: {np.mean(savings):.1%} (target 15%); least: {min(savings):.1%}")


def multi_label(folder, seed):
    bank = pw.read_bank(folder / "en_asdiv_multi.csv")
    texts, truth = np.array(bank.texts, object), MultiLabelBinarizer().fit_transform(bank.labels)
    plain, forced, ours = (np.zeros_like(truth) for _ in range(3))
    confidence = np.zeros(len(truth))
    for train, test in splits(bank, truth, seed):
        rival = peer(bank, OneVsRestClassifier(LinearSVC(random_state=0)))
        plain[test] = forced[test] = rival.fit(texts[train], truth[train]).predict(texts[test])
        scores = rival.decision_function(texts[test])
        forced[test, np.where(truth[train].any(axis=0), scores, -np.inf).argmax(axis=1)] = 1
        model = pw.PKIPClassifier().fit(texts[train], truth[train])
        ours[test], confidence[test] = model.predict(texts[test]), model.confidence(texts[test])
    for title, found in [
        ("Peer", plain),
        ("Peer, best category forced", forced),
        ("Extended", ours),
    ]:
        micro, macro = (f1_score(truth, found, average=mean) for mean in ("micro", "macro"))
        print(f"| {title} | micro F1 {micro:.3f} | macro F1 {macro:.3f} |")
    print(f"Calibration error: {calibration_error(confidence, (ours == truth).all(axis=1)):.3f}")


def mislabelled(folder, seed):
    """Give one item in twenty a wrong category, and see how many are listed."""
    random = np.random.default_rng(seed)
    for name in ("th_onet_subject", "en_asdiv_type"):
        bank = pw.read_bank(folder / f"{name}.csv")
        items, spoiled = list(bank), set()
        for place in random.choice(len(items), len(items) // 20, replace=False):
            others = [each for each in bank.category_sizes if each not in items[place].categories]
            items[place] = replace(items[place], categories=(str(random.choice(others)),))
            spoiled.add(items[place].id)
        run = pw.evaluate(replace(bank, items=tuple(items)), method="extended", folds=5).runs[0]
        caught = sum(suspect.id in spoiled for suspect in run.mislabelled)
        print(f"{name}: {len(run.mislabelled)} listed, {caught} of the {len(spoiled)} spoiled")


def timed(title, *arguments):
    print(f"{title}: {measured(*PKIP_WEKA, *arguments)}", flush=True)


def speed(folder, seed):
    source = folder / "th_truevoice_object.csv"
    texts = pw.read_bank(source).texts
    # Halves of two different items, so that no cache of whole texts can help.
    pairs = np.random.default_rng(seed).integers(len(texts), size=(100_000, 2))
    mixed = (texts[a][: len(texts[a]) // 2] + texts[b][len(texts[b]) // 2 :] for a, b in pairs)
    bank = pw.ItemBank(tuple(pw.Item(str(number), text) for number, text in enumerate(mixed)))
    with tempfile.TemporaryDirectory() as scratch:
        model, new, out = (Path(scratch, name) for name in ("m.pkip", "new.csv", "out.csv"))
        pw.write_bank(bank, new)
        timed(f"train on {len(texts):,} items (target 60 s)", "train", source, "-o", model)
        timed("predict 100,000 items (target 40 s, 1 GB)", "predict", model, new, "-o", out)


def main():
    parts = {part.__name__: part for part in (speed, accuracy, multi_label, mislabelled)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=DATA)
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--seed", type=int, default=1, help="chooses the folds")
    options = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    for name in options.only or parts:
        parts[name](options.data / "banks", options.seed)


if __name__ == "__main__":
    main()
