"""Reads a user's corrections: a table that links strings to concepts, or forbids them."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ontobeam.transforms.errors import InputError

COLUMNS = ("type", "text", "action", "concept_id", "match_case")
_MAX_BYTES = 20 << 20
_HEADER_WITHIN_LINES = 50
_YES_OR_NO = dict.fromkeys(("yes", "y", "true", "1"), True)
_YES_OR_NO |= dict.fromkeys(("no", "n", "false", "0", ""), False)
_DEFUSED = re.compile(r"^'(?=[=+\-@])")  # How a writer keeps a cell from becoming a formula.


@dataclass(frozen=True)
class Override:
    entity_type: str
    text: str
    action: str  # "link", "forbid" or "add".
    concept_id: str | None = None  # None forbids the string itself.
    match_case: bool = False
    place: str = field(default="--overrides", compare=False, repr=False)


def read_overrides(path: str | Path) -> tuple[Override, ...]:
    file = Path(path).expanduser()
    if not file.is_file():
        raise InputError(f"--overrides {path}: no such file")
    if file.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path}: over {_MAX_BYTES >> 20} MB; so many names are a --vocab")
    try:
        with file.open(encoding="utf-8-sig", newline="") as lines:
            rows = list(_rows(lines, str(path)))
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as CSV in UTF-8") from error
    return tuple(dict.fromkeys(_override(row, place) for place, row in rows))


def _rows(lines: Iterator[str], path: str) -> Iterator[tuple[str, dict[str, str]]]:
    offset, delimiter, columns = _find_header(lines, path)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    place = f"{path}, line {offset + 1}"
    try:
        for row in reader:
            cells = [_DEFUSED.sub("", cell.strip()) for cell in row]
            if any(cells[len(columns) :]):
                raise InputError(f"{place}: more cells than columns; quote one with {delimiter!r}")
            if any(cells):
                yield place, dict.fromkeys(COLUMNS, "") | dict(zip(columns, cells, strict=False))
            place = f"{path}, line {offset + reader.line_num + 1}"
    except csv.Error as error:
        raise InputError(f"{place}: {error}") from error


def _find_header(lines: Iterator[str], path: str) -> tuple[int, str, list[str]]:
    for number, line in zip(range(1, _HEADER_WITHIN_LINES), lines, strict=False):
        for delimiter in ",\t;":
            cells = line.split(delimiter)
            columns = [re.sub(r"[\s-]+", "_", cell.strip().strip('"').lower()) for cell in cells]
            columns = ["type" if column == "entity_type" else column for column in columns]
            if {"type", "text"} <= set(columns):
                # A misspelt match_case would otherwise widen every rule in silence.
                if unknown := sorted(set(columns) - {*COLUMNS, "note", ""}):
                    raise InputError(
                        f"{path}, line {number}: unknown column {unknown[0]}; "
                        f"the columns are {', '.join(COLUMNS)} and note"
                    )
                return number, delimiter, columns
    raise InputError(f"{path}: found no header with the columns {', '.join(COLUMNS)}")


def _override(row: dict[str, str], place: str) -> Override:
    action = row["action"].lower() or "link"
    if missing := [column for column in ("type", "text") if not row[column]]:
        raise InputError(f"{place}: the {missing[0]} is empty")
    if action not in ("link", "forbid", "add"):
        raise InputError(f"{place}: the action is link, forbid or add, not {row['action']!r}")
    if action == "link" and not row["concept_id"]:
        raise InputError(f"{place}: a link needs a concept_id")
    if row["match_case"].lower() not in _YES_OR_NO:
        raise InputError(f"{place}: match_case is yes or no, not {row['match_case']!r}")
    match_case = _YES_OR_NO[row["match_case"].lower()]
    text = " ".join(row["text"].split())
    return Override(row["type"].lower(), text, action, row["concept_id"] or None, match_case, place)
