import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats.delimited import read_delimited
from ontobeam.transforms.formats.limits import MAX_RECORD_SIZE
from ontobeam.transforms.formats.settings import DEFAULTS

CLEAN = 'id,title,abstract\n1,Gout,"Red, hot."\n2,Sjögren,\n'


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n,,,,\n\n"),
        "My search, 2024\n\n" + CLEAN,
        "sep=;\n ID ; Title ; Abstract \n1;Gout;Red, hot.\n2;Sjögren;\n",
        "id\ttitle\tabstract\n1\tGout\tRed, hot.\n2\tSjögren\t\n",
        'id, title, abstract\n1, Gout, "Red, hot."\n2, Sjögren, \n',
        ',id,title,abstract\n0,1.0,Gout,"Red, hot."\n1,2.0,Sjögren,\n',
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_saved_variants_give_the_same_documents(read, name, content):
    documents = read(name, content)
    assert [(d.doc_id, d.text) for d in documents] == [("1", "Gout Red, hot."), ("2", "Sjögren")]


def test_ids_that_only_look_like_floats_are_kept(read):
    assert [d.doc_id for d in read("a.csv", "id,text\n1.0,A\n1.1,B\n")] == ["1.0", "1.1"]


def test_unquoted_tsv_keeps_its_quotes(read):
    assert read("a.tsv", 'id\ttext\n1\t"Smart" drugs\n')[0].text == '"Smart" drugs'


def test_a_full_text_fits_in_a_cell(read):
    assert len(read("a.csv", f"id,text\n1,{'x' * 200_000}\n")[0].text) == 200_000


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("1,Red, hot", "3 cells"),
        ("1", "1 cells"),
        ('1,"A "B" C"', "not doubled"),
        (",A", "no id"),
        ("id,text", "repeats the header"),
    ],
)
def test_a_bad_row_is_skipped(read, row, reason):
    skipped, document = read("a.csv", f"id,text\n{row}\n2,Good\n")
    assert reason in skipped.reason
    assert (skipped.place, document.text) == ("line 2", "Good")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\nkey,body\n1,A\n", "needs the columns .* 'key', 'body'"),
        ("PMID,Title\n1,A\n", "no abstract column"),
        ("id,text,Text\n1,A,B\n", "text occurs twice"),
        ('id,text\n1,"Open\n2,B\n', "line 2: a quoted cell is not closed"),
        ("id,title,abstract\n1,Go", "line 2: .* truncated"),
        (CLEAN.encode("cp1252"), "line 3: not UTF-8"),
        (CLEAN.encode("utf-16-le"), "not UTF-8"),
    ],
)
def test_an_unusable_file_is_an_error(read, content, message):
    with pytest.raises(InputError, match=message):
        read("a.csv", content)


def test_an_endless_row_is_an_error(read):
    with pytest.raises(InputError, match="line 2: the record is too large"):
        read("a.csv", "id,text\n1," + "x" * MAX_RECORD_SIZE)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.lists(st.text('a β"\r\n\t,;|\u2028😀'), max_size=4), st.sampled_from(",;\t|"))
def test_any_text_survives(texts, delimiter):
    written = io.StringIO()
    csv.writer(written, delimiter=delimiter).writerows([("id", "text"), *enumerate(texts)])
    documents = read_delimited(io.BytesIO(written.getvalue().encode()), "a", DEFAULTS)
    assert [document.text for document in documents] == texts
