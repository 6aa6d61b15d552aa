"""Segmented items as ARFF, for the PKIP filter to read."""

import re
import string
from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import quote

import arff

from pkip_weka.matrix import UNLABELLED
from pkip_weka.writers.names import CLASS_ATTRIBUTE, class_labels

TOKENS_ATTRIBUTE = "tokens"

_UNESCAPED = re.sub(r"""[%'"\\]""", "", string.punctuation)


def write_token_rows(
    path: Path,
    rows: Iterable[tuple[Sequence[str], int]],
    categories: Sequence[str],
    relation: str,
    comment: str = "",
) -> None:
    """Write each row's tokens, percent-encoded and joined by spaces, and then its class."""
    labels = class_labels(categories)
    attributes = [(TOKENS_ATTRIBUTE, "STRING"), (CLASS_ATTRIBUTE, labels)]
    header = arff.dumps({"description": comment, "relation": relation, "attributes": attributes})
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(header)
        # Not left to liac-arff, which writes an empty string as missing and escapes every %.
        for tokens, label in rows:
            text = " ".join(quote(token, _UNESCAPED, errors="surrogatepass") for token in tokens)
            name = "?" if label == UNLABELLED else arff.encode_string(labels[label])
            file.write(f"'{text}',{name}\n")
