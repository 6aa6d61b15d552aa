"""``pkip-weka terms``."""

import click

from pkip_weka.cli.terms_evaluate import evaluate
from pkip_weka.cli.terms_extract import extract
from pkip_weka.cli.terms_train import train


@click.group("terms", commands=[extract, train, evaluate])
def command() -> None:
    """Find a domain's terms in English or Thai texts.

    Start with `pkip-weka terms extract TEXTS`, which needs no training.
    """
