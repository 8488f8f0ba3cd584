import pytest

from ontobeam.ontology.concepts import Concept, Name, Scope
from ontobeam.ontology.errors import VocabularyError

COLUMNS = "tax_id GeneID Symbol Synonyms description Other_designations Modification_date"
HEADER = "#" + COLUMNS.replace(" ", "\t") + "\n"
OLD_HEADER = f"#Format: {COLUMNS} (tab is used as a separator)\n"
ROWS = (
    "9606\t1\tCAT\tcat|-1\tcatalase\tcatalase|peroxide splitter\t20260102\n"
    "10090\t2\tCat\t-\t-\t-\t20250101\n"
    "9606\t3\tNEWENTRY\t-\t-\t-\t20260303\n"
)
MOUSE_GENE = Concept("NCBIGene:2", "Cat", taxon="NCBITaxon:10090")


@pytest.mark.parametrize(
    "header",
    [HEADER, OLD_HEADER, f"# From NCBI\n\n# 2025\n{HEADER}", f"\n# From NCBI\n{HEADER[1:]}"],
)
def test_genes_have_a_symbol_scoped_names_and_a_taxon(read_content, header):
    vocabulary = read_content(header + ROWS, entity_type="gene")
    others = [Name(text, Scope.RELATED) for text in ("cat", "-1", "peroxide splitter")]
    assert vocabulary.concepts == [
        Concept(
            "NCBIGene:1", "CAT", (Name("catalase", Scope.EXACT), *others), taxon="NCBITaxon:9606"
        ),
        MOUSE_GENE,
    ]
    assert (vocabulary.release, vocabulary.skipped) == ("20260102", {"placeholder": 1})


@pytest.mark.parametrize("root", ["NCBITaxon:10090", "NCBIGene:2"])
def test_the_root_is_a_taxon_or_a_gene(read_content, root):
    assert read_content(HEADER + ROWS, entity_type="gene", root=root).concepts == [MOUSE_GENE]


@pytest.mark.parametrize(
    ("content", "message"),
    [(HEADER + ROWS[:20], "line 2: 5 cells"), ("#tax_id\tGeneID\tGO_ID\n", "lacks Symbol")],
)
def test_a_bad_file_is_refused(read_content, content, message):
    with pytest.raises(VocabularyError, match=message):
        read_content(content)


def test_extinct_humans_are_left_out_unless_asked_for(read_content):
    content = HEADER + ROWS + "741158\t4\trnl\t-\t16S ribosomal RNA\t-\t20250101\n"
    vocabulary = read_content(content, entity_type="gene")
    assert (len(vocabulary.concepts), vocabulary.skipped["Neanderthal or Denisovan"]) == (2, 1)
    (gene,) = read_content(content, entity_type="gene", root="NCBITaxon:741158").concepts
    assert gene.id == "NCBIGene:4"
