from ontobeam.ontology.concepts import Concept
from ontobeam.ontology.joining import with_joined_trees
from ontobeam.ontology.usual_names import with_usual_names


def test_melanoma_is_a_cancer():
    diseases = [Concept("MONDO:0004992", "cancer"), Concept("MONDO:0005105", "melanoma")]
    _, (cancer, melanoma) = with_joined_trees([[Concept("HP:0002861", "Melanoma")], diseases])
    assert (cancer.is_a, melanoma.is_a) == ((), (cancer.id,))


def test_a_phenotype_gains_the_wordings_of_case_reports():
    signs = [Concept("HP:1", "Abnormality of the eye"), Concept("HP:2", "Cyst of the jaw")]
    eye, jaw = ({n.text for n in c.synonyms} for c in with_usual_names(signs, "phenotype"))
    assert {"eye anomaly", "ocular abnormality"} <= eye and "jaw cyst" in jaw


def test_mondo_gains_a_diseases_newer_name():
    (concept,) = with_usual_names([Concept("MONDO:0002594", "monkeypox")], "disease")
    assert [name.text for name in concept.synonyms] == ["mpox"]
