"""Finds each id's last row in the table, from one scan of its ids and commit numbers."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ontobeam.transforms.corpus.files import DataFile, pack, scan_keys, unpack
from ontobeam.transforms.storage.chunks import bucket_of
from ontobeam.transforms.storage.store import Store

_Bounded = tuple[str, str | None, str | None]


class ScanKeys(beam.PTransform):
    """Gives (bucket, packed keys): `doc_id`, `commit`, `row`, and `file`, a place in `names`.

    `wanted` holds packed tables of the ids to look for. Without it, every row's key is given.
    A file that is given as a DataFile isn't opened unless a wanted id lies within its bounds. So a
    baseline's file, which has a range of PMIDs to itself, costs no more for coming late.
    """

    def __init__(
        self, store: Store, names: Sequence[str | DataFile], wanted: beam.PCollection | None = None
    ) -> None:
        super().__init__()
        self._scan = _ScanFn(store)
        self._names = [_bounded(each) for each in names]
        self._wanted = wanted

    def expand(self, pipeline: Any) -> beam.PCollection:
        wanted = None if self._wanted is None else beam.pvalue.AsIter(self._wanted)
        files = pipeline | "DataFiles" >> beam.Create(enumerate(self._names))
        return files | "Scan" >> beam.ParDo(self._scan, wanted)


def _bounded(file: str | DataFile) -> _Bounded:
    return (file, None, None) if isinstance(file, str) else (file.name, file.least, file.greatest)


class _ScanFn(beam.DoFn):
    def __init__(self, store: Store) -> None:
        self._store = store
        self._ids: pa.Array | None = None

    def process(
        self, numbered: tuple[int, _Bounded], wanted: Iterable[bytes] | None
    ) -> Iterator[tuple[int, bytes]]:
        if wanted is not None and self._ids is None:
            none = pack(pa.table({"doc_id": pa.array([], pa.string())}))
            self._ids = unpack([none, *wanted])["doc_id"].combine_chunks().sort()
        file, (name, least, greatest) = numbered
        if self._ids is not None and least is not None and greatest is not None:
            at = bisect_left(self._ids, least, key=pa.StringScalar.as_py)
            if at == len(self._ids) or self._ids[at].as_py() > greatest:
                return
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
