"""Proposes ways to split a composite mention, such as "breast and ovarian cancer".

Which words the parts share, and whether it is a composite at all, can't be told from the string:
compare "head and neck cancer". So every plausible reading is listed, and the vocabulary chooses.
"""

from itertools import product

import regex

CONJUNCTIONS = ("and", "or", "&")

_AND = rf"(?:and\s*/\s*or|{'|'.join(CONJUNCTIONS)})"
SEPARATOR = regex.compile(rf",?\s+{_AND}\s+|,\s+|\s*/\s*", regex.IGNORECASE)  # In a series.
_CONJUNCTION = regex.compile(rf"\s{_AND}\s|/", regex.IGNORECASE)
_TOKEN = regex.compile(r"\p{Greek}|[^\P{L}\p{Greek}]+|\p{N}+")
_DESIGNATOR = regex.compile(r"\p{N}+\p{L}?|\p{L}\p{N}*|[IVX]+|(?i:alpha|beta|gamma|delta)")
_BOUND_PREFIX = regex.compile(r"(?i)hyper|hypo|intra|extra|micro|macro|homo|hetero|pre|post")
# What may follow a name's number or letter. A bare number after "and" is more often a count.
_LAST_NUMBER = regex.compile(r"\p{L}[\p{Pd} ]?\d{1,2}$")
_LAST_LETTER = regex.compile(r"\p{L}[\p{Pd} ][A-H]$")
_MORE_NUMBERS = regex.compile(
    r"(?:(?:/\p{Pd}?\d{1,2})+|(?:, \p{Pd}\d{1,2})*,? " + _AND + r" \p{Pd}\d{1,2})(?![\w%]|[.,]\d)"
)
_MORE_LETTERS = regex.compile(
    rf"(?:(?:/[A-H])+|(?:, [A-H])*,? {_AND} [A-H])"
    r"(?!\w|\p{Pd}|\. [a-z]| (?i:cell|lymphocyte|protein|reactive))"  # "vitamin D and B cells"
)
_HYPHENATED = regex.compile(r"(\p{L}{7,})(?:\p{Pd}(\p{L}{7,})){1,7}")  # Not "methyl-" or "acetyl-".
_MAX_PARTS = 8
_MAX_LENGTH = 200
_MAX_CUTS = 4


def find_readings(query: str) -> tuple[tuple[str, ...], ...]:
    """Each way to split the query, those whose parts share the most first."""
    items = _items(query)
    if not items:
        return ()
    first, last = items[0], items[-1]
    heads = [token.start() for token in _TOKEN.finditer(first)][::-1][: _MAX_CUTS - 1]
    tails = [token.end() for token in _TOKEN.finditer(last)][: _MAX_CUTS - 1]
    if bound := _BOUND_PREFIX.match(last):  # "hypo- and hyperthyroidism"
        tails.insert(0, bound.end())
    readings = []
    for head, tail in product([*heads, 0], [*tails, len(last)]):
        cores = [first[head:], *items[1:-1], last[:tail]]
        parts = tuple(first[:head] + core + last[tail:] for core in cores)
        # The parts of "T1 and T2" don't share the 2, which would make "T12".
        glued = last[tail : tail + 1].isdigit() and any(core[-1:].isdigit() for core in cores)
        if not glued and not any(_DESIGNATOR.fullmatch(part) for part in parts):
            readings.append(parts)
    return tuple(dict.fromkeys(readings))


def split_series(query: str) -> tuple[str, ...]:
    """The members of a series such as "BRCA1/2", which is safe to split with no vocabulary."""
    items = _items(query)
    if not items or not all(_DESIGNATOR.fullmatch(item) for item in items[1:]):
        return (query,)
    last = list(_TOKEN.finditer(items[0]))[-1]
    alike = all(item.isdigit() == last.group().isdigit() for item in items[1:])
    if not (last.start() and alike and _DESIGNATOR.fullmatch(items[0][last.start() :])):
        return (query,)
    return (items[0], *(items[0][: last.start()] + item for item in items[1:]))


def hyphenated_words(query: str) -> tuple[str, ...]:
    """The long words that it consists of, as a combination of drugs does."""
    match = _HYPHENATED.fullmatch(query)
    return (match[1], *match.captures(2)) if match else ()


def series_end(text: str, start: int, end: int) -> int:
    """Where a series ends that the mention at start:end begins, as "BRCA1" begins "BRCA1/2"."""
    if _LAST_NUMBER.search(text, start, end):
        more = _MORE_NUMBERS.match(text, end)
    elif _LAST_LETTER.search(text, start, end):
        more = _MORE_LETTERS.match(text, end)
    else:
        more = None
    return more.end() if more else end


def _items(query: str) -> list[str]:
    if len(query) > _MAX_LENGTH or not _CONJUNCTION.search(query):
        return []
    items = [item.strip("-‐‑– ") for item in SEPARATOR.split(query)]
    usable = 2 <= len(items) <= _MAX_PARTS and all(_TOKEN.search(item) for item in items)
    return items if usable else []
