"""A refresh with several worker processes."""

import importlib
import os
from functools import partial

import psutil

from ontobeam.pipeline import stages
from ontobeam.pipeline.corpus import graph

NOTING = """
import os

def load(log, name, function, *args, **kwargs):
    with open(log, "a") as file:
        file.write(f"{os.getpid()} {name}\\n")
    return function(*args, **kwargs)
"""


def test_workers_load_each_stage_once_and_end_with_the_refresh(
    refresh, mirror, vocab_flags, ids, tmp_path, monkeypatch
):
    (tmp_path / "noting.py").write_text(NOTING)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    load, log = importlib.import_module("noting").load, tmp_path / "loads"

    def noted(step):
        own = step.load
        return step._replace(
            load=partial(load, log, step.name, own.func, *own.args, **own.keywords)
        )

    monkeypatch.setattr(graph, "steps", lambda plan: [*map(noted, stages.steps(plan))])
    for number in (1, 2, 3):
        mirror.add(number, (number, "kidney"))
    refresh(*vocab_flags, "--direct_running_mode=multi_processing", "--direct_num_workers=2")
    assert ids() == [1, 2, 3]
    loads = [tuple(line.split()) for line in log.read_text().splitlines()]
    assert {"Recognize", "Retrieve", "Decide"} <= {name for _, name in loads}
    assert len(set(loads)) == len(loads)
    workers = {int(pid) for pid, _ in loads}
    assert len(workers) <= 2
    assert not any(map(psutil.pid_exists, workers))
