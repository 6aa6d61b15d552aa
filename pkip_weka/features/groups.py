"""Items that belong together: duplicates, and those that share a value such as a column's."""

from collections.abc import Hashable, Iterable

import numpy as np

from pkip_weka.matrix import Indices
from pkip_weka.text.normalise import normalise


def duplicate_sets(texts: Iterable[str]) -> list[list[int]]:
    """The places of texts that differ at most in spacing, case or Thai typing order."""
    return equal_sets("".join(normalise(text).casefold().split()) for text in texts)


def equal_sets(values: Iterable[Hashable]) -> list[list[int]]:
    """The places of each value that occurs more than once; an empty string is no value."""
    places: dict[Hashable, list[int]] = {}
    for place, value in enumerate(values):
        if value != "":
            places.setdefault(value, []).append(place)
    return [same for same in places.values() if len(same) > 1]


def group_numbers(count: int, sets: Iterable[list[int]]) -> Indices:
    """A number for each of ``count`` items, equal for those that any chain of sets ties."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = np.array([(same[0], item) for same in sets for item in same], int).reshape(-1, 2)
    graph = coo_array((np.ones(len(links)), tuple(links.T)), shape=(count, count))
    numbers: Indices = connected_components(graph, directed=False)[1]
    return numbers
