"""Boosted trees as plain arrays, so that a saved model holds no code."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pkip_weka.matrix import Floats
from pkip_weka.terms.stream import Integers

LEAF = -1
BOOSTING = {
    "max_iter": 300,
    "learning_rate": 0.04,
    "max_leaf_nodes": 24,
    "min_samples_leaf": 40,
    "l2_regularization": 5.0,
    "max_features": 0.3,
    "early_stopping": False,
}


@dataclass(frozen=True)
class Trees:
    """The nodes of all trees in one table; ``value`` is a split's threshold or a leaf's score."""

    roots: Integers
    feature: Integers
    value: Floats
    left: Integers
    right: Integers

    def probability(self, table: NDArray[np.float32]) -> Floats:
        """For each row, the logistic of the sum of the leaves that it reaches."""
        columns, total = np.ascontiguousarray(table.T), np.zeros(len(table))
        everything = np.arange(len(table))
        pending = [(root, everything) for root in self.roots.tolist()]
        while pending:
            node, rows = pending.pop()
            if self.feature[node] == LEAF:
                total[rows] += self.value[node]
            elif len(rows):
                low = columns[self.feature[node]].take(rows) <= self.value[node]
                pending.append((self.left[node], rows.compress(low)))
                pending.append((self.right[node], rows.compress(~low)))
        return np.exp(-np.logaddexp(0, -total))

    def check(self, features: int) -> None:
        """Raise ValueError unless the arrays are separate, finite trees over so many features."""
        size, splits = len(self.feature), np.flatnonzero(self.feature != LEAF)
        whole = (self.roots, self.feature, self.left, self.right)
        reached = np.concatenate([self.roots, self.left[splits], self.right[splits]])
        if not (
            all(column.dtype.kind == "i" for column in whole)
            and all(column.shape == (size,) for column in (*whole[1:], self.value))
            and np.array_equal(np.sort(reached), np.arange(size))
            and LEAF <= self.feature.min() <= self.feature.max() < features
            and np.isfinite(self.value).all()
        ):
            raise ValueError("the arrays are not trees")


def boost(table: NDArray[np.float32], gold: NDArray[np.bool_], *, seed: int) -> Trees:
    """Learn to tell gold rows from the others."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    return as_arrays(HistGradientBoostingClassifier(**BOOSTING, random_state=seed).fit(table, gold))


def as_arrays(booster: object) -> Trees:
    """The trees of a fitted booster; the first is one leaf that holds the prior."""
    # scikit-learn has no public view of these trees; a test compares our scores with its own.
    fitted = vars(booster)
    trees = [stage[0].nodes for stage in fitted["_predictors"]]
    sizes = [len(tree) for tree in trees]
    roots = 1 + np.cumsum([0, *sizes[:-1]], dtype=np.int64)
    nodes, shift = np.concatenate(trees), np.repeat(roots, sizes)
    leaf = nodes["is_leaf"].astype(bool)
    value = np.where(leaf, nodes["value"], nodes["num_threshold"])
    return Trees(
        np.append(0, roots),
        np.append(LEAF, np.where(leaf, LEAF, nodes["feature_idx"].astype(np.int64))),
        np.append(fitted["_baseline_prediction"].item(), value),
        np.append(0, nodes["left"] + shift),
        np.append(0, nodes["right"] + shift),
    )
