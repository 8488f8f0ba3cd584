"""The same abstracts give the same documents in every format."""

import csv
import io
import json
import textwrap
from xml.sax.saxutils import escape

import openpyxl
import pytest

from ontobeam.transforms.formats import read_records
from ontobeam.transforms.pubmed.eutils import EUtilities
from ontobeam.transforms.pubmed.searches import fetch_records
from tests.eutils_server import eutils  # noqa: F401

PAPERS = [
    (
        "11",
        'IL-1β & "gout", <5 mg.',
        "AIMS: Sjögren; 2\u202fmg 𝛼. " + "RESULTS: It eased. " * 9 + "End.",
    ),
    ("12", "A title alone.", ""),
    ("13", "", "An abstract alone."),
]
HEADER = ("PMID", "Title", "Abstract")
EXPECTED = [(pmid, f"{title} {abstract}".strip(), len(title)) for pmid, title, abstract in PAPERS]


def contents(documents):
    return [(d.doc_id, d.text, d.title_length) for d in documents]


def each(form, change=str):
    return "".join(form.format(*map(change, paper)) for paper in PAPERS)


def as_csv():
    stream = io.StringIO()
    csv.writer(stream).writerows([HEADER, *PAPERS])
    return stream.getvalue()


def as_xlsx():
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in (HEADER, *PAPERS):
        book.active.append(row)
    book.save(stream)
    return stream.getvalue()


FILES = {
    "pubmed.xml": "<MedlineCitationSet>"
    + each(
        "<MedlineCitation><PMID>{}</PMID><Article><ArticleTitle>{}</ArticleTitle>"
        "<Abstract><AbstractText>{}</AbstractText></Abstract></Article></MedlineCitation>",
        escape,
    )
    + "</MedlineCitationSet>",
    "pmc.xml": "<pmc-articleset>"
    + each(
        "<article><front><article-meta><article-id pub-id-type='pmid'>{}</article-id>"
        "<title-group><article-title>{}</article-title></title-group>"
        "<abstract><p>{}</p></abstract></article-meta></front></article>",
        escape,
    )
    + "</pmc-articleset>",
    "a.nbib": each(
        "PMID- {}\nTI  - {}\nAB  - {}\n\n", lambda t: " \n      ".join(textwrap.wrap(t))
    ),
    "a.ris": each("TY  - JOUR\nAN  - {}\nTI  - {}\nAB  - {}\nER  - \n\n"),
    "a.pubtator": each("{0}|t|{1}\n{0}|a|{2}\n\n"),
    "bioc.xml": "<collection>"
    + each(
        "<document><id>{}</id>"
        "<passage><infon key='type'>title</infon><offset>0</offset><text>{}</text></passage>"
        "<passage><offset>99</offset><text>{}</text></passage></document>",
        escape,
    )
    + "</collection>",
    "bioc.json": each(
        '{{"id": {}, "passages": [{{"infons": {{"type": "title"}}, "offset": 0, "text": {}}}, '
        '{{"offset": 99, "text": {}}}]}}\n',
        json.dumps,
    ),
    "a.jsonl": each('{{"pmid": {}, "title": {}, "abstract": {}}}\n', json.dumps),
    "a.csv": as_csv(),
    "a.xlsx": as_xlsx(),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_ids_and_texts(read, name):
    assert contents(read(name, FILES[name])) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-16", "gb18030"])
@pytest.mark.parametrize("name", FILES)
def test_and_in_a_named_encoding_which_xml_and_workbooks_ignore(read, name, encoding):
    content = FILES[name] if name.endswith((".xml", ".xlsx")) else FILES[name].encode(encoding)
    assert contents(read(name, content, encoding=encoding)) == EXPECTED


def test_and_when_fetched(eutils, tmp_path):  # noqa: F811
    for paper in PAPERS:
        eutils.add(*paper)
    (file,) = fetch_records(EUtilities(), [paper[0] for paper in PAPERS], tmp_path).files
    assert contents(read_records(file)) == EXPECTED
