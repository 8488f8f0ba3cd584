import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ontobeam.transforms.documents import Annotation, Document, Skipped, join_text
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats.limits import MAX_DOCUMENT_CHARS
from ontobeam.transforms.formats.pubtator import read_pubtator
from ontobeam.transforms.formats.settings import DEFAULTS

TEXT = "1|t|Gout | pain\n1|a|Urate rises. \n"


def parse(text):
    return list(read_pubtator(io.BytesIO(text.encode()), "a", DEFAULTS))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_text_annotations_and_relations(line_end):
    lines = (
        "1\t0\t4\tgout, misspelled\tDisease\t D1+D2|-1\tgo|ut\n"
        "1\t12\t17\tUrate\tGene\t5,6(Tax:9606);7\n"
        "1\t7\t11\tpain\tFamilyName\n"
        "1\tCID\tD3\tD1\n"
        "1\tBind\t5\t6\tNovel\n"
    )
    (document,) = parse(f"\n{TEXT}{lines}\n".replace("\n", line_end))
    assert (document.text, document.title_length) == ("Gout | pain Urate rises. ", 11)
    assert (document.place, document.version) == ("line 2", None)
    assert document.annotations == (
        Annotation(0, 4, "Disease", ("D1", "D2", "-1")),
        Annotation(12, 17, "Gene", ("5", "6(Tax:9606)", "7")),
        Annotation(7, 11, "FamilyName"),
    )


def test_the_blank_line_and_the_abstract_are_optional():
    assert [d.text for d in parse("1|t|A\n2|t|B\n2|a|\n3|t|C\n3|a|D")] == ["A", "B", "C D"]


@pytest.mark.parametrize(
    "line",
    [
        "1\t20\t99\tx\tDisease\tD1",
        "1\t4\t4\tx\tDisease\tD1",
        "1\t-1\t4\tx\tDisease\tD1",
        "1\tzero\t4\tGout\tDisease\tD1",
        "1\t0\t4",
        "2\t0\t4\tGout\tDisease\tD1",
        "1|a|A second abstract",
        "a wrapped line",
    ],
)
def test_a_bad_line_is_skipped_and_its_document_kept(line):
    document, skipped = parse(f"{TEXT}{line}\n1\t0\t4\tGout\tDisease\tD1\n")
    assert len(document.annotations) == 1
    assert skipped.place == "line 3"


@pytest.mark.parametrize("times", [1, 10])
def test_an_oversize_document_is_skipped(times):
    records = parse(f"0|t|A\n0|a|{'x' * times * MAX_DOCUMENT_CHARS}\n\n{TEXT}")
    assert [(type(r), r.place) for r in records] == [(Skipped, "line 1"), (Document, "line 4")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT + "1\t0\t", "line 3: .* truncated"),
        (TEXT + "\n2|t|Mala", "line 4: .* truncated"),
        (TEXT.replace("\n", "\r"), "not in CR"),
        ("Just prose.\n", "not PubTator"),
    ],
)
def test_a_damaged_file_is_an_error(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


passages = st.text(st.characters(codec="utf-8", exclude_characters="\r\n") | st.just("\u2028"))


@settings(derandomize=True, deadline=None, max_examples=80)
@given(passages, passages, st.text("aβ😀", min_size=1), passages)
def test_offsets_hold_whatever_the_text(title, before, mention, after):
    start = len(title) + 1 + len(before)
    abstract = before + mention + after
    (document,) = parse(
        f"1|t|{title}\n1|a|{abstract}\n1\t{start}\t{start + len(mention)}\t{mention}\tGene\t5\n"
    )
    (annotation,) = document.annotations
    assert document.text == join_text(title, abstract)
    assert document.text[annotation.start : annotation.end] == mention
