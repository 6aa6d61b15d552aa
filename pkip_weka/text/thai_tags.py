"""Thai parts of speech and word frequencies, from the data that PyThaiNLP bundles."""

from functools import cache

from pkip_weka.text.thai import prepare


def tag(words: list[str]) -> list[str]:
    """Each word's Universal Dependencies tag, by the perceptron trained on the TUD treebank."""
    prepare()
    from pythainlp.tag import pos_tag

    return [found for _, found in pos_tag(words, engine="perceptron", corpus="tud")]


@cache
def national_corpus_shares() -> dict[str, float]:
    """Each word's share of the Thai National Corpus."""
    prepare()
    from pythainlp.corpus import tnc

    # Sorted, since the lines come in hash order and a word may be listed twice.
    counts = dict(sorted(tnc.word_freqs()))
    total = sum(counts.values())
    return {word: count / total for word, count in counts.items()}
