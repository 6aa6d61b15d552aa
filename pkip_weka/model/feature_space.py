"""New items in a trained model's feature space."""

from collections.abc import Sequence

from scipy.sparse import csr_array, vstack

from pkip_weka.matrix import Columns, Sparse
from pkip_weka.model.batches import encoded
from pkip_weka.model.classifier import PKIPClassifier
from pkip_weka.model.storage import category_names


def features_of(
    model: PKIPClassifier, texts: Sequence[str]
) -> tuple[Columns, Sparse, tuple[str, ...]]:
    """The model's columns, a row for each text, and the model's categories."""
    categories = category_names(model)
    values = csr_array(vstack(list(encoded(model.scorer_, texts)), format="csr"), dtype=float)
    return model.scorer_.columns, values, categories
