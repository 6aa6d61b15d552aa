"""What the three ``terms`` verbs share."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pkip_weka.terms.names import GOLD_FILE

if TYPE_CHECKING:
    from pkip_weka.terms.documents import Documents
    from pkip_weka.terms.extractor import TermExtractor

contrast_option = click.option(
    "--contrast",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Texts of other domains.  [default: the word frequencies of general language]",
)
model_option = click.option(
    "--model",
    type=click.Path(path_type=Path),
    metavar="MODEL",
    help="A model from `terms train`; it names its own ranker.",
)
gold_option = click.option(
    "--gold",
    default=GOLD_FILE,
    show_default=True,
    metavar="NAME",
    help="The file in a corpus that lists its terms.",
)
seed_option = click.option(
    "--seed", type=click.IntRange(min=0), default=1, show_default=True, help="Seeds training."
)


def load_contrast(path: Path | None) -> tuple["Documents | None", tuple[Path, ...]]:
    """The contrast corpus, if any, and its files."""
    from pkip_weka.terms.documents import as_documents

    if path is None:
        return None, ()
    documents = as_documents(path)
    return documents, documents.files


def choose_extractor(model: Path | None, ranker: str | None, seed: int = 1) -> "TermExtractor":
    """The saved model, or else the named ranker."""
    from pkip_weka.terms.extractor import TermExtractor
    from pkip_weka.terms.storage import load_extractor

    if model is None:
        return TermExtractor(ranker=ranker or "swarm", seed=seed)
    extractor = load_extractor(model)
    if ranker not in (None, extractor.ranker):
        raise click.UsageError(f"{model} is a model of {extractor.ranker}; leave out --ranker.")
    return extractor


def weights_line(weights: dict[str, float]) -> str:
    """The swarm's five weights, for people."""
    return "Weights: " + ", ".join(f"{name} {weight:.3f}" for name, weight in weights.items())
