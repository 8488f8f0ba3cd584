import io
import json
from xml.etree.ElementTree import Element, SubElement, tostring

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ontobeam.transforms.documents import (
    Annotation,
    DiscontinuousAnnotation,
    Document,
    Skipped,
    join_text,
)
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats import bioc_json
from ontobeam.transforms.formats.bioc import bioc_records
from ontobeam.transforms.formats.limits import MAX_DOCUMENT_CHARS
from ontobeam.transforms.formats.settings import DEFAULTS


def mention(text, *locations, **infons):
    return {
        "infons": {"type": "Disease", **infons},
        "text": text,
        "locations": [{"offset": offset, "length": length} for offset, length in locations],
    }


def passage(offset, text, *annotations, kind="abstract"):
    return {"infons": {"type": kind}, "offset": offset, "text": text, "annotations": [*annotations]}


def document(*passages, **fields):
    return {"id": "1", "passages": [*passages], **fields}


def as_xml(documents):
    def add(parent, tag, node):
        element = SubElement(parent, tag)
        for key, value in node.items():
            if key == "infons":
                for name, text in value.items():
                    SubElement(element, "infon", key=name).text = text
            elif key == "locations":
                for location in value:
                    SubElement(element, "location", {k: str(v) for k, v in location.items()})
            elif isinstance(value, list):
                for child in value:
                    add(element, key[:-1], child)
            else:
                SubElement(element, key).text = str(value)

    root = Element("collection")
    SubElement(root, "source").text = "Tests"
    for each in documents:
        add(root, "document", each)
    return tostring(root, encoding="unicode")


@pytest.fixture(params=["xml", "json"])
def parse(request, read):
    if request.param == "xml":
        return lambda *documents: read("a.xml", as_xml(documents))
    return lambda *documents: read("a.json", json.dumps({"documents": documents}))


GOUT = document(passage(0, "Gout", mention("Gout", (0, 4), MESH="D1|-1"), kind="title"))
ONE = json.dumps(GOUT)


def test_passages_are_joined_by_one_space_whatever_their_offsets(parse):
    (found,) = parse(
        document(
            passage(0, "Gout", mention("Gout", (0, 4), MESH="D1|-1"), kind="title"),
            passage(4, "Red toes", mention("toes", (8, 4), Identifier="5;6")),
            passage(20, ""),
            passage(90, "and pain.", mention("pain", (94, 4)), kind="paragraph"),
            annotations=[mention("Red", (4, 3))],
        )
    )
    assert (found.doc_id, found.text, found.title_length) == ("1", "Gout Red toes and pain.", 4)
    assert found.annotations == (
        Annotation(0, 4, "Disease", ("D1", "-1")),
        Annotation(9, 13, "Disease", ("5", "6")),
        Annotation(18, 22, "Disease"),
        Annotation(5, 8, "Disease"),
    )


def test_sentences_stand_in_for_a_passage_without_text(parse):
    sentences = [passage(0, "Gout."), passage(7, "No pain.", mention("pain", (10, 4)))]
    (found,) = parse(document({"offset": 0, "sentences": sentences}))
    assert (found.text, found.title_length) == ("Gout. No pain.", 0)
    assert found.annotations == (Annotation(9, 13, "Disease"),)


def test_a_composite_is_counted_once_and_a_part_without_one_is_kept(parse):
    part = {"CompositeRole": "IndividualMention"}
    annotations = (
        mention("hip or knee pain", (0, 16), MESH="D1|D2", CompositeRole="CompositeMention"),
        mention("hip pain", (0, 3), (12, 4), MESH="D1", **part),
        mention("knee pain", (7, 9), MESH="D2", **part),
        mention("gout", (18, 4), MESH="D3", **part),
    )
    (found,) = parse(document(passage(0, "hip or knee pain, gout", *annotations)))
    assert [a.ids for a in found.annotations] == [("D1", "D2"), ("D3",)]


def test_locations_with_only_space_between_are_one_span(parse):
    (found,) = parse(document(passage(0, "knee pain", mention("knee pain", (5, 4), (0, 4)))))
    assert found.annotations == (Annotation(0, 9, "Disease"),)


@pytest.mark.parametrize(
    ("annotation", "reason"),
    [
        (mention("hip ache", (5, 3), (17, 4)), "give 'hip pain'"),
        (mention("knee", (13, 4)), "give 'nee '"),
        (mention("Gout", (0, 4)), "no span of its passage"),
        (mention("pain", (17, 40)), "no span of its passage"),
        (mention("pain", (17, 0)), "no span of its passage"),
        (mention("pain", ("x", 4)), "malformed: offset"),
        (mention("pain"), "no location"),
    ],
)
def test_a_bad_annotation_is_reported_and_its_document_kept(parse, annotation, reason):
    abstract = passage(5, "hip or knee pain", annotation, mention("hip", (5, 3)))
    found, skipped = parse(document(passage(0, "Gout"), abstract))
    assert found.annotations == (Annotation(5, 8, "Disease"),)
    assert reason in skipped.reason


def test_an_annotation_without_text_needs_other_evidence_of_the_unit(parse):
    text, bare = "β-cell loss in gout", mention("", (8, 4))
    found, skipped = parse(document(passage(0, text, bare)))
    assert not found.annotations
    assert "characters or bytes" in skipped.reason
    (found,) = parse(document(passage(0, text, bare, mention("gout", (16, 4)))))
    assert [text[a.start : a.end] for a in found.annotations] == ["loss", "gout"]


def test_a_full_text_has_its_pmid_and_a_document_without_id_its_position(parse):
    front = passage(0, "Gout", kind="front")
    front["infons"] |= {"article-id_pmid": "77", "article-id_doi": "10.1/a", "year": "2020"}
    first, second = parse(document(front, id="PMC5"), document(passage(0, "A"), id=""))
    assert (first.doc_id, first.title_length, first.doi, first.year) == ("77", 4, "10.1/a", 2020)
    assert "#2-" in second.doc_id


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (document({"text": "A"}), "offset is missing"),
        (document(passage(0, "x" * (MAX_DOCUMENT_CHARS + 1))), "over the limit"),
    ],
)
def test_a_bad_document_is_skipped(parse, bad, reason):
    skipped, found = parse(bad, GOUT)
    assert reason in skipped.reason
    assert found.text == "Gout"


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.biocjson", "a.txt"])
@pytest.mark.parametrize(
    "content",
    [
        f'\ufeff{{\r\n "documents": [{ONE}, {ONE}],\r\n "source": "x"}}',
        f'{{"PubTator3": [{ONE}, {ONE}]}}',
        f'[{{"documents": [{ONE}]}}, {{"documents": [{ONE}]}}]',
        f"[{ONE}, {ONE}]",
        f"{ONE}\n{ONE}\n",
    ],
    ids=["collection", "pubtator3", "collections", "array", "lines"],
)
def test_the_forms_of_json(read, name, content):
    found = [(d.place, d.text, len(d.annotations)) for d in read(name, content)]
    assert found == [("document 1", "Gout", 1), ("document 2", "Gout", 1)]


def test_a_lone_surrogate_costs_its_document_alone(read):
    skipped, found = read("a.json", json.dumps([document(passage(0, "a\ud800b")), GOUT]))
    assert "surrogate" in skipped.reason
    assert found.text == "Gout"


def test_a_lone_surrogate_in_an_infon_is_spelled_out(read):
    part = passage(0, "Gout", mention("Gout", (0, 4), type="\ud800"))
    (found,) = read("a.json", json.dumps([document(part | {"infons": {"section": "\ud800"}})]))
    assert (found.sections[0].name, found.annotations[0].label) == ("\\ud800", "\\ud800")


def test_an_empty_collection_has_no_records(read):
    assert read("a.json", '{"source": "", "key": "", "documents": []}') == []
    assert read("a.xml", as_xml([])) == []


def test_a_plain_corpus_may_have_a_column_named_passages(read):
    assert read("a.jsonl", '{"id": 1, "text": "Gout", "passages": []}\n')[0].text == "Gout"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", f'{{"documents": [{ONE}, {ONE[:-9]}', "document 2: .* truncated"),
        ("a.json", f'{{"documents": [{ONE}', "document 2: .* truncated"),
        ("a.json", f'{{"documents": [{ONE}, oops]}}', "document 2: .* malformed"),
        ("a.json", ONE.replace("Gout", "Goût").encode("cp1252"), "document 1: not UTF-8"),
        ("a.xml", as_xml([GOUT])[:-5], "line 1: .* truncated"),
    ],
    ids=["cut", "unclosed", "malformed", "cp1252", "xml"],
)
def test_a_damaged_file_is_an_error(read, name, content, message):
    with pytest.raises(InputError, match=f"{name}, {message}"):
        read(name, content)


@pytest.mark.parametrize("form", ['{{"documents": [{}, {}]}}', "{}\n{}"])
def test_oversize_json_is_skipped_unless_it_is_one_value(monkeypatch, form):
    monkeypatch.setattr(bioc_json, "MAX_RECORD_SIZE", 1000)
    monkeypatch.setattr(bioc_json, "_CHUNK_BYTES", 50)

    def parse(large):
        content = form.format(json.dumps(large), ONE).encode()
        return list(bioc_json.read_bioc_json(io.BytesIO(content), "a", DEFAULTS))

    skipped, found = parse(document(*[passage(0, "A")] * 100))
    assert "too large" in skipped.reason
    assert found.text == "Gout"
    with pytest.raises(InputError, match="document 1: the record is too large"):
        parse(document(passage(0, "A" * 2000)))


words = st.text("a β–😀\n", max_size=8)
UNITS = {"utf-32-le": 4, "utf-8": 1, "utf-16-le": 2}


@settings(max_examples=100)
@given(words, words, words, words, st.sampled_from(sorted(UNITS)), st.integers(0, 3))
def test_offsets_hold_in_every_unit(title, before, inside, after, encoding, gap):
    def size(text):
        return len(text.encode(encoding)) // UNITS[encoding]

    name, offset = f"<{inside}>", size(title) + gap
    annotation = mention(name, (offset + size(before), size(name)))
    node = document(passage(0, title), passage(offset, before + name + after, annotation))
    (found,) = bioc_records(node, "a", "document 1", 1)
    assert found.text == join_text(title, before + name + after)
    assert [found.text[a.start : a.end] for a in found.annotations] == [name]


keys = ["passages", "sentences", "annotations", "locations", "infons", "text", "offset", "length"]
shapes = st.recursive(
    st.none() | st.integers(-1, 3) | st.text("aβ", max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(keys), inner),
    max_leaves=6,
)


@settings(max_examples=80)
@given(st.sampled_from(keys), shapes, st.integers(0, 2))
def test_any_shape_gives_a_document_or_a_reason(key, shape, depth):
    annotation = mention("β", (1, 1), CompositeRole="CompositeMention")
    node = document(passage(0, "aβ", annotation))
    (node, node["passages"][0], annotation)[depth][key] = shape
    first, *rest = bioc_records(node, "a", "document 1", 1)
    assert isinstance(first, Document | Skipped)
    assert all(isinstance(record, Skipped) for record in rest)


@pytest.mark.parametrize("text", ["hip pain", "hip ... pain", "hip…pain", "hip or knee pain", ""])
def test_several_locations_are_a_discontinuous_annotation(parse, text):
    abstract = passage(9, "hip or knee pain", mention(text, (21, 4), (9, 3), identifier="D1"))
    (found,) = parse(document(passage(0, "Gout"), abstract))
    expected = DiscontinuousAnnotation(5, 21, "Disease", ("D1",), ((5, 8), (17, 21)))
    assert found.annotations == (expected,)


def test_a_full_text_has_sections_and_its_paragraphs_stand_apart(parse):
    parts = [
        ("front", "TITLE", "Gout"),
        ("abstract", "ABSTRACT", "It hurts."),
        ("title_1", "METHODS", "Methods"),
        ("paragraph", "METHODS", "β pain"),
        ("paragraph", "", "Nowhere."),
        ("paragraph", "METHODS", "More."),
    ]
    passages = [
        {"infons": {"type": kind, "section_type": name}, "offset": 100 * number, "text": text}
        for number, (kind, name, text) in enumerate(parts)
    ]
    passages[3]["annotations"] = [mention("pain", (302, 4))]
    (found,) = parse(document(*passages))
    assert found.text == "Gout It hurts.\n\nMethods\n\nβ pain\n\nNowhere.\n\nMore."
    assert [(name, found.text[start:end]) for start, end, name in found.sections] == [
        ("TITLE", "Gout"),
        ("ABSTRACT", "It hurts."),
        ("METHODS", "Methods\n\nβ pain"),
        ("METHODS", "More."),
    ]
    assert [found.text[a.start : a.end] for a in found.annotations] == ["pain"]
