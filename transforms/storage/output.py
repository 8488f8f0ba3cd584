"""The folder of a run or of a Parquet export: what may be in it beforehand, and what after."""

import logging
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any

from ontobeam.transforms.errors import InputError, OutputError
from ontobeam.transforms.storage import commit
from ontobeam.transforms.storage.layout import CORPUS_LOG, FORMAT, FORMAT_VERSION
from ontobeam.transforms.storage.leases import leased
from ontobeam.transforms.storage.locking import locked
from ontobeam.transforms.storage.store import Store

_WAIT_SECONDS = 2  # A reader holds the lock for a moment while it tidies.

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Output:
    """Tables are written to a staging folder, so a run that fails leaves the last result whole."""

    folder: str
    overwrite: bool = False
    run_id: str = field(default_factory=lambda: uuid.uuid4().hex[:12])

    @property
    def store(self) -> Store:
        try:
            return Store.at(self.folder)
        except InputError as error:
            raise OutputError(f"--output {error}") from error

    @property
    def staging(self) -> str:
        return commit.STAGING + self.run_id

    def staged(self, *parts: str) -> str:
        return self.store.url("/".join([self.staging, *parts]))

    def committed(self) -> dict[str, Any] | None:
        """The manifest, if it is this run's."""
        return commit.committed(self.store, self.run_id)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Takes the folder, and clears away what killed runs left and what this one leaves."""
        store = self.store
        with locked(store, f"another run is writing to {store.shown()}", _WAIT_SECONDS):
            commit.settle(store)
            commit.clear_killed(store)
            self.check()
            try:
                with nullcontext() if store.is_local else leased(store, self.staging):
                    yield
            finally:
                self.tidy()

    def check(self) -> None:
        """Refuses a folder where a commit would destroy or hide something unasked."""
        store = self.store
        if store.exists(CORPUS_LOG):
            raise OutputError(
                f"{store.shown()} holds a corpus, which only `refresh` may change: choose another "
                "--output"
            )
        if commit.read_manifest(store) and not self.overwrite:
            raise OutputError(f"{store.shown()} holds an earlier result: --overwrite replaces it")
        for name in commit.table_files(store):
            if not commit.run_of(name):
                path = store.shown(name)
                raise OutputError(f"{path} is not ontobeam's: move it, or choose another --output")

    def commit(self, shards: Collection[commit.Shard], description: dict[str, Any]) -> None:
        """A runner may call this again, after it has succeeded or after it has stopped halfway."""
        store = self.store
        commit.settle(store)
        if not self.committed():
            self.check()
            head = {"format": FORMAT, "format_version": FORMAT_VERSION, "run_id": self.run_id}
            commit.begin(store, self.run_id, shards, head | description)
            try:
                commit.finish(store, self.run_id)
            except (OSError, InputError) as error:
                raise OutputError(f"nothing was committed to {store.shown()}: {error}") from error
        self.tidy()

    def tidy(self) -> None:
        """After this the run can no longer commit."""
        try:
            commit.tidy(self.store, self.run_id)
        except OSError as error:
            _log.warning("Can't delete old files in %s: %s", self.store.shown(), error)
