"""Adds to a table that is a short list of Parquet files, as the concepts and the errors are."""

from collections.abc import Callable, Sequence

import pyarrow as pa

from ontobeam.transforms.storage.store import Store

_MOST_FILES = 16


def add_part(
    store: Store,
    names: Sequence[str],
    name: str,
    rows: pa.Table,
    join: Callable[[list[pa.Table]], pa.Table],
) -> list[str]:
    """Writes `rows` as `name`, and gives the table's files. A full list's last files are joined in.

    A file is joined only once those after it have outgrown it, so a row is copied just a few times.
    """
    start = len(names)
    if start >= _MOST_FILES:
        sizes = [store.size(each) or 0 for each in names]
        outgrown = (at for at, size in enumerate(sizes) if size <= sum(sizes[at + 1 :]))
        start = next(outgrown, start - 1)
    store.write_table(name, join([*map(store.read_table, names[start:]), rows]))
    return [*names[:start], name]
