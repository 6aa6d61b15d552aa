"""Numbers for word sequences, so that counting them is array work."""

from collections.abc import Iterator

import numpy as np

from pkip_weka.terms.stream import Integers

MAX_WORDS = 5


def ngram_numbers(tokens: Integers) -> Iterator[Integers]:
    """For one to five words, the number of the sequence that starts at each token.

    Sequences that run over the end are padded, so every array is as long as ``tokens``.
    """
    padding = int(tokens.max()) + 1
    padded = np.concatenate([tokens, np.full(MAX_WORDS, padding)])
    numbers = tokens
    yield numbers
    for shift in range(1, MAX_WORDS):
        pairs = numbers * (padding + 1) + padded[shift : shift + len(tokens)]
        numbers = np.unique(pairs, return_inverse=True)[1]
        yield numbers


def commonest(groups: Integers, values: Integers) -> Integers:
    """For groups 0, 1, ..., the first index of the group's commonest value."""
    pairs = groups * (int(values.max()) + 1) + values
    _, first, counts = np.unique(pairs, return_index=True, return_counts=True)
    ranked = first[np.lexsort((first, -counts, groups[first]))]
    winners: Integers = ranked[np.unique(groups[ranked], return_index=True)[1]]
    return winners
