"""Weak labels from vocabularies: their names, put in the place of a corpus's mentions."""

import random
from collections.abc import Collection, Iterable, Mapping, Sequence

from ontobeam.models.bio import BEGIN, INSIDE, OUTSIDE
from ontobeam.models.words import Word, split_words

Tags = list[tuple[int, ...]]  # A row for each word, and a column for each head.

_MAX_WORDS = 5
_KEEPS_CAPITALS = 0.15
_NO_NOUNS = ("al", "ate", "ates", "ed", "ess", "ic", "ing", "ive", "ory", "ous", "ses")


def usable_names(names: Iterable[str]) -> list[str]:
    """Those that a sentence could hold: not "Cancer, Breast", and not an acronym of anything."""
    return sorted(
        {
            name
            for name in names
            if len(name) > 4 and name.count(" ") < _MAX_WORDS and set(name).isdisjoint(",;:([")
        }
    )


def as_in_text(name: str) -> str:
    """Vocabularies write "Renal Failure"; texts don't."""
    return " ".join(word.lower() if word.istitle() else word for word in name.split())


def substitute(
    words: list[Word],
    tags: Tags,
    names: Mapping[int, Sequence[str]],
    rng: random.Random,
    written: Collection[int] = (),
) -> tuple[list[Word], Tags]:
    """The sentence with one mention replaced. `names` holds the names for each head's column.

    Those of the `written` columns are from texts, and keep their letter case.
    """
    mentions = [
        (first, end, column)
        for column in names
        for first, row in enumerate(tags)
        if row[column] == BEGIN
        for end in [_end(tags, first, column)]
        if _stands_alone(words, tags, first, end, column)
    ]
    if not mentions:
        return words, tags
    first, end, column = rng.choice(mentions)
    name = rng.choice(names[column])
    if column not in written and rng.random() > _KEEPS_CAPITALS:
        name = as_in_text(name)
    # Offsets only say whether a space comes before a word, so these may lie anywhere apart.
    shift = words[-1].end + 1
    new = [Word(w.start + shift, w.end + shift, w.text) for w in split_words(name)]
    last = words[end - 1]
    new[-1] = new[-1]._replace(end=last.end)
    inside = (*tags[first][:column], INSIDE, *tags[first][column + 1 :])
    return (
        words[:first] + new + words[end:],
        tags[: first + 1] + [inside] * (len(new) - 1) + tags[end:],
    )


def _end(tags: Tags, first: int, column: int) -> int:
    after = (place for place in range(first + 1, len(tags)) if tags[place][column] != INSIDE)
    return next(after, len(tags))


def _stands_alone(words: list[Word], tags: Tags, first: int, end: int, column: int) -> bool:
    """No other head has a part in it, and it is no verb, half of a compound or definition."""
    others = (tag for row in tags[first:end] for head, tag in enumerate(row) if head != column)
    last = words[end - 1].text
    return (
        all(tag <= OUTSIDE for tag in others)
        and not (first and words[first - 1].end == words[first].start)
        and not (end - first == 1 and last.endswith(_NO_NOUNS))
        and not (last.isupper() and first and words[first - 1].text == "(")
    )
