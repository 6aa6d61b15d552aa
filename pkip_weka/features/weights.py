"""The tf_c·idf weights of Nuntiyagul et al., equations 6 and 7."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from pkip_weka.features.corpus import Corpus
from pkip_weka.features.labels import Rows
from pkip_weka.matrix import Floats, Indices

# Rounding lets weights that are equal on paper tie on every machine, and in the Java filter.
DECIMALS = 12


class Ranking(NamedTuple):
    """One category's terms, heaviest first, with ties in code-point order."""

    terms: Indices
    weights: Floats


def rank_terms(corpus: Corpus, rows: Rows, categories: int, max_df: float = 1.0) -> list[Ranking]:
    """Weigh the terms of each category, from these rows alone.

    A term in every item weighs nothing and is left out, as is one in more than ``max_df`` of them.
    """
    items = np.unique(rows.items)
    frequency = np.bincount(corpus.counts[items].indices, minlength=len(corpus.terms))
    usable = (frequency > 0) & (frequency / len(items) <= max_df)
    idf = np.log(len(items) / np.where(usable, frequency, len(items)))
    membership = csr_array(
        (np.ones(len(rows.items)), (rows.labels, rows.items)), shape=(categories, len(corpus))
    )
    counts = membership @ corpus.counts
    counts.sort_indices()
    rankings = []
    for start, end in zip(counts.indptr[:-1], counts.indptr[1:], strict=True):
        terms = counts.indices[start:end].astype(np.int64)
        weights = counts.data[start:end] * idf[terms]
        terms, weights = terms[weights > 0], weights[weights > 0]
        weights = np.round(weights / np.sqrt(np.sum(weights**2)), DECIMALS)
        order = np.argsort(-weights, kind="stable")
        rankings.append(Ranking(terms[order], weights[order]))
    return rankings
