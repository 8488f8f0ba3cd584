"""Plain tables: id, name and, optionally, synonyms, definition, parents, alt_ids and xrefs."""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ontobeam.ontology.concepts import Concept, Name, Scope
from ontobeam.ontology.readers.files import FormatError, open_text, split_list
from ontobeam.ontology.readers.headers import SplitLine, find_header, split_lines, table_rows
from ontobeam.ontology.vocabulary import Vocabulary, make_concept

_COLUMNS = ("id", "name", "synonyms", "definition", "parents", "alt_ids", "xrefs")
_FLOAT_ID = re.compile(r"([0-9]+)[.,]0{1,2}")

_log = logging.getLogger(__name__)


def read_table(path: Path, encoding: str | None = None) -> Vocabulary:
    concepts = []
    lines_of_ids: dict[str, int] = {}
    with open_text(path, encoding) as lines:
        header, columns = _read_header(lines)
        if unused := [column for column in columns if column and column not in _COLUMNS]:
            _log.warning(
                "%s: ignoring the columns %s; the known ones are %s",
                path,
                ", ".join(unused),
                ", ".join(_COLUMNS),
            )
        for number, cells in table_rows(lines, header):
            concept = _concept(columns, cells, number)
            if concept.name.lower() == "name" and _column_names(cells) == columns:
                continue  # Tables that were joined end to end repeat their header.
            first = lines_of_ids.setdefault(concept.id, number)
            if first != number:
                raise FormatError(
                    f"line {number}: the id {concept.id} is also on line {first}; "
                    "give a concept one row, and join its synonyms with |"
                )
            concepts.append(concept)
    return Vocabulary(_with_whole_ids(concepts), None, {})


def _with_whole_ids(concepts: list[Concept]) -> list[Concept]:
    """Turn 123.0 into 123 in a column of floats, but not among ids such as 1.0, 1.1 and 1.2.

    pandas makes floats of just the columns that have empty cells, so each is judged alone.
    """
    ids = _whole_numbers({concept.id for concept in concepts})
    known = {ids.get(concept.id, concept.id) for concept in concepts}
    parents = _whole_numbers({each for concept in concepts for each in concept.is_a} - known)
    others = _whole_numbers({each for concept in concepts for each in concept.alt_ids})
    if not (ids or parents or others):
        return concepts
    return [
        replace(
            concept,
            id=ids.get(concept.id, concept.id),
            is_a=tuple(parents.get(each, each) for each in concept.is_a),
            alt_ids=tuple(others.get(each, each) for each in concept.alt_ids),
        )
        for concept in concepts
    ]


def _whole_numbers(column: set[str]) -> dict[str, str]:
    """Each value without its decimals, if all are such floats and none would merge."""
    whole = {value: match[1] for value in column if (match := _FLOAT_ID.fullmatch(value))}
    return whole if len(set(whole.values())) == len(column) else {}


def _read_header(lines: Iterator[str]) -> tuple[SplitLine, list[str]]:
    header = find_header(split_lines(lines, _is_header), _is_header)
    if not (header and _is_header(header.cells)):
        raise FormatError(
            "not a known vocabulary format, nor a table (tabs, commas or semicolons) with the "
            f"columns id and name; it starts with {header.text.strip()[:60] if header else ''!r}"
        )
    columns = _column_names(header.cells)
    if twice := [column for column in _COLUMNS if columns.count(column) > 1]:
        raise FormatError(f"{header.place}: two columns are called {twice[0]}")
    return header, columns


def _is_header(cells: list[str]) -> bool:
    return {"id", "name"} <= set(_column_names(cells))


def _column_names(cells: list[str]) -> list[str]:
    return [re.sub(r"[\s-]+", "_", cell.lstrip("#").strip().lower()) for cell in cells]


def _concept(columns: list[str], cells: list[str], number: int) -> Concept:
    if any(cells[len(columns) :]):
        raise FormatError(
            f"line {number}: {len(cells)} cells under {len(columns)} columns; "
            "quote a cell that holds the delimiter"
        )
    # Editors trim the empty cells at a line's end, so a row may be short.
    row = dict.fromkeys(_COLUMNS, "") | dict(zip(columns, cells, strict=False))
    for required in ("id", "name"):
        if not row[required]:
            raise FormatError(f"line {number}: the {required} is empty")
    return make_concept(
        row["id"],
        row["name"],
        (Name(text, Scope.EXACT) for text in split_list(row["synonyms"])),
        definition=row["definition"],
        is_a=split_list(row["parents"]),
        alt_ids=split_list(row["alt_ids"]),
        xrefs=split_list(row["xrefs"]),
    )
