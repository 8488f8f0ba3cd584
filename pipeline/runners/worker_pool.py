"""Starts Python workers for the task managers on its host: `python -m` this, with a port.

Beam's own pool listens on every interface, gives workers none of the job's options, such as
--s3_endpoint_url, and lets one task manager stop another's worker.
"""

import argparse
import multiprocessing
import os
import signal
import sys
import threading
from collections import Counter, defaultdict
from typing import Any

import grpc
from apache_beam.portability.api import (
    beam_fn_api_pb2,
    beam_provision_api_pb2,
    beam_provision_api_pb2_grpc,
)
from apache_beam.runners.worker import sdk_worker_main
from apache_beam.runners.worker.worker_pool_main import BeamFnExternalWorkerPoolServicer
from google.protobuf import json_format, text_format

from ontobeam.pipeline.runners.local_workers import loopback_only

_PROVISION_SECONDS = 60
# Flink ends a worker whenever its task manager is between stages, so a new one must start fast.
# It is forked from a process that has imported these, and that has no gRPC threads.
_IMPORTED = [sdk_worker_main.__name__, "ontobeam.pipeline.graph"]


class WorkerPool(BeamFnExternalWorkerPoolServicer):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._forks = multiprocessing.get_context("forkserver")
        self._forks.set_forkserver_preload(_IMPORTED)
        self._lock = threading.Lock()
        self._started: dict[str, list[Any]] = defaultdict(list)
        self._stops: Counter[str] = Counter()

    def StartWorker(self, request: Any, context: Any) -> Any:
        """Answers once the worker is up: Beam would wait for ever for one that died before."""
        news, sender = self._forks.Pipe(duplex=False)
        worker = self._forks.Process(
            target=_work, args=(_environment(request), sender), daemon=True
        )
        with news:
            with sender, self._lock:
                worker.start()
            try:
                news.recv()
            except EOFError:
                return beam_fn_api_pb2.StartWorkerResponse(error="a worker died as it started")
        with self._lock:
            self._started[request.worker_id].append(worker)
        return beam_fn_api_pb2.StartWorkerResponse()

    def StopWorker(self, request: Any, context: Any) -> Any:
        """Each task manager numbers its workers from 1, so an id may stand for several.

        A worker ends by itself when its task manager hangs up. This is for those that are stuck.
        """
        name = request.worker_id
        with self._lock:
            self._stops[name] += 1
            if self._stops[name] >= len(self._started[name]):
                del self._stops[name]
                for worker in self._started.pop(name):
                    worker.kill()
        return beam_fn_api_pb2.StopWorkerResponse()


def _environment(request: Any) -> dict[str, str]:
    with grpc.insecure_channel(request.provision_endpoint.url) as channel:
        provision = beam_provision_api_pb2_grpc.ProvisionServiceStub(channel).GetProvisionInfo(
            beam_provision_api_pb2.GetProvisionInfoRequest(),
            metadata=[("worker_id", request.worker_id)],
            timeout=_PROVISION_SECONDS,
        )
    return {
        "WORKER_ID": request.worker_id,
        "PIPELINE_OPTIONS": json_format.MessageToJson(provision.info.pipeline_options),
        "RUNNER_CAPABILITIES": " ".join(provision.info.runner_capabilities),
        "CONTROL_API_SERVICE_DESCRIPTOR": text_format.MessageToString(request.control_endpoint),
        "LOGGING_API_SERVICE_DESCRIPTOR": text_format.MessageToString(request.logging_endpoint),
    }


def _work(environment: dict[str, str], pool: Any) -> None:
    log, harness, _ = sdk_worker_main.create_harness(os.environ | environment)
    pool.send("up")
    try:
        harness.run()
    finally:
        if log:
            log.close()


def main() -> None:
    parser = argparse.ArgumentParser(description="Starts Python workers for a Flink task manager.")
    parser.add_argument("port", type=int, help="the port to listen on, on loopback")
    port = parser.parse_args().port
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # An orderly exit ends the workers.
    with loopback_only():
        _, server = WorkerPool.start(port=port)
    server.wait_for_termination()


if __name__ == "__main__":
    main()
