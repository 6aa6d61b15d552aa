"""What the extended ranker knows of a candidate, beyond the paper's five features."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from pkip_weka.matrix import Floats
from pkip_weka.terms import tags
from pkip_weka.terms.candidates import Candidates
from pkip_weka.terms.contrast import general_shares
from pkip_weka.terms.features import Features
from pkip_weka.terms.names import FEATURES
from pkip_weka.terms.ngrams import ngram_numbers
from pkip_weka.terms.stream import Integers

Columns = Iterator[tuple[str, NDArray[np.generic]]]

_NOUNS = tags.NOUN + tags.PROPER + tags.THAI_NOUN
_MODIFIERS = tags.ADJECTIVE + tags.THAI_ADJECTIVE
_WORD_CLASSES = {
    "noun": tags.NOUN + tags.THAI_NOUN + tags.THAI_NOMINALISER,
    "proper": tags.PROPER,
    "adjective": _MODIFIERS,
    "gerund": tags.GERUND,
    "participle": tags.PARTICIPLE,
    "verb": tags.VERB + tags.THAI_VERB,
    "adverb": tags.ADVERB,
}
_NEIGHBOURS = {
    "noun": _NOUNS,
    "adjective": _MODIFIERS,
    "verb": tags.VERB + tags.GERUND + tags.PARTICIPLE + tags.THAI_VERB,
    "determiner": tags.DETERMINER,
    "of": tags.OF,
    "preposition": tags.PREPOSITION,
    "auxiliary": tags.AUXILIARY,
    "number": tags.NUMBER,
    "punctuation": tags.PUNCTUATION,
    "break": tags.BREAK,
}
_RAREST_SHARE = 1e-9


def wide_table(features: Features) -> tuple[tuple[str, ...], NDArray[np.float32]]:
    """The features' names, and a row of values for each candidate."""
    columns = {
        name: values.astype(np.float32)
        for group in (_counts, _nesting, _words, _shape, _grammar)
        for name, values in group(features)
    }
    return tuple(columns), np.stack(list(columns.values())).T


def _counts(features: Features) -> Columns:
    found = features.candidates
    yield from ((name, getattr(features, name)) for name in FEATURES)
    yield "frequency", found.frequency
    yield "words", found.length
    yield "contrast_share", np.log(features.contrast.phrase)
    yield "burstiness", found.frequency / features.document_frequency


def _nesting(features: Features) -> Columns:
    """How a candidate's stems sit inside longer phrases, with C-value (Frantzi et al. 2000)."""
    found, stream = features.candidates, features.candidates.stream
    stems = stream.stem_numbers
    inside = stream.has_tag(_NOUNS + _MODIFIERS)
    sides = {"left": found.position - 1, "right": found.position + found.length[found.owner]}
    nested = {side: inside[at] for side, at in sides.items()}
    free = ~(nested["left"] | nested["right"])
    yield "free_share", found.mean(free)
    yield "free_frequency", found.mean(free) * found.frequency
    hosts = {}
    for side, at in sides.items():
        hosts[side] = _variety(found, stems[at], nested[side])
        yield f"{side}_hosts", hosts[side]
        yield f"{side}_variety", _variety(found, stems[at], np.ones_like(free)) / found.frequency
    in_hosts = (found.mean(nested["left"]) + found.mean(nested["right"])) * found.frequency
    per_host = in_hosts / np.maximum(hosts["left"] + hosts["right"], 1)
    yield "c_value", np.log2(found.length + 1) * (found.frequency - per_host)

    merged, head, tail = np.zeros((3, len(found)))
    for length, numbers in enumerate(ngram_numbers(stems), 1):
        counts = np.bincount(numbers)[numbers]
        same, longer = found.length == length, found.length == length + 1
        merged[same] = counts[found.shown[same]]
        head[longer], tail[longer] = counts[found.shown[longer]], counts[found.shown[longer] + 1]
    yield "stem_frequency", merged
    yield "variant_share", found.frequency / merged
    yield "stem_relevance", np.log(merged / features.words / features.contrast.phrase)
    for name, part in (("without_last", head), ("without_first", tail)):
        yield f"frequency_{name}", part
        yield f"share_of_{name}", merged / np.maximum(part, merged)


def _variety(found: Candidates, values: Integers, counted: NDArray[np.bool_]) -> Integers:
    size = int(values.max()) + 1
    distinct = np.unique((found.owner * size + values)[counted])
    return np.bincount(distinct // size, minlength=len(found))


def _words(features: Features) -> Columns:
    found, stream = features.candidates, features.candidates.stream
    general = np.log(general_shares(stream) + _RAREST_SHARE)
    variants, stems = stream.variant_numbers, stream.stem_numbers
    in_phrase = stream.has_tag(_NOUNS + _MODIFIERS)
    of_tokens: dict[str, NDArray[np.generic]] = {
        "word_relevance": features.word_relevance,
        "word_share": np.log(features.word_frequency / features.words),
        "general_share": general,
        "general_relevance": np.log(np.bincount(variants)[variants] / features.words) - general,
        "modifies": _by_word(stems, np.roll(stream.has_tag(_NOUNS), -1)),
        "modified": _by_word(stems, np.roll(in_phrase, 1)),
        "usually_capital": _by_word(
            variants, _of_spellings(found, lambda word: word != word.lower())
        ),
    }
    for name, values in of_tokens.items():
        yield from _summaries(found, name, values)


def _by_word(words: Integers, values: NDArray[np.generic]) -> Floats:
    """For each token, the mean value over all tokens of its word."""
    return np.bincount(words, values.astype(float))[words] / np.bincount(words)[words]


def _summaries(found: Candidates, name: str, values: NDArray[np.generic]) -> Columns:
    table = found.over_words(values)
    yield f"{name}_first", table[:, 0]
    yield f"{name}_last", table[np.arange(len(found)), found.length - 1]
    yield f"{name}_min", np.nanmin(table, axis=1)
    yield f"{name}_max", np.nanmax(table, axis=1)
    yield f"{name}_mean", np.nanmean(table, axis=1)


def _of_spellings(found: Candidates, measure: Callable[[str], float]) -> Floats:
    return np.array([measure(word) for word in found.stream.spellings], float)[
        found.stream.spelling
    ]


def _shape(features: Features) -> Columns:
    found = features.candidates
    shapes: dict[str, Callable[[str], float]] = {
        "letters": len,
        "capitals": str.isupper,
        "inner_capital": lambda word: word[1:] != word[1:].lower(),
        "digit": lambda word: any(map(str.isdigit, word)),
        "hyphen": lambda word: "-" in word,
    }
    for name, measure in shapes.items():
        yield name, np.nanmean(found.over_words(_of_spellings(found, measure)), axis=1)
    capital = _of_spellings(found, lambda word: word[:1].isupper())
    last = found.position + found.length[found.owner] - 1
    yield "first_capital", found.mean(capital[found.position])
    yield "last_capital", found.mean(capital[last])
    yield "capital_before", found.mean(capital[found.position - 1])
    yield "capital_after", found.mean(capital[last + 1])
    opening = _of_spellings(found, "(".__eq__)
    yield "bracket_before", found.mean(opening[found.position - 1])
    yield "bracket_after", found.mean(opening[last + 1])
    yield (
        "plural",
        _of_spellings(found, lambda word: word.endswith("s"))[found.shown + found.length - 1],
    )


def _grammar(features: Features) -> Columns:
    found, stream = features.candidates, features.candidates.stream
    after = found.position + found.length[found.owner]
    for name, letters in _WORD_CLASSES.items():
        tagged = stream.has_tag(letters)
        yield f"first_{name}", found.mean(tagged[found.position])
        yield f"last_{name}", found.mean(tagged[after - 1])
    for name, letters in (
        ("of", tags.OF),
        ("link", tags.PREPOSITION + tags.CONJUNCTION + tags.DETERMINER),
    ):
        yield f"holds_{name}", np.nanmax(found.over_words(stream.has_tag(letters)), axis=1)
    for name, letters in _NEIGHBOURS.items():
        tagged = stream.has_tag(letters)
        yield f"{name}_before", found.mean(tagged[found.position - 1])
        yield f"{name}_after", found.mean(tagged[after])
