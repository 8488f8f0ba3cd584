import json
import shutil

import pytest

from ontobeam.models import profile
from ontobeam.pipeline.results.views import open_result

HEADER = "type,text,action,concept_id\n"


def links(corpus, text):
    with open_result(str(corpus)) as result:
        query = "SELECT DISTINCT concept_id, overridden FROM mentions WHERE text = ?"
        return result.sql.execute(query, [text]).fetchall()


@pytest.fixture
def diseases(fixtures, tmp_path):
    return shutil.copy(fixtures / "diseases.tsv", tmp_path / "diseases.tsv")


def test_a_corpus_keeps_its_settings_and_its_own_copies(
    refresh, mirror, corpus, diseases, fixtures, cache, tmp_path, monkeypatch, ontobeam, manifest
):
    mirror.add(1, (1, "kidney"))
    refresh(f"--vocab=disease={diseases}", "--types=disease,gene", "--min-score=0.2")
    same = [f"--vocab=disease={fixtures}/diseases.tsv", "--types=Gene, disease", "--min-score=.2"]
    assert "Nothing new" in refresh(*same, "--profile=compact", "--device=cpu")
    diseases.write_text(diseases.read_text().replace("T:D8", "T:D80"))
    for flag, needed in {
        f"--vocab=disease={diseases}": "--relink",
        "--vocab=starter": "--relink",
        "--min-score=0.9": "--relink",
        "--types=disease": "--rebuild",
        "--profile=biobert": "--rebuild",
    }.items():
        message = refresh(flag, fails=True)
        assert flag.partition("=")[0] in message
        assert f"add {needed}" in message
    assert "add --rebuild" in refresh("--profile=biobert", "--relink", fails=True)
    assert "an --output of its own" in refresh("--query=gout", source=None, fails=True)

    # It may move, and it needs neither the vocabulary, the cached index nor the shipped profile.
    moved = corpus.rename(tmp_path / "moved β [1] 100%")
    setup = json.dumps([manifest(moved)["setup"][key] for key in ("profile", "indexes")])
    assert str(cache) not in setup
    assert str(profile._PROFILES.parent) not in setup
    diseases.unlink()
    monkeypatch.setattr(profile, "_PROFILES", tmp_path / "upgraded")
    mirror.add(2, (2, "asthma"))
    refresh(output=moved)
    assert links(moved, "asthma") == [("T:D8", False)]

    newest = max(moved.glob("manifests/*.json"))
    newest.write_text(json.dumps(json.loads(newest.read_text()) | {"format_version": 99}))
    assert "upgrade ontobeam" in refresh(output=moved, fails=True)
    assert "upgrade ontobeam" in ontobeam("status", moved)[2]


def test_relinking_and_rebuilding(
    refresh, mirror, corpus, diseases, vocab_flags, inference, contents, annotated, ids, monkeypatch
):
    mirror.add(1, (1, "kidney"), (2, "nothing"), (3, "asthma"), (5, "breast"), ("", "breast"))
    mirror.add(2, (3, "breast"), (4, "asthma"), deleted=[5])
    refresh(f"--vocab=disease={diseases}")
    old = contents(corpus)
    inference()

    # One data file a launch: readers see nothing of it until the last, which needs no flag.
    monkeypatch.setattr("ontobeam.pipeline.corpus.refreshing.FILE_ROWS", 1)
    assert "Unfinished" in refresh("--relink", *vocab_flags, "--no-wait")
    assert contents(corpus) == old
    assert "ago): 4 linked again\n" in refresh()
    assert inference() == ([], [1, 2, 3, 4])
    assert contents(corpus) == annotated(mirror) != old
    assert (ids(since=2), ids(view="deleted", since=1)) == ([1, 3, 4], [5])

    inference()
    refresh("--rebuild", "--types=chemical", "--files-per-commit=99", "--keep-days=0")
    assert inference() == ([1, 2, 3, 4],) * 2
    assert contents(corpus) == annotated(mirror, "--types=chemical")
    assert len([*corpus.glob("artifacts/*/index.json")]) == 1


def test_changed_overrides_are_applied_by_linking_again(
    refresh, mirror, corpus, vocab_flags, inference, tmp_path
):
    mirror.add(1, (1, "asthma"))
    (first := tmp_path / "first.csv").write_text(HEADER + "disease,asthma,link,T:D1\n")
    refresh(*vocab_flags, "--overrides", first)
    assert links(corpus, "asthma") == [("T:D1", True)]
    (rules := tmp_path / "rules.csv").write_text(first.read_text().replace(",", ";"))
    inference()
    refresh("--overrides", rules)
    assert inference() == ([], [])

    rules.write_text(HEADER + "disease,asthma,link,T:D999\n")
    assert "T:D999" in refresh(fails=True)
    rules.write_text(HEADER + "disease,asthma,link,T:D0\n")
    refresh()
    assert inference() == ([], [1])
    rules.unlink()
    mirror.add(2, (2, "asthma"))
    refresh()
    assert links(corpus, "asthma") == [("T:D0", True)]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--max-files=0"], "at least 1"),
        (["--keep-days=-1"], "negative"),
        (["--query=gout"], "not both"),
        (["--min-score=2"], "probability"),
        (["--output=ftp://127.0.0.1/corpus"], "not supported"),
        (["--output=my%20corpus"], "for an escape"),
        (["--output="], "empty"),
    ],
)
def test_bad_flags_are_refused(flags, message, refresh, corpus):
    assert message in refresh(*flags, fails=True)
    assert not corpus.exists()


def test_a_first_refresh_needs_a_source_and_a_folder_of_its_own(refresh, corpus):
    assert "give a SOURCE" in refresh(source=None, fails=True)
    corpus.mkdir()
    (corpus / "manifest.json").write_text("{}")
    assert "a folder of its own" in refresh(fails=True)


def test_relinking_gives_sentences_denials_and_variants(
    refresh, mirror, corpus, diseases, vocab_flags, inference, contents, annotated
):
    mirror.add(1, (1, "variant"))
    refresh(f"--vocab=disease={diseases}")
    inference()
    refresh("--relink", *vocab_flags)
    assert inference() == ([], [1])
    relinked = contents(corpus)
    assert relinked == annotated(mirror)
    [text] = (row["text"] for row in relinked["documents"])
    by_text = {row["text"]: row for row in relinked["mentions"]}
    asthma = by_text["asthma"]
    assert text[asthma["sentence_start"] : asthma["sentence_end"]].startswith("There was no")
    assert asthma["negated"]
    assert by_text["rs80357906"]["concept_id"] == "dbSNP:rs80357906"
    assert "dbSNP:rs80357906" in {row["concept_id"] for row in relinked["concepts"]}
