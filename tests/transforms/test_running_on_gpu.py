import os
import subprocess
import sys

# Each process runs a pipeline of its own here, as a worker's processes each run the one DoFn.
WORKER = """
import os, sys
import apache_beam as beam
from apache_beam.ml.inference.base import RunInference
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from ontobeam.transforms.documents import Document
from ontobeam.transforms.running import StageHandler

class Stamp:
    def __init__(self):
        self.owner = str(os.getpid())

    def __call__(self, documents):
        return [Document(each.doc_id, self.owner) for each in documents]

def report(document):
    print(document.text, flush=True)
    sys.stdin.read()

with beam.Pipeline(FnApiRunner()) as pipeline:
    stage = RunInference(StageHandler("stamp", Stamp, "cuda"), model_identifier="stamp")
    pipeline | beam.Create([Document("1", "text")]) | stage | beam.Map(report)
"""


def test_on_a_gpu_a_workers_processes_share_one_stage(tmp_path):
    def start():
        return subprocess.Popen(
            [sys.executable, "-c", WORKER],
            env=os.environ | {"TMPDIR": str(tmp_path)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    with start() as first:
        owner = int(first.stdout.readline())
        with start() as second:
            assert int(second.stdout.readline()) == owner != second.pid
