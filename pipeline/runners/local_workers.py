"""Every patch of Beam's and gRPC's private parts, each with its reason.

They are why both versions are pinned. tests/pipeline/runners/test_local_workers.py fails when a
release changes what one of them relies on.
"""

import contextlib
import logging
import os
import signal
import subprocess
import threading
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import grpc._server
import joblib
from apache_beam.portability.api import beam_fn_api_pb2
from apache_beam.runners.portability import local_job_service
from apache_beam.runners.portability.fn_api_runner.worker_handlers import (
    SubprocessSdkWorkerHandler,
)

from ontobeam.pipeline.errors import RunError
from ontobeam.pipeline.runners.worker_logs import WorkerLogs

_POLL_SECONDS = 0.2
# Beam's threads that talk to a worker, and print a traceback when it is gone.
_THREADS_OF_A_WORKER = ("run_worker", "beam_control_read", "read_grpc_client_inputs")


@contextlib.contextmanager
def _patched(owner: Any, name: str, value: Any) -> Iterator[None]:
    original = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, original)


@contextlib.contextmanager
def loopback_only() -> Iterator[None]:
    """Beam opens its gRPC servers on every interface, unasked, and with no authentication."""
    add_port = grpc._server._Server.add_insecure_port

    def add_local_port(server: Any, address: str) -> int:
        return add_port(server, address.replace("[::]", "localhost"))

    with _patched(grpc._server._Server, "add_insecure_port", add_local_port):
        yield


@contextlib.contextmanager
def supervised_workers(count: int = 1) -> Iterator[None]:
    """Ends a multi_processing run when a worker dies. Beam would wait for its answer for ever.

    The `count` workers, or one for each core if that is 0, also get a share of the cores each.
    """
    workers = _Workers(max(1, joblib.cpu_count() // count) if count else 1)
    start, close = SubprocessSdkWorkerHandler.start_worker, SubprocessSdkWorkerHandler.close
    report, logs = threading.excepthook, WorkerLogs()

    def start_worker(handler: Any) -> None:
        workers.connections.append(handler.control_conn)
        start(handler)

    def close_worker(handler: Any) -> None:
        workers.dismissed = True
        close(handler)

    def report_unless_lost(failure: Any) -> None:
        if getattr(failure.thread, "name", "") not in _THREADS_OF_A_WORKER:
            report(failure)

    with (
        # Beam keeps no handle on the processes that it starts.
        _patched(local_job_service, "subprocess", SimpleNamespace(Popen=workers.start)),
        # It would hide their progress in its own log.
        _patched(local_job_service, "BeamFnLoggingServicer", lambda: logs),
        # The requests that wait on a dead worker are reached through its connection.
        _patched(SubprocessSdkWorkerHandler, "start_worker", start_worker),
        # A worker that exits with 0 after this has not died.
        _patched(SubprocessSdkWorkerHandler, "close", close_worker),
        # One message is enough, without a traceback from each thread.
        _patched(threading, "excepthook", report_unless_lost),
    ):
        threading.Thread(target=workers.watch, daemon=True).start()
        try:
            yield
        except Exception as error:
            if death := workers.death():
                raise RunError(death) from error
            raise
        finally:
            workers.finished.set()
            workers.kill()


class _Workers:
    def __init__(self, threads: int) -> None:
        self._threads = threads
        self.connections: list[Any] = []
        self.dismissed = False
        self.finished = threading.Event()
        self._processes: list[subprocess.Popen] = []
        self._death: str | None = None

    def start(self, command: str, **kwargs: Any) -> subprocess.Popen:
        # A worker prints its whole log, though its errors reach the launcher anyway.
        debugging = logging.getLogger("apache_beam").isEnabledFor(logging.ERROR)
        if os.name == "posix":
            command = f"exec {command}"  # So that the process is the worker, and not its shell.
        errors = None if debugging else subprocess.DEVNULL
        kwargs["env"] = {"OMP_NUM_THREADS": str(self._threads), **kwargs.get("env", os.environ)}
        self._processes.append(process := subprocess.Popen(command, stderr=errors, **kwargs))
        return process

    def death(self) -> str | None:
        for status in [process.poll() for process in self._processes]:
            if not self._death and (status or (status == 0 and not self.dismissed)):
                self._death = _describe(status)
        return self._death

    def watch(self) -> None:
        while not self.finished.wait(_POLL_SECONDS):
            if death := self.death():
                self.kill()  # Or the run would end only when the others had done their share.
                for connection in self.connections:
                    for request in list(connection._futures_by_id.values()):
                        request.set(beam_fn_api_pb2.InstructionResponse(error=death))

    def kill(self) -> None:
        for process in self._processes:
            process.kill()


def _describe(status: int) -> str:
    if status >= 0:
        return f"a worker process ended with status {status}; ONTOBEAM_DEBUG=1 shows its log"
    name = signal.Signals(-status).name if -status in set(signal.Signals) else f"signal {-status}"
    advice = ": if memory ran out, lower --direct_num_workers" if name == "SIGKILL" else ""
    return f"a worker process was killed by {name}{advice}"
