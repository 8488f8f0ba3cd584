"""A document in a notebook, as marked text."""

from collections.abc import Sequence
from html import escape
from typing import Any

from ontobeam.transforms.entity_types import describe
from ontobeam.transforms.writers.annotations import Annotation, annotations_of
from ontobeam.transforms.writers.marking import Piece, lay_out

# Styles are inline, since viewers drop style sheets, and translucent, to suit dark themes too.
_MARK = "color:inherit;padding:0;background:{0}26;border-bottom:2px {1} {0}"
_LABEL = "font-size:.72em;margin-left:.25em;padding:0 .4em;border:1px solid {0};border-radius:.4em"


def marked_html(row: dict[str, Any]) -> str:
    """`row` is the document's, with its mentions' rows as `mentions`."""
    spans = list(annotations_of(row))
    paragraphs = []
    for block in lay_out(row, spans):
        heading = f"<b>{escape(block.heading)}</b><br>" if block.heading else ""
        marked = "".join(_piece(piece, spans) for piece in block.pieces)
        weight = ";font-weight:600" if block.is_title else ""
        paragraphs.append(f'<p style="margin:.4em 0{weight}">{heading}{marked}</p>')
    # The classes stop MathJax from taking the text between two dollar signs for a formula.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="line-height:1.9;max-width:60em">'
        f"{''.join(paragraphs)}</div>"
    )


def _piece(piece: Piece, spans: Sequence[Annotation]) -> str:
    if not piece.within:
        return escape(piece.text)
    innermost = spans[piece.within[0]]
    line = "solid" if all(part["concept_id"] for part in innermost.parts) else "dotted"
    style = _MARK.format(describe(innermost.entity_type).colour, line)
    hint = "\n".join(_describe(part) for place in piece.within for part in spans[place].parts)
    labels = "".join(_label(spans[place]) for place in piece.ends)
    return f'<mark style="{style}" title="{escape(hint)}">{escape(piece.text)}</mark>{labels}'


def _label(span: Annotation) -> str:
    words = " ".join([span.entity_type, *(part["concept_id"] or "unlinked" for part in span.parts)])
    return (
        f'<small style="{_LABEL.format(describe(span.entity_type).colour)}">{escape(words)}</small>'
    )


def _describe(part: dict[str, Any]) -> str:
    link = f"{part['concept_name']} ({part['concept_id']})" if part["concept_id"] else "unlinked"
    score = "" if part["score"] is None else f", score {part['score']:.2f}"
    flags = "".join(f", {flag}" for flag in ("negated", "uncertain", "family") if part.get(flag))
    return f"{part['entity_type']}: {link}{score}{flags}"
