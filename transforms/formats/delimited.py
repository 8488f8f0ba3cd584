"""CSV and TSV, as programs and spreadsheets save them."""

import csv
import dataclasses
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO, NamedTuple

from ontobeam.transforms.documents import Document, Record, Skipped
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats.limits import MAX_RECORD_SIZE, RECORD_TOO_LONG
from ontobeam.transforms.formats.lines import Line, cut_short, read_lines
from ontobeam.transforms.formats.rows import (
    has_document_columns,
    header_problem,
    row_records,
    wrong_columns,
)

_DELIMITERS = ",\t;|"
_HEADER_WITHIN_LINES = 50
_MAX_HEADER_CHARS = 100_000
_ID_SAMPLE = 20
_FLOAT_ID = re.compile(r"([0-9]+)[.,]0{1,2}")


class _Header(NamedTuple):
    names: list[str]
    delimiter: str
    spaced: bool  # Typed by hand, with a space after each delimiter.


def read_delimited(stream: IO[bytes], source: str) -> Iterator[Record]:
    # The default refuses a cell of 131,072 characters, and can be changed only for the process.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_SIZE))
    lines = read_lines(stream, source, newline="")
    header = _find_header(lines, source)
    yield from _with_whole_ids(_records(lines, header, source))


def split_header(line: str) -> tuple[list[str], str]:
    """Return the line's cells and the delimiter: the one that gives a corpus's columns, if any."""
    line = line[:_MAX_HEADER_CHARS].rstrip("\r\n")
    splits = [
        (next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []), delimiter)
        for delimiter in _DELIMITERS
    ]
    return max(splits, key=lambda split: (has_document_columns(split[0]), len(split[0])))


def _find_header(lines: Iterator[Line], source: str) -> _Header:
    first_row: list[str] = []
    for line in islice(lines, _HEADER_WITHIN_LINES):
        cells, delimiter = split_header(line.text)
        if has_document_columns(cells):
            if problem := header_problem(cells):
                raise InputError(f"{source}, {line.place}: {problem}")
            spaced = line.text.count(delimiter) == line.text.count(delimiter + " ")
            return _Header(_trimmed(cells), delimiter, spaced)
        if len(first_row) < 2:  # One cell is a title rather than a header.
            first_row = _trimmed(cells) or first_row
    raise InputError(f"{source}: {wrong_columns(first_row)}")


def _records(lines: Iterator[Line], header: _Header, source: str) -> Iterator[Record]:
    names = header.names
    for first in lines:
        cells, last = _read_row(first, lines, header, source)
        if cells is None:
            yield Skipped(source, first.place, "a quote within a quoted cell is not doubled")
        elif not _trimmed(cells):
            continue
        elif len(cells) < len(names) and last.unfinished:
            raise cut_short(source, last)
        elif len(cells) < len(names) or len(_trimmed(cells)) > len(names):
            reason = f"the row has {len(cells)} cells and the header {len(names)}"
            yield Skipped(source, first.place, reason)
        elif all(cell.strip() == name.strip() for cell, name in zip(cells, names, strict=False)):
            yield Skipped(source, first.place, "the row repeats the header")
        else:
            yield from row_records(zip(names, cells, strict=False), source, first.place)


def _read_row(
    first: Line, rest: Iterator[Line], header: _Header, source: str
) -> tuple[list[str] | None, Line]:
    """Return the cells, or None for a line with bad quoting, and the row's last line."""
    last, left_open = first, False

    def row_lines() -> Iterator[str]:
        nonlocal last, left_open
        size = 0
        for last in chain([first], rest):
            size += len(last.text)
            if size > MAX_RECORD_SIZE:  # Where the next row starts is unknown, so this is fatal.
                raise InputError(f"{source}, {first.place}: {RECORD_TOO_LONG}")
            yield last.text
            left_open = True

    rows = csv.reader(
        row_lines(), delimiter=header.delimiter, skipinitialspace=header.spaced, strict=True
    )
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


def _with_whole_ids(records: Iterator[Record]) -> Iterable[Record]:
    """Turn 123.0 into 123 in a column of floats, but not among ids such as 1.0, 1.1 and 1.2."""
    sample = list(islice(records, _ID_SAMPLE))
    ids = [record.doc_id for record in sample if isinstance(record, Document)]
    are_floats = bool(ids) and all(map(_FLOAT_ID.fullmatch, ids))
    for record in chain(sample, records):
        if are_floats and isinstance(record, Document) and _FLOAT_ID.fullmatch(record.doc_id):
            record = dataclasses.replace(record, doc_id=_FLOAT_ID.sub(r"\1", record.doc_id))
        yield record


def _trimmed(cells: list[str]) -> list[str]:
    """Without the empty cells that spreadsheets add on the right."""
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]
