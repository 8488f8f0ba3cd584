import pytest

from ontobeam.ontology.concepts import Concept, Name, Scope
from ontobeam.ontology.errors import VocabularyError

DISEASES = """# Report created: Mon Jan 05 2026
#
# Fields:
# DiseaseName\tDiseaseID\tAltDiseaseIDs\tDefinition\tParentIDs\tSynonyms
#
Diseases\tMESH:C\t\t\t\t
Gout\tMESH:D1\tDO:DOID:1|OMIM:2\t"Rich" man's ill.\tMESH:C|MESH:D2\tPodagra
"""


def test_diseases(read_content):
    vocabulary = read_content(DISEASES)
    assert vocabulary.concepts == [
        Concept(
            "MESH:D1",
            "Gout",
            (Name("Podagra", Scope.EXACT),),
            definition='"Rich" man\'s ill.',
            is_a=("MESH:D2",),
            alt_ids=("DOID:1", "OMIM:2"),
        )
    ]
    assert (vocabulary.release, vocabulary.skipped) == ("Mon Jan 05 2026", {"placeholder": 1})


def test_chemical_columns_are_found_by_name(read_content):
    (concept,) = read_content(
        "# Fields:\n# ChemicalID,ChemicalName,CasRN,ParentIDs,MESHSynonyms,CTDCuratedSynonyms\n"
        'MESH:D3,salt,1-2-3,,"salt, table",NaCl\n'
    ).concepts
    assert [name.text for name in concept.names] == ["salt", "salt, table", "NaCl"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (DISEASES[:-30], "line 7: 4 cells under 6 columns"),
        (DISEASES.replace("ParentIDs", "GeneID"), "not CTD's disease or chemical vocabulary"),
    ],
)
def test_a_bad_table_is_refused(read_content, content, message):
    with pytest.raises(VocabularyError, match=message):
        read_content(content)
