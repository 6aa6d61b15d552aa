import pickle

import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from pkip_weka import Analyzer, InputError, PKIPVectorizer
from tests.made_up import small_bank


def test_in_a_grid_search():
    bank = small_bank()
    pipeline = make_pipeline(PKIPVectorizer(analyzer=Analyzer(numbers="kind")), LinearSVC())
    search = GridSearchCV(pipeline, {"pkipvectorizer__top_k": [1, 4]}, cv=3)
    search.fit(bank.texts, [own[0] for own in bank.labels])
    assert search.best_score_ > 0.6
    copy = pickle.loads(pickle.dumps(search.best_estimator_))
    assert copy.predict(["1/2 + 1/3 = □"]).tolist() == ["เศษส่วน"]


def test_a_clone_is_unfitted():
    fitted = PKIPVectorizer(percent=40).fit(["red", "blue"], ["a", "b"])
    assert clone(fitted).get_params() == fitted.get_params()
    with pytest.raises(NotFittedError):
        clone(fitted).transform(["red"])


def test_an_unseen_pattern_sets_no_bit():
    vectorizer = PKIPVectorizer().fit(["red", "blue"], ["a", "b"])
    assert vectorizer.transform(["blue red", "green"]).toarray().tolist() == [[1, 1, 0, 0], [0] * 4]


@pytest.mark.parametrize(
    ("options", "texts", "labels", "message"),
    [
        ({}, "one text", ["a"], "flat list"),
        ({}, ["red", None], ["a", "b"], r"X\[1\]"),
        ({}, ["red", "blue"], ["a"], "2 texts but 1 label;"),
        ({}, ["red", "blue"], None, "requires y"),
        ({"top_k": 0}, ["red"], ["a"], "--top-k"),
        ({"top_k": 1, "percent": 5}, ["red"], ["a"], "only one"),
    ],
)
def test_bad_input(options, texts, labels, message):
    with pytest.raises(InputError, match=message):
        PKIPVectorizer(**options).fit(texts, labels)
