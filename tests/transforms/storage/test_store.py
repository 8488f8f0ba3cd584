import gzip
import os
from pathlib import Path

import pyarrow as pa
import pytest
from apache_beam.options.value_provider import RuntimeValueProvider

from ontobeam.transforms.corpus.vacuum import discard
from ontobeam.transforms.errors import InputError, OutputError
from ontobeam.transforms.formats import read_records
from ontobeam.transforms.formats.inputs import find_inputs
from ontobeam.transforms.storage.endpoints import delta_options
from ontobeam.transforms.storage.locking import locked
from ontobeam.transforms.storage.store import ParquetStream, Store


@pytest.fixture(params=["folder", "bucket"])
def store(request, tmp_path):
    if request.param == "folder":
        return Store.at(str(tmp_path))
    request.getfixturevalue("gcs")
    return Store.at("gs://pubmed/a folder")


def fill(store, *names):
    for name in names:
        store.write(name, b"Gout")


def test_a_folder_and_a_bucket_behave_alike(store):
    fill(store, "a/b/c/d.txt", "a/e.txt", "a/b2.txt")
    assert store.list("a") == {"a/b": None, "a/b2.txt": 4, "a/e.txt": 4}
    assert store.list("") == {"a": None}
    assert (store.exists("a/b"), store.size("a/b"), store.exists("a/e")) == (True, None, False)
    store.move("a/e.txt", "f/g.txt")
    for name in ("a/b", "absent"):
        store.delete(name)
    files = {name for name, size in store.list("", recursive=True).items() if size}
    assert files == {"a/b2.txt", "f/g.txt"}
    assert store.read("f/g.txt") == b"Gout"


def test_a_launchs_staging_folder_is_deleted(store):
    fill(store, "staging/000001-0123456789ab/x.chunk", "staging/000001-ba9876543210/y.chunk")
    discard(store, "0123456789ab")
    assert list(store.list("staging")) == ["staging/000001-ba9876543210"]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("in", ["in/a.txt", "in/corpus/mine.txt", "in/x[1]/b.txt", "in/x[1]/y/c.txt"]),
        ("in/", ["in/a.txt", "in/corpus/mine.txt", "in/x[1]/b.txt", "in/x[1]/y/c.txt"]),
        ("in/*.txt", ["in/a.txt"]),
        ("in/x[1]", ["in/x[1]/b.txt", "in/x[1]/y/c.txt"]),
        ("in/x*/?", ["in/x[1]/y/c.txt"]),
        ("*/**/[bc].txt", ["in/x[1]/b.txt", "in/x[1]/y/c.txt"]),
        ("in/README.txt", ["in/README.txt"]),
        ("in/run", ["in/run/documents/0.parquet"]),
        ("in/**/*.parquet", "export it first"),
        ("in/corpus/records", "export it first"),
        ("in/*.xml", "nothing matches"),
        ("i", "no such file or folder"),
    ],
)
def test_inputs_are_found_alike_and_results_are_passed_over(store, pattern, expected):
    fill(store, "in/a.txt", "in/x[1]/b.txt", "in/x[1]/y/c.txt", "in/README.txt", "in/.git/d.txt")
    fill(store, "in/run/documents/0.parquet", "in/run/mentions/0.parquet", "in/out/e.txt")
    store.write("in/run/manifest.json", b'{\n "format_version": 1\n}')
    own = (
        "records/_delta_log/0.json",
        "records/1.parquet",
        "manifests/1.json",
        "artifacts/a/v.txt",
    )
    fill(store, *(f"in/corpus/{name}" for name in (*own, "mine.txt")))
    if isinstance(expected, str):
        with pytest.raises(InputError, match=expected):
            find_inputs([store.url(pattern)], store.url("in/out"))
        return
    files, ignored = find_inputs([store.url(pattern)], store.url("in/out"))
    assert files == [store.url(name) for name in expected]
    assert (store.url("in/corpus") in ignored) or pattern != "in"


def test_a_compressed_file_is_read_and_a_truncated_one_refused(store):
    packed = gzip.compress(b'{"id": "1", "text": "Gout"}\n')
    store.write("a.jsonl.gz", packed)
    assert [each.text for each in read_records(store.url("a.jsonl.gz"))] == ["Gout"]
    store.write("a.jsonl.gz", packed[:-9])
    with pytest.raises(InputError, match="truncated"):
        list(read_records(store.url("a.jsonl.gz")))


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_names_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(Store, "create", lambda *_: pa.OSFile("/dev/full", "wb"))
    store, message = Store.at(str(tmp_path)), f"{tmp_path}/a: No space left on device"
    with pytest.raises(OutputError, match=message):
        store.write("a", b"Gout")
    with pytest.raises(OutputError, match=message):
        ParquetStream(store, "a", pa.schema({"a": pa.string()}))


def test_the_lock_is_in_the_folder_and_leaves_nothing(tmp_path, monkeypatch):
    store = Store.at(str(tmp_path / "new" / "out"))
    with locked(store, "busy"):
        monkeypatch.setenv("ONTOBEAM_CACHE", str(tmp_path / "another cache"))
        for _ in range(2):  # A refusal doesn't free it.
            with pytest.raises(OutputError, match="busy"), locked(store, "busy"):
                pass
    assert not any(tmp_path.iterdir())


def test_beams_s3_flags_reach_a_workers_clients(monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    flags = {"s3_endpoint_url": "http://127.0.0.1:9000", "s3_region_name": None}
    monkeypatch.setattr(RuntimeValueProvider, "runtime_options", flags)
    assert delta_options("s3://pubmed") == {"allow_http": "true"}
    assert dict(os.environ) == {"AWS_ENDPOINT_URL": "http://127.0.0.1:9000"}
