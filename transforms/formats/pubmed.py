"""PubMed XML: NLM's bulk files before and since 2017, E-utilities and web exports."""

import re
from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import Element

from ontobeam.transforms.documents import Deletion, Document, Record, Skipped, join_text
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats.dates import first_year, iso_date
from ontobeam.transforms.formats.limits import MAX_DOCUMENT_CHARS, TEXT_TOO_LONG
from ontobeam.transforms.formats.xml_records import XmlRecords

_SETS = ("PubmedArticleSet", "PubmedBookArticleSet", "MedlineCitationSet", "BookDocumentSet")
# From each kind of record to the element that has its PMID.
_CITATION_PATHS = {
    "PubmedArticle": "MedlineCitation",
    "PubmedBookArticle": "BookDocument",
    "MedlineCitation": ".",
    "BookDocument": ".",
}
ROOT_TAGS = (*_SETS, *_CITATION_PATHS)

_DOI_PATHS = (
    "PubmedData/ArticleIdList/ArticleId[@IdType='doi']",
    "PubmedBookData/ArticleIdList/ArticleId[@IdType='doi']",
    "BookDocument/ArticleIdList/ArticleId[@IdType='doi']",
    "MedlineCitation/Article/ELocationID[@EIdType='doi']",
    "Article/ELocationID[@EIdType='doi']",
)
_XML_SPACE = " \t\r\n"
_SPACE_RUN = re.compile(r"[ \t\r\n]{2,}|[\t\r\n]")


def read_pubmed(stream: IO[bytes], source: str) -> Iterator[Record]:
    for place, element, problem in XmlRecords(source, _SETS, text_attribute="Label").read(stream):
        if element.tag in ("DeleteCitation", "DeleteDocument"):
            if problem:  # Going on would leave deleted citations in the result.
                raise InputError(f"{source}, {place}: {problem}")
            for pmid in map(element_text, element.findall("PMID")):
                yield Deletion(pmid) if pmid else Skipped(source, place, "a deletion has no PMID")
        elif element.tag not in _CITATION_PATHS:
            yield Skipped(source, place, f"<{element.tag[:40]}> is not a PubMed record")
        else:
            yield _read_citation(element, problem, source, place)


def _read_citation(record: Element, problem: str | None, source: str, place: str) -> Record:
    citation = record.find(_CITATION_PATHS[record.tag])
    # The direct child only: a PMID further down names another paper.
    pmid_element = None if citation is None else citation.find("PMID")
    pmid = element_text(pmid_element)
    if citation is None or pmid_element is None or not pmid:
        return Skipped(source, place, problem or "the record has no PMID")
    place = f"{place}, PMID {pmid[:20]}"
    if problem:
        return Skipped(source, place, problem)
    version = pmid_element.get("Version", "").strip() or "1"
    if not re.fullmatch(r"[0-9]{1,4}", version):
        return Skipped(source, place, "the PMID's version is not a number")

    # A book has directly what a journal's citation has in Article.
    article = next(citation.iterfind("Article"), citation)
    title = _first_text(article, "ArticleTitle", "Book/BookTitle")
    abstract = " ".join(filter(None, map(_section, article.iterfind("Abstract/AbstractText"))))
    if not title and not abstract:
        title = _first_text(article, "VernacularTitle")
    text = join_text(title, abstract)
    if len(text) > MAX_DOCUMENT_CHARS:
        return Skipped(source, place, TEXT_TOO_LONG)

    pub_date = _pub_date(article)
    types = _all_texts(article, "PublicationTypeList/PublicationType", "PublicationType")
    return Document(
        pmid,
        text,
        len(title),
        source,
        place,
        version=int(version),
        year=first_year(pub_date),
        pub_date=pub_date or None,
        journal=_first_text(article, "Journal/Title", "Journal/ISOAbbreviation") or None,
        doi=_first_text(record, *_DOI_PATHS) or None,
        language="|".join(_all_texts(article, "Language")) or None,
        publication_types=types or None,
        pmid=pmid,
    )


def _section(element: Element) -> str:
    """With its label, as PubTator writes it: "METHODS: We ..."."""
    label = element.get("Label", "").strip()
    if not label or label.upper() == "UNLABELLED":  # NLM's placeholder, not the author's word.
        return element_text(element)
    return join_text(label.removesuffix(":") + ":", element_text(element))


def _pub_date(article: Element) -> str:
    """As much of an ISO date as is given, or NLM's free text, such as "1998 Dec-1999 Jan"."""
    date = article.find("Journal/JournalIssue/PubDate")
    if date is None:
        date = article.find("Book/PubDate")
    if date is None:
        return ""
    year, month, day = (_first_text(date, part) for part in ("Year", "Month", "Day"))
    if iso := iso_date(year, month, day):
        return iso
    return " ".join(_all_texts(date, "MedlineDate", "Year", "Season", "Month", "Day"))


def _all_texts(parent: Element, *paths: str) -> tuple[str, ...]:
    return tuple(text for path in paths for text in map(element_text, parent.findall(path)) if text)


def _first_text(parent: Element, *paths: str) -> str:
    return next(iter(_all_texts(parent, *paths)), "")


def element_text(element: Element | None) -> str:
    """The text with its markup dissolved, so that `Ca<sup>2+</sup>` is one word, on one line."""
    if element is None:
        return ""
    return _SPACE_RUN.sub(" ", "".join(_pieces(element, in_math=False))).strip(" ")


def _pieces(element: Element, in_math: bool) -> Iterator[str]:
    name = element.tag.rpartition(":")[2]
    in_math = in_math or name == "math"

    def own(text: str | None) -> str:
        # Between MathML's elements, white space is indentation.
        return (text or "").strip(_XML_SPACE) if in_math and len(element) else text or ""

    gap = " " if name in ("DispFormula", "mspace", "mtd", "br", "p") else ""
    yield gap + own(element.text)
    for position, child in enumerate(element):
        # After its first child, `semantics` has the same formula again, usually in TeX.
        if name != "semantics" or position == 0:
            yield from _pieces(child, in_math)
        yield own(child.tail)
    yield gap
