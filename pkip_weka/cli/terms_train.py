"""``pkip-weka terms train``."""

from pathlib import Path

import click

from pkip_weka.cli import options
from pkip_weka.cli import terms_options as shared
from pkip_weka.cli.terminal import json_option, plain, print_json, print_table, progress_bar
from pkip_weka.terms.names import LEARNED


@click.command()
@click.argument(
    "corpora", metavar="CORPUS...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option("--ranker", type=click.Choice(LEARNED), default="swarm", show_default=True)
@shared.contrast_option
@shared.gold_option
@shared.seed_option
@options.output_option("MODEL", "The model file to write.", required=True)
@json_option
def train(
    corpora: tuple[Path, ...],
    ranker: str,
    contrast: Path | None,
    gold: str,
    seed: int,
    output: Path,
    as_json: bool,
) -> None:
    """Learn a ranker from folders that each hold texts/ and gold.txt."""
    from pkip_weka.terms.corpus import as_corpus
    from pkip_weka.terms.extractor import TermExtractor
    from pkip_weka.terms.storage import describe, save_extractor

    extractor = TermExtractor(ranker=ranker, seed=seed)
    read = [as_corpus(folder, gold) for folder in corpora]
    other, other_files = shared.load_contrast(contrast)
    with progress_bar() as progress:
        extractor.fit(read, contrast=other, progress=progress)
    inputs = [*other_files, *(file for corpus in read for file in corpus.files)]
    save_extractor(extractor, output, inputs=inputs)
    described = describe(extractor)
    if as_json:
        print_json({**described, "model": str(output)})
        return
    rows = [list(source.values()) for source in described["trained_on"]]
    print_table(f"Trained {ranker}", ["Corpus", "Documents", "Gold terms"], rows)
    if ranker == "swarm":
        click.echo(shared.weights_line(extractor.weights))
    click.echo(plain(f"Wrote {output}; use it with `terms extract TEXTS --model`."))
