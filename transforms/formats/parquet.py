"""Parquet with the columns of a plain corpus."""

from collections.abc import Iterator
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from ontobeam.transforms.documents import Record
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats.columns import TEXT_COLUMNS, meaning
from ontobeam.transforms.formats.named_columns import (
    is_numbered,
    renamed,
    report_doubts,
    table_problem,
)
from ontobeam.transforms.formats.rows import export_row_records
from ontobeam.transforms.formats.settings import ReadSettings
from ontobeam.transforms.formats.sources import seekable

_BATCH_ROWS = 64
_BATCH_BYTES = 32 << 20
_STRING_TYPES = (pa.string(), pa.large_string(), pa.string_view())


def read_parquet(stream: IO[bytes], source: str, settings: ReadSettings) -> Iterator[Record]:
    with seekable(stream, source) as file:
        yield from _read_seekable(file, source, settings)


def _read_seekable(stream: IO[bytes], source: str, settings: ReadSettings) -> Iterator[Record]:
    # With these, a large row group is read a page at a time.
    file = pq.ParquetFile(
        stream, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True
    )
    names = file.schema_arrow.names
    columns = dict(zip(names, renamed(names, settings), strict=True))
    if problem := table_problem(names, settings) or _type_problem(file.schema_arrow, columns):
        raise InputError(f"{source}: {problem}")
    report_doubts(names, settings, source)
    read = [name for name in names if meaning(columns[name])]
    batches = (
        batch
        for group in range(file.num_row_groups)
        for batch in file.iter_batches(_batch_rows(file, group), [group], read, use_threads=False)
    )
    rows = (row for batch in batches for row in batch.to_pylist())
    numbered = is_numbered(names, settings)
    for number, row in enumerate(rows, 1):
        position = number if numbered else None
        cells = ((columns[name], value) for name, value in row.items())
        yield from export_row_records(cells, source, f"row {number}", position, settings)


def _batch_rows(file: pq.ParquetFile, group: int) -> int:
    """A text that rows share is stored once, so each row may be as large as its whole group."""
    size = file.metadata.row_group(group).total_byte_size
    return max(1, min(_BATCH_ROWS, _BATCH_BYTES // max(size, 1)))


def _type_problem(schema: pa.Schema, columns: dict[str, str]) -> str | None:
    for field in schema:
        kind = field.type.value_type if pa.types.is_dictionary(field.type) else field.type
        if meaning(columns[field.name]) in TEXT_COLUMNS and kind in _STRING_TYPES:
            return None
    return "none of the columns text, title and abstract is of a string type"
