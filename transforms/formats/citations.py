"""The document in a record with RIS's tags, wherever each database keeps its ids."""

import re
from collections.abc import Iterable

from ontobeam.transforms.documents import Record, Skipped
from ontobeam.transforms.formats.dates import first_year, iso_date
from ontobeam.transforms.formats.identifiers import (
    PUBMED_LINK,
    is_placeholder,
    labelled_pmid,
    noted_pmid,
    plain_doi,
)
from ontobeam.transforms.formats.limits import RECORD_TOO_LONG
from ontobeam.transforms.formats.rows import export_row_records
from ontobeam.transforms.formats.settings import DEFAULTS
from ontobeam.transforms.formats.tagged import Fields

# After the usual two: a chapter's or a book's title, a translated one and a short one.
_TITLES = ("TI", "T1", "CT", "BT", "TT", "ST")
_ABSTRACTS = ("AB", "N2")
_LINKS = ("UR", "L2", "LK")
# A line may hold several links, and a library's proxy writes a host's dots as hyphens.
_ACCESSION_LINK = re.compile(
    r"(?:embase[.-]com\S{0,300}?[?&;]id=(?=L?[0-9])"
    r"|(?:ovid|ebscohost)[.-]com\S{0,300}?[?&;]AN=)([\w.-]*\w)"
)
_DOI_LINK = re.compile(r"(https?://(?:dx\.)?doi\.org/10\.\S+)")
_LEADING_DOI = re.compile(r"\A(?i:doi:? *|https?://(?:dx\.)?doi\.org/)?(10\.[0-9.]+/\S+)")


def has_text(fields: Fields) -> bool:
    return fields.too_large or bool(fields.first(*_TITLES, *_ABSTRACTS))


def citation_records(fields: Fields, source: str, position: int) -> list[Record]:
    if fields.too_large:
        return [Skipped(source, fields.place, RECORD_TOO_LONG)]
    title, abstract = fields.whole(*_TITLES), fields.whole(*_ABSTRACTS)
    if not (title or abstract):
        return [Skipped(source, fields.place, "the record has no title or abstract")]
    year = first_year(" ".join(fields.texts("PY", "Y1", "DA")))
    cells = {
        "pubmed_id": _pmid(fields),
        "accession_number": _accession(fields),
        "doi": _doi(fields),
        "title": title,
        "abstract": abstract,
        "year": year,
        "pub_date": _pub_date(fields) or year,
        "journal": fields.first("JF", "T2", "JO", "JA", "J2"),
        "language": ";".join(fields.lines("LA")),
    }
    return export_row_records(cells.items(), source, fields.place, position, DEFAULTS)


def _pmid(fields: Fields) -> str:
    """RIS has no tag for it. ID is never one to trust: EndNote numbers each library from 1."""
    databases = " ".join(fields.texts("DB")).lower()
    tags = ["PM"]
    if "embase" in databases or "medline" in databases:
        tags.append("C5")
    if "scopus" in databases:  # Others keep the PMCID there.
        tags.append("C2")
    return (
        _first(r"\A([0-9]+)\Z", fields.lines(*tags))
        or labelled_pmid(" ".join(fields.lines(*tags, "C3")))  # Cochrane's: "PUBMED 123".
        or noted_pmid("\n".join(fields.lines("AN", "N1", "M2")))
        or _first(r"\AMEDLINE:([0-9]+)\Z", fields.lines("AN"))
        or _first(r"\bPMID: NLM([0-9]+)", fields.texts("AN", "N1"))  # CINAHL's.
        or _first(PUBMED_LINK, fields.lines(*_LINKS))
    )


def _accession(fields: Fields) -> str:
    """In EndNote's records from PubMed, and in those of Ovid's MEDLINE, this is the PMID."""
    return (
        _first(r"\A(.+?)(?:[.;] |\Z)", fields.lines("AN")[:1])  # EBSCO's notes may follow it.
        or _first(r"\A(L[0-9]+)\Z", fields.lines("U2"))  # Embase's.
        or _first(_ACCESSION_LINK, fields.lines(*_LINKS))
        or _first(r"\AAccession Number: *([\w:.-]*\w)", fields.lines("N1"))
    )


def _doi(fields: Fields) -> str:
    """EBSCO keeps it in L3, and some publishers in M3 or in a note."""
    return (
        plain_doi(next(iter(fields.lines("DO")), ""))
        or _first(_LEADING_DOI, fields.lines("L3", "M3", "DI", "N1"))
        or plain_doi(_first(_DOI_LINK, fields.lines(*_LINKS)))
    )


def _pub_date(fields: Fields) -> str:
    for date in fields.texts("PY", "Y1", "DA"):
        if parts := re.match(r"([0-9]{4})[/-]([0-9]{1,2})\b(?:[/-]([0-9]{1,2}))?", date):
            return iso_date(*parts.groups(""))
    return ""


def _first(pattern: str | re.Pattern[str], values: Iterable[str]) -> str:
    matches = (re.search(pattern, value) for value in values)
    return next((match[1] for match in matches if match and not is_placeholder(match[1])), "")
