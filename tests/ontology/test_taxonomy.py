import gzip
import io
import tarfile

import pytest

from ontobeam.ontology.concepts import Concept, Name, Scope
from ontobeam.ontology.errors import VocabularyError


def table(*rows):
    return "".join(row.replace(",", "\t|\t") + "\t|\n" for row in rows).encode()


TABLES = {
    "merged.dmp": table("30,3"),
    "names.dmp": table(
        "1,root,,scientific name",
        "2,Escherichia,,scientific name",
        "3,Bacillus coli,,synonym",
        "3,Escherichia coli,,scientific name",
        "3,Escherichia coli Someone 1919,,authority",
        "4,Escherichia coli K-12,,scientific name",
        "5,Escherichia sp. 7,,scientific name",
        "6,Human wart virus,,scientific name",
    ),
    "nodes.dmp": table(
        "1,1,no rank", "2,1,genus", "3,2,species", "4,3,strain", "5,2,species", "6,1,species"
    ),
}
CONCEPTS = [
    Concept("NCBITaxon:1", "root"),
    Concept("NCBITaxon:2", "Escherichia", is_a=("NCBITaxon:1",)),
    Concept(
        "NCBITaxon:3",
        "Escherichia coli",
        (
            Name("Bacillus coli", Scope.EXACT),
            Name("E. coli", Scope.BROAD),
            Name("B. coli", Scope.BROAD),
        ),
        is_a=("NCBITaxon:2",),
        alt_ids=("NCBITaxon:30",),
    ),
    Concept(
        "NCBITaxon:4",
        "Escherichia coli K-12",
        (Name("E. coli K-12", Scope.BROAD),),
        is_a=("NCBITaxon:3",),
    ),
    Concept("NCBITaxon:5", "Escherichia sp. 7", is_a=("NCBITaxon:2",)),
    Concept("NCBITaxon:6", "Human wart virus", is_a=("NCBITaxon:1",)),
]


def archive(tables):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, content in tables.items():
            member = tarfile.TarInfo(name)
            member.size, member.mtime = len(content), 86_400
            tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def test_a_folder_of_tables_compressed_or_not(read_flag, tmp_path):
    (tmp_path / "names.dmp.gz").write_bytes(gzip.compress(TABLES["names.dmp"]))
    for name in ("nodes.dmp", "merged.dmp"):
        (tmp_path / name).write_bytes(TABLES[name])
    vocabulary = read_flag(f"species={tmp_path}")
    assert (vocabulary.concepts, vocabulary.skipped) == (CONCEPTS, {"name that is no synonym": 1})
    assert read_flag(f"species={tmp_path}#NCBITaxon:30").concepts == CONCEPTS[2:4]


@pytest.mark.parametrize("name", ["taxdump.tar.gz", "taxdump.tgz"])
def test_the_archive(read_content, name):
    vocabulary = read_content(archive(TABLES), name, "species")
    assert (vocabulary.concepts, vocabulary.release) == (CONCEPTS, "1970-01-02")


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (archive(TABLES)[:-4], "cut.tgz", "truncated"),
        (archive({"names.dmp": TABLES["names.dmp"]}), "t.tar.gz", "nodes.dmp is missing"),
        (archive(TABLES | {"nodes.dmp": b"1\t|\t1"}), "t.tar.gz", "nodes.dmp: line 1"),
        (TABLES["names.dmp"], "names.dmp", "give a folder"),
    ],
    ids=["truncated", "no nodes", "short line", "one table"],
)
def test_a_bad_dump_is_refused(read_content, content, name, message):
    with pytest.raises(VocabularyError, match=message):
        read_content(content, name, "species")
