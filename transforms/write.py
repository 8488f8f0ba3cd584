"""Write: the four tables, and then the manifest that commits them."""

import logging
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, astuple
from datetime import UTC, datetime
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import AsDict, AsList, AsSingleton

from ontobeam.ontology.index import IndexDescriptor
from ontobeam.ontology.lexicon import Lexicon
from ontobeam.transforms.documents import Document, Skipped, document_row, mention_rows
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.storage.artifacts import lexicons_of
from ontobeam.transforms.storage.counts import AddCounts, count_document, nest_counts
from ontobeam.transforms.storage.output import Output
from ontobeam.transforms.storage.tables import SCHEMAS, linked_row

_ROW_GROUP_BYTES = 16 << 20
_COMMONEST = 10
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
        rows = {
            "documents": documents | "DocumentRows" >> beam.ParDo(_DocumentFn()),
            "mentions": documents | "MentionRows" >> beam.FlatMap(mention_rows),
            "concepts": concepts,
            "errors": skipped | "ErrorRows" >> beam.Map(asdict),
        }
        written = [
            rows[table] | f"Write_{table}" >> self._parquet(table) for table in SCHEMAS
        ] | "Written" >> beam.Flatten()

        settings = self._description["settings"]
        counts = (
            parts["counts"],
            documents | beam.Map(count_document, settings["types"], settings["given_spans"]),
            skipped | "CountErrors" >> beam.Map(lambda _: Counter({("errors",): 1})),
            concepts | "CountConcepts" >> beam.Map(lambda _: Counter({("concepts",): 1})),
        ) | "Counts" >> beam.Flatten()
        commonest = concepts | "Commonest" >> beam.combiners.Top.Of(
            _COMMONEST, key=lambda row: (row["mentions"], row["concept_id"])
        )
        an_error = skipped | "AnError" >> beam.combiners.Top.Smallest(
            1, key=lambda each: (each.source, len(each.place), each.place)
        )
        return (
            counts
            | "AddCounts" >> beam.CombineGlobally(AddCounts())
            | "Commit"
            >> beam.Map(
                _commit,
                AsSingleton(commonest, []),
                AsSingleton(an_error, []),
                AsList(written),
                self._output,
                self._description,
            )
        )

    def _parquet(self, table: str) -> beam.PTransform:
        return beam.io.WriteToParquet(
            self._output.table_prefix(table),
            SCHEMAS[table],
            codec="zstd",
            file_name_suffix=".parquet",
            row_group_buffer_size=_ROW_GROUP_BYTES,
            use_compliant_nested_type=True,
        )


def _links(document: Document) -> Iterable[tuple[tuple[str, str], Counter]]:
    """Each linked concept, with its mentions counted by gene. Only a variant's have one."""
    genes: dict[tuple[str, str], Counter] = defaultdict(Counter)
    for m in document.mentions:
        if m.concept_id is not None:
            genes[m.entity_type, m.concept_id][getattr(m, "gene_id", None)] += 1
    return genes.items()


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
        (entity_type, concept_id), genes = counted
        self._lexicons = self._lexicons or lexicons_of(dict(indexes))
        row = linked_row(self._lexicons, entity_type, concept_id, genes)
        yield row | {"mentions": genes.total()}  # For the manifest; the table has no such column.


def _commit(
    counts: Counter,
    commonest: list[dict[str, Any]],
    an_error: list[Skipped],
    _written: list[str],  # Taken so that this step waits for the tables.
    output: Output,
    description: dict[str, Any],
) -> str:
    if an_error and not counts[("documents",)]:
        source, place, reason = astuple(an_error[0])
        raise InputError(f"no record could be read; {source}, {place}: {reason}")
    results = {
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "counts": nest_counts(counts, description["settings"]["types"]),
        "commonest_concepts": [
            {key: row[key] for key in ("concept_id", "name", "entity_type", "mentions")}
            for row in commonest
        ],
    }
    output.commit(description | results)
    output.discard_staging()
    return output.folder
