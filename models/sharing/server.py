"""The model server: `python -m` this, with a listening socket's descriptor.

It runs the requests that are waiting as one batch, and ends when its last client has gone.
"""

import logging
import os
import socket
import sys
import threading
import traceback
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from itertools import islice
from logging.handlers import QueueHandler
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NamedTuple, NoReturn

import numpy as np

from ontobeam.models.descriptions import pieces_of, settings_of
from ontobeam.models.errors import ModelError
from ontobeam.models.loading import choose_device, loading
from ontobeam.models.networks import Network, load_torch
from ontobeam.models.sharing.messages import Model, Reply, Request, Rows, receive, send


class _Job(NamedTuple):
    request: Request
    connection: socket.socket
    replies: SimpleQueue[Reply]


class Server:
    """A thread a client reads and writes, so that the one with the GPU never waits for them."""

    def __init__(self, listener: socket.socket) -> None:
        self._listener = listener
        self._jobs: SimpleQueue[_Job] = SimpleQueue()
        self._networks: dict[Model, Network] = {}
        self._warnings: SimpleQueue[logging.LogRecord] = SimpleQueue()
        self._clients = 0
        self._counting = threading.Lock()

    def serve(self) -> NoReturn:
        logging.getLogger("ontobeam").addHandler(QueueHandler(self._warnings))
        threading.Thread(target=self._accept, daemon=True).start()
        while True:
            alike = defaultdict(list)
            for job in [self._jobs.get(), *_waiting(self._jobs)]:
                alike[job.request.model, tuple(job.request.rows or ())].append(job)
            for jobs in alike.values():
                self._work(jobs)

    def _work(self, jobs: Sequence[_Job]) -> None:
        try:
            replies = [Reply(value) for value in self._answers([job.request for job in jobs])]
        except ModelError as error:
            replies = [Reply(error=str(error))] * len(jobs)
        except Exception as error:  # After most CUDA errors, a process can't use the GPU again.
            traceback.print_exc()
            reason = str(error).strip().partition("\n")[0]
            self._end(jobs, f"{type(error).__name__}: {reason}")
        warnings = tuple(record.getMessage() for record in _waiting(self._warnings))
        replies[0] = replies[0]._replace(warnings=warnings)
        for job, reply in zip(jobs, replies, strict=True):
            job.replies.put(reply)
        if not self._networks:  # These take seconds, which the workers need for starting too.
            with suppress(ModelError), loading("server"):
                import_module("sentence_transformers")

    def _answers(self, requests: Sequence[Request]) -> Sequence[Any]:
        if not (model := requests[0].model):
            return [choose_device("auto") == "cuda"] * len(requests)
        if model not in self._networks:
            self._networks[model] = load_torch(model.checkpoint, model.role, model.cache, "cuda")
        network = self._networks[model]
        if batches := [request.rows for request in requests if request.rows]:
            return _run_joined(network, batches)
        return [(settings_of(network), pieces_of(network))] * len(requests)

    def _accept(self) -> None:
        try:
            while True:
                connection, _ = self._listener.accept()
                with self._counting:
                    self._clients += 1
                threading.Thread(target=self._attend, args=[connection], daemon=True).start()
        finally:  # Or a new client would wait for ever.
            self._end()

    def _attend(self, connection: socket.socket) -> None:
        replies: SimpleQueue[Reply] = SimpleQueue()
        try:
            with connection, suppress(ConnectionError):
                while True:
                    self._jobs.put(_Job(receive(connection), connection, replies))
                    send(connection, replies.get())
        finally:
            with self._counting:
                self._clients -= 1
                if not self._clients:
                    self._end()

    def _end(self, jobs: Sequence[_Job] = (), crash: str | None = None) -> NoReturn:
        """The address goes first, so that whoever asks next starts a new server."""
        with suppress(OSError):
            Path(self._listener.getsockname()).unlink()
        for job in jobs:
            with suppress(OSError):
                send(job.connection, Reply(crash=crash))
        os._exit(1 if crash else 0)


def _waiting(queue: SimpleQueue) -> Iterator[Any]:
    return (queue.get() for _ in range(queue.qsize()))


def _run_joined(network: Network, batches: Sequence[dict[str, Rows]]) -> list[Rows]:
    import torch

    joined: Any = {key: [row for own in batches for row in own[key].split()] for key in batches[0]}
    try:
        outputs = iter(network.run(joined))
    except torch.OutOfMemoryError as error:
        raise ModelError(
            "the GPU has too little free memory for one sequence: "
            "end what else is using it, or give --device cpu"
        ) from error
    counts = (len(own["input_ids"].lengths) for own in batches)
    return [Rows.join(list(islice(outputs, count)), np.float32) for count in counts]


if __name__ == "__main__":
    Server(socket.socket(fileno=int(sys.argv[1]))).serve()
