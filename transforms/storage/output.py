"""A run's output folder: what may be in it beforehand, and how a result is committed to it.

The manifest says which files are the result. A commit moves the new files in beside the old ones,
replaces the manifest in one step, and only then deletes the old files. So wherever it stops, the
manifest lists one whole result.
"""

import json
import logging
import uuid
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ontobeam.transforms.errors import InputError, OutputError
from ontobeam.transforms.storage.layout import (
    CORPUS_LOG,
    FORMAT,
    FORMAT_VERSION,
    MANIFEST,
    TABLE_FILE,
)
from ontobeam.transforms.storage.manifests import parse_manifest
from ontobeam.transforms.storage.store import Store
from ontobeam.transforms.storage.tables import SCHEMAS

STAGING = ".staging-"
_MOVES_AT_ONCE = 16  # In a bucket, a move is a copy.

_log = logging.getLogger(__name__)


class Shard(NamedTuple):
    """A file of one table, as its writer left it."""

    table: str
    name: str  # Within the output folder.
    size: int


@dataclass(frozen=True)
class Output:
    """Tables are written to a staging folder, so a run that fails leaves the last result whole."""

    folder: str
    overwrite: bool = False
    run_id: str = field(default_factory=lambda: uuid.uuid4().hex[:12])
    # What to commit. None takes the files that Beam's own sink has written to `table_prefix`.
    shards: tuple[Shard, ...] | None = None

    @property
    def store(self) -> Store:
        try:
            return Store.at(self.folder)
        except InputError as error:
            raise OutputError(f"--output {error}") from error

    @property
    def staging(self) -> str:
        return STAGING + self.run_id

    def staged(self, *parts: str) -> str:
        return self.store.url("/".join([self.staging, *parts]))

    def table_prefix(self, table: str) -> str:
        return self.staged(table, f"part-{self.run_id}")

    def read_manifest(self) -> dict[str, Any] | None:
        if self.store.size(MANIFEST) is None:
            return None
        try:
            return parse_manifest(self.store.read(MANIFEST), self.store.url(MANIFEST))
        except InputError as error:
            raise OutputError(f"{error}; choose another --output") from error

    def committed(self) -> dict[str, Any] | None:
        """The manifest, if it is this run's."""
        manifest = self.read_manifest()
        return manifest if manifest and manifest["run_id"] == self.run_id else None

    def check(self) -> None:
        """Refuses a folder where a commit would destroy or hide something unasked."""
        if self.store.exists(CORPUS_LOG):
            raise OutputError(
                f"{self.folder} holds a corpus, which only `refresh` may change: choose another "
                "--output"
            )
        if self.read_manifest() and not self.overwrite:
            raise OutputError(f"{self.folder} holds an earlier result: --overwrite replaces it")
        for file in self._table_files():
            if not _run_of(file):
                path = self.store.url(file.name)
                raise OutputError(f"{path} is not ontobeam's: move it, or choose another --output")

    def commit(self, description: dict[str, Any]) -> None:
        """A runner may call this again, after it has succeeded or after it has stopped halfway."""
        if not self.committed():
            self.check()
            self._swap_in(description)
        self._delete_replaced()

    def _swap_in(self, description: dict[str, Any]) -> None:
        store, shards = self.store, sorted(self.shards or self._from_beams_sink())
        if not shards:
            raise OutputError(f"{self.staged()} holds no tables; nothing was committed")
        by_table = {table: [each for each in shards if each.table == table] for table in SCHEMAS}
        targets = {
            shard: f"{table}/part-{self.run_id}-{number:05}-of-{len(own):05}.parquet"
            for table, own in by_table.items()
            for number, shard in enumerate(own)
        }
        files = {table: [targets[shard] for shard in own] for table, own in by_table.items()}
        head = {"format": FORMAT, "format_version": FORMAT_VERSION, "run_id": self.run_id}
        manifest = f"{self.staging}/{MANIFEST}"
        store.write(manifest, json.dumps(head | description | {"files": files}, indent=2).encode())
        try:
            for table in SCHEMAS:
                store.make_folder(table)
            with ThreadPoolExecutor(_MOVES_AT_ONCE) as threads:
                list(threads.map(self._move_in, targets, targets.values()))
            store.move(manifest, MANIFEST)
        except (OSError, OutputError) as error:
            self._take_back()
            raise OutputError(f"can't move the tables into {self.folder}: {error}") from error

    def _move_in(self, shard: Shard, target: str) -> None:
        store = self.store
        if shard.name != target and store.size(shard.name) is not None:
            store.move(shard.name, target)
        if store.size(target) != shard.size:
            raise OutputError(
                f"{store.url(shard.name)} is gone or cut short; nothing was committed"
            )

    def _from_beams_sink(self) -> list[Shard]:
        """A cluster that starts a table again may cut it into other shards. One set is taken."""
        sets = defaultdict(list)
        for file in self._table_files(f"{self.staging}/") + self._table_files():
            if _run_of(file) == self.run_id:
                total = int(file.name.removesuffix(".parquet").rpartition("-")[2])
                sets[file.table, total].append(file)
        whole = {table: own for (table, total), own in sorted(sets.items()) if len(own) == total}
        if broken := {table for table, _ in sets} - whole.keys():
            raise OutputError(f"{self.staged(min(broken))} lacks a file; nothing was committed")
        return [file for own in whole.values() for file in own]

    def _delete_replaced(self) -> None:
        present, manifest = self._table_files(), self.committed()
        if not manifest:
            return
        listed = {name for names in manifest["files"].values() for name in names}
        others = [file for file in present if file.name not in listed and _run_of(file)]
        # A bucket has no lock, so these may be of a run that is committing right now. Without its
        # staged manifest it can't finish, and if it has finished the folder is no longer ours.
        for run_id in {_run_of(file) for file in others} - {self.run_id}:
            self.store.delete(f"{STAGING}{run_id}")
        for file in others if self.committed() else ():
            self.store.delete(file.name)

    def _take_back(self) -> None:
        """Deletes the files that a commit moved in before it failed."""
        for file in [] if self.committed() else self._table_files():
            if _run_of(file) == self.run_id:
                self.store.delete(file.name)

    def discard_staging(self) -> None:
        """After this the run can no longer commit, so a commit that was cut short is tidied too."""
        try:
            self.store.delete(self.staging)
            self._take_back()
            self._delete_replaced()
        except OSError as error:
            _log.warning("Can't delete old files in %s: %s", self.folder, error)

    def _table_files(self, prefix: str = "") -> list[Shard]:
        store = self.store
        return [
            Shard(table, name, size)
            for table in SCHEMAS
            if store.size(prefix + table) is None  # Arrow can't list a file.
            for name, size in store.list(prefix + table).items()
            if size is not None and name.endswith(".parquet")
        ]


def _run_of(file: Shard) -> str | None:
    """None for a file that ontobeam didn't write."""
    name = file.name.rpartition("/")[2]
    return name.split("-")[1] if TABLE_FILE.fullmatch(name) else None
