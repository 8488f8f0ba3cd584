"""`annotate` with records from PubMed, full texts, and the flags that describe a file."""

import csv
import json

import pyarrow.parquet as pq
import pytest

from tests.eutils_server import KEY, eutils  # noqa: F401

TITLE, ABSTRACT = "Aspirin and asthma.", "Patients with breast cancer were given aspirin."
ARTICLE = (
    "<article><front><article-meta><article-id pub-id-type='pmid'>5</article-id><title-group>"
    f"<article-title>{TITLE}</article-title></title-group><abstract><p>{ABSTRACT}</p></abstract>"
    "</article-meta></front><body><sec><title>=Results</title>"
    "<p>Two had breast and ovarian cancer.</p></sec></body></article>"
)


@pytest.fixture
def pubmed(eutils):  # noqa: F811
    eutils.add(10001, TITLE, ABSTRACT)
    eutils.add(10002, "Asthma in children.")
    eutils.add(10003, "Something else.")
    return eutils


def rows(folder, table):
    return pq.read_table(folder / table).to_pylist()


def test_files_lists_and_searches_in_one_run(ontobeam, vocab_flags, pubmed, tmp_path):
    listed, table, out = tmp_path / "pmids.csv", tmp_path / "own.csv", tmp_path / "out"
    listed.write_text("PMID,Title\n10001,A\n99999,B\nPMC1,C\n")
    table.write_bytes(f"Nº;Titel;Résumé\nA1;{TITLE};{ABSTRACT}\n".encode("cp1252"))
    status, summary, messages = ontobeam(
        *("annotate", table, "--pmids", listed, "--query", "asthma", "--api-key", KEY),
        *("--encoding=cp1252", "--id-column=Nº", "--title-column=Titel"),
        *("--abstract-column=Résumé", "--output", out, "--direct_num_workers=1", *vocab_flags),
    )
    assert status == 0, messages
    sources = {
        "A1": str(table),
        "10001": f"PubMed records listed in {listed}",
        "10002": "PubMed search: asthma",
    }
    assert {row["doc_id"]: row["source"] for row in rows(out, "documents")} == sources
    manifest = (out / "manifest.json").read_text()
    assert json.loads(manifest)["inputs"] == list(sources.values())
    assert pubmed.fetched() == ["10001", "99999", "99999", "10002"]

    errors = {row["place"]: row["reason"] for row in rows(out, "errors")}
    assert errors.keys() == {"line 3", "line 4"}
    assert "PMID 99999 didn't come back" in errors["line 3"]
    assert "1 PMID didn't come back from PubMed: 99999" in summary
    assert {each.parameters["api_key"] for each in pubmed.requests} == {KEY}
    assert KEY not in manifest + summary + messages

    found = {doc_id: [] for doc_id in sources}
    for row in rows(out, "mentions"):
        found[row["doc_id"]].append((row["start"], row["text"], row["concept_id"]))
    assert found["A1"]
    assert sorted(found["A1"]) == sorted(found["10001"])

    asked = len(pubmed.requests)
    status, _, messages = ontobeam("annotate", "--query", "asthma", "--output", out, *vocab_flags)
    assert (status, len(pubmed.requests)) == (1, asked)
    assert "--overwrite" in messages


def test_a_full_text_keeps_its_sections_through_export(ontobeam, vocab_flags, tmp_path):
    (tmp_path / "a.nxml").write_text(ARTICLE)
    first, second = tmp_path / "first", tmp_path / "second"
    assert ontobeam("annotate", tmp_path / "a.nxml", "--output", first, *vocab_flags)[0] == 0
    mentions = sorted(rows(first, "mentions"), key=lambda row: (row["start"], row["part"]))
    assert [*dict.fromkeys(row["section"] for row in mentions)] == ["title", "abstract", "=Results"]

    for name in ("bioc-xml", "csv", "jsonl"):
        assert ontobeam("export", first, "--format", name, "--output", tmp_path / name)[0] == 0
    columns = ("section", "candidate_names", "overridden", "fragments")
    expected = [tuple(map(row.get, columns)) for row in mentions]
    exported = json.loads((tmp_path / "jsonl").read_text())["mentions"]
    assert [tuple(map(row.get, columns)) for row in exported] == expected
    with (tmp_path / "csv").open(newline="") as file:
        assert [
            (row["section"], *(json.loads(row[name] or "null") for name in columns[1:]))
            for row in csv.DictReader(file)
        ] == [(section.replace("=", "'="), *rest) for section, *rest in expected]

    again = ("annotate", tmp_path / "bioc-xml", "--given-spans", "--output", second)
    assert ontobeam(*again, *vocab_flags)[0] == 0
    read_back = sorted(rows(second, "mentions"), key=lambda row: (row["start"], row["part"]))
    # A given span is not in question, so its scores are its own.
    scores = dict.fromkeys(("ner_score", "score", "candidates"))
    assert [row | scores for row in read_back] == [row | scores for row in mentions]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "give an INPUT, --pmids FILE or --query"),
        (["--query", "lupus"], "finds nothing for --query 'lupus'"),
        (["--query", " "], "the query is empty"),
        (["--pmids", "nowhere.txt"], "nowhere.txt: No such file"),
        (["--query", "asthma", "--encoding", "ansi2"], "no such encoding"),
        (["--query", "asthma", "--input-format", "pdf"], "one of pubmed, nbib"),
        (["--query", "asthma", "--id-column", "a", "--text-column", "A"], "the same column"),
    ],
)
def test_mistakes_get_a_message(ontobeam, vocab_flags, pubmed, tmp_path, flags, message):
    status, _, messages = ontobeam("annotate", *flags, "--output", tmp_path / "out", *vocab_flags)
    assert status == 1
    assert message in messages
    assert not (tmp_path / "out").exists()
