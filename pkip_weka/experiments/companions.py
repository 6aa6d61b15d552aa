"""What goes with exported files: a comment, the table from row to item, and the manifest."""

import json
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pkip_weka.features.labels import Rows
from pkip_weka.items import SAMPLE_NOTICE, Item, ItemBank
from pkip_weka.matrix import UNLABELLED, FeatureMatrix
from pkip_weka.spreadsheet import csv_bytes
from pkip_weka.writers.names import class_labels

MANIFEST_VERSION = 1


def file_comment(meaning: str, bank: ItemBank) -> str:
    """The top of a file, which says what a score on it measures."""
    return "\n".join([meaning] + [SAMPLE_NOTICE] * bank.is_sample)


def weka_command(arguments: Sequence[str]) -> str:
    """A command line for stock Weka."""
    return shlex.join(["java", "-cp", "weka.jar", *arguments])


class RowTable:
    """The item and category of each row of some files; rows count from 1."""

    def __init__(self) -> None:
        self._lines: list[Sequence[object]] = []

    def add(
        self,
        path: Path,
        items: Sequence[Item],
        rows: Rows | FeatureMatrix,
        categories: Sequence[str],
        multi_label: bool = False,
    ) -> None:
        """List a file. In a multi-label one, the categories of an item share a row."""
        name, number, last = path.name, 0, None
        for item, label in zip(rows.items.tolist(), rows.labels.tolist(), strict=True):
            number += not (multi_label and item == last)
            last, category = item, None if label == UNLABELLED else categories[label]
            self._lines.append((name, number, items[item].id, category))

    def write(self, path: Path) -> None:
        """Write the table into a staged folder."""
        path.write_bytes(csv_bytes(["file", "row", "id", "category"], self._lines))


def write_manifest(
    path: Path,
    record: Mapping[str, Any],
    command: Sequence[str],
    weka_commands: Sequence[str],
    files: Sequence[Path],
    categories: Sequence[str],
    dropped: Sequence[Mapping[str, str]] = (),
    predictions: Sequence[str] = (),
) -> None:
    """Record how files were made and how to repeat the run, in a staged folder."""
    manifest = {
        "format": "pkip-weka manifest",
        "format_version": MANIFEST_VERSION,
        **record,
        "command": shlex.join(command),
        "weka_commands": list(weka_commands),
        "files": [file.name for file in files],
        "predictions": list(predictions),
        "class_labels": dict(zip(class_labels(categories), categories, strict=True)),
        "dropped": list(dropped),
    }
    path.write_bytes((json.dumps(manifest, ensure_ascii=False, indent=1) + "\n").encode())
