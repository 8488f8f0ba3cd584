"""Opens the output of a run, or a refreshed corpus, as a DuckDB view for each table."""

import re
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from ontobeam.models.predicates import TYPES, can_be_related
from ontobeam.pipeline.corpus.views import add_corpus_views
from ontobeam.pipeline.results.files import define_public_forms, paths_read, read_files
from ontobeam.transforms.corpus.snapshot import Snapshot, load_snapshot
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.storage.commit import recover
from ontobeam.transforms.storage.layout import CORPUS_FORMAT, DELETED, MANIFEST
from ontobeam.transforms.storage.manifests import parse_manifest
from ontobeam.transforms.storage.migrations import ADDED_COLUMNS, WITH_PMID
from ontobeam.transforms.storage.store import Store
from ontobeam.transforms.storage.tables import DELETED_SCHEMA, SCHEMAS
from ontobeam.transforms.storage.urls import without_file_scheme

_SCHEMAS = SCHEMAS | {DELETED: DELETED_SCHEMA}


@dataclass(frozen=True)
class Result:
    """`sql` has a view for each table, and reaches nothing else: no other file, no network."""

    folder: Path
    manifest: dict[str, Any]
    sql: duckdb.DuckDBPyConnection
    since: int | None = None

    @property
    def settings(self) -> dict[str, Any]:
        return self.manifest.get("settings") or {}

    @property
    def types(self) -> list[str]:
        return self.settings.get("types") or []


def why_no_relations(result: Result) -> str | None:
    """None unless the `relations` table is empty because nothing ever looked for them."""
    if result.sql.view("relations").limit(1).fetchall():
        return None
    if result.settings.get("relations"):
        if can_be_related(result.settings.get("types", TYPES)):
            return None
        return (
            "this result has no relations, as they need chemicals, genes or variants among --types."
        )
    remedy = "annotate the documents again"
    if result.manifest["format"] == CORPUS_FORMAT:
        remedy = "run `ontobeam refresh --output DIR --relink --relations`"
    return (
        "this result has no relations, as it was made with --no-relations or before version "
        f"0.4.0. To fill its table, {remedy}."
    )


@contextmanager
def open_result(name: str, since: int | None = None) -> Iterator[Result]:
    """DuckDB's errors within the block become InputErrors.

    With `since`, a corpus's views hold what changed after that commit, and `deleted` what went.
    So do those of a folder that was exported with it.
    """
    store, snapshot = result_store(name), find_corpus(name)
    manifest = snapshot.manifest if snapshot else run_manifest(store)
    folder = Path(without_file_scheme(name)).expanduser()
    if since is not None and not snapshot:
        raise InputError(f"--since needs a refreshed corpus, and {name} is the output of one run")
    with tempfile.TemporaryDirectory(prefix="ontobeam-") as spill, _connect(spill) as sql:
        try:
            define_public_forms(sql)
            if snapshot:
                paths = add_corpus_views(sql, store, snapshot, since)
            else:
                since = manifest.get("since")
                paths = _add_run_views(sql, store, manifest)
            _confine(sql, paths)
            yield Result(folder, manifest, sql, since)
        except (duckdb.Error, pa.ArrowException) as error:
            raise InputError(str(error).strip()) from error
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # What DuckDB makes of Ctrl-C.
                raise KeyboardInterrupt from error
            raise


def result_store(name: str) -> Store:
    name = without_file_scheme(name)
    if "://" in name:
        return Store.at(name)
    if not (folder := Path(name).expanduser()).is_dir():
        raise InputError(f"{name} is not a folder: name the --output of a run or a refresh")
    return Store.at(str(folder.resolve()))


def find_corpus(name: str) -> Snapshot | None:
    store = result_store(name)
    return None if store.exists(MANIFEST) else load_snapshot(store)


def run_manifest(store: Store) -> dict[str, Any]:
    recover(store)
    if store.size(MANIFEST) is None:
        raise InputError(
            f"{store.shown()} has no {MANIFEST} and no commit, so it is neither the output of a "
            "finished run nor a corpus"
        )
    return parse_manifest(store.read(MANIFEST), store.shown(MANIFEST))


def _add_run_views(
    sql: duckdb.DuckDBPyConnection, store: Store, manifest: dict[str, Any]
) -> set[str]:
    """Returns the paths that the views read."""
    paths: set[str] = set()
    for table in SCHEMAS if manifest.get("since") is None else _SCHEMAS:
        names = _files(store, manifest, table)
        rows = read_files(sql, store, names, _SCHEMAS[table])
        (rows.project(WITH_PMID) if table == "documents" else rows).create_view(table)
        paths |= paths_read(store, names)
    return paths


def _files(store: Store, manifest: dict[str, Any], table: str) -> list[str]:
    listed = manifest.get("files")
    names = listed.get(table) if isinstance(listed, dict) else None
    ours = re.compile(rf"{table}/[\w.-]+\.parquet")
    if not isinstance(names, list) or not all(ours.fullmatch(str(name)) for name in names):
        raise InputError(
            f"{store.shown(MANIFEST)} is damaged: it doesn't list the files of {table}/"
        )
    with ThreadPoolExecutor(16) as threads:  # In a bucket, each check waits for the network.
        list(threads.map(lambda name: _check_file(store, name, table), names))
    return names


def _check_file(store: Store, name: str, table: str) -> None:
    path = store.shown(name)
    if store.size(name) is None:
        raise InputError(f"{path} is missing, though the manifest lists it")
    try:
        with store.open(name) as stream:
            columns = pq.read_schema(stream).names
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path} is damaged or unreadable ({str(error).strip()})") from error
    present = ADDED_COLUMNS.union(columns)
    if missing := [column for column in _SCHEMAS[table].names if column not in present]:
        raise InputError(f"{path} is damaged: it lacks the columns {', '.join(missing)}")


def _connect(spill: str) -> duckdb.DuckDBPyConnection:
    return duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,  # Or SQL could name our Python variables.
            "temp_directory": spill,
        }
    )


def _confine(sql: duckdb.DuckDBPyConnection, allowed: set[str]) -> None:
    sql.execute("SET allowed_paths = ?", [sorted(allowed)])
    sql.execute("SET enable_external_access = false")  # This also rules out INSTALL.
    sql.execute("SET enable_progress_bar = false")  # It would go to standard output.
