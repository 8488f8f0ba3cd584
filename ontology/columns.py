"""Memory-mapped Arrow files, and single rows read from their buffers, as scalars are slow."""

from bisect import bisect_left
from pathlib import Path

import pyarrow as pa


def write_arrow(path: Path, table: pa.Table) -> None:
    with pa.ipc.new_file(str(path), table.schema) as writer:
        writer.write_table(table)


def read_arrow(path: Path) -> pa.Table:
    return pa.ipc.open_file(pa.memory_map(str(path))).read_all()


class Strings:
    """A string column with no nulls."""

    def __init__(self, column: pa.ChunkedArray) -> None:
        array = _whole(column)
        self._bounds = _bounds(array)
        self._bytes = memoryview(array.buffers()[2] or b"")

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def __getitem__(self, row: int) -> str:
        return str(self._bytes[self._bounds[row] : self._bounds[row + 1]], "utf-8")

    def find(self, value: str) -> int | None:
        """The value's row, in a sorted column."""
        row = bisect_left(self, value)
        return row if row < len(self) and self[row] == value else None


class Lists:
    """A column of lists of numbers, with no nulls."""

    def __init__(self, column: pa.ChunkedArray) -> None:
        array = _whole(column)
        self._bounds = _bounds(array)
        self._values = array.values.to_numpy().data

    def __getitem__(self, row: int) -> memoryview:
        return self._values[self._bounds[row] : self._bounds[row + 1]]


def _whole(column: pa.ChunkedArray) -> pa.Array:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()  # This copies.


def _bounds(array: pa.Array) -> memoryview:
    offsets = array.buffers()[1] if len(array) else bytes(4 * (array.offset + 1))
    return memoryview(offsets).cast("B").cast("i")[array.offset : array.offset + len(array) + 1]
