"""Segmented items as arrays of term numbers, so that a bank is segmented only once."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array

from pkip_weka.matrix import Indices


class Corpus:
    """Every item's tokens. Terms are numbered in code-point order."""

    def __init__(self, token_lists: Iterable[Sequence[str]]) -> None:
        lists = list(token_lists)
        self.terms = sorted({token for tokens in lists for token in tokens})
        self.number_of = {term: number for number, term in enumerate(self.terms)}
        self._tokens = np.array(
            [self.number_of[token] for tokens in lists for token in tokens], dtype=np.int64
        )
        self._starts = np.cumsum([0, *map(len, lists)])
        self.counts = csr_array(
            (np.ones(len(self._tokens)), self._tokens.copy(), self._starts.copy()),
            shape=(len(lists), len(self.terms)),
        )
        self.counts.sum_duplicates()

    def __len__(self) -> int:
        return len(self._starts) - 1

    def tokens_of(self, items: Indices) -> tuple[Indices, Indices]:
        """For each token of these items in turn: its item's place in ``items``, and its term."""
        lengths = np.diff(self._starts)[items]
        rows = np.repeat(np.arange(len(items)), lengths)
        shifts = self._starts[items] - (np.cumsum(lengths) - lengths)
        return rows, self._tokens[np.arange(len(rows)) + shifts[rows]]
