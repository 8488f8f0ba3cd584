import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontobeam.transforms.text.short_forms import find_brackets, guess_long_form


def defined(text):
    return {
        text[each.start : each.end]: text[each.long_start : each.before]
        for each in find_brackets(text)
        if each.long_start is not None
    }


@pytest.mark.parametrize(
    ("text", "short", "long"),
    [
        ("We studied chronic kidney disease (CKD).", "CKD", "chronic kidney disease"),
        ("Adults with systemic sclerosis (SS) were seen.", "SS", "systemic sclerosis"),
        ("Carriers of α-mannosidosis (AM) were seen.", "AM", "α-mannosidosis"),
        ("In Crohn's  disease  (CD; n = 12) it rose.", "CD", "Crohn's  disease"),
        ("In multiple sclerosis (MS, 40 cases) it rose.", "MS", "multiple sclerosis"),
        ("They had 6-mercaptopurine (6-MP).", "6-MP", "6-mercaptopurine"),
        ("It raised tumor necrosis factor-α (TNF-α).", "TNF-α", "tumor necrosis factor-α"),
        ("They took proton pump inhibitors (PPIs).", "PPIs", "proton pump inhibitors"),
        ("Families with myotonic dystrophy (DM).", "DM", "myotonic dystrophy"),
        ("(as in heart failure [HF])", "HF", "heart failure"),
        ("It was the cause of death by methotrexate (MTX).", "MTX", "methotrexate"),
        ("Ill with coronavirus disease 2019 (COVID-19).", "COVID-19", "coronavirus disease 2019"),
    ],
)
def test_a_definition(text, short, long):
    assert defined(text) == {short: long}


def test_neighbouring_definitions_stay_apart():
    text = "Atrial fibrillation (AF) and atrial flutter (AFL) were counted."
    assert defined(text) == {"AF": "Atrial fibrillation", "AFL": "atrial flutter"}


@pytest.mark.parametrize(
    "text",
    [
        "It was acute. Leukemia (AL) followed.",
        "Patients (n = 40) and controls (12%) were seen in a year (2019).",
        "It predicted hemorrhage (HR: 1.3) and osteoporosis (OR, 2.1).",
        "(AS) opens the text",
        "An open bracket (AB",
    ],
)
def test_no_definition(text):
    assert defined(text) == {}


@given(st.text("aAbB β-(),;.1", max_size=40))
def test_a_long_form_stands_before_its_bracket(text):
    for each in find_brackets(text):
        assert 0 <= (each.long_start or 0) < each.before < each.start < each.end < len(text)


def test_an_undefined_short_form_takes_the_name_that_spells_it_best():
    names = ["obesity", "overactive bladder", "OAB syndrome", "urinary tract infection"]
    assert guess_long_form("OAB", names) == "overactive bladder"
    assert guess_long_form("UTIs", names) == "urinary tract infection"
    assert guess_long_form("OCD", names) is None
