"""A run's output folder: what may be in it beforehand, and how a result is committed to it."""

import contextlib
import json
import re
import uuid
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from apache_beam.io.filesystem import BeamIOError
from apache_beam.io.filesystems import FileSystems

from ontobeam.transforms.errors import InputError, OutputError
from ontobeam.transforms.storage.layout import (
    FORMAT,
    FORMAT_VERSION,
    MANIFEST,
    TABLE_FILE,
    parse_manifest,
)
from ontobeam.transforms.storage.tables import SCHEMAS

STAGING = ".staging-"


@dataclass(frozen=True)
class Output:
    """Tables are written to a staging folder, so a run that fails leaves the last result whole."""

    folder: str
    overwrite: bool = False
    run_id: str = field(default_factory=lambda: uuid.uuid4().hex[:12])

    def staged(self, *parts: str) -> str:
        return FileSystems.join(self.folder, STAGING + self.run_id, *parts)

    def table_prefix(self, table: str) -> str:
        return self.staged(table, f"part-{self.run_id}")

    def read_manifest(self) -> dict[str, Any] | None:
        path = FileSystems.join(self.folder, MANIFEST)
        if not FileSystems.exists(path):
            return None
        try:
            with FileSystems.open(path) as stream:
                return parse_manifest(stream.read(), path)
        except InputError as error:
            raise OutputError(f"{error}; choose another --output") from error

    def check(self) -> None:
        """Refuses a folder where a commit would destroy or hide something unasked."""
        if re.search(r"[*?[]", self.folder):
            raise OutputError(f"Beam can't write to {self.folder}: it takes *, ? and [ for a glob")
        log = FileSystems.join(self.folder, "records", "_delta_log", "*.json")
        if FileSystems.match([log], limits=[1])[0].metadata_list:
            raise OutputError(
                f"{self.folder} holds a corpus, which only `refresh` may change: choose another "
                "--output"
            )
        if self.read_manifest() and not self.overwrite:
            raise OutputError(f"{self.folder} holds an earlier result: --overwrite replaces it")
        for path in _table_files(self.folder):
            if not TABLE_FILE.fullmatch(_name(path)):
                raise OutputError(f"{path} is not ontobeam's: move it, or choose another --output")

    def commit(self, description: dict[str, Any]) -> None:
        """Swaps the tables in and writes the manifest last. A runner may call this twice."""
        manifest = self.read_manifest()
        if manifest and manifest["run_id"] == self.run_id:
            return
        self.check()
        staged, present = _table_files(self.staged()), _table_files(self.folder)
        old = [path for path in present if self.run_id not in _name(path)]
        new = _whole_sets([path for path in staged + present if path not in old])
        files = {
            table: sorted(f"{table}/{_name(path)}" for path in new if _table(path) == table)
            for table in SCHEMAS
        }
        head = {"format": FORMAT, "format_version": FORMAT_VERSION, "run_id": self.run_id}
        with FileSystems.create(self.staged(MANIFEST)) as stream:
            stream.write(json.dumps(head | description | {"files": files}, indent=2).encode())
        self._move_in([path for path in staged if path in new])
        manifest_path = FileSystems.join(self.folder, MANIFEST)
        FileSystems.delete([manifest_path, *old] if manifest else old)
        FileSystems.rename([self.staged(MANIFEST)], [manifest_path])

    def _move_in(self, staged: list[str]) -> None:
        """Puts the new files beside the old ones, so that a failure here costs nothing."""
        targets = [FileSystems.join(self.folder, _table(path), _name(path)) for path in staged]
        try:
            for table in SCHEMAS:
                if not FileSystems.exists(folder := FileSystems.join(self.folder, table)):
                    FileSystems.mkdirs(folder)
            FileSystems.rename(staged, targets)
        except OSError as error:
            FileSystems.delete([path for path in targets if FileSystems.exists(path)])
            causes = getattr(error, "exception_details", None) or {"": error}
            cause = next(iter(causes.values()))
            raise OutputError(f"can't move the tables into {self.folder}: {cause}") from error

    def discard_staging(self) -> None:
        # An object store has no folders, and deletes what lies under a prefix that ends in a slash.
        has_folders = FileSystems.get_filesystem(self.folder).has_dirs()
        with contextlib.suppress(BeamIOError):
            FileSystems.delete([self.staged() if has_folders else self.staged("")])


def _whole_sets(paths: list[str]) -> list[str]:
    """A cluster that starts a table again may cut it into other shards. One set of them counts."""
    sets = defaultdict(list)
    for path in paths:
        sets[_table(path), int(path.removesuffix(".parquet").rpartition("-")[2])].append(path)
    by_merit = sorted(sets, key=lambda key: (len(sets[key]) >= key[1], key[1]))
    return [path for own in {key[0]: sets[key] for key in by_merit}.values() for path in own]


def _table_files(folder: str) -> list[str]:
    patterns = [FileSystems.join(folder, table, "*.parquet") for table in SCHEMAS]
    return [file.path for match in FileSystems.match(patterns) for file in match.metadata_list]


def _name(path: str) -> str:
    return FileSystems.split(path)[1]


def _table(path: str) -> str:
    return _name(FileSystems.split(path)[0])
