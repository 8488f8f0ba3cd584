import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ontobeam.ontology.concepts import Concept, Name, Scope
from ontobeam.ontology.errors import VocabularyError

OBO = r"""format-version: 1.2
data-version: releases/2026-01-02
date: not a date
default-namespace: biological_process
ontology: go

[Term]
id: GO:1
name: growth
is_a: BFO:1

[Term]
id: GO:2
name: leaf growth ! a comment
def: "Said \"so\"!\nTwice." [url:http\://example.org]
synonym: "foliation" EXACT []
synonym: "budding" NARROW layperson [x:1] {source="y"}
synonym: "leafing" []
synonym: "greening" EXACT obsolete_synonym []
xref: broken "[
alt_id: GO:20
relationship: part_of GO:1 {source="y"} ! growth
relationship: regulates GO:3

[Term]
id: GO:3
name: nucleus
namespace: cellular_component

[Term]
id: GO:4
name: old
is_obsolete: true
replaced_by: GO:5

[Term]
id: GO:5
name: less old
is_obsolete: true
replaced_by: GO:2

[Term]
id: BFO:1
name: process

[Typedef]
id: part_of
name: part of
"""
PURL = "http://purl.obolibrary.org/obo/"
IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"


def node(local_id, label, values=(), namespace="biological_process", **meta):
    values = [*values, (IN_OWL + "hasOBONamespace", namespace)]
    meta["basicPropertyValues"] = [{"pred": pred, "val": val} for pred, val in values]
    return {"id": PURL + local_id, "lbl": label, "type": "CLASS", "meta": meta}


GRAPH = {
    "id": PURL + "go.owl",
    "meta": {"version": PURL + "go/releases/2026-01-02/go.owl"},
    "nodes": [
        node("GO_1", "growth"),
        node(
            "GO_2",
            "leaf growth",
            [(IN_OWL + "hasAlternativeId", "GO:20")],
            definition={"val": 'Said "so"! Twice.'},
            synonyms=[
                {"pred": "hasRelatedSynonym", "val": "leafing"},
                {"pred": "hasExactSynonym", "val": "foliation"},
                {"pred": "hasNarrowSynonym", "val": "budding"},
                {"pred": "hasExactSynonym", "val": "greening", "synonymType": "x#DEPRECATED"},
            ],
        ),
        node("GO_3", "nucleus", namespace="cellular_component"),
        node("GO_4", "old", [(PURL + "IAO_0100001", "GO_5")], deprecated=True),
        node("GO_5", None, [(PURL + "IAO_0100001", PURL + "GO_2"), ("owl#deprecated", "true")]),
        {"id": PURL + "BFO_1", "type": "CLASS"},
        {"id": PURL + "BFO_0000050", "lbl": "part of", "type": "PROPERTY"},
    ],
    "edges": [
        {"sub": PURL + "GO_1", "pred": "is_a", "obj": PURL + "BFO_1"},
        {"sub": PURL + "GO_2", "pred": PURL + "BFO_0000050", "obj": PURL + "GO_1"},
        {"sub": PURL + "GO_2", "pred": PURL + "RO_0002211", "obj": PURL + "GO_3"},
    ],
}


@pytest.mark.parametrize("content", [OBO, json.dumps({"graphs": [GRAPH]})], ids=["obo", "json"])
def test_both_syntaxes_give_the_live_terms_of_the_branch(read_content, content):
    vocabulary = read_content(content, entity_type="process")
    assert vocabulary.concepts == [
        Concept("GO:1", "growth"),
        Concept(
            "GO:2",
            "leaf growth",
            (
                Name("budding", Scope.NARROW),
                Name("foliation", Scope.EXACT),
                Name("greening", Scope.RELATED),
                Name("leafing", Scope.RELATED),
            ),
            definition='Said "so"! Twice.',
            part_of=("GO:1",),
            alt_ids=("GO:20", "GO:4", "GO:5"),
        ),
    ]
    assert vocabulary.release == "2026-01-02"
    assert vocabulary.skipped == {"obsolete": 2, "of another type": 1, "of another ontology": 1}


@pytest.mark.parametrize(
    ("entity_type", "root", "ids"),
    [
        ("anything", None, ["GO:1", "GO:2", "GO:3"]),
        ("anything", "GO:1", ["GO:1", "GO:2"]),
        ("process", "GO:4", ["GO:2"]),
        ("gene", "3", ["GO:3"]),
    ],
)
def test_type_and_root_choose_the_terms(read_content, entity_type, root, ids):
    concepts = read_content(OBO, entity_type=entity_type, root=root).concepts
    assert [concept.id for concept in concepts] == ids


def test_a_type_that_go_lacks_is_refused(read_content):
    with pytest.raises(VocabularyError, match="GO has no branch for the type disease"):
        read_content(OBO)


def test_an_unknown_root_is_refused(read_content):
    with pytest.raises(VocabularyError, match=r"go\.obo: .*GO:9 \(ids look like GO:1\)"):
        read_content(OBO, "go.obo", "process", "GO:9")


def test_a_malformed_synonym_is_counted(read_content):
    vocabulary = read_content('[Term]\nid: X:1\nname: a {2-[b]} acid\nsynonym: "open EXACT []\n')
    assert vocabulary.concepts == [Concept("X:1", "a {2-[b]} acid")]
    assert vocabulary.skipped == {"malformed synonym line": 1}


def test_cycles_end(read_content):
    text = "".join(
        f"[Term]\nid: X:{a}\nname: n\nis_a: X:{b}\n"
        f"[Term]\nid: X:{a}0\nis_obsolete: true\nreplaced_by: X:{b}0\n"
        for a, b in ("12", "21")
    )
    assert [concept.id for concept in read_content(text, root="X:1").concepts] == ["X:1", "X:2"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("format-version: 1.2\n\n[Term]\nname: a\n", r"line 3: a \[Term\] has no id"),
        ('{"graphs": [\n{"nodes": [', "malformed JSON .*line 2"),
        ('{"terms": []}', "not OBO Graphs"),
        ('{"graphs": [{"nodes": [{"type": "CLASS", "id": 5}]}]}', r"nodes\[0\].*id isn't text"),
        ('{"graphs": [{"nodes": [{"type": "CLASS", "id": "\\ud800"}]}]}', r"nodes\[0\]"),
        pytest.param('{"a":' * 100_000, "malformed JSON", id="deep"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(read_content, content, message):
    with pytest.raises(VocabularyError, match=message):
        read_content(content)


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.text('aβn"\\!{}[]=:, ').filter(str.strip))
def test_escaped_text_is_read_back(read_content, text):
    escaped = re.sub(r'["\\!{]', r"\\\g<0>", text)
    stanza = f'[Term]\nid: X:1\nname: {escaped} ! note\ndef: "{escaped}" [a:b] ! note\n'
    (concept,) = read_content(stanza).concepts
    assert concept.name == concept.definition == " ".join(text.split())
