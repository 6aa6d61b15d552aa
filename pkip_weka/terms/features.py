"""The five features of Syafrullah and Salim, Section 4.2, and the counts behind them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pkip_weka.matrix import Floats
from pkip_weka.terms.candidates import Candidates
from pkip_weka.terms.contrast import Contrast
from pkip_weka.terms.names import FEATURES
from pkip_weka.terms.stream import Integers


def min_max(values: Floats) -> Floats:
    """Each column stretched over 0 to 1; a constant column is 0."""
    spread = np.ptp(values, axis=0)
    # Rounding noise in a constant column must not be stretched into a signal.
    scaled: Floats = (values - values.min(axis=0)) / np.where(spread > 1e-12, spread, np.inf)
    return scaled


@dataclass(frozen=True)
class Features:
    """Measures of each candidate, computed on first use."""

    candidates: Candidates
    contrast: Contrast

    @cached_property
    def scaled(self) -> Floats:
        """A row for each candidate with the five features, each from 0 to 1."""
        return min_max(np.column_stack([getattr(self, name) for name in FEATURES]))

    @cached_property
    def relevance(self) -> Floats:
        """Equations 3 and 4, as the log of the share here over the share in the contrast."""
        return np.log(self.candidates.frequency / self.words / self.contrast.phrase)

    @cached_property
    def consensus(self) -> Floats:
        """Equations 5 and 6: the entropy, in bits, of the spread over the documents."""
        owner, counts = self._by_document
        shares = counts / self.candidates.frequency[owner]
        return np.bincount(owner, shares * np.log2(1 / shares)).astype(float)

    @cached_property
    def cohesion(self) -> Floats:
        """Equation 7."""
        found = self.candidates
        of_words = np.nansum(found.over_words(self.word_frequency), axis=1)
        cohesion: Floats = found.length * np.log10(found.frequency) * found.frequency / of_words
        return cohesion

    @cached_property
    def first_occurrence(self) -> Floats:
        """One minus the smallest share of any document's words that come before the candidate."""
        found, stream = self.candidates, self.candidates.stream
        sizes = np.bincount(stream.document, stream.is_word)
        before: Integers = np.cumsum(stream.is_word) - stream.is_word
        home = stream.document[found.position]
        shares = (before[found.position] - (np.cumsum(sizes) - sizes)[home]) / sizes[home]
        earliest = np.ones(len(found))
        np.minimum.at(earliest, found.owner, shares)
        return 1 - earliest

    @cached_property
    def length(self) -> Floats:
        """Frequency times length in words."""
        return (self.candidates.frequency * self.candidates.length).astype(float)

    @cached_property
    def words(self) -> int:
        """The number of words in all the documents."""
        return int(self.candidates.stream.is_word.sum())

    @cached_property
    def word_frequency(self) -> Integers:
        """How often each token's stem occurs."""
        stems = self.candidates.stream.stem_numbers
        return np.bincount(stems)[stems]

    @cached_property
    def word_relevance(self) -> Floats:
        """Relevance for each token's stem."""
        return np.log(self.word_frequency / self.words / self.contrast.word)

    @cached_property
    def document_frequency(self) -> Integers:
        """In how many documents each candidate occurs."""
        return np.bincount(self._by_document[0])

    @cached_property
    def _by_document(self) -> tuple[Integers, Integers]:
        found, documents = self.candidates, len(self.candidates.stream.names)
        pairs = found.owner * documents + found.stream.document[found.position]
        distinct, counts = np.unique(pairs, return_counts=True)
        return distinct // documents, counts
