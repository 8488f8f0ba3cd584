import pytest

from ontobeam.ontology.concepts import Concept, Name, Scope
from ontobeam.ontology.errors import VocabularyError

FLAT = """\
 Description: Cellosaurus: a knowledge resource on cell lines
 Version: 51.0

 ID         Identifier (cell line name)     Once; starts an entry
 //         Terminator                      Once; ends an entry
______________________________________________________________
ID   LAB-1 S3
AC   CVCL_0002
AS   CVCL_0009
SY   LAB1-S3; Lab 1/S3
DR   EFO; EFO_0000001
DR   GEO; GSM1
DI   NCIt; C1; Some carcinoma
OX   NCBI_TaxID=9606; ! Homo sapiens
HI   CVCL_0001 ! LAB-1
//
"""
OBO = """\
format-version: 1.2
data-version: 51.0
ontology: Cellosaurus

[Term]
id: CVCL_0002
name:LAB-1 S3
alt_id: CVCL_0009
synonym: "LAB1-S3" RELATED []
synonym: "Lab 1/S3" RELATED []
xref: EFO:EFO_0000001
xref: NCIt:C1 ! Some carcinoma
xref: NCBI_TaxID:9606 ! Homo sapiens
relationship: derived_from CVCL_0001 ! LAB-1
"""


@pytest.mark.parametrize("content", [FLAT, FLAT.replace("\n", "\r\n"), OBO])
def test_both_forms_give_the_same_cell_line(read_content, content):
    vocabulary = read_content(content, entity_type="cell_line")
    assert vocabulary.release == "51.0"
    assert vocabulary.concepts == [
        Concept(
            "cellosaurus:CVCL_0002",
            "LAB-1 S3",
            (Name("LAB1-S3", Scope.EXACT), Name("Lab 1/S3", Scope.EXACT)),
            is_a=("cellosaurus:CVCL_0001",),
            alt_ids=("cellosaurus:CVCL_0009",),
            xrefs=("EFO:0000001",),
        )
    ]


def test_a_truncated_file_is_refused(read_content):
    with pytest.raises(VocabularyError, match=r"line 7: .*truncated"):
        read_content(FLAT.removesuffix("//\n"))


def test_the_published_sample(read_flag, shared_data):
    path = shared_data / "vocab/samples/cellosaurus-sample.txt.xz"
    assert [c.name for c in read_flag(f"cell_line={path}").concepts] == ["18a", "18A4", "18b"]
