"""A network that runs in the model server. Its tokenizer runs here, without PyTorch."""

from pathlib import Path

import numpy as np

from ontobeam.models.batching import Encoded
from ontobeam.models.checkpoints import fetch_checkpoint, fingerprint
from ontobeam.models.descriptions import read_config, read_tokenizer
from ontobeam.models.loading import load_tokenizer, loading
from ontobeam.models.profile import Checkpoint, Role
from ontobeam.models.sharing.client import Client
from ontobeam.models.sharing.messages import Model, Request, Rows

_INPUTS = ("input_ids", "token_type_ids")


class SharedNetwork:
    backend = "torch"

    def __init__(self, server: Client, checkpoint: Checkpoint, role: Role, cache: Path) -> None:
        self._server = server
        self._model = Model(checkpoint, role, cache.absolute(), fingerprint(checkpoint))
        settings, pieces = server.ask(Request(self._model))
        self.config = read_config(settings)
        self.width: int = settings["width"]
        with loading(checkpoint.model):
            self.tokenizer = (
                read_tokenizer(settings, pieces)
                if pieces
                else load_tokenizer(str(fetch_checkpoint(checkpoint, cache)), checkpoint.lower_case)
            )

    def run(self, encoded: Encoded) -> list[np.ndarray]:
        if not len(encoded["input_ids"]):
            return []
        rows = {key: Rows.join(encoded[key], np.int32) for key in _INPUTS if key in encoded}
        return self._server.ask(Request(self._model, rows)).split()
