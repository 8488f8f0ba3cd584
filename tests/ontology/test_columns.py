import random
from bisect import bisect_left

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontobeam.ontology.columns import Lists, Strings, cell_reader


def stored_in_pieces(values, kind, rng):
    """The values as one chunk or several, each a slice of a longer array."""
    cuts = sorted(rng.randint(0, len(values)) for _ in range(rng.randint(0, 2)))
    whole = pa.array(values, kind)
    bounds = zip([0, *cuts], [*cuts, len(values)], strict=True)
    return pa.chunked_array([whole[start:end] for start, end in bounds], kind)


@pytest.mark.parametrize("seed", range(30))
def test_strings_are_read_and_found_as_they_were_written(seed):
    rng = random.Random(seed)
    words = sorted({"".join(rng.choices("ab β𝛼", k=rng.randint(0, 4))) for _ in range(seed)})
    skipped = rng.randint(0, len(words) // 2)
    column = Strings(stored_in_pieces(words, pa.string(), rng)[skipped:])
    assert [column[row] for row in range(len(column))] == words[skipped:]
    assert [column.find(word) for word in words] == [None] * skipped + list(range(len(column)))
    assert column.find("z") is None


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("number", [pa.int8(), pa.int32()])
def test_lists_are_read_as_they_were_written(seed, number):
    rng = random.Random(seed)
    lists = [rng.choices(range(100), k=rng.randint(0, 3)) for _ in range(seed)]
    skipped = rng.randint(0, seed // 2)
    column = Lists(stored_in_pieces(lists, pa.list_(number), rng)[skipped:])
    assert [list(column[row]) for row in range(seed - skipped)] == lists[skipped:]


@given(st.sets(st.text("abé ", max_size=4), max_size=40), st.text("abé ", max_size=4))
def test_a_search_agrees_with_one_of_a_list(values, value):
    values = sorted(values)
    column = Strings(pa.chunked_array([values], pa.string()))
    assert column.place(value) == bisect_left(values, value)
    assert column.find(value) == (values.index(value) if value in values else None)
    assert column.has_prefix(value) == any(each.startswith(value) for each in values)


@given(st.lists(st.none() | st.text()), st.lists(st.none() | st.lists(st.text())))
def test_cells_are_read_as_arrow_reads_them(texts, lists):
    for values, kind in ((texts, pa.string()), (lists, pa.list_(pa.string()))):
        read = cell_reader(
            pa.chunked_array([["x" if values is texts else ["x"], *values]], kind)[1:]
        )
        assert [read(row) for row in range(len(values))] == values
