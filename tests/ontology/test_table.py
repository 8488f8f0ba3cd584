import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ontobeam.ontology.concepts import Concept, Name, Scope
from ontobeam.ontology.errors import VocabularyError
from ontobeam.ontology.readers.headers import MAX_CELL_CHARS
from ontobeam.ontology.readers.table import read_table

CLEAN = "id\tname\tsynonyms\tparents\n007\tSjögren syndrome\tsicca|SS\tx 1\nx 1\tdisease\t\t\n"
CONCEPTS = [
    Concept(
        "007",
        "Sjögren syndrome",
        (Name("sicca", Scope.EXACT), Name("SS", Scope.EXACT)),
        is_a=("x 1",),
    ),
    Concept("x 1", "disease"),
]
SAVED_AS = {
    "clean": CLEAN,
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "commas": CLEAN.replace("\t", ", "),
    "semicolons": "sep=;\n" + CLEAN.replace("\t", ";"),
    "header": CLEAN.replace("id\tname", " ID \tName"),
    "empty rows": CLEAN.replace("\n", "\n\n\t\t\t\n"),
    "title": "Our terms, 2026\n\n" + CLEAN,
    "trimmed": CLEAN.replace("\t\t\n", ""),
    "spaced list": CLEAN.replace("|", " | | "),
    "joined": CLEAN + CLEAN.splitlines()[0],
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(read_content, form):
    assert read_content(SAVED_AS[form]).concepts == CONCEPTS


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz", ".zst"])
def test_compressed(read_content, suffix):
    assert read_content(CLEAN, f"terms.tsv{suffix}").concepts == CONCEPTS


def test_optional_columns_are_read_and_unknown_ones_reported(read_content, caplog):
    (concept,) = read_content("Alt IDs,name,synonym,definition,id\nB|C,flu,x,Fever.,A\n").concepts
    assert concept == Concept("A", "flu", definition="Fever.", alt_ids=("B", "C"))
    assert "ignoring the columns synonym;" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("code,label\n1,flu\n", "columns id and name; it starts with 'code,label'"),
        ("id,name\n1,flu\n\n1,cold\n", "line 4: the id 1 is also on line 2"),
        ("id,name\n1,cancer, breast\n", "line 2: 3 cells under 2 columns"),
        ("id,name\n1,\n", "line 2: the name is empty"),
        ("id,name\n,flu\n", "line 2: the id is empty"),
        ('id,name\n1,"flu\n2,cold\n', "line 2: .*quote"),
        ("id,name,Name\n1,a,b\n", "two columns are called name"),
        ("id,name\n", "no concepts"),
        ("id,name\n1,Sjögren\n".encode("cp1252"), r"not UTF-8 text near .*Sj\\xf6gren"),
    ],
)
def test_a_bad_table_is_refused_with_its_place(read_content, content, message):
    with pytest.raises(VocabularyError, match=f"terms.csv: .*{message}"):
        read_content(content, "terms.csv")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    names=st.lists(st.text("aβ\"',;\t\n#\\ ", min_size=1).filter(str.strip), min_size=1),
    delimiter=st.sampled_from("\t,;"),
)
def test_what_a_spreadsheet_writes_is_read_back(read_content, names, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("id", "name"), *enumerate(names)])
    concepts = read_content(text.getvalue()).concepts
    assert [concept.name for concept in concepts] == [" ".join(name.split()) for name in names]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("1.0;a;;7.0\n2.0;b;1.0;\n", [("1", (), ("7",)), ("2", ("1",), ())]),
        ("1;a;;7,00\n2;b;1,0;\n", [("1", (), ("7",)), ("2", ("1",), ())]),
        ("1.0;a;;\n1.1;b;1.0;\n", [("1.0", (), ()), ("1.1", ("1.0",), ())]),
        ("1.0;a;;\n1.00;b;1.0;\n", [("1.0", (), ()), ("1.00", ("1.0",), ())]),
    ],
)
def test_ids_that_a_spreadsheet_made_floats_are_whole_again(read_content, rows, expected):
    concepts = read_content("id;name;parents;alt_ids\n" + rows).concepts
    assert [(concept.id, concept.is_a, concept.alt_ids) for concept in concepts] == expected


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_named_encoding(tmp_path, encoding):
    (tmp_path / "terms.tsv").write_bytes(CLEAN.encode(encoding))
    assert read_table(tmp_path / "terms.tsv", encoding).concepts == CONCEPTS


def test_a_cell_may_be_long_up_to_a_stated_limit(read_content):
    synonyms = "|".join(f"synonym number {n}" for n in range(10_000))
    assert len(read_content(f"id,name,synonyms\n1,a,{synonyms}\n").concepts[0].synonyms) == 10_000
    with pytest.raises(VocabularyError, match="line 2: a cell is over the limit of 16,000,000"):
        read_content("id,name\n1," + "x" * (MAX_CELL_CHARS + 1))


def test_cross_references_are_read(read_content):
    (concept,) = read_content("id,name,Xrefs\nA,gout,MESH:D006073|UMLS:C0018099\n").concepts
    assert concept.xrefs == ("MESH:D006073", "UMLS:C0018099")
