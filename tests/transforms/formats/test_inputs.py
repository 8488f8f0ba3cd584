import gzip
import os
import re
from pathlib import Path

import pytest

from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats.inputs import Inputs, find_inputs


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(*names, content=b"Gout"):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)


def relative(paths):
    return [str(Path(path).relative_to(Path.cwd())) for path in paths]


def test_pubmed_files_come_first_by_year_and_number_then_others_by_path():
    ordered = [
        "z/medline16n0902.xml.gz",
        "y/pubmed20n1015.xml",
        "a/pubmed20n1016_excerpt.xml.gz",
        "b/pubmed26n0001.xml.gz",
        "a/deep/er/b.txt",
        "c.jsonl",
    ]
    write(*ordered)
    assert relative(find_inputs(["."]).files) == ordered
    assert relative(find_inputs(ordered[::-1]).files) == ordered


def test_urls_are_ordered_with_paths():
    write("pubmed20n0002.xml")
    first, last = (f"http://127.0.0.1/pubmed20n000{n}.xml.gz?a=b" for n in (1, 3))
    files = find_inputs([last, "pubmed20n0002.xml", first, last]).files
    assert files == [first, str(Path("pubmed20n0002.xml").absolute()), last]


def test_each_file_comes_once():
    write("in/a b.txt")
    Path("in/link.txt").symlink_to("a b.txt")
    Path("in/loop").symlink_to(".")
    path = Path("in/a b.txt").absolute()
    patterns = ["in", "in/*.txt", "in/../in/a b.txt", path.as_uri()]
    assert find_inputs(patterns) == Inputs([str(path)], [])


def test_globs_and_brackets():
    write("in[1]/a.txt", "in[1]/x/y/b.txt", "in[1]/c.csv", "in1/d.txt")
    assert relative(find_inputs(["in[1]/**/*.txt"]).files) == ["in[1]/a.txt", "in[1]/x/y/b.txt"]
    assert relative(find_inputs(["in[1]/c.csv"]).files) == ["in[1]/c.csv"]
    assert relative(find_inputs(["in[0-9]"]).files) == ["in1/d.txt"]


@pytest.mark.parametrize("pattern", ["in", "in/*", "in/**"])
def test_files_without_documents_are_ignored(pattern):
    others = [
        "in/.hidden.txt",
        "in/LICENSE.txt",
        "in/README.txt",
        "in/_SUCCESS",
        "in/all.tar.gz",
        "in/md5sums.txt",
        "in/pubmed26n0001.xml.gz.md5",
        "in/pubmed26n0001_stats.html",
        "in/run.py",
    ]
    write("in/a.txt", "in/.git/b.txt", *others)
    write("in/settings.json", content=b'{\n "a": 1\n}')
    write("in/sitemap.xml", content=b"<urlset/>")
    write("in/corpus", content=b"1|t|Gout\n1|a|\n")
    os.mkfifo("in/pipe.txt")
    files, ignored = find_inputs([pattern])
    assert relative(files) == ["in/a.txt", "in/corpus"]
    also = ["in/.git", "in/settings.json", "in/sitemap.xml", "in/pipe.txt"]
    assert relative(ignored) == sorted(others + also)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("export.xml.gz", gzip.compress(b"<PubmedArticleSet/>", mtime=0)[:-9]),
        ("corpus.gz", b"\x1f\x8b"),
        ("export.xml", b""),
        ("export.xml", b"<html>Not found</html>"),
        ("pubmed26n0001.xml", b"<Error/>"),
        ("pubmed26n0001.xml.gz.part", b"\x1f\x8b"),
        ("search.nbib", b"PMID- 1"),
    ],
)
def test_damaged_and_unsupported_data_files_stay(name, content):
    write(name, content=content)
    assert relative(find_inputs(["."]).files) == [name]


def test_a_folder_may_mix_formats():
    write("a.json", content=b'[{"documents": [{"id": "1", "passages": []}]}]')
    write("b.xml", content=b"<collection></collection>")
    write("c.cgi", content=b"1.\nTY  - JOUR\nTI  - Gout\nER  - \n")
    write("d.xlsx", "~$d.xlsx")
    files, ignored = find_inputs(["."])
    assert relative(files) == ["a.json", "b.xml", "c.cgi", "d.xlsx"]
    assert relative(ignored) == ["~$d.xlsx"]


def test_a_file_given_by_name_is_never_ignored():
    write("README.txt", "a.txt")
    files, ignored = find_inputs([".", "README.txt"])
    assert (relative(files), ignored) == (["README.txt", "a.txt"], [])


@pytest.mark.parametrize("pattern", [".", "**/*.txt"])
def test_the_output_folder_is_not_input(pattern):
    write("a.txt", "out/b.txt", "outer/c.txt")
    assert relative(find_inputs([pattern], exclude="out").files) == ["a.txt", "outer/c.txt"]


def test_of_an_earlier_result_only_the_documents_are_read_and_only_on_request():
    write("a.txt", "old/documents/0.parquet", "old/mentions/0.parquet")
    write("old/manifest.json", content=b'{"format_version": 1}')
    assert relative(find_inputs(["."]).files) == ["a.txt"]
    for pattern in ("old", "old/documents", "*/documents/*.parquet"):
        assert relative(find_inputs([pattern]).files) == ["old/documents/0.parquet"]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("missing.xml", "no such file"),
        ("*.xml", "nothing matches"),
        ("notes", "no documents"),
        ("gopher://127.0.0.1/a.txt", "not supported"),
        ("http://127.0.0.1/baseline/", "one file"),
    ],
)
def test_an_input_without_documents_is_named(pattern, message):
    write("a.txt", "notes/README.md")
    with pytest.raises(InputError, match=f"{re.escape(pattern)}: .*{message}"):
        find_inputs(["a.txt", pattern])
