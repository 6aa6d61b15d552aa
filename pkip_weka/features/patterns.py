"""Keyword-order patterns: Nuntiyagul et al., Section 4.4."""

from itertools import pairwise

import numpy as np

from pkip_weka.matrix import Indices

Pattern = tuple[int, ...]


def patterns_of(rows: Indices, keywords: Indices, row_count: int) -> list[Pattern]:
    """Each row's keywords in order, a run of one keyword counted once; empty if it has none.

    ``rows`` and ``keywords`` list every occurrence of a keyword, row by row, in reading order.
    """
    starts_run = np.ones(len(rows), dtype=bool)
    starts_run[1:] = (rows[1:] != rows[:-1]) | (keywords[1:] != keywords[:-1])
    sequence = tuple(keywords[starts_run].tolist())
    bounds = np.searchsorted(rows[starts_run], np.arange(row_count + 1)).tolist()
    return [sequence[start:end] for start, end in pairwise(bounds)]
