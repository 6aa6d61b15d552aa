"""Score every feature and ranker against a gold list (the paper's Section 5)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pkip_weka.matrix import Floats
from pkip_weka.terms.analysis import Analysis, ranking
from pkip_weka.terms.baselines import BASELINES
from pkip_weka.terms.corpus import Corpus
from pkip_weka.terms.learning import Learned
from pkip_weka.terms.names import FEATURES
from pkip_weka.terms.results import TermEvaluation, TermScore


def measure(hits: NDArray[np.bool_], gold: int, cutoffs: Sequence[int]) -> tuple[TermScore, ...]:
    """Equation 10, with recall and F1, at each cutoff of a ranked list marked right or wrong."""
    scores = []
    for top in cutoffs:
        extracted, correct = len(hits[:top]), int(hits[:top].sum())
        f1 = 2 * correct / (extracted + gold)
        scores.append(TermScore(top, extracted, correct, correct / extracted, correct / gold, f1))
    return tuple(scores)


def compare(
    corpus: Corpus, analysis: Analysis, learned: Learned, cutoffs: Sequence[int]
) -> TermEvaluation:
    """Tables 1 and 2."""
    narrow, gold = analysis.narrow, len(corpus.gold)
    marks = corpus.marks(narrow.candidates)

    def scored(scores: Floats) -> tuple[TermScore, ...]:
        return measure(marks[ranking(narrow.candidates, scores)], gold, cutoffs)

    rankers = {name: scored(score(narrow)) for name, score in BASELINES.items()}
    rankers["swarm"] = scored(learned.swarm.score(narrow.scaled))
    if learned.trees is not None:
        wide = analysis.wide.candidates
        hits = corpus.marks(wide)[ranking(wide, learned.probability(analysis))]
        rankers["extended"] = measure(hits, gold, cutoffs)
    return TermEvaluation(
        corpus=corpus.name,
        documents=len(corpus.documents.texts),
        gold=gold,
        candidates=len(marks),
        gold_candidates=int(marks.sum()),
        features=dict(zip(FEATURES, map(scored, narrow.scaled.T), strict=True)),
        rankers=rankers,
        weights=dict(zip(FEATURES, learned.swarm.weights, strict=True)),
        convergence=learned.swarm.convergence,
        trained_on=tuple(source.name for source in learned.sources),
    )
