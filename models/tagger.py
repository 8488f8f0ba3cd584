"""The tagger, which finds the spans of each type in a text."""

import threading
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import torch
import transformers

from ontobeam.models.batching import batch_tokens, token_batches
from ontobeam.models.bio import Span, decode_spans, find_head
from ontobeam.models.checkpoints import fetch_checkpoint
from ontobeam.models.loading import load_tokenizer, load_trained, loading, window_length
from ontobeam.models.profile import Checkpoint
from ontobeam.models.windows import Window, cut_windows, word_logits
from ontobeam.models.words import split_sentences


class Tagger:
    def __init__(self, checkpoint: Checkpoint, cache: Path, device: str = "cpu") -> None:
        folder = str(fetch_checkpoint(checkpoint, cache))
        with loading(checkpoint.model):
            self._model = load_trained(transformers.AutoModelForTokenClassification, folder, device)
            self._tokenizer = load_tokenizer(folder, checkpoint.lower_case)
            self._heads = {
                entity_type: find_head(self._model.config.id2label, label)
                for entity_type, label in checkpoint.types
            }
            if len({tuple(head.inside) for head in self._heads.values()}) < len(self._heads):
                raise ValueError(f"it can't tell {' from '.join(self._heads)}")
        self._max_length = window_length(self._model, self._tokenizer, checkpoint.max_length)
        self._min_confidence = checkpoint.min_confidence or 0.0
        self._max_tokens = batch_tokens(device)
        self._tokenizing = threading.Lock()  # A fast tokenizer keeps each call's settings.

    def tag(self, texts: Sequence[tuple[str, int]]) -> list[list[Span]]:
        """The spans in each text, which comes with the length of its title.

        A span below the checkpoint's `min_confidence` is kept only if the text has the same name,
        with the same type, above it.
        """
        owners, sentences = [], []
        for owner, (text, title_length) in enumerate(texts):
            for sentence in split_sentences(text, title_length):
                owners.append(owner)
                sentences.append(sentence)
        with self._tokenizing:
            windows = cut_windows(sentences, self._tokenizer, self._max_length)
        results = iter(self._run([window for each in windows for window in each]))
        spans: list[list[Span]] = [[] for _ in texts]
        for owner, words, own in zip(owners, sentences, windows, strict=True):
            rows = _stitch(own, [next(results) for _ in own])
            for column, entity_type in enumerate(self._heads):
                spans[owner] += decode_spans(words, rows[:, column].tolist(), entity_type)
        return [
            sorted(_confident(text, own, self._min_confidence))
            for (text, _), own in zip(texts, spans, strict=True)
        ]

    @torch.inference_mode()
    def _run(self, windows: list[Window]) -> list[torch.Tensor]:
        """Each window's log probabilities, by word, type and tag."""
        results: dict[int, torch.Tensor] = {}
        for batch in token_batches([window.length for window in windows], self._max_tokens):
            logits = word_logits(self._model, self._tokenizer, [windows[i] for i in batch]).cpu()
            by_type = [
                torch.stack([logits[:, labels].logsumexp(1) for labels in head], 1)
                for head in self._heads.values()
            ]
            rows = torch.stack(by_type, 1).log_softmax(2)
            sizes = [len(windows[place].pieces) for place in batch]
            results.update(zip(batch, rows.split(sizes), strict=True))
        return [results[place] for place in range(len(windows))]


def _confident(text: str, spans: list[Span], least: float) -> list[Span]:
    names = [(text[span.start : span.end].lower(), span.entity_type) for span in spans]
    sure = {name for name, span in zip(names, spans, strict=True) if span.score >= least}
    return [span for name, span in zip(names, spans, strict=True) if name in sure]


def _stitch(windows: list[Window], results: list[torch.Tensor]) -> torch.Tensor:
    """A row a word. Windows hand over in the middle of their overlap, where both have context."""
    seams = [(b.first + a.first + len(a.pieces)) // 2 for a, b in pairwise(windows)]
    bounds = pairwise([0, *seams, windows[-1].first + len(windows[-1].pieces)])
    return torch.cat(
        [
            rows[start - window.first : end - window.first]
            for window, rows, (start, end) in zip(windows, results, bounds, strict=True)
        ]
    )
