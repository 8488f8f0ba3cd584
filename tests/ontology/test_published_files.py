"""The readers on publishers' own files."""

import pytest


@pytest.mark.parametrize(
    ("entity_type", "name", "count"),
    [
        ("disease", "CTD_diseases_2017-06-06.tsv.gz", 11_864),
        ("disease", "medic-2012.tsv.gz", 11_915),
        ("disease", "mesh-2024-diseases.tsv.gz#MESH:D007674", 315),
        ("disease", "samples/doid-2019-head300.obo.gz", 185),
        ("disease", "samples/mondo_small.json.gz", 3),
        ("disease", "samples/mesh-desc-samples.xml.gz", 6),
        ("chemical", "samples/mesh-supp-samples.xml.gz", 12),
        ("gene", "samples/gene_info-2015-head300.tsv.gz", 300),
        ("gene", "samples/gene_info-2020-head300.tsv.gz", 300),
        ("process", "go-2019-01-27-three-terms.obo.gz", 3),
    ],
)
def test_concept_counts(read_flag, shared_data, entity_type, name, count):
    assert len(read_flag(f"{entity_type}={shared_data}/vocab/{name}").concepts) == count


def test_obo_and_json_releases_agree(read_flag, shared_data):
    stem = f"disease={shared_data}/vocab/samples/DO_cancer_slim"
    assert read_flag(f"{stem}.obo.gz") == read_flag(f"{stem}.json.gz")
