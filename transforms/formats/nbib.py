"""PubMed's own export, which it calls the PubMed format and once called MEDLINE.

ERIC and some publishers write it too, with no PMID.
"""

import re
from collections.abc import Iterator
from typing import IO

from ontobeam.transforms.documents import Record, Skipped
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats.dates import first_year, iso_date
from ontobeam.transforms.formats.identifiers import plain_doi
from ontobeam.transforms.formats.limits import RECORD_TOO_LONG
from ontobeam.transforms.formats.lines import cut_short
from ontobeam.transforms.formats.rows import export_row_records, row_records
from ontobeam.transforms.formats.settings import DEFAULTS, ReadSettings
from ontobeam.transforms.formats.tagged import Fields, tagged_lines

_TAG = re.compile(r"([A-Z]{2}[A-Z ]{2})-")
_DOI = re.compile(r" \[doi\]\Z|doi\.org/10\.|\A(?i:doi: ?)?10\.[0-9]+/\S+\Z")
_INDENT = " " * 6


def read_nbib(stream: IO[bytes], source: str, settings: ReadSettings) -> Iterator[Record]:
    fields, after_blank, position = None, True, 0
    for line, tag, text in tagged_lines(stream, source, _TAG, settings.encoding):
        if not tag and not text.strip():
            after_blank = after_blank or not text.startswith(_INDENT)
            continue
        if tag and (after_blank or fields is None or _opens_record(tag, fields)):
            if fields:
                yield from _records(fields, source, position)
            fields, position = Fields(line.place), position + 1
        if fields and (tag or not after_blank or text.startswith(" ")):
            fields.add(tag, text)
            after_blank = False
            # No line closes a record, but PubMed opens its own with OWN and ends them with SO.
            is_open = fields.has("PMID") and fields.has("OWN") and not fields.has("SO")
            if line.unfinished and (tag == "PMID" or is_open):
                raise cut_short(source, line)
        else:
            yield Skipped(source, line.place, "the line belongs to no record")
    if fields is None:
        raise InputError(f"{source}: not PubMed's format; no line has the form PMID- 123")
    yield from _records(fields, source, position)


def _opens_record(tag: str, last: Fields) -> bool:
    """Files that were joined may lack the blank line."""
    return tag == "PMID" or (tag == "OWN" and last.has("OWN") and not last.has("PMID"))


def _records(fields: Fields, source: str, position: int) -> list[Record]:
    if fields.too_large:
        return [Skipped(source, fields.place, RECORD_TOO_LONG)]
    pmid = fields.first("PMID")
    title, abstract = fields.whole("TI", "BTI"), fields.whole("AB")
    dois = (plain_doi(each) for each in fields.texts("AID", "LID") if _DOI.search(each))
    cells = {
        "pmid": pmid,
        "title": title if title or abstract else fields.whole("TT"),
        "abstract": abstract,
        "year": first_year(fields.first("DP")),
        "pub_date": _pub_date(fields.first("DP")),
        "journal": fields.first("JT", "TA"),
        "doi": next(dois, ""),
        "language": fields.texts("LA") or None,
        "publication_types": fields.texts("PT") or None,
    }
    if re.fullmatch(r"[0-9]+", pmid):
        return row_records(cells.items(), source, f"{fields.place}, PMID {pmid[:20]}")
    # ERIC's number comes after the DOI, by which other databases know the paper.
    cells |= {"pmid": "", "accession_number": "" if cells["doi"] else fields.first("OID")}
    # Less than this is rather the rest of a record that a blank line has cut in two.
    if not (title and (abstract or cells["doi"] or fields.has("OWN"))):
        return [Skipped(source, fields.place, "the record has no PMID, and is incomplete")]
    return export_row_records(cells.items(), source, fields.place, position, DEFAULTS)


def _pub_date(date: str) -> str:
    parts = re.fullmatch(r"([0-9]{4}) (\w+)(?: ([0-9]{1,2}))?", date)
    return (parts and iso_date(*parts.groups(""))) or date
