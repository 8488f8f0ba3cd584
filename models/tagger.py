"""The tagger, which finds the spans of each type in a text."""

import threading
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import chain, groupby, pairwise
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ontobeam.models.bio import INSIDE, OUTSIDE, Head, Span, decode_spans, find_head
from ontobeam.models.loading import loading, window_length
from ontobeam.models.networks import Encoded, load_network
from ontobeam.models.profile import Checkpoint
from ontobeam.models.windows import Pieces, Window, cut_windows, encode_windows, join_sentences
from ontobeam.models.words import Word, split_sentences

GAP = "-gap"  # Ends the name of the head that tags the gaps in a type's discontinuous mentions.


class Tagged(NamedTuple):
    spans: list[Span]
    # By type, the start and end of each run of words that lies inside a span but is no part of it.
    gaps: dict[str, list[tuple[int, int]]]


class Tagger:
    def __init__(self, checkpoint: Checkpoint, cache: Path, device: str = "cpu") -> None:
        self.network = network = load_network(checkpoint, "tagger", cache, device)
        self.checkpoint, labels = checkpoint, network.config.id2label
        with loading(checkpoint.model):
            self._heads = {kind: find_head(labels, label) for kind, label in checkpoint.types}
            if len({tuple(head.inside) for head in self._heads.values()}) < len(self._heads):
                raise ValueError(f"it can't tell {' from '.join(self._heads)}")
            self._heads |= {
                kind + GAP: find_head(labels, label + GAP)
                for kind, label in checkpoint.types
                if f"i-{label.lower()}{GAP}" in map(str.lower, labels.values())
            }
            own = dict(getattr(network.config, "min_confidence", None) or {})
            given = checkpoint.min_confidence
            self._min_confidence = {
                kind: float(own.get(label, 0) if given is None else given)
                for kind, label in checkpoint.types
            }
        self._max_length = window_length(network, network.tokenizer, checkpoint.max_length)
        self._tokenizing = threading.Lock()  # A fast tokenizer keeps each call's settings.
        self._pieces: Pieces = {}

    def tag(self, texts: Sequence[tuple[str, int]]) -> list[list[Span]]:
        """The spans in each text, which comes with the length of its title.

        A span below `min_confidence` is kept only if the text has the same name, with the same
        type, above it. That is the checkpoint's or, failing that, the label's in the config.
        """
        return [tagged.spans for tagged in self.tag_with_gaps(texts)]

    def tag_with_gaps(self, texts: Sequence[tuple[str, int]]) -> list[Tagged]:
        """The same spans, and their gaps for each type whose label has a `-gap` head beside it.

        "mutant" is a gap in the process "development of mutant embryos". A gap never takes in a
        span's first word or its last.
        """
        by_text = [list(split_sentences(*text)) for text in texts]
        owners = [owner for owner, own in enumerate(by_text) for _ in own]
        sentences = list(chain(*by_text))
        found: list[list[tuple[Span, list[tuple[int, int]]]]] = [[] for _ in texts]
        if sentences:
            by_head = self.log_probabilities([p for own in by_text for p in self._passages(own)])
            bounds = np.cumsum([0, *map(len, sentences)])
            for kind in self._min_confidence:
                rows, gap_rows = by_head[kind], by_head.get(kind + GAP)
                for place, span in _decode(sentences, bounds, rows, kind):
                    own = None if gap_rows is None else gap_rows[bounds[place] :]
                    gaps = [] if own is None else _gaps(span, sentences[place], own)
                    found[owners[place]].append((span, gaps))
        return [
            _confident(text, dict(own), self._min_confidence)
            for (text, _), own in zip(texts, found, strict=True)
        ]

    def log_probabilities(self, passages: list[list[Word]]) -> dict[str, np.ndarray]:
        """For each head, a row a word and a column a tag."""
        by_label = np.ascontiguousarray(self._word_logits(passages).T)
        return {name: _log_probabilities(by_label, head) for name, head in self._heads.items()}

    def tokenize(self, texts: Sequence[tuple[str, int]]) -> Encoded:
        """What the model is given for these texts."""
        passages = [each for text in texts for each in self._passages([*split_sentences(*text)])]
        return self._encode(list(chain(*self._cut(passages))))

    def _passages(self, sentences: list[list[Word]]) -> Iterator[list[Word]]:
        """A model with `passage_words` in its config reads several sentences at once."""
        most_words = getattr(self.network.config, "passage_words", 0)
        for run in join_sentences(list(map(len, sentences)), most_words):
            yield list(chain(*sentences[run]))

    def _cut(self, passages: list[list[Word]]) -> list[list[Window]]:
        with self._tokenizing:
            return cut_windows(passages, self.network.tokenizer, self._max_length, self._pieces)

    def _encode(self, windows: Sequence[Window]) -> Encoded:
        return encode_windows(windows, self.network.tokenizer, self.network.config)

    def _word_logits(self, passages: list[list[Word]]) -> np.ndarray:
        """A row a word. With `average_pieces`, all of a word's pieces vote, not just its first."""
        by_passage = self._cut(passages)
        windows = list(chain(*by_passage))
        outputs = self.network.run(self._encode(windows))
        pieces = np.concatenate([rows[1:-1] for rows in outputs])
        counts = np.fromiter(map(len, chain(*(window.pieces for window in windows))), np.int64)
        firsts = counts.cumsum() - counts
        if getattr(self.network.config, "average_pieces", False):
            logits = np.add.reduceat(pieces, firsts) / counts[:, None]
        else:
            logits = pieces[firsts]
        if len(windows) == len(passages):
            return logits
        return logits[np.concatenate([_kept_words(own) for own in by_passage])]


def _log_probabilities(by_label: np.ndarray, head: Head) -> np.ndarray:
    """A row a word, from logits with a column a word."""
    by_tag = np.stack([reduce(np.logaddexp, by_label[labels]) for labels in head])
    by_tag -= by_tag.max(0)
    return (by_tag - np.log(np.exp(by_tag).sum(0))).T


def _decode(
    sentences: list[list[Word]], bounds: np.ndarray, rows: np.ndarray, entity_type: str
) -> Iterator[tuple[int, Span]]:
    """Each span, after its sentence's place. A sentence's rows begin at its bound.

    Where the words' likeliest tags are valid as they stand, they are the best tagging, and the
    words outside the spans need no decoding.
    """
    tags = rows.argmax(1)
    before = np.roll(tags, 1)
    before[bounds[:-1]] = OUTSIDE
    invalid = np.logical_or.reduceat((tags == INSIDE) & (before == OUTSIDE), bounds[:-1])
    needed = (tags != OUTSIDE) | invalid.repeat(np.diff(bounds))
    kept = needed.nonzero()[0]
    places = bounds.searchsorted(kept, "right") - 1
    listed = zip(
        places.tolist(), (kept - bounds[places]).tolist(), rows[kept].tolist(), strict=True
    )
    for place, own in groupby(listed, itemgetter(0)):
        _, words, odds = zip(*own, strict=True)
        for span in decode_spans([sentences[place][word] for word in words], odds, entity_type):
            yield place, span


def _kept_words(windows: list[Window]) -> list[bool]:
    """Each word once. Windows hand over in the middle of their overlap, where both have context."""
    seams = [(b.first + a.first + len(a.pieces)) // 2 for a, b in pairwise(windows)]
    bounds = pairwise([0, *seams, windows[-1].first + len(windows[-1].pieces)])
    return [
        start <= word < end
        for window, (start, end) in zip(windows, bounds, strict=True)
        for word in range(window.first, window.first + len(window.pieces))
    ]


def _gaps(span: Span, words: list[Word], rows: np.ndarray) -> list[tuple[int, int]]:
    first = bisect_right(words, span.start, key=lambda word: word.start)
    last = bisect_left(words, span.end, key=lambda word: word.end)
    gaps: list[tuple[int, int]] = []
    for place in range(first, last):
        if rows[place, OUTSIDE] < np.log(0.5):
            goes_on = gaps and gaps[-1][1] == words[place - 1].end
            gaps.append((gaps.pop()[0] if goes_on else words[place].start, words[place].end))
    return gaps


def _confident(
    text: str, found: Mapping[Span, list[tuple[int, int]]], least: Mapping[str, float]
) -> Tagged:
    names = {span: (text[span.start : span.end].lower(), span.entity_type) for span in found}
    sure = {name for span, name in names.items() if span.score >= least[span.entity_type]}
    tagged = Tagged(sorted(span for span, name in names.items() if name in sure), {})
    for span in tagged.spans:
        if found[span]:
            tagged.gaps.setdefault(span.entity_type, []).extend(found[span])
    return tagged
