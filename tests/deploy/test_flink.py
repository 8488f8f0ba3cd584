"""annotate and refresh on the cluster of deploy/flink/with-cluster, against the local runner."""

import contextlib
import ipaddress
import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import psutil
import pyarrow.parquet as pq
import pytest
import requests
from apache_beam.runners.portability.portable_runner import PipelineResult

from ontobeam.ontology.cache import cache_dir
from ontobeam.pipeline.cli import main
from ontobeam.pipeline.results.views import find_corpus

pytestmark = pytest.mark.flink

# Flink is installed once, and not into the cache that each test run makes anew.
INSTALLED = os.environ.get("ONTOBEAM_FLINK") or str(cache_dir() / "flink")
A_CLASS_OF_BEAM = "org.apache.beam.sdk.options.PipelineOptionsFactory"
HOLD = "import json, sys; print(json.dumps(sys.argv[1:]), flush=True); sys.stdin.read()"


@pytest.fixture(scope="module")
def cluster(deploy, bucket, tmp_path_factory):
    """Its workers have a cache of their own, as on another host."""
    cache = tmp_path_factory.mktemp("workers")
    with subprocess.Popen(
        [sys.executable, deploy / "flink/with-cluster", sys.executable, "-c", HOLD],
        env=os.environ | {"ONTOBEAM_FLINK": INSTALLED, "ONTOBEAM_CACHE": str(cache)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as script:
        flags = json.loads(script.stdout.readline() or pytest.fail("the cluster didn't start"))
        master = dict(flag.partition("=")[::2] for flag in flags)["--flink_master"]
        root = psutil.Process(script.pid)
        yield SimpleNamespace(flags=flags, api=f"http://{master}/v1", root=root, cache=cache)
        started = root.children(recursive=True)
    assert script.returncode == 0
    _, alive = psutil.wait_procs(started, timeout=10)
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []


@pytest.fixture(scope="module")
def pubmed(write_pubmed, tmp_path_factory):
    """The second file revises a citation, deletes one and adds one."""
    folder = tmp_path_factory.mktemp("pubmed")
    write_pubmed(folder, 1, {pmid: pmid % 5 for pmid in range(1, 11)})
    write_pubmed(folder, 2, {2: 4, 11: 0}, deleted=[3])
    return folder


@pytest.fixture(scope="module")
def run(vocab):
    def run(command, source, output, *flags):
        vocabularies = [f"--vocab={each}" for each in vocab]
        assert main([command, str(source), f"--output={output}", *vocabularies, *flags]) == 0

    return run


@pytest.fixture(scope="module")
def expected(run, pubmed, tmp_path_factory):
    run("annotate", pubmed, folder := tmp_path_factory.mktemp("local"))
    rows = rows_in(folder)
    assert len(rows["documents"]) == 10
    assert len(rows["concepts"]) > 5
    return rows


def rows_in(folder):
    """Scores too must be the same: a document's links depend on that document alone."""
    return {
        table: sorted(pq.read_table(folder / table).to_pylist(), key=repr)
        for table in ("documents", "mentions", "concepts")
    }


def processes(cluster, word):
    found = []
    for each in cluster.root.children(recursive=True):
        with contextlib.suppress(psutil.Error):
            found += [each] if word in " ".join(each.cmdline()) else []
    return found


@contextlib.contextmanager
def once_models_run(cluster, act):
    """Calls `act` in the middle of the job, with a worker that has begun to load a model."""
    earlier, ended = processes(cluster, "sdk_worker_main"), threading.Event()

    def watch():
        while not ended.wait(0.2):
            for worker in set(processes(cluster, "sdk_worker_main")).difference(earlier):
                with contextlib.suppress(psutil.NoSuchProcess):
                    if any("_cpu_plugin" in each.path for each in worker.memory_maps()):
                        return act(worker)
        pytest.fail("no worker loaded a model")

    with ThreadPoolExecutor(1) as pool:
        outcome = pool.submit(watch)
        try:
            yield outcome
        finally:
            ended.set()
    outcome.result()


def jobs_of(cluster):
    jobs = requests.get(f"{cluster.api}/jobs/overview").json()["jobs"]
    return sorted(jobs, key=lambda job: job["start-time"])


def failures_of_last_job(cluster):
    last = jobs_of(cluster)[-1]
    assert last["state"] == "FINISHED"
    history = requests.get(f"{cluster.api}/jobs/{last['jid']}/exceptions").json()
    return [entry["stacktrace"] for entry in history["exceptionHistory"]["entries"]]


def test_annotate_into_a_bucket_with_every_port_on_loopback(
    cluster, bucket, run, pubmed, expected, tmp_path
):
    def listening(_):
        everyone = [psutil.Process(), *processes(cluster, "")]
        sockets = [each for process in everyone for each in process.net_connections()]
        return [each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN]

    with once_models_run(cluster, listening) as addresses:
        run("annotate", pubmed, f"s3://{bucket.name}/out", *cluster.flags)
    for each in (each for each in bucket.objects.all() if each.size):  # Not folders' markers.
        (tmp_path / each.key).parent.mkdir(parents=True, exist_ok=True)
        bucket.download_file(each.key, tmp_path / each.key)
    assert rows_in(tmp_path / "out") == expected
    assert not (failures := failures_of_last_job(cluster)), "\n".join(failures)
    assert json.loads((tmp_path / "out/manifest.json").read_text())["runner"] == "FlinkRunner"
    assert not list(tmp_path.glob("out/.staging*"))
    assert len(list(cluster.cache.glob("published/*/vectors.hnsw"))) == 3
    assert len(addresses.result()) > 10
    for address in addresses.result():
        assert ipaddress.ip_address(address.removeprefix("::ffff:")).is_loopback


def test_refresh_when_a_worker_is_killed(cluster, run, pubmed, expected, tmp_path):
    run("refresh", pubmed, tmp_path / "corpus", "--max-files=1", *cluster.flags)
    assert not (failures := failures_of_last_job(cluster)), "\n".join(failures)
    with once_models_run(cluster, psutil.Process.kill):
        run("refresh", pubmed, tmp_path / "corpus", *cluster.flags)
    assert failures_of_last_job(cluster)
    export = ["export", str(tmp_path / "corpus"), "--format=parquet", f"--output={tmp_path}/out"]
    assert main(export) == 0
    assert rows_in(tmp_path / "out") == expected


def test_no_job_has_loaded_a_copy_of_beam(cluster):
    """A copy is thousands of classes, which are never unloaded."""
    assert jobs_of(cluster), "this test looks at what the ones before it left"
    managers = processes(cluster, "org.apache.flink.runtime.")
    assert len(managers) == 3
    for manager in managers:
        asked = ["jcmd", str(manager.pid), "VM.class_hierarchy", A_CLASS_OF_BEAM]
        copies = re.findall(rf"{A_CLASS_OF_BEAM}/\w+", subprocess.check_output(asked, text=True))
        assert len(copies) == 1


@pytest.mark.parametrize("moment", ["starting", "running"])
def test_ctrl_c_cancels_the_job(moment, cluster, pubmed, vocab, tmp_path, monkeypatch):
    def interrupt(*_):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    def post(url, original=requests.post, **kwargs):
        if moment == "starting" and url.endswith("/run"):
            interrupt()
        return original(url, **kwargs)

    def wait(result, original=PipelineResult.wait_until_finish):
        threading.Timer(1, interrupt).start()
        return original(result)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    monkeypatch.setattr(requests, "post", post)
    monkeypatch.setattr(PipelineResult, "wait_until_finish", wait)
    before, flags = len(jobs_of(cluster)), [f"--vocab={vocab[0]}", *cluster.flags]
    assert main(["refresh", str(pubmed), f"--output={tmp_path}", *flags]) == 130
    while jobs_of(cluster)[before]["state"] not in ("CANCELED", "FAILED", "FINISHED"):
        time.sleep(0.2)
    assert [job["state"] for job in jobs_of(cluster)[before:]] == ["CANCELED"]
    assert requests.get(f"{cluster.api}/jars").json()["files"] == []
    assert find_corpus(str(tmp_path)) is None


def test_annotate_when_a_task_manager_is_killed(cluster, run, pubmed, expected, tmp_path):
    """This comes last, since it leaves the cluster with one."""
    victim, _ = processes(cluster, "TaskManagerRunner")
    with once_models_run(cluster, lambda _: victim.kill()):
        run("annotate", pubmed, tmp_path, *cluster.flags)
    assert failures_of_last_job(cluster)
    assert rows_in(tmp_path) == expected
