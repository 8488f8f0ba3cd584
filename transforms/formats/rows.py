"""The document in a row, whichever format holds it."""

import datetime
import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from ontobeam.transforms.documents import Document, Record, Skipped, join_text
from ontobeam.transforms.formats.columns import (
    ID_COLUMNS,
    NAMES,
    OWN_ID_COLUMNS,
    TEXT_COLUMNS,
    column_key,
    keywords_plus,
    meaning,
    repeated_column,
)
from ontobeam.transforms.formats.dates import first_year
from ontobeam.transforms.formats.headings import with_headings_apart
from ontobeam.transforms.formats.identifiers import (
    extra_pmid,
    is_placeholder,
    labelled_pmid,
    plain_doi,
    positional_id,
)
from ontobeam.transforms.formats.limits import MAX_DOCUMENT_CHARS, MAX_RECORD_SIZE, TEXT_TOO_LONG
from ontobeam.transforms.formats.markup import without_markup
from ontobeam.transforms.formats.sections import stored_sections
from ontobeam.transforms.formats.settings import ReadSettings

# How R, a spreadsheet's failed look-up and Scopus write that there is no value.
_PLACEHOLDERS = ("NA", "#N/A", "[No abstract available]")
_VERBATIM_COLUMNS = ("doc_id", "id", "text", "title")
_SURROGATE = re.compile("[\ud800-\udfff]")


class BadCell(NamedTuple):
    """A cell with no usable value, which matters only if its column is read."""

    problem: str

    def __str__(self) -> str:
        return "#ERROR"


def export_row_records(
    cells: Iterable[tuple[str, object]],
    source: str,
    place: str,
    position: int | None,
    settings: ReadSettings,
) -> list[Record]:
    """As `row_records`, for a file whose titles and abstracts may hold markup.

    Given a position, a row with a text but no id is named by it.
    """
    # A column that is called text is kept exactly, so that offsets fit the user's own copy.
    named_text = settings.text_column and meaning(settings.text_column) != "text"
    marked_up = TEXT_COLUMNS if named_text else ("title", "abstract")
    return row_records(cells, source, place, position, marked_up, settings.id_column)


def row_records(
    cells: Iterable[tuple[str, object]],
    source: str,
    place: str,
    position: int | None = None,
    marked_up: Collection[str] = (),
    id_column: str | None = None,
) -> list[Record]:
    """Return the row's document and a Skipped for each optional value left out, or one Skipped."""
    used = [(name, value) for name, value in cells if meaning(name)]
    if not id_column and (keywords := keywords_plus([name for name, _ in used])):
        used = [cell for cell in used if cell[0] != keywords]
    if problem := repeated_column(name for name, _ in used):
        return [Skipped(source, place, problem)]
    values = {column_key(name): value for name, value in used if not _is_null(value)}
    row, skipped = _by_column(values), []
    if row.get("text") and "title" in row:
        try:
            row["title"] = "" if row["title"] in _PLACEHOLDERS else _label(row["title"])
        except ValueError as error:
            skipped.append(Skipped(source, place, f"title {error}; the document is kept"))
            del row["title"]
    try:
        column, doc_id = _doc_id(row, is_numbered=bool(position))
        text, title_length = _text(row, marked_up) if doc_id or position else ("", 0)
    except ValueError as error:
        return [Skipped(source, place, str(error))]
    if not doc_id:
        if not (position and text.strip()):
            return [Skipped(source, place, "the record has no id")]
        doc_id = positional_id(source, position, text)

    stated = column in values and _is_stated(column, doc_id, id_column)
    metadata: dict[str, Any] = {"title_length": title_length, "id_inferred": not stated}
    for key, convert in _METADATA.items():
        if row.get(key, "") == "":
            continue
        try:
            value = convert(row[key])
            if key == "title_length" and value > len(text):
                raise ValueError("is beyond the text")
            metadata[key] = value
        except ValueError as error:
            skipped.append(Skipped(source, place, f"{key} {error}; the document is kept"))
    metadata["pmid"] = _pmid(row)
    metadata.setdefault("year", first_year(metadata.get("pub_date", "")))
    return [Document(doc_id, text, source=source, place=place, **metadata), *skipped]


def _by_column(values: Mapping[str, object]) -> dict[str, object]:
    """Exports that were merged have a column under several names, of which a row fills one."""
    row = {}
    for column, others in NAMES.items():
        given = [values[name] for name in (column, *others) if name in values]
        if column not in _VERBATIM_COLUMNS:
            given = ["" if str(value) in _PLACEHOLDERS else value for value in given]
        if given:
            row[column] = next((value for value in given if str(value)), "")
    return row


def _is_null(value: object) -> bool:
    """pandas writes NaN for a missing value, even among strings."""
    return value is None or (isinstance(value, float) and math.isnan(value))


def _doc_id(row: Mapping[str, object], is_numbered: bool) -> tuple[str, str]:
    """The id, and before it the column that gave it."""
    last_resort = ("", "")
    for key in ID_COLUMNS:
        value = row.get(key, "")
        if key == "extra":
            value = extra_pmid(value) if isinstance(value, str) else ""
        try:
            is_text = isinstance(value, str | BadCell)
            doc_id = _string(value).strip() if is_text else str(_integer(value))
        except ValueError as error:
            raise ValueError(f"{key} {error}") from error
        if key == "pmid":
            doc_id = plain_pmid(labelled_pmid(doc_id) or doc_id)
        elif key == "doi":
            doc_id = plain_doi(doc_id)
        if doc_id and (key in OWN_ID_COLUMNS or not is_placeholder(doc_id)):
            return key, doc_id
        if doc_id and not is_numbered:  # A program may number its rows from 0 under "pmid".
            last_resort = key, doc_id
    return last_resort


def _pmid(row: Mapping[str, object]) -> str | None:
    """Whichever column gives the id."""
    try:
        pmid = _doc_id({key: row[key] for key in ("pmid", "extra") if key in row}, True)[1]
    except ValueError:
        return None
    return pmid if re.fullmatch(r"[1-9][0-9]{0,8}", pmid) else None


def _is_stated(column: str, doc_id: str, id_column: str | None) -> bool:
    """Whether the user says that this is the id, by the plain column's name or by a flag."""
    if column in OWN_ID_COLUMNS:
        return not is_placeholder(doc_id) or any(map(str.isdecimal, doc_id))
    is_named = bool(id_column) and column == meaning(id_column or "")
    return (is_named or (column == "pmid" and doc_id.isdecimal())) and not is_placeholder(doc_id)


def plain_pmid(pmid: str) -> str:
    """A PMID is a whole number, however a spreadsheet spelled it: 123.0, or 10,073,329."""
    if scientific := re.fullmatch(r"(\d)[.,](\d+)[eE]\+?0*(\d+)", pmid):
        if str(len(scientific[2])) != scientific[3]:
            raise ValueError(f"pmid {pmid[:30]} may have lost digits; format the column as text")
        pmid = scientific[1] + scientific[2]
    number = re.fullmatch(r"(\d+|\d{1,3}(?:[\s.,']\d{3})+)(?:[.,]0{1,2})?", pmid)
    return "".join(str(int(digit)) for digit in re.findall(r"\d", number[1])) if number else pmid


def _text(row: Mapping[str, object], marked_up: Collection[str]) -> tuple[str, int]:
    """Return the text and the length of the title in it."""
    if row.keys().isdisjoint(TEXT_COLUMNS):
        raise ValueError("the record has no text")

    def column(key: str) -> str:
        try:
            value = _string(row.get(key, ""))
        except ValueError as error:
            raise ValueError(f"{key} {error}") from error
        if key not in marked_up:
            return value
        value = without_markup(value)
        return value if key == "title" else with_headings_apart(value)

    if any(isinstance(cell, str) and len(cell) > MAX_RECORD_SIZE for cell in row.values()):
        raise ValueError(TEXT_TOO_LONG)  # At once, without looking into it.
    title, text = column("title"), column("text")
    title_length = _title_end(text, str(row.get("title", ""))) or _title_end(text, title)
    if not title_length:
        text, title_length = join_text(title, text or column("abstract")), len(title)
    if len(text) > MAX_DOCUMENT_CHARS:
        raise ValueError(TEXT_TOO_LONG)
    return text, title_length


def _title_end(text: str, title: str) -> int:
    """0 unless the text begins with the title, in any letter case, its full stop aside."""
    start = len(text) - len(text.lstrip())
    for spelling in (title, title.rstrip(".")):
        end = start + len(spelling)
        splits_a_word = end < len(text) and text[end - 1 : end + 1].isalnum()
        if spelling and text[start:end].lower() == spelling.lower() and not splits_a_word:
            return end
    return 0


def _string(value: object) -> str:
    if isinstance(value, BadCell):
        raise ValueError(value.problem)
    if not isinstance(value, str):
        raise ValueError(f"is of type {type(value).__name__}, not a string")
    if _SURROGATE.search(value):
        raise ValueError("holds a lone surrogate, which is not valid Unicode")
    return value


def _integer(value: object) -> int:
    if isinstance(value, int) and not isinstance(value, bool):
        return value
    # From 2**53 on, a float has lost digits.
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    if isinstance(value, Decimal) and value == int(value):
        return int(value)
    raise ValueError("is neither a string nor an exact whole number")


def _count(value: object) -> int:
    match = re.fullmatch(r"([0-9]{1,9})([.,]0{1,2})?", _label(value))
    if not match:
        raise ValueError("is not a whole number")
    return int(match[1])


def _year(value: object) -> int:
    year = _count(value)
    if not 1000 <= year <= 9999:
        raise ValueError("does not have four digits")
    return year


def _label(value: object) -> str:
    if isinstance(value, datetime.date):
        return value.isoformat()[:10]
    return _string(value).strip() if isinstance(value, str | BadCell) else str(_integer(value))


def _labels(value: object) -> tuple[str, ...]:
    items = value if isinstance(value, list) else re.split(r"[|;]", _string(value))
    return tuple(filter(None, map(_label, items)))


# `version` is not among them: it ranks PubMed's own records only.
_METADATA: dict[str, Callable[[object], Any]] = {
    "title_length": _count,
    "year": _year,
    "pub_date": _label,
    "journal": _label,
    "doi": lambda value: plain_doi(_label(value)),
    "language": lambda value: "|".join(_labels(value)),
    "publication_types": _labels,
    "sections": stored_sections,
}
METADATA_COLUMNS = tuple(_METADATA)
