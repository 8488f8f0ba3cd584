"""What a refresh was asked to do, and whether it may do that to this folder."""

import contextlib
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ontobeam.ontology.cache import cache_dir
from ontobeam.pipeline.corpus.states import State
from ontobeam.pipeline.errors import UsageError
from ontobeam.transforms.errors import OutputError
from ontobeam.transforms.pubmed.listing import full_name
from ontobeam.transforms.storage.layout import MANIFEST
from ontobeam.transforms.storage.store import Store


@dataclass(frozen=True)
class Request:
    store: Store
    source: str | None = None
    query: str | None = None
    flags: dict[str, Any] = field(default_factory=dict)  # From `settings.given_flags`.
    overrides: str | None = None
    again: str | None = None  # "relink" or "rebuild".
    device: str = "auto"
    max_files: int | None = None
    files_per_commit: int | None = None
    wait: bool = True
    compact: bool = False
    keep_days: float = 7
    accept_baseline: bool = False
    new_query: bool = False
    api_key: str | None = field(default=None, repr=False)
    beam_flags: dict[str, Any] = field(default_factory=dict)


def what_to_follow(request: Request, state: State | None) -> tuple[str | None, str | None]:
    """The SOURCE or the query in which to look for news; neither, for maintenance alone."""
    source = request.source and full_name(request.source)
    query, where = request.query, request.store.location
    if state is None:
        if not source and not query:
            raise UsageError(f"{where} holds no corpus yet: give a SOURCE or --query")
        return source, query
    saved = state["search"] and state["search"]["query"]
    if saved and source:
        raise UsageError(f"{where} follows the search {saved!r}: give no SOURCE")
    if query and not saved:
        raise UsageError(f"{where} follows PubMed's files: a search needs an --output of its own")
    if query and query != saved and not request.new_query:
        raise UsageError(
            f"--query is not what the corpus follows ({saved!r}): leave it out, or add "
            "--new-query, which deletes the documents that the new one doesn't find"
        )
    if source or query or request.again or request.compact:
        return source, query
    return state["source"], saved


@contextlib.contextmanager
def claimed(store: Store) -> Iterator[None]:
    """The lock only spares this machine wasted work. Between machines, the commit decides."""
    if store.is_local and Path(store.location).is_file():
        raise OutputError(f"--output {store.location} is a file, not a folder")
    if store.size(MANIFEST) is not None:
        raise OutputError(
            f"{store.location} holds the result of `annotate`: a corpus needs a folder of its own"
        )
    name = hashlib.sha256(store.location.encode(errors="replace")).hexdigest()[:16]
    try:
        lock = FileLock(cache_dir() / "locks" / f"{name}.lock").acquire(timeout=0)
    except Timeout:
        raise OutputError(f"another refresh is at work on {store.location}") from None
    with lock:
        yield
