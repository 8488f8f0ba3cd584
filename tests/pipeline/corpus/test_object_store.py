import pytest

from ontobeam.transforms.corpus import snapshot
from ontobeam.transforms.errors import OutputError
from ontobeam.transforms.storage import store
from tests.minio_server import empty_bucket


@pytest.fixture
def bucket(tmp_path):
    with empty_bucket(tmp_path) as bucket:
        yield bucket
    store._bucket.cache_clear()


def test_inputs_indexes_and_output_in_a_bucket(
    bucket, mirror, refresh, vocab_flags, contents, annotated, ontobeam, tmp_path
):
    remote = {"source": "s3://pubmed/in/", "output": "s3://pubmed/corpus"}

    def upload():
        for path in mirror.folder.glob("*/*"):
            bucket.upload_file(path, f"in/{path.relative_to(mirror.folder)}")

    mirror.add(1, (1, "breast"), (2, "kidney"), (3, "asthma"), under="baseline", md5=True)
    upload()
    refresh(*vocab_flags, **remote)
    corpus = store.Store.at(remote["output"])
    stale = snapshot.load_snapshot(corpus)
    mirror.add(2, (2, "kidney", "Blood"), (3, "breast"), deleted=[1], under="updates", md5=True)
    upload()
    refresh("--relink", "--min-score=0", "--compact", "--keep-days=0", **remote)
    assert "Nothing new" in refresh(**remote)

    expected = annotated(mirror, "--min-score=0")
    for row in expected["documents"]:
        row["source"] = row["source"].replace(str(mirror), "s3://pubmed/in")
    assert contents(remote["output"]) == expected
    export = ("export", remote["output"], "--format=parquet", "--output", tmp_path / "out")
    assert ontobeam(*export)[0] == 0
    assert contents(tmp_path / "out") == expected

    keys = [each.key for each in bucket.objects.filter(Prefix="corpus/")]
    assert sum(key.endswith("/vectors.hnsw") for key in keys) == 3
    assert sum(key.startswith("corpus/records/0") for key in keys) == 1
    assert not [key for key in keys if key.endswith(".chunk")]
    with pytest.raises(OutputError):  # The store itself refuses a second writer of one version.
        snapshot.append_version(corpus, stale, stale.manifest, [], [], True)
