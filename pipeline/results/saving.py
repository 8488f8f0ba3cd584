"""Streams a DuckDB relation: a row at a time, or into a CSV or Parquet file."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from ontobeam.transforms.errors import InputError
from ontobeam.transforms.writers.delimited import write_csv

_NUMBERS = ("int", "integer", "float", "double", "decimal")  # The ends of DuckDB's names for them.
_NESTED = ("list", "array", "struct", "map")
_BATCH_ROWS = 1024


def batches(rows: duckdb.DuckDBPyRelation, size: int) -> pa.RecordBatchReader:
    reader = rows.to_arrow_reader(size)

    def read() -> Iterator[pa.RecordBatch]:
        try:
            yield from reader
        except OSError as error:  # How Arrow passes on an error that DuckDB meets part way.
            raise InputError(str(error).strip()) from error

    return pa.RecordBatchReader.from_batches(reader.schema, read())


def each_row(rows: duckdb.DuckDBPyRelation) -> Iterator[dict[str, Any]]:
    return (row for batch in batches(rows, _BATCH_ROWS) for row in batch.to_pylist())


def save_csv(rows: duckdb.DuckDBPyRelation, stream: IO[bytes]) -> Counter[str]:
    # By position, so that no column's name becomes SQL.
    cells = ", ".join(_cell(f"#{place}", kind.id) for place, kind in enumerate(rows.types, 1))
    flat = batches(rows.project(cells), _BATCH_ROWS)
    schema = pa.schema(zip(rows.columns, flat.schema.types, strict=True))
    named = (batch.rename_columns(schema.names) for batch in flat)
    return write_csv(pa.RecordBatchReader.from_batches(schema, named), stream)


def _cell(column: str, kind: str) -> str:
    if kind.endswith(_NUMBERS):
        return column
    return f"to_json({column})::VARCHAR" if kind in _NESTED else f"{column}::VARCHAR"


def save_parquet(row_groups: pa.RecordBatchReader, path: Path) -> None:
    schema = row_groups.schema
    with path.open("wb") as stream, pq.ParquetWriter(stream, schema, compression="zstd") as writer:
        for row_group in row_groups:
            writer.write_batch(row_group)
