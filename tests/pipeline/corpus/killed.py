"""Runs one command again and again, each time killed at the next of POINTS.

After each kill it prints the ids that a reader sees. The runs are forks, which import nothing anew.
"""

import os
import signal
import sys

from deltalake import DeltaTable

import ontobeam.pipeline.corpus.launching  # noqa: F401
from ontobeam.pipeline.cli import main
from ontobeam.pipeline.results.views import find_corpus, open_result
from ontobeam.transforms.corpus import commit, files
from ontobeam.transforms.storage.store import Store

POINTS = [
    (Store, "copy_in", "after"),  # The first of the models' files.
    (DeltaTable, "create_write_transaction", "before"),  # The table is there, with no commit.
    (DeltaTable, "create_write_transaction", "after"),
    (files.DataWriter, "close", "before"),
    (commit, "append_version", "before"),  # The manifest is written.
    (commit, "vacuum", "before"),
]


def in_a_fork(work, *arguments):
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    work(*arguments)
    return os._exit(0)


def run_until(owner, name, when):
    original = getattr(owner, name)

    def die(*args, **kwargs):
        if when == "after":
            original(*args, **kwargs)
        os.kill(os.getpid(), signal.SIGKILL)

    setattr(owner, name, die)
    main(["refresh", "--output", *sys.argv[1:]])


def show(corpus):
    if not find_corpus(corpus):
        return print("none", flush=True)
    with open_result(corpus) as result:
        ids = result.sql.sql("SELECT doc_id FROM documents ORDER BY 1").fetchall()
    return print("".join(doc_id for (doc_id,) in ids), flush=True)


if __name__ == "__main__":
    for point in POINTS:
        assert in_a_fork(run_until, *point) == -signal.SIGKILL, point
        in_a_fork(show, sys.argv[1])
