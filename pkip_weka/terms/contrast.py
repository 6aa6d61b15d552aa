"""How common words and phrases are outside the domain."""

from dataclasses import dataclass

import numpy as np

from pkip_weka.matrix import Floats
from pkip_weka.terms import english, tags, thai
from pkip_weka.terms.candidates import Candidates
from pkip_weka.terms.ngrams import ngram_numbers
from pkip_weka.terms.stream import Stream, numbered
from pkip_weka.text.normalise import has_thai
from pkip_weka.text.thai_tags import national_corpus_shares

# Word lists give shares, not counts; add-one smoothing treats them as a corpus of this size.
GENERAL_WORDS = 1e6
# Each further word of a phrase is taken to be this much likelier than by chance.
COLLOCATION = 100.0


@dataclass(frozen=True)
class Contrast:
    """Add-one smoothed shares of the contrast: each candidate's, and each token's stem's."""

    phrase: Floats
    word: Floats


def general_shares(stream: Stream) -> Floats:
    """Each token's share of its language, by wordfreq or the Thai National Corpus."""
    # Only English lines hold English content words, so Thai texts never need the extra.
    any_english = stream.has_tag(tags.ENGLISH).any()
    shares = [
        _thai_share(word)
        if has_thai(word)
        else english.general_frequency(word)
        if any_english
        else 0.0
        for word in stream.lowered
    ]
    return np.array(shares)[stream.spelling]


def _thai_share(word: str) -> float:
    """The national corpus cuts many compounds in two, so those are estimated as phrases."""
    known = national_corpus_shares()
    pairs = ((known[first], known[second]) for first, second in thai.splits(word))
    estimates = [min(first * second * COLLOCATION, first, second) for first, second in pairs]
    return max([known.get(word, 0.0), *estimates])


def general_contrast(candidates: Candidates) -> Contrast:
    """The contrast of general language, whose lists hold words only."""
    shares = general_shares(candidates.stream)
    words = candidates.over_words(shares)
    by_chance = np.nanprod(words, axis=1) * COLLOCATION ** (candidates.length - 1)
    phrase = np.minimum(by_chance, np.nanmin(words, axis=1))
    return Contrast(phrase + 1 / GENERAL_WORDS, shares + 1 / GENERAL_WORDS)


def corpus_contrast(candidates: Candidates, other: Stream) -> Contrast:
    """The contrast of a corpus, in which phrases are counted by their stems."""
    stream = candidates.stream
    stems = numbered(stream.stems + other.stems)
    ours, theirs = stems[stream.spelling], stems[len(stream.stems) + other.spelling]
    size = int(other.is_word.sum()) + 1
    word = np.bincount(theirs, minlength=len(stems))[ours]
    # A run of words that the domain lacks matches nothing, so one of them stands for the run.
    known = np.isin(theirs, ours[stream.is_word | stream.has_tag(tags.POSSESSIVE)])
    theirs = np.where(known, theirs, len(stems))[known | np.roll(known, 1)]
    phrase = np.zeros(len(candidates))
    for length, numbers in enumerate(ngram_numbers(np.concatenate([ours, theirs])), 1):
        counts = np.bincount(numbers[len(ours) :], minlength=int(numbers.max()) + 1)
        chosen = candidates.length == length
        phrase[chosen] = counts[numbers[candidates.shown[chosen]]]
    return Contrast((phrase + 1) / size, (word + 1) / size)
