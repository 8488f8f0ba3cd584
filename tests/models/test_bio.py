import math
from itertools import pairwise, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontobeam.models.bio import (
    INSIDE,
    OUTSIDE,
    Span,
    best_tags,
    decode_spans,
    encode_tags,
    find_head,
)
from ontobeam.models.words import split_words


@pytest.mark.parametrize(
    ("labels", "wanted", "head"),
    [
        (["B-DISEASE", "I-DISEASE", "0"], "disease", ([2], [0], [1])),
        (["0", "B-GENETIC", "I-GENETIC"], "gene", ([0], [1], [2])),
        (["No Disease", "Disease", "Disease Continuation"], "disease", ([0], [1], [2])),
        (["B", "I", "O"], "species", ([2], [0], [1])),
        (["O", "B-PER", "I-PER", "B-LOC", "I-LOC"], "LOC", ([0, 1, 2], [3], [4])),
        (["O", "B-x", "I-x", "E-x", "S-x"], "x", ([0], [1, 4], [2, 3])),
        (["O-a", "B-a", "I-a", "O-b", "B-b", "I-b"], "b", ([3], [4], [5])),
    ],
)
def test_label_schemes(labels, wanted, head):
    assert find_head(dict(enumerate(labels)), wanted) == head


@pytest.mark.parametrize("labels", [["LABEL_0", "LABEL_1"], ["O", "B-a", "I-a", "B-b", "I-b"]])
def test_labels_that_say_nothing_of_the_type_are_refused(labels):
    with pytest.raises(ValueError, match="no BIO labels for 'gene'"):
        find_head(dict(enumerate(labels)), "gene")


@given(st.lists(st.tuples(*[st.floats(-9, 0)] * 3), min_size=1, max_size=5))
def test_the_tags_are_the_best_valid_ones(rows):
    def total(tags):
        return sum(row[tag] for row, tag in zip(rows, tags, strict=True))

    valid = [
        tags
        for tags in product(range(3), repeat=len(rows))
        if (OUTSIDE, INSIDE) not in pairwise([OUTSIDE, *tags])
    ]
    found = tuple(best_tags(rows))
    assert found in valid
    assert total(found) == pytest.approx(max(map(total, valid)))


def test_spans_survive_encoding_and_the_longer_of_two_wins():
    words = split_words("renal cell cancer asthma or gout")
    kept = [Span(0, 17, "x"), Span(18, 24, "x"), Span(28, 32, "x")]
    tags = encode_tags(words, [Span(11, 17, "x"), *kept])
    rows = [[0 if each == tag else -math.inf for each in range(3)] for tag in tags]
    assert decode_spans(words, rows, "x") == kept
