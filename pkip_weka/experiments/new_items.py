"""New items under the exact header of a training file or of a saved model."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pkip_weka.banks.categories import respelled
from pkip_weka.errors import InputError, note
from pkip_weka.experiments.companions import RowTable, file_comment
from pkip_weka.experiments.trials import OneFileTrial
from pkip_weka.features.corpus import Corpus
from pkip_weka.features.labels import Rows
from pkip_weka.items import ItemBank
from pkip_weka.matrix import Columns, FeatureMatrix, Sparse
from pkip_weka.writers.formats import Format

_MEANING = "New items, encoded without their categories under the training data's header."


def beside_training(trial: OneFileTrial, new: ItemBank) -> FeatureMatrix:
    """The items in the space of a ``whole-bank`` trial."""
    study = trial.study
    space, _ = trial.label_blind
    values = space.encode(Corpus(map(study.settings.analyzer, new.texts)), np.arange(len(new)))
    return labelled_matrix(new, space.columns, values, study.categories)


def labelled_matrix(
    new: ItemBank, columns: Columns, values: Sparse, categories: Sequence[str]
) -> FeatureMatrix:
    """Every item's rows; a category that the header lacks is missing, like no category."""
    if not len(new):
        raise InputError(f"{new.place}: has no items; add some.")
    new = respelled(new, categories)
    if unknown := sorted(new.category_sizes.keys() - set(categories)):
        note(f"{new.place}: written as missing, not being trained: {'; '.join(unknown)}")
    rows = Rows.of(new.labels, categories)
    return FeatureMatrix(values[rows.items], columns, rows.items, rows.labels, tuple(categories))


def write_new_items(
    stem: Path, matrix: FeatureMatrix, new: ItemBank, relation: str, form: Format, dense: bool
) -> Path:
    """Write the matrix and the table of its rows, under names that begin with ``stem``."""
    path, table = stem.with_name(stem.name + form.suffix), RowTable()
    form.write(path, matrix, relation, dense=dense, comment=file_comment(_MEANING, new))
    table.add(path, new.items, matrix, matrix.categories, form.multi_label)
    table.write(stem.with_name(f"{stem.name}{form.infix}.rows.csv"))
    return path
