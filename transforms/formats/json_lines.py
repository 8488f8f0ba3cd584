"""JSON Lines: one object a line, with the columns of a plain corpus."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from ontobeam.transforms.documents import Record, Skipped
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats.columns import (
    ID_COLUMNS,
    has_document_columns,
    meaning,
    wrong_columns,
)
from ontobeam.transforms.formats.limits import RECORD_TOO_LONG
from ontobeam.transforms.formats.lines import Line, cut_short, read_lines
from ontobeam.transforms.formats.named_columns import (
    is_like_a_title,
    is_numbered,
    missing_column,
    renamed,
    report_doubts,
    report_unread_text,
)
from ontobeam.transforms.formats.rows import export_row_records
from ontobeam.transforms.formats.settings import ReadSettings


def read_json_lines(stream: IO[bytes], source: str, settings: ReadSettings) -> Iterator[Record]:
    is_corpus = False
    first_problem = None
    position, numbered, doubted = 0, False, False
    for line in read_lines(stream, source, "", settings.encoding):
        if line.text.isspace():
            continue
        try:
            row = _parse(line, source)
        except ValueError as error:
            first_problem = first_problem or f"{line.place}: {error}"
            yield Skipped(source, line.place, str(error))
            continue
        columns = renamed(row, settings)
        position += 1
        if position == 1:  # It stands for a header. If it has ids, so must the rest.
            has_ids = any(meaning(name) in ID_COLUMNS for name in columns)
            numbered = is_numbered(row, settings) and not has_ids
            report_doubts(row, settings, source)
            doubted = any(map(is_like_a_title, columns))
        elif not doubted and any(map(is_like_a_title, columns)):
            report_unread_text(row, settings, source)
            doubted = True
        if not is_corpus:
            problem = missing_column(list(row), settings)
            is_corpus = not problem and (numbered or has_document_columns(columns))
            first_problem = first_problem or f"{line.place}: {problem or wrong_columns(list(row))}"
        cells = zip(columns, row.values(), strict=True)
        yield from export_row_records(
            cells, source, line.place, position if numbered else None, settings
        )
    if first_problem and not is_corpus:
        raise InputError(f"{source}, {first_problem}; no line holds a document")


def _parse(line: Line, source: str) -> dict[str, object]:
    if line.too_long:
        return _exported_document(line)
    try:
        row = json.loads(line.text)
    except RecursionError as error:
        raise ValueError("the JSON is nested too deeply") from error
    except json.JSONDecodeError as error:
        left_open = error.msg.startswith("Unterminated") or not line.text.rstrip().endswith("}")
        if line.unfinished and line.text.startswith("{") and left_open:
            raise cut_short(source, line) from error
        raise ValueError(f"not valid JSON ({error.msg}: column {error.pos + 1})") from error
    if not isinstance(row, dict):
        raise ValueError("not a JSON object")
    return row


def _exported_document(line: Line) -> dict[str, object]:
    """In ontobeam's own export, the mentions come last, and only they can make a line too long."""
    document, found, _ = line.text.partition(', "mentions": [')
    with suppress(ValueError, RecursionError):
        if found and {"doc_id", "text", "title_length"} <= set(row := json.loads(document + "}")):
            return dict(row)
    raise ValueError(RECORD_TOO_LONG)
