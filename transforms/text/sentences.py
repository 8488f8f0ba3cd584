"""The sentences that readers are shown, and within which a denial reaches.

The tagger cuts its input with `models.words.split_sentences`, which has to stay as it was in
training. This one also knows abbreviations, quotation marks and the lines of a clinical note.
"""

import re
from collections.abc import Iterable
from itertools import pairwise

_MAY_END = re.compile(r"[.?!。][\"'”’)\]]{0,3}(?:\s+|(?<=[a-z]{3}\.)(?=[A-Z][a-z]{2}))|[\r\n]\s*")
_LAST_WORD = re.compile(r"[\w.]*\Z")
_NEXT_WORD = re.compile(r"[(\[\"'“‘]?(\w*)")
# No sentence ends in these.
_GOES_ON = re.compile(
    r"(?i:e\.g|i\.e|cf|vs|viz|approx|incl|figs?|refs?|eq|subsp|ssp|var|pv|bv|cv|syn)"
    r"|Drs?|Mrs?|Ms|Prof|St|Mt|ca"
)
# These end one only before a word that mostly opens one.
_MAY_GO_ON = re.compile(r"(?:\w{1,2}\.)+\w|al|spp?|nov|gen|etc|Inc|Ltd|Co|Corp|resp|conc|wt|mol")
_OPENER = re.compile(
    r"A|An|The|This|These|Those|There|It|Its|He|His|She|Her|They|We|Our|In|On|At|For|After|Here"
    r"|No|All|Both|However|Thus|Although|When|Patients?|Denies|[A-Z]{6,}"
)
_NEW_LINE = re.compile(r"[-*•·]|\d{1,2}[.)] |[A-Za-z][\w /]{0,30}:|(?:No|Denies|The|He|She)\b")
_LINE_GOES_ON = re.compile(r"(?:[,:(-]|\b(?:of|for|and|or|with|no|the|a|to|in|denies))[ \t]*\Z")
_SHORT_LINE = 50  # A longer one may have been wrapped.
_ITEM_LINE = 30  # A shorter one is an item of a list, even if the next has no capital.


def sentence_spans(
    text: str, title_length: int = 0, breaks: Iterable[int] = ()
) -> list[tuple[int, int]]:
    """In order, without the white space around them. The title ends one, as do `breaks`."""
    cuts = {0, title_length, len(text), *breaks}
    cuts.update(gap.end() for gap in _MAY_END.finditer(text) if _ends_sentence(text, gap))
    spans = []
    for start, end in pairwise(sorted(cuts)):
        if stripped := text[start:end].lstrip():
            spans.append((end - len(stripped), end - len(stripped) + len(stripped.rstrip())))
    return spans


def _ends_sentence(text: str, gap: re.Match[str]) -> bool:
    start, end = gap.span()
    if gap[0].count("\n") > 1:
        return True
    if gap[0][0] in "\r\n":
        line = text[max(start - _SHORT_LINE, 0) : start]
        short = ("\n" in line or start < _SHORT_LINE) and not _LINE_GOES_ON.search(line)
        listed = len(line.rpartition("\n")[2]) < _ITEM_LINE
        opens = text[end : end + 1].isupper() or (listed and text[end : end + 1].isalpha())
        return bool(_NEW_LINE.match(text, end)) or (short and opens)
    before = text[max(start - 12, 0) : start]
    last = _first(_LAST_WORD.search(before))
    following = _NEXT_WORD.match(text, end)
    word = following[1] if following else ""
    if gap[0][0] != "." or gap[0][1:2].strip():
        return not word.islower() and (gap[0][0] == "." or gap[0][1:2] not in (")", "]"))
    if last.lower() in ("no", "nos"):  # "Fever: no. Cough: yes", but "no. 5" and "No. of cases".
        is_answer = before[: -len(last)].rstrip().endswith((":", "?"))
        return word.isalpha() and (word != "of" if is_answer else word.istitle() and len(word) > 1)
    if _GOES_ON.fullmatch(last):
        return False
    if _MAY_GO_ON.fullmatch(last) and not last[-1].isdigit():
        return bool(_OPENER.fullmatch(word))
    if last.isdigit() and len(last) < 3 and before[: -len(last)].rstrip(" ")[-1:] in "\n.:":
        return False  # The number of an item in a list.
    if len(last) == 1 and last.isalpha():  # "E. coli", "J. R. Smith", but "vitamin D. Patients".
        initial = text[end + 1 : end + 2] == "." or before[-3:-1] == ". " or word[:5] == "Typhi"
        return word[:1].isupper() and not initial and (last.isupper() or word.isalpha())
    # Notes are often typed without capitals.
    return not (word.isalpha() and word.islower()) or (len(last) > 3 and last.islower())


def _first(match: re.Match[str] | None) -> str:
    return match[0] if match else ""
