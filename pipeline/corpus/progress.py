"""How much of a long piece of work is left, from the pace of a corpus's last commits."""

from collections.abc import Sequence

from ontobeam.transforms.corpus.history import Entry

_RECENT = 20
_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60))


def time_left(history: Sequence[Entry], kind: str, files: int) -> str:
    """As in ", about 3 days", or nothing until a commit of this kind has been timed."""
    timed = [entry for entry in history if entry["kind"] == kind and entry.get("files")][-_RECENT:]
    if not timed:
        return ""
    pace = sum(each["seconds"] for each in timed) / sum(each["files"] for each in timed)
    return roughly(files * pace)


def roughly(seconds: float) -> str:
    for unit, length in _UNITS:
        if seconds >= 2 * length:
            return f", about {seconds / length:,.0f} {unit}s"
    return ", under 2 minutes"


def work_left(history: Sequence[Entry]) -> str | None:
    last = next((entry for entry in reversed(history) if entry["kind"] != "compact"), {})
    if not (left := last.get("files_left")):
        return None
    files = f"{left:,} {'' if last['kind'] == 'refresh' else 'data '}file{'s' * (left > 1)}"
    return f"{files} as of the last commit{time_left(history, last['kind'], left)}"
