"""Cut prepared text into Thai words, other words, numbers and signs."""

import re
import unicodedata
from collections.abc import Callable, Iterator

from pkip_weka.text.normalise import THAI_LETTER
from pkip_weka.text.numbers import NUMBER

# `\w` leaves out combining marks, which Lao, Khmer, Burmese and Indic words are full of.
_OTHER_LETTER = (
    r"(?:[^\W\d_ก-๛]|[\u0300-\u036f\u0900-\u0dff\u0e80-\u0eff\u1000-\u109f\u1780-\u17d3])"
)
_PIECE = re.compile(
    rf"ฯลฯ|(?P<thai>{THAI_LETTER}+)"
    rf"|(?P<number>{NUMBER})"
    r"|(?P<initials>(?:[a-z]\.){2,})"
    rf"|(?P<word>{_OTHER_LETTER}+(?:'{_OTHER_LETTER}+)*)"
    # A hyphen joins words, and a colon is punctuation unless it is a ratio's or a time's.
    r"|(?<=[a-zก-๎]{2})-(?=[a-zก-๎\d])|-{2,}"
    r"|(?P<sign>[%/*-]|(?<=\d) ?:(?= ?\d))"
    r"|(?P<other>[^\w\s])"
)


def pieces(text: str, segment: Callable[[str], list[str]]) -> Iterator[str]:
    """The text's pieces in order, with no punctuation; only a number begins with a digit or dot."""
    for found in _PIECE.finditer(text):
        piece = found[0]
        match found.lastgroup:
            case "thai":
                yield from segment(piece)
            case "number" | "word" | "sign":
                yield piece.strip()
            case "initials":
                yield piece.replace(".", "")
            case "other" if unicodedata.category(piece)[0] == "S" and piece not in "`|~\ufffd":
                yield piece


def is_number(piece: str) -> bool:
    """Whether one of :func:`pieces` is a number."""
    return piece[0].isdecimal() or piece[0] == "."
