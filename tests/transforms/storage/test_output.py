from pathlib import Path

import pytest

from ontobeam.transforms.errors import OutputError
from ontobeam.transforms.storage.output import Output


def staged(folder, overwrite=False):
    output = Output(str(folder), overwrite)
    path = Path(output.table_prefix("mentions") + "-00000-of-00001.parquet")
    path.parent.mkdir(parents=True)
    path.write_text(output.run_id)
    return output


def contents(folder):
    return [path.read_text() for path in (folder / "mentions").iterdir()]


def test_a_commit_replaces_the_earlier_result_and_may_be_repeated(tmp_path):
    staged(tmp_path).commit({})
    second = staged(tmp_path, overwrite=True)
    second.commit({})
    second.commit({})
    assert contents(tmp_path) == [second.run_id]
    assert [(tmp_path / f).exists() for f in second.read_manifest()["files"]["mentions"]] == [True]


def test_a_commit_that_was_cut_short_can_be_finished(tmp_path):
    output = staged(tmp_path)
    output.commit({})
    (tmp_path / "manifest.json").unlink()
    output.commit({})
    assert len(output.read_manifest()["files"]["mentions"]) == 1


def test_a_commit_that_fails_leaves_the_earlier_result(tmp_path):
    first, second = staged(tmp_path), staged(tmp_path, overwrite=True)
    first.commit({})
    (tmp_path / "errors").rmdir()
    (tmp_path / "errors").write_text("a file in the way")
    errors = Path(second.table_prefix("errors") + "-00000-of-00001.parquet")
    errors.parent.mkdir()
    errors.touch()
    with pytest.raises(OutputError, match="can't move the tables"):
        second.commit({})
    assert contents(tmp_path) == [first.run_id] == [first.read_manifest()["run_id"]]


def test_a_result_that_came_meanwhile_is_not_replaced_unasked(tmp_path):
    slow, quick = staged(tmp_path), staged(tmp_path)
    quick.commit({})
    with pytest.raises(OutputError, match="--overwrite"):
        slow.commit({})
    assert contents(tmp_path) == [quick.run_id]


@pytest.mark.parametrize("name", ["manifest.json", "documents/mine.parquet"])
def test_a_users_own_files_are_never_replaced(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("{}")
    with pytest.raises(OutputError, match=f"{name} is not ontobeam's"):
        Output(str(tmp_path), overwrite=True).check()


def test_of_a_table_that_was_written_thrice_one_whole_set_of_shards_counts(tmp_path):
    output = staged(tmp_path)
    for shard in ("00000-of-00002", "00001-of-00002", "00000-of-00003"):
        Path(f"{output.table_prefix('mentions')}-{shard}.parquet").write_text(shard)
    output.commit({})
    assert sorted(contents(tmp_path)) == ["00000-of-00002", "00001-of-00002"]
