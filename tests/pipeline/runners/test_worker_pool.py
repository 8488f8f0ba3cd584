"""tests/deploy/test_flink.py has the pool at work; these are the cases that a job seldom meets."""

from types import SimpleNamespace
from unittest.mock import Mock

from ontobeam.pipeline.runners import worker_pool

REQUEST = SimpleNamespace(worker_id="1-1")


def test_a_worker_that_dies_as_it_starts_is_reported(monkeypatch):
    monkeypatch.setattr(worker_pool, "_IMPORTED", [])
    monkeypatch.setattr(worker_pool, "_environment", lambda _: {"PIPELINE_OPTIONS": "not JSON"})
    assert "died" in worker_pool.WorkerPool().StartWorker(REQUEST, None).error


def test_one_task_manager_cannot_stop_the_worker_of_another():
    pool, workers = worker_pool.WorkerPool(), [Mock(), Mock()]
    pool._started["1-1"] += workers
    pool.StopWorker(REQUEST, None)
    assert not any(worker.kill.called for worker in workers)
    pool.StopWorker(REQUEST, None)
    assert all(worker.kill.called for worker in workers)
