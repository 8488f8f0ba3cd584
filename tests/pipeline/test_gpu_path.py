"""The product's own graph on a GPU, for which a CPU stands in."""

import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace

import apache_beam as beam
import psutil
import pyarrow.parquet as pq
import pytest
from apache_beam.runners.portability.fn_api_runner import FnApiRunner

from ontobeam.models.errors import ModelError
from ontobeam.models.loading import choose_device
from ontobeam.pipeline import Annotator
from ontobeam.pipeline.stages import steps
from ontobeam.transforms.documents import Document
from ontobeam.transforms.running import RunStage

TEXTS = [
    "Aspirin did not prevent breast carcinomas in carriers of BRCA1.",
    "Patients with asthmatic disease or type 2 diabetes took metformin.",
    "TP53 is mutated in many lung tumours.",
]
COMMAND = "import sys; from ontobeam.pipeline.cli import main; sys.exit(main())"
TWO = ["--direct_running_mode=multi_processing", "--direct_num_workers=2"]


def watch(command):
    """Runs it, and gives each process that it had: its command, and whether it had PyTorch."""
    seen = {}
    with subprocess.Popen(command) as run:
        launcher = psutil.Process(run.pid)
        while run.poll() is None:
            with suppress(psutil.Error):
                for each in [launcher, *launcher.children(recursive=True)]:
                    if libraries := [part.path for part in each.memory_maps()]:
                        had = seen.get(each, ("", False))[1] or "libtorch" in " ".join(libraries)
                        seen[each] = " ".join(each.cmdline()) or seen.get(each, [""])[0], had
            time.sleep(0.5)
    assert run.returncode == 0
    return seen


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the processes' libraries")
@pytest.mark.parametrize(("device", "flags"), [("auto", TWO), ("cuda", TWO), ("auto", [])])
def test_one_server_runs_the_networks_and_the_rows_are_the_same(
    write_corpus, vocab, vocab_flags, tmp_path, monkeypatch, device, flags
):
    monkeypatch.setenv("ONTOBEAM_CPU_AS_GPU", "1")
    alone = Annotator(vocab, device="cuda")
    expected = [
        (str(number), m.start, m.end, m.entity_type, m.concept_id or "")
        for number, text in enumerate(TEXTS, 1)
        for m in alone.annotate(text).mentions
    ]
    assert any(concept for *_, concept in expected)

    argv = [write_corpus(*TEXTS), "--output", tmp_path / "out", "--device", device]
    seen = watch([sys.executable, "-c", COMMAND, "annotate", *argv, *vocab_flags, *flags])
    found = [
        (row["doc_id"], row["start"], row["end"], row["entity_type"], row["concept_id"] or "")
        for row in pq.read_table(tmp_path / "out" / "mentions").to_pylist()
    ]
    assert sorted(found) == sorted(expected)
    (server,) = [each for each, (command, _) in seen.items() if "sharing.server" in command]
    assert [each for each, (_, had_torch) in seen.items() if had_torch] == [server]
    assert sum("runners.worker" in command for command, _ in seen.values()) == len(flags)
    psutil.wait_procs([server], timeout=10)
    with suppress(psutil.NoSuchProcess):
        assert server.status() == psutil.STATUS_ZOMBIE  # Where nothing reaps orphans.


@pytest.mark.skipif(choose_device("auto") == "cuda", reason="there is a GPU")
def test_with_cuda_a_worker_needs_a_gpu_to_tag_but_not_to_retrieve(annotator):
    plan, documents = annotator.plan, [Document("1", TEXTS[0])]
    on_cuda = replace(plan, options=replace(plan.options, device="cuda"))
    named = {step.name: step for step in steps(on_cuda)}
    with beam.Pipeline(FnApiRunner()) as pipeline:
        indexes = pipeline | "Indexes" >> beam.Create([])
        pipeline | beam.Create(documents) | RunStage(named["Retrieve"], indexes)
    with pytest.raises(ModelError, match="no GPU"), beam.Pipeline(FnApiRunner()) as pipeline:
        pipeline | beam.Create(documents) | RunStage(named["Recognize"])
