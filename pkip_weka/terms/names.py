"""The rankers' and features' names; light enough for ``--help`` to import."""

LEARNED = ("swarm", "extended")
RANKERS = (*LEARNED, "tfidf", "weirdness", "glossex", "termextractor")
FEATURES = ("relevance", "consensus", "cohesion", "first_occurrence", "length")
CUTOFFS = (25, 50, 150, 250)
GOLD_FILE = "gold.txt"

TITLES = {
    "tfidf": "TFIDF",
    "weirdness": "Weirdness",
    "glossex": "GlossaryExtraction",
    "termextractor": "TermExtractor",
    "swarm": "Swarm",
    "extended": "Extended",
}
