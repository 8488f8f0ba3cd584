import re

from tests.eutils_server import eutils  # noqa: F401

LONG_AGO = "2020-01-01"


def test_a_saved_search_is_kept_current(
    eutils,  # noqa: F811
    refresh,
    corpus,
    vocab_flags,
    inference,
    ids,
    manifest,
):
    def fetched_by(*flags):
        eutils.requests.clear()
        refresh(*flags, source=None)
        return sorted(set(map(int, eutils.fetched())))

    for pmid in range(1, 6):
        eutils.add(pmid, f"Aspirin in trial {pmid}.", "It eased asthma.", added=LONG_AGO)
    eutils.add(9, "Cisplatin.", added=LONG_AGO)
    assert fetched_by("--query=aspirin", *vocab_flags) == ids() == [1, 2, 3, 4, 5]
    assert fetched_by("--query= aspirin ") == []
    assert manifest()["commit"] == 1

    eutils.add(1, "Aspirin in trial 1.", "It eased asthma.")  # Only its date changes.
    eutils.add(2, "Aspirin in trial 2.", "It caused asthma.")
    eutils.add(3, "Placebo in trial 3.")
    eutils.delete(4)
    eutils.add(6, "Aspirin, indexed late.", added=LONG_AGO)
    inference()
    assert fetched_by() == [1, 2, 6]
    assert inference() == ([2, 6],) * 2
    assert (ids(since=1), ids(view="deleted", since=1)) == ([2, 6], [3, 4])
    assert fetched_by() == [1, 2]  # Revised today, so they may have been revised again.
    assert manifest()["commit"] == 2

    assert "--new-query" in refresh("--query=cisplatin", source=None, fails=True)
    assert "finds nothing" in refresh("--query=gout", "--new-query", source=None, fails=True)
    assert "give no SOURCE" in refresh(fails=True)
    assert fetched_by("--query=cisplatin", "--new-query") == ids() == [9]
    assert not [*corpus.glob("staging/*")]

    eutils.delete(9)
    assert "finds nothing" in refresh(source=None, fails=True)
    assert ids() == [9]


def test_a_long_search_shows_the_time_left(eutils, ontobeam, corpus, vocab_flags, monkeypatch):  # noqa: F811
    monkeypatch.setattr("ontobeam.pipeline.corpus.refreshing.FILE_ROWS", 1)
    for pmid in range(1, 4):
        eutils.add(pmid, f"Aspirin in trial {pmid}.", added=LONG_AGO)
    flags = "--query=aspirin", "--files-per-commit=1", *vocab_flags
    said = ontobeam("refresh", "--output", corpus, *flags)[2]
    assert "2 more to go\n" in said
    assert re.search(r"1 more to go, \w+ \d+ minutes", said)
