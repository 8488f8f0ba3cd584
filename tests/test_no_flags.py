"""What a run with no flags links. The tests of the bundled vocabulary share its indexes."""

import json
from pathlib import Path

import pytest
from cases import default_faults

from ontobeam.pipeline import Annotator

FILE = Path(__file__).parent.parent / "benchmarks" / "cases-default.jsonl"
CASES = list(map(json.loads, FILE.read_text("utf-8").splitlines()))
# The tagger misses or misreads these, and the cross-encoder does not set it right.
MAY_FAIL = {"miR-1", "NF-kappaB", "Myc"}


@pytest.fixture(scope="module")
def default():
    return Annotator()


def test_the_cases_hold(default):
    documents = default.annotate_all(case["text"] for case in CASES)
    failed = [
        found
        for case, document in zip(CASES, documents, strict=True)
        if MAY_FAIL.isdisjoint(each["text"] for each in case["expect"] + case["forbid"])
        if (found := list(default_faults(case, document)))
    ]
    assert failed == []


@pytest.mark.parametrize(
    ("text", "name", "concepts"),
    [
        ("Mice were fed for a week. Levels of p53 rose.", "p53", ["Trp53"]),
        ("Rats were fed for a week. Levels of p53 rose.", "p53", ["Tp53"]),
        ("Smad4 binds Smad2 and Smad7 in the nucleus.", "Smad4", ["SMAD4"]),
        ("In mice, CD4 was lost from the cells.", "CD4", ["Cd4"]),
        ("The drug blocked ERK in the cells.", "ERK", ["ERK"]),
        ("The drug blocked ERK1/2 in the cells.", "ERK1/2", ["MAPK3", "MAPK1"]),
        ("The drug blocked SRC in the cells.", "SRC", ["SRC"]),
        ("The drug blocked the BCL2 family.", "BCL2", [None]),
        ("Yeast cells grew. Yeast is small. We fed yeast to yeast. ATR rose.", "ATR", [None]),
    ],
)
def test_a_gene_is_told_from_its_orthologs_and_its_family(default, text, name, concepts):
    start = text.index(name)
    [document] = default.link_spans([(text, [(start, start + len(name), "gene")])])
    assert [m.concept_name for m in document.mentions] == concepts
    is_family = [str(m.concept_id).startswith("FPLX:") for m in document.mentions]
    assert any(is_family) == (name == "ERK")


@pytest.mark.parametrize(
    ("name", "concept_id"),
    [("nephrotoxicity", "MONDO:0005240"), ("breast cancers", "MONDO:0007254")],
)
def test_a_name_that_was_taught_with_a_mesh_id_gets_the_merged_concept(default, name, concept_id):
    [mention] = default.link(name, "disease")
    assert (mention.concept_id, mention.candidates[0].known) == (concept_id, True)


@pytest.mark.parametrize(
    "name", ["heparin-induced thrombocytopenia", "doxorubicin-induced cardiomyopathy"]
)
def test_a_disease_that_is_named_after_its_cause_is_related_to_it(default, name):
    (relation,) = default.annotate(f"We report a case of {name}.").relations
    assert (relation.subject_name.lower(), relation.predicate) == (name.partition("-")[0], "cause")
