"""The fields of a run's and of a corpus's manifest, and the one reader that checks them.

A manifest stays a plain dict, which keeps the fields of later releases that these types don't name.
"""

import json
import re
from itertools import groupby
from typing import Annotated, Any, NamedTuple, NotRequired, TypedDict

import msgspec

from ontobeam.transforms.errors import InputError
from ontobeam.transforms.storage.layout import (
    CORPUS_FORMAT,
    CORPUS_FORMAT_VERSION,
    FORMAT,
    FORMAT_VERSION,
)
from ontobeam.transforms.storage.migrations import migrate_run_manifest

_Time = Annotated[str, msgspec.Meta(pattern=r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+00:00$")]
_NUMBERED = re.compile(r"(.*\d\dn)(\d{4,9})([^/]*)", re.DOTALL)  # As PubMed's files are.


class _DataFile(NamedTuple):
    name: str
    size: int
    rows: int
    least: str | None = None
    greatest: str | None = None


class Overrides(TypedDict):
    file: str
    rules: list[dict[str, Any]]


class Settings(TypedDict):
    types: list[str]
    min_score: float
    known_mentions: list[str]
    overrides: NotRequired[Overrides | None]


class Model(TypedDict):
    model: str
    fingerprint: str


class Models(TypedDict):
    profile: str
    taggers: list[Model]
    encoder: Model
    reranker: Model


class Source(TypedDict):
    name: str
    release: str | None


class Vocabulary(TypedDict):
    sources: list[Source]


class ByStatus(TypedDict):
    linked: int
    below_threshold: int
    no_vocabulary: int


class Counts(TypedDict):
    documents: int
    superseded_records: int
    deleted_records: int
    errors: int
    concepts: int
    mentions: dict[str, ByStatus]
    relations: NotRequired[int]
    failed_documents: NotRequired[int]


class Contents(TypedDict):
    """What a run, a corpus and a corpus's unfinished work all say of their tables."""

    inputs: list[str]
    settings: Settings
    models: Models
    vocabularies: dict[str, Vocabulary]
    counts: Counts
    files: dict[str, list[str]]


class RunManifest(Contents):
    run_id: str
    ontobeam_version: str
    finished: _Time


class Setup(TypedDict):
    """A corpus's own models and indexes, and the flags that chose them."""

    profile: dict[str, Any]
    indexes: dict[str, dict[str, Any]]
    flags: dict[str, Any]
    in_effect: dict[str, Any]
    identities: dict[str, Any]
    artifacts: list[str]


class FileSequence(TypedDict):
    year: int
    first: int
    last: int


class Search(TypedDict):
    query: str
    checked: str
    waiting: list[str]


class CorpusState(Contents):
    setup: Setup
    source: str | None
    sequence: FileSequence | None
    search: Search | None
    ids: int
    first_step: int
    pending: list[_DataFile]
    todo: list[_DataFile]
    releases: NotRequired[list[str]]  # Version 1 has only `ontobeam_version`.
    concept_counts: NotRequired[str | None]
    failures: NotRequired[dict[str, int]]


class Draft(CorpusState):
    kind: str


class Commit(TypedDict):
    step: int
    run_id: str
    kind: str
    done: dict[str, int]
    seconds: NotRequired[float]
    files: NotRequired[int]
    files_left: NotRequired[int]


class CorpusManifest(CorpusState, RunManifest):
    step: int
    commit: int
    done: dict[str, int]
    history: Annotated[list[Commit], msgspec.Meta(min_length=1)]
    draft: Draft | None
    retired: dict[str, int]


def parse_manifest(content: bytes, path: str) -> dict[str, Any]:
    """A run's. Its tables can be read without its description, so that isn't checked here."""
    return migrate_run_manifest(_parse(content, path, FORMAT, FORMAT_VERSION))


def parse_corpus_manifest(content: bytes, path: str) -> dict[str, Any]:
    manifest = _parse(content, path, CORPUS_FORMAT, CORPUS_FORMAT_VERSION)
    for state in (manifest, manifest.get("draft")):
        if isinstance(state, dict) and isinstance(state.get("inputs"), list):
            state["inputs"] = [name for run in state["inputs"] for name in _spelled_out(run)]
    check_fields(manifest, path, CorpusManifest)
    return manifest


def dump_corpus_manifest(manifest: dict[str, Any]) -> bytes:
    """Inputs whose numbers follow one another are stored as the first one and their count."""
    draft = manifest["draft"] and manifest["draft"] | {"inputs": _runs(manifest["draft"]["inputs"])}
    return json.dumps(manifest | {"inputs": _runs(manifest["inputs"]), "draft": draft}).encode()


def _runs(inputs: list[str]) -> list[Any]:
    def run_of(placed: tuple[int, str]) -> Any:
        place, name = placed
        found = _NUMBERED.fullmatch(name)
        return (found[1], len(found[2]), int(found[2]) - place, found[3]) if found else place

    runs = ([name for _, name in run] for _, run in groupby(enumerate(inputs), run_of))
    return [[run[0], len(run)] if len(run) > 1 else run[0] for run in runs]


def _spelled_out(run: Any) -> list[Any]:
    match run:
        case [str(first), int(count)] if (found := _NUMBERED.fullmatch(first)) and count < 10**6:
            before, number, after = found.groups()
            return [f"{before}{int(number) + n:0{len(number)}}{after}" for n in range(count)]
    return [run]


def parse_history(content: bytes, path: str) -> list[dict[str, Any]]:
    try:
        msgspec.json.decode(content, type=list[Commit])
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is damaged: {error}") from error
    return json.loads(content)


def _parse(content: bytes, path: str, name: str, newest: int) -> dict[str, Any]:
    try:
        manifest = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not ontobeam's, or is damaged: it is not JSON") from error
    if not isinstance(manifest, dict) or manifest.get("format") != name:
        raise InputError(f"{path} is not ontobeam's")
    if not isinstance(version := manifest.get("format_version"), int):
        raise InputError(f"{path} is damaged: it has no format_version")
    if version > newest:
        raise InputError(
            f"{path} is in format version {version}, and this ontobeam reads up to "
            f"{newest}: upgrade ontobeam"
        )
    if not re.fullmatch("[0-9a-f]{12}", str(manifest.get("run_id"))):
        raise InputError(f"{path} is damaged: it has no run_id")
    return manifest


def check_fields(manifest: dict[str, Any], path: str, kind: type[RunManifest]) -> None:
    try:
        msgspec.convert(manifest, kind)
    except msgspec.ValidationError as error:
        raise InputError(f"{path} is damaged: {error}") from error
