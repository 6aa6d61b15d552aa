"""From a table's rows to items."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from pkip_weka.banks.categories import listed_in, split_categories
from pkip_weka.banks.columns import TICKS, Columns, choose_columns, missing_column
from pkip_weka.banks.options import ReadingOptions
from pkip_weka.banks.table import Table
from pkip_weka.errors import note
from pkip_weka.items import Item
from pkip_weka.phrasing import counted, listed


def table_items(table: Table, options: ReadingOptions) -> tuple[list[Item], str | None]:
    """The items and, if no column holds categories, what to say to someone who needs them."""
    columns = choose_columns(table, options)
    if options.joins_choices and not columns.choices:
        note(f"{table.place}: {missing_column(table, 'choices', '--choice-column')}.")
    split = cache(lambda cell: split_categories(cell, options.category_separator))
    items: list[Item] = []
    repeats = _Repeats(table, columns, items)
    for row, cells in table.rows:
        if columns.ticked:
            names = [table.header[i] for i in columns.categories if cells[i].casefold() in TICKS]
        else:
            names = [name for index in columns.categories for name in split(cells[index])]
        if repeats.absorb(row, cells, names):
            continue
        text = cells[columns.text]
        if options.joins_choices:
            text = joined(text, (each for i in columns.choices for each in _choices(cells[i])))
        name = str(len(items) + 1) if columns.id is None else cells[columns.id] or f"row {row}"
        extra = {header: cells[index] for header, index in columns.extra.items()}
        items.append(Item(name, text, tuple(dict.fromkeys(names)), extra, row))
    repeats.finish()
    if columns.categories:
        return items, None
    return items, f"{missing_column(table, 'category', '--category-column')}."


def joined(text: str, choices: Iterable[str]) -> str:
    """The text with a choice a line under it, unless an earlier run has put them there."""
    block = "\n".join(filter(None, choices))
    return text if not block or text.endswith(f"\n{block}") else f"{text}\n{block}".strip()


def _choices(cell: str) -> list[str]:
    # "[1, 2]" in a column of its own is an interval more often than a list of two choices.
    members = listed_in(cell) if cell[:2] in ('["', "['", "[]") else None
    return [cell] if members is None else members


class _Repeats:
    """Folds the rows that only give an earlier item another category into that item."""

    def __init__(self, table: Table, columns: Columns, items: list[Item]) -> None:
        self._table, self._columns, self._items = table, columns, items
        self._positions: dict[tuple[str, ...], int] = {}
        self._added: dict[int, list[str]] = {}
        self._rows: list[int] = []
        self._last_id = ""

    def absorb(self, row: int, cells: list[str], names: list[str]) -> bool:
        """Whether the row belongs to an earlier item; if not, the caller must add one."""
        columns, following = self._columns, len(self._items)
        name, text = "" if columns.id is None else cells[columns.id], cells[columns.text]
        continues = bool(name) and name == self._last_id and not text
        if following and (continues or (row, columns.text) in self._table.merged):
            position = following - 1 if name in ("", self._last_id) else following
        elif name:
            # Other choices make another item, but a repeated row may leave them out.
            choices = [cells[index] for index in columns.choices]
            position = self._positions.setdefault((name, text), following)
            if any(choices):
                position = self._positions.setdefault((name, text, *choices), following)
        else:
            position = following
        if position == following:
            self._last_id = name
            return False
        self._added.setdefault(position, []).extend(names)
        self._rows.append(row)
        return True

    def finish(self) -> None:
        """Give the items their further categories, and say so."""
        for position, names in self._added.items():
            item = self._items[position]
            categories = tuple(dict.fromkeys((*item.categories, *names)))
            self._items[position] = replace(item, categories=categories)
        if self._rows:
            note(
                f"{self._table.place}: joined {counted(len(self._rows), 'repeated row')} to the "
                f"same item above: row {listed(self._rows)}."
            )
