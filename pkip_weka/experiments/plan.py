"""Which classifiers an evaluation runs, on which engine, and how often."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pkip_weka.engines.schemes import SMO, Scheme
from pkip_weka.errors import InputError
from pkip_weka.experiments.running import NATIVE, WEKA, check_engine


@dataclass(frozen=True)
class Plan:
    """The checked classifier options of :func:`evaluate`."""

    engine: str
    schemes: tuple[Scheme, ...]
    repeats: int

    @classmethod
    def of(
        cls,
        engine: str,
        classifier: str | Sequence[str] | None,
        smo_options: str | None,
        repeats: int,
    ) -> "Plan":
        """Have Weka check any classifier before the long work begins."""
        if repeats < 1:
            raise InputError(f"--repeats must be at least 1, not {repeats}.")
        lines = [classifier] if isinstance(classifier, str) else list(classifier or ())
        if smo_options:
            lines.insert(0, f"{SMO} {smo_options}")
        if check_engine(engine) == NATIVE and lines:
            raise InputError("--engine native is only SMO with its defaults; use --engine weka.")
        return cls(engine, tuple(dict.fromkeys(map(Scheme.parse, lines))) or (Scheme(),), repeats)

    def flags(self) -> list[str]:
        """The command-line words that repeat this plan."""
        words = [] if self.engine == WEKA else ["--engine", self.engine]
        if self.schemes != (Scheme(),):
            words += [word for scheme in self.schemes for word in ("--classifier", scheme.label)]
        return words + ["--repeats", str(self.repeats)] * (self.repeats > 1)

    def predictions_name(self, stem: str, scheme: Scheme) -> str:
        """The file of one scheme's predictions; schemes may differ only in their options."""
        if scheme == Scheme():
            return f"{stem}.predictions.csv"
        name = re.sub(r"\W", "", scheme.class_name.rpartition(".")[2], flags=re.ASCII)
        return f"{stem}.{self.schemes.index(scheme) + 1}-{name}.predictions.csv"
