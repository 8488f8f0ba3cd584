import pytest

from ontobeam.models.folding import fold


@pytest.mark.parametrize(
    "spellings",
    [
        ("IL-1β", "IL1beta", "IL-I beta", "il 1 BETA", "IL‑1ß"),
        ("Sjögren’s syndrome", "Sjogren syndrome", "SJOGREN'S SYNDROME"),
        ("type II diabetes", "Type-2 diabetes"),
        ("haemolytic anaemia", "hemolytic anemia"),
        ("NF-κB", "NF-kappa B"),
        ("factor X", "factor 10"),
    ],
)
def test_spellings_of_one_name_fold_together(spellings):
    assert len({fold(spelling) for spelling in spellings}) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("α-thalassemia", "β-thalassemia"),
        ("type I diabetes", "type II diabetes"),
        ("fragile X", "fragile 10"),
        ("IL-1", "IL-11"),
    ],
)
def test_other_names_stay_apart(one, other):
    assert fold(one) != fold(other)
