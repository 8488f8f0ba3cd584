"""Parquet with the columns of a plain corpus."""

from collections.abc import Iterator
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from ontobeam.transforms.documents import Record
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats.columns import (
    TEXT_COLUMNS,
    header_problem,
    lists_citations,
    meaning,
)
from ontobeam.transforms.formats.rows import numbered_row_records
from ontobeam.transforms.formats.sources import seekable

_BATCH_ROWS = 64
_STRING_TYPES = (pa.string(), pa.large_string(), pa.string_view())


def read_parquet(stream: IO[bytes], source: str) -> Iterator[Record]:
    with seekable(stream, source) as file:
        yield from _read_seekable(file, source)


def _read_seekable(stream: IO[bytes], source: str) -> Iterator[Record]:
    # With these, a large row group is read a page at a time.
    file = pq.ParquetFile(
        stream, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True
    )
    names = file.schema_arrow.names
    if problem := header_problem(names) or _type_problem(file.schema_arrow):
        raise InputError(f"{source}: {problem}")
    batches = file.iter_batches(_BATCH_ROWS, columns=[*filter(meaning, names)], use_threads=False)
    rows = (row for batch in batches for row in batch.to_pylist())
    numbered = lists_citations(names)
    for number, row in enumerate(rows, 1):
        position = number if numbered else None
        yield from numbered_row_records(row.items(), source, f"row {number}", position)


def _type_problem(schema: pa.Schema) -> str | None:
    for field in schema:
        kind = field.type.value_type if pa.types.is_dictionary(field.type) else field.type
        if meaning(field.name) in TEXT_COLUMNS and kind in _STRING_TYPES:
            return None
    return "none of the columns text, title and abstract is of a string type"
