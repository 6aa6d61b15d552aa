import pytest

from pkip_weka import PKIPClassifier
from pkip_weka.model.storage import save_classifier
from tests.model.banks import LABELS, ROWS, TEXTS, write_csv


@pytest.fixture(scope="session", params=["extended", "pkip"])
def either_model(request):
    return PKIPClassifier(method=request.param).fit(TEXTS, LABELS)


@pytest.fixture(scope="session")
def model():
    return PKIPClassifier().fit(TEXTS, LABELS)


@pytest.fixture
def model_file(model, tmp_path):
    return save_classifier(model, tmp_path / "model.pkip")


@pytest.fixture
def bank_file(tmp_path):
    rows = [(f"q{number}", *row) for number, row in enumerate(ROWS)]
    return write_csv(tmp_path / "bank.csv", ["id", "text", "category"], rows)
