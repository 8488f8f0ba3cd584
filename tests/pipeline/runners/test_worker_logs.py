import logging

import apache_beam as beam

from ontobeam.pipeline.runners import worker_logs
from ontobeam.pipeline.runners.launch import pipeline_options, run_graph


def test_two_processes_report_one_total_and_one_warning(monkeypatch, caplog, tmp_path):
    def work(_):
        import os
        import time

        from ontobeam.models.sharing import client
        from ontobeam.transforms import write

        (tmp_path / str(os.getpid())).touch()
        write._PROGRESS_SECONDS = -1
        progress = write.Progress()
        for _ in range(300):
            progress.add()
        logging.getLogger("library").warning("not for users")
        (tmp_path / f"ontobeam-{os.getuid()}").mkdir(0o755, exist_ok=True)
        client.tempfile.tempdir, client._LONGEST_TMPDIR = str(tmp_path), 1000
        with client.sharing_models():
            client.model_server()
        for _ in range(600):  # A worker that is dismissed may drop its last lines.
            if not (tmp_path / "heard").exists():
                time.sleep(0.05)

    class Listener(logging.Handler):
        def emit(self, record):
            heard.append(record.getMessage())
            if "Annotated 600 documents" in heard and any("private" in each for each in heard):
                (tmp_path / "heard").touch()

    heard = []
    monkeypatch.setattr(worker_logs, "_PROGRESS_SECONDS", 0)
    monkeypatch.setattr(worker_logs._log, "handlers", [Listener()])
    caplog.set_level(logging.INFO, worker_logs.__name__)
    options = pipeline_options({"direct_running_mode": "multi_processing", "direct_num_workers": 2})
    run_graph(options, lambda p: p | beam.Create([1, 2]) | beam.Map(work))
    assert len(list(tmp_path.glob("[0-9]*"))) == 2
    counts = [each for each in heard if each.startswith("Annotated")]
    assert counts == [f"Annotated {n} documents" for n in range(100, 700, 100)]
    assert len(heard) == len(counts) + 1
