"""Deletes the files of old snapshots, and those of launches that never committed."""

import contextlib
import logging
import re
import time
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from ontobeam.transforms.corpus.files import DataFile
from ontobeam.transforms.corpus.snapshot import Snapshot, manifest_name
from ontobeam.transforms.storage.layout import CORPUS_FOLDERS
from ontobeam.transforms.storage.store import Store

ARTIFACTS = "artifacts"
_LABELLED = re.compile(r"\w+/(\d{6,})-([0-9a-f]{12})\b")

_log = logging.getLogger(__name__)


def pending_files(state: dict[str, Any]) -> list[DataFile]:
    return [DataFile(*file) for file in state["pending"]]


def retire(
    base: Snapshot | None, manifest: dict[str, Any], files: Sequence[DataFile], keep_days: float
) -> tuple[dict[str, int], set[str]]:
    """Gives the unused files to keep for readers, with their last use, and the expired."""
    if base is None:
        return {}, set()
    now, used = int(time.time()), _in_use(manifest, files)
    retired = dict.fromkeys(sorted(_in_use(base.manifest, base.files)), now)
    retired = {
        name: at for name, at in (retired | base.manifest["retired"]).items() if name not in used
    }
    kept = {name: at for name, at in retired.items() if now - at < keep_days * 86_400}
    return kept, retired.keys() - kept.keys()


def vacuum(
    store: Store, manifest: dict[str, Any], files: Sequence[DataFile], expired: Collection[str]
) -> None:
    """Deletes the unused files up to this step. A launch that wrote them can no longer commit."""
    needed = _in_use(manifest, files) | manifest["retired"].keys()
    try:
        for name, step, _ in _labelled(store):
            if step <= manifest["step"] and name not in needed:
                store.delete(name)
        for name in expired:
            if name.startswith(f"{ARTIFACTS}/"):
                store.delete(f"{name}/published.json")  # First: it marks the folder as whole.
                store.delete(name)
    except OSError as error:  # The commit stands, and the next one tries again.
        _log.warning("Can't delete old files in %s: %s", store.location, error)


def discard(store: Store, run_id: str) -> None:
    """Deletes what a launch wrote. Only for one that hasn't committed, and has stopped."""
    with contextlib.suppress(OSError):  # The next commit deletes whatever is left.
        for name, _, owner in _labelled(store):
            if owner == run_id:
                store.delete(name)


def _labelled(store: Store) -> Iterable[tuple[str, int, str]]:
    names = (name for folder in CORPUS_FOLDERS for name in store.list(folder))
    return [(name, int(m[1]), m[2]) for name in names if (m := _LABELLED.match(name))]


def _in_use(manifest: dict[str, Any], files: Sequence[DataFile]) -> set[str]:
    names = {manifest_name(manifest["step"], manifest["run_id"]), *(file.name for file in files)}
    for state in filter(None, (manifest, manifest["draft"])):
        names.update(file.name for file in pending_files(state))
        names.update(*state["files"].values(), state["setup"]["artifacts"])
    return names
