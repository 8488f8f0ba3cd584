"""CSV and TSV, as programs and spreadsheets save them."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO

from ontobeam.ontology.readers.headers import SplitLine, allow_long_cells, split_lines
from ontobeam.transforms.documents import Record, Skipped
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats.limits import MAX_RECORD_SIZE, RECORD_TOO_LONG
from ontobeam.transforms.formats.lines import Line, cut_short, read_lines
from ontobeam.transforms.formats.named_columns import heads_table
from ontobeam.transforms.formats.settings import DEFAULTS, ReadSettings
from ontobeam.transforms.formats.tabular import Row, header_row, table_records, trimmed

DELIMITERS = ",\t;|"


def read_delimited(stream: IO[bytes], source: str, settings: ReadSettings) -> Iterator[Record]:
    allow_long_cells()
    lines = read_lines(stream, source, "", settings.encoding)
    header = header_row(_split((line.text for line in lines), settings), source, settings)
    header = header._replace(cells=trimmed(header.cells))
    yield from table_records(header.cells, _rows(lines, header, source), source, settings)


def split_header(line: str, settings: ReadSettings = DEFAULTS) -> tuple[list[str], str]:
    """Return the line's cells and the delimiter: the one that gives a corpus's columns, if any."""
    split = next(_split([line], settings))
    return split.cells, split.delimiter


def _split(lines: Iterable[str], settings: ReadSettings) -> Iterator[SplitLine]:
    return split_lines(lines, lambda cells: heads_table(cells, settings), DELIMITERS)


def _rows(lines: Iterator[Line], header: SplitLine, source: str) -> Iterator[Row | Skipped]:
    # Web of Science quotes nothing, so a quote that a whole row leaves open is the author's.
    unquoted = header.delimiter == "\t" and {"PT", "UT"} <= set(header.cells)
    for first in lines:
        whole = unquoted and first.text.count("\t") >= len(header.cells) - 1
        cells, last = _read_row(first, None if whole else lines, header, source)
        if cells is None:
            yield Skipped(source, first.place, "a quote within a quoted cell is not doubled")
        elif len(cells) < len(header.cells) and last.unfinished and trimmed(cells):
            raise cut_short(source, last)
        else:
            yield Row(first.place, cells)


def _read_row(
    first: Line, rest: Iterator[Line] | None, header: SplitLine, source: str
) -> tuple[list[str] | None, Line]:
    """Return the cells, or None for a line with bad quoting, and the row's last line."""
    last, left_open = first, False

    def row_lines() -> Iterator[str]:
        nonlocal last, left_open
        size = 0
        for last in chain([first], rest or ()):
            size += len(last.text)
            if size > MAX_RECORD_SIZE:  # Where the next row starts is unknown, so this is fatal.
                raise InputError(f"{source}, {first.place}: {RECORD_TOO_LONG}")
            yield last.text
            left_open = rest is not None

    # A table that was typed by hand has a space after each delimiter.
    spaced = header.text.count(header.delimiter) == header.text.count(header.delimiter + " ")
    rows = csv.reader(row_lines(), delimiter=header.delimiter, skipinitialspace=spaced, strict=True)
    try:
        return next(rows), last
    except csv.Error as error:
        if left_open:
            raise InputError(
                f"{source}, {first.place}: a quoted cell is not closed properly; "
                "the file is truncated or has a stray quote"
            ) from error
    # Much TSV is written without quoting, so that a quote which opens a cell is part of its text.
    return (first.text.rstrip("\r\n").split("\t") if header.delimiter == "\t" else None), last
