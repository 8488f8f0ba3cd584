import dataclasses
import gzip
import io

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ontobeam.transforms.errors import InputError
from ontobeam.transforms.formats import read_records


def parquet(rows):
    stream = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), stream, row_group_size=70)
    return stream.getvalue()


def test_a_documents_table_is_read_back(read):
    row = {
        "doc_id": "7",
        "text": "Gout It hurts.",
        "title_length": 4,
        "year": 2020,
        "pub_date": "2020-03",
        "journal": "Joints",
        "doi": None,
        "language": "eng|fre",
        "publication_types": ("Review", "Letter"),
    }
    (document,) = read("a.parquet", parquet([{**row, "version": 2, "source": "old.xml"}]))
    assert row.items() <= dataclasses.asdict(document).items()
    assert document.version is None
    assert document.source.endswith("a.parquet")


def test_rows_come_in_order_also_from_a_compressed_file(read):
    rows = [{"PMID": float(n), "text": "A"} for n in range(200)] + [{"PMID": None, "text": "A"}]
    *documents, skipped = read("a.parquet.gz", gzip.compress(parquet(rows)))
    assert [document.doc_id for document in documents] == [str(n) for n in range(200)]
    assert (skipped.place, skipped.reason) == ("row 201", "the record has no id")


def test_an_export_without_ids_is_read_by_its_own_column_names(read):
    (document,) = read("a.parquet", parquet([{"Article Title": "A", "Abstract Note": "B"}]))
    assert (document.doc_id.partition("-")[0], document.text) == ("a.parquet#1", "A B")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (parquet([{"key": 1, "body": "A"}]), "needs the columns"),
        (parquet([{"id": 1, "text": 2}]), "string type"),
        (parquet([{"id": 1, "text": "A"}])[:-9], r"a\.parquet: can't be read"),
    ],
    ids=["columns", "type", "truncated"],
)
def test_an_unusable_file_is_an_error(read, content, message):
    with pytest.raises(InputError, match=message):
        read("a.parquet", content)


def test_a_huge_text_that_rows_share_is_not_held_once_for_each(tmp_path):
    texts = pa.DictionaryArray.from_arrays([0] * 11 + [1], ["x" * 20_000_000, "Gout"])
    path = tmp_path / "a.parquet"
    table = pa.table({"id": range(12), "text": texts})
    pq.write_table(table, path, compression="zstd", store_schema=False)
    del texts, table
    before, held, records = pa.total_allocated_bytes(), [], []
    for record in read_records(str(path)):
        records.append(record)
        held.append(pa.total_allocated_bytes() - before)
    assert all("over the limit" in skipped.reason for skipped in records[:11])
    assert records[11].text == "Gout"
    assert max(held) < 150_000_000
