import re

import pytest

from ontobeam.models.folding import fold
from ontobeam.ontology.concepts import Concept, Name, Scope
from ontobeam.ontology.lexicon import Entry, Lexicon, write_lexicon
from ontobeam.transforms.documents import Document
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.linking.overrides import Override
from ontobeam.transforms.mentions import Mention
from ontobeam.transforms.normalize import Settings, normalize, variant_corrections
from ontobeam.transforms.storage.tables import SCHEMAS, linked_row

SETTINGS = Settings(("gene", "variant"), 0.5, False, {})


def tagged(sentence):
    """{Genes} and [variants] as a tagger might give them."""
    text, mentions = "", []
    for plain, bracket, name in re.findall(r"([^\[{]*)(?:([\[{])(.*?)[\]}]|$)", sentence):
        text += plain + name
        if name:
            kind = "gene" if bracket == "{" else "variant"
            mentions.append(Mention(len(text) - len(name), len(text), name, kind, 0.95, query=name))
    return Document("1", text, mentions=tuple(mentions))


def variants(sentence, genes=None, **settings):
    document = normalize(tagged(sentence), SETTINGS._replace(**settings), genes)
    assert all(document.text[m.start : m.end] == m.text for m in document.mentions)
    return [m for m in document.mentions if m.entity_type == "variant"]


def ids(sentence, genes=None, **settings):
    return " ".join(
        str(m.concept_id).removeprefix("HGVS:") for m in variants(sentence, genes, **settings)
    )


@pytest.fixture(scope="module")
def genes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("genes")
    family = Concept("G:0", "RAF kinases")
    concepts = [family, Concept("G:1", "BRAF", is_a=("G:0",)), Concept("G:2", "ERBB2")]
    concepts += [Concept("G:3", "TMEM63A"), Concept("G:4", "TME")]
    entries = [Entry(Name(each.name, Scope.PREFERRED), each, 0) for each in concepts]
    write_lexicon(folder, [*entries, Entry(Name("HER2", Scope.EXACT), concepts[2], 0)], fold)
    return Lexicon(folder)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The [V600E] change.", "p.Val600Glu"),
        ("{B-Raf} [V600E] and {KRAS} [G12D].", "BRAF:p.Val600Glu KRAS:p.Gly12Asp"),
        (
            "{KRAS} ([G12D], [G12C]) and {TP53} [R175H].",
            "KRAS:p.Gly12Asp KRAS:p.Gly12Cys TP53:p.Arg175His",
        ),
        ("[V600E] in {BRAF}, [G12D] in {KRAS}.", "BRAF:p.Val600Glu KRAS:p.Gly12Asp"),
        ("{EGFR} was normal, but [V600E] of the {BRAF} gene was found.", "BRAF:p.Val600Glu"),
        ("We read {CFTR}. Ten had [ΔF508].", "CFTR:p.Phe508del"),
        (
            "{BRAF} [V600E] is common. Unlike {KRAS} changes, [V600E] is not.",
            "BRAF:p.Val600Glu " * 2,
        ),
        ("We read {BRAF} and {KRAS}. Ten had [V600E].", "p.Val600Glu"),
        ("{BRAF} and {factor V} [R506Q].", "p.Arg506Gln"),
        ("NM_004333.4({BRAF}):c.1799T>A", "BRAF:c.1799T>A"),
        ("[BRAF V600E] and [JAK2V617F].", "BRAF:p.Val600Glu JAK2:p.Val617Phe"),
        (
            "{EGFR} exon 19 deletion or [G719S/C].",
            "EGFR:exon19del EGFR:p.Gly719Ser EGFR:p.Gly719Cys",
        ),
    ],
)
def test_a_variant_has_the_gene_that_the_text_gives_it(sentence, expected):
    assert ids(sentence) == expected.strip()


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The {OPRM1} [A118G] polymorphism.", "OPRM1:c.118A>G"),
        ("The [A53T] mutant.", "p.Ala53Thr"),
        ("[C677T] is 677C>T.", "c.677C>T c.677C>T"),
        ("[A146G] is p.Ala146Gly.", "p.Ala146Gly p.Ala146Gly"),
        ("[A3243G] of mtDNA causes MELAS.", "m.3243A>G"),
        ("{TNF}-[308G>A] and {GJB2}-[35delG].", "TNF:c.-308G>A GJB2:c.35del"),
        ("[V600E] (rs113488022) is common. So [V600E] is.", "dbSNP:rs113488022 " * 3),
        ("rs6265 (c.196G>A, [V66M])", "dbSNP:rs6265 " * 3),
        ("rs6265 and [V600E]", "dbSNP:rs6265 p.Val600Glu"),
        ("(rs6265, [V66M], [V600E])", "dbSNP:rs6265 p.Val66Met p.Val600Glu"),
    ],
)
def test_the_document_settles_what_a_spelling_means(sentence, expected):
    assert ids(sentence) == expected.strip()


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("We saw c.[866A] > G.", ["c.866A > G"]),
        ("We saw [c.88]+[1G>T] and p.([Val600Glu]).", ["c.88+1G>T", "p.(Val600Glu)"]),
        ("The [V600E mutation], [a 32-bp deletion].", ["V600E", "a 32-bp deletion"]),
        ("Untagged rs6265, 35delG and Arg399Gln.", ["rs6265", "35delG", "Arg399Gln"]),
        ("The T790M mutation, and {BRAF} V600E.", ["T790M", "V600E"]),
        (
            "{ESR1} T47D cells, H2A, 12 C>T, Ser473-Thr308, Rs 500, p. 12, exon 7 skipping.",
            [],
        ),
    ],
)
def test_spans_are_mended_and_found(sentence, expected):
    assert [m.text for m in variants(sentence)] == expected


def test_given_spans_stay_as_they_are():
    found = variants("c.[866A] > G, [BRAF V600E] and rs6265.", given_spans=True)
    assert [(m.text, m.concept_id) for m in found] == [
        ("866A", None),
        ("BRAF V600E", "HGVS:BRAF:p.Val600Glu"),
    ]


def test_the_gene_vocabulary_gives_symbols_and_ids(genes):
    found = variants("{BRAFV600E}, {TMEM63A} and [HER2 L755S].", genes)
    assert [(m.text, m.concept_id, m.gene_id) for m in found] == [
        ("BRAFV600E", "HGVS:BRAF:p.Val600Glu", "G:1"),
        ("L755S", "HGVS:ERBB2:p.Leu755Ser", "G:2"),
    ]


def test_a_variant_stands_under_the_gene_that_most_mentions_give(genes):
    row = linked_row({"gene": genes}.get, "variant", "dbSNP:rs1", {None: 9, "G:1": 2, "G:2": 1})
    assert row["ancestors"] == ["dbSNP:rs1", "G:1", "G:0"]
    assert row["ancestor_names"] == ["rs1", "BRAF", "RAF kinases"]
    assert set(row) == set(SCHEMAS["concepts"].names)


def test_scores_and_the_threshold():
    sure, unread = variants("{BRAF} [V600E] and a [CAG repeat].")
    assert 0.85 < sure.score < 1
    assert (unread.status, unread.score, unread.candidates) == ("below_threshold", 0, ())
    [unsure] = variants("[G719A]", min_score=0.8)
    assert (unsure.status, unsure.concept_id) == ("below_threshold", None)
    assert {"HGVS:p.Gly719Ala", "HGVS:c.719G>A"} == {c.concept_id for c in unsure.candidates[:2]}


def test_genes_go_if_the_run_has_only_variants():
    document = normalize(tagged("{BRAF} [V600E]"), SETTINGS._replace(types=["variant"]))
    assert [m.concept_id for m in document.mentions] == ["HGVS:BRAF:p.Val600Glu"]


def test_overrides(genes):
    corrections = variant_corrections(
        [
            Override("variant", "T47D", "forbid"),
            Override("variant", "the hotspot", "link", "HGVS:BRAF:V600E"),
            Override("variant", "A53T", "forbid", "HGVS:p.Ala53Thr"),
        ]
    )
    found = variants("[T47D]; [The hotspot]; [A53T]", genes, corrections=corrections, min_score=0)
    assert [(m.concept_id, m.gene_id, m.overridden) for m in found] == [
        (None, None, True),
        ("HGVS:BRAF:p.Val600Glu", "G:1", True),
        ("HGVS:c.53A>T", None, True),
    ]
    with pytest.raises(InputError, match="MESH:D1 is no variant's id"):
        variant_corrections([Override("variant", "x", "link", "MESH:D1")])


def test_a_variant_is_not_also_an_unlinked_gene():
    document = normalize(tagged("{F508del} of {CFTR}, and {CFTR F508del}."), SETTINGS)
    genes = [m.text for m in document.mentions if m.entity_type == "gene"]
    assert genes == ["CFTR", "CFTR F508del"]
    assert sum(m.concept_id == "HGVS:CFTR:p.Phe508del" for m in document.mentions) == 2
