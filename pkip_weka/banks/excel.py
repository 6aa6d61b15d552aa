"""Excel workbooks (xlsx)."""

import datetime
import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from pkip_weka.banks import limits
from pkip_weka.banks.bundle import Bundle
from pkip_weka.banks.options import ReadingOptions
from pkip_weka.banks.safe_xml import Guard, local
from pkip_weka.banks.sheets import Sheet, Span, sheet_table
from pkip_weka.banks.table import Row, Table, clean_cell
from pkip_weka.errors import InputError, PKIPError

_REFERENCE = re.compile(r"([A-Za-z]{1,9})([0-9]{1,12})")
_PADDED_FORMAT = re.compile(rb'formatCode="0{2,}"')


def read_excel(data: bytes, bundle: Bundle, place: str, options: ReadingOptions) -> Table:
    """The table in a workbook; ``bundle`` holds its parts."""
    padded = _checked_for_padding(bundle)
    with damage_reported(place):
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))

    def load(name: str) -> tuple[list[Row], list[Span]]:
        with damage_reported(place):
            sheet = book.get_sheet_by_name(name)
            bottom, right = sheet.end or (0, 0)
            limits.CELLS.check((bottom + 1) * (right + 1), place)
            grid = [list(map(cell_text, row)) for row in sheet.to_python(skip_empty_area=False)]
            if padded:
                _pad_numbers(grid, data, name)
            ranges = sheet.merged_cell_ranges or []
        rows = [(number, cells) for number, cells in enumerate(grid, 1) if any(cells)]
        return rows, [(top + 1, last + 1, column) for (top, column), (last, _) in ranges]

    sheets = [
        Sheet(each.name, each.visible == SheetVisibleEnum.Visible, partial(load, each.name))
        for each in book.sheets_metadata
        if each.typ == SheetTypeEnum.WorkSheet
    ]
    return sheet_table(sheets, place, options)


def cell_text(value: object) -> str:
    """A cell's value as Excel shows it by default."""
    if isinstance(value, str):
        return clean_cell(value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        # Excel stores every number as a float, and shows 15 digits of it.
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    return value.isoformat(" ") if isinstance(value, datetime.datetime) else str(value)


def _pad_numbers(grid: list[list[str]], data: bytes, name: str) -> None:
    """Write 7 as 007 where the cell's format does; calamine does not tell formats."""
    import openpyxl

    with warnings.catch_warnings(action="ignore"):
        sheet = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)[name]
        formatted = sheet.iter_rows(max_row=len(grid), max_col=len(grid[0])) if grid else []
        for cells, row in zip(grid, formatted, strict=False):
            for index, cell in enumerate(row):
                if isinstance(cell.value, int) and set(cell.number_format) == {"0"}:
                    cells[index] = cells[index].zfill(len(cell.number_format))


def _checked_for_padding(bundle: Bundle) -> bool:
    """Refuse a workbook past the limits, and tell whether it formats numbers with zeros."""
    sizes: list[int] = []
    padded = False
    for name in sorted(bundle.names, key=lambda name: "sharedstrings" not in name.lower()):
        content = bundle.read(name)
        padded = padded or ("styles" in name and _PADDED_FORMAT.search(content) is not None)
        if content and (name.lower().endswith(".xml") or b"sheetData" in content):
            _Extent(bundle.place, sizes).feed(content)
    return padded


class _Extent(Guard):
    """Measures a sheet before calamine, which allocates its whole rectangle and cannot fail."""

    def __init__(self, place: str, shared_sizes: list[int]) -> None:
        self._sizes, self._text = shared_sizes, list[str]()
        self._row = self._column = self._bottom = self._right = self._copied = 0
        self._shared = False
        self.data = self._text.append
        super().__init__(place)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        super().start(tag, attributes)
        name, reference = local(tag), attributes.get("r", "")
        if name in ("si", "v"):
            self._text.clear()
        elif name == "row":
            self._row, self._column = _number(reference) or self._row + 1, 0
        elif name == "c":
            self._shared, self._column = attributes.get("t") == "s", self._column + 1
            if found := _REFERENCE.fullmatch(reference):
                self._row, self._column = int(found[2]), 0
                for letter in found[1].upper():
                    self._column = 26 * self._column + ord(letter) - ord("@")

    def end(self, tag: str) -> None:
        super().end(tag)
        name = local(tag)
        if name == "si":
            self._sizes.append(sum(map(len, self._text)))
        elif name in ("v", "is"):
            self._bottom, self._right = max(self._bottom, self._row), max(self._right, self._column)
            limits.CELLS.check(self._bottom * self._right, self.place)
            if self._shared:
                index = _number("".join(self._text))
                self._copied += sum(self._sizes[index : index + 1])
                limits.UNPACKED_BYTES.check(self._copied, self.place)


def _number(text: str) -> int:
    return int(text[:15]) if text.isdecimal() else 0


@contextmanager
def damage_reported(place: str) -> Iterator[None]:
    """Turn whatever a workbook library raises into one line."""
    try:
        yield
    except (PKIPError, KeyboardInterrupt, MemoryError, SystemExit):
        raise
    except BaseException as error:  # A panic in calamine's Rust is not an Exception.
        raise InputError(
            f"{place}: is damaged, has a password or is no workbook; save a copy as xlsx or CSV."
        ) from error
