"""Which items meet the conditions of ``--where``."""

import math
import operator
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pkip_weka.banks.categories import category_key
from pkip_weka.banks.headers import header_key
from pkip_weka.errors import InputError, note
from pkip_weka.items import ItemBank
from pkip_weka.model.extra_columns import column_values
from pkip_weka.model.scorer import Flags
from pkip_weka.phrasing import quoted

Where = str | Sequence[str] | Mapping[str, object]

_CONDITION = re.compile(r"(.+?)(!=|<=|>=|==?|<|>)(.*)", re.S)
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Condition(NamedTuple):
    """A column, a sign and a value."""

    column: str
    sign: str
    value: str

    def holds(self, cell: str) -> bool:
        """Text is compared without letter case and spacing, and numbers by value."""
        if self.sign in _ORDERS:
            return bool(_ORDERS[self.sign](_number(cell), _number(self.value)))
        same = category_key(cell) == category_key(self.value)
        return (same or _number(cell) == _number(self.value)) != (self.sign == "!=")


def parse_conditions(where: Where) -> list[Condition]:
    """Conditions from ``COLUMN=VALUE`` texts, or from a value or list of values for each column."""
    if isinstance(where, Mapping):
        return [
            Condition(column, "=", str(value))
            for column, own in where.items()
            for value in (own if isinstance(own, list | tuple | set) else [own])
        ]
    conditions = []
    for text in [where] if isinstance(where, str) else where:
        found = _CONDITION.fullmatch(text)
        if found is None:
            raise InputError(f"--where {quoted(text)} has no sign; write COLUMN=VALUE.")
        if found[2] in _ORDERS and math.isnan(_number(found[3])):
            raise InputError(f"--where {quoted(text)}: {found[2]} needs a number after it.")
        conditions.append(Condition(found[1].strip(), found[2].replace("==", "="), found[3]))
    return conditions


def meeting(bank: ItemBank, conditions: Sequence[Condition]) -> Flags:
    """All conditions must hold, except that several ``=`` on one column are alternatives."""
    alternatives = defaultdict[object, list[Flags]](list)
    for place, condition in enumerate(conditions):
        cells = column_values(bank, condition.column, "--where")
        verdicts = {cell: condition.holds(cell) for cell in dict.fromkeys(cells)}
        if verdicts and not any(verdicts.values()):
            note(
                f"no item has {quoted(''.join(condition))}; that column holds {quoted(*verdicts)}."
            )
        key = header_key(condition.column) if condition.sign == "=" else place
        alternatives[key].append(np.array([verdicts[cell] for cell in cells], dtype=bool))
    kept = np.ones(len(bank), dtype=bool)
    for own in alternatives.values():
        kept &= np.any(own, axis=0)
    return kept


def _number(cell: str) -> float:
    # Longer digit strings are codes, which a float would round into each other.
    try:
        return float(cell) if len(cell.strip().partition(".")[0]) <= 15 else math.nan
    except ValueError:
        return math.nan
