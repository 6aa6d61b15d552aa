"""The extended method's kinds of feature. Every feature has a readable name.

Saved models hold these names, so a change to what a block yields needs a new format version.
"""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from pkip_weka.model.passages import Passage
from pkip_weka.model.quantities import number_facts, unit_facts
from pkip_weka.model.streams import BREAK, Shape

WORD, LETTERS, PATTERN, FORM = "word", "letters", "pattern", "form"
START, END, GAP = "^", "$", " … "

_SHAPES = [
    (re.compile(pattern), shape)
    for pattern, shape in [
        ("[A-Z]{2,}", "AA"),
        ("(?<!A)[A-Z](?!A)", "A"),
        ("[a-z]+", "a"),
        (r"\d\d+", "99"),
        (r"\d", "9"),
        ("[ก-๎]+", "ก"),
    ]
]


class Block(NamedTuple):
    """A feature is the ``symbols`` at the places of one of the ``shapes``, with ``joiner`` between.

    ``kind`` says how an explanation shows it.
    """

    name: str
    kind: str
    symbols: Callable[[Passage], Sequence[str]]
    shapes: Sequence[Shape] = ((0,),)
    joiner: str = " "


def _runs(shortest: int, longest: int) -> list[Shape]:
    return [tuple(range(length)) for length in range(shortest, longest + 1)]


def _pairs(window: int) -> list[Shape]:
    return [(0, distance) for distance in range(1, window + 1)]


def _spaced_words(passage: Passage) -> str:
    return f" {f' {BREAK} '.join(passage.words)} " if passage.words else ""


def _opening(passage: Passage) -> list[str]:
    words, keywords = passage.words, passage.keywords
    found = [" ".join([START, *words[:length]]) for length in (1, 2, 3)]
    found += [f"keyword {place} is {word}" for place, word in enumerate(keywords[:2], 1)]
    found += [f"{word} early" for word in keywords[:2]]
    return found + [f"{START} {first}{GAP}{word}" for first in words[:1] for word in keywords[:1]]


def _frame(passage: Passage) -> list[str]:
    """The function words and numbers, with a blank for each stretch of other words."""
    content = set(passage.keywords) - {passage.words[place] for place in passage.number_places}
    blanked = ("_" if word in content else word for word in passage.words)
    return [START, *(word for word, _ in groupby(blanked)), END]


@lru_cache(maxsize=2**15)
def _shape(chunk: str) -> str:
    for pattern, shape in _SHAPES:
        chunk = pattern.sub(shape, chunk)
    return chunk[:20]


def _layout(passage: Passage) -> list[str]:
    length = f"length class {((1 + len(passage.words)) ** 2).bit_length()}"
    return [START, *map(_shape, passage.text.split()), END, BREAK, length]


BLOCKS = (
    Block("keyword", WORD, lambda p: p.keywords),
    Block("word", WORD, lambda p: p.words),
    Block("first words", WORD, lambda p: p.words[:5]),
    Block("last words", WORD, lambda p: p.words[-8:]),
    Block("word part", LETTERS, _spaced_words, _runs(2, 5), ""),
    Block("letters", LETTERS, lambda p: p.letters, _runs(2, 5), ""),
    Block("neighbours", PATTERN, lambda p: [START, *p.words, END], _runs(2, 2)),
    Block("near pair", PATTERN, lambda p: p.words, _pairs(6), GAP),
    Block("pair", PATTERN, lambda p: p.words, _pairs(20), GAP),
    Block("opening", PATTERN, _opening),
    Block("ending", PATTERN, lambda p: [*p.words[-8:], END], _runs(2, 2)),
    Block("frame", PATTERN, _frame, _runs(2, 4)),
    Block("layout", FORM, _layout, _runs(1, 3)),
    Block("numbers", FORM, number_facts),
    Block("units", FORM, unit_facts),
)
PAIR_BLOCKS = ("near pair", "pair")
