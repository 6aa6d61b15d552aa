"""The generator that the Java specification defines for ``java.util.Random``."""

import numpy as np

from pkip_weka.errors import InputError
from pkip_weka.matrix import Indices

_MULTIPLIER = 0x5DEECE66D
_INCREMENT = 11
_MASK = 2**48 - 1


class JavaRandom:
    """Draws what ``new java.util.Random(seed)`` draws."""

    def __init__(self, seed: int) -> None:
        if not -(2**31) <= seed < 2**31:
            raise InputError(f"--seed {seed} is beyond Weka's range; use one below 2147483648.")
        self._state = (int(seed) ^ _MULTIPLIER) & _MASK

    def below(self, bounds: Indices) -> Indices:
        """The results of ``nextInt(bound)`` for each bound in turn."""
        drawn = [np.empty(0, dtype=np.int64)]
        while len(bounds):
            states = self._next_states(len(bounds))
            bits = states >> 17
            power_of_two = bounds & (bounds - 1) == 0
            values = np.where(power_of_two, bounds * bits >> 31, bits % bounds)
            # Java discards a draw from the last, incomplete multiple of the bound.
            discarded = np.flatnonzero(~power_of_two & (bits - values + bounds > 2**31))
            kept = int(discarded[0]) if len(discarded) else len(bounds)
            self._state = int(states[min(kept, len(bounds) - 1)])
            drawn.append(values[:kept])
            bounds = bounds[kept:]
        return np.concatenate(drawn)

    def shuffled(self, rows: Indices) -> Indices:
        """A Fisher-Yates shuffle from the last place down."""
        order = rows.tolist()
        place = len(order)
        for other in self.below(np.arange(len(order), 1, -1)).tolist():
            place -= 1
            order[place], order[other] = order[other], order[place]
        return np.array(order, dtype=np.int64)

    def _next_states(self, count: int) -> Indices:
        # The recurrence in closed form; overflow at 2**64 is harmless modulo 2**48.
        powers = np.cumprod(np.full(count, _MULTIPLIER, dtype=np.uint64))
        sums = np.cumsum(powers) - powers + np.uint64(1)
        states = powers * np.uint64(self._state) + sums * np.uint64(_INCREMENT)
        return (states & np.uint64(_MASK)).astype(np.int64)
