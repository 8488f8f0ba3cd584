import csv
import json
from importlib.resources import files

import pyarrow.parquet as pq
import pytest
import yaml
from bioc import biocjson, biocxml, pubtator

from ontobeam.pipeline.results.predicates import PREDICATES
from ontobeam.transforms.formats import read_records
from ontobeam.transforms.writers.kgx import BIOLINK_PREDICATES, curie_of, node_id
from tests.small_result import RELATED, concepts_of, paper, stating

TRIPLES = sorted(
    (each.doc_id, r.subject_id, r.predicate, r.object_id)
    for each in RELATED
    for r in each.relations
)


@pytest.fixture
def export(ontobeam, related, tmp_path):
    def run(name, *flags, folder=related):
        ran = ontobeam("export", folder, "--format", name, "--output", tmp_path / "x", *flags)
        assert ran.status == 0, ran.err
        return tmp_path / "x", ran.err

    return run


def test_pubtator_has_relation_lines(export):
    path, _ = export("pubtator")
    read = pubtator.loads(path.read_text())
    assert sorted((d.pmid, r.id1, r.type, r.id2) for d in read for r in d.relations) == TRIPLES
    assert [each.text for each in read_records(str(path))] == [each.text for each in RELATED]


@pytest.mark.parametrize(("name", "reader"), [("bioc-json", biocjson), ("bioc-xml", biocxml)])
def test_biocs_relations_point_at_annotations(export, name, reader):
    path, _ = export(name)
    documents, triples = reader.loads(path.read_text()).documents, []
    for document in documents:
        spans = {each.id: each for passage in document.passages for each in passage.annotations}
        for relation in document.relations:
            subject, target = (spans[node.refid].infons for node in relation.nodes)
            assert relation.infons["role1"] == f"{subject['type']}|{subject['identifier']}"
            triple = subject["identifier"], relation.infons["type"], target["identifier"]
            triples.append((document.id, *triple))
    assert sorted(triples) == TRIPLES
    # "Then aspirin cured AKI" has the second AKI.
    assert [node.refid for node in documents[0].relations[0].nodes] == ["3", "4"]
    assert [each.text for each in read_records(str(path))] == [each.text for each in RELATED]


def test_json_lines_and_parquet_hold_the_whole_table(export, related):
    stored = sorted(pq.read_table(related / "relations").to_pylist(), key=str)
    path, _ = export("jsonl")
    lines = map(json.loads, path.read_text().splitlines())
    nested = [{"doc_id": line["doc_id"]} | row for line in lines for row in line["relations"]]
    assert sorted(nested, key=str) == stored
    path.unlink()
    assert sorted(pq.read_table(export("parquet")[0] / "relations").to_pylist(), key=str) == stored


def test_csv_names_the_flag_that_gives_relations_with_their_sentences(export):
    assert f"--table relations writes: {len(TRIPLES)}" in export("csv")[1]
    path, _ = export("csv", "--table", "relations", "--overwrite")
    rows = list(csv.DictReader(path.read_text().splitlines()))
    assert len(rows) == len(TRIPLES)
    assert (rows[0]["predicate"], rows[0]["sentence"]) == ("treat", "Then aspirin cured AKI.")


def test_mesh_ids_merge_what_is_filed_under_one_record(export):
    path, told = export("pubtator", "--ids", "mesh")
    assert path.read_text().split("\n\n")[0].splitlines()[2:] == [
        "1\t3\t12\tcisplatin\tchemical\tMESH:D002945",
        "1\t18\t21\tAKI\tdisease\tMESH:D007674",
        "1\t26\t35\tnephritis\tdisease\tMESH:D007674",
        "1\t42\t49\taspirin\tchemical\tC:aspirin",
        "1\t56\t59\tAKI\tdisease\tMESH:D007674",
        "1\ttreat\tC:aspirin\tMESH:D007674",
        "1\tcause\tMESH:D002945\tMESH:D007674",
    ]
    assert "for want of MeSH's: 5" in told
    assert "repeats or loops: 1" in told
    path, _ = export("bioc-json", "--ids", "mesh", "--overwrite")
    merged = json.loads(path.read_text())["documents"][0]["relations"][1]
    assert (merged["infons"]["score"], len(merged["nodes"])) == ("0.8", 2)


@pytest.mark.parametrize("flags", [("--ids", "mesh"), ("--table", "relations")])
def test_a_flag_that_a_format_would_ignore_is_refused(ontobeam, related, tmp_path, flags):
    ran = ontobeam("export", related, "--format", "jsonl", "--output", tmp_path / "x", *flags)
    assert (ran.status, flags[0] in ran.err) == (1, True)


def graph(folder):
    """As KGX reads it: with no quoting."""
    tables = ((folder / name).read_text().splitlines() for name in ("nodes.tsv", "edges.tsv"))
    return [list(csv.DictReader(each, delimiter="\t", quoting=csv.QUOTE_NONE)) for each in tables]


def test_kgx_has_one_edge_for_each_triple(export):
    nodes, edges = graph(export("kgx")[0])
    by_triple = {(e["subject"], e["predicate"].partition(":")[2], e["object"]): e for e in edges}
    assert len(edges) == len(by_triple) == len({edge["id"] for edge in edges}) == 14
    assert [node["id"] for node in nodes if node["id"].startswith("DBSNP")] == ["DBSNP:rs1042522"]
    assert sorted(n["id"] for n in nodes) == sorted({t[side] for t in by_triple for side in (0, 2)})
    cause = by_triple["C:cisplatin", "causes", "D:aki"]
    assert (cause["publications"], cause["evidence_count"]) == ("document:2|PMID:1", "2")
    assert cause["has_confidence_score"] == "0.9900"
    assert cause["supporting_text"] == "After cisplatin, perhaps AKI."
    assert ("C:aspirin", "treats_or_applied_or_studied_to_treat", "D:aki") in by_triple
    bound = by_triple["NCBIGene:7161", "physically_interacts_with", "NCBIGene:673"]
    assert bound["evidence_count"] == "2"
    by_id = {node["id"]: node for node in nodes}
    assert by_id["HP:1"]["category"] == "biolink:PhenotypicFeature"
    assert (by_id["D:aki"]["xref"], by_id["D:aki"]["synonym"]) == ("UMLS:C2609414", "ARF|ARI")
    assert graph(export("kgx", "--overwrite")[0]) == [nodes, edges]


@pytest.mark.parametrize("first", ['"', "="])
def test_a_sentence_stays_one_cell_of_text(export, write_result, tmp_path, first):
    odd = paper("a|b c", 2020, f"{first}1 aspirin\t|\nAKI.")
    papers = [stating(odd, ("aspirin", "cause", "AKI", 0.5, 0))]
    out = write_result(tmp_path / "odd", papers, 1, concepts_of(papers))
    _, (edge,) = graph(export("kgx", folder=out)[0])
    assert edge["supporting_text"] == f"'{first}1 aspirin ¦ AKI."
    assert edge["publications"] == "document:a%7Cb%20c"


def test_ids_become_curies():
    assert [node_id("drug", each) for each in ("7", "a b:1", "X:a|b")] == [
        "drug:7",
        "drug:a%20b:1",
        "X:a%7Cb",
    ]
    row = {"doc_id": "12345678", "version": None, "pmid": None, "doi": None}
    others = ({}, {"pmid": "7"}, {"doc_id": "PMC1"}, {"doi": "10.1/a"}, {"doc_id": "10.1234/b"})
    assert [curie_of(row | each) for each in others] == [
        "document:12345678",
        "PMID:7",
        "PMC:PMC1",
        "doi:10.1/a",
        "doi:10.1234/b",
    ]


class Biolink:
    def __init__(self):
        model, imported = (
            yaml.load((files("biolink_model") / "schema" / name).read_bytes(), yaml.CSafeLoader)
            for name in ("biolink_model.yaml", "attributes.yaml")
        )
        model["slots"] |= imported["slots"]
        self.slots, self.classes, self.enums = model["slots"], model["classes"], model["enums"]
        self.categories = {
            f"biolink:{name.title().replace(' ', '')}": name for name in self.classes
        }

    def lineage(self, name, among):
        parents = [among[name].get("is_a"), *among[name].get("mixins", ())]
        return {name}.union(*(self.lineage(each, among) for each in parents if each))

    def slots_of(self, name):
        above = self.lineage(name, self.classes)
        return {slot for each in above for slot in self.classes[each].get("slots", ())}


def test_the_graph_fits_the_biolink_model(export, write_result, tmp_path):
    pytest.importorskip("biolink_model", reason="pip install --no-deps biolink-model")
    pairs = dict.fromkeys(PREDICATES, ("BRAF", "TP53"))
    pairs |= dict.fromkeys(["cause", "treat"], ("aspirin", "fevers"))
    pairs |= dict.fromkeys(["stimulate", "inhibit"], ("BRAF", "AKI"))
    pairs |= dict.fromkeys(["cotreat", "compare", "drug_interact"], ("aspirin", "cisplatin"))
    pairs["prevent"] = "rs1042522", "AKI"
    every = paper("1", 2020, "BRAF TP53 aspirin fevers AKI cisplatin rs1042522.")
    papers = [stating(every, *((a, name, b, 0.5, 0) for name, (a, b) in pairs.items()))]
    out = write_result(tmp_path / "every", papers, 1, concepts_of(papers))
    nodes, edges = graph(export("kgx", folder=out)[0])
    assert len({edge["id"] for edge in edges}) == len(BIOLINK_PREDICATES) == len(PREDICATES)

    model = Biolink()
    kinds = {node["id"]: model.categories[node["category"]] for node in nodes}
    for row, kind in [*((n, kinds[n["id"]]) for n in nodes), (edges[0], "association")]:
        columns, slots = {column.replace("_", " ") for column in row}, model.slots_of(kind)
        assert {slot for slot in slots if model.slots[slot].get("required")} <= columns <= slots
        assert not {"mixin", "abstract", "deprecated"} & set(model.classes[kind])
    for edge in edges:
        name = edge["predicate"].removeprefix("biolink:").replace("_", " ")
        above = model.lineage(name, model.slots)
        assert "related to" in above
        assert model.slots[name]["annotations"]["canonical_predicate"]
        assert "deprecated" not in model.slots[name]
        for end, side in (("domain", "subject"), ("range", "object")):
            needed = {model.slots[each].get(end) for each in above} - {None}
            assert needed <= model.lineage(kinds[edge[side]], model.classes)
        assert edge["agent_type"] in model.enums["AgentTypeEnum"]["permissible_values"]
        assert edge["knowledge_level"] in model.enums["KnowledgeLevelEnum"]["permissible_values"]
