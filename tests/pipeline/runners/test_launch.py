import subprocess
import sys
import textwrap
from functools import partial
from unittest.mock import Mock

import apache_beam as beam
import psutil
import pytest
from apache_beam.options.pipeline_options import FlinkRunnerOptions, StandardOptions
from apache_beam.transforms.resources import AcceleratorHint, MinRamHint

from ontobeam.pipeline.commands.parsing import Parser, parse_command
from ontobeam.pipeline.errors import RunError, UsageError
from ontobeam.pipeline.runners.launch import _new_pipeline, pipeline_options, run_graph
from ontobeam.pipeline.runners.local_workers import Workers
from ontobeam.transforms.documents import Document
from ontobeam.transforms.running import RunStage, Step

# One worker dies while the other is in the middle of a bundle that would take an hour.
DYING = """
    import os, sys, time
    from pathlib import Path
    import apache_beam as beam
    from ontobeam.pipeline.errors import RunError
    from ontobeam.pipeline.runners.launch import pipeline_options, run_graph

    def work(element, folder):
        Path(folder, str(os.getpid())).touch()
        while len(pids := os.listdir(folder)) < 2:
            time.sleep(0.1)
        if str(os.getpid()) == max(pids):
            {death}
        time.sleep(3600)

    folder = sys.argv[1]
    options = pipeline_options(dict(direct_running_mode="multi_processing", direct_num_workers=2))
    try:
        run_graph(options, lambda p: p | beam.Create(range(20)) | beam.Map(work, folder))
    except RunError as error:
        sys.exit(str(error))
"""


@pytest.mark.parametrize(
    ("death", "message"),
    [("os.kill(os.getpid(), 9)", "was killed by SIGKILL"), ("os._exit(0)", "ended with status 0")],
)
def test_a_worker_that_dies_ends_the_run_and_the_other_workers(tmp_path, death, message):
    program = "import logging; logging.disable()\n" + textwrap.dedent(DYING).format(death=death)
    done = subprocess.run(
        [sys.executable, "-c", program, tmp_path], capture_output=True, text=True, timeout=500
    )
    assert done.returncode == 1
    assert done.stderr.startswith(f"a worker process {message}"), done.stderr
    assert "Traceback" not in done.stderr
    workers = [int(path.name) for path in tmp_path.iterdir()]
    assert len(workers) == 2
    assert not any(map(psutil.pid_exists, workers))


# The worker kills its launcher in the middle of a job, or the launcher itself between two jobs.
ORPHANING = """
    import os, time
    import apache_beam as beam
    from ontobeam.pipeline.runners.launch import pipeline_options, run_graph
    from ontobeam.pipeline.runners.local_workers import Workers

    def work(_):
        {work}

    options = pipeline_options(dict(direct_running_mode="multi_processing"))
    with Workers() as workers:
        run_graph(options, lambda p: p | beam.Create([1]) | beam.Map(work), workers=workers)
        os.kill(os.getpid(), 9)
"""


@pytest.mark.parametrize("work", ["os.kill(os.getppid(), 9); time.sleep(3600)", "pass"])
def test_workers_end_if_their_launcher_is_killed(work):
    program = textwrap.dedent(ORPHANING).format(work=work)
    # The worker has the launcher's output, so this returns only once both have ended.
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=500)
    assert done.returncode == -9


def test_a_worker_lets_go_of_a_changed_stage_and_its_death_between_jobs_fails_the_next(tmp_path):
    log = tmp_path / "log"

    def run(setting):
        # A stage is kept only if it is made by something that the worker can import.
        source = f"""type("Stage", (), dict(
            __init__=lambda self: print("load {setting}", file=open({str(log)!r}, "a")),
            __call__=lambda self, documents: documents,
            __del__=lambda self: print("free {setting}", file=open({str(log)!r}, "a")),
        ))()"""
        stage = RunStage(Step("Stage", partial(eval, source)))
        run_graph(options, lambda p: p | beam.Create([Document("1", "")]) | stage, workers=workers)

    options = pipeline_options({"direct_running_mode": "multi_processing"})
    before = set(psutil.Process().children())
    with Workers() as workers:
        for setting in ("old", "old", "new"):
            run(setting)
        assert log.read_text().splitlines() == ["load old", "free old", "load new"]
        (worker,) = set(psutil.Process().children()) - before
        worker.kill()
        with pytest.raises(RunError, match="killed by SIGKILL"):
            run("new")


def test_worker_processes_share_the_cores(tmp_path, monkeypatch):
    def note(_, folder):
        import os
        import pathlib

        pathlib.Path(folder, os.environ["OMP_NUM_THREADS"]).touch()

    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr("joblib.cpu_count", lambda: 7)
    options = pipeline_options({"direct_running_mode": "multi_processing", "direct_num_workers": 2})
    run_graph(options, lambda p: p | beam.Create([1]) | beam.Map(note, str(tmp_path)))
    assert [path.name for path in tmp_path.iterdir()] == ["3"]


def test_importing_us_prints_none_of_beams_warnings():
    command = [sys.executable, "-c", "from ontobeam.pipeline import Annotate"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stderr == ""


def options_of(*flags):
    parser = Parser("ontobeam")
    parser.set_defaults(beam_flags={})
    return pipeline_options(parse_command(parser, flags).beam_flags)


def test_a_job_servers_own_flags_reach_it():
    options = options_of(
        *("--runner", "flink", "--parallelism", "8", "--number_of_execution_retries", "2"),
        *("--faster_copy", "--operator_chaining=false"),
    )
    assert options.view_as(FlinkRunnerOptions).parallelism == 8
    # A job server that Beam starts says which options it has; a jar that is submitted gets all.
    described = options.get_all_options(
        add_extra_args_fn=lambda parser: parser.add_argument("--number_of_execution_retries")
    )
    assert described["number_of_execution_retries"] == 2
    sent = options.get_all_options(retain_unknown_options=True)
    assert (sent["faster_copy"], sent["operator_chaining"]) == (True, False)
    assert "object_reuse" not in sent


@pytest.mark.parametrize(
    "flag", ["--paralelism=8", "--number_of_execution_retry=2", "--max_bundle_size=many"]
)
def test_a_typo_is_refused_for_a_job_server_too(flag, capsys):
    with pytest.raises(SystemExit):
        options_of("--runner=FlinkRunner", flag)
    assert flag.partition("=")[0] in capsys.readouterr().err


@pytest.mark.parametrize(
    ("flags", "runner"),
    [(["--faster_copy"], "FlinkRunner"), (["--runner=flink", "--accelerator=t"], "DataflowRunner")],
)
def test_a_flag_of_another_runner_is_refused(flags, runner):
    with pytest.raises(UsageError, match=f"only for --runner {runner}"):
        options_of(*flags)


@pytest.mark.parametrize(
    ("flags", "gigabytes"), [([], 16), (["--resource_hints=min_ram=32GB"], 32)]
)
def test_with_a_gpu_every_step_asks_for_memory_and_each_model_for_the_gpu(flags, gigabytes):
    options = options_of("--runner=DataflowRunner", "--accelerator=type:l4", *flags)
    options.view_as(StandardOptions).runner = "FnApiRunner"
    pipeline = _new_pipeline(options)
    documents = pipeline | beam.Create([Document("1", "Gout.")])
    names = {"Recognize": True, "Retrieve": False, "Decide": True, "Relate": True}
    for name, on_gpu in names.items():
        documents |= RunStage(Step(name, partial(print), on_gpu=on_gpu))
    graph = pipeline.to_runner_api().components
    hints = {
        step.unique_name.partition("/")[0]: graph.environments[step.environment_id].resource_hints
        for step in graph.transforms.values()
        if step.unique_name.endswith("/Run")
    }
    assert {name: AcceleratorHint.urn in own for name, own in hints.items()} == names
    assert {int(own[MinRamHint.urn]) for own in hints.values()} == {gigabytes * 10**9}


def test_a_failure_after_the_commit_is_no_failure(
    ontobeam, vocab_flags, write_corpus, tmp_path, monkeypatch
):
    def run_then_fail(*args):
        run_graph(*args)
        raise RunError("a task manager was lost")

    monkeypatch.setattr("ontobeam.pipeline.run.run_graph", run_then_fail)
    command = ("annotate", write_corpus("Asthma."), "--output", tmp_path / "out", *vocab_flags)
    assert ontobeam(*command)[0] == 0
    monkeypatch.setattr("ontobeam.pipeline.run.add_run", Mock(side_effect=RunError("too early")))
    assert ontobeam(*command, "--overwrite")[0] == 1
