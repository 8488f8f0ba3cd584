"""A commit is really killed at each of its steps."""

import itertools
import os
import signal
import subprocess
import sys

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ontobeam.pipeline.results.destinations import new_file
from ontobeam.pipeline.results.views import run_manifest
from ontobeam.transforms.storage import store as stores
from ontobeam.transforms.storage.commit import read_manifest
from ontobeam.transforms.storage.output import Output
from ontobeam.transforms.storage.store import Store
from tests.minio_server import empty_bucket
from tests.transforms.storage import killed

OLD = pa.table({"run": ["old"]})


@pytest.fixture
def root(request, tmp_path):
    if request.param == "s3":
        with empty_bucket(tmp_path):
            yield "s3://pubmed"
        stores._bucket.cache_clear()
    else:
        yield request.getfixturevalue("gcs").location if request.param == "gs" else str(tmp_path)


@pytest.fixture
def kill(root, tmp_path):
    """Gives whether the commit was killed, or had no such step."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        pytest.MonkeyPatch.context() as patch,
        subprocess.Popen(
            [sys.executable, killed.__file__], env=os.environ | {"TMPDIR": str(tmp_path)}, **pipes
        ) as parent,
    ):
        patch.setattr("tempfile.tempdir", str(tmp_path))

        def commit(kind, step, folder):
            print(kind, step, folder, file=parent.stdin, flush=True)
            status = int(parent.stdout.readline())
            assert status in (0, -signal.SIGKILL)
            return bool(status)

        yield commit


def with_arrow(store, table):
    return pq.read_table(store.path(table), filesystem=store.file_system)["run"].to_pylist()


def with_duckdb(store, table):
    return [run for (run,) in duckdb.sql(f"FROM '{store.path(table)}/*.parquet'").fetchall()]


def plainly_read(store):
    """The run that each reader finds in each table, or None for an error."""
    found = set()
    for read in (with_arrow, with_duckdb) if store.is_local else (with_arrow,):
        for table, names in killed.NAMES.items():
            try:
                rows = read(store, table)
            except (pa.ArrowInvalid, duckdb.Error):
                rows = [None] * len(names)
            assert len(rows) == len(names)
            found.update(rows)
    return found


def next_run(store):
    with Output(store.location, overwrite=True).writing():
        pass


@pytest.mark.parametrize(
    ("root", "kind", "then"),
    [
        ("folder", "run", run_manifest),
        ("folder", "run", next_run),
        ("folder", "export", run_manifest),
        ("gs", "run", run_manifest),
        ("s3", "run", next_run),
    ],
    indirect=["root"],
)
def test_readers_get_one_result_or_an_error_until_the_next_command(root, kill, kind, then):
    outcomes = []
    for step in itertools.count(2, 7) if root.startswith("s3") else itertools.count():  # It's slow.
        store = Store.at(f"{root}/{step}")
        getattr(killed, kind)(store.location, OLD)
        if not kill(kind, step, store.location):
            break
        before = plainly_read(store) - {None}
        assert len(before) <= 1

        then(store)
        (after,) = plainly_read(store)
        assert after == "new" or (after == "old" and "new" not in before)
        present = {
            name for name, size in store.list("", recursive=True).items() if size is not None
        }
        listed = itertools.chain(*read_manifest(store)["files"].values())
        assert present == {"manifest.json", *listed}
        outcomes.append(after)
    assert [run for run, _ in itertools.groupby(outcomes)] == ["old", "new"]


@pytest.mark.parametrize("root", ["folder"], indirect=True)
def test_a_folder_that_cannot_be_changed_is_read_by_its_manifest(root, kill, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError  # Permissions themselves don't hold for root.

    for step in itertools.count():
        store = Store.at(f"{root}/{step}")
        killed.run(store.location, OLD)
        if not kill("run", step, store.location):
            break
        with monkeypatch.context() as patch:
            patch.setattr("filelock.FileLock.acquire", refuse)
            files = run_manifest(store)["files"]
        runs = [store.read_table(n)["run"][0].as_py() for n in itertools.chain(*files.values())]
        assert runs in (["old"] * 3, ["new"] * 3)


def test_what_a_killed_export_of_one_file_left_is_cleared_away(tmp_path):
    target, source = tmp_path / "x[1].csv", tmp_path / "out"
    (left := tmp_path / ".ontobeam-killed").mkdir()
    (left / target.name).write_text("half")
    with new_file(str(target), source, overwrite=True) as slow:
        slow.write_text("slow")
        with new_file(str(target), source, overwrite=True) as quick:
            quick.write_text("quick")
    assert (list(tmp_path.iterdir()), target.read_text()) == ([target], "slow")
