"""A linear model for each pair of classes, and their vote."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from pkip_weka.matrix import Floats, Indices, Sparse

# A decision this near 0 is an exact tie that only the solver's tolerance has moved.
TIE = 5e-4

_CELLS_AT_ONCE = 2**22


@dataclass(frozen=True, eq=False)
class PairwiseModel:
    """``weights`` has a row for each row of ``pairs``, and applies to unscaled features.

    A bias that is moved by no more than its ``leeway`` solves the problem just as well.
    """

    pairs: Indices
    weights: Sparse
    biases: Floats
    classes: int
    leeway: Floats | float = 0.0

    @classmethod
    def always(cls, label: int | np.integer[Any], width: int, classes: int) -> Self:
        """The model that has only one answer."""
        return cls(np.full((1, 2), label), csr_array((1, width)), np.zeros(1), classes)

    def decisions(self, values: Sparse) -> Floats:
        """A column for each pair; above 0 favours the pair's second class."""
        decisions: Floats = (values @ self.weights.T).toarray() + self.biases
        return decisions

    def votes(self, values: Sparse) -> Indices:
        """How many pairs each class wins, for each row. As in Weka, 0 goes to the first."""
        step = max(1, _CELLS_AT_ONCE // max(len(self.pairs), 1))
        votes = np.zeros((values.shape[0], self.classes), dtype=np.int64)
        for start in range(0, len(votes), step):
            second = self.decisions(values[start : start + step]) > TIE
            cells = np.where(second, self.pairs[:, 1], self.pairs[:, 0])
            cells += np.arange(len(cells))[:, None] * self.classes
            counted = np.bincount(cells.ravel(), minlength=len(cells) * self.classes)
            votes[start : start + step] = counted.reshape(-1, self.classes)
        return votes

    def predict(self, values: Sparse) -> Indices:
        """The class with most votes; the first declared one, if several have as many."""
        chosen: Indices = self.votes(values).argmax(axis=1)
        return chosen

    def could_choose(self, row: Sparse, label: int, doubt: float) -> bool:
        """Whether ``label`` wins one row, if each bias may be off by its leeway and ``doubt``."""
        [decisions] = self.decisions(row)
        sure = np.abs(decisions) > doubt + self.leeway
        winners = np.where(decisions > 0, self.pairs[:, 1], self.pairs[:, 0])
        votes = np.bincount(winners[sure], minlength=self.classes)
        votes[label] += np.count_nonzero(self.pairs[~sure] == label)
        return bool(votes.argmax() == label)
