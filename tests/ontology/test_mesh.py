import pytest

from ontobeam.ontology.concepts import Concept, Name, Scope
from ontobeam.ontology.errors import VocabularyError


def descriptor(ui, name, *trees, more=""):
    numbers = "".join(f"<TreeNumber>{tree}</TreeNumber>" for tree in trees)
    return f"""<DescriptorRecord>
      <SeeRelatedList><DescriptorUI>D999</DescriptorUI></SeeRelatedList>
      <DescriptorUI>{ui}</DescriptorUI><DescriptorName><String>{name}</String></DescriptorName>
      <TreeNumberList>{numbers}</TreeNumberList>{more}</DescriptorRecord>"""


def supplement(ui, kind, heading):
    return f"""<SupplementalRecord SCRClass="{kind}">
      <SupplementalRecordUI>{ui}</SupplementalRecordUI>
      <SupplementalRecordName><String>name of {ui}</String></SupplementalRecordName>
      <HeadingMappedToList><HeadingMappedTo><DescriptorReferredTo>
        <DescriptorUI>{heading}</DescriptorUI>
      </DescriptorReferredTo></HeadingMappedTo></HeadingMappedToList></SupplementalRecord>"""


def descriptors(*records, doctype='SYSTEM "nlmdescriptorrecordset_20260101.dtd"'):
    body = "".join(records)
    return (
        f"<!DOCTYPE DescriptorRecordSet {doctype}><DescriptorRecordSet>{body}</DescriptorRecordSet>"
    )


TERMS = """<ConceptList>
  <Concept PreferredConceptYN="Y"><ConceptUI>M1</ConceptUI><ScopeNote>Inflamed.
    </ScopeNote><ConceptRelationList><ConceptRelation RelationName="NRW">
      <Concept1UI>M1</Concept1UI><Concept2UI>M2</Concept2UI></ConceptRelation></ConceptRelationList>
    <TermList><Term><String>Nephritis</String></Term><Term><String>Nephritides</String></Term>
    </TermList></Concept>
  <Concept PreferredConceptYN="N"><ConceptUI>M2</ConceptUI>
    <TermList><Term><String>Acute Nephritis</String></Term></TermList></Concept>
</ConceptList>"""
DESCRIPTORS = descriptors(
    descriptor("D2", "Nephritis", "C12.1", "F02.1", more=TERMS),
    descriptor("D1", "Kidney Diseases", "C12"),
    descriptor("D3", "Mental Disorders", "F03"),
    descriptor("D4", "Sensation", "F02"),
    descriptor("D5", "Salts", "D01"),
)
SUPPLEMENTS = (
    "<SupplementalRecordSet>"
    + supplement("C1", 3, "*D2")
    + supplement("C2", 1, "D5")
    + supplement("C3", 2, "D5")
    + "</SupplementalRecordSet>"
)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "desc2026.xml").write_text(DESCRIPTORS)
    (tmp_path / "supp2026.xml").write_text(SUPPLEMENTS)
    return tmp_path


def test_a_descriptor_has_scoped_names_and_parents_within_its_branch(read_content):
    vocabulary = read_content(DESCRIPTORS, "desc2026.gz")
    assert vocabulary.concepts[0] == Concept(
        "MESH:D2",
        "Nephritis",
        (Name("Nephritides", Scope.EXACT), Name("Acute Nephritis", Scope.NARROW)),
        definition="Inflamed.",
        is_a=("MESH:D1",),
    )
    assert (vocabulary.release, vocabulary.skipped) == ("2026", {"of another type": 2})


def test_a_supplementary_record_keeps_parents_that_its_file_lacks(read_content):
    assert read_content(SUPPLEMENTS).concepts == [
        Concept("MESH:C1", "name of C1", is_a=("MESH:D2",))
    ]


@pytest.mark.parametrize(
    ("flag", "ids"),
    [
        ("disease={}", "D2 D1 D3 C1"),
        ("chemical={}", "D5 C2"),
        ("disease={}#MESH:D1", "D2 D1 C1"),
        ("feeling={}#D4", "D2 D4 C1"),
    ],
)
def test_branch_and_root_reach_across_both_files(read_flag, folder, flag, ids):
    concepts = read_flag(flag.format(folder)).concepts
    assert [concept.id.removeprefix("MESH:") for concept in concepts] == ids.split()


def test_a_second_file_that_is_not_mesh_is_refused(read_flag, folder):
    (folder / "supp2026.xml").write_text("<html><body/></html>")
    with pytest.raises(VocabularyError, match=r"supp2026\.xml: not MeSH"):
        read_flag(f"disease={folder}")


def test_truncated_xml_is_refused(read_content):
    with pytest.raises(VocabularyError, match=r"desc\.xml: malformed or truncated XML .*line \d+"):
        read_content(DESCRIPTORS[:-40], "desc.xml")


def test_an_external_entity_is_not_read(read_content, tmp_path):
    (tmp_path / "other.txt").write_text("words from elsewhere")
    doctype = f'[<!ENTITY e SYSTEM "{(tmp_path / "other.txt").as_uri()}">]'
    with pytest.raises(VocabularyError, match="XML"):
        read_content(descriptors(descriptor("D1", "a &e;", "C01"), doctype=doctype))


def test_entities_do_not_grow_without_bound(read_content):
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(7))
    doctype = f'[<!ENTITY e0 "ha">{levels}]'
    with pytest.raises(VocabularyError, match="XML"):
        read_content(descriptors(descriptor("D1", "&e7;", "C01"), doctype=doctype))
