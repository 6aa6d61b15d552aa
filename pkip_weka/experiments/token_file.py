"""A study's segmented items as the input of the PKIP filter."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pkip_weka.engines.schemes import Scheme
from pkip_weka.errors import note
from pkip_weka.experiments.companions import RowTable, file_comment, weka_command, write_manifest
from pkip_weka.experiments.provenance import study_record
from pkip_weka.experiments.study import Study
from pkip_weka.features.labels import Rows
from pkip_weka.features.selection import Selection
from pkip_weka.plugin.package import FILTER
from pkip_weka.protocols import HELD_OUT, TOKENS_MEANING
from pkip_weka.writers.names import file_stem
from pkip_weka.writers.tokens_file import write_token_rows


def filtered(selection: Selection, max_df: float = 1, inner: Scheme | None = None) -> Scheme:
    """A classifier, by default SMO, behind the PKIP filter."""
    inner = inner or Scheme()
    words = ["-K", selection.top_k] if selection.percent is None else ["-N", selection.percent]
    words += ["-M", max_df] * (max_df != 1)
    options = ["-F", " ".join(map(str, [FILTER, *words])), "-W", inner.class_name]
    options += ["--", *inner.options] * bool(inner.options)
    return Scheme("weka.classifiers.meta.FilteredClassifier", tuple(options))


@dataclass(frozen=True)
class TokenFiles:
    """The tokens file of a study's bank, and one for its test bank if it has one."""

    study: Study
    folder: Path

    @property
    def relation(self) -> str:
        """The relation's name, with which the file names begin."""
        separate = "" if self.study.test is None else ".separate"
        return f"{file_stem(self.study.bank.name)}.tokens{separate}"

    @property
    def paths(self) -> list[Path]:
        """The bank's file, and then any test bank's."""
        parts = [""] if self.study.test is None else [".train", ".test"]
        return [self.folder / f"{self.relation}{part}.arff" for part in parts]

    def weka_flags(self) -> list[str]:
        """The words that make Weka's command line train and test on these files."""
        train, *test = (path.name for path in self.paths)
        return ["-t", train, *(["-T", *test] if test else self.study.settings.weka_flags())]

    def write(self) -> None:
        """Write a row for each item and category, in bank order, and the table of those rows."""
        study, table = self.study, RowTable()
        parts = [study.bank_rows] if study.test is None else study.fold_rows[0]
        comment = file_comment(TOKENS_MEANING, study.bank)
        for path, rows in zip(self.paths, parts, strict=True):
            labelled = zip(self._tokens(rows), rows.labels.tolist(), strict=True)
            write_token_rows(path, labelled, study.categories, self.relation, comment)
            table.add(path, study.items, rows, study.categories)
        table.write(self.folder / f"{self.relation}.rows.csv")

    def write_manifest(self, command: Sequence[str], scheme: Scheme) -> None:
        """Record how the files were made, and the command for a Weka that has the package."""
        # Only weka.Run loads installed packages.
        weka = weka_command(["weka.Run", *scheme.command(self.weka_flags())])
        write_manifest(
            self.folder / f"{self.relation}.manifest.json",
            {"protocol": HELD_OUT, "meaning": TOKENS_MEANING, **study_record(self.study)},
            command,
            [weka],
            self.paths,
            self.study.categories,
        )

    def note_differences(self) -> None:
        """Say why Weka's score on these files will not be that of ``held-out``, if it will not."""
        if len(self.study.bank_rows.items) > len(self.study.bank):
            note(
                "an item with several categories has a row for each, which Weka takes for separate "
                "items, so its score will differ from that of `evaluate --protocol held-out`."
            )
        if self.study.settings.grouped:
            note("Weka makes its own folds of a tokens file, and keeps no groups together.")

    def _tokens(self, rows: Rows) -> list[list[str]]:
        corpus = self.study.corpus
        places, terms = corpus.tokens_of(rows.items)
        parts = np.split(terms, np.searchsorted(places, np.arange(1, len(rows.items))))
        return [[corpus.terms[term] for term in part.tolist()] for part in parts]
