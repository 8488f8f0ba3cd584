"""Finds the header of a table that people edit, past any title, and with it the delimiter."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, Protocol, TypeVar

HEADER_WITHIN_ROWS = 50
MAX_CELL_CHARS = 16_000_000
_MAX_HEADER_CHARS = 100_000

IsHeader = Callable[[Any], bool]  # Of a row's cells.


class _Row(Protocol):
    @property
    def cells(self) -> Sequence[object]: ...


R = TypeVar("R", bound=_Row)


class SplitLine(NamedTuple):
    number: int
    text: str
    cells: list[str]
    delimiter: str

    @property
    def place(self) -> str:
        return f"line {self.number}"


class RowError(ValueError):
    """Its message begins with the row's line."""


def allow_long_cells() -> None:
    # The default refuses a cell of 131,072 characters, and can be changed only for the process.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARS))


def find_header(rows: Iterable[R], is_header: IsHeader) -> R | None:
    """Reads up to the header and no further. If there is none, gives the row most like one."""
    likeliest, most = None, 0
    for row in islice(rows, HEADER_WITHIN_ROWS):
        if is_header(row.cells):
            return row
        # One cell is a title rather than a header.
        if (filled := min(2, sum(bool(str(cell).strip()) for cell in row.cells))) > most:
            likeliest, most = row, filled
    return likeliest


def split_lines(
    lines: Iterable[str], is_header: IsHeader, delimiters: str = "\t,;"
) -> Iterator[SplitLine]:
    """Each line is split at the delimiter that makes it a header, or else gives most cells."""
    for number, text in enumerate(lines, 1):
        head = text[:_MAX_HEADER_CHARS].rstrip("\r\n")
        readers = (csv.reader([head], delimiter=each, skipinitialspace=True) for each in delimiters)
        splits = (SplitLine(number, text, next(r, []), r.dialect.delimiter) for r in readers)
        yield max(splits, key=lambda split: (is_header(split.cells), len(split.cells)))


def table_rows(lines: Iterable[str], header: SplitLine) -> Iterator[tuple[int, list[str]]]:
    """The rows after the header that aren't empty: each one's first line, and its trimmed cells."""
    allow_long_cells()
    # Strict, since otherwise a stray quote swallows the rows after it.
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    number = header.number + 1
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield number, cells
            number = header.number + reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise RowError(
                f"line {number}: a cell is over the limit of {MAX_CELL_CHARS:,} characters"
            ) from error
        raise RowError(
            f"line {number}: {error}; a cell that starts with a quote must end with one, "
            "and double those inside it"
        ) from error
