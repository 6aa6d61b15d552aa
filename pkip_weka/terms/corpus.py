"""Documents with a gold list: what a ranker is trained and scored on."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pkip_weka.errors import InputError
from pkip_weka.terms.candidates import Candidates
from pkip_weka.terms.documents import Documents, Texts, as_documents, plain_text
from pkip_weka.terms.names import GOLD_FILE
from pkip_weka.text.normalise import normalise


@dataclass(frozen=True)
class Corpus:
    """Documents and their terms in lower case; ``gold_file`` is None for a list in memory."""

    name: str
    documents: Documents
    gold: frozenset[str]
    gold_file: Path | None = None

    @property
    def files(self) -> tuple[Path | None, ...]:
        """The files that were read."""
        return (*self.documents.files, self.gold_file)

    def marks(self, candidates: Candidates) -> NDArray[np.bool_]:
        """Which candidates are gold: those whose shown form, lower-cased, is in the list."""
        marks = np.array([form.lower() in self.gold for form in candidates.forms])
        if not marks.any():
            raise InputError(
                f"{self.gold_file or self.name}: none of its terms is a phrase of "
                f"{self.documents.place}; list one term a line, spelled as in the texts."
            )
        return marks

    def split(self, test_share: float, seed: int) -> tuple["Corpus", "Corpus"]:
        """Training and test documents, each with the gold terms that occur in them."""
        count = len(self.documents.texts)
        if not 0 < test_share < 1:
            raise InputError(f"--split is {test_share}; give a share between 0 and 1, such as 0.5.")
        if count < 2:
            raise InputError(
                f"{self.documents.place}: a single document cannot be split into training and "
                "test documents; add more, or leave out --split."
            )
        order = np.random.default_rng(seed).permutation(count).tolist()
        cut = min(max(round(test_share * count), 1), count - 1)
        return self._part(order[cut:], "training"), self._part(order[:cut], "test")

    def _part(self, chosen: list[int], role: str) -> "Corpus":
        documents = self.documents.subset(chosen)
        text = normalise(" ".join(documents.texts)).lower()
        gold = frozenset(term for term in self.gold if _occurs(term, text))
        if not gold:
            raise InputError(
                f"{self.gold_file or self.name}: none of its terms occurs in the {role} documents; "
                "check the list, or try another --split or --seed."
            )
        return Corpus(f"{self.name} ({role} documents)", documents, gold, self.gold_file)


CorpusSource = Corpus | str | os.PathLike[str] | tuple[Texts, Iterable[str]]


def as_corpus(source: CorpusSource, gold: str = GOLD_FILE) -> Corpus:
    """A corpus from a folder with ``texts/`` and a gold file, or from a pair (texts, terms)."""
    if isinstance(source, Corpus):
        return source
    if not isinstance(source, str | os.PathLike):
        documents = as_documents(source[0])
        return Corpus(Path(documents.place).name, documents, _terms(source[1], "the gold list"))
    folder = Path(source)
    if not (folder / "texts").is_dir():
        raise InputError(f"{folder}: not a corpus; give a folder that holds texts/ and {gold}.")
    file = folder / gold
    if not file.is_file():
        raise InputError(f"{file}: is missing; list the corpus's terms in it, one a line.")
    # A second column, such as ACTER's kind of term, is no part of the term.
    lines = [line.strip().partition("\t")[0] for line in plain_text(file).splitlines()]
    documents = as_documents(folder / "texts")
    return Corpus(folder.resolve().name, documents, _terms(lines, file), file)


def _terms(lines: Iterable[str], place: object) -> frozenset[str]:
    terms = frozenset(normalise(line).lower() for line in lines) - {""}
    if not terms:
        raise InputError(f"{place}: is empty; list the corpus's terms in it, one a line.")
    return terms


def _occurs(term: str, text: str) -> bool:
    """Whether the term is there and not as part of a Latin word; Thai has no spaces to go by."""
    word = re.escape(term)
    return re.search(f"{word}(?<![a-z]{word})(?![a-z])", text) is not None
