import csv
import re
from dataclasses import replace

import pyarrow.parquet as pq
import pytest

from ontobeam.transforms.documents import Document
from ontobeam.transforms.mentions import Mention

# Each has its type, name, ancestors, synonyms and cross-references.
VOCABULARY = {
    "D:kidney": ("disease", "kidney disease", [], ["Nephropathies"], ["MESH:D007674"]),
    "D:aki": ("disease", "acute kidney injury", ["D:kidney"], ["ARF", "ARI"], ["UMLS:C2609414"]),
    "D:nephritis": ("disease", "nephritis", ["D:kidney"], ["Bright's disease", "ARI"], []),
    "D:fever": ("disease", "rheumatic fever", [], ["ARF", "nephritis"], ["OMIM:268240"]),
    "HP:1": ("disease", "Recurrent fever", [], [], ["OMIM:268240"]),
    "C:drug": ("chemical", "drug", [], [], []),
    "C:cisplatin": ("chemical", "cisplatin", ["C:drug"], ["CDDP"], []),
    "C:aspirin": ("chemical", "aspirin", ["C:drug"], [], []),
    "C:glucose": ("chemical", "glucose", [], [], []),
    "NCBIGene:673": ("gene", "BRAF", [], ["B-raf", "aspirin"], ["HGNC:1097"]),
    "HGVS:BRAF:c.88+1G>T": ("variant", "BRAF c.88+1G>T", ["NCBIGene:673"], [], []),
}
SPELLINGS = {
    "AKI": "D:aki",
    "nephritis": "D:nephritis",
    "rheumatism": "D:fever",
    "fevers": "HP:1",
    "cisplatin": "C:cisplatin",
    "aspirin": "C:aspirin",
    "glucose": "C:glucose",
    "BRAF": "NCBIGene:673",
    "c.88+1G>T": "HGVS:BRAF:c.88+1G>T",
}
NEWER = ("sentence_start", "sentence_end", "negated", "uncertain", "synonyms", "xrefs")
NEWER += ("ancestor_synonyms", "ancestor_xrefs")


def paper(doc_id, year, *sentences, **fields):
    """A mention after "no" is denied, and one after "perhaps" uncertain."""
    text, mentions = "", []
    for sentence in sentences:
        at = len(text)
        text += f"{sentence} "
        for found in re.finditer("|".join(map(re.escape, SPELLINGS)), sentence):
            kind, name, *_ = VOCABULARY[concept_id := SPELLINGS[found[0]]]
            mention = Mention(at + found.start(), at + found.end(), found[0], kind, query=found[0])
            link = {"concept_id": concept_id, "concept_name": name, "status": "linked"}
            link |= {"sentence_start": at, "sentence_end": at + len(sentence), "score": 0.9}
            before = sentence[: found.start()]
            link |= {"negated": before.endswith("no "), "uncertain": before.endswith("perhaps ")}
            mentions.append(replace(mention, **link))
    return Document(doc_id, text.strip(), year=year, mentions=tuple(mentions), **fields)


PAPERS = [
    paper("1", 2010, "Mice 🧪 β.", "After cisplatin and glucose, AKI.", "So cisplatin gave AKI."),
    paper("2", 2020, "With glucose and cisplatin, AKI and nephritis."),
    paper("3", 2021, "We gave aspirin.", "High glucose in nephritis."),
    paper("4", 2022, "With aspirin, no AKI."),
    paper("5", None, "With cisplatin, perhaps AKI.", "Low glucose in AKI, and no aspirin."),
    paper("6", 2020, "BRAF c.88+1G>T in rheumatism.", publication_types=("Retracted Publication",)),
    paper("7", 2020, "=1+1 \x1b[2J fevers\nagain."),
    *(paper(f"g{number}", 2000, "Just glucose.") for number in range(12)),
]


def concept_row(concept_id):
    kind, name, above, synonyms, xrefs = VOCABULARY[concept_id]
    lineage = [VOCABULARY[each] for each in (concept_id, *above)]
    return {
        "concept_id": concept_id,
        "entity_type": kind,
        "name": name,
        "synonyms": synonyms,
        "xrefs": xrefs,
        "ancestors": [concept_id, *above],
        "ancestor_names": [each[1] for each in lineage],
        "ancestor_synonyms": [each[3] for each in lineage],
        "ancestor_xrefs": [each[4] for each in lineage],
    }


@pytest.fixture
def write(write_result, tmp_path):
    def written(papers=PAPERS, name="out", **more):
        linked = {mention.concept_id for each in papers for mention in each.mentions}
        return write_result(tmp_path / name, papers, 1, [*map(concept_row, linked)], **more)

    return written


@pytest.fixture
def rows(ontobeam, tmp_path):
    def ask(folder, *argv, columns=("doc_id", "sentence")):
        path = tmp_path / "answer.parquet"
        ran = ontobeam("evidence", folder, *argv, "--output", path, "--overwrite")
        assert (ran.status, ran.out) == (0, ""), ran.err
        table = pq.read_table(path)
        return list(dict.fromkeys(zip(*(table[name].to_pylist() for name in columns), strict=True)))

    return ask


def test_sentences_come_newest_first_with_descendants_and_without_denials(write, ontobeam):
    ran = ontobeam("evidence", write(), "Kidney disease")
    assert ran.out.splitlines() == [
        "kidney disease (D:kidney), which covers 2 linked concepts: in 6 sentences of 4 documents.",
        "",
        "3 (2021): High glucose in nephritis.",
        "2 (2020): With glucose and cisplatin, AKI and nephritis.",
        "1 (2010): After cisplatin and glucose, AKI.",
        "1 (2010): So cisplatin gave AKI.",
        "5 (no year, uncertain): With cisplatin, perhaps AKI.",
        "5 (no year): Low glucose in AKI, and no aspirin.",
    ]
    assert "Denied mentions left out: 1" in ran.err


def test_a_type_without_links_is_left_out_of_several(write, ontobeam):
    ran = ontobeam("evidence", write(), "D:kidney", "--with", "chemical,cell_line")
    assert "1. cisplatin" in ran.out
    assert "no linked mention of the type cell_line" in ran.err


def test_what_is_everywhere_does_not_top_the_ranking(write, ontobeam):
    ran = ontobeam("evidence", write(), "D:kidney", "--with", "chemical", "--sentences", 2)
    assert ran.out.splitlines()[1:] == [
        "In a sentence with it: 2 concepts (any chemical).",
        "Sharing a sentence is no claim of cause or of treatment: read the sentences.",
        "",
        "1. cisplatin (C:cisplatin, chemical): 3 of its 3 documents, association 0.866",
        "   1 (2010): So cisplatin gave AKI.",
        "   2 (2020): With glucose and cisplatin, AKI and nephritis.",
        "",
        "2. glucose (C:glucose, chemical): 4 of its 16 documents, association 0.500",
        "   3 (2021): High glucose in nephritis.",
        "   1 (2010): After cisplatin and glucose, AKI.",
    ]


@pytest.mark.parametrize(
    ("argv", "expected"),
    [
        ("D:kidney --with chemical --sort documents", {"glucose": 4, "cisplatin": 3}),
        ("D:kidney --with drug", {"cisplatin": 3}),
        ("D:kidney --with drug --include-negated", {"cisplatin": 3, "aspirin": 2}),
        ("D:kidney --with drug --exclude-uncertain", {"cisplatin": 2}),
        ("D:kidney --with drug --scope document", {"cisplatin": 3, "aspirin": 1}),
        ("D:kidney --with chemical --years 2011- --limit 1", {"glucose": 2}),
        ("D:kidney --with drug --years -2010 --sentences 0", {"cisplatin": 1}),
        ("D:kidney --with gene", {}),
        ("D:aki --with disease", {"nephritis": 1}),
        ("D:fever --with Gene,variant", {"BRAF": 1, "BRAF c.88+1G>T": 1}),
        ("BRAF --with variant --with disease", {"rheumatic fever": 1, "BRAF c.88+1G>T": 1}),
        ("--with D:kidney", {"acute kidney injury": 3, "nephritis": 2}),
    ],
)
def test_the_options_of_a_ranking(write, rows, argv, expected):
    ranked = rows(write(), *argv.split(), columns=("concept_name", "documents"))
    assert ranked == list(expected.items())


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("mesh:d007674", "D:aki D:nephritis"),  # Of a mere ancestor, like the next two.
        ("d007674", "D:aki D:nephritis"),
        (" NEPHROPATHIES ", "D:aki D:nephritis"),
        ("bright’s  disease", "D:nephritis"),
        ("nephritis", "D:nephritis"),  # A name goes before another's synonym.
        ("aki", "D:aki"),  # As the documents write it.
        ("OMIM:268240", "D:fever HP:1"),
        ("hgnc:1097", "HGVS:BRAF:c.88+1G>T NCBIGene:673"),
        ("gene=b raf", "NCBIGene:673"),
        ("gene=aspirin", "NCBIGene:673"),  # Though it is another type's name.
        ("variant=BRAF", "HGVS:BRAF:c.88+1G>T"),
        ("umls:c2609414|CDDP", "C:cisplatin D:aki"),
    ],
)
def test_the_ways_to_name_a_concept(write, rows, term, expected):
    assert sorted(rows(write(), term, columns=["concept_id"])) == [(c,) for c in expected.split()]


@pytest.mark.parametrize(
    ("argv", "messages"),
    [
        (["ARF"], ["D:aki  acute kidney injury (disease)", "D:fever  rheumatic fever"]),
        (["kidney injry"], ["nothing in this result", "Its types are: chemical, disease"]),
        (["cisplatine"], ["C:cisplatin  cisplatin (chemical)"]),
        (["BRAF c.88-1G>T"], ["nothing in this result"]),
        (["'; DROP VIEW mentions; --"], ["nothing in this result"]),
        (["D:kidney", "--with", "AKI"], ["is part of kidney disease"]),
        ([" "], ["empty"]),
        (["\udcff"], ["not UTF-8"]),
        ([], ["give a CONCEPT"]),
        (["AKI", "--years", "2020-2010"], ["after the last"]),
        (["AKI", "--years", "recent"], ["write 2015-2020"]),
        (["AKI", "--limit", "0"], ["--limit"]),
        (["AKI", "--scope", "document"], ["needs --with"]),
        (["AKI", "--output", "a.xlsx"], [".csv or .parquet"]),
    ],
)
def test_a_mistake_is_named(write, ontobeam, argv, messages):
    ran = ontobeam("evidence", write(), *argv)
    assert (ran.status, ran.out) == (1, "")
    assert [each for each in messages if each not in ran.err] == []


def test_two_types_that_share_an_id_are_kept_apart(write_result, tmp_path, ontobeam, rows):
    document = paper("1", 2020, "With AKI.", "With glucose.")
    mentions = tuple(replace(each, concept_id="1") for each in document.mentions)
    concepts = [
        {"concept_id": "1", "entity_type": m.entity_type, "name": m.text, "ancestors": ["1"]}
        for m in mentions
    ]
    out = write_result(tmp_path / "out", [replace(document, mentions=mentions)], 1, concepts)
    assert "TYPE=ID" in ontobeam("evidence", out, "1").err
    assert rows(out, "chemical=1") == rows(out, "glucose") == [("1", "With glucose.")]


def test_a_result_of_0_2_0_has_its_sentences_cut_and_says_what_it_lacks(write, ontobeam, rows):
    old, new = write(name="old", without=NEWER), write()
    question = ("kidney disease", "--include-negated")
    for more in ((), ("--with", "chemical", "--sentences", 9)):
        assert sorted(rows(old, *question, *more)) == sorted(rows(new, *question, *more))
    ran = ontobeam("evidence", old, "AKI")
    assert "4 (2022): With aspirin, no AKI." in ran.out
    assert "denied mentions count like any other" in ran.err
    assert "no synonyms or cross-references" in ontobeam("evidence", old, "MESH:D007674").err


def test_a_document_steers_neither_a_terminal_nor_a_spreadsheet(write, ontobeam, tmp_path):
    printed = ontobeam("evidence", out := write(), "OMIM:268240").out.splitlines()
    assert printed[2:] == [
        "6 (2020, retracted): BRAF c.88+1G>T in rheumatism.",
        r"7 (2020): =1+1 \x1b[2J fevers again.",
    ]
    ontobeam("evidence", out, "HP:1", "--output", tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(newline="") as lines:
        assert [row["sentence"] for row in csv.DictReader(lines)] == [f"'{PAPERS[6].text}"]


def test_what_is_left_out_is_announced(write, ontobeam):
    ran = ontobeam("evidence", out := write(), "D:kidney", "--years", "2000-2030", "--limit", 2)
    assert [line[:1] for line in ran.out.splitlines()[2:]] == ["3", "2"]
    assert "for lack of a year: 1" in ran.err
    assert "the first 2" in ran.err
    assert "also a synonym of rheumatic fever" in ontobeam("evidence", out, "nephritis").err


def test_query_takes_the_same_names(write, ontobeam, tmp_path):
    query = """
        SELECT list(DISTINCT doc_id ORDER BY doc_id) FILTER (is_a(concept_id, 'mesh:d007674')) AS a,
            list(DISTINCT text ORDER BY text) FILTER (is_a(concept_id, 'HGNC:1097')) AS b,
            (SELECT list(concept_id ORDER BY concept_id) FROM concepts_named('ari')) AS c
        FROM mentions"""
    ran = ontobeam("query", write(), query, "--output", tmp_path / "q.parquet")
    assert ran.status == 0, ran.err
    assert pq.read_table(tmp_path / "q.parquet").to_pylist() == [
        {"a": list("12345"), "b": ["BRAF", "c.88+1G>T"], "c": ["D:aki", "D:nephritis"]}
    ]
