"""Words the answer of `ontobeam evidence` for a terminal."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from ontobeam.pipeline.results.evidence import Answer, Question
from ontobeam.pipeline.results.naming import Branch
from ontobeam.pipeline.results.saving import batches
from ontobeam.pipeline.terminal import one_line

_BATCH_ROWS = 1024

_Row = dict[str, Any]


def summary_lines(question: Question, answer: Answer) -> Iterator[str]:
    documents = _counted(answer.documents, "document")
    if answer.concept:
        sentences = "" if answer.partners else f"{_counted(answer.total, 'sentence')} of "
        yield _plain(f"{_described(answer.concept)}: in {sentences}{documents}.")
    if not answer.partners:
        return
    found = f"{_counted(answer.total, 'concept')} ({answer.partners.label})"
    if not answer.concept:
        yield _plain(f"{found}, in {documents}.")
        return
    unit = "document" if question.by_document else "sentence"
    yield _plain(f"In a {unit} with it: {found}.")
    yield f"Sharing a {unit} is no claim of cause or of treatment: read the sentences."


def answer_lines(answer: Answer) -> Iterator[str]:
    rows = (row for batch in batches(answer.rows, _BATCH_ROWS) for row in batch.to_pylist())
    if not answer.partners:
        yield ""
        for _, of_sentence in groupby(rows, itemgetter("doc_id", "sentence_start")):
            yield _quotation(list(of_sentence))
        return
    for _, of_concept in groupby(rows, itemgetter("rank")):
        quoted = list(of_concept)
        yield ""
        yield _plain(_heading(quoted[0]))
        yield from (f"   {_quotation([row])}" for row in quoted if row["doc_id"] is not None)


def _described(branch: Branch) -> str:
    count = len(branch.members)
    return branch.label + (f", which covers {count:,} linked concepts" if count > 1 else "")


def _heading(row: _Row) -> str:
    concept = f"{row['rank']}. {row['concept_name']} ({row['concept_id']}, {row['entity_type']})"
    if row["association"] is None:
        return f"{concept}: {_counted(row['documents'], 'document')}"
    shared = f"{row['documents']:,} of its {_counted(row['all_documents'], 'document')}"
    return f"{concept}: {shared}, association {row['association']:.3f}"


def _quotation(rows: list[_Row]) -> str:
    """`rows` has one sentence, once for each of its concepts."""
    flags = {"negated": "denied", "uncertain": "uncertain", "retracted": "retracted"}
    remarks = [word for flag, word in flags.items() if any(row[flag] for row in rows)]
    about = ", ".join([str(rows[0]["year"] or "no year"), *remarks])
    return _plain(f"{rows[0]['doc_id']} ({about}): {rows[0]['sentence']}")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _plain(line: str) -> str:
    return one_line(" ".join(line.split()))
