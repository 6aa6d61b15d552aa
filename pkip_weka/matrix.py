"""Items as rows of numbers."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]
Floats = NDArray[np.float64]
Sparse = Any
"""A SciPy CSR array; SciPy ships no type information."""

UNLABELLED = -1


def pattern_text(keywords: Iterable[str]) -> str:
    """A pattern as the paper writes it, where ``*`` is any other words or none."""
    return "*/" + "/*/".join(keywords) + "/*"


@dataclass(frozen=True)
class Columns:
    """A column for each keyword, then one for each pattern (a sequence of keyword numbers)."""

    keywords: tuple[str, ...]
    patterns: tuple[tuple[int, ...], ...] = ()

    def __len__(self) -> int:
        return len(self.keywords) + len(self.patterns)

    def pattern_texts(self) -> list[str]:
        """Each pattern, written out."""
        return [pattern_text(self.keywords[i] for i in pattern) for pattern in self.patterns]


@dataclass(frozen=True, eq=False)
class FeatureMatrix:
    """One row for each pair of an item and one of its categories.

    ``items`` gives each row's place in the bank, and ``labels`` its place in ``categories``, or
    ``UNLABELLED``.
    """

    values: Sparse
    columns: Columns
    items: Indices
    labels: Indices
    categories: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def matched(self) -> NDArray[np.bool_]:
        """Which rows hold a keyword."""
        return np.asarray(np.diff(self.values.indptr), dtype=bool)

    def take(self, rows: Indices) -> "FeatureMatrix":
        """These rows, in this order."""
        return replace(
            self, values=self.values[rows], items=self.items[rows], labels=self.labels[rows]
        )
