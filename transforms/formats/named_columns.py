"""Columns that the user names with --id-column and the like, in place of the usual ones."""

import logging
import re
from collections.abc import Collection, Iterable

from ontobeam.transforms.formats.columns import (
    ID_COLUMNS,
    OWN_ID_COLUMNS,
    column_key,
    header_problem,
    is_header,
    keywords_plus,
    listed,
    lists_citations,
    meaning,
    repeated_column,
)
from ontobeam.transforms.formats.settings import ReadSettings

# A named column also displaces those that would be read in its stead.
_DISPLACED = {"title": ("title",), "abstract": ("abstract", "text"), "text": ("text", "abstract")}
_LIKE_A_TITLE = re.compile(
    r"(?i)title|titel|titre|t[ií]tulo|titolo|headline|heading|^(?:name|study|paper|article)$"
)

_log = logging.getLogger(__name__)


def renamed(names: Iterable[str], settings: ReadSettings) -> list[str]:
    """The names as `columns` knows them; "" for a column that only seems to be one of them."""
    names = list(names)
    keywords = keywords_plus(names)
    if not (settings.columns or keywords):
        return names
    chosen, displaced = {}, set[str]()
    for role, name in settings.columns.items():
        column = role
        if role == "id":  # A column of PMIDs or DOIs is still read as such.
            column = next((each for each in ID_COLUMNS if each == meaning(name)), "doc_id")
            displaced.update(OWN_ID_COLUMNS, ID_COLUMNS[: ID_COLUMNS.index(column) + 1])
        chosen[column_key(name)] = column
        displaced.update(_DISPLACED.get(role, ()))
    return [
        chosen.get(column_key(name))
        or ("" if name == keywords or meaning(name) in displaced else name)
        for name in names
    ]


def heads_table(names: list[str], settings: ReadSettings) -> bool:
    if missing_column(names, settings):
        return False
    return _names_the_text(settings) or is_header(renamed(names, settings))


def is_numbered(names: Iterable[str], settings: ReadSettings) -> bool:
    """Whether a row without an id is named by its position."""
    columns = renamed(names, settings)
    has_own_ids = any(meaning(name) in OWN_ID_COLUMNS for name in columns)
    return lists_citations(columns) or (_names_the_text(settings) and not has_own_ids)


def table_problem(names: list[str], settings: ReadSettings) -> str | None:
    """Say why a table with these columns can't be read, if it can't."""
    check = repeated_column if _names_the_text(settings) else header_problem
    columns = renamed(names, settings)
    return missing_column(names, settings) or check([name for name in columns if name])


def missing_column(names: list[str], settings: ReadSettings) -> str | None:
    for role, name in settings.columns.items():
        if column_key(name) not in map(column_key, names):
            return f"no column is called {name!r}, as --{role}-column says; found {listed(names)}"
    return None


def report_doubts(
    names: Collection[str], settings: ReadSettings, source: str, has_flags: bool = True
) -> None:
    # An id of the table's own may number its rows, or tell apart the passages of one paper.
    if not settings.id_column and {"id", "pmid"} <= set(map(meaning, renamed(names, settings))):
        unless = "--id-column names the other" if has_flags else "you drop them"
        _log.warning("%s has both ids and PMIDs; the ids are used unless %s", source, unless)
    report_unread_text(names, settings, source, has_flags)


def report_unread_text(
    names: Iterable[str], settings: ReadSettings, source: str, has_flags: bool = True
) -> None:
    """Warns where a table may hold titles or abstracts that are not read."""
    columns = renamed(names, settings)
    read = set(map(meaning, columns))
    unread = [name for name in columns if name.strip() and not meaning(name)]
    titles = list(filter(is_like_a_title, unread))
    # Abstracts nearly always come with titles, under whatever name.
    if "title" not in read and (titles or (unread and "abstract" in read)):
        _log.warning(
            "%s has no column of titles that is known. If one of %s holds them, name it %s",
            source,
            listed(list(dict.fromkeys(titles + unread))),
            "with --title-column" if has_flags else "title",
        )
    if {"text", "abstract"} <= read:
        unless = "--abstract-column names the other" if has_flags else "you drop them"
        _log.warning(
            "%s has both texts and abstracts; the texts are used unless %s", source, unless
        )


def is_like_a_title(name: str) -> bool:
    return bool(_LIKE_A_TITLE.search(name)) and not meaning(name)


def _names_the_text(settings: ReadSettings) -> bool:
    return bool(settings.text_column or settings.abstract_column)
