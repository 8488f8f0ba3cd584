"""Write: the tables, and then the manifest that commits them."""

import logging
import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, astuple
from datetime import UTC, datetime
from typing import Any

import apache_beam as beam
import pyarrow as pa
from apache_beam.pvalue import AsDict, AsList, AsSingleton
from apache_beam.transforms.window import GlobalWindows

from ontobeam.ontology.addresses import public_address
from ontobeam.ontology.index import IndexDescriptor
from ontobeam.ontology.lexicon import Lexicon
from ontobeam.transforms.documents import (
    Document,
    Skipped,
    document_row,
    mention_rows,
    relation_rows,
)
from ontobeam.transforms.errors import InputError, OutputError
from ontobeam.transforms.storage.artifacts import lexicons_of
from ontobeam.transforms.storage.commit import Shard, read_manifest
from ontobeam.transforms.storage.counts import AddCounts, count_document, count_error, nest_counts
from ontobeam.transforms.storage.output import Output
from ontobeam.transforms.storage.store import ParquetStream
from ontobeam.transforms.storage.tables import SCHEMAS, failures, linked_row

_BATCH_ROWS = 1000
_ROW_GROUP_BYTES = 16 << 20
_COMMONEST = 10
_HANDFUL = 5  # If more documents than this fail and none succeeds, the fault isn't theirs.
_PROGRESS_SECONDS = 10

_log = logging.getLogger(__name__)


class WriteRun(beam.PTransform):
    """Takes the PCollections `documents`, `skipped`, `counts` and `indexes`, in a dict.

    `description` is the part of the manifest that is known before the run.
    """

    def __init__(self, output: Output, description: dict[str, Any]) -> None:
        super().__init__()
        self._output = output
        self._description = description

    def expand(self, parts: Any) -> beam.PCollection:
        documents, skipped = parts["documents"], parts["skipped"]
        concepts = (
            documents
            | "Links" >> beam.FlatMap(_links)
            | "CountLinks" >> beam.CombinePerKey(AddCounts())
            | "Concepts" >> beam.ParDo(_ConceptFn(), AsDict(parts["indexes"]))
        )
        failed = documents | "Failures" >> beam.FlatMap(failures)
        errors = (skipped, failed) | "Errors" >> beam.Flatten()
        rows = {
            "documents": documents | "DocumentRows" >> beam.ParDo(_DocumentFn()),
            "mentions": documents | "MentionRows" >> beam.FlatMap(mention_rows),
            "concepts": concepts,
            "relations": documents | "RelationRows" >> beam.FlatMap(relation_rows),
            "errors": errors | "ErrorRows" >> beam.Map(asdict),
        }
        written = [
            rows[table]
            | f"Write_{table}" >> beam.ParDo(_TableFn(self._output, table)).with_output_types(Any)
            for table in SCHEMAS
        ] | "Written" >> beam.Flatten()

        settings = self._description["settings"]
        counts = (
            parts["counts"],
            documents | beam.Map(count_document, settings["types"], settings["given_spans"]),
            skipped | "CountErrors" >> beam.Map(count_error),
            concepts | "CountConcepts" >> beam.Map(lambda _: Counter({("concepts",): 1})),
        ) | "Counts" >> beam.Flatten()
        commonest = concepts | "Commonest" >> beam.combiners.Top.Of(
            _COMMONEST, key=lambda row: (row["mentions"], row["concept_id"])
        )
        an_error = skipped | "AnError" >> beam.combiners.Top.Smallest(1, key=_in_order)
        a_failure = failed | "AFailure" >> beam.combiners.Top.Smallest(1, key=_in_order)
        return (
            counts
            | "AddCounts" >> beam.CombineGlobally(AddCounts())
            | "Commit"
            >> beam.Map(
                _commit,
                AsSingleton(commonest, []),
                AsSingleton(an_error, []),
                AsSingleton(a_failure, []),
                AsList(written),
                self._output,
                self._description,
            )
        )


class _ShardWriter:
    """A file of one table. Its name is random, so a retried bundle overwrites nothing."""

    def __init__(self, output: Output, table: str) -> None:
        self._table = table
        self._name = f"{table}/{uuid.uuid4().hex}.parquet"
        self._file = ParquetStream(output.store, f"{output.staging}/{self._name}", SCHEMAS[table])
        self._rows: list[dict[str, Any]] = []
        self._group = SCHEMAS[table].empty_table()

    def add(self, row: dict[str, Any]) -> None:
        self._rows.append(row)
        if len(self._rows) == _BATCH_ROWS:
            self._flush(_ROW_GROUP_BYTES)

    def close(self) -> Shard:
        self._flush(0)
        return Shard(self._table, self._name, self._file.close())

    def _flush(self, least_bytes: int) -> None:
        rows, self._rows, schema = self._rows, [], self._group.schema
        self._group = pa.concat_tables([self._group, pa.Table.from_pylist(rows, schema)])
        if len(self._group) and self._group.get_total_buffer_size() >= least_bytes:
            self._file.write(self._group)
            self._group = schema.empty_table()


class _TableFn(beam.DoFn):
    def __init__(self, output: Output, table: str) -> None:
        self._output = output
        self._table = table

    def start_bundle(self) -> None:
        self._writer: _ShardWriter | None = None

    def process(self, row: dict[str, Any]) -> None:
        self._writer = self._writer or _ShardWriter(self._output, self._table)
        self._writer.add(row)

    def finish_bundle(self) -> Iterator[Any]:
        if self._writer:
            yield GlobalWindows.windowed_value(self._writer.close())


def _links(document: Document) -> Iterable[tuple[tuple[str, str], Counter]]:
    """Each linked concept, with its mentions counted by gene and by xref. Variants have them."""
    counts: dict[tuple[str, str], Counter] = defaultdict(Counter)
    for m in document.mentions:
        if m.concept_id is not None:
            own = counts[m.entity_type, m.concept_id]
            own.update([("gene", m.gene_id), *(("xref", xref) for xref in m.xrefs)])
    return counts.items()


def _in_order(error: Skipped) -> tuple[str, int, str]:
    return error.source, len(error.place), error.place


class Progress:
    def __init__(self) -> None:
        self._done = 0
        self._reported_at = time.monotonic()

    def add(self) -> None:
        self._done += 1
        if time.monotonic() - self._reported_at > _PROGRESS_SECONDS and self._done % 100 == 0:
            _log.info("Annotated %s documents", f"{self._done:,}")
            self._reported_at = time.monotonic()


class _DocumentFn(beam.DoFn):
    def setup(self) -> None:
        self._progress = Progress()

    def process(self, document: Document) -> Iterator[dict[str, Any]]:
        yield document_row(document)
        self._progress.add()


class _ConceptFn(beam.DoFn):
    def setup(self) -> None:
        self._lexicons: Callable[[str], Lexicon | None] | None = None

    def process(
        self, counted: tuple[tuple[str, str], Counter], indexes: Mapping[str, IndexDescriptor]
    ) -> Iterator[dict[str, Any]]:
        (entity_type, concept_id), counts = counted
        genes = Counter({key: count for (kind, key), count in counts.items() if kind == "gene"})
        xrefs = (key for kind, key in counts if kind == "xref")
        self._lexicons = self._lexicons or lexicons_of(dict(indexes))
        row = linked_row(self._lexicons, entity_type, concept_id, genes, xrefs)
        yield row | {"mentions": genes.total()}  # For the manifest; the table has no such column.


def _commit(
    counts: Counter,
    commonest: list[dict[str, Any]],
    an_error: list[Skipped],
    a_failure: list[Skipped],
    written: list[Shard],
    output: Output,
    description: dict[str, Any],
) -> str:
    _check_worth_committing(counts, an_error, a_failure, output)
    results = {
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "counts": nest_counts(counts, description["settings"]["types"]),
        "unmatched_overrides": [
            rule
            for rule in description.get("unmatched_overrides", ())
            if not counts["rules", rule["place"]]
        ],
        "commonest_concepts": [
            {key: row[key] for key in ("concept_id", "name", "entity_type", "mentions")}
            for row in commonest
        ],
    }
    # A table with no rows still gets a file, which tells readers its columns.
    empty = SCHEMAS.keys() - {shard.table for shard in written}
    shards = (*written, *(_ShardWriter(output, table).close() for table in empty))
    output.commit(shards, description | results)
    return output.store.shown()


def _check_worth_committing(
    counts: Counter, an_error: list[Skipped], a_failure: list[Skipped], output: Output
) -> None:
    documents, failed = counts[("documents",)], counts[("failed_documents",)]
    if documents > failed or output.committed():
        return
    if an_error and not documents:
        source, place, reason = astuple(an_error[0])
        raise InputError(f"no record could be read; {public_address(source)}, {place}: {reason}")
    if failed > _HANDFUL:
        raise OutputError(
            f"all {failed:,} documents failed, so nothing was committed; {a_failure[0].reason}"
        )
    earlier = (read_manifest(output.store) or {}).get("counts", {})
    if earlier.get("documents", 0) > earlier.get("failed_documents", 0):
        cause = a_failure[0].reason if failed else "the input holds no documents"
        raise InputError(
            f"{cause}, so the earlier result in {output.store.shown()} is not replaced"
        )
