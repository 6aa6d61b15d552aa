"""Categorise exam questions with PKIP features and Weka's SMO, and extract a domain's terms.

The names in ``__all__`` are the public interface; submodules are private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pkip_weka.banks.reading import read_bank as read_bank
    from pkip_weka.banks.writing import write_bank as write_bank
    from pkip_weka.engines.jvm import start_jvm as start_jvm
    from pkip_weka.errors import InputError as InputError
    from pkip_weka.errors import PKIPError as PKIPError
    from pkip_weka.errors import PKIPWarning as PKIPWarning
    from pkip_weka.errors import SetupError as SetupError
    from pkip_weka.experiments.checks.findings import Check as Check
    from pkip_weka.experiments.checks.findings import CrossCheck as CrossCheck
    from pkip_weka.experiments.checks.findings import Difference as Difference
    from pkip_weka.experiments.checkup import doctor as doctor
    from pkip_weka.experiments.crosschecking import crosscheck as crosscheck
    from pkip_weka.experiments.evaluating import evaluate as evaluate
    from pkip_weka.experiments.experiment import BestSetting as BestSetting
    from pkip_weka.experiments.experiment import Experiment as Experiment
    from pkip_weka.experiments.experiment import Sweep as Sweep
    from pkip_weka.experiments.exporting import export as export
    from pkip_weka.experiments.inspection import Duplicates as Duplicates
    from pkip_weka.experiments.inspection import Inspection as Inspection
    from pkip_weka.experiments.inspection import inspect as inspect
    from pkip_weka.experiments.instances import to_instances as to_instances
    from pkip_weka.experiments.keyword_listing import CategoryKeywords as CategoryKeywords
    from pkip_weka.experiments.keyword_listing import keywords as keywords
    from pkip_weka.experiments.sweeping import sweep as sweep
    from pkip_weka.features.vectorizer import PKIPVectorizer as PKIPVectorizer
    from pkip_weka.items import Item as Item
    from pkip_weka.items import ItemBank as ItemBank
    from pkip_weka.model.answers import Answer as Answer
    from pkip_weka.model.answers import Answers as Answers
    from pkip_weka.model.answers import Reason as Reason
    from pkip_weka.model.classifier import PKIPClassifier as PKIPClassifier
    from pkip_weka.model.predicting import predict as predict
    from pkip_weka.model.searching import Matches as Matches
    from pkip_weka.model.searching import search as search
    from pkip_weka.model.training import train as train
    from pkip_weka.model.validation import Estimate as Estimate
    from pkip_weka.model_files import load_model as load_model
    from pkip_weka.model_files import save_model as save_model
    from pkip_weka.plugin.package import write_plugin as write_plugin
    from pkip_weka.report.writing import write_report as write_report
    from pkip_weka.results import CategoryScore as CategoryScore
    from pkip_weka.results import Comparison as Comparison
    from pkip_weka.results import Evaluation as Evaluation
    from pkip_weka.results import Prediction as Prediction
    from pkip_weka.results import Suspect as Suspect
    from pkip_weka.terms.extractor import TermExtractor as TermExtractor
    from pkip_weka.terms.results import Term as Term
    from pkip_weka.terms.results import TermEvaluation as TermEvaluation
    from pkip_weka.terms.results import TermScore as TermScore
    from pkip_weka.text.analyzer import Analyzer as Analyzer

__version__ = "0.1.0"

# Resolved on first use, so that importing the package and `--help` stay quick.
_HOMES = {
    "banks.reading": ["read_bank"],
    "banks.writing": ["write_bank"],
    "engines.jvm": ["start_jvm"],
    "errors": ["InputError", "PKIPError", "PKIPWarning", "SetupError"],
    "experiments.checks.findings": ["Check", "CrossCheck", "Difference"],
    "experiments.checkup": ["doctor"],
    "experiments.crosschecking": ["crosscheck"],
    "experiments.evaluating": ["evaluate"],
    "experiments.experiment": ["BestSetting", "Experiment", "Sweep"],
    "experiments.exporting": ["export"],
    "experiments.inspection": ["Duplicates", "Inspection", "inspect"],
    "experiments.instances": ["to_instances"],
    "experiments.keyword_listing": ["CategoryKeywords", "keywords"],
    "experiments.sweeping": ["sweep"],
    "features.vectorizer": ["PKIPVectorizer"],
    "items": ["Item", "ItemBank"],
    "model.answers": ["Answer", "Answers", "Reason"],
    "model.classifier": ["PKIPClassifier"],
    "model.predicting": ["predict"],
    "model.searching": ["Matches", "search"],
    "model.training": ["train"],
    "model.validation": ["Estimate"],
    "model_files": ["load_model", "save_model"],
    "plugin.package": ["write_plugin"],
    "report.writing": ["write_report"],
    "results": ["CategoryScore", "Comparison", "Evaluation", "Prediction", "Suspect"],
    "terms.extractor": ["TermExtractor"],
    "terms.results": ["Term", "TermEvaluation", "TermScore"],
    "text.analyzer": ["Analyzer"],
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
