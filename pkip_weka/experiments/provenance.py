"""What is needed to repeat a run: versions, the bank's hash, the settings and the command.

Nothing here depends on the clock or on where a file lies, so equal runs give equal bytes.
"""

import hashlib
import json
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from pkip_weka.engines.java import bundled_jars, weka_version
from pkip_weka.experiments.study import Study
from pkip_weka.features.selection import Selection
from pkip_weka.items import SAMPLE_NOTICE, ItemBank

_PACKAGES = ("pkip-weka", "pythainlp", "snowballstemmer", "liac-arff", "python-weka-wrapper3")


def versions() -> dict[str, str]:
    """The versions of all that can change a result; Java is not started."""
    weka = weka_version(bundled_jars()[0])
    return {**{name: version(name) for name in _PACKAGES}, "weka": weka}


def content_hash(bank: ItemBank) -> str:
    """A hash of the items themselves, whatever file they came from."""
    content = [(item.id, item.text, item.categories, dict(item.extra)) for item in bank]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def bank_record(bank: ItemBank) -> dict[str, Any]:
    """The bank's name, size and hash: that of its file, if it has one."""
    return {
        "name": bank.name,
        "items": len(bank),
        "sha256": bank.sha256 or content_hash(bank),
        "notice": SAMPLE_NOTICE if bank.is_sample else None,
    }


def record(bank: ItemBank, test: ItemBank | None, settings: dict[str, Any]) -> dict[str, Any]:
    """The banks, the settings and the versions."""
    return {
        "bank": bank_record(bank),
        "test_bank": None if test is None else bank_record(test),
        "settings": settings,
        "versions": versions(),
    }


def study_record(study: Study) -> dict[str, Any]:
    """The :func:`record` of a study."""
    settings = {**vars(study.settings), "analyzer": study.settings.analyzer.settings()}
    return record(study.bank, study.test, settings)


def command(verb: str, study: Study, protocols: Sequence[str], flags: Sequence[str]) -> list[str]:
    """The words of the command that repeats a run, from the folder of its bank."""
    words = ["pkip-weka", verb]
    if not study.bank.is_sample:
        words.append(file_word(study.bank))
    if study.test is not None:
        words += ["--test", file_word(study.test)]
    for protocol in protocols:
        words += ["--protocol", protocol]
    return [*words, *flags, *study.settings.flags(), *study.bank.flags()]


def selection_flags(selection: Selection) -> list[str]:
    """The flag that makes this selection."""
    if selection.percent is None:
        return ["--top-k", str(selection.top_k)]
    return ["--percent", str(selection.percent)]


def file_word(bank: ItemBank) -> str:
    """The bank's file name, in a form that cannot be taken for a flag."""
    name = bank.path.name if bank.path else bank.name
    return f"./{name}" if name.startswith("-") else name
