"""The header and the rows of a table that people edit, be it CSV or a workbook's sheet."""

import dataclasses
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple, TypeVar

from ontobeam.ontology.readers import headers
from ontobeam.transforms.documents import Document, Record, Skipped
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats.named_columns import (
    heads_table,
    is_numbered,
    renamed,
    report_doubts,
    table_problem,
)
from ontobeam.transforms.formats.rows import BadCell, export_row_records
from ontobeam.transforms.formats.settings import ReadSettings

_ID_SAMPLE = 20
_FLOAT_ID = re.compile(r"([0-9]+)[.,]0{1,2}")


class Row(NamedTuple):
    place: str
    cells: Sequence[str | BadCell]


R = TypeVar("R", Row, headers.SplitLine)


def header_row(rows: Iterator[R], source: str, settings: ReadSettings) -> R:
    """Reads up to the header and no further."""
    row = headers.find_header(rows, lambda cells: heads_table(trimmed(cells), settings))
    names = trimmed(row.cells) if row else []
    if not (row and heads_table(names, settings)):
        raise InputError(f"{source}: {table_problem(names, settings)}")
    if problem := table_problem(names, settings):
        raise InputError(f"{source}, {row.place}: {problem}")
    return row


def table_records(
    names: list[str], rows: Iterable[Row | Skipped], source: str, settings: ReadSettings
) -> Iterator[Record]:
    report_doubts(names, settings, source)
    return _with_whole_ids(_records(names, rows, source, settings))


def trimmed(cells: Sequence[str | BadCell]) -> list[str]:
    """The cells as text, without the empty ones that spreadsheets add on the right."""
    end = len(cells)
    while end and not str(cells[end - 1]).strip():
        end -= 1
    return [str(cell) for cell in cells[:end]]


def _records(
    names: list[str], rows: Iterable[Row | Skipped], source: str, settings: ReadSettings
) -> Iterator[Record]:
    header = [name.strip() for name in names]
    columns, numbered = renamed(names, settings), is_numbered(names, settings)
    for position, row in enumerate(filter(_has_content, rows), 1):
        if isinstance(row, Skipped):
            yield row
            continue
        texts = trimmed(row.cells)
        if len(row.cells) < len(names) or len(texts) > len(names):
            reason = f"the row has {len(row.cells)} cells and the header {len(names)}"
            yield Skipped(source, row.place, reason)
        elif [text.strip() for text in texts] == header:
            yield Skipped(source, row.place, "the row repeats the header")
        else:
            cells = zip(columns, row.cells, strict=False)
            yield from export_row_records(
                cells, source, row.place, position if numbered else None, settings
            )


def _has_content(row: Row | Skipped) -> bool:
    return isinstance(row, Skipped) or any(str(cell).strip() for cell in row.cells)


def _with_whole_ids(records: Iterator[Record]) -> Iterator[Record]:
    """Turn 123.0 into 123 in a column of floats, but not among ids such as 1.0, 1.1 and 1.2."""
    sample = list(islice(records, _ID_SAMPLE))
    ids = [record.doc_id for record in sample if isinstance(record, Document)]
    are_floats = bool(ids) and all(map(_FLOAT_ID.fullmatch, ids))
    for record in chain(sample, records):
        if are_floats and isinstance(record, Document) and _FLOAT_ID.fullmatch(record.doc_id):
            record = dataclasses.replace(record, doc_id=_FLOAT_ID.sub(r"\1", record.doc_id))
        yield record
