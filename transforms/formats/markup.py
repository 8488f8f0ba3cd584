"""Reads the tags and character references that databases leave in titles and abstracts."""

import html
import re
from html.entities import html5

# Only with its semicolon, so that "R&D" and "&para=1" stay. An export may escape it twice.
_REFERENCE = re.compile(r"&(?:amp;)*(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")
_TAG = re.compile(
    r"<(?P<closing>/?)(?:[A-Za-z]++:)?(?P<name>[A-Za-z][\w-]*+)"
    r"""(?:\s++[\w:.-]++\s*+=\s*+(?:"[^"<>]*+"|'[^'<>]*+'|[^\s<>"']++))*+"""
    r"\s*+(?P<empty>/?)>"
)
_R_ESCAPE = re.compile(r"<U\+([0-9A-F]{4,8})>")  # How R on Windows writes a character such as β.
_CDATA = re.compile(r"<!\[CDATA\[|\]\]>")
_UNCLOSED = {"p", "br", "hr", "li", "img"}  # HTML needs no closing tag for these.
# These part words. All others lie within one, as in B<sub>12</sub>.
_BLOCKS = {
    *_UNCLOSED,
    *("h1", "h2", "h3", "h4", "h5", "h6", "div", "ul", "ol", "blockquote", "tr", "td", "th"),
    *("title", "sec", "section", "label", "para", "break", "list-item", "abstracttext"),
}


def without_markup(text: str) -> str:
    """What only looks like a tag stays, such as "p < 0.05", "<LOD>" or the allele "Apoe<tm1>"."""
    if "&" in text:
        text = _REFERENCE.sub(_character, text)
    if "<" not in text:
        return text
    text = _R_ESCAPE.sub(lambda code: html.unescape(f"&#x{code[1]};"), text)
    if "<![CDATA[" in text:
        text = _CDATA.sub("", text)
    real = _UNCLOSED | {tag["name"].lower() for tag in _TAG.finditer(text) if tag["closing"]}
    blocks: list[list[str]] = [[]]
    position = 0
    for tag in _TAG.finditer(text):
        if (name := tag["name"].lower()) in real or tag["empty"]:
            blocks[-1].append(text[position : tag.start()])
            position = tag.end()
            if name in _BLOCKS:
                blocks.append([])
    if not position:
        return text
    blocks[-1].append(text[position:])
    return " ".join(filter(None, ("".join(pieces).strip() for pieces in blocks)))


def _character(reference: re.Match[str]) -> str:
    name = f"{reference[1]};"
    return html.unescape(f"&{name}") if name[0] == "#" else html5.get(name, f"&{name}")
