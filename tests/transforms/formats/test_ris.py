import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ontobeam.transforms.documents import join_text
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats.limits import MAX_RECORD_SIZE
from ontobeam.transforms.formats.ris import read_ris
from ontobeam.transforms.formats.settings import DEFAULTS


def record(*lines):
    return "\n".join(["TY  - JOUR", *lines, "ER  - ", "", ""])


ZOTERO = record(
    "TI  - Gout",
    "T2  - Joints",
    "AB  - It hurts.  CT - guided care helps.",
    "DA  - 2020/03//undefined",
    "PY  - 2020",
    "DO  - 10.1/gout",
)
ENDNOTE = record(
    "AB  - It hurts.\n\nCT - guided care helps.",
    "DO  - https://doi.org/10.1/gout",
    "KW  - gout\npain",
    "PY  - 2020",
    "ST  - G",
    "T2  - Joints",
    "TI  - Gout",
)
EMBASE = record(
    "Y1  - 2020",
    "JF  - Joints",
    "JO  - Jts",
    "DO  - 10.1/gout",
    "T1  - Gout",
    "N2  - It hurts.",
    "N2  - CT - guided care helps.",
)
TEXT = "Gout It hurts. CT - guided care helps."


@pytest.mark.parametrize("content", [ZOTERO, ENDNOTE, EMBASE], ids=["zotero", "endnote", "embase"])
def test_each_program_gives_the_same_document(read, content):
    (found,) = read("a.ris", content)
    assert (found.doc_id, found.text, found.title_length) == ("10.1/gout", TEXT, 4)
    assert (found.year, found.journal, found.doi) == (2020, "Joints", "10.1/gout")
    assert found.pub_date == ("2020-03" if content == ZOTERO else "2020")


@pytest.mark.parametrize("name", ["a.ris", "a.txt"])
@pytest.mark.parametrize(
    "content",
    [
        f"\ufeff{ZOTERO}".replace("\n", "\r\n") * 2,
        (ZOTERO * 2).replace("\n", "\r"),
        (ZOTERO * 2).rstrip().replace("\n\n", "\n"),
        (ZOTERO * 2).replace("ER  - ", "ER -"),
        f"Provider: A publisher\nContent: text/plain\n\n{ZOTERO * 2}",
        f"1. \n{ZOTERO}Link to the Ovid Full Text or citation: x\n\n2. \n{ZOTERO}",
    ],
    ids=["joined", "cr", "tight", "short-end", "preamble", "ovid"],
)
def test_saved_variants_give_the_same_documents(read, name, content):
    assert [d.text for d in read(name, content)] == [TEXT, TEXT]


@pytest.mark.parametrize(
    ("lines", "doc_id"),
    [
        ("AN  - 12\nDP  - NLM\nC2  - 99\nID  - 3", "12"),
        ("DB  - Embase\nU2  - L5\nC5  - 12", "12"),
        ("DB  - Scopus\nC2  - 12", "12"),
        ("AN  - CN-5\nPM  - 12", "12"),
        ("AN  - WOS:5\nN1  - Place: Paris\nPMID: 12", "12"),
        ("AN  - MEDLINE:12", "12"),
        ("AN  - WOS:5\nUR  - https://pubmed.ncbi.nlm.nih.gov/12/", "12"),
        ("L2  - http://ovidsp.ovid.com/ovidweb.cgi?T=JS&D=medp&AN=12", "12"),
        ("AN  - WOS:5", "WOS:5"),
        ("DB  - Embase\nU2  - L5", "L5"),
        ("UR  - https://www.embase.com/search/results?subaction=viewrecord&id=L5&from=x", "L5"),
        ("ID  - 3\nC5  - 4\nC2  - 5\nN1  - Comment on PMID: 6\nAN  - ", "10.1/a"),
    ],
)
def test_the_id_is_the_pmid_then_the_accession_number_then_the_doi(read, lines, doc_id):
    assert read("a.ris", record("TI  - Gout", "DO  - 10.1/a", lines))[0].doc_id == doc_id


def test_positions_are_ids_that_do_not_depend_on_the_folder_nor_collide():
    def ids(source, title):
        content = record(f"TI  - {title}") * 2
        return [d.doc_id for d in read_ris(io.BytesIO(content.encode()), source, DEFAULTS)]

    first = ids("/a/export.ris", "Gout")
    assert [each.partition("-")[0] for each in first] == ["export.ris#1", "export.ris#2"]
    assert ids("/b/export.ris.gz", "Gout") == first
    assert set(ids("/b/export.ris", "Pain")).isdisjoint(first)


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (record("AU  - Doe, J."), "no title or abstract"),
        ("TY  - JOUR\nTI  - Cut\n", "no ER line"),
        ("My notes\n", "belongs to no record"),
        (record("AB  - " + "x" * MAX_RECORD_SIZE), "too large"),
    ],
    ids=["empty", "open", "stray", "oversize"],
)
def test_a_bad_record_is_skipped(read, bad, reason):
    skipped, found = read("a.ris", bad + ZOTERO)
    assert reason in skipped.reason
    assert (skipped.place, found.text) == ("line 1", TEXT)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Just prose.\n", "not RIS"),
        (record("TI  - Sjögren").encode("cp1252"), "line 2: not UTF-8"),
    ],
)
def test_an_unusable_file_is_an_error(read, content, message):
    with pytest.raises(InputError, match=message):
        read("a.ris", content)


def test_a_cut_anywhere_within_a_record_is_noticed():
    for length in range(1, ZOTERO.index("ER  -") + 5):
        with pytest.raises(InputError, match=r"line 10: .* truncated"):
            list(read_ris(io.BytesIO((ZOTERO + ZOTERO[:length]).encode()), "a", DEFAULTS))


texts = st.lists(st.sampled_from(["TY", "AB", "-", "β", "a\u2028b", "😀"]), min_size=1)


@settings(max_examples=60)
@given(texts, texts, st.sampled_from([" ", "\n", " \r\n      ", "\n\n"]))
def test_line_breaks_never_change_the_text(title, abstract, space):
    content = record("TI  - " + space.join(title), "AB  - " + space.join(abstract))
    (found,) = read_ris(io.BytesIO(content.encode()), "a", DEFAULTS)
    assert found.text == join_text(" ".join(title), " ".join(abstract))
