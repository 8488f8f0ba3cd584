"""Excel workbooks: each visible sheet is a table."""

import datetime
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import IO, Any

import openpyxl
from openpyxl.utils.escape import unescape

from ontobeam.transforms.documents import Record, Skipped
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats.limits import MAX_WORKBOOK_BYTES
from ontobeam.transforms.formats.rows import BadCell
from ontobeam.transforms.formats.settings import ReadSettings
from ontobeam.transforms.formats.sources import seekable
from ontobeam.transforms.formats.tabular import Row, header_row, table_records, trimmed


def read_xlsx(stream: IO[bytes], source: str, settings: ReadSettings) -> Iterator[Record]:
    with _sheets(stream, source) as sheets:
        yield from _records(sheets, source, settings)


def visible_sheets(stream: IO[bytes], source: str) -> Iterator[Iterator[Row]]:
    with _sheets(stream, source) as sheets:
        yield from (_rows(*sheet) for sheet in sheets if sheet[0].sheet_state == "visible")


@contextmanager
def _sheets(stream: IO[bytes], source: str) -> Iterator[list[tuple[Any, Any]]]:
    with seekable(stream, source) as file:
        _check_archive(file, source)
        # openpyxl gives formulas or their results, and only both tell a result that is missing.
        with closing(_load(file, True)) as results, closing(_load(file, False)) as formulas:
            yield list(zip(results.worksheets, formulas.worksheets, strict=True))


def _check_archive(file: IO[bytes], source: str) -> None:
    try:
        with zipfile.ZipFile(file) as archive:
            size = sum(part.file_size for part in archive.infolist())
    except zipfile.BadZipFile as error:
        raise InputError(
            f"{source}: not an xlsx workbook; it is truncated, encrypted or of another format"
        ) from error
    if size > MAX_WORKBOOK_BYTES:
        raise InputError(f"{source}: the workbook is too large; save it as CSV")


def _load(file: IO[bytes], results: bool) -> Any:
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # They are about styles.
        return openpyxl.load_workbook(file, read_only=True, data_only=results, keep_links=False)


def _records(
    sheets: list[tuple[Any, Any]], source: str, settings: ReadSettings
) -> Iterator[Record]:
    unread, found = [], False
    for sheet, formulas in sheets:
        place = f"sheet {sheet.title!r}"
        if not any(trimmed(row.cells) for row in _rows(sheet, formulas)):
            continue
        if sheet.sheet_state != "visible":
            unread.append(Skipped(source, place, "the sheet is hidden"))
            continue
        rows = _rows(sheet, formulas)
        try:
            names = trimmed(header_row(rows, source, settings).cells)
        except InputError as error:
            reason = str(error).removeprefix(source).partition(": ")[2]
            unread.append(Skipped(source, place, reason))
            continue
        found = True
        # A sheet doesn't store the empty cells at the end of a row.
        padded = (Row(at, [*cells, *[""] * (len(names) - len(cells))]) for at, cells in rows)
        yield from table_records(names, padded, source, settings)
    if not found:
        reasons = "; ".join(f"{each.place}: {each.reason}" for each in unread[:5])
        raise InputError(f"{source}: {reasons or 'the workbook is empty'}")
    yield from unread


def _rows(results: Any, formulas: Any) -> Iterator[Row]:
    # Some programs state a sheet's size wrongly, and rows beyond it would be lost.
    results.reset_dimensions()
    formulas.reset_dimensions()
    for number, (cells, written) in enumerate(zip(results.rows, formulas.rows, strict=True), 1):
        yield Row(f"sheet {results.title!r}, row {number}", [*map(_cell, cells, written)])


def _cell(cell: Any, written: Any) -> str | BadCell:
    """The cell as CSV would have it, but with a number's digits whatever its format."""
    value = cell.value
    if value is None and written.data_type == "f" and cell.data_type != "str":
        return BadCell("is a formula with no saved result; save the workbook in a spreadsheet")
    if cell.data_type == "e":
        return "" if value == "#N/A" else BadCell(f"is the error {value}")
    if isinstance(value, str):
        return unescape(value)  # Excel writes a carriage return as _x000D_.
    if isinstance(value, datetime.date):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    return "" if value is None else str(value)
