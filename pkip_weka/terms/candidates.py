"""Term candidates: the phrases of a stream that a grammar allows, nested ones too."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pkip_weka.matrix import Floats
from pkip_weka.terms import tags
from pkip_weka.terms.ngrams import MAX_WORDS, commonest, ngram_numbers
from pkip_weka.terms.stream import Integers, Stream

_EXAMPLE_MARGIN = 60
_EXAMPLE_TOKENS = 6


@dataclass(frozen=True)
class Candidates:
    """Candidates and their occurrences.

    ``length`` and ``shown`` (the first token of an occurrence in the commonest form) have an
    entry for each candidate; ``owner`` and ``position`` have one for each occurrence.
    """

    stream: Stream
    length: Integers
    shown: Integers
    owner: Integers
    position: Integers

    def __len__(self) -> int:
        return len(self.length)

    @cached_property
    def frequency(self) -> Integers:
        """How often each candidate occurs."""
        return np.bincount(self.owner)

    @cached_property
    def forms(self) -> list[str]:
        """Each candidate's commonest form."""
        stream = self.stream
        starts, ends = stream.start[self.shown], stream.end[self.shown + self.length - 1]
        return [stream.text[a:b] for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]

    def mean(self, values: NDArray[np.generic]) -> Floats:
        """The mean, for each candidate, of a value that each occurrence has."""
        return np.bincount(self.owner, values.astype(float)) / self.frequency

    def over_words(self, values: NDArray[np.generic]) -> Floats:
        """A row for each candidate with its tokens' values, padded with NaN."""
        steps = np.arange(MAX_WORDS)
        table = values.take(self.shown[:, None] + steps, mode="clip").astype(float)
        return np.where(steps < self.length[:, None], table, np.nan)

    def example(self, index: int) -> tuple[str, str]:
        """A candidate among its neighbouring words, and the name of that document."""
        stream, first = self.stream, int(self.shown[index])
        last = first + int(self.length[index]) - 1
        left, right = first, last
        while left > max(0, first - _EXAMPLE_TOKENS) and stream.tags[left - 1] != tags.BREAK:
            left -= 1
        while right < last + _EXAMPLE_TOKENS and stream.tags[right + 1] != tags.BREAK:
            right += 1
        start = max(stream.start[left], stream.start[first] - _EXAMPLE_MARGIN)
        end = min(stream.end[right], stream.end[last] + _EXAMPLE_MARGIN)
        return stream.text[start:end], stream.names[stream.document[first]]


def find_candidates(stream: Stream, *, wide: bool = False) -> Candidates:
    """Noun phrases merged by stem or, if ``wide``, many more phrases with variants kept apart."""
    grammar = re.compile(tags.WIDE_PHRASE if wide else tags.NOUN_PHRASE)
    sequences = zip(
        ngram_numbers(stream.tag_codes.astype(np.int64)),
        ngram_numbers(stream.variant_numbers if wide else stream.stem_numbers),
        ngram_numbers(stream.variant_numbers),
        ngram_numbers(stream.spelling),
        strict=True,
    )
    empty = np.empty(0, np.int64)
    parts, count = [(empty, empty, empty, empty)], 0
    for length, (pattern, key, variant, spelling) in enumerate(sequences, 1):
        _, samples, pattern = np.unique(pattern, return_index=True, return_inverse=True)
        allowed = np.array(
            [bool(grammar.fullmatch(stream.tags, at, at + length)) for at in samples]
        )
        position = np.flatnonzero(allowed[pattern] & _unbroken(stream, length))
        if not len(position):
            continue
        owner = np.unique(key[position], return_inverse=True)[1]
        # The variant first and then its capitals, or headings would split a variant's votes.
        variant = variant[position]
        usual = variant == variant[commonest(owner, variant)][owner]
        shown = position[usual][commonest(owner[usual], spelling[position[usual]])]
        parts.append((np.full(len(shown), length), shown, owner + count, position))
        count += len(shown)
    return Candidates(stream, *(np.concatenate(column) for column in zip(*parts, strict=True)))


def _unbroken(stream: Stream, length: int) -> NDArray[np.bool_]:
    """Where ``length`` tokens span no space between Thai words, which ends a phrase."""
    spaced = np.append(stream.start[1:] > stream.end[:-1], True)
    gaps = spaced & stream.has_tag(tags.THAI)
    before = np.concatenate([[0], np.cumsum(gaps)])
    unbroken: NDArray[np.bool_] = (
        before.take(np.arange(len(gaps)) + length - 1, mode="clip") == before[:-1]
    )
    return unbroken
