"""Rewrites data files: to compact them, to annotate them again, or to end a year's baseline."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import apache_beam as beam
import pyarrow as pa
import pyarrow.compute as pc
from apache_beam.pvalue import TaggedOutput

from ontobeam.transforms.corpus.files import (
    FILE_ROWS,
    DataFile,
    DataWriter,
    fetch_rows,
    pack,
    unpack,
)
from ontobeam.transforms.corpus.latest import ScanKeys, last_of_each, pack_ids, split_by
from ontobeam.transforms.corpus.records import count_row, deletion_row, stored_revision
from ontobeam.transforms.storage.store import Store

_SHARE_ROWS = 2048  # A file is handed to workers in shares of this many rows.
_DONE = {"relink": "relinked", "rebuild": "rebuilt", "retry": "retried"}


class LastRows(beam.PTransform):
    """Gives (file's name, packed row numbers) for the rows in `chosen` that are their id's last.

    `others` are the files that may hold later ones. `narrow` gives a chosen file's ids to look for.
    Only their keys then cross the shuffle, which pays where they are a small part of the corpus.
    """

    def __init__(
        self,
        store: Store,
        chosen: Sequence[str],
        others: Sequence[DataFile],
        narrow: Callable[[Store, str], pa.Table] | None = None,
    ) -> None:
        super().__init__()
        self._store = store
        self._chosen = list(chosen)
        self._others = list(others)
        self._narrow = narrow

    def expand(self, pipeline: Any) -> beam.PCollection:
        wanted = None
        if self._narrow:
            chosen = pipeline | "Chosen" >> beam.Create(self._chosen)
            wanted = chosen | "Ids" >> beam.Map(_ids, self._store, self._narrow)
        return (
            pipeline
            | "Keys" >> ScanKeys(self._store, [*self._chosen, *self._others], wanted)
            | "ById" >> beam.GroupByKey()
            | "PickLast" >> beam.FlatMap(_pick_last, self._chosen)
        )


def _ids(name: str, store: Store, narrow: Callable[[Store, str], pa.Table]) -> bytes:
    return pack_ids(narrow(store, name))


def _pick_last(bucket: tuple[int, Iterable[bytes]], chosen: Sequence[str]) -> Iterator[Any]:
    _, packed = bucket
    last = last_of_each(unpack(packed), ["commit"]).filter(pc.field("file") < len(chosen))
    for file, own in split_by(last, last["file"].to_numpy()):
        yield chosen[file], pack(own.select(["row"]))


def _numbers(packed: Iterable[bytes]) -> list[int]:
    return unpack(packed)["row"].to_pylist()


class Compact(beam.PTransform):
    """Copies the last rows of `files` into new ones, several small files into one."""

    def __init__(self, store: Store, files: Sequence[DataFile], label: str) -> None:
        super().__init__()
        self._store = store
        self._files = files
        self._label = label

    def expand(self, pipeline: Any) -> beam.PCollection:
        bins = {}
        number = rows = 0
        for file in self._files:
            if rows >= FILE_ROWS:
                number, rows = number + 1, 0
            bins[file.name], rows = number, rows + file.rows
        return (
            pipeline
            | "LastRows" >> LastRows(self._store, list(bins), [])
            | "Bin" >> beam.Map(lambda pair: (bins[pair[0]], pair))
            | "ByBin" >> beam.GroupByKey()
            | "Copy" >> beam.Map(_copy, self._store, self._label)
        )


def _copy(one_bin: tuple[int, Iterable[tuple[str, bytes]]], store: Store, label: str) -> DataFile:
    _, pairs = one_bin
    by_file: dict[str, list[bytes]] = {}
    for name, packed in pairs:
        by_file.setdefault(name, []).append(packed)
    writer = DataWriter(store, label)
    for name in sorted(by_file):
        for rows in fetch_rows(store, name, _numbers(by_file[name])):
            writer.add_table(rows)
    return writer.close()


class ReadStored(beam.PTransform):
    """From `LastRows`, gives `documents` to annotate again, and the `rows` that stay the same."""

    def __init__(self, store: Store, kind: str) -> None:
        super().__init__()
        self._load = beam.FlatMap(_load, store, kind)

    def expand(self, last_rows: beam.PCollection) -> Any:
        return (
            last_rows
            | "Share" >> beam.FlatMapTuple(_share)
            | "ByShare" >> beam.GroupByKey()
            | "Load" >> self._load.with_outputs("rows", "counts", main="documents")
        )


def _share(name: str, packed: bytes) -> Iterator[tuple[str, bytes]]:
    rows = unpack([packed])
    for share, own in split_by(rows, rows["row"].to_numpy() // _SHARE_ROWS):
        yield f"{share} {name}", pack(own)


def _load(grouped: tuple[str, Iterable[bytes]], store: Store, kind: str) -> Iterator[Any]:
    share, packed = grouped
    counts: Counter[tuple[str, ...]] = Counter()
    for rows in fetch_rows(store, share.partition(" ")[2], _numbers(packed)):
        for row in rows.drop_columns(["mentions", "relations"]).to_pylist():
            row |= {} if row["deleted"] else {"mentions": [], "relations": []}
            if kind == "retry":  # It adds to the corpus, where the others replace it.
                if not row["error"]:
                    continue
                counts.subtract(count_row(row))
            if row["deleted"] or (kind == "relink" and row["spans"] is None):
                yield TaggedOutput("rows", row)
            else:
                counts["done", _DONE[kind]] += 1
                yield stored_revision(row, kind)
    yield TaggedOutput("counts", counts)


class DeleteStored(beam.PTransform):
    """From `LastRows`, gives a deletion's row for each, and `counts`."""

    def __init__(self, store: Store, step: int) -> None:
        super().__init__()
        self._delete = beam.FlatMap(_delete, store, step)

    def expand(self, last_rows: beam.PCollection) -> Any:
        return (
            last_rows
            | "ByFile" >> beam.GroupByKey()
            | "Delete" >> self._delete.with_outputs("counts", main="rows")
        )


def _delete(grouped: tuple[str, Iterable[bytes]], store: Store, step: int) -> Iterator[Any]:
    name, packed = grouped
    columns = ("doc_id", "commit", "deleted")
    rows = pa.concat_tables(fetch_rows(store, name, _numbers(packed), columns)).to_pylist()
    for row in rows:  # An earlier deletion keeps its commit number, or --since would list it again.
        yield deletion_row(row["doc_id"], row["commit"] if row["deleted"] else step)
    yield TaggedOutput(
        "counts", Counter({("done", "deleted"): sum(not r["deleted"] for r in rows)})
    )
