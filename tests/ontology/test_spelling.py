import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ontobeam.ontology.spelling import Spelling, is_misspelling

WORDS = st.lists(st.text("abcé1名", min_size=1, max_size=6), min_size=1, max_size=3).map(" ".join)


@settings(max_examples=30)
@given(st.sets(WORDS, min_size=1, max_size=12))
def test_each_name_is_found_from_its_own_letters(tmp_path_factory, names):
    names = sorted(names)
    spelling = Spelling(tmp_path_factory.getbasetemp(), pa.chunked_array([names]))
    for row, name in enumerate(names):
        assert (row, 1.0) in spelling.near(name.replace(" ", ""))


@pytest.mark.parametrize(
    ("query", "name", "expected"),
    [
        ("marphan syndrome", "marfan syndrome", True),
        ("dannon disease", "danon disease", True),
        ("tobramicyn", "tobramycin", True),
        ("hepatitis b", "hepatitis c", False),
        ("ataxia 12", "ataxia 13", False),
        ("marfan syndrome", "marfan syndrome", False),
    ],
)
def test_what_counts_as_a_misspelling(query, name, expected):
    assert is_misspelling(query, name) is expected
