"""The totals as plain HTML, for a viewer that runs no scripts, such as a mail's preview."""

from collections.abc import Iterable, Sequence
from html import escape

from ontobeam.pipeline.report.rows import Row

_COMMONEST = 10


def summary_html(data: Row) -> str:
    totals = data["totals"]
    names = {(each["type"], each["id"]): each["name"] for each in data["concepts"]}
    mentions = sum(row["mentions"] for row in totals["types"])
    types = ([row["type"], row["mentions"], row["linked"]] for row in totals["types"])
    concepts = (
        [names.get((row["type"], row["id"])) or row["id"], row["mentions"], row["documents"]]
        for row in totals["concepts"][:_COMMONEST]
    )
    return "\n".join(
        [
            f"<h2>Documents: {totals['documents']:,}. Mentions: {mentions:,}.</h2>",
            _table(["Type", "Mentions", "Linked"], types),
            _table(["Commonest concepts", "Mentions", "Documents"], concepts),
        ]
    )


def _table(headings: Sequence[str], rows: Iterable[Sequence]) -> str:
    lines = [_line("th", *headings)]
    lines += [_line("td", name, *(f"{count:,}" for count in counts)) for name, *counts in rows]
    return f"<table>{''.join(lines)}</table>"


def _line(tag: str, name: str, *numbers: str) -> str:
    cells = "".join(f'<{tag} class="number">{each}</{tag}>' for each in numbers)
    return f"<tr><{tag}>{escape(name)}</{tag}>{cells}</tr>"
