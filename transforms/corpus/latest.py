"""Finds each id's last row in the table, from one scan of its ids and commit numbers."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ontobeam.transforms.corpus.files import pack, scan_keys, unpack
from ontobeam.transforms.storage.chunks import bucket_of
from ontobeam.transforms.storage.store import Store


class ScanKeys(beam.PTransform):
    """Gives (bucket, packed keys): `doc_id`, `commit`, `row`, and `file`, a place in `names`.

    `wanted` holds packed tables of the ids to look for. Without it, every row's key is given.
    """

    def __init__(
        self, store: Store, names: Sequence[str], wanted: beam.PCollection | None = None
    ) -> None:
        super().__init__()
        self._scan = _ScanFn(store)
        self._names = list(names)
        self._wanted = wanted

    def expand(self, pipeline: Any) -> beam.PCollection:
        wanted = None if self._wanted is None else beam.pvalue.AsIter(self._wanted)
        files = pipeline | "DataFiles" >> beam.Create(enumerate(self._names))
        return files | "Scan" >> beam.ParDo(self._scan, wanted)


class _ScanFn(beam.DoFn):
    def __init__(self, store: Store) -> None:
        self._store = store
        self._ids: pa.Array | None = None

    def process(
        self, numbered: tuple[int, str], wanted: Iterable[bytes] | None
    ) -> Iterator[tuple[int, bytes]]:
        if wanted is not None and self._ids is None:
            none = pack(pa.table({"doc_id": pa.array([], pa.string())}))
            self._ids = unpack([none, *wanted])["doc_id"].combine_chunks()
        file, name = numbered
        keys = scan_keys(self._store, name, self._ids)
        yield from by_bucket(keys.append_column("file", pa.repeat(file, len(keys))))


def pack_ids(keys: pa.Table) -> bytes:
    return pack(pa.table({"doc_id": keys["doc_id"]}))


def by_bucket(keys: pa.Table) -> Iterator[tuple[int, bytes]]:
    buckets = [bucket_of(doc_id) for doc_id in keys["doc_id"].to_pylist()]
    for bucket, own in split_by(keys, np.array(buckets)):
        yield bucket, pack(own)


def split_by(table: pa.Table, values: np.ndarray) -> Iterator[tuple[Any, pa.Table]]:
    order = np.argsort(values, kind="stable")
    distinct, starts, counts = np.unique(values[order], return_index=True, return_counts=True)
    for value, start, count in zip(distinct.tolist(), starts, counts, strict=True):
        yield value, table.take(order[start : start + count])


def last_of_each(keys: pa.Table, order: Sequence[str]) -> pa.Table:
    """Each id's greatest key, by these columns."""
    keys = keys.sort_by([("doc_id", "ascending"), *((name, "descending") for name in order)])
    ids = keys["doc_id"].combine_chunks()
    return keys.filter(pa.concat_arrays([pa.array([True]), pc.not_equal(ids[1:], ids[:-1])]))
