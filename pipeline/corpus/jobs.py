"""What one launch works on, and when a corpus is due to be compacted."""

from collections.abc import Sequence
from dataclasses import dataclass

from ontobeam.transforms.corpus.files import FILE_ROWS, DataFile
from ontobeam.transforms.corpus.launch import Launch
from ontobeam.transforms.corpus.snapshot import Snapshot
from ontobeam.transforms.pubmed.files import SourceFile

_SUPERSEDED_SHARE = 0.25
_SMALL_ROWS = FILE_ROWS // 4
_MOST_SMALL_FILES = 100


@dataclass(frozen=True)
class Job:
    launch: Launch
    title: str
    new: Sequence[SourceFile] = ()
    chosen: Sequence[DataFile] = ()  # The data files that it goes through.
    others: Sequence[DataFile] = ()  # Those whose ids it only scans.


def superseded_rows(snapshot: Snapshot) -> int:
    return sum(file.rows for file in snapshot.files) - snapshot.manifest["ids"]


def due_for_compaction(snapshot: Snapshot, asked: bool) -> list[DataFile]:
    """All is rewritten only once a quarter is superseded, which keeps the cost per row constant."""
    superseded = superseded_rows(snapshot)
    wasteful = superseded > max(_SMALL_ROWS, _SUPERSEDED_SHARE * snapshot.manifest["ids"])
    if wasteful or (asked and superseded):
        return snapshot.files
    small = [file for file in snapshot.files if file.rows < _SMALL_ROWS]
    return small if len(small) > (1 if asked else _MOST_SMALL_FILES) else []
