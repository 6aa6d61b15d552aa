"""``pkip-weka terms extract``."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pkip_weka.cli import options
from pkip_weka.cli import terms_options as shared
from pkip_weka.cli.bank_options import load_bank, reading_options
from pkip_weka.cli.terminal import json_option, print_json, print_table, progress_bar, remark
from pkip_weka.phrasing import counted
from pkip_weka.terms.names import FEATURES, RANKERS

if TYPE_CHECKING:
    from pkip_weka.terms.documents import Documents


@click.command()
@click.argument("texts", required=False, type=click.Path(path_type=Path))
@click.option(
    "--top",
    type=click.IntRange(min=1),
    default=50,
    show_default=True,
    metavar="N",
    help="How many terms to give.",
)
@click.option("--ranker", type=click.Choice(RANKERS), help="[default: swarm]")
@shared.model_option
@shared.contrast_option
@options.output_option(
    "FILE", "Write the terms to a .csv, .json or .txt file, which --words reads."
)
@json_option
@reading_options
def extract(
    texts: Path | None,
    top: int,
    ranker: str | None,
    model: Path | None,
    contrast: Path | None,
    output: Path | None,
    as_json: bool,
    reading: dict[str, Any],
) -> None:
    """List the terms of a folder of .txt files, a text file or a bank."""
    from pkip_weka.terms import listing

    if output is not None:
        listing.check_suffix(output)
    extractor = shared.choose_extractor(model, ranker)
    documents = _load(texts, reading)
    other, other_files = shared.load_contrast(contrast)
    with progress_bar() as progress:
        terms = extractor.extract(documents, top=top, contrast=other, progress=progress)
    if output is not None:
        inputs = [*documents.files, *other_files, model]
        listing.write_terms(terms, extractor.ranker, output, inputs=inputs)
        remark(f"Wrote {counted(len(terms), 'term')} to {output}")
    if as_json:
        print_json(listing.as_json(terms, extractor.ranker))
    elif output is None:
        numbers = [f"f{n}" for n in range(1, len(FEATURES) + 1)]
        rows = [
            [t.term, f"{t.score:.3f}", t.frequency, *map(_short, t.features.values()), t.example]
            for t in terms
        ]
        header = ["Term", "Score", "Freq", *numbers, "Example"]
        print_table(f"Terms by {extractor.ranker}", header, rows, left=(0, len(header) - 1))
        click.echo(", ".join(map(" ".join, zip(numbers, FEATURES, strict=True))))


def _short(feature: float) -> str:
    return f"{feature:.2f}".removeprefix("0")


def _load(texts: Path | None, reading: dict[str, Any]) -> "Documents":
    from pkip_weka.terms.documents import as_documents, is_text_file

    # A flag that only a bank has makes a bank even of a .txt file.
    for_bank = any(value for name, value in reading.items() if name != "encoding")
    if texts is None or for_bank or (texts.is_file() and not is_text_file(texts)):
        return as_documents(load_bank(texts, reading))
    return as_documents(texts, encoding=reading["encoding"])
