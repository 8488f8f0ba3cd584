"""Floors for the shipped models, on the hard cases and on development abstracts.

The vocabularies are cut down to the concepts that these need and a seeded sample of the others.
"""

import gzip
import json
import random
from pathlib import Path

import pytest
from cases import faults
from public_data import VOCABULARIES

from ontobeam.pipeline import Annotator
from ontobeam.pipeline.evaluation.measures import measure
from ontobeam.pipeline.evaluation.outcomes import run_corpora
from ontobeam.pipeline.gold import read_corpus

BENCHMARKS = Path(__file__).parent.parent / "benchmarks"
CASES = {
    name: list(map(json.loads, (BENCHMARKS / f"{name}.jsonl").read_text("utf-8").splitlines()))
    for name in ("cases", "cases-recent")
}
# The tagger misses these, or they have another sense, or their spelling is too far off.
MAY_FAIL = {"dysbiosis", "wheat", "swollen lymph nodes", "REST", "glucose", "TACE", "Stroke", "MEK"}
MAY_FAIL |= {"Dannon disease", "Marphan syndrome", "mpox", "diabetic ketoacidosis"}
# The parts that prepare_corpora.py holds out of training.
DEVELOPMENT = {
    "ncbi": ("ncbi-disease/NCBIdevelopset_corpus.txt.gz", 1),
    "bc5cdr": ("bc5cdr/CDR_DevelopmentSet.PubTator.txt.gz", 5),
    "bc2gn": ("bc2gn/NLMIAT.PubTator.gz", 2),
}


@pytest.fixture(scope="module")
def corpora(shared_data):
    return {
        name: read_corpus(str(shared_data / "corpora" / file))[::step][:60]
        for name, (file, step) in DEVELOPMENT.items()
    }


@pytest.fixture(scope="module")
def linker(shared_data, corpora, tmp_path_factory):
    ids = [i for own in corpora.values() for d in own for a in d.annotations for i in a.ids]
    for case in (case for own in CASES.values() for case in own):
        ids += [*case.get("never", ()), *(i for own in case["links"].values() for i in own)]
    needed, folder = {each.rpartition(":")[2] for each in ids}, tmp_path_factory.mktemp("vocab")
    for kind, file in VOCABULARIES.items():
        with gzip.open(shared_data / file, "rt", encoding="utf-8") as lines:
            header, *rows = lines
        others, column = set(random.Random(0).sample(rows, 700)), int(kind == "gene")
        kept = (r for r in rows if r in others or r.split("\t")[column].split(":")[-1] in needed)
        (folder / kind).write_text("".join([header, *kept]), encoding="utf-8")
    return Annotator([f"{kind}={folder / kind}" for kind in VOCABULARIES])


def test_the_tagger_finds_the_cases_phrases(annotator):
    """This floor needs no public data, since the fixtures' vocabularies lack most of the names."""
    cases, missed = [case for own in CASES.values() for case in own], []
    for case, document in zip(cases, annotator.annotate_all(c["text"] for c in cases), strict=True):
        for phrase, ids in case["links"].items():
            types = {"disease", "chemical"} if str(ids).count("MESH:") else {"gene"}
            found = [m.text for m in document.mentions if m.entity_type in types]
            if ids and not any(phrase in text for text in found):
                missed.append(phrase)
    assert len(missed) <= 8, missed  # Of 71.


@pytest.mark.parametrize("name", CASES)
def test_the_cases_hold(linker, name):
    documents = linker.annotate_all(case["text"] for case in CASES[name])
    found = (fault for pair in zip(CASES[name], documents, strict=True) for fault in faults(*pair))
    assert [fault for fault in found if fault.split("'")[1] not in MAY_FAIL] == []


@pytest.mark.parametrize(
    ("corpus", "kind", "spans", "concepts"),
    [
        ("ncbi", "disease", 0.845, 0.86),
        ("bc5cdr", "disease", 0.865, 0.875),
        ("bc5cdr", "chemical", 0.93, 0.96),
        ("bc2gn", "gene", 0.865, 0.915),
    ],
)
def test_raw_text_keeps_its_floors(linker, corpora, corpus, kind, spans, concepts):
    raw = measure(run_corpora(linker, [corpora[corpus]])[kind])["raw_text"]
    assert raw["spans"]["f"] >= spans and raw["document_concepts"]["f"] >= concepts, raw
