import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from ontobeam.models.folding import fold
from ontobeam.models.inflection import stems
from ontobeam.ontology.columns import Strings
from ontobeam.transforms.text.phrases import PhraseFinder

DISEASES = ["hypertension", "portal hypertension", "metastasis", "COVID-19", "allergy"]
CHEMICALS = ["Xylans", "portal", "β-carotene"]
FINDER = PhraseFinder(
    {
        key: Strings(pa.chunked_array([sorted(map(fold, names))]))
        for key, names in {"d": DISEASES, "c": CHEMICALS}.items()
    }
)


def found(text, title_length=0):
    phrases = FINDER.find(text, title_length)
    return [(text[start:end], kind) for start, end, names in phrases for kind, _ in names]


def test_every_name_of_every_list_is_found():
    assert found("😀 Portal-hypertension, COVID19 and beta carotene") == [
        *(("Portal", "c"), ("Portal-hypertension", "d"), ("hypertension", "d")),
        *(("COVID19", "d"), ("beta carotene", "c")),
    ]


def test_singulars_and_plurals_find_each_other():
    assert found("xylan, metastases, allergies") == [
        *(("xylan", "c"), ("metastases", "d"), ("allergies", "d"))
    ]


def test_no_name_runs_over_a_boundary_or_into_a_word():
    assert found("portal. Hypertension") == [("portal", "c"), ("Hypertension", "d")]
    assert found("portal hypertension", title_length=6) == [("portal", "c"), ("hypertension", "d")]
    assert found("prehypertension COVID-190") == []


@given(st.lists(st.sampled_from([*DISEASES, *CHEMICALS, " ", "-", ". ", "s", "é", "😀", "("])))
def test_what_is_found_is_a_name_at_its_offsets(pieces):
    text = "".join(pieces)
    for start, end, names in FINDER.find(text):
        assert all(stems(fold(text[start:end])) == stems(name) for _, name in names)


@given(st.lists(st.sampled_from(DISEASES)))
def test_no_listed_name_is_missed(names):
    assert set(names) <= {text for text, _ in found("; ".join(names))}
