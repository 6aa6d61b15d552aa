"""Items with several categories as rows with one."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from pkip_weka.matrix import UNLABELLED, Indices


@dataclass(frozen=True, eq=False)
class Rows:
    """Each row's item and the number of its category."""

    items: Indices
    labels: Indices

    @classmethod
    def of(cls, labels: Sequence[Sequence[Hashable]], categories: Sequence[Hashable]) -> "Rows":
        """A row for each item and category of its own; an unlabelled one for an item with none."""
        number_of = {name: number for number, name in enumerate(categories)}
        pairs = [
            (item, label)
            for item, names in enumerate(labels)
            for label in sorted({number_of.get(name, UNLABELLED) for name in names}) or [UNLABELLED]
        ]
        items, numbers = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
        return cls(items, numbers)

    def of_items(self, items: Indices) -> "Rows":
        """The rows of these items, in their order."""
        place = np.full(self.items.max() + 1, -1)
        place[items] = np.arange(len(items))
        rows = np.flatnonzero(place[self.items] >= 0)
        rows = rows[np.argsort(place[self.items[rows]], kind="stable")]
        return Rows(self.items[rows], self.labels[rows])
