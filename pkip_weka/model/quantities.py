"""What an item's numbers say about its kind, whatever their values: shapes, sizes and units."""

import math
import re
from itertools import combinations, pairwise

from pkip_weka.model.passages import Passage
from pkip_weka.phrasing import counted

_DIGIT = re.compile(r"\d")
_MOST_NUMBERS = 6
_LONGEST_NUMBER = 18
_QUESTION_WORDS = 8


def number_facts(passage: Passage) -> list[str]:
    """How many numbers there are, how they are written, and how their sizes relate."""
    written = [number[:_LONGEST_NUMBER] for number in passage.numbers[:_MOST_NUMBERS]]
    shapes = [_DIGIT.sub("9", number) for number in written]
    facts = [counted(len(written), "number"), *(f"a number like {shape}" for shape in shapes)]
    if len(written) < 2:
        return facts
    values = [_value(number) for number in written]
    order = " ".join("<" if a < b else ">" if a > b else "=" for a, b in pairwise(values[:4]))
    facts += [f"sizes go {order}", f"numbers like {', '.join(shapes[:3])}"]
    divides = False
    for first, second in combinations(values, 2):
        low, high = sorted((first, second))
        if not 1 < low < high:
            continue
        relation = "a multiple" if high % low == 0 else "no multiple"
        larger = "earlier" if first > second else "later"
        facts.append(f"{relation}, the {larger} larger, among {min(len(values), 3)} numbers")
        facts.append(f"{relation}, ratio from {_power_of_two(high / low)}")
        if high % low == 0:
            divides = True
            facts.append(f"a divisor from {_power_of_two(low)}")
    return [*facts, "one number divides another" if divides else "no number divides another"]


def unit_facts(passage: Passage) -> list[str]:
    """Which numbers share the word after or before them, and which of those the ending repeats.

    Adding takes numbers of one unit and multiplying takes different ones, in any language.
    """
    words, places = passage.words, passage.number_places[:4]
    if len(places) < 2:
        return []
    ending = set(words[max(places[-1] + 2, len(words) - _QUESTION_WORDS) :])
    after = [words[place + 1] if place + 1 < len(words) else "" for place in places]
    before = [words[place - 1] if place else "" for place in places]

    def scheme(neighbours: list[str]) -> str:
        return "".join("ABCD"[neighbours.index(word)] for word in neighbours)

    def repeated(neighbours: list[str]) -> str:
        return "/".join("yes" if word in ending else "no" for word in neighbours)

    return [
        f"units {scheme(after)}",
        f"words before numbers {scheme(before)}",
        f"units {scheme(after)} after words {scheme(before)}",
        f"units {scheme(after)}, asked for {repeated(after)}",
        f"words before numbers asked for {repeated(before)}",
    ]


def _value(number: str) -> float:
    *whole, last = number.split()
    top, _, bottom = last.partition("/")
    return sum(map(float, whole)) + float(top) / (float(bottom or 1) or 1)


def _power_of_two(value: float) -> int:
    return 1 << min(int(math.log2(value)), 4)
