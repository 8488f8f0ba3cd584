"""Reads new files, and compares each id's winning record with the corpus's last row for that id.

As in Read, texts wait in chunks in the staging folder, and keys cross the shuffle.
"""

import gzip
import pickle
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import apache_beam as beam
import pyarrow as pa
from apache_beam.pvalue import TaggedOutput

from ontobeam.transforms.corpus.files import fetch_rows, pack, unpack
from ontobeam.transforms.corpus.latest import ScanKeys, by_bucket, last_of_each, pack_ids, split_by
from ontobeam.transforms.corpus.launch import Launch
from ontobeam.transforms.corpus.records import (
    DOCUMENT_COLUMNS,
    SCHEMA,
    Before,
    Row,
    as_revision,
    count_row,
    deletion_row,
    reused_row,
    text_hash,
)
from ontobeam.transforms.documents import Deletion, Document, Skipped
from ontobeam.transforms.pubmed.files import SourceFile, read_checked
from ontobeam.transforms.storage.store import Store

_CHUNK_RECORDS = 2000
# Of one id's records, the greatest by these wins, as with `winners.RecordKey`.
_PRECEDENCE = ("input", "deletion", "version", "position")
_OF_LAST_ROW = ["doc_id", *(name for name in SCHEMA.names if name not in DOCUMENT_COLUMNS)]


class ReadChanges(beam.PTransform):
    """Gives `documents` to annotate, `rows` that need no model, `skipped` and `counts`."""

    def __init__(self, files: Sequence[SourceFile], stored: Sequence[str], launch: Launch) -> None:
        super().__init__()
        self._files = list(files)
        self._stored = list(stored)
        self._launch = launch

    def expand(self, pipeline: Any) -> Any:
        launch, store = self._launch, self._launch.store
        parse = beam.FlatMap(_parse, store, launch.staging)
        parsed = (
            pipeline
            | "Files" >> beam.Create(enumerate(self._files))
            | "Parse" >> parse.with_outputs("ids", "skipped", main="keys")
        )
        stored = pipeline | "Stored" >> ScanKeys(store, self._stored, parsed.ids)
        picked = (
            (parsed["keys"], stored)
            | "ById" >> beam.CoGroupByKey()
            | "PickWinners" >> beam.FlatMap(_pick).with_outputs("known", "counts", main="winners")
        )
        last_rows = (
            picked.known
            | "ByDataFile" >> beam.GroupByKey()
            | "FetchLastRows" >> beam.FlatMap(_fetch, store, self._stored)
        )
        compare = beam.FlatMap(_compare, store, launch.step, launch.state["first_step"])
        compared = (
            (picked.winners, last_rows)
            | "ByChunk" >> beam.CoGroupByKey()
            | "Compare" >> compare.with_outputs("rows", "counts", main="documents")
        )
        return {
            "documents": compared.documents,
            "rows": compared.rows,
            "skipped": parsed.skipped,
            "counts": (picked.counts, compared.counts) | "Counts" >> beam.Flatten(),
        }


def _parse(numbered: tuple[int, SourceFile], store: Store, staging: str) -> Iterator[Any]:
    number, file = numbered
    records = enumerate(read_checked(file))
    while batch := list(islice(records, _CHUNK_RECORDS)):
        yield from (TaggedOutput("skipped", r) for _, r in batch if isinstance(r, Skipped))
        if not (chunk := {at: r for at, r in batch if not isinstance(r, Skipped)}):
            continue
        name = f"{staging}/{uuid.uuid4().hex}.chunk"  # Fresh, in case the bundle is retried.
        store.write(name, gzip.compress(pickle.dumps(chunk), compresslevel=1))
        keys = pa.table(
            {
                "doc_id": [record.doc_id for record in chunk.values()],
                "input": [number] * len(chunk),
                "deletion": [isinstance(record, Deletion) for record in chunk.values()],
                "version": [getattr(record, "version", 0) or 0 for record in chunk.values()],
                "position": list(chunk),
                "chunk": [name] * len(chunk),
            }
        )
        yield TaggedOutput("ids", pack_ids(keys))
        yield from by_bucket(keys)


def _pick(bucket: tuple[int, tuple[Iterable[bytes], Iterable[bytes]]]) -> Iterator[Any]:
    _, (new, old) = bucket
    keys = unpack(new)
    winners = last_of_each(keys, _PRECEDENCE)
    for chunk, own in split_by(winners, winners["chunk"].to_numpy()):
        yield chunk, own["position"].to_pylist()
    if stored := list(old):
        chunks = winners.select(["doc_id", "chunk"])
        last = last_of_each(unpack(stored), ["commit"]).join(chunks, "doc_id", use_threads=False)
        for file, own in split_by(last, last["file"].to_numpy()):
            yield TaggedOutput("known", (file, pack(own.select(["row", "chunk"]))))
    deletes = {key["doc_id"]: key["deletion"] for key in winners.to_pylist()}
    # Every record counts as lost here, and then the winners are taken off again.
    counts = Counter(
        _fate(deletes[key["doc_id"]]) for key in keys.to_pylist() if not key["deletion"]
    )
    counts[_fate(False)] -= sum(not deleted for deleted in deletes.values())
    yield TaggedOutput("counts", counts)


def _fate(deleted: bool) -> tuple[str]:
    return ("deleted_records",) if deleted else ("superseded_records",)


def _fetch(
    grouped: tuple[int, Iterable[bytes]], store: Store, names: Sequence[str]
) -> Iterator[tuple[str, bytes]]:
    file, packed = grouped
    wanted = unpack(packed).sort_by("row")
    rows = pa.concat_tables(fetch_rows(store, names[file], wanted["row"].to_pylist(), _OF_LAST_ROW))
    for chunk, own in split_by(rows, wanted["chunk"].to_numpy()):
        yield chunk, pack(own)


def _compare(
    grouped: tuple[str, tuple[Iterable[list[int]], Iterable[bytes]]],
    store: Store,
    step: int,
    first_step: int,
) -> Iterator[Any]:
    name, (winners, packed) = grouped
    chunk = pickle.loads(gzip.decompress(store.read(name)))
    last_rows = {row["doc_id"]: row for each in packed for row in unpack([each]).to_pylist()}
    counts: Counter[tuple[str, ...]] = Counter()
    for position in sorted(position for positions in winners for position in positions):
        record = chunk[position]
        last = last_rows.get(record.doc_id)
        # A row from before `first_step` is last year's, and was never in this state's counts.
        if last and not last["deleted"] and last["commit"] >= first_step:
            counts.subtract(count_row(last))
            counts[_fate(isinstance(record, Deletion))] += 1
        if outcome := _outcome(record, last):
            counts["done", outcome] += 1
            counts[("ids",)] += last is None
            if outcome == "deleted":
                yield TaggedOutput("rows", deletion_row(record.doc_id, step))
            elif last and outcome == "reused":
                yield TaggedOutput("rows", reused_row(record, last, step))
            else:
                yield as_revision(record, Before.of(last))
    yield TaggedOutput("counts", counts)


def _outcome(record: Document | Deletion, last: Row | None) -> str | None:
    if last is None or last["deleted"]:
        return None if isinstance(record, Deletion) else "added"
    if isinstance(record, Deletion):
        return "deleted"
    return "reused" if text_hash(record) == last["text_hash"] else "revised"
