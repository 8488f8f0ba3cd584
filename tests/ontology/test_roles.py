from ontobeam.ontology.readers.mesh import read_mesh
from ontobeam.ontology.readers.roles import with_drug_roles
from ontobeam.ontology.sources import SourceSpec, fetch_source, read_source
from ontobeam.ontology.vocabulary import Vocabulary, make_concept, subtree


def names_under(vocabulary, root):
    return {concept.name for concept in subtree(vocabulary, root).concepts}


def test_common_drugs_stand_under_their_roles_by_name_or_by_stem():
    labels = ["cisplatin", "vancomycin", "imatinib", "glucose", "cholesterol", "imatinib mesylate"]
    concepts = [make_concept(f"CHEBI:{n}", label) for n, label in enumerate(labels)]
    concepts += [make_concept("CHEBI:23888", "drug"), make_concept("CHEBI:9", "antibacterial drug")]
    vocabulary = Vocabulary(with_drug_roles(concepts), None, {})
    assert names_under(vocabulary, "CHEBI:23888") == {"drug", *labels[:3]}
    assert names_under(vocabulary, "CHEBI:9") == {"antibacterial drug", "vancomycin"}


def test_chebis_own_roles_are_parents(tmp_path):
    terms = ["id: CHEBI:1\nname: drug", "id: CHEBI:2\nname: water"]
    terms += ["id: CHEBI:3\nname: aspirin\nrelationship: has_role CHEBI:1"]
    terms += ["id: CHEBI:4\nname: codeine\nrelationship: RO:0000087 CHEBI:1 ! drug"]
    file = tmp_path / "chebi.obo"
    file.write_text("format-version: 1.2\n" + "".join(f"\n[Term]\n{term}\n" for term in terms))
    vocabulary = read_source(fetch_source(SourceSpec("chemical", str(file))))
    assert names_under(vocabulary, "CHEBI:1") == {"drug", "aspirin", "codeine"}


def test_a_pharmacological_action_is_a_parent_beside_the_trees(tmp_path):
    def record(number, name, tree, more=""):
        return (
            f"<DescriptorRecord><DescriptorUI>D{number}</DescriptorUI>"
            f"<DescriptorName><String>{name}</String></DescriptorName>{more}"
            f"<TreeNumberList><TreeNumber>{tree}</TreeNumber></TreeNumberList></DescriptorRecord>"
        )

    action = (
        "<PharmacologicalActionList><PharmacologicalAction><DescriptorReferredTo><DescriptorUI>D1"
        "</DescriptorUI></DescriptorReferredTo></PharmacologicalAction></PharmacologicalActionList>"
    )
    records = [record(1, "Therapeutic Uses", "D27.505"), record(2, "Salicylates", "D02.241")]
    records += [record(3, "Aspirin", "D02.241.223", action)]
    file = tmp_path / "desc.xml"
    file.write_text(f"<DescriptorRecordSet>{''.join(records)}</DescriptorRecordSet>")
    assert read_mesh([file], "chemical").concepts[2].is_a == ("MESH:D2", "MESH:D1")
