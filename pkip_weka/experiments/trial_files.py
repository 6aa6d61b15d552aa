"""A trial on disk: its feature files, the table from row to item, and the manifest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pkip_weka.engines.schemes import Scheme
from pkip_weka.experiments.companions import RowTable, file_comment, weka_command, write_manifest
from pkip_weka.experiments.provenance import study_record
from pkip_weka.experiments.trials import OneFileTrial, Trial
from pkip_weka.matrix import FeatureMatrix
from pkip_weka.progress import Progress, silent
from pkip_weka.protocols import meaning
from pkip_weka.writers.formats import ARFF, Format


@dataclass(frozen=True)
class TrialFiles:
    """Where a trial's matrices are: one file, or a training and a test file for each fold."""

    trial: Trial
    folder: Path
    format: Format = ARFF

    @property
    def single(self) -> Path:
        """The file of ``paper`` or ``whole-bank``."""
        return self.folder / f"{self.trial.stem}{self.format.suffix}"

    @property
    def pairs(self) -> list[tuple[Path, Path]]:
        """The files of ``held-out``."""
        count = len(self.trial.study.item_folds)
        digits = len(str(count))
        folds = [f".fold{n:0{digits}}of{count}" for n in range(1, count + 1)] if count > 1 else [""]
        stems = [self.trial.stem + fold for fold in folds]
        folder, suffix = self.folder, self.format.suffix
        return [(folder / f"{s}.train{suffix}", folder / f"{s}.test{suffix}") for s in stems]

    def matrices(self) -> Iterator[tuple[Path, FeatureMatrix]]:
        """Each file with what it holds."""
        if isinstance(self.trial, OneFileTrial):
            yield self.single, self.trial.matrix
            return
        for paths, split in zip(self.pairs, self.trial.splits(), strict=True):
            yield from zip(paths, split, strict=True)

    def weka_commands(self, schemes: Sequence[Scheme]) -> list[str]:
        """The command lines that repeat the trial in stock Weka, run in ``folder``."""
        if isinstance(self.trial, OneFileTrial):
            runs = [["-t", self.single.name, *self.trial.study.settings.weka_flags()]]
        else:
            runs = [["-t", train.name, "-T", test.name] for train, test in self.pairs]
        return [weka_command(scheme.command(run)) for scheme in schemes for run in runs]

    def write(self, progress: Progress = silent, *, dense: bool = False) -> None:
        """Write the matrices, and the table that gives the item of each of their rows."""
        trial, study = self.trial, self.trial.study
        matrices, table = list(self.matrices()), RowTable()
        comment = file_comment(meaning([trial.protocol]), study.bank)
        for done, (path, matrix) in enumerate(matrices):
            progress(f"Writing {trial.protocol}", done, len(matrices))
            self.format.write(path, matrix, trial.stem, dense=dense, comment=comment)
            table.add(path, study.items, matrix, matrix.categories, self.format.multi_label)
        table.write(self.beside("rows.csv"))

    def write_manifest(
        self, command: Sequence[str], weka_commands: Sequence[str], predictions: Sequence[str] = ()
    ) -> None:
        """Record how the files were made and how to repeat the run."""
        trial, study = self.trial, self.trial.study
        write_manifest(
            self.beside("manifest.json"),
            {"protocol": trial.protocol, "meaning": meaning([trial.protocol]), **self.record()},
            command,
            weka_commands,
            [path for path, _ in self.matrices()],
            study.categories,
            dropped=_dropped(trial),
            predictions=predictions,
        )

    def record(self) -> dict[str, Any]:
        """The banks, versions and settings that decide what the files hold."""
        record = study_record(self.trial.study)
        record["settings"] |= vars(self.trial.selection) if self.trial.selection else {}
        return record

    def beside(self, ending: str) -> Path:
        """A file that goes with the matrices."""
        return self.folder / f"{self.trial.stem}{self.format.infix}.{ending}"


def _dropped(trial: Trial) -> list[dict[str, str]]:
    if not isinstance(trial, OneFileTrial) or not trial.dropped:
        return []
    study, matrix = trial.study, trial.matrix
    kept = set(zip(matrix.items.tolist(), matrix.labels.tolist(), strict=True))
    return [
        {"id": study.bank.items[item].id, "category": study.categories[label]}
        for item, label in zip(study.rows.items.tolist(), study.rows.labels.tolist(), strict=True)
        if (item, label) not in kept
    ]
