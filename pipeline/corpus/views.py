"""A corpus's current state as the views of a run."""

import glob
from collections.abc import Sequence

import duckdb
import pyarrow as pa
import pyarrow.dataset as ds

from ontobeam.transforms.corpus.records import SCHEMA
from ontobeam.transforms.corpus.snapshot import Snapshot
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.storage.layout import DELETED
from ontobeam.transforms.storage.store import Store
from ontobeam.transforms.storage.tables import SCHEMAS

# DuckDB holds in memory the side of a join that it expects to be smaller. With every condition on
# the side of the ids, that is the one, and the wide rows stream past it.
_LAST_ROWS = """
    FROM records SEMI JOIN (
        SELECT doc_id, max(commit) AS commit FROM records WHERE changed > {since}
        GROUP BY doc_id HAVING arg_max(deleted, records.commit) = {deleted}
    ) USING (doc_id, commit)
"""


def add_corpus_views(
    sql: duckdb.DuckDBPyConnection, store: Store, snapshot: Snapshot, since: int | None
) -> set[str]:
    """Returns the paths that the views read."""
    manifest = snapshot.manifest
    if since is not None and not 0 <= since <= manifest["commit"]:
        raise InputError(f"--since {since}: the corpus's commits end at {manifest['commit']}")
    names = {"records": [file.name for file in snapshot.files], **manifest["files"]}
    schemas = SCHEMAS | {"records": SCHEMA}
    tables = {table: _read(sql, store, names[table], schemas[table]) for table in names}
    tables["records"].create_view("records")
    tables["errors"].create_view("errors")
    concepts = tables["concepts"].project(_columns("concepts"))

    current = f"({_LAST_ROWS.format(since=since or 0, deleted=False)})"
    sql.sql(f"SELECT {_columns('documents')} FROM {current}").create_view("documents")
    unnested = f"(SELECT doc_id, unnest(mentions) AS m FROM {current})"
    sql.sql(f"SELECT doc_id, m.* FROM {unnested}").create_view("mentions")
    if since is not None:
        sql.sql(_LAST_ROWS.format(since=since, deleted=True)).project("doc_id").create_view(DELETED)
        concepts = concepts.filter(
            "(concept_id, entity_type) IN (SELECT (concept_id, entity_type) FROM mentions "
            "WHERE concept_id IS NOT NULL)"
        )
    concepts.create_view("concepts")
    paths = [store.path(name) for each in names.values() for name in each if store.is_local]
    return {*paths, *map(glob.escape, paths)}


def _columns(table: str) -> str:
    return ", ".join(f'"{name}"' for name in SCHEMAS[table].names)


def _read(
    sql: duckdb.DuckDBPyConnection, store: Store, names: Sequence[str], schema: pa.Schema
) -> duckdb.DuckDBPyRelation:
    paths = [store.path(name) for name in names]
    if not paths:
        return sql.from_arrow(schema.empty_table())
    if not store.is_local:  # DuckDB would need an extension, which it downloads.
        return sql.from_arrow(ds.dataset(paths, schema, "parquet", store.file_system))
    for name in names:
        if store.size(name) is None:
            raise InputError(f"{store.url(name)} is missing, though the corpus lists it")
    return sql.read_parquet([glob.escape(path) for path in paths], hive_partitioning=False)
