import hashlib
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ontobeam.models.checkpoints import fingerprint
from ontobeam.models.profile import Checkpoint, load_profile
from ontobeam.ontology.index import IndexDescriptor
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.storage import artifacts

BUCKET = "gs://pubmed/"


@pytest.fixture
def store(gcs, tmp_path, monkeypatch):
    monkeypatch.setenv("ONTOBEAM_CACHE", str(tmp_path / "cache"))
    return f"{BUCKET}store"


def index_in(folder, content=b"vectors", known=None):
    (folder / "inner").mkdir(parents=True)
    (folder / "vectors.hnsw").write_bytes(content)
    (folder / "inner" / "names.gz").write_bytes(b"not gzip, whatever its name")
    return IndexDescriptor(str(folder), "checksum", "encoder", 3, 1, 1, [], known)


def key(folder, name):
    return f"{folder.removeprefix(BUCKET)}/{name}"


def test_an_index_arrives_without_the_launchers_disk(gcs, store, tmp_path):
    known = index_in(tmp_path / "launcher/known", b"known")
    published = artifacts.publish_index(index_in(tmp_path / "launcher/all", known=known), store)
    shutil.rmtree(tmp_path / "launcher")
    with ThreadPoolExecutor(4) as workers:
        local, *others = workers.map(artifacts.local_index, [published] * 4)
    assert others == [local] * 3
    assert Path(local.location, "vectors.hnsw").read_bytes() == b"vectors"
    assert Path(local.location, "inner/names.gz").read_bytes() == b"not gzip, whatever its name"
    assert Path(local.known.location, "vectors.hnsw").read_bytes() == b"known"
    gcs.delete("store")
    assert artifacts.local_index(published) == local


def test_a_folder_is_named_by_its_content_and_written_once(gcs, store, tmp_path):
    first = artifacts.publish_index(index_in(tmp_path / "a"), store)
    assert artifacts.publish_index(artifacts.local_index(first), store) == first
    gcs.write(key(first.location, "inner/names.gz"), b"not written again")
    assert artifacts.publish_index(index_in(tmp_path / "b"), store) == first
    assert artifacts.publish_index(first, store) == first
    assert gcs.read(key(first.location, "inner/names.gz")) == b"not written again"
    assert artifacts.publish_index(index_in(tmp_path / "c", b"other"), store) != first


def test_an_interrupted_copy_is_made_again(gcs, store, tmp_path):
    index = index_in(tmp_path / "a")
    folder = artifacts.publish_index(index, store).location
    gcs.delete(key(folder, "published.json"))
    gcs.write(key(folder, "vectors.hnsw"), b"vec")
    local = artifacts.local_index(artifacts.publish_index(index, store))
    assert Path(local.location, "vectors.hnsw").read_bytes() == b"vectors"


@pytest.mark.parametrize("name", ["vectors.hnsw", "published.json"])
def test_a_damaged_or_missing_file_is_refused_and_nothing_is_cached(gcs, store, tmp_path, name):
    published = artifacts.publish_index(index_in(tmp_path / "a"), store)
    gcs.write(key(published.location, name), b"{}")
    with pytest.raises(InputError, match=f"{name} is damaged"):
        artifacts.local_index(published)
    gcs.delete(key(published.location, name))
    with pytest.raises(InputError, match=f"{name} is missing"):
        artifacts.local_index(published)
    assert not [path for path in (tmp_path / "cache/published").iterdir() if path.is_dir()]


def test_a_listing_cannot_reach_outside_its_folder(gcs, store):
    listing = json.dumps({"../../escaped": ""}).encode()
    folder = f"{store}/{hashlib.sha256(listing).hexdigest()[:32]}"
    gcs.write(key(folder, "published.json"), listing)
    with pytest.raises(InputError, match="outside itself"):
        artifacts.local_file(f"{folder}/file")


def test_the_shipped_models_keep_their_fingerprints(store):
    profile = load_profile("compact")
    published = artifacts.publish_profile(profile, store)
    from_hub = Checkpoint("google-bert/bert-base-cased", "a-revision")
    assert artifacts.publish_checkpoint(from_hub, store) == from_hub
    assert all(each.differences.startswith(store) for each in published.taggers)
    for role in ("encoder", "reranker"):
        assert getattr(published, role).differences.startswith(store)
        local = artifacts.local_checkpoint(getattr(published, role))
        assert fingerprint(local) == fingerprint(getattr(profile, role))


def test_a_model_folder_and_a_file_arrive(store, tmp_path):
    folder = index_in(tmp_path / "model").location
    model = artifacts.publish_checkpoint(Checkpoint(folder), store)
    file = artifacts.publish_file(f"{folder}/vectors.hnsw", store)
    shutil.rmtree(folder)
    assert Path(artifacts.local_checkpoint(model).model, "inner/names.gz").is_file()
    assert Path(artifacts.local_file(file)).read_bytes() == b"vectors"


def test_what_is_local_stays_where_it_is(tmp_path):
    index, checkpoint = index_in(tmp_path / "a"), load_profile("compact").encoder
    assert artifacts.local_index(index) == index
    assert artifacts.local_checkpoint(checkpoint) == checkpoint
    assert artifacts.local_file("/some/file") == "/some/file"
