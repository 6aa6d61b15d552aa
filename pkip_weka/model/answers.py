"""What a model says about new items, and why."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from pkip_weka.items import ItemBank
from pkip_weka.model.blocks import FORM, PATTERN, WORD
from pkip_weka.model.extended_scorer import KEYWORD

# Patterns far outnumber keywords, and each pushes less, so each kind has places of its own.
_SHOWN = {KEYWORD: 4, WORD: 2, PATTERN: 3, FORM: 2}
_LEAST_WEIGHT = 0.001


@dataclass(frozen=True, slots=True)
class Reason:
    """Something in an item, and how much it added to a category's score.

    ``kind`` is "keyword", "word" (a function word), "pattern" or "form" (numbers and layout).
    """

    kind: str
    text: str
    weight: float


@dataclass(frozen=True, slots=True)
class Answer:
    """One item's categories, best first and never empty.

    ``confidence`` is the calibrated chance that they are right. ``matched`` is false for an item
    with no keyword from training, whose category is only a guess.
    """

    id: str
    categories: tuple[str, ...]
    confidence: float
    review: bool
    matched: bool
    explanation: Mapping[str, tuple[Reason, ...]] | None = None

    def to_dict(self) -> dict[str, Any]:
        """The answer as ``--json`` prints it."""
        found = {
            "id": self.id,
            "categories": list(self.categories),
            "confidence": self.confidence,
            "review": self.review,
            "matched": self.matched,
        }
        if self.explanation is not None:
            found["explanation"] = {
                name: [asdict(reason) for reason in own] for name, own in self.explanation.items()
            }
        return found


@dataclass(frozen=True)
class Answers:
    """An answer for each item in order, the bank with them filled in, and its file if written."""

    items: tuple[Answer, ...] = field(repr=False)
    bank: ItemBank = field(repr=False)
    file: Path | None = None

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Answer]:
        return iter(self.items)

    def to_dict(self) -> dict[str, Any]:
        """The answers as ``--json`` prints them."""
        file = None if self.file is None else str(self.file)
        return {"items": [answer.to_dict() for answer in self], "file": file}


def strongest(evidence: Iterable[tuple[str, str, float]]) -> tuple[Reason, ...]:
    """The few of each kind that pushed hardest towards a category, heaviest first."""
    places, reasons = dict(_SHOWN), []
    for kind, text, push in sorted(evidence, key=lambda each: -each[2]):
        if push >= _LEAST_WEIGHT and places.get(kind):
            places[kind] -= 1
            reasons.append(Reason(kind, text, round(push, 3)))
    return tuple(reasons)
