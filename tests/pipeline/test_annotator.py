import apache_beam as beam
import pytest
from apache_beam.testing.util import assert_that, equal_to

from ontobeam.pipeline import Annotate, Annotator
from ontobeam.pipeline.errors import UsageError
from ontobeam.transforms.errors import InputError


def links(document):
    return [(m.text, m.part, m.concept_name) for m in document.mentions]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "A heart attack was treated with acetylsalicylic acid.",
            [("heart attack", 0, "myocardial infarction"), ("acetylsalicylic acid", 0, "aspirin")],
        ),
        (
            "She had breast and ovarian cancer.",
            [
                ("breast and ovarian cancer", 0, "breast cancer"),
                ("breast and ovarian cancer", 1, "ovarian cancer"),
            ],
        ),
        ("He had head and neck cancers.", [("head and neck cancers", 0, "head and neck cancer")]),
        ("We sequenced BRCA1/2 in them.", [("BRCA1/2", 0, "BRCA1"), ("BRCA1/2", 1, "BRCA2")]),
        ("", []),
    ],
)
def test_links(annotator, text, expected):
    assert links(annotator.annotate(text)) == expected


def test_each_document_has_its_own_short_forms(annotator):
    names = ["Angelman syndrome", "ankylosing spondylitis"]
    texts = [f"We studied {name} (AS). Adults with AS took part." for name in names]
    assert [links(each)[-1] for each in annotator.annotate_all(texts)] == [
        ("AS", 0, name) for name in names
    ]


def test_a_symbol_is_not_lost_with_a_long_form_that_is_no_name(annotator):
    text = "Mutations of the cystic fibrosis transmembrane conductance regulator (CFTR) were found."
    assert links(annotator.annotate(text))[-1] == ("CFTR", 0, "CFTR")


def test_the_documents_own_definition_beats_the_vocabularys_short_form(annotator):
    document = annotator.annotate("We studied aortic stenosis (AS). Adults with AS took part.")
    assert links(document)[-1] == ("AS", 0, None)


def test_what_the_vocabulary_lacks_stays_unlinked(annotator):
    mentions = annotator.annotate("Rats with osteoporosis were studied.").mentions
    assert [(m.text, m.status, m.concept_id) for m in mentions] == [
        ("Rats", "no_vocabulary", None),
        ("osteoporosis", "below_threshold", None),
    ]


def test_a_row_keeps_its_id_and_title(annotator):
    document = annotator.annotate({"PMID": 7, "title": "On gout", "abstract": "It hurts."})
    assert (document.doc_id, document.text, document.title_length) == ("7", "On gout It hurts.", 7)


@pytest.mark.parametrize("element", [None, {"text": "no id"}, ("1", 2), ["1", "text"]])
def test_what_is_no_document_is_refused(annotator, element):
    with pytest.raises(InputError):
        annotator.annotate(element)


def test_a_type_without_a_vocabulary_cannot_be_linked(annotator):
    with pytest.raises(UsageError, match="--vocab species="):
        annotator.link("mouse", "species")


def test_known_mentions_come_before_the_vocabulary(vocab, write_pubtator):
    known = write_pubtator(
        ("Tumor and podagra", ("Tumor", "Disease", "D5"), ("podagra", "Modifier", "T:D21")),
        ("HBOC or ague", ("HBOC", "Disease", "D2|D3"), ("ague", "Disease", "-1")),
        ("Zork malady (ZM)", ("ZM", "Disease", "D20")),
    )
    annotator = Annotator(vocab, types="disease", known_mentions=known)

    def ids(name):
        return [mention.concept_id for mention in annotator.link(name, "disease")]

    assert (ids("tumor"), ids("Podagra"), ids("HBOC")) == (["T:D5"], ["T:D21"], ["T:D2", "T:D3"])
    assert (ids("ZM"), ids("zork malady"), ids("asthma")) == (["T:D20"], ["T:D20"], ["T:D8"])
    assert annotator.plan.indexes["disease"].known_counts == {"used": 4, "skipped": 1}


def test_the_transform_in_a_users_graph_agrees(annotator, vocab):
    rows = [("a", "Gout was treated with aspirin."), {"id": "b", "text": "TP53 in lung cancer."}]
    expected = [(each.doc_id, links(each)) for each in annotator.annotate_all(rows)]
    assert all(found for _, found in expected)
    with beam.Pipeline("FnApiRunner") as pipeline:
        documents = pipeline | beam.Create(rows) | Annotate(vocab)
        assert_that(documents | beam.Map(lambda d: (d.doc_id, links(d))), equal_to(expected))


def test_a_known_short_form_comes_before_a_preferred_name(tmp_path, write_pubtator):
    (tmp_path / "genes.csv").write_text("id,name\nG:1,CAT\nG:2,carnitine acetyltransferase\n")
    known = write_pubtator(("CAT was assayed.", ("CAT", "Gene", "G:2")))
    annotator = Annotator(f"gene={tmp_path / 'genes.csv'}", known_mentions=known)
    assert annotator.link("CAT", "gene")[0].concept_id == "G:2"


def test_each_document_has_one_vote_on_a_known_name(tmp_path, write_pubtator):
    (tmp_path / "terms.csv").write_text("id,name\nD:1,gout\nD:2,arthritis\n")
    known = write_pubtator(*[("Old podagra.", ("podagra", "Disease", "D:1"))] * 2)
    rows = (f"9\t{start}\t{start + 7}\tpodagra\tDisease\tD:2\n" for start in (0, 8, 16))
    (tmp_path / "more.pubtator").write_text(f"9|t|podagra podagra podagra\n9|a|\n{''.join(rows)}")
    files = [known, tmp_path / "more.pubtator"]
    annotator = Annotator(f"disease={tmp_path / 'terms.csv'}", known_mentions=files)
    assert annotator.link("podagra", "disease")[0].concept_id == "D:1"


def test_a_variant_needs_no_vocabulary(vocab):
    annotator = Annotator(vocab, types="variant", given_spans=True)
    [variant] = annotator.link("p53 R175H", "variant")
    assert (variant.concept_id, variant.gene_id) == ("HGVS:TP53:p.Arg175His", "T:G3")
    assert annotator.link("c.88+1G>T", "variant")[0].concept_id == "HGVS:c.88+1G>T"
