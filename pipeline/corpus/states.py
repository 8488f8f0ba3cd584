"""The part of a manifest that describes a corpus's contents, as a launch starts from it."""

from collections.abc import Sequence
from typing import Any

from ontobeam.transforms.corpus.files import DataFile

State = dict[str, Any]

# The keys that `setup.new_setup` fills.
_SETUP = ("settings", "models", "vocabularies", "setup")
_TOTALS = ("documents", "superseded_records", "deleted_records", "errors", "concepts")


def empty_state(step: int) -> State:
    return {
        "source": None,
        "sequence": None,  # The files taken: `year`, `first` and `last`.
        "search": None,
        "inputs": [],
        "ignored_files": [],
        "counts": dict.fromkeys(_TOTALS, 0) | {"mentions": {}, "skipped_labels": {}},
        "commonest_concepts": [],
        "files": {"concepts": [], "errors": []},
        "concept_counts": None,  # The file with each concept's number of mentions.
        "ids": 0,  # The distinct ids in the table, deleted ones included.
        "first_step": step,  # This year's first commit. Earlier rows are not in `counts`.
        "pending": [],  # A draft's data files.
        "todo": [],  # The data files that a draft has yet to annotate again.
        "releases": [],  # Those of ontobeam whose rules made its rows.
    }


def published(manifest: dict[str, Any]) -> State:
    # 0.2.0 had neither.
    manifest = {"releases": [manifest["ontobeam_version"]], "concept_counts": None} | manifest
    return {name: manifest[name] for name in (*empty_state(0), *_SETUP)}


def new_year(state: State, step: int) -> State:
    kept = {name: state[name] for name in ("ids", "releases")}  # Unchanged texts keep their rows.
    return state | empty_state(step) | kept | {"kind": "baseline"}


def annotated_again(state: State, files: Sequence[DataFile], kind: str) -> State:
    return state | {
        "kind": kind,
        "counts": state["counts"] | {"documents": 0, "concepts": 0, "mentions": {}},
        "commonest_concepts": [],
        "files": state["files"] | {"concepts": []},
        "concept_counts": None,
        "todo": list(files),
        "releases": [] if kind == "rebuild" else state["releases"],
    }
