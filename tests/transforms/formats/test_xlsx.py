import datetime
import gzip
import io
import zipfile

import openpyxl
import pytest

from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats import xlsx

HEADER = ["id", "title", "abstract"]
ROWS = [HEADER, [1, "Gout", "Red, hot."], [2, "Sjögren"]]
EXPECTED = [("1", "Gout Red, hot."), ("2", "Sjögren")]


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def rewritten(content, old, new):
    """As another program would have written the sheet."""
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as before, zipfile.ZipFile(stream, "w") as after:
        assert any(old in before.read(name) for name in before.namelist())
        for name in before.namelist():
            after.writestr(name, before.read(name).replace(old, new))
    return stream.getvalue()


@pytest.mark.parametrize(
    "rows",
    [
        ROWS,
        [["My search"], [], [" ID ", "Title", "ABSTRACT"], [], ROWS[1], [None, " "], ROWS[2]],
        [[None, *row] for row in ROWS],
        [HEADER, ["1.0", "Gout", "Red, hot."], ["2.0", "Sjögren", "#N/A"]],
        [["notes", *HEADER], ["#REF!", *ROWS[1]], ["=1+1", *ROWS[2]]],
    ],
    ids=["plain", "title", "margin", "floats", "unread-errors"],
)
def test_saved_variants_give_the_same_documents(read, rows):
    assert [(d.doc_id, d.text) for d in read("a.xlsx", workbook(a=rows))] == EXPECTED


def test_a_compressed_workbook_with_a_wrong_stated_size_is_read_whole(read):
    content = gzip.compress(rewritten(workbook(a=ROWS), b'"A1:C3"', b'"A1:A1"'))
    assert [(d.doc_id, d.text) for d in read("a.xlsx.gz", content)] == EXPECTED


def test_typed_cells(read):
    row = [12, 1984, "A_x000D_\nB", 2020, datetime.datetime(2020, 3, 5)]
    content = workbook(a=[["pmid", "title", "abstract", "year", "pub_date"], row])
    (found,) = read("a.xlsx", rewritten(content, b"<v>12</v>", b"<v>1.0073329E7</v>"))
    assert (found.doc_id, found.text) == ("10073329", "1984 A\r\nB")
    assert (found.year, found.pub_date) == (2020, "2020-03-05")
    assert found.place == "sheet 'a', row 2"


@pytest.mark.parametrize(("result", "text"), [(b"Red", "Gout Red"), (b"", "Gout")])
def test_a_formula_gives_its_saved_result(read, result, text):
    content = workbook(a=[HEADER, [1, "Gout", "=Z1"]])
    content = rewritten(content, b"><f>Z1</f>", b' t="str"><f>Z1</f><v>%b</v>' % result)
    assert read("a.xlsx", content)[0].text == text


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ([9, "A", "#NAME?"], "abstract is the error #NAME?"),
        (["#REF!", "A", "B"], "id is the error #REF!"),
        ([9, "A", "=Z1"], "abstract is a formula with no saved result"),
        ([9, "A", "B", "C"], "4 cells"),
        (HEADER, "repeats the header"),
    ],
)
def test_a_bad_row_is_skipped(read, row, reason):
    skipped, found = read("a.xlsx", workbook(a=[HEADER, row, ROWS[1]]))
    assert reason in skipped.reason
    assert (skipped.place, found.doc_id) == ("sheet 'a', row 2", "1")


def test_each_sheet_is_read_or_reported(read):
    content = workbook(notes=[["To do"]], a=ROWS[:2], hidden=ROWS, b=[HEADER, ROWS[2]])
    *documents, notes, hidden = read("a.xlsx", content)
    assert [(d.doc_id, d.text) for d in documents] == EXPECTED
    assert (notes.place, hidden.reason) == ("sheet 'notes'", "the sheet is hidden")
    assert notes.reason.startswith("needs the columns")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (workbook(), "the workbook is empty"),
        (workbook(a=[["key", "body"]]), "sheet 'a': needs the columns .* 'key', 'body'"),
        (workbook(a=[["PMID", "Title"]]), "sheet 'a': the table has titles but no abstract"),
        (workbook(a=ROWS)[:-30], "not an xlsx workbook"),
    ],
    ids=["empty", "columns", "titles", "truncated"],
)
def test_an_unusable_file_is_an_error(read, content, message):
    with pytest.raises(InputError, match=f"a.xlsx: {message}"):
        read("a.xlsx", content)


def test_an_oversize_workbook_is_refused_before_it_is_loaded(read, monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_WORKBOOK_BYTES", 100_000)
    with pytest.raises(InputError, match="too large; save it as CSV"):
        read("a.xlsx", workbook(a=[HEADER, *([n, "A", str(n) * 30_000] for n in range(4))]))
