"""A corpus's list of commits. The manifest has the latest, and files of their own the rest."""

import json
from collections.abc import Sequence
from typing import Any

from ontobeam.transforms.storage.manifests import parse_history
from ontobeam.transforms.storage.store import Store

Entry = dict[str, Any]

_FOLDER = "manifests/history"
_KEPT = 25  # A manifest has at least so many entries, and at most twice that.


def shortened(store: Store, history: Sequence[Entry]) -> list[Entry]:
    """Takes committed entries only. So a retry or a rival writes the very same file."""
    if len(history) < 2 * _KEPT:
        return list(history)
    earlier = history[:-_KEPT]
    store.write(f"{_FOLDER}/{earlier[0]['step']:06}.json", json.dumps(earlier).encode())
    return list(history[-_KEPT:])


def whole_history(store: Store, history: Sequence[Entry]) -> list[Entry]:
    names = (name for name in store.list(_FOLDER) if name.endswith(".json"))
    pages = (parse_history(store.read(name), store.shown(name)) for name in names)
    earlier = [entry for page in pages for entry in page if entry["step"] < history[0]["step"]]
    return [*sorted(earlier, key=lambda entry: entry["step"]), *history]
