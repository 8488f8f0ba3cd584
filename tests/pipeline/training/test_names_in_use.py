from ontobeam.pipeline.training.names_in_use import names_in_use


def test_letter_case_tells_whose_name_a_word_is():
    names = {"disease": ["Mpox (monkeypox)", "Gout"], "chemical": ["MPOX"]}
    found = names_in_use(names, ["Men with mpox and gout."], corpus=["Gout hurts."])
    assert found == {"disease": ["mpox"]}
