"""Writes a result in another format, in a fixed order and in bounded memory."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import IO

import pyarrow as pa
import smart_open

from ontobeam.pipeline.destinations import new_file, new_folder
from ontobeam.pipeline.results import Result
from ontobeam.pipeline.saving import batches, save_csv, save_parquet
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.layout import MANIFEST
from ontobeam.transforms.tables import SCHEMAS
from ontobeam.transforms.writers.annotations import Annotated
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
    "errors": "source, place, reason",
}
# Each document, then its mentions. A sort spills to disk; gathering them with list() doesn't,
# and a join would repeat the text for each mention.
_DOCUMENTS_AND_MENTIONS = """
    SELECT doc_id, document, mention FROM (
        SELECT doc_id, d AS document FROM documents d
        UNION ALL BY NAME
        SELECT doc_id, m AS mention FROM mentions m
    )
    ORDER BY doc_id, mention.start NULLS FIRST, mention.end,
        mention.entity_type, mention.fragments, mention.part
"""
_BATCH_ROWS = 1024
_ROW_GROUP_ROWS = {"documents": 4096, "mentions": 131_072, "concepts": 16_384, "errors": 131_072}


def export(result: Result, format_name: str, output: str, overwrite: bool) -> Counter[str]:
    """Returns a count of each thing that the format made it change or leave out."""
    # Each thread of a sort needs memory of its own.
    result.sql.execute("SET memory_limit = '2GB'; SET threads = 4")
    if format_name == "parquet":
        with new_folder(output, result.folder, overwrite) as folder:
            _write_tables(result, folder)
        return Counter()
    with new_file(output, result.folder, overwrite) as path, smart_open.open(path, "wb") as stream:
        if format_name == "csv":
            return _write_mentions(result, stream)
        return _WRITERS[format_name](_annotated(result), stream)


def _annotated(result: Result) -> Iterator[Annotated]:
    in_order = batches(result.sql.sql(_DOCUMENTS_AND_MENTIONS), _BATCH_ROWS)
    rows = (row for batch in in_order for row in batch.to_pylist())
    for doc_id, (first, *rest) in groupby(rows, itemgetter("doc_id")):
        mentions = [row["mention"] for row in rest]
        if first["document"] is None or None in mentions:
            raise InputError(f"{result.folder} is damaged: {doc_id!r} is not once in documents/")
        for mention in mentions:
            del mention["doc_id"]
        yield first["document"] | {"mentions": mentions}


def _write_mentions(result: Result, stream: IO[bytes]) -> Counter[str]:
    changes = save_csv(result.sql.view("mentions").order(_ORDER["mentions"]), stream)
    without = result.sql.sql("SELECT count(*) FROM documents ANTI JOIN mentions USING (doc_id)")
    changes["Documents with no mention, and so no row"] = without.fetchall()[0][0]
    return +changes


def _write_tables(result: Result, folder: Path) -> None:
    name = f"part-{result.manifest['run_id']}-00000-of-00001.parquet"
    for table, ours in SCHEMAS.items():
        rows = batches(result.sql.view(table).order(_ORDER[table]), _ROW_GROUP_ROWS[table])
        # DuckDB forgets which columns are required. Those that a later release added are kept.
        fields = (ours.field(f.name) if f.name in ours.names else f for f in rows.schema)
        (folder / table).mkdir()
        save_parquet(rows.cast(pa.schema(fields)), folder / table / name)
    files = {table: [f"{table}/{name}"] for table in SCHEMAS}
    (folder / MANIFEST).write_text(json.dumps(result.manifest | {"files": files}, indent=2))
