"""``pkip-weka terms evaluate``."""

from dataclasses import asdict
from pathlib import Path

import click

from pkip_weka.cli import options
from pkip_weka.cli import terms_options as shared
from pkip_weka.cli.terminal import json_option, plain, print_json, print_table, progress_bar
from pkip_weka.phrasing import counted
from pkip_weka.terms.names import CUTOFFS, LEARNED, TITLES
from pkip_weka.terms.results import TermEvaluation, TermScore


@click.command()
@click.argument("corpus", type=click.Path(path_type=Path))
@shared.model_option
@click.option(
    "--split",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    metavar="SHARE",
    help="Test on this share of the documents, after training on the rest.",
)
@click.option("--ranker", type=click.Choice(LEARNED), help="What --split trains.  [default: swarm]")
@click.option(
    "--top",
    type=click.IntRange(min=1),
    multiple=True,
    default=CUTOFFS,
    show_default=True,
    metavar="N",
    help="Measure the first N terms. May be repeated.",
)
@shared.contrast_option
@shared.gold_option
@shared.seed_option
@options.output_folder_option
@click.option(
    "--plots",
    type=click.Choice(["svg", "png"]),
    default="svg",
    show_default=True,
    help="The format of the two figures.",
)
@json_option
def evaluate(
    corpus: Path,
    model: Path | None,
    split: float | None,
    ranker: str | None,
    top: tuple[int, ...],
    contrast: Path | None,
    gold: str,
    seed: int,
    output: Path,
    plots: str,
    as_json: bool,
) -> None:
    """Score every feature and ranker on a folder that holds texts/ and gold.txt."""
    from pkip_weka.report.term_figures import write_term_figures
    from pkip_weka.terms.corpus import as_corpus

    if model is not None and split is not None:
        raise click.UsageError("--split trains its own model; give only one of it and --model.")
    extractor = shared.choose_extractor(model, ranker, seed)
    read = as_corpus(corpus, gold)
    other, other_files = shared.load_contrast(contrast)
    with progress_bar() as progress:
        result = extractor.evaluate(read, split=split, top=top, contrast=other, progress=progress)
    files = write_term_figures(result, output, plots, inputs=[*read.files, *other_files, model])
    if as_json:
        print_json({**asdict(result), "files": list(map(str, files))})
        return
    _print(result)
    click.echo(plain(f"Wrote {' and '.join(map(str, files))}"))


def _print(result: TermEvaluation) -> None:
    click.echo(
        f"{plain(result.corpus)}: {counted(result.documents, 'document')} and "
        f"{counted(result.gold, 'gold term')}, with {result.gold_candidates:,} of those among the "
        f"{counted(result.candidates, 'noun phrase')}.\n"
    )
    features = {f"f{n} {name}": row for n, (name, row) in enumerate(result.features.items(), 1)}
    _print_scores("Table 1: each feature alone", "Feature", features)
    rankers = {TITLES[name]: row for name, row in result.rankers.items()}
    _print_scores("Table 2: the rankers", "Ranker", rankers)
    click.echo(plain(f"Trained on {', '.join(result.trained_on)}."))
    click.echo(shared.weights_line(result.weights))


def _print_scores(title: str, kind: str, table: dict[str, tuple[TermScore, ...]]) -> None:
    tops = [score.top for score in next(iter(table.values()))]
    # A block for each measure, since twelve columns do not fit a terminal.
    rows = [
        ["" if line else measure.capitalize(), name, *(f"{vars(s)[measure]:.3f}" for s in scores)]
        for measure in ("precision", "recall", "f1")
        for line, (name, scores) in enumerate(table.items())
    ]
    print_table(title, ["Measure", kind, *(f"Top {top}" for top in tops)], rows, left=(0, 1))
