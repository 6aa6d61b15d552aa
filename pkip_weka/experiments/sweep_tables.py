"""A sweep as the paper's Tables 4, 5 and 6, in CSV; scores are fractions."""

from dataclasses import astuple

from pkip_weka.experiments.experiment import Sweep
from pkip_weka.spreadsheet import csv_bytes

_MEASURES = (
    "accuracy", "macro_precision", "macro_recall", "macro_f1", "f1_std", "undefined_precision",
    "item_accuracy", "rows", "unmatched", "keywords", "patterns", "attributes", "engine",
)  # fmt: skip
_SETTING = ("protocol", "top_k", "percent", "engine")


def sweep_tables(result: Sweep) -> dict[str, bytes]:
    """Each table by its name. Table 6 has the best settings, from Weka where it confirmed them."""
    tables = {}
    for name, strategy in (("table4", "top_k"), ("table5", "percent")):
        header = ("protocol", strategy, *_MEASURES)
        runs = [run for run in result.runs if getattr(run, strategy)]
        if runs:
            tables[name] = csv_bytes(header, ([getattr(run, n) for n in header] for run in runs))
    tables["table6"] = csv_bytes(
        [*_SETTING, "category", "rows", "accuracy", "precision", "recall", "f1"],
        (
            [*(getattr(best.shown, name) for name in _SETTING), *astuple(score)]
            for best in result.best
            for score in best.shown.per_category
        ),
    )
    return tables
