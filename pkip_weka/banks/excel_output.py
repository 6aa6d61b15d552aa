"""An xlsx file in which users' text stays text."""

import datetime
import io
import re
import zipfile
from collections.abc import Sequence

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font
from openpyxl.writer.excel import ExcelWriter

from pkip_weka.archive import zip_bytes
from pkip_weka.errors import InputError
from pkip_weka.phrasing import shown
from pkip_weka.spreadsheet import guard

_LONGEST_CELL = 32_767
# Excel spells what XML cannot hold as _xHHHH_, so that pattern needs escaping itself.
_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
# Not 007 or twenty digits, which a number would change, nor 1.10, which may be a section.
_NUMBER = re.compile(r"0\.[0-9]+|0|1\.0+|[1-9][0-9]{0,7}(?:\.[0-9]{0,5}[1-9])?")
_WIDTHS = {"A": 12, "B": 80, "C": 32}
_FIXED_TIME = datetime.datetime(2000, 1, 1)


def xlsx_bytes(header: Sequence[str], rows: Sequence[Sequence[str]]) -> bytes:
    """A sheet of id, text, category and other columns, whose bytes depend on them alone."""
    for row in rows:
        if max(map(len, row)) > _LONGEST_CELL:
            raise InputError(
                f"item {shown(row[0])}: is longer than the {_LONGEST_CELL:,} characters that an "
                "Excel cell holds; write .csv or .jsonl instead."
            )
    book = Workbook(write_only=True)
    book.properties.created = book.properties.modified = _FIXED_TIME
    sheet = book.create_sheet("items")
    sheet.freeze_panes = "A2"
    for letter, width in _WIDTHS.items():
        sheet.column_dimensions[letter].width = width
    bold, wrapped = Font(bold=True), Alignment(wrap_text=True)
    # Such as confidence, which people sort by.
    numeric = {
        column
        for column in range(len(_WIDTHS), len(header))
        if all(_NUMBER.fullmatch(row[column] or "0") for row in rows)
    }
    for number, row in enumerate((header, *rows)):
        cells = []
        for column, text in enumerate(row):
            cell = WriteOnlyCell(sheet)
            if number and text and column in numeric:
                cell.value = float(text)
            elif text:
                cell.value = _ESCAPED.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
                cell.data_type = "s"
            if guard(text) != text:
                cell.quotePrefix = True
            if not number:
                cell.font = bold
            elif column == 1:
                cell.alignment = wrapped
            cells.append(cell)
        sheet.append(cells)
    buffer = io.BytesIO()
    # Not book.save, which stamps the time.
    ExcelWriter(book, zipfile.ZipFile(buffer, "w")).save()
    with zipfile.ZipFile(buffer) as archive:
        return zip_bytes({name: archive.read(name) for name in archive.namelist()})
