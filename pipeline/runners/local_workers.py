"""Every patch of Beam's and gRPC's private parts, each with its reason.

They are why both versions are pinned. tests/pipeline/runners/test_local_workers.py fails when a
release changes what one of them relies on.
"""

import contextlib
import json
import logging
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from typing import Any

import grpc._server
import joblib
from apache_beam.portability.api import beam_fn_api_pb2
from apache_beam.runners.portability.fn_api_runner import worker_handlers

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


class Workers(contextlib.AbstractContextManager):
    """The processes of multi_processing: the first job starts them, and later ones reuse them."""

    def __init__(self) -> None:
        self._processes: list[subprocess.Popen] = []
        self._death: str | None = None

    def __exit__(self, *_: object) -> None:
        self._kill()

    @contextlib.contextmanager
    def serving(self, count: int) -> Iterator[None]:
        """For one job, which fails if a worker dies. Beam would wait for its answer for ever.

        The `count` workers, or one for each core if that is 0, get a share of the cores each.
        """
        connections: list[Any] = []
        finished, report = threading.Event(), threading.excepthook

        def start_worker(handler: Any) -> None:
            if len(connections) == len(self._processes):
                self._processes.append(_start(max(1, joblib.cpu_count() // count) if count else 1))
            _give_job(self._processes[len(connections)], handler)
            connections.append(handler.control_conn)

        def report_unless_lost(failure: Any) -> None:
            if getattr(failure.thread, "name", "") not in _THREADS_OF_A_WORKER:
                report(failure)

        with (
            # Beam would start a process for the job, and wait for it to end.
            _patched(worker_handlers.SubprocessSdkWorkerHandler, "start_worker", start_worker),
            _patched(worker_handlers.SubprocessSdkWorkerHandler, "stop_worker", lambda _: None),
            # It would hide their progress in its own log.
            _patched(worker_handlers, "BasicLoggingService", WorkerLogs),
            # One message is enough, without a traceback from each thread.
            _patched(threading, "excepthook", report_unless_lost),
        ):
            threading.Thread(target=self._watch, args=(connections, finished), daemon=True).start()
            try:
                yield
            except BaseException as error:
                death = self._find_death()
                self._kill()  # Or they would go on writing while the launcher clears up.
                if death and isinstance(error, Exception):
                    raise RunError(death) from error
                raise
            finally:
                finished.set()

    def _find_death(self) -> str | None:
        for status in [process.poll() for process in self._processes]:
            if not self._death and status is not None:
                self._death = _describe(status)
        return self._death

    def _watch(self, connections: list[Any], finished: threading.Event) -> None:
        while not finished.wait(_POLL_SECONDS):
            if death := self._find_death():
                self._kill()  # Or the run would end only when the others had done their share.
                for connection in connections:
                    for request in list(connection._futures_by_id.values()):
                        request.set(beam_fn_api_pb2.InstructionResponse(error=death))

    def _kill(self) -> None:
        for process in self._processes:
            with process:  # This closes its input, and waits for it.
                process.kill()


def _start(threads: int) -> subprocess.Popen:
    # A worker prints its whole log, though its errors reach the launcher anyway.
    debugging = logging.getLogger("apache_beam").isEnabledFor(logging.ERROR)
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "ontobeam.pipeline.runners.worker"],
        bufsize=0,
        stdin=subprocess.PIPE,
        stderr=None if debugging else subprocess.DEVNULL,
        env={"OMP_NUM_THREADS": str(threads), **os.environ},
    )


def _give_job(process: Any, handler: Any) -> None:
    environment = {
        "WORKER_ID": handler.worker_id,
        "PIPELINE_OPTIONS": "{}",
        "CONTROL_API_SERVICE_DESCRIPTOR": str(handler.control_api_service_descriptor()),
        "LOGGING_API_SERVICE_DESCRIPTOR": str(handler.logging_api_service_descriptor()),
    }
    with contextlib.suppress(OSError):  # It has died since the last job, as `_watch` will find.
        process.stdin.write(f"{json.dumps(environment)}\n".encode())


def _describe(status: int) -> str:
    if status >= 0:
        return f"a worker process ended with status {status}; ONTOBEAM_DEBUG=1 shows its log"
    name = signal.Signals(-status).name if -status in set(signal.Signals) else f"signal {-status}"
    advice = ": if memory ran out, lower --direct_num_workers" if name == "SIGKILL" else ""
    return f"a worker process was killed by {name}{advice}"
