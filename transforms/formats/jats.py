"""PMC's articles in JATS: one a file, a set as E-utilities give it, or within OAI's replies."""

import dataclasses
import re
from collections.abc import Iterator
from html.entities import html5
from typing import IO
from xml.etree.ElementTree import Element

from ontobeam.transforms.documents import Document, Record, Section, Skipped
from ontobeam.transforms.formats.dates import first_year, iso_date
from ontobeam.transforms.formats.identifiers import is_placeholder, plain_doi, positional_id
from ontobeam.transforms.formats.jats_text import one_line, paragraphs
from ontobeam.transforms.formats.rows import row_records
from ontobeam.transforms.formats.sections import PARAGRAPH_BREAK, joined_sections
from ontobeam.transforms.formats.xml_records import XmlRecords

# JATS's DTD defines the ISO and MathML entities, which HTML took over.
_ENTITIES = {name.removesuffix(";"): text for name, text in html5.items()}
_RECORDS = ("article", "book-part-wrapper")
_FRONTS = ("front-stub", "front/article-meta")  # A sub-article has either.
# What to call a part that has no heading. Outside <body>, its tag tells more than "back" would.
_UNTITLED = {
    "ack": "acknowledgments",
    "app": "appendix",
    "app-group": "appendix",
    "fig": "figure",
    "fig-group": "figure",
    "fn-group": "footnotes",
    "table-wrap": "table",
    "table-wrap-group": "table",
}
_HEADED = ("sec", "ack", "app-group", "fn-group", "glossary", "notes")
_NUMBERING = re.compile(r"\A(?:[0-9]{1,2}\.?|[IVX]{1,4}\.)\s+(?:\|\s+)?")
_SENTENCE_END = re.compile(r"""[.?!][)\]"”’]*\Z""")


def read_jats(stream: IO[bytes], source: str) -> Iterator[Record]:
    records = XmlRecords(source, ("pmc-articleset",), _RECORDS, entities=_ENTITIES).read(stream)
    for position, (place, element, problem) in enumerate(records, 1):
        meta = element.find("front/article-meta")
        if problem:
            yield Skipped(source, place, problem)
        elif element.tag == "error":
            yield Skipped(source, place, f"PMC gave no article: {one_line(element)[:200]}")
        elif element.tag != "article" or meta is None:
            reason = f"<{element.tag[:40]}> is no JATS article: it has no front/article-meta"
            yield Skipped(source, place, reason)
        else:
            yield from _records(element, meta, source, place, position)


def _records(
    article: Element, meta: Element, source: str, place: str, position: int
) -> list[Record]:
    title, parts, languages = _content(article, meta)
    text, sections = _lay_out(title, parts)
    ids = {each.get("pub-id-type"): one_line(each) for each in meta.iterfind("article-id")}
    ids = {kind: value for kind, value in ids.items() if not is_placeholder(value)}
    pmcid = (ids.get("pmc") or ids.get("pmcid") or ids.get("pmc-uid") or "").removeprefix("PMC")
    doi = plain_doi(ids.get("doi", ""))
    pub_date = _pub_date(meta)
    cells = {
        "doc_id": ids.get("pmid") or (pmcid and f"PMC{pmcid}"),
        "pmid": ids.get("pmid"),
        "text": text,
        "title_length": len(title),
        "year": first_year(pub_date),
        "pub_date": pub_date,
        "journal": _first(article, "front/journal-meta//journal-title"),
        "doi": doi,
        "language": languages,
    }
    if not (cells["doc_id"] or doi):
        cells["doc_id"] = positional_id(source, position, text)
    document, *skipped = row_records(cells.items(), source, place)
    if isinstance(document, Document):
        document = dataclasses.replace(document, sections=sections)
    return [document, *skipped]


def _content(article: Element, meta: Element) -> tuple[str, list[tuple[str, str]], list[str]]:
    """The title, the named parts and their languages. Each is taken in English if it can be."""
    own = _language(article) or "en"  # JATS's default.
    translations = _english(article, "sub-article[@article-type='translation']")
    fronts = [f for each in translations for path in _FRONTS for f in each.iterfind(path)]
    titles = [
        _title(front, "title-group/article-title", "title-group/subtitle") for front in fronts
    ]
    titles += [
        _title(group, "trans-title", "trans-subtitle")
        for group in _english(meta, "title-group/trans-title-group")
    ]
    titles += map(one_line, _english(meta, "title-group//trans-title"))
    title = next(filter(None, titles), "")
    abstracts = [each for front in fronts for each in front.iterfind("abstract")]
    abstracts = abstracts or _english(meta, "trans-abstract")
    body = [
        part
        for each in translations[:1]
        if each.find("body/*") is not None
        for part in _parts(each)
    ]

    languages = ["en"] if title or abstracts or body else []
    rest = [] if body else list(_parts(article))
    if not abstracts:
        abstracts = meta.findall("abstract")
        languages += [_language(each) or own for each in abstracts]
    if not title or any(text for _, text in rest):
        languages.append(own)
    title = title or _title(meta, "title-group/article-title", "title-group/subtitle")
    return title, [*_abstracts(abstracts), *body, *rest], list(dict.fromkeys(languages))


def _language(element: Element) -> str:
    return re.split("[-_]", element.get("xml:lang", "").strip().lower())[0]


def _english(parent: Element, path: str) -> list[Element]:
    return [each for each in parent.iterfind(path) if _language(each) in ("en", "eng")]


def _title(parent: Element, *paths: str) -> str:
    return ": ".join(filter(None, (_first(parent, path) for path in paths)))


def _lay_out(title: str, parts: list[tuple[str, str]]) -> tuple[str, tuple[Section, ...]]:
    pieces, sections = [title], [Section(0, len(title), "title")] if title else []
    for number, (name, text) in enumerate(part for part in parts if part[1]):
        gap = PARAGRAPH_BREAK if number else " " if title else ""
        start = (sections[-1].end if sections else 0) + len(gap)
        pieces += [gap, text]
        sections.append(Section(start, start + len(text), name))
    return "".join(pieces), joined_sections(sections)


def _abstracts(abstracts: list[Element]) -> Iterator[tuple[str, str]]:
    """First the abstract proper, spelled as PubMed's is, and then the summaries of other kinds."""
    for abstract in sorted(abstracts, key=lambda each: "abstract-type" in each.attrib):
        pieces: list[str] = []
        for paragraph in (each for child in abstract for each in _labelled(child)):
            if pieces:
                pieces.append(" " if _SENTENCE_END.search(pieces[-1]) else PARAGRAPH_BREAK)
            pieces.append(paragraph)
        yield "abstract", "".join(pieces) or one_line(abstract, without=("title", "label"))


def _labelled(element: Element) -> list[str]:
    if element.tag in ("title", "label"):  # The word "Abstract".
        return []
    label = _first(element, "title") if element.tag == "sec" else ""
    found = paragraphs(element, without=("title", "label") if label else ())
    if label:
        found[:1] = [" ".join([label.upper().removesuffix(":") + ":", *found[:1]])]
    return found


def _parts(article: Element) -> Iterator[tuple[str, str]]:
    for outer in ("body", "back", "floats-group", "floats-wrap"):
        for part in article.iterfind(f"{outer}/*"):
            heading = _NUMBERING.sub("", _first(part, "title")) if part.tag in _HEADED else ""
            untitled = "body" if outer == "body" else _UNTITLED.get(part.tag, part.tag)
            name = heading or part.get("sec-type") or (outer if untitled == "sec" else untitled)
            yield name, PARAGRAPH_BREAK.join(paragraphs(part))


def _pub_date(meta: Element) -> str:
    """The printed issue's, as in PubMed, or else the fullest. PMC's own release is no candidate."""
    dates = []
    for date in meta.iterfind("pub-date"):
        kinds = {date.get(key) for key in ("pub-type", "date-type", "publication-format")}
        year, month, day = (_first(date, part) for part in ("year", "month", "day"))
        if year and kinds.isdisjoint(("pmc-release", "nihms-submitted")):
            dates.append(
                (not kinds.isdisjoint(("ppub", "print")), iso_date(year, month, day) or year)
            )
    return max(dates, key=lambda date: (date[0], len(date[1])), default=(False, ""))[1]


def _first(parent: Element, path: str) -> str:
    element = parent.find(path)
    return "" if element is None else one_line(element)
