"""Documents made ready for every ranker, so that several rankers share one tagging."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pkip_weka.errors import InputError, note
from pkip_weka.matrix import Floats
from pkip_weka.progress import Progress, silent
from pkip_weka.terms import tags
from pkip_weka.terms.candidates import Candidates, find_candidates
from pkip_weka.terms.contrast import corpus_contrast, general_contrast
from pkip_weka.terms.documents import Documents, Texts, as_documents
from pkip_weka.terms.features import Features
from pkip_weka.terms.stream import Integers, Stream, read_stream

_LEAST_OVERLAP = 0.05


@dataclass(frozen=True)
class Analysis:
    """A tagged stream and its contrast corpus, or None for general language."""

    place: str
    stream: Stream
    contrast: Stream | None

    @cached_property
    def narrow(self) -> Features:
        """The paper's candidates."""
        return self._features(find_candidates(self.stream))

    @cached_property
    def wide(self) -> Features:
        """The extended ranker's candidates."""
        return self._features(find_candidates(self.stream, wide=True))

    def _features(self, candidates: Candidates) -> Features:
        if not len(candidates):
            raise InputError(f"{self.place}: holds no noun phrase; give English or Thai prose.")
        if self.contrast is None:
            return Features(candidates, general_contrast(candidates))
        return Features(candidates, corpus_contrast(candidates, self.contrast))


def read_contrast(source: Texts | None, progress: Progress = silent) -> Stream | None:
    """The words of a contrast corpus, if there is one."""
    if source is None:
        return None
    return read_stream(as_documents(source), tagged=False, progress=progress)


def analyse(documents: Documents, contrast: Stream | None, progress: Progress = silent) -> Analysis:
    """Tag the documents."""
    if len(documents.texts) == 1:
        documents = _paragraphs(documents)
    stream = read_stream(documents, progress=progress)
    if contrast is not None and _barely_overlap(stream, contrast):
        note(
            f"{documents.place}: shares hardly a word with the contrast; are they in one language?"
        )
    return Analysis(documents.place, stream, contrast)


def ranking(candidates: Candidates, scores: Floats) -> Integers:
    """Candidates from best to worst; ties go to the more frequent, then by spelling."""
    by_form = np.array(sorted(range(len(candidates)), key=candidates.forms.__getitem__))
    ranked: Integers = by_form[np.lexsort((-candidates.frequency[by_form], -scores[by_form]))]
    return ranked


def _barely_overlap(stream: Stream, contrast: Stream) -> bool:
    known = set(contrast.stems)
    content = stream.spelling[stream.has_tag(tags.ENGLISH + tags.THAI)]
    shared = np.array([stem in known for stem in stream.stems])[content]
    return bool(shared.sum() < _LEAST_OVERLAP * len(shared))


def _paragraphs(single: Documents) -> Documents:
    """Consensus and TFIDF compare documents, so one document is cut into several."""
    text = "\n".join(single.texts[0].strip().splitlines())
    parts = re.split(r"\n\s*\n", text)
    parts = parts if len(parts) > 1 else text.split("\n")
    if len(parts) == 1:
        note(
            f"{single.place}: a single document of one paragraph, so consensus and TFIDF are 0 "
            "for every term; add documents for a better ranking."
        )
        return single
    note(
        f"{single.place}: a single document, so its {len(parts)} paragraphs count as documents "
        "for consensus, first occurrence and TFIDF."
    )
    names = tuple(f"{single.names[0]}, paragraph {n}" for n in range(1, len(parts) + 1))
    return Documents(single.place, names, tuple(parts), single.files)
