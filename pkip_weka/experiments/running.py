"""Run a trial on either engine."""

from pkip_weka.engines import bridge
from pkip_weka.engines.schemes import Scheme
from pkip_weka.errors import InputError
from pkip_weka.experiments.trial_files import TrialFiles
from pkip_weka.experiments.trials import OneFileTrial, Trial
from pkip_weka.progress import Progress, silent, with_progress
from pkip_weka.results import Evaluation

WEKA, NATIVE = "weka", "native"


def check_engine(engine: str) -> str:
    """The engine's name, if there is such an engine."""
    if engine not in (WEKA, NATIVE):
        raise InputError(f"no engine {engine!r}; choose {WEKA} or {NATIVE}.")
    return engine


def run_in_weka(files: TrialFiles, scheme: Scheme, progress: Progress = silent) -> Evaluation:
    """Have Weka read the written files and classify each fold."""
    trial = files.trial
    if isinstance(trial, OneFileTrial):
        folds = trial.folds
        predicted = bridge.predict_folds(bridge.load(files.single), folds, scheme)
    else:
        predicted = bridge.predict_files(files.pairs, scheme)
    stage = f"{scheme.label} in Weka, {trial.protocol}"
    counted = with_progress(predicted, stage, len(trial.tests), progress)
    return trial.evaluation(counted, WEKA, scheme.label)


def run_natively(trial: Trial, progress: Progress = silent, *, threads: int = -1) -> Evaluation:
    """Solve each fold with no JVM."""
    from pkip_weka.engines import native

    predicted = native.predict_splits(trial.splits(), threads)
    counted = with_progress(predicted, f"Native SMO, {trial.protocol}", len(trial.tests), progress)
    return trial.evaluation(counted, NATIVE, Scheme().label)
