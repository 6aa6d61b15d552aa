"""What the workbook formats share: a sheet's grid, and the choice among sheets."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from pkip_weka.banks import limits
from pkip_weka.banks.headers import header_key
from pkip_weka.banks.options import ReadingOptions
from pkip_weka.banks.table import Row, Table, find_header, table_from
from pkip_weka.errors import InputError, note
from pkip_weka.phrasing import quoted

Span = tuple[int, int, int]
"""Cells merged downwards: the first row, the last row and the column."""


@dataclass(frozen=True)
class Sheet:
    """A sheet whose non-empty rows and merged cells are read on demand."""

    name: str
    visible: bool
    load: Callable[[], tuple[list[Row], list[Span]]]


def sheet_table(sheets: list[Sheet], place: str, options: ReadingOptions) -> Table:
    """The named sheet, or the first visible one with a column of questions."""
    wanted = [_named(sheets, options.sheet, place)] if options.sheet else sheets
    loaded = []
    for sheet in [each for each in wanted if each.visible] or wanted:
        rows, spans = sheet.load()
        if rows:
            loaded.append((sheet.name, rows, spans))
    if not loaded:
        raise InputError(f"{place}: is empty; add a header row and some questions.")
    banks = [each for each in loaded if find_header(each[1], options) is not None] or loaded
    # A sheet of instructions may have the word "question" in a cell, but seldom a header row.
    banks.sort(key=lambda each: max(len(set(cells) - {""}) for _, cells in each[1]) < 2)
    name, rows, spans = banks[0]
    if others := [each[0] for each in loaded if each[0] != name]:
        note(f"{place}: read the sheet {quoted(name)}, not {quoted(*others)}; --sheet chooses.")
    place = f"{place}, sheet {quoted(name)}" if len(sheets) > 1 else place
    limits.ITEMS.check(len(rows), place)
    merged = _filled_down(rows, spans, place)
    return table_from(rows, place, options, merged)


def _named(sheets: list[Sheet], name: str, place: str) -> Sheet:
    by_name = {str(number): sheet for number, sheet in enumerate(sheets, 1)}
    by_name |= {header_key(sheet.name): sheet for sheet in sheets}
    by_name |= {sheet.name: sheet for sheet in sheets}
    if found := by_name.get(name) or by_name.get(header_key(name)):
        return found
    raise InputError(
        f"{place}: has no sheet {quoted(name)}; give --sheet one of "
        f"{quoted(*(sheet.name for sheet in sheets))}."
    )


def _filled_down(rows: list[Row], spans: Iterable[Span], place: str) -> frozenset[tuple[int, int]]:
    """Repeat a merged cell's value in each row that it covers, as the eye does."""
    by_number, merged, covered = dict(rows), set(), 0
    for first, last, column in spans:
        value = by_number.get(first, [])[column : column + 1]
        numbers = range(first + 1, min(last, rows[-1][0]) + 1) if any(value) else range(0)
        covered += len(numbers) + column
        limits.CELLS.check(covered, place)
        for number in numbers:
            if (cells := by_number.get(number)) is not None:
                cells.extend([""] * (column + 1 - len(cells)))
                cells[column] = value[0]
                merged.add((number, column))
    return frozenset(merged)
