"""Writes a result in another format, in a fixed order and in bounded memory."""

import json
import logging
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import smart_open

from ontobeam.pipeline.results.destinations import new_file, new_folder
from ontobeam.pipeline.results.graph import FILES, write_graph
from ontobeam.pipeline.results.saving import batches, each_row, save_csv, save_parquet
from ontobeam.pipeline.results.views import Result, why_no_relations
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.storage.layout import DELETED, FORMAT, FORMAT_VERSION, MANIFEST
from ontobeam.transforms.storage.tables import DELETED_SCHEMA, SCHEMAS
from ontobeam.transforms.writers.annotations import Annotated, with_mesh_ids
from ontobeam.transforms.writers.bioc import write_bioc_json, write_bioc_xml
from ontobeam.transforms.writers.json_lines import write_json_lines
from ontobeam.transforms.writers.pubtator import write_pubtator

_WRITERS = {
    "pubtator": write_pubtator,
    "bioc-json": write_bioc_json,
    "bioc-xml": write_bioc_xml,
    "jsonl": write_json_lines,
}
_ORDER = {
    "mentions": 'doc_id, start, "end", entity_type, fragments, part',
    "documents": "doc_id",
    "concepts": "concept_id, entity_type",
    "relations": "doc_id, subject_id, object_id, predicate, subject_type, object_type",
    "errors": "source, place, reason",
    DELETED: "doc_id",
}
_OF_A_CORPUS = ["run_id", "commit", "ontobeam_version", "runner", "inputs", "ignored_files"]
_OF_A_CORPUS += ["settings", "models", "vocabularies", "finished", "counts", "commonest_concepts"]
# Each document, then its mentions, then its relations. A sort spills to disk, which gathering them
# with list() doesn't, and a join would repeat the text for each mention.
_DOCUMENTS_WITH_ROWS = """
    FROM (
        SELECT 'documents' AS "table", * FROM documents
        UNION ALL BY NAME SELECT 'mentions' AS "table", * FROM mentions
        UNION ALL BY NAME SELECT 'relations' AS "table", * FROM relations
    ) ORDER BY doc_id, "table", start, "end", entity_type, fragments, part,
        subject_id, object_id, predicate, subject_type, object_type
"""
_RELATIONS_IN_WORDS = """
    SELECT relations.*,
        substring(text, sentence_start + 1, sentence_end - sentence_start) AS sentence
    FROM relations JOIN documents USING (doc_id)
"""
# Where no `mesh_id` was stored, a concept may still be MeSH's own, or have one record of it.
_MESH_IDS = """
    SELECT entity_type, concept_id, coalesce(
        mesh_id, if(concept_id ^@ 'MESH:', concept_id, NULL), if(len(own) = 1, own[1], NULL)
    ) AS id
    FROM (SELECT *, [xref FOR xref IN xrefs IF xref ^@ 'MESH:'] AS own FROM concepts)
    WHERE id IS NOT NULL AND entity_type IN ('disease', 'chemical')
"""
# Left to itself, a sort takes nearly all of memory_limit, and then has no room to spill.
_LIMITS = "SET memory_limit = '2GB'; SET operator_memory_limit = '500MB'; SET threads = 2"
_ROW_GROUP_ROWS = dict.fromkeys(_ORDER, 131_072) | {"documents": 4096, "concepts": 16_384}

_log = logging.getLogger(__name__)


def export(
    result: Result,
    format_name: str,
    output: str,
    overwrite: bool,
    table: str = "mentions",
    mesh_ids: bool = False,
) -> Counter[str]:
    """Returns a count of each thing that the format made it change or leave out.

    `table` is the one that CSV holds.
    """
    result.sql.execute(_LIMITS)
    if format_name == "parquet":
        with new_folder(output, result.folder, overwrite) as folder:
            _write_tables(result, folder)
        return Counter()
    of_relations = format_name == "kgx" or table == "relations"
    if of_relations and (reason := why_no_relations(result)):
        _log.warning("The export is empty: %s", reason)
    if format_name == "kgx":
        with new_folder(output, result.folder, overwrite, files=FILES) as folder:
            changes = write_graph(result, folder)
    else:
        with new_file(output, result.folder, overwrite) as new, smart_open.open(new, "wb") as file:
            if format_name == "csv":
                changes = _write_table(result, table, file)
            else:
                changes = _write_documents(result, format_name, mesh_ids, file)
    if result.since is not None and (deleted := _count(result, DELETED)):
        changes["Deleted documents, which only --format parquet lists"] = deleted
    return changes


def _count(result: Result, view: str) -> int:
    return result.sql.view(view).count("*").fetchall()[0][0]


def _write_documents(
    result: Result, format_name: str, mesh_ids: bool, stream: IO[bytes]
) -> Counter[str]:
    if not mesh_ids:
        return _WRITERS[format_name](_annotated(result), stream)
    ids = {(kind, own): mesh for kind, own, mesh in result.sql.sql(_MESH_IDS).fetchall()}
    changes: Counter[str] = Counter()
    documents = (with_mesh_ids(each, ids, changes) for each in _annotated(result))
    return _WRITERS[format_name](documents, stream) + changes


def _annotated(result: Result) -> Iterator[Annotated]:
    of_document = result.sql.view("documents").columns
    nested = {
        table: [name for name in result.sql.view(table).columns if name != "doc_id"]
        for table in ("mentions", "relations")
    }
    rows = each_row(result.sql.sql(_DOCUMENTS_WITH_ROWS))
    for doc_id, (document, *rest) in groupby(rows, itemgetter("doc_id")):
        if document["table"] != "documents" or (rest and rest[0]["table"] == "documents"):
            raise InputError(f"{result.folder} is damaged: {doc_id!r} is not once in documents/")
        yield {name: document[name] for name in of_document} | {
            table: [{name: row[name] for name in names} for row in rest if row["table"] == table]
            for table, names in nested.items()
        }


def _write_table(result: Result, table: str, stream: IO[bytes]) -> Counter[str]:
    rows = result.sql.sql(_RELATIONS_IN_WORDS) if table == "relations" else result.sql.view(table)
    changes = save_csv(rows.order(_ORDER[table]), stream)
    if table == "mentions":
        without = result.sql.sql("SELECT count(*) FROM documents ANTI JOIN mentions USING (doc_id)")
        changes["Documents with no mention, and so no row"] = without.fetchall()[0][0]
        changes["Relations, which --table relations writes"] = _count(result, "relations")
    return +changes


def _write_tables(result: Result, folder: Path) -> None:
    name = f"part-{result.manifest['run_id']}-00000-of-00001.parquet"
    schemas = SCHEMAS if result.since is None else SCHEMAS | {DELETED: DELETED_SCHEMA}
    for table, ours in schemas.items():
        rows = batches(result.sql.view(table).order(_ORDER[table]), _ROW_GROUP_ROWS[table])
        # DuckDB forgets which columns are required. Those that a later release added are kept.
        fields = (ours.field(f.name) if f.name in ours.names else f for f in rows.schema)
        (folder / table).mkdir()
        save_parquet(rows.cast(pa.schema(fields)), folder / table / name)
    files = {table: [f"{table}/{name}"] for table in schemas}
    (folder / MANIFEST).write_text(json.dumps(_manifest(result) | {"files": files}, indent=2))


def _manifest(result: Result) -> dict[str, Any]:
    """A corpus's becomes a run's, which says what commit it holds."""
    if result.manifest["format"] == FORMAT:
        return result.manifest
    manifest = {"format": FORMAT, "format_version": FORMAT_VERSION, "since": result.since}
    manifest |= {name: result.manifest[name] for name in _OF_A_CORPUS}
    if result.since is None:
        return manifest
    by_status = "SELECT entity_type, status, count(*) FROM mentions GROUP BY ALL"
    found = {(kind, status): n for kind, status, n in result.sql.sql(by_status).fetchall()}
    counts = {view: _count(result, view) for view in SCHEMAS if view != "mentions"}
    mentions = {
        kind: {status: found.get((kind, status), 0) for status in statuses}
        for kind, statuses in result.manifest["counts"]["mentions"].items()
    }
    lost = {"superseded_records": 0, "deleted_records": _count(result, DELETED)}
    counted = result.manifest["counts"] | counts | lost | {"mentions": mentions}
    return manifest | {"counts": counted, "commonest_concepts": []}
