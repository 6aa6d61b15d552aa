"""English words, their parts of speech and their frequency in general use."""

import re
from collections.abc import Callable
from functools import cache
from importlib import import_module
from types import ModuleType

from pkip_weka.errors import SetupError
from pkip_weka.terms import tags

TOKEN = re.compile(
    r"(?:https?://|www\.)\S*[^\s.,;)]"
    r"|(?:[^\W\d_]\.){2,}"  # U.S.
    r"|\d+(?:[.,]\d+)+(?![^\W_])"
    r"|[^\W_]+(?:(?:[-&]|'(?![sS]\b))[^\W_]+)*"
    r"|'[sS]\b"
    r"|\S"
)

_TWO_WORDS = re.compile("[A-Za-z]{4} [A-Za-z]{4}")
_CLOSED_CLASSES = {
    tags.OF: "of",
    tags.DETERMINER: "a an the this that these those each every any some no its his her their our "
    "my your thy thine",
    tags.CONJUNCTION: "and or &",
    tags.POSSESSIVE: "'s",
    tags.PREPOSITION: "about against at between by for from in into on over per to under with",
    tags.AUXILIARY: "am is are was were be been being has have had having do does did can cannot "
    "could may might must shall should will would hath hast doth shalt wilt",
    # The tagger takes these for nouns, adjectives or adverbs, but they name nothing.
    tags.STOP: "a.m. p.m. mr mrs ms "
    "al also another anyone anything both certain e.g. eg either else etc et everyone "
    "everything few fewer following former further he how however i i.e. ie it latter less lo many "
    "more most much neither none nor not nothing only other others own same several she someone "
    "something such than thee then there they thing things thou thus unto various very we what "
    "when where which who whom whose whoso why ye you",
}
_CLOSED = {word: tag for tag, words in _CLOSED_CLASSES.items() for word in words.split()}
_OPEN = {
    **dict.fromkeys(["NN", "NNS", "FW"], tags.NOUN),
    **dict.fromkeys(["NNP", "NNPS"], tags.PROPER),
    **dict.fromkeys(["JJ", "JJR", "JJS"], tags.ADJECTIVE),
    **dict.fromkeys(["VB", "VBP", "VBZ"], tags.VERB),
    **dict.fromkeys(["VBN", "VBD"], tags.PARTICIPLE),
    **dict.fromkeys(["RB", "RBR", "RBS"], tags.ADVERB),
    "VBG": tags.GERUND,
    "CD": tags.NUMBER,
}
# The tagger gives a word one tag everywhere, so "the walk" would otherwise hold a verb.
_VERB_AS_NOUN = re.compile("(?<=[dAos])V|(?<=[dAos])G(?![ANPGDd])")


def is_prose(text: str) -> bool:
    """Whether Latin letters are English prose, as a formula's are not."""
    linked = any(len(word) > 1 and word in _CLOSED for word in text.lower().split())
    return linked or _TWO_WORDS.search(text) is not None


def tag_words(words: list[str], tag_of: Callable[[str, bool], str]) -> str:
    """A tag for each word of a line; ``tag_of`` is :func:`word_tag`, remembered by the caller."""
    found, opening = [], True
    for word in words:
        tag = tag_of(word, opening)
        found.append(tag)
        opening = tag == tags.BREAK or (opening and tag == tags.PUNCTUATION)
    return _VERB_AS_NOUN.sub(tags.NOUN, "".join(found))


def word_tag(word: str, opens_sentence: bool) -> str:
    """The word's commonest part of speech, by TextBlob's bundled lexicon and suffix rules."""
    lower = word.lower()
    if lower in _CLOSED:
        return _CLOSED[lower]
    if not any(map(str.isalpha, word)):
        if word[0].isdigit():
            return tags.NUMBER
        return tags.BREAK if word in ".!?" else tags.PUNCTUATION
    if len(word) == 1 or lower.startswith(("http:", "https:", "www.")):
        return tags.STOP
    if lower.endswith(("n't", "'re", "'ve", "'ll", "'d", "'m")):
        return tags.STOP
    parser = _extra("textblob.en").parser
    usual = parser.lexicon.get(lower)
    if usual is not None and usual.split("|")[0] not in _OPEN:
        return tags.STOP
    spelling = lower if opens_sentence and usual and word.istitle() else word
    tag = _OPEN.get(parser.find_tags([spelling])[0][1].split("|")[0], tags.NOUN)
    # The suffix rules call every unknown compound an adjective, "half-pass" too.
    return tags.NOUN if tag == tags.ADJECTIVE and _ends_in_noun(lower) else tag


def _ends_in_noun(word: str) -> bool:
    lexicon = _extra("textblob.en").parser.lexicon
    return word not in lexicon and lexicon.get(word.rpartition("-")[2]) in {"NN", "NNS"}


def general_frequency(word: str) -> float:
    """The word's share of general English, by wordfreq."""
    return float(_extra("wordfreq").get_frequency_dict("en").get(word, 0.0))


@cache
def _extra(name: str) -> ModuleType:
    try:
        return import_module(name)
    except ImportError as error:
        raise SetupError(
            f"English term extraction needs {name.partition('.')[0]}, which is not installed; "
            'run pip install ".[terms]" in the pkip-weka checkout.'
        ) from error
