import json

import pytest

from ontobeam.pipeline.cli import main


@pytest.fixture
def ontobeam(capsys):
    """Runs the command in this process; gives its status, its output and its messages."""

    def run(*argv):
        try:
            status = main([str(each) for each in argv])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def vocab_flags(vocab):
    return [f"--vocab={each}" for each in vocab]


@pytest.fixture
def write_corpus(tmp_path):
    def write(*texts, name="corpus.jsonl"):
        rows = (json.dumps({"id": str(n), "text": text}) for n, text in enumerate(texts, 1))
        (tmp_path / name).write_text("\n".join(rows) + "\n")
        return tmp_path / name

    return write


@pytest.fixture
def write_pubtator(tmp_path):
    """Each document is a text and, for each annotation, its phrase, label and ids."""

    def write(*documents, name="gold.pubtator"):
        lines = []
        for number, (text, *annotations) in enumerate(documents, 1):
            lines += [f"{number}|t|{text}", f"{number}|a|"]
            for phrase, label, ids in annotations:
                start = text.rindex(phrase)
                lines.append(f"{number}\t{start}\t{start + len(phrase)}\t{phrase}\t{label}\t{ids}")
            lines.append("")
        (tmp_path / name).write_text("\n".join(lines))
        return tmp_path / name

    return write
