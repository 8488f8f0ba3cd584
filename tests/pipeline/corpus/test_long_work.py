"""A corpus after many commits, the progress of long work, and giving it up."""

import re
from collections import Counter

import pytest

from ontobeam.pipeline.corpus.progress import time_left
from ontobeam.pipeline.corpus.setup import stored_plan
from ontobeam.pipeline.corpus.states import published
from ontobeam.pipeline.results.views import open_result
from ontobeam.transforms.corpus import history, latest, parts, vacuum
from ontobeam.transforms.corpus.commit import commit, has_committed
from ontobeam.transforms.corpus.launch import Launch
from ontobeam.transforms.corpus.snapshot import load_snapshot
from ontobeam.transforms.documents import Skipped
from ontobeam.transforms.storage.store import Store


def commit_one(store, keep_days=7):
    """As a launch does that found one new variant, lost an earlier one, and skipped a record."""
    manifest = load_snapshot(store).manifest
    step, state = manifest["step"] + 1, published(manifest)
    state["inputs"] = [*state["inputs"], f"/mirror/pubmed26n{step:04}.xml.gz"]
    launch = Launch(store, "refresh", manifest["run_id"], step, state, True, (), {}, keep_days)
    counts = Counter({("links", "variant", f"dbSNP:rs{step}"): 1})
    if step % 2:
        counts["links", "variant", f"dbSNP:rs{step - 1}"] = -1
    skipped = [Skipped("a file", f"{step:03}", "no PMID")]
    commit(counts, [], skipped, stored_plan(store, state, "cpu").indexes, launch)
    return launch


def test_many_commits_leave_a_short_manifest_and_lose_nothing(
    refresh, mirror, corpus, vocab_flags, manifest, contents, monkeypatch, ontobeam
):
    monkeypatch.setattr(history, "_KEPT", 3)
    monkeypatch.setattr(parts, "_MOST_FILES", 4)
    first = mirror.add(1, (1, "nothing"))
    refresh(*vocab_flags)
    store, sizes, launches = Store.at(str(corpus)), [], []

    def advance(commits):
        for _ in range(commits):
            launches.append(commit_one(store))
            sizes.append(max(corpus.glob("manifests/*.json")).stat().st_size)

    advance(14)
    with open_result(str(corpus)) as early_reader:
        advance(46)
        assert early_reader.sql.sql("SELECT count(name) FROM concepts").fetchall() == [(7,)]
        assert early_reader.sql.sql("SELECT count(place) FROM errors").fetchall() == [(14,)]
    assert max(sizes[-20:]) < 1.1 * max(sizes[:20])
    assert len([*corpus.glob("manifests/*.*")]) <= 2 * (vacuum._MANIFESTS + 1)

    whole, now = manifest(), contents(corpus)
    assert [entry["step"] for entry in whole["history"]] == list(range(1, 62))
    assert whole["inputs"] == [
        str(first),
        *(f"/mirror/pubmed26n{n:04}.xml.gz" for n in range(2, 62)),
    ]
    assert {row["concept_id"] for row in now["concepts"]} == {
        f"dbSNP:rs{step}" for step in range(3, 62, 2)
    }
    assert (len(now["concepts"]), now["counts"]["concepts"], len(now["errors"])) == (30, 30, 60)
    assert has_committed(launches[0], load_snapshot(store))  # Or its launcher would delete it.

    commit_one(store, keep_days=0)
    files = manifest()["files"]
    for table in ("concepts", "errors"):
        assert sorted(f"{table}/{path.name}" for path in corpus.glob(f"{table}/*")) == files[table]

    min(corpus.glob("manifests/history/*")).write_text("[1]")
    assert "000001.json is damaged" in ontobeam("status", corpus, "--json")[2]


def test_a_first_build_tells_its_progress_and_opens_only_the_files_that_matter(
    refresh, mirror, corpus, vocab_flags, ontobeam, monkeypatch, contents, annotated
):
    scanned, scan = [], latest.scan_keys
    monkeypatch.setattr(latest, "scan_keys", lambda *a: scanned.append(a[1][8:14]) or scan(*a))
    mirror.add(1, (11, "asthma"), (13, "asthma"))
    mirror.add(2, (21, "asthma"), (23, "asthma"))
    mirror.add(3, (13, "kidney"), (15, "asthma"), (30, "asthma"))
    mirror.add(4, deleted=[21])
    said = ontobeam("refresh", mirror, "--output", corpus, *vocab_flags, "--max-files=2")[2]
    assert "Reading pubmed26n0001: 0 of 4 files done, 4 to go\n" in said
    assert re.search(r"pubmed26n0002: 1 of 4 files done, 3 to go, \w+ \d+ minutes", said)
    status = ontobeam("status", corpus)[1]
    assert re.search(r"To do +2 files as of the last commit, \w+ \d+ minutes", status)
    assert scanned == []

    assert "To do" not in refresh()
    assert sorted(scanned) == ["000001", "000002", "000003"]
    assert contents(corpus) == annotated(mirror)


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (1, "under 2 minutes"),
        (10, "about 10 minutes"),
        (1334, "about 22 hours"),
        (9000, "about 6 days"),
    ],
)
def test_the_time_left_follows_the_pace_of_like_work(files, said):
    timed = [("refresh", 1, 90), ("relink", 50, 1), ("refresh", 3, 150)]
    entries = [dict(zip(("kind", "files", "seconds"), each, strict=True)) for each in timed]
    assert time_left([{"kind": "refresh"}, *entries], "refresh", files) == f", {said}"
    assert time_left(entries, "rebuild", files) == ""


def test_a_half_built_year_can_be_abandoned(
    refresh, mirror, corpus, vocab_flags, contents, annotated, manifest, ontobeam
):
    mirror.add(1, (1, "asthma"), (2, "kidney"))
    refresh(*vocab_flags)
    old, stored = contents(corpus), {*corpus.glob("[rc]*/*.parquet")}
    assert "no unfinished work" in ontobeam("refresh", "--output", corpus, "--abandon")[2]

    next_year = [mirror.add(number, (number + 4, "breast"), year=27) for number in (1, 2)]
    assert "--abandon drops it" in refresh("--max-files=1")
    assert "or add --abandon" in refresh("--relink", fails=True)
    assert "add --relink" in refresh("--abandon", "--min-score=0.9", source=None, fails=True)
    for mistake in (["--overrides=absent.csv"], ["--rebuild", "--types=diseese"]):
        refresh("--abandon", *mistake, source=None, fails=True)
    assert manifest()["draft"]

    said = refresh("--abandon", source=None)
    assert "Unfinished" not in said
    assert "To do" not in said
    assert (contents(corpus), manifest()["commit"]) == (old, 1)
    assert {*corpus.glob("[rc]*/*.parquet")} == stored

    for file in next_year:
        file.unlink()
    mirror.add(2, (5, "breast"), deleted=[1])
    refresh()
    assert contents(corpus) == annotated(mirror)

    for number in (1, 2):
        mirror.add(number, (number + 4, "breast"), year=27)
    old = contents(corpus)
    refresh("--max-files=1")
    refresh("--abandon", "--rebuild", source=None)
    assert (contents(corpus), manifest()["draft"]) == (old, None)
