import csv
import io

import pyarrow as pa
import pytest

from ontobeam.transforms.writers.delimited import write_csv


def written(**columns):
    stream = io.BytesIO()
    changes = write_csv(pa.table(columns).to_reader(), stream)
    rows = csv.reader(io.StringIO(stream.getvalue().decode(), newline=""))
    return list(rows), sum(changes.values())


@pytest.mark.parametrize("cell", ["=1+1", "+1", "-itis", "@a", "\ta", "\ra", " \xa0=1", "＝1"])
def test_a_formula_becomes_text(cell):
    assert written(**{cell: [cell]}) == ([["'" + cell], ["'" + cell]], 2)


@pytest.mark.parametrize("cell", ["IL-1β", "a=b", 'a,"b"\n=c', "5'-UTR", " a", ""])
def test_other_text_is_kept(cell):
    assert written(text=[cell]) == ([["text"], [cell]], 0)


def test_numbers_keep_their_sign_and_nulls_are_empty():
    assert written(n=[-1, None], s=[None, "a"]) == ([["n", "s"], ["-1", ""], ["", "a"]], 0)
