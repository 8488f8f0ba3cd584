import re
import subprocess
import sys
import threading
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pytest
from deltalake import DeltaTable

from ontobeam.ontology import downloads
from ontobeam.pipeline.corpus import launching
from ontobeam.pipeline.corpus.refreshing import Refresh
from ontobeam.pipeline.corpus.request import Request, claimed
from ontobeam.transforms.corpus import commit
from ontobeam.transforms.storage.store import Store


@pytest.fixture
def two_files(mirror):
    mirror.add(1, (1, "breast"), (2, "kidney"), under="baseline", md5=True)
    return mirror.add(2, (2, "asthma"), (3, "kidney"), deleted=[1], under="updatefiles", md5=True)


def assert_each_row_once(corpus):
    table = DeltaTable(corpus / "records")
    rows = pa.table(table.scan()).select(["commit", "doc_id"]).to_pylist()
    expected = [(1, "1"), (1, "2"), (2, "1"), (2, "2"), (2, "3")]
    assert sorted(tuple(row.values()) for row in rows) == expected
    assert table.to_pyarrow_dataset().count_rows(pc.field("commit") > 1) == 3
    assert {*map(Path, table.file_uris())} == {*corpus.glob("records/*.parquet")}
    assert not [*corpus.glob("staging/*")]


def test_kill_9_at_each_step(two_files, mirror, corpus, vocab_flags, refresh, contents, annotated):
    expected = annotated(mirror)
    script = Path(__file__).with_name("killed.py")
    seen = subprocess.check_output([sys.executable, script, corpus, str(mirror), *vocab_flags])
    assert seen.decode().split() == ["none", "none", "12", "12", "12", "23"]
    assert "Nothing new" in refresh(*vocab_flags)
    assert contents(corpus) == expected
    refresh("--compact")  # Any next commit deletes what the killed runs left.
    assert len([*corpus.glob("records/*.parquet")]) == 3
    assert not [*corpus.glob("staging/*")]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk(two_files, corpus, vocab_flags, refresh, ids, monkeypatch):
    refresh(*vocab_flags, "--max-files=1")
    before = {path for path in corpus.rglob("*") if path.is_file()}
    for folder in ("staging", "records", "manifests"):

        def create(store, name, create=Store.create, folder=folder):
            stream = create(store, name)
            full = store.url(name).startswith(f"{corpus}/{folder}")
            return pa.OSFile("/dev/full", "wb") if full else stream

        with monkeypatch.context() as patch:
            patch.setattr(Store, "create", create)
            assert re.search(f"{corpus}/{folder}/.*: No space left on device", refresh(fails=True))
        assert {path for path in corpus.rglob("*") if path.is_file()} == before
        assert ids() == [1, 2]
    refresh()
    assert_each_row_once(corpus)


class Listing(SimpleHTTPRequestHandler):
    """An index as Apache writes NLM's. `cuts` has the number of times to cut each file short."""

    def do_GET(self):
        path = Path(self.translate_path(self.path))
        self.server.asked[path.name] += 1
        if path.is_dir():
            names = [each.name + "/" * each.is_dir() for each in path.iterdir()]
            links = ["?C=M;O=A", "/", "../", "//127.0.0.1:1/policy/", *names]
            body = "".join(f'<a href="{link}">{link}</a>\n' for link in links).encode()
        else:
            body = path.read_bytes()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        cut = self.server.asked[path.name] <= self.server.cuts.get(path.name, 0)
        self.wfile.write(body[: len(body) // 2] if cut else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def nlm(mirror, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(downloads, "RETRY_PAUSES", (0.01,))
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Listing, directory=mirror.folder.parent))
    server.asked, server.cuts = Counter(), {}
    server.url = f"http://127.0.0.1:{server.server_port}/pubmed/"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_downloads_that_go_wrong(two_files, nlm, mirror, corpus, vocab_flags, refresh, contents):
    nlm.cuts = {"pubmed26n0001.xml.gz": 1, two_files.name: 2}
    url = f"{nlm.url}updatefiles/{two_files.name}"
    assert f"{url}: the download was cut short" in refresh(*vocab_flags, source=nlm.url, fails=True)
    assert contents(corpus)["counts"]["documents"] == 2  # The file before it is not lost.

    whole = two_files.read_bytes()
    mirror.add(2, (7, "asthma"), under="updatefiles")
    assert f"{url} doesn't match its .md5" in refresh(source=nlm.url, fails=True)
    two_files.write_bytes(whole)
    refresh(source=nlm.url)
    assert {row["source"] for row in contents(corpus)["documents"]} == {url}
    assert nlm.asked["pubmed26n0001.xml.gz"] == 2
    assert_each_row_once(corpus)


def test_a_missing_or_truncated_file(mirror, corpus, vocab_flags, refresh, ontobeam):
    first = mirror.add(1, (1, "asthma"))
    mirror.add(3, (3, "asthma"))
    assert "lacks pubmed26n0002" in refresh(*vocab_flags, fails=True)
    assert not corpus.exists()
    mirror.add(2, (2, "asthma"))
    first.write_bytes(first.read_bytes()[:-9])
    assert "truncated" in refresh(*vocab_flags, fails=True)
    assert "no commit" in ontobeam("status", corpus)[2]


@pytest.mark.parametrize("overtaken_at", ["load_snapshot", "append_version"])
def test_two_refreshes_at_once(
    overtaken_at, two_files, mirror, corpus, vocab_flags, refresh, monkeypatch
):
    """The rival is on another machine, so it knows no lock. It commits at the worst moment."""
    first = overtaken_at == "append_version"  # Then they also race to create the table.
    if not first:
        refresh(*vocab_flags, "--max-files=1")
    flags = {"vocab": [flag.removeprefix("--vocab=") for flag in vocab_flags]}
    rival = Refresh(Request(Store.at(str(corpus)), str(mirror), flags=flags, max_files=1))
    original = getattr(commit, overtaken_at)

    def overtaken(*arguments):
        monkeypatch.setattr(commit, overtaken_at, original)
        earlier = None if first else original(*arguments)
        monkeypatch.setattr(commit, "vacuum", lambda *_: None)  # It hasn't got so far.
        rival.run()
        return original(*arguments) if first else earlier

    monkeypatch.setattr(commit, overtaken_at, overtaken)
    assert "another refresh committed" in refresh(*vocab_flags, fails=True)
    table = DeltaTable(corpus / "records")
    assert pa.table(table.scan()).num_rows == (2 if first else 5)
    assert {*map(Path, table.file_uris())} == {*corpus.glob("records/*.parquet")}
    with claimed(Store.at(str(corpus))):
        assert "another refresh is at work" in refresh(fails=True)


def test_bundles_that_run_twice(
    two_files, mirror, corpus, vocab_flags, refresh, contents, annotated, monkeypatch
):
    calls, load = [], commit.load_snapshot
    monkeypatch.setattr(commit, "load_snapshot", lambda store: calls.append(1) or load(store))
    refresh(*vocab_flags, "--direct_runner_bundle_repeat=1")
    assert len(calls) == 4
    assert contents(corpus) == annotated(mirror)
    assert_each_row_once(corpus)


def test_a_job_commits_after_its_launcher_has_gone(
    two_files, vocab_flags, refresh, ids, monkeypatch
):
    submitted, run_graph = [], launching.run_graph
    monkeypatch.setattr(launching, "run_graph", lambda *job: submitted.append(job))
    assert "Submitted" in refresh(*vocab_flags, "--no-wait", "--max-files=2")
    [(*job, wait, _)] = submitted
    assert not wait
    run_graph(*job)
    assert ids() == [2, 3]
