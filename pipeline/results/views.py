"""Opens the output of a run, or a refreshed corpus, as four DuckDB views."""

import glob
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from ontobeam.pipeline.corpus.views import add_corpus_views
from ontobeam.transforms.corpus.snapshot import Snapshot, load_snapshot
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats.sources import url_scheme
from ontobeam.transforms.storage.layout import DELETED, MANIFEST, parse_manifest
from ontobeam.transforms.storage.store import BUCKET_SCHEMES, Store
from ontobeam.transforms.storage.tables import ADDED_COLUMNS, DELETED_SCHEMA, SCHEMAS

_SCHEMAS = SCHEMAS | {DELETED: DELETED_SCHEMA}


@dataclass(frozen=True)
class Result:
    """`sql` has a view for each table, and reaches nothing else: no other file, no network."""

    folder: Path
    manifest: dict[str, Any]
    sql: duckdb.DuckDBPyConnection
    since: int | None = None


@contextmanager
def open_result(name: str, since: int | None = None) -> Iterator[Result]:
    """DuckDB's errors within the block become InputErrors.

    With `since`, a corpus's views hold what changed after that commit, and `deleted` what went.
    So do those of a folder that was exported with it.
    """
    snapshot = find_corpus(name)
    folder = Path(name) if snapshot and "://" in name else local_folder(name)
    manifest = snapshot.manifest if snapshot else read_manifest(folder)
    if since is not None and not snapshot:
        raise InputError(f"--since needs a refreshed corpus, and {name} is the output of one run")
    with tempfile.TemporaryDirectory(prefix="ontobeam-") as spill, _connect(spill) as sql:
        try:
            if snapshot:
                paths = add_corpus_views(sql, Store.at(name), snapshot, since)
            else:
                since = manifest.get("since")
                tables = SCHEMAS if since is None else _SCHEMAS
                paths = _add_views(sql, {each: _files(folder, manifest, each) for each in tables})
            _confine(sql, paths)
            yield Result(folder, manifest, sql, since)
        except (duckdb.Error, pa.ArrowException) as error:
            raise InputError(str(error).strip()) from error
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # What DuckDB makes of Ctrl-C.
                raise KeyboardInterrupt from error
            raise


def find_corpus(name: str) -> Snapshot | None:
    if "://" in name:
        return load_snapshot(Store.at(name)) if url_scheme(name) in BUCKET_SCHEMES else None
    folder = local_folder(name)
    return None if (folder / MANIFEST).exists() else load_snapshot(Store.at(name))


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(
            f"{folder} has no {MANIFEST} and no commit, so it is neither the output of a finished "
            "run nor a corpus"
        )
    return parse_manifest(path.read_bytes(), str(path))


def local_folder(name: str) -> Path:
    if "://" in name:
        raise InputError(
            f"{name} is no corpus, and of a run only a local folder can be read: copy it here first"
        )
    folder = Path(name).expanduser()
    if not folder.is_dir():
        raise InputError(f"{name} is not a folder: name the --output of a run or a refresh")
    if (path := str(folder.resolve())).encode(errors="replace").decode() != path:
        raise InputError(f"{path!a}: the folder's name is not UTF-8; rename it")
    return folder


def _files(folder: Path, manifest: dict[str, Any], table: str) -> list[Path]:
    listed = manifest.get("files")
    names = listed.get(table) if isinstance(listed, dict) else None
    ours = re.compile(rf"{table}/[\w.-]+\.parquet")
    if not isinstance(names, list) or not all(ours.fullmatch(str(name)) for name in names):
        raise InputError(f"{folder / MANIFEST} is damaged: it doesn't list the files of {table}/")
    for name in names:
        _check_file(folder / name, table)
    return [(folder / name).resolve() for name in names]


def _check_file(path: Path, table: str) -> None:
    if not path.is_file():
        raise InputError(f"{path} is missing, though the manifest lists it")
    try:
        columns = pq.read_schema(path).names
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


def _add_views(sql: duckdb.DuckDBPyConnection, files: dict[str, list[Path]]) -> set[str]:
    allowed: set[str] = set()
    for table, paths in files.items():
        # DuckDB takes each path for a glob, and a folder named year=2020 for a column.
        patterns = [glob.escape(str(path)) for path in paths]
        empty = sql.from_arrow(_SCHEMAS[table].empty_table())
        rows = sql.read_parquet(patterns, hive_partitioning=False) if patterns else empty
        absent = [
            f"NULL::{kind} AS {name}"
            for name, kind in zip(empty.columns, empty.types, strict=True)
            if name not in rows.columns
        ]
        rows.project(", ".join(["*", *absent])).create_view(table)
        allowed.update(patterns, map(str, paths))
    return allowed


def _confine(sql: duckdb.DuckDBPyConnection, allowed: set[str]) -> None:
    sql.execute("SET allowed_paths = ?", [sorted(allowed)])
    sql.execute("SET enable_external_access = false")  # This also rules out INSTALL.
    sql.execute("SET enable_progress_bar = false")  # It would go to standard output.
