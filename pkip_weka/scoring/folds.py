"""Cross-validation folds, equal to Weka's down to the order of the training rows."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from pkip_weka.errors import InputError
from pkip_weka.matrix import Indices
from pkip_weka.phrasing import counted
from pkip_weka.scoring.java_random import JavaRandom


class Fold(NamedTuple):
    """Row numbers to train on and to test."""

    train: Indices
    test: Indices


def weka_folds(labels: Indices, folds: int, seed: int) -> list[Fold]:
    """The stratified folds of Weka's ``-x folds -s seed``."""
    _check(folds, len(labels), "row")
    random = JavaRandom(seed)
    order = _gather_classes(random.shuffled(np.arange(len(labels))), labels)
    tests = [order[start::folds] for start in range(folds)]
    # SMO stops at a tolerance, so its result depends on this second shuffle too.
    return [
        Fold(random.shuffled(np.concatenate(tests[:number] + tests[number + 1 :])), test)
        for number, test in enumerate(tests)
    ]


def item_folds(
    labels: Sequence[Sequence[Hashable]], folds: int, seed: int, groups: Indices | None = None
) -> list[Fold]:
    """Folds of whole items, or whole groups of them; Weka's, if each item has one category."""
    codes: dict[Hashable, int] = {}
    coded = [[codes.setdefault(name, len(codes)) for name in names] for names in labels]
    sizes = np.bincount([code for own in coded for code in own]).tolist()
    # The rarest of an item's categories is the one that most needs spreading over the folds.
    strata = np.array([min(own, key=sizes.__getitem__) for own in coded])
    if groups is None:
        _check(folds, len(labels), "item")
        return weka_folds(strata, folds, seed)
    return _group_folds(strata, groups, folds, seed)


def _check(folds: int, available: int, unit: str) -> None:
    if folds < 2:
        raise InputError(f"--folds must be at least 2, not {folds}.")
    if available < folds:
        raise InputError(
            f"only {counted(available, unit)} for {folds} folds; add items, or lower --folds."
        )


def _gather_classes(order: Indices, labels: Indices) -> Indices:
    """Bring each class together by swaps, in order of first appearance; not a stable sort."""
    settled = 0
    while settled < len(order):
        rest = labels[order[settled:]]
        for place in (np.flatnonzero(rest == rest[0]) + settled).tolist():
            order[settled], order[place] = order[place], order[settled]
            settled += 1
    return order


def _group_folds(strata: Indices, groups: Indices, folds: int, seed: int) -> list[Fold]:
    """Largest group first, each into the fold that has the fewest items of its categories."""
    members: dict[int, list[int]] = {}
    order = JavaRandom(seed).shuffled(np.arange(len(strata)))
    for item in order.tolist():
        members.setdefault(int(groups[item]), []).append(item)
    _check(folds, len(members), "group")
    held = np.zeros((folds, strata.max() + 1), dtype=np.int64)
    fold_of = np.empty(len(strata), dtype=np.int64)
    for items in sorted(members.values(), key=len, reverse=True):
        chosen = np.lexsort((held.sum(axis=1), held[:, strata[items]].sum(axis=1)))[0]
        np.add.at(held[chosen], strata[items], 1)
        fold_of[items] = chosen
    return [Fold(order[fold_of[order] != n], order[fold_of[order] == n]) for n in range(folds)]
