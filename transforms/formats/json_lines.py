"""JSON Lines: one object a line, with the columns of a plain corpus."""

import json
from collections.abc import Iterator
from typing import IO

from ontobeam.transforms.documents import Record, Skipped
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats.columns import has_document_columns, wrong_columns
from ontobeam.transforms.formats.limits import RECORD_TOO_LONG
from ontobeam.transforms.formats.lines import Line, cut_short, read_lines
from ontobeam.transforms.formats.rows import row_records


def read_json_lines(stream: IO[bytes], source: str) -> Iterator[Record]:
    is_corpus = False
    first_problem = None
    for line in read_lines(stream, source, newline=""):
        if line.text.isspace():
            continue
        try:
            row = _parse(line, source)
        except ValueError as error:
            first_problem = first_problem or f"{line.place}: {error}"
            yield Skipped(source, line.place, str(error))
            continue
        is_corpus = is_corpus or has_document_columns(row)
        if not is_corpus:
            first_problem = first_problem or f"{line.place}: {wrong_columns(list(row))}"
        yield from row_records(row.items(), source, line.place)
    if first_problem and not is_corpus:
        raise InputError(f"{source}, {first_problem}; no line holds a document")


def _parse(line: Line, source: str) -> dict[str, object]:
    if line.too_long:
        raise ValueError(RECORD_TOO_LONG)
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
