"""Picks, from a listing, the PubMed files that a corpus has yet to take, in order."""

import logging
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from ontobeam.transforms.errors import InputError
from ontobeam.transforms.pubmed.files import SourceFile

_NAME = re.compile(
    r"(?:pubmed|medline)(?P<sample>sample)?(?P<year>\d\d)n(?P<number>\d{4,9})(?:[^\d.][^.]*)?"
    r"\.xml(?:\.(?:gz|bz2|xz|zst))?",
    re.IGNORECASE,
)

_log = logging.getLogger(__name__)


class Numbered(NamedTuple):
    year: int
    number: int
    file: SourceFile


_Found = dict[tuple[int, int], list[SourceFile]]  # By year and number.


def new_files(
    listing: Sequence[str], taken: Mapping[str, int] | None, source: str
) -> list[Numbered]:
    """`taken` has the corpus's `year` and its `first` and `last` numbers. The newest year wins."""
    found = _by_year_and_number(listing)
    if not found and taken:  # Its files may have been deleted as they were taken.
        _log.warning("%s holds none of PubMed's files", source)
        return []
    if not found:
        raise InputError(
            f"{source} holds no file named like pubmed26n0001.xml.gz; `annotate` reads other files"
        )
    year = max(found)[0]
    new = _of_year(year, found, taken, source)
    if taken and year > taken["year"] and new[0].number != 1:  # Updates, to follow the old year's.
        new = _of_year(taken["year"], found, taken, source) + new
    elif new and (older := sum(each < year for each, _ in found)):
        _log.info("Files of years before %d, which are left out: %d", year, older)
    return new


def is_update(location: str, first: str) -> bool:
    """Whether its folder says so, as NLM's `updatefiles` does, and isn't that of `first`."""
    return "update" in _folder(location) and _folder(location) != _folder(first)


def _folder(location: str) -> str:
    return PurePosixPath(location).parent.name.lower()


def _of_year(
    year: int, found: _Found, taken: Mapping[str, int] | None, source: str
) -> list[Numbered]:
    if not (numbers := sorted(number for each, number in found if each == year)):
        return []
    start = _start(year, numbers[0], _folder(found[year, numbers[0]][0].location), taken, source)
    wanted = [number for number in numbers if number >= start]
    for expected, number in enumerate(wanted, start):
        if number != expected:
            raise InputError(
                f"{source} lacks {name_of(year, expected)}, though it has {name_of(year, number)}: "
                "a refresh can't pass over a file"
            )
        if len(copies := [file.location for file in found[year, number]]) > 1:
            raise InputError(f"{copies[0]} and {copies[1]} have one number: remove one of them")
    return [Numbered(year, number, found[year, number][0]) for number in wanted]


def _by_year_and_number(listing: Sequence[str]) -> _Found:
    named = {at: match for at in listing if (match := _NAME.fullmatch(at.rpartition("/")[2]))}
    # NLM's samples of a baseline have its numbers, and must not be taken for it.
    real = {at: match for at, match in named.items() if not match["sample"]}
    found, names = defaultdict(list), set(listing)
    for location, match in (real or named).items():
        file = SourceFile(location, f"{location}.md5" in names)
        found[2000 + int(match["year"]), int(match["number"])].append(file)
    return found


def _start(
    year: int, lowest: int, folder: str, taken: Mapping[str, int] | None, source: str
) -> int:
    if taken is None:
        return lowest
    if year < taken["year"]:
        raise InputError(
            f"{source} has the files of {year}, and the corpus those of {taken['year']}"
        )
    if year > taken["year"]:
        # A corpus with a baseline needs the next, and one of updates takes no part of one.
        if (taken["first"] == 1 or "baseline" in folder) and lowest != 1:
            raise InputError(
                f"{source} has files of {year}, but not {name_of(year, 1)}: a new year's baseline "
                "replaces the corpus, so give a SOURCE that holds it"
            )
        return lowest
    if lowest < taken["first"]:
        raise InputError(
            f"{source} has {name_of(year, lowest)}, and the corpus began later, with "
            f"{name_of(year, taken['first'])}: leave the earlier files out, or use a new --output"
        )
    return taken["last"] + 1


def name_of(year: int, number: int) -> str:
    return f"pubmed{year % 100:02}n{number:04}"
