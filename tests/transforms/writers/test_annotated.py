"""PubTator and BioC, as the `bioc` package and our own readers see them."""

import io
from dataclasses import replace

import bioc
import pytest
from bioc import biocjson, biocxml, pubtator
from hypothesis import given, settings
from hypothesis import strategies as st

from ontobeam.transforms.documents import Document, join_text
from ontobeam.transforms.errors import OutputError
from ontobeam.transforms.formats import read_records
from ontobeam.transforms.mentions import Mention
from ontobeam.transforms.tables import document_row, mention_rows
from ontobeam.transforms.writers.bioc import write_bioc_json, write_bioc_xml
from ontobeam.transforms.writers.pubtator import write_pubtator

WRITERS = {"pubtator": write_pubtator, "json": write_bioc_json, "xml": write_bioc_xml}
BIOC_READERS = {"json": biocjson, "xml": biocxml}
AWKWARD = [*'ab β🧪\u0301\t\n\r\x00\x0b\x1f\x85\xa0\u2028\uffff|<&"\\', "|t|", "|a|", "]]>"]
texts = st.lists(st.sampled_from(AWKWARD), max_size=10).map("".join)


@st.composite
def documents(draw):
    title = draw(texts)
    text = join_text(title, draw(texts) + "z")
    offsets = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True)
    spans = draw(st.sets(offsets.map(sorted).map(tuple), max_size=4))
    ids = st.lists(st.sampled_from(["MESH:D1", "HP:2", None]), min_size=1, max_size=3)
    mentions = tuple(
        Mention(start, end, text[start:end], "disease", part=part, concept_id=concept_id)
        for start, end in sorted(spans)
        for part, concept_id in enumerate(draw(ids))
    )
    return Document("7", text, len(title), mentions=mentions)


def written(name, *documents):
    stream = io.BytesIO()
    rows = (document_row(d) | {"mentions": list(mention_rows(d))} for d in documents)
    changes = WRITERS[name](rows, stream)
    return stream.getvalue().decode(), sum(changes.values())


def spans_of(document):
    ids = {}
    for m in document.mentions:
        ids.setdefault((m.start, m.end, m.entity_type), []).append(m.concept_id or "-1")
    return [(*span, "|".join(each)) for span, each in ids.items()]


def differences(text, original):
    return sum(a != b for a, b in zip(text, original, strict=True))


@settings(max_examples=60)
@given(documents())
def test_the_bioc_package_reads_pubtator_with_exact_offsets(document):
    output, replaced = written("pubtator", document)
    (read,) = pubtator.loads(output)
    text = join_text(read.title, read.abstract)
    assert differences(text, document.text) == replaced
    assert [(a.start, a.end, a.type, a.id) for a in read.annotations] == spans_of(document)
    assert all(a.text == text[a.start : a.end] for a in read.annotations)


@pytest.mark.parametrize("name", BIOC_READERS)
@settings(max_examples=60)
@given(documents())
def test_the_bioc_package_reads_bioc_with_exact_offsets(name, document):
    output, replaced = written(name, document)
    collection = BIOC_READERS[name].loads(output)
    bioc.validate(collection)
    (read,) = collection.documents
    assert differences(" ".join(p.text for p in read.passages), document.text) == replaced
    assert name == "xml" or not replaced
    assert spans_of(document) == [
        (a.total_span.offset, a.total_span.end, a.infons["type"], a.infons["identifier"])
        for passage in read.passages
        for a in passage.annotations
    ]


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=60)
@given(document=documents())
def test_our_readers_get_the_same_text_spans_types_and_ids(name, tmp_path_factory, document):
    output, replaced = written(name, document)
    path = tmp_path_factory.getbasetemp() / f"round-trip.{name}"
    path.write_bytes(output.encode())
    (read,) = read_records(str(path))
    assert read.doc_id == document.doc_id
    assert differences(read.text, document.text) == replaced
    annotations = [(a.start, a.end, a.label, "|".join(a.ids)) for a in read.annotations]
    assert annotations == spans_of(document)


GROWTH = Document(
    "1",
    "Cells. On cell growth and death.",
    title_length=6,
    year=2020,
    journal="Cell\x0b",
    publication_types=("Review", "Letter"),
    mentions=(
        Mention(10, 31, "cell growth and death", "process", fragments=((10, 14), (26, 31))),
        Mention(10, 31, "cell growth and death", "process", concept_id="GO:1", score=0.5),
    ),
)


@pytest.mark.parametrize("name", BIOC_READERS)
def test_bioc_keeps_passages_metadata_and_fragments(name):
    output, replaced = written(name, GROWTH, Document("2", ""))
    read, empty = BIOC_READERS[name].loads(output).documents
    assert [(p.infons["type"], p.offset) for p in read.passages] == [("title", 0), ("abstract", 7)]
    assert (read.infons["year"], read.infons["publication_types"]) == ("2020", "Review|Letter")
    assert replaced == (name == "xml")
    broken, whole = read.passages[1].annotations
    assert [(each.offset, each.length) for each in broken.locations] == [(10, 4), (26, 5)]
    assert (whole.infons["score"], empty.id) == ("0.5", "2")


@pytest.mark.parametrize("name", BIOC_READERS)
def test_bioc_may_have_no_documents(name):
    assert BIOC_READERS[name].loads(written(name)[0]).documents == []


def test_pubtator_counts_the_fragments_that_it_cannot_hold():
    output, changed = written("pubtator", GROWTH)
    assert "1\t10\t31\tcell growth and death\tprocess\t-1\n" in output
    assert changed == 1


@pytest.mark.parametrize(
    ("name", "doc_id"),
    [("pubtator", "a|b"), ("pubtator", "a\tb"), ("pubtator", " a"), ("xml", "a\x01")],
)
def test_an_id_is_never_changed_to_fit(name, doc_id):
    with pytest.raises(OutputError, match="can't hold the id"):
        written(name, replace(GROWTH, doc_id=doc_id))


@pytest.mark.parametrize("name", BIOC_READERS)
def test_our_readers_get_the_metadata(name, tmp_path):
    path = tmp_path / f"growth.{name}"
    path.write_text(written(name, replace(GROWTH, mentions=()))[0])
    (read,) = read_records(str(path))
    assert (read.title_length, read.year, read.publication_types) == (6, 2020, ("Review", "Letter"))
