"""Words the answer of `ontobeam evidence` for a terminal."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from ontobeam.pipeline.results.naming import Branch
from ontobeam.pipeline.results.predicates import UNDIRECTED
from ontobeam.pipeline.results.questions import Answer, Question
from ontobeam.pipeline.results.saving import each_row
from ontobeam.pipeline.terminal import counted, one_line

_FLAGS = {
    "negated": "denied",
    "family": "a relative's",
    "uncertain": "uncertain",
    "retracted": "retracted",
}
# Said only of the correlations: with the other predicates, the disease is always acted on.
_ROLES = {"subject": ", acting on it", "object": ", acted on by it"}

_Row = dict[str, Any]


def summary_lines(question: Question, answer: Answer) -> Iterator[str]:
    documents = counted(answer.documents, "document")
    if answer.concept:
        where = "the best candidate of unlinked mentions in" if question.unlinked else "in"
        sentences = "" if question.is_ranking else f"{counted(answer.total, 'sentence')} of "
        yield _plain(f"{_described(answer.concept)}: {where} {sentences}{documents}.")
    if not question.is_ranking:
        return
    among = f" ({' and '.join(each.label for each in answer.partners)})" if answer.partners else ""
    found = counted(answer.total, "concept") + among
    if question.relation and answer.concept:
        yield _plain(f"Related to it by {question.relation}: {found}.")
    elif question.relation:
        pairs = counted(answer.total, "pair") + among
        yield _plain(f"Related by {question.relation}: {pairs}, in {documents}.")
    elif answer.concept:
        unit = "document" if question.by_document else "sentence"
        yield _plain(f"In a {unit} with it: {found}.")
        yield f"Sharing a {unit} is no claim of cause or of treatment: read the sentences."
    else:
        yield _plain(f"{found}, in {documents}.")


def answer_lines(question: Question, answer: Answer) -> Iterator[str]:
    rows = each_row(answer.rows)
    if not question.is_ranking:
        yield ""
        for _, of_sentence in groupby(rows, itemgetter("doc_id", "sentence_start")):
            yield _quotation(list(of_sentence))
        return
    for rank, of_entry in groupby(rows, itemgetter("rank")):
        quoted = list(of_entry)
        heading = _statement(quoted[0]) if question.relation else _partner(quoted[0])
        yield ""
        yield _plain(f"{rank}. {heading}")
        yield from (f"   {_quotation([row])}" for row in quoted if row["doc_id"] is not None)


def _described(branch: Branch) -> str:
    count = len(branch.members)
    return branch.label + (f", which covers {count:,} linked concepts" if count > 1 else "")


def _concept(row: _Row, side: str = "concept") -> str:
    kind = row["entity_type" if side == "concept" else f"{side}_type"]
    return f"{row[f'{side}_name']} ({row[f'{side}_id']}, {kind})"


def _partner(row: _Row) -> str:
    if row["association"] is None:
        return f"{_concept(row)}: {counted(row['documents'], 'document')}"
    shared = f"{row['documents']:,} of its {counted(row['all_documents'], 'document')}"
    stated = f"; {row['predicate']} in {row['predicate_documents']:,}" if row["predicate"] else ""
    return f"{_concept(row)}: {shared}, association {row['association']:.3f}{stated}"


def _statement(row: _Row) -> str:
    predicate, opposite = row["predicate"], row["opposite_documents"]
    if "role" in row:
        about = _concept(row) + (_ROLES[row["role"]] if predicate.endswith("_correlate") else "")
    else:
        link = "and" if predicate in UNDIRECTED else "->"
        about = f"{_concept(row, 'subject')} {link} {_concept(row, 'object')}"
    against = "" if opposite is None else f", the opposite in {opposite:,}"
    return f"{about}: {predicate} in {counted(row['documents'], 'document')}{against}"


def _quotation(rows: list[_Row]) -> str:
    """`rows` has one sentence, once for each of its concepts."""
    remarks = [word for flag, word in _FLAGS.items() if any(row.get(flag) for row in rows)]
    remarks += [f'"{row["unlinked"]}" {row["score"]:.2f}' for row in rows if "unlinked" in row]
    about = ", ".join([str(rows[0]["year"] or "no year"), *remarks])
    return _plain(f"{rows[0]['doc_id']} ({about}): {rows[0]['sentence']}")


def _plain(line: str) -> str:
    return one_line(" ".join(line.split()))
