"""Memory-mapped Arrow files, and single rows read from their buffers, as scalars are slow."""

from bisect import bisect_left
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa

_STRIDE = 8


def write_arrow(path: Path, table: pa.Table) -> None:
    with pa.ipc.new_file(str(path), table.schema) as writer:
        writer.write_table(table)


def read_arrow(path: Path) -> pa.Table:
    return pa.ipc.open_file(pa.memory_map(str(path))).read_all()


class Strings:
    """A string column with no nulls."""

    def __init__(self, column: pa.ChunkedArray) -> None:
        self._array = array = _whole(column)
        self._count = len(array)
        self._bounds = _bounds(array)
        self._bytes = memoryview(array.buffers()[2] or b"")

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, row: int) -> str:
        return str(self._bytes[self._bounds[row] : self._bounds[row + 1]], "utf-8")

    def find(self, value: str) -> int | None:
        """The value's row, in a sorted column."""
        row = self.place(value)
        return row if row < self._count and self[row] == value else None

    def place(self, value: str) -> int:
        """The first row that is not less than the value, in a sorted column."""
        high = bisect_left(self._signposts, value) * _STRIDE
        return bisect_left(self, value, max(high - _STRIDE + 1, 0), min(high, self._count))

    def has_prefix(self, prefix: str) -> bool:
        row = self.place(prefix)
        return row < self._count and self[row].startswith(prefix)

    @cached_property
    def _signposts(self) -> list[str]:
        """A sample of the rows, which leaves only a search's last steps to Python."""
        return self._array[::_STRIDE].to_pylist()


class Lists:
    """A column of lists of numbers, with no nulls."""

    def __init__(self, column: pa.ChunkedArray) -> None:
        array = _whole(column)
        self._bounds = _bounds(array)
        self._values = array.values.to_numpy().data

    def __getitem__(self, row: int) -> memoryview:
        return self._values[self._bounds[row] : self._bounds[row + 1]]


def cell_reader(column: pa.ChunkedArray) -> Callable[[int], Any]:
    """Reads any column's rows, as `as_py` would give them."""
    array = _whole(column)
    read: Callable[[int], Any]
    if array.type == pa.string():
        read = Strings(column).__getitem__
    elif array.type == pa.list_(pa.string()):
        bounds, values = _bounds(array), Strings(pa.chunked_array([array.values]))

        def read(row: int) -> list[str]:
            return list(map(values.__getitem__, range(bounds[row], bounds[row + 1])))
    else:
        return lambda row: array[row].as_py()
    if not array.null_count:
        return read
    valid = array.is_valid().to_numpy(zero_copy_only=False).data
    return lambda row: read(row) if valid[row] else None


def _whole(column: pa.ChunkedArray) -> pa.Array:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()  # This copies.


def _bounds(array: pa.Array) -> memoryview:
    offsets = array.buffers()[1] if len(array) else bytes(4 * (array.offset + 1))
    return memoryview(offsets).cast("B").cast("i")[array.offset : array.offset + len(array) + 1]
