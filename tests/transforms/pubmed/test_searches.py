import gzip
import logging
import re
from dataclasses import replace
from datetime import date, timedelta

import pytest

from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats import read_records
from ontobeam.transforms.pubmed import searches as fetching
from ontobeam.transforms.pubmed.eutils import EUtilities
from ontobeam.transforms.pubmed.searches import fetch_records, search_pmids
from tests.eutils_server import KEY, eutils  # noqa: F401


@pytest.fixture
def pubmed(eutils):  # noqa: F811
    eutils.add(1, "Gout.", "Colchicine eased it.", added="2020-01-01")
    eutils.add(2, "Gout again.", added="2020-01-01", revised="2024-05-02")
    eutils.add(10, "Gout in β cells.", added="2024-05-01")
    eutils.add(11, "Asthma.", added="2024-05-01")
    return eutils


@pytest.fixture
def messages(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("ontobeam"), "propagate", True)
    caplog.set_level(logging.DEBUG)
    return caplog


def documents(fetched):
    return [record for file in fetched.files for record in read_records(file)]


def test_a_search_gives_its_pmids_in_order(pubmed):
    assert search_pmids(EUtilities(), "gout") == ["1", "2", "10"]
    assert search_pmids(EUtilities(), "gout AND asthma") == []


def test_a_search_since_a_day_gives_the_new_and_the_revised(pubmed):
    assert search_pmids(EUtilities(), "gout", date(2024, 5, 1)) == ["2", "10"]
    assert search_pmids(EUtilities(), "gout", date(2024, 5, 2)) == ["2"]


def test_a_word_that_pubmed_drops_is_reported(pubmed, messages):
    assert search_pmids(EUtilities(), "gout colchicinne") == ["1", "2", "10"]
    assert "found nothing for 'colchicinne'" in messages.text


def test_a_search_goes_past_the_cap(pubmed):
    for n in range(10_050):
        pubmed.add(100 + n, "Lupus.", added=date(2000, 1, 1) + timedelta(days=n % 9000))
    assert search_pmids(EUtilities(), "lupus") == [str(100 + n) for n in range(10_050)]


@pytest.mark.parametrize("since", [None, date(2001, 1, 1)])
def test_so_does_one_with_too_many_records_on_one_day(pubmed, since):
    pubmed.cap = 7
    for n in range(100, 140):
        pubmed.add(n, "Lupus.", added="1975-01-01", revised="2019-01-01")
    assert search_pmids(EUtilities(KEY), "lupus", since) == [str(n) for n in range(100, 140)]


def test_a_list_shorter_than_its_count_is_an_error(pubmed):
    pubmed.add(12, "Gout.", added="1500-01-01")
    pubmed.cap = 3
    with pytest.raises(InputError, match="counts 4 records for the query, but listed 3"):
        search_pmids(EUtilities(), "gout")


def test_too_large_a_search_is_refused_at_once(pubmed, monkeypatch):
    monkeypatch.setattr(fetching, "MAX_RECORDS", 2)
    with pytest.raises(InputError, match=r"finds 3 records.*baseline"):
        search_pmids(EUtilities(), "gout")
    assert len(pubmed.requests) == 1


def test_records_come_in_batches_and_the_missing_are_named(pubmed, tmp_path):
    for n in range(30_000_000, 30_000_450):
        pubmed.add(n, f"Paper {n}.")
    wanted = ["7", *pubmed.citations, "1", "8"]
    fetched = fetch_records(EUtilities(), wanted, tmp_path / "new")
    assert [d.doc_id for d in documents(fetched)] == list(pubmed.citations)
    assert fetched.missing == ["7", "8"]
    assert [len(each.parameters["id"].split(",")) for each in pubmed.requests] == [200, 200, 56, 2]


def test_nothing_to_fetch_makes_no_request(pubmed, tmp_path):
    assert fetch_records(EUtilities(), [], tmp_path) == ([], [])
    assert pubmed.requests == []


@pytest.mark.parametrize(
    "fault", [429, 500, 503, "error", "cut", "page", "drop", "viewer", "proxy"]
)
def test_a_passing_fault_loses_nothing(pubmed, tmp_path, fault):
    pubmed.faults = [fault]
    fetched = fetch_records(EUtilities(), ["1", "10"], tmp_path)
    assert sorted(d.text for d in documents(fetched)) == [
        "Gout in β cells.",
        "Gout. Colchicine eased it.",
    ]
    assert fetched.missing == []
    pubmed.faults = [fault]
    assert search_pmids(EUtilities(), "gout") == ["1", "2", "10"]


def test_a_lasting_fault_is_an_error_that_hides_the_key(pubmed, messages):
    pubmed.faults = ["error"] * 4
    with pytest.raises(InputError, match=r"Search Backend failed: \[key\]") as raised:
        search_pmids(EUtilities(KEY), "gout")
    assert "trying again" in messages.text
    assert KEY not in messages.text + str(raised.value)


def test_a_wrong_key_is_not_tried_again_nor_shown(pubmed, monkeypatch):
    monkeypatch.setenv("NCBI_API_KEY", "mistyped")
    with pytest.raises(InputError, match=r"API key invalid.*NCBI_API_KEY") as raised:
        search_pmids(EUtilities(), "gout")
    assert "mistyped" not in str(raised.value)
    assert len(pubmed.requests) == 1


@pytest.mark.parametrize("fault", ["key", 400])
def test_nor_is_a_request_that_was_bad(pubmed, tmp_path, fault):
    pubmed.faults = [fault]
    with pytest.raises(InputError, match="refused the request"):
        fetch_records(EUtilities(), ["1"], tmp_path)
    assert len(pubmed.requests) == 1


@pytest.mark.parametrize(("key", "searches"), [(None, 5), (KEY, 12)])
def test_the_rate_limit_is_kept(pubmed, key, searches):
    pubmed.keep_real_time()
    client = EUtilities(key)
    for _ in range(searches):
        search_pmids(client, "gout")
    assert [each.status for each in pubmed.requests] == [200] * searches


@pytest.mark.parametrize("name", ["efetch_mathml.xml.gz", "web_export_with_books.xml.gz"])
def test_real_records_read_the_same_when_fetched(pubmed, shared_data, tmp_path, name):
    path = shared_data / "pubmed" / name
    expected = list(read_records(str(path)))
    xml = gzip.decompress(path.read_bytes()).decode()
    records = re.finditer(r"(?s)<(Pubmed(?:Book)?Article)>.*?</\1>", xml)
    for document, record in zip(expected, records, strict=True):
        pubmed.add(document.doc_id, "", xml=record[0])
    fetched = fetch_records(EUtilities(), [d.doc_id for d in expected], tmp_path)
    assert [replace(d, source="", place="") for d in documents(fetched)] == [
        replace(d, source="", place="") for d in expected
    ]
