import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ontobeam.transforms.documents import Document, Skipped
from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats.json_lines import read_json_lines
from ontobeam.transforms.formats.limits import MAX_DOCUMENT_CHARS, MAX_RECORD_SIZE
from ontobeam.transforms.formats.settings import DEFAULTS
from ontobeam.transforms.writers.json_lines import write_json_lines

GOOD = '{"id": 1, "text": "Gout"}\n'


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("{oops", "not valid JSON"),
        ("5", "not a JSON object"),
        ('{"text": "A"}', "no id"),
        ('{"id": 2, "text": "\\ud800"}', "surrogate"),
        ('{"a": ' * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_line_is_skipped(read, line, reason):
    skipped, document = read("a.jsonl", f"{line}\n\n{GOOD}")
    assert reason in skipped.reason
    assert (skipped.place, document.place) == ("line 1", "line 3")


def test_reading_goes_on_after_an_oversize_line(read):
    skipped, document = read("a.jsonl", f'{{"id": 2, "text": "{"x" * MAX_RECORD_SIZE}"}}\n{GOOD}')
    assert "too large" in skipped.reason
    assert document.place == "line 2"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GOOD + GOOD[:-5], "line 2: .* truncated"),
        ('{"key": 1, "body": "A"}\n', "line 1: needs the columns .* 'key', 'body'"),
        ("prose\n", "line 1: not valid JSON"),
        (GOOD.encode() * 999 + b'{"id": 2, "text": "caf\xe9"}\n', "line 1000: not UTF-8"),
    ],
    ids=["truncated", "columns", "prose", "latin-1"],
)
def test_an_unusable_file_is_an_error(read, content, message):
    with pytest.raises(InputError, match=message):
        read("a.jsonl", content)


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=2),
    max_leaves=3,
)
keys = st.sampled_from(["id", "pmid", "text", "title", "year", "language", "title_length", "doi"])


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.lists(st.dictionaries(keys, values), max_size=4))
def test_every_line_is_accounted_for(rows):
    content = GOOD + "".join(json.dumps(row) + "\n" for row in rows)
    records = list(read_json_lines(io.BytesIO(content.encode()), "a", DEFAULTS))
    assert all(isinstance(record, Document | Skipped) for record in records)
    assert {record.place for record in records} == {f"line {n + 1}" for n in range(len(rows) + 1)}


def test_the_export_of_the_longest_document_is_read_back():
    document = {"doc_id": "1", "text": "\u2028".ljust(MAX_DOCUMENT_CHARS, "😀"), "title_length": 0}
    mentions = [{"text": "x" * 1000}] * (MAX_RECORD_SIZE // 1000)
    stream = io.BytesIO()
    write_json_lines([document | {"mentions": mentions}], stream)
    assert "\u2028".encode() not in stream.getvalue()
    stream = io.BytesIO(stream.getvalue() + GOOD.encode())
    assert [d.text for d in read_json_lines(stream, "a", DEFAULTS)] == [document["text"], "Gout"]
