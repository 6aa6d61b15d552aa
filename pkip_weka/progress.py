"""How long jobs tell their caller where they are, without printing."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

Progress = Callable[[str, int, int], None]
"""Called with the name of a stage, the steps done and the steps in all."""

_Step = TypeVar("_Step")
_STEPS_A_REPORT = 200


def silent(stage: str, done: int, total: int) -> None:
    """Report nothing."""


def tracked(steps: Sequence[_Step], stage: str, progress: Progress) -> Iterator[_Step]:
    """Hand out many quick steps, reporting now and then."""
    for done, step in enumerate(steps):
        if done % _STEPS_A_REPORT == 0:
            progress(stage, done, len(steps))
        yield step


def with_progress(
    results: Iterable[_Step], stage: str, total: int, progress: Progress
) -> Iterator[_Step]:
    """Report each slow result as it arrives."""
    progress(stage, 0, total)
    for done, result in enumerate(results, 1):
        progress(stage, done, total)
        yield result
