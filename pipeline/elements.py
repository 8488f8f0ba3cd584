"""What Python callers may hand in as documents: texts, rows, tables, files, and their own spans."""

import logging
import os
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from operator import index
from typing import Any

import pyarrow as pa

from ontobeam.transforms.documents import Annotation, Document, Record, Skipped
from ontobeam.transforms.entity_types import type_of_label
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats.columns import ID_COLUMNS, TEXT_COLUMNS, listed, meaning
from ontobeam.transforms.formats.inputs import find_inputs
from ontobeam.transforms.formats.named_columns import is_numbered, report_doubts
from ontobeam.transforms.formats.rows import export_row_records, row_records
from ontobeam.transforms.formats.settings import DEFAULTS
from ontobeam.transforms.read import read_documents

Element = Document | Mapping[str, Any] | tuple[str, str] | str
Spanned = tuple[Element, Sequence[tuple[int, int, str]]]  # Each span's start, end and type.

_BATCH_ROWS = 1024

_log = logging.getLogger(__name__)


def as_document(element: Element, default_id: str = "") -> Document:
    """A Document, a row with a plain corpus's columns, an id and a text, or a text alone."""
    if isinstance(element, Document):
        return element
    if isinstance(element, str) and default_id:
        element = {"id": default_id, "text": element}
    elif isinstance(element, tuple) and len(element) == 2:
        element = {"id": element[0], "text": element[1]}
    if not isinstance(element, Mapping):
        raise InputError(
            f"{element!r:.60} is no document: give (id, text), a dict with id and text, "
            "or a Document"
        )
    records = row_records(((str(key), value) for key, value in element.items()), "", "")
    # A caller has no errors table to look in, so what would be skipped is raised.
    if skipped := [record for record in records if isinstance(record, Skipped)]:
        raise InputError(f"{element!r:.60}: {skipped[0].reason.partition('; the document')[0]}")
    return next(record for record in records if isinstance(record, Document))


def as_documents(given: Any) -> Iterator[Document]:
    """The rows of a table, the documents of a path, or several elements and paths."""
    if is_table(given):
        yield from _table_documents(given)
        return
    elements: Any = [given] if isinstance(given, os.PathLike) else given
    numbered = enumerate(elements, 1)
    for are_paths, run in groupby(numbered, lambda pair: isinstance(pair[1], os.PathLike)):
        if are_paths:  # Together, so that an id that two of them have is read once.
            paths = [os.fspath(path) for _, path in run]
            yield from _kept(read_documents(find_inputs(paths).files))
            continue
        for number, element in run:
            if isinstance(element, str) and os.path.isfile(element):  # noqa: PTH113  It never raises.
                advice = "is annotated as text; to read the file, give a pathlib.Path"
                warnings.warn(f"{element!r} {advice}", stacklevel=2)
            yield as_document(element, str(number))


def is_table(given: Any) -> bool:
    return isinstance(given, pa.RecordBatchReader) or hasattr(given, "columns")


def _kept(records: Iterable[Record]) -> Iterator[Document]:
    for record in records:
        if isinstance(record, Skipped):
            _log.warning("%s, %s: %s", record.source, record.place, record.reason)
        elif isinstance(record, Document):
            yield record


def _table_documents(table: Any) -> Iterator[Document]:
    """One for each row, so that the results line up with the table. A row may lack its text."""
    is_frame = hasattr(table, "iloc")
    if is_frame and meaning(str(table.index.name)) and table.index.name not in table.columns:
        table = table.reset_index()
    reader = None if is_frame else pa.RecordBatchReader.from_stream(table)
    names = [str(name) for name in (table.columns if reader is None else reader.schema.names)]
    columns = {meaning(name) for name in names}
    if columns.isdisjoint(TEXT_COLUMNS):
        raise InputError(f"a table needs the column text, title or abstract; found {listed(names)}")
    has_ids = not columns.isdisjoint(set(ID_COLUMNS) - {"extra"})
    numbered = is_numbered(names, DEFAULTS)
    report_doubts(names, DEFAULTS, "The table", has_flags=False)
    rows = _frame_rows(table) if reader is None else enumerate(_rows(reader), 1)
    for position, (label, row) in enumerate(rows, 1):
        cells = [
            (name, "" if value is None and meaning(name) in TEXT_COLUMNS else value)
            for name, value in [*row, *([] if has_ids else [("id", str(label))])]
        ]
        records = export_row_records(
            cells, "table", f"row {label}", position if numbered else None, DEFAULTS
        )
        for each in (each for each in records if isinstance(each, Skipped)):
            if not isinstance(records[0], Document):
                raise InputError(f"the table's {each.place}: {each.reason}")
            _log.warning("The table's %s: %s", each.place, each.reason)
        yield next(replace(each, source="") for each in records if isinstance(each, Document))


def _rows(reader: pa.RecordBatchReader) -> Iterator[list[tuple[str, Any]]]:
    read = [place for place, name in enumerate(reader.schema.names) if meaning(name)]
    for whole in reader:
        for start in range(0, whole.num_rows, _BATCH_ROWS):
            batch = whole.slice(start, _BATCH_ROWS).select(read)
            for values in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                yield list(zip(batch.schema.names, values, strict=True))


def _frame_rows(frame: Any) -> Iterator[tuple[Any, list[tuple[str, Any]]]]:
    """Not through Arrow, which refuses a column that mixes numbers and strings."""
    read = frame.iloc[:, [place for place, name in enumerate(frame.columns) if meaning(str(name))]]
    for label, *values in read.astype(object).where(read.notna(), None).itertuples(name=None):
        plain = (value.tolist() if hasattr(value, "tolist") else value for value in values)
        yield label, list(zip(read.columns, plain, strict=True))


def with_spans(given: Any, types: Collection[str]) -> Iterator[Document]:
    """Documents that carry annotations, from such documents, a path, or (document, spans) pairs."""
    for number, element in enumerate([given] if isinstance(given, os.PathLike) else given, 1):
        if isinstance(element, Document | os.PathLike):
            yield from as_documents([element])
        elif isinstance(element, tuple) and len(element) == 2 and not isinstance(element[1], str):
            document = as_document(element[0], str(number))
            spans = tuple(_annotation(span, document, types) for span in element[1])
            yield replace(document, annotations=spans)
        else:
            raise InputError(f"{element!r:.60} has no spans: give (text, [(start, end, type)])")


def _annotation(span: Any, document: Document, types: Collection[str]) -> Annotation:
    where = f"the span {span!r:.60} of the document {document.doc_id}"
    try:
        start, end, label = index(span[0]), index(span[1]), str(span[2])
    except (LookupError, TypeError):
        raise InputError(f"{where} is no (start, end, type)") from None
    if not 0 <= start < end <= len(document.text):
        raise InputError(f"{where} is no part of its text of {len(document.text)} characters")
    if type_of_label(label, types) not in types:
        raise InputError(f"{where} has none of the types {', '.join(types)}")
    return Annotation(start, end, label)
