"""What earlier releases stored opens whole, and their corpora go on."""

import json
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable

from ontobeam.models.profile import load_profile
from ontobeam.ontology.addresses import VARIABLE
from ontobeam.pipeline import Annotator
from ontobeam.pipeline.corpus.settings import changed_flags
from ontobeam.pipeline.corpus.setup import stored_plan
from ontobeam.pipeline.errors import UsageError
from ontobeam.pipeline.results.views import open_result
from ontobeam.transforms.documents import Document
from ontobeam.transforms.propose import Proposer, Wanted
from ontobeam.transforms.retrieve import Retriever
from ontobeam.transforms.spans import Span
from ontobeam.transforms.storage.artifacts import local_profile
from ontobeam.transforms.storage.store import Store
from ontobeam.transforms.storage.tables import SCHEMAS
from tests.released import COMMITS, check_out

RUN_ALL = """
import json, sys
from ontobeam.ontology.catalog import SETS
from ontobeam.pipeline.cli import main
SETS["bundled"] = (sys.argv[2],)  # Like the real one, it is not what today's name stands for.
for command in json.loads(sys.argv[1]):
    assert main(command) == 0, command
"""
GOLD = [("breast tumours", "D2"), ("asthma", "D8"), ("renal disease", "D6"), ("AS", "D12")]


@pytest.fixture(scope="module", params=COMMITS)
def old(request, tmp_path_factory, new_mirror, guarded, cache, fixtures):
    """A profile, a run, a corpus and an export of it, all written by that release."""
    mirror = new_mirror()
    with guarded(mirror.folder, "hush") as server:
        folder, url = tmp_path_factory.mktemp("released"), f"http://me:hush@{server.host}"
        flags = write_with(request.param, folder, mirror, url, cache, fixtures)
        yield SimpleNamespace(folder=folder, mirror=mirror, url=url, flags=flags)


def write_with(release, folder, mirror, url, cache, fixtures):
    environment = check_out(release, folder) | {"ONTOBEAM_CACHE": str(folder / "cache")}
    (folder / "cache").mkdir()
    (cache / "models").resolve().mkdir(exist_ok=True)
    (folder / "cache/models").symlink_to(cache / "models")  # Converting the models is slow.

    mirror.add(1, (1, "breast"), (2, "kidney"), (3, "asthma"), (4, "kidney"), ("", "asthma"))
    (folder / "rules.csv").write_text("type,text,action,concept_id\ndisease,asthma,link,T:D1\n")
    (folder / "gold.txt").write_text(
        "".join(
            f"{n}|t|Seen with {x}.\n{n}|a|\n{n}\t10\t{10 + len(x)}\t{x}\tDisease\t{concept}\n\n"
            for n, (x, concept) in enumerate(GOLD)
        )
    )
    vocab, diseases = "--vocab=bundled", f"disease={fixtures}/diseases.tsv"
    flags = [vocab, f"--profile={folder}/fitted.toml", f"--overrides={folder}/rules.csv"]
    commands = [
        ["train", "calibrate", "gold.txt", "--output=fitted.toml", vocab],
        ["annotate", f"{url}/pubmed26n0001.xml.gz", "--output=run", *flags],
        ["refresh", url, "--output=corpus", *flags],
        ["export", "corpus", "--format=parquet", "--output=exported"],
    ]
    program = [sys.executable, "-c", RUN_ALL, json.dumps(commands), diseases]
    done = subprocess.run(program, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "family" not in pq.read_table(folder / "run/mentions").column_names
    for gone in ("ontobeam", "cache"):  # As after an upgrade, on another machine.
        shutil.rmtree(folder / gone)
    return flags


def rows(folder, view, where="true"):
    with open_result(str(folder)) as result:
        found = result.sql.view(view).filter(where).to_arrow_table()
    assert found.column_names == SCHEMAS[view].names
    return sorted(found.to_pylist(), key=repr)


def as_written(folder, view):
    nulls = dict.fromkeys(SCHEMAS[view].names)
    written = json.dumps(pq.read_table(folder / view).to_pylist()).replace("me:hush@", "")
    found = [nulls | row for row in json.loads(written)]
    if view == "documents":
        found = [row | {"pmid": row["doc_id"]} for row in found]
    return sorted(found, key=repr)


@pytest.mark.parametrize(("name", "tables"), [("run", "run"), ("corpus", "exported")])
def test_a_result_opens_whole(old, name, tables, ontobeam, tmp_path):
    assert rows(old.folder / name, "relations") == []
    for view in SCHEMAS.keys() - {"relations"}:
        assert rows(old.folder / name, view) == as_written(old.folder / tables, view) != []
    assert "Documents   4" in ontobeam("status", old.folder / name)[1]
    assert "hush" not in ontobeam("status", old.folder / name, "--json")[1]
    outputs = {"a.html": ["report"], "a.xml": ["export", "--format=bioc-xml"]}
    for output, command in (outputs | {"tables": ["export", "--format=parquet"]}).items():
        status, _, message = ontobeam(*command, old.folder / name, "--output", tmp_path / output)
        assert status == 0, message
    assert rows(tmp_path / "tables", "mentions") == rows(old.folder / name, "mentions")


def test_a_trained_profile_and_an_overrides_file_still_apply(old, fixtures):
    profile = old.folder / "fitted.toml"
    assert load_profile(profile).calibration == load_profile("compact").calibration
    vocab = f"disease={fixtures}/diseases.tsv"
    annotator = Annotator(vocab, profile=profile, overrides=old.folder / "rules.csv")
    found = {m.text: m.concept_id for m in annotator.annotate("Asthma and gout.").mentions}
    assert found == {"Asthma": "T:D1", "gout": "T:D21"}


def test_a_corpus_refreshes_and_relinks(
    old, refresh, corpus, manifest, ids, fixtures, ontobeam, files_with, monkeypatch
):
    shutil.copytree(old.folder / "corpus", corpus)
    before, kept = manifest(), rows(corpus, "mentions", "doc_id IN ('2', '4')")
    assert files_with("hush", corpus / "manifests")
    status, said, warned = ontobeam("refresh", "--output", corpus, *old.flags)
    assert (status, "hush" in said + warned, "for the last time" in warned) == (0, False, True)
    assert files_with("hush", corpus / "manifests", corpus / "records/_delta_log") == []
    assert "~/.netrc" in refresh(source=None, fails=True)
    monkeypatch.setenv(VARIABLE, old.url)
    assert "Nothing new" in refresh(*old.flags, source=None)

    old.mirror.add(2, (2, "kidney"), (3, "breast"), (5, "asthma"), (6, "kidney"), deleted=[1])
    assert "2 added, 1 with a new text, 1 revised with the same text" in refresh(source=None)
    assert ids(since=1) == [3, 5, 6]
    assert rows(corpus, "mentions", "doc_id IN ('2', '4')") == kept
    assert [m["concept_id"] for m in rows(corpus, "mentions", "text = 'asthma'")] == ["T:D1"]
    after = manifest()
    for key in ("models", "vocabularies", "settings"):
        assert after[key] == before[key]

    # Another reader of the Delta table gets the new columns too, from old files and new.
    records = pa.table(DeltaTable(corpus / "records").scan())
    assert records["mentions"].type.value_type.names == SCHEMAS["mentions"].names[1:]
    assert len(records) == 9
    for column, value in {"doc_id": "4", "commit": 1, "deleted": False}.items():
        found = (
            DeltaTable(corpus / "records").to_pyarrow_dataset().filter(pc.field(column) == value)
        )
        assert found.count_rows() == records[column].to_pylist().count(value) > 0
    spans = {row["doc_id"]: row["spans"] for row in records.to_pylist()}
    # The same text, and the same tagger.
    assert [] != spans["6"] == [pytest.approx(span, abs=1e-6) for span in spans["4"]]

    current = rows(corpus, "mentions")
    concepts = [row["concept_id"] for row in rows(corpus, "concepts")]
    assert sorted(concepts) == sorted({row["concept_id"] for row in current} - {None})
    assert after["counts"]["concepts"] == len(concepts)
    assert after["history"][:1] == before["history"]
    refresh("--compact", source=None)
    assert rows(corpus, "mentions") == current

    shutil.rmtree(corpus)
    shutil.copytree(old.folder / "corpus", corpus)
    assert "4 linked again" in refresh("--relink", "--keep-days=0", source=None)
    assert manifest()["vocabularies"] == before["vocabularies"]
    assert files_with("hush", corpus) == []
    vocab = [f"--vocab={kind}={fixtures}/{kind}s.tsv" for kind in ("disease", "chemical")]
    assert "4 linked again" in refresh("--relink", *old.flags[1:], *vocab, source=None)
    linked = {row["concept_name"] for row in rows(corpus, "mentions")}
    assert linked >= {"cisplatin", "acute kidney injury"}
    assert rows(corpus, "mentions", "sentence_end IS NULL OR negated IS NULL") == []
    assert manifest()["settings"]["types"] == before["settings"]["types"]
    assert (
        manifest()["models"]["taggers"][0]["fingerprint"]
        == (before["models"]["taggers"][0]["fingerprint"])
    )


def test_a_corpus_notices_that_its_profile_was_edited(old, manifest, tmp_path):
    state, edited = manifest(old.folder / "corpus"), tmp_path / "edited.toml"
    edited.write_text((old.folder / "fitted.toml").read_text())
    assert changed_flags({"profile": str(edited)}, state, None) == []
    edited.write_text(edited.read_text().replace("candidates = 10", "candidates = 11"))
    with pytest.raises(UsageError, match="add --rebuild"):
        changed_flags({"profile": str(edited)}, state, None)


def test_a_corpus_goes_on_with_its_own_folding_and_todays_weights(
    old, manifest, ontobeam, corpus, monkeypatch
):
    folder = old.folder / "corpus"
    plan = stored_plan(Store(str(folder)), manifest(folder), "cpu")
    assert plan.options.profile.calibration == load_profile("compact").calibration
    retrieve = Retriever(local_profile(plan.options.profile).encoder, plan.indexes, "cpu")
    signed = Span(0, 5, "gout+", "disease", query="gout+")
    assert retrieve([Document("1", "gout+", spans=(signed,))])[0].spans[0].folded == "gout"
    propose = Proposer(Wanted(alone=("disease",)), plan.indexes)
    (found,) = propose([Document("1", "acute+ kidney injury")])[0].spans
    assert found.text == "acute+ kidney injury"

    shutil.copytree(folder, corpus)
    monkeypatch.setenv(VARIABLE, old.url)
    advice = "ontobeam refresh --output DIR --relink"
    assert advice in ontobeam("refresh", "--output", corpus, "--relink")[2]
    assert advice not in ontobeam("refresh", "--output", corpus, "--relink")[2]
