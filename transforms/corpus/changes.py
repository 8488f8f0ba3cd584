"""Reads new files, and compares each id's winning record with the corpus's last row for that id.

As in Read, texts wait in chunks in the staging folder, and keys cross the shuffle.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import apache_beam as beam
import pyarrow as pa
from apache_beam.pvalue import TaggedOutput

from ontobeam.transforms.corpus.files import DataFile, fetch_rows, pack, unpack
from ontobeam.transforms.corpus.latest import ScanKeys, last_of_each, pack_ids, split_by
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
from ontobeam.transforms.storage.chunks import load_chunk, pack_keys, spill, unpack_keys
from ontobeam.transforms.storage.store import Store
from ontobeam.transforms.storage.winners import find_winners

_OF_LAST_ROW = ["doc_id", *(name for name in SCHEMA.names if name not in DOCUMENT_COLUMNS)]


class ReadChanges(beam.PTransform):
    """Gives `documents` to annotate, `rows` that need no model, `skipped` and `counts`."""

    def __init__(
        self, files: Sequence[SourceFile], stored: Sequence[DataFile], launch: Launch
    ) -> None:
        super().__init__()
        self._files = list(files)
        self._stored = list(stored)
        self._launch = launch

    def expand(self, pipeline: Any) -> Any:
        launch, store = self._launch, self._launch.store
        staging = Store(store.url(launch.staging))
        parse = beam.FlatMap(_parse, staging)
        parsed = (
            pipeline
            | "Files" >> beam.Create(enumerate(self._files))
            | "Parse" >> parse.with_outputs("ids", "skipped", "counts", main="keys")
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
            | "FetchLastRows" >> beam.FlatMap(_fetch, store, [each.name for each in self._stored])
        )
        compare = beam.FlatMap(_compare, staging, launch.step, launch.state["first_step"])
        compared = (
            (picked.winners, last_rows)
            | "ByChunk" >> beam.CoGroupByKey()
            | "Compare" >> compare.with_outputs("rows", "counts", main="documents")
        )
        return {
            "documents": compared.documents,
            "rows": compared.rows,
            "skipped": parsed.skipped,
            "counts": (parsed.counts, picked.counts, compared.counts) | "Counts" >> beam.Flatten(),
        }


def _parse(numbered: tuple[int, SourceFile], staging: Store) -> Iterator[Any]:
    number, file = numbered
    for spilled in spill(read_checked(file), number, staging):
        if isinstance(spilled, Skipped):
            yield TaggedOutput("skipped", spilled)
        else:
            yield TaggedOutput("ids", pack_ids(pa.table({"doc_id": [k.doc_id for k in spilled]})))
            yield from pack_keys(spilled)
            if any(key.deletion for key in spilled):
                yield TaggedOutput("counts", Counter({("deleting", file.location): 1}))


def _pick(bucket: tuple[int, tuple[Iterable[bytes], Iterable[bytes]]]) -> Iterator[Any]:
    """Gives each chunk its winners, and each data file the rows that those will replace."""
    _, (new, old) = bucket
    positions, chunks = defaultdict(list), {}
    counts: Counter[tuple[str, ...]] = Counter()
    for winner, losers in find_winners(unpack_keys(new)):
        positions[winner.chunk].append(winner.position)
        chunks[winner.doc_id] = winner.chunk
        counts[_fate(winner.deletion)] += sum(not loser.deletion for loser in losers)
    yield from positions.items()
    yield TaggedOutput("counts", counts)
    if stored := list(old):
        last = last_of_each(unpack(stored), ["commit"])
        last = last.append_column("chunk", [[chunks[each] for each in last["doc_id"].to_pylist()]])
        for file, own in split_by(last, last["file"].to_numpy()):
            yield TaggedOutput("known", (file, pack(own.select(["row", "chunk"]))))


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
    staging: Store,
    step: int,
    first_step: int,
) -> Iterator[Any]:
    name, (winners, packed) = grouped
    chunk = load_chunk(staging, name)
    last_rows = {row["doc_id"]: row for each in packed for row in unpack([each]).to_pylist()}
    counts: Counter[tuple[str, ...]] = Counter()
    for position in sorted(position for positions in winners for position in positions):
        record = chunk[position]
        last = last_rows.get(record.doc_id)
        # A new baseline's counts start from nothing, so last year's rows aren't subtracted.
        if last and not last["deleted"] and last["commit"] >= first_step:
            counts.subtract(count_row(last))
            counts[_fate(isinstance(record, Deletion))] += 1
        elif last and not last["deleted"]:
            counts[("met",)] += 1
        if outcome := _outcome(record, last):
            counts["done", outcome] += 1
            counts[("ids",)] += last is None
            if isinstance(record, Deletion):
                yield TaggedOutput("rows", deletion_row(record.doc_id, step))
            elif last and outcome == "reused" and not last["error"]:
                yield TaggedOutput("rows", reused_row(record, last, step))
            else:
                failed = outcome == "reused"  # With this very text.
                yield as_revision(replace(record, failed_before=failed), Before.of(last))
    yield TaggedOutput("counts", counts)


def _outcome(record: Document | Deletion, last: Row | None) -> str | None:
    if last is None or last["deleted"]:
        return None if isinstance(record, Deletion) else "added"
    if isinstance(record, Deletion):
        return "deleted"
    return "reused" if text_hash(record) == last["text_hash"] else "revised"
