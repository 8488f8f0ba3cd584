import apache_beam as beam
import pyarrow.parquet as pq
import pytest
from apache_beam.runners.portability.fn_api_runner import FnApiRunner

from ontobeam.transforms.documents import Document, Relation
from ontobeam.transforms.errors import InputError, OutputError
from ontobeam.transforms.mentions import Mention
from ontobeam.transforms.storage.commit import read_manifest
from ontobeam.transforms.storage.output import Output
from ontobeam.transforms.storage.tables import SCHEMAS
from ontobeam.transforms.write import WriteRun

CAUSE = Relation("C:1", "cisplatin", "chemical", "cause", "D:1", "anuria", "disease", 0.9, 0, 9)
FINE = Document("fine", "Nothing.")


def write(folder, *documents):
    output = Output(str(folder), overwrite=True)
    with beam.Pipeline(FnApiRunner()) as pipeline:
        parts = {"documents": documents, "skipped": [], "counts": [], "indexes": []}
        created = {name: pipeline | name >> beam.Create(own) for name, own in parts.items()}
        created | WriteRun(output, {"settings": {"types": ["variant"], "given_spans": False}})
    return read_manifest(output.store)["counts"]


def rows(folder, table):
    found = pq.read_table(folder / table)
    assert found.schema == SCHEMAS[table]
    return found.to_pylist()


def failed(number):
    return Document(f"d{number}", "Odd.", 0, "a.csv", f"line {number}", failure="Qualify: no cue")


def test_relations_are_written_and_counted(tmp_path):
    assert write(tmp_path, Document("1", "A sentence.", relations=(CAUSE,)), FINE)["relations"] == 1
    assert rows(tmp_path, "relations") == [{"doc_id": "1", **CAUSE._asdict()}]


def test_a_variant_gets_the_other_forms_of_all_its_mentions(tmp_path):
    def variant(doc_id, *xrefs):
        linked = {"concept_id": "dbSNP:rs1", "status": "linked", "xrefs": xrefs}
        return Document(doc_id, "rs1", mentions=(Mention(0, 3, "rs1", "variant", **linked),))

    write(
        tmp_path, variant("1", "HGVS:b", "HGVS:a"), variant("2", "HGVS:b", "HGVS:c"), variant("3")
    )
    [concept] = rows(tmp_path, "concepts")
    assert (concept["xrefs"], concept["mesh_id"]) == (["HGVS:a", "HGVS:b", "HGVS:c"], None)
    assert rows(tmp_path, "relations") == []


def test_a_failed_document_is_kept_and_explained(tmp_path):
    counts = write(tmp_path, FINE, failed(7))
    assert [counts[n] for n in ("documents", "failed_documents", "errors")] == [2, 1, 1]
    assert counts["lost_records"] == 0
    assert {row["doc_id"] for row in rows(tmp_path, "documents")} == {"fine", "d7"}
    reason = "document d7 is kept without mentions; it failed in Qualify: no cue"
    assert rows(tmp_path, "errors") == [{"source": "a.csv", "place": "line 7", "reason": reason}]


def test_a_run_in_which_all_of_many_documents_failed_commits_nothing(tmp_path):
    with pytest.raises(OutputError, match=r"all 6 documents failed.*Qualify: no cue"):
        write(tmp_path, *map(failed, range(6)))
    assert not (tmp_path / "manifest.json").exists()


@pytest.mark.parametrize(("documents", "cause"), [([], "no documents"), ([failed(1)], "no cue")])
def test_a_good_result_is_not_replaced_by_an_empty_one(tmp_path, documents, cause):
    assert write(tmp_path, *documents)["documents"] == len(documents)
    write(tmp_path, FINE)
    with pytest.raises(InputError, match=f"{cause}, so the earlier result"):
        write(tmp_path, *documents)
    assert [row["doc_id"] for row in rows(tmp_path, "documents")] == ["fine"]
