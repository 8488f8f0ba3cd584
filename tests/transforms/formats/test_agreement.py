"""The same abstracts give the same documents in every format."""

import csv
import io
import json
import textwrap
from xml.sax.saxutils import escape

import openpyxl
import pytest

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
    assert [(d.doc_id, d.text, d.title_length) for d in read(name, FILES[name])] == [
        (pmid, f"{title} {abstract}".strip(), len(title)) for pmid, title, abstract in PAPERS
    ]
