"""Documents as one stream of words, each with its tag and its place."""

import re
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from pkip_weka.progress import Progress, silent
from pkip_weka.terms import english, tags, thai
from pkip_weka.terms.documents import Documents
from pkip_weka.text.english import stem
from pkip_weka.text.normalise import has_thai, normalise
from pkip_weka.text.notation import plain_notation

Integers = NDArray[np.int64]

_LATIN_RUN = re.compile("[A-Za-z]+")
_LATIN_PER_THAI_LETTER = 4
# A line that runs on in lower case was wrapped by an editor or a PDF; a heading does not.
_WRAP = re.compile(r"(?<=[^\n]{40}[a-z,])\n(?=[a-z]{2})")


@dataclass(frozen=True)
class Stream:
    """Parallel arrays with an entry for each token; an empty token ends each line."""

    text: str
    spellings: list[str]
    spelling: Integers
    tags: str
    start: Integers
    document: Integers
    names: tuple[str, ...]

    @cached_property
    def lowered(self) -> list[str]:
        """Each spelling in lower case."""
        return [word.lower() for word in self.spellings]

    @cached_property
    def stems(self) -> list[str]:
        """Each spelling's stem; Thai does not inflect."""
        return [stem(word) for word in self.lowered]

    @cached_property
    def variant_numbers(self) -> Integers:
        """A number for each token, shared by those that differ only in letter case."""
        return numbered(self.lowered)[self.spelling]

    @cached_property
    def stem_numbers(self) -> Integers:
        """A number for each token, shared by those with one stem."""
        return numbered(self.stems)[self.spelling]

    @cached_property
    def tag_codes(self) -> NDArray[np.uint8]:
        """Each token's tag, as its place in ``tags.ALL``."""
        table = bytes.maketrans(tags.ALL.encode(), bytes(range(len(tags.ALL))))
        return np.frombuffer(self.tags.encode().translate(table), np.uint8)

    @cached_property
    def is_word(self) -> NDArray[np.bool_]:
        """Which tokens are words or numbers, and not punctuation."""
        return np.array([any(map(str.isalnum, word)) for word in self.spellings])[self.spelling]

    @cached_property
    def end(self) -> Integers:
        """Where each token ends in ``text``."""
        sizes: Integers = np.array([len(word) for word in self.spellings])[self.spelling]
        return self.start + sizes

    def has_tag(self, letters: str) -> NDArray[np.bool_]:
        """Which tokens have one of these tags."""
        return np.array([tag in letters for tag in tags.ALL])[self.tag_codes]


def numbered(labels: Sequence[str]) -> Integers:
    """A number for each label, equal for equal labels."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.int64)


def read_stream(
    documents: Documents, *, tagged: bool = True, progress: Progress = silent
) -> Stream:
    """Split documents into tokens and, unless they are only to be counted, tag them."""
    texts = [_WRAP.sub(" ", "\n".join(map(_plain, text.splitlines()))) for text in documents.texts]
    any_thai, among_thai = any(map(has_thai, texts)), _mostly_thai(" ".join(texts))
    tag_of = cache(english.word_tag)
    numbers: dict[str, int] = {}
    spelling, start, document = array("q"), array("q"), array("q")
    lines, found, offset = [], [], 0
    numbered_lines = [
        (index, line) for index, text in enumerate(texts) for line in text.split("\n")
    ]
    for done, (index, line) in enumerate(numbered_lines):
        progress("Tagging lines" if tagged else "Counting lines", done, len(numbered_lines))
        in_thai = any_thai and _is_thai(line, among_thai)
        places = thai.words(line) if in_thai else _english_words(line)
        words = [word for _, word in places]
        if tagged:
            found.append(thai.tag_words(words) if in_thai else english.tag_words(words, tag_of))
            found.append(tags.BREAK)
        spelling.extend([numbers.setdefault(word, len(numbers)) for word in (*words, "")])
        start.extend([offset + at for at, _ in (*places, (len(line), ""))])
        document.extend([index] * (len(words) + 1))
        lines.append(line)
        offset += len(line) + 1
    return Stream(
        "\n".join(lines),
        list(numbers),
        np.asarray(spelling),
        "".join(found),
        np.asarray(start),
        np.asarray(document),
        documents.names,
    )


def _plain(line: str) -> str:
    """The line in one spelling, and without LaTeX, whose commands would pass for rare nouns."""
    line = normalise(line)
    return plain_notation(line) if "\\" in line else line


def _english_words(line: str) -> list[tuple[int, str]]:
    return [(match.start(), match[0]) for match in english.TOKEN.finditer(line)]


def _is_thai(line: str, among_thai: bool) -> bool:
    """Among Thai texts, only English prose is English: a formula or a code is not."""
    return _mostly_thai(line) or (among_thai and not english.is_prose(line))


def _mostly_thai(text: str) -> bool:
    if not has_thai(text):
        return False
    thai_letters, latin = (sum(map(len, run.findall(text))) for run in (thai.LETTERS, _LATIN_RUN))
    return latin <= _LATIN_PER_THAI_LETTER * thai_letters
