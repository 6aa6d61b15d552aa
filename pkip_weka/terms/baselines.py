"""The four methods that the paper compares its swarm with (Table 2)."""

from collections.abc import Callable

import numpy as np

from pkip_weka.matrix import Floats
from pkip_weka.terms.features import Features


def tfidf(features: Features) -> Floats:
    """Frequency times the log of the inverse share of documents (Salton and Buckley 1988)."""
    documents = len(features.candidates.stream.names)
    score: Floats = np.log(documents / features.document_frequency) * features.candidates.frequency
    return score


def weirdness(features: Features) -> Floats:
    """The share in the domain over the share in the contrast (Ahmad et al. 1999)."""
    return np.exp(features.relevance)


def glossex(features: Features) -> Floats:
    """GlossaryExtraction: the words' mean domain specificity, and cohesion (Park et al. 2002)."""
    specificity = np.nanmean(features.candidates.over_words(features.word_relevance), axis=1)
    share = np.where(features.candidates.length == 1, 0.9, 0.2)
    score: Floats = share * specificity + (1 - share) * features.cohesion
    return score


def termextractor(features: Features) -> Floats:
    """TermExtractor: pertinence, consensus and cohesion in thirds (Sclano and Velardi 2007)."""
    score: Floats = features.scaled[:, :3].mean(axis=1)
    return score


BASELINES: dict[str, Callable[[Features], Floats]] = {
    "tfidf": tfidf,
    "weirdness": weirdness,
    "glossex": glossex,
    "termextractor": termextractor,
}
