"""Read: turns files into documents, each id once.

Every file is parsed once, into chunks in a scratch folder, and only the records' keys cross the
shuffle that picks the winners. So the local runner never holds the texts, a bad file stops the run
before any model does, and one large file is shared among all the workers.
"""

import gzip
import hashlib
import pickle
import uuid
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import TaggedOutput

from ontobeam.transforms.documents import Deletion, Document, Record, Skipped
from ontobeam.transforms.formats import read_records
from ontobeam.transforms.formats.pubmed import read_pubmed
from ontobeam.transforms.formats.settings import ReadSettings
from ontobeam.transforms.storage.store import Store
from ontobeam.transforms.storage.winners import RecordKey, find_losses

_CHUNK_RECORDS = 2000
_CHUNK_CHARACTERS = 4_000_000
_KEY_BUCKETS = 64

Chunk = dict[int, Document | Deletion]  # By position in the file.


class ReadDocuments(beam.PTransform):
    """Gives `documents`, `skipped`, and `counts` of the records superseded or deleted."""

    def __init__(
        self, files: Sequence[str], scratch: str, settings: ReadSettings | None = None
    ) -> None:
        super().__init__()
        self._settings = settings or ReadSettings()
        self._files = list(files)
        self._scratch = Store.at(scratch)

    def expand(self, pipeline: Any) -> Any:
        settings = replace(self._settings, downloads=())
        parsed = (
            pipeline
            | "Files" >> beam.Create(list(self._sources()))
            | "Parse"
            >> beam.FlatMap(_parse, self._scratch, settings).with_outputs(
                "keys", "skipped", main="chunks"
            )
        )
        picked = (
            parsed["keys"]
            | "ById" >> beam.GroupByKey()
            | "PickWinners"
            >> beam.FlatMap(_pick, self._files).with_outputs("skipped", "counts", main="losers")
        )
        documents = (
            (parsed.chunks, picked.losers)
            | "ChunksAndLosers" >> beam.Flatten()
            | "ByChunk" >> beam.GroupByKey()
            | "Load" >> beam.FlatMap(_load, self._scratch)
        )
        skipped = [parsed.skipped, picked.skipped]
        if not_fetched := [row for each in self._settings.downloads for row in each.skipped]:
            skipped.append(pipeline | "NotFetched" >> beam.Create(not_fetched))
        all_skipped = skipped | "Skipped" >> beam.Flatten()
        return {"documents": documents, "skipped": all_skipped, "counts": picked.counts}

    def _sources(self) -> Iterator[tuple[int, str, str]]:
        """Each input's number and name, and for a download, each of its files in turn."""
        downloads = {each.source: each.files for each in self._settings.downloads}
        for number, source in enumerate(self._files):
            if source in downloads:
                yield from ((number, source, self._shared(file)) for file in downloads[source])
            else:
                yield number, source, ""

    def _shared(self, file: str) -> str:
        """Workers may not see the launcher's disk, but they all reach the scratch folder."""
        name = f"{uuid.uuid4().hex}.download"
        with Path(file).open("rb") as original:
            self._scratch.copy_in(name, original)
        return name


def _downloaded(source: str, scratch: Store, name: str) -> Iterator[Record]:
    with scratch.stream(name) as packed, gzip.open(packed) as stream:
        for record in read_pubmed(stream, source):
            # A line of a file that is soon gone would tell the user nothing.
            if not isinstance(record, Deletion):
                record = replace(record, place=record.place.rpartition(", ")[2])
            yield record


def _parse(numbered: tuple[int, str, str], scratch: Store, settings: ReadSettings) -> Iterator[Any]:
    file, source, download = numbered
    records = _downloaded(source, scratch, download) if download else read_records(source, settings)
    chunk: Chunk = {}
    characters = 0
    for position, record in enumerate(records):
        if isinstance(record, Skipped):
            yield TaggedOutput("skipped", record)
            continue
        chunk[position] = record
        characters += len(record.text) if isinstance(record, Document) else 0
        if len(chunk) == _CHUNK_RECORDS or characters >= _CHUNK_CHARACTERS:
            yield from _spill(chunk, file, scratch)
            chunk, characters = {}, 0
    if chunk:
        yield from _spill(chunk, file, scratch)


def _spill(chunk: Chunk, file: int, scratch: Store) -> Iterator[Any]:
    # A fresh name, so that a retried bundle can't write over a chunk that is being read.
    path = f"{uuid.uuid4().hex}.chunk"
    scratch.write(path, gzip.compress(pickle.dumps(chunk), compresslevel=1))
    yield path, []
    buckets = defaultdict(list)
    for position, record in chunk.items():
        bucket = zlib.crc32(record.doc_id.encode()) % _KEY_BUCKETS
        buckets[bucket].append(tuple(_key(record, file, position, path)))
    for bucket, keys in buckets.items():
        # As bytes, since the local runner would keep each key as a dozen Python objects.
        yield TaggedOutput("keys", (bucket, zlib.compress(pickle.dumps(keys))))


def _key(record: Document | Deletion, file: int, position: int, chunk: str) -> RecordKey:
    if isinstance(record, Deletion):
        return RecordKey(record.doc_id, file, True, 0, position, b"", "", chunk)
    content = repr((record.text, record.annotations)).encode()
    digest = hashlib.blake2b(content, digest_size=8).digest()
    version = record.version or 0
    return RecordKey(record.doc_id, file, False, version, position, digest, record.place, chunk)


def _pick(bucket: tuple[int, Iterable[bytes]], files: Sequence[str]) -> Iterator[Any]:
    _, packed = bucket
    keys = (RecordKey(*key) for each in packed for key in pickle.loads(zlib.decompress(each)))
    losers = defaultdict(list)
    counts: Counter[tuple[str, ...]] = Counter()
    for loser, winner, kind in find_losses(keys):
        losers[loser.chunk].append(loser.position)
        if kind == "conflict":
            other = f"{files[winner.file]}, {winner.place}"
            reason = f"the id {loser.doc_id} comes again with other content, in {other}"
            yield TaggedOutput("skipped", Skipped(files[loser.file], loser.place, reason))
        else:
            counts[(f"{kind}_records",)] += 1
    yield from losers.items()
    yield TaggedOutput("counts", counts)


def _load(grouped: tuple[str, Iterable[list[int]]], scratch: Store) -> Iterator[Document]:
    path, losers = grouped
    lost = {position for positions in losers for position in positions}
    chunk: Chunk = pickle.loads(gzip.decompress(scratch.read(path)))
    for position, record in chunk.items():
        if isinstance(record, Document) and position not in lost:
            yield record
