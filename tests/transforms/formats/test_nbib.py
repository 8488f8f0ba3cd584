import io
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats.limits import MAX_RECORD_SIZE
from ontobeam.transforms.formats.nbib import read_nbib
from ontobeam.transforms.formats.settings import DEFAULTS

ARTICLE = """PMID- 12
OWN - NLM
DP  - 2020 Mar 5
TI  - Gout and
      colchicine.
LID - S01 [pii]
LID - 10.1/gout [doi]
AB  - BACKGROUND: It hurts. Serum
      UA  - as urate is called - rose.
CI  - Copyright 2020.
LA  - eng
LA  - fre
PT  - Journal Article
PT  - Review
TA  - Jts
JT  - Joints
OAB - La goutte.
SO  - Jts. 2020 Mar 5;1:2.
"""
TEXT = "Gout and colchicine. BACKGROUND: It hurts. Serum UA - as urate is called - rose."


def test_an_article(read):
    (found,) = read("a.nbib", ARTICLE)
    assert (found.doc_id, found.text, found.title_length) == ("12", TEXT, 20)
    assert (found.year, found.pub_date, found.journal) == (2020, "2020-03-05", "Joints")
    assert (found.doi, found.language) == ("10.1/gout", "eng|fre")
    assert found.publication_types == ("Journal Article", "Review")
    assert (found.place, found.version) == ("line 1, PMID 12", None)


@pytest.mark.parametrize("name", ["a.nbib", "a.txt", "a.ris"])
@pytest.mark.parametrize(
    "content",
    [
        f"\n{ARTICLE}\n{ARTICLE.rstrip()}",
        f"\ufeff{ARTICLE}" * 2,
        f"{ARTICLE}\n{ARTICLE}".replace("\n", " \r\n"),
        f"{ARTICLE}\n{ARTICLE}".replace("\n", "\r"),
    ],
    ids=["plain", "joined", "crlf", "cr"],
)
def test_saved_variants_give_the_same_documents(read, name, content):
    assert [d.text for d in read(name, content)] == [TEXT, TEXT]


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        ("BTI - Joints\nTI  - Gout", "Gout"),
        ("BTI - Joints", "Joints"),
        ("TT  - La goutte", "La goutte"),
        ("TT  - La goutte\nAB  - It hurts.", "It hurts."),
        ("LA  - eng", ""),
    ],
)
def test_the_title_is_chosen_as_in_the_xml(read, lines, text):
    assert read("a.nbib", f"PMID- 1\n{lines}\n")[0].text == text


@pytest.mark.parametrize(
    ("given_date", "date"),
    [("2020", "2020"), ("2020 Feb", "2020-02"), ("2020 Apr-Jun",) * 2, ("2020 Fall",) * 2],
)
def test_dates(read, given_date, date):
    (found,) = read("a.nbib", f"PMID- 1\nDP  - {given_date}\n")
    assert (found.year, found.pub_date) == (2020, date)


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        ("TI  - Lost", "no PMID"),
        ("PMID- x\nTI  - Lost", "no PMID"),
        ("My notes", "belongs to no record"),
        ("PMID- 1\nAB  - " + "x" * MAX_RECORD_SIZE, "too large"),
    ],
    ids=["missing", "word", "stray", "oversize"],
)
def test_a_bad_record_is_skipped_and_spoils_no_other(read, bad, reason):
    records = read("a.nbib", f"{ARTICLE}\n{bad}\n\n{ARTICLE}")
    (skipped,) = [record for record in records if getattr(record, "text", "") != TEXT]
    assert reason in skipped.reason
    assert (len(records), skipped.place) == (3, "line 20")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ARTICLE.partition("hurts")[0], "line 8: .* truncated"),
        (ARTICLE + "\nPMID- 3", "line 20: .* truncated"),
        ("Just prose.\n", "not PubMed's format"),
        ("<html>Not found</html>", "HTML"),
    ],
    ids=["abstract", "pmid", "prose", "html"],
)
def test_an_unusable_file_is_an_error(read, content, message):
    with pytest.raises(InputError, match=message):
        read("a.nbib", content)


words = st.sampled_from(["PMID-", "AB", "-", "β", "a\u202fb", "\u2028", "😀"])


@settings(max_examples=60)
@given(st.lists(words, min_size=1), st.integers(1, 20))
def test_wrapping_never_changes_the_text(parts, width):
    abstract = " ".join(["It", *parts, "ends."])
    lines = textwrap.wrap(
        abstract, width, break_long_words=False, break_on_hyphens=False, drop_whitespace=False
    )
    content = "PMID- 1\nAB  - " + "\n      ".join(line for line in lines if line != " ") + "\n"
    (found,) = read_nbib(io.BytesIO(content.encode()), "a", DEFAULTS)
    assert found.text.split() == abstract.split()
    assert found.text.count("\u202f") == abstract.count("\u202f")
