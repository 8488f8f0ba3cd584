from dataclasses import replace

import pytest
import torch
import transformers
from sentence_transformers import CrossEncoder

from ontobeam.models.profile import Checkpoint
from ontobeam.models.reranker import Question, Reranker


@pytest.fixture(scope="module")
def reranker(compact, cache):
    return Reranker(compact.reranker, cache)


@pytest.mark.parametrize(
    ("query", "right", "wrong"),
    [
        ("renal tumors", "kidney neoplasms", "kidney failure"),
        ("hypotensive", "hypotension", "hypertension"),
    ],
)
def test_a_synonym_beats_a_look_alike(reranker, query, right, wrong):
    of_right, of_wrong = reranker.relevance([(query, right), (query, wrong)])
    assert of_right > of_wrong


def test_the_words_around_a_mention_count(reranker):
    def asked(before, after):
        return Question(before, "CAT", after, "gene", "catalase")

    enzyme = asked("The activities of superoxide dismutase and ", " fell in the liver.")
    scan = asked("Every patient had a ", " scan of the head.")
    of_enzyme, of_scan = reranker.answers([enzyme, scan])
    assert of_enzyme.mention > of_scan.mention + 0.5


def test_int8_scores_are_near_the_exact_ones(reranker, compact, cache):
    pairs = [("acute renal failure in adults", "kidney injury"), ("gout", "asthma")]
    exact = Reranker(replace(compact.reranker, backend="torch"), cache)
    assert reranker.relevance(pairs) == pytest.approx(exact.relevance(pairs), abs=0.05)


def test_a_model_of_bare_names_scores_as_the_stock_cross_encoder(save_cased_bert, cache):
    folder, _ = save_cased_bert(
        transformers.BertForSequenceClassification, initializer_range=1.0, num_labels=1
    )
    pairs = [("the", "gene"), ("gene", "the gene")]
    expected = CrossEncoder(folder, device="cpu").predict(pairs, activation_fn=torch.nn.Sigmoid())
    reranker = Reranker(Checkpoint(folder, backend="torch"), cache)
    assert reranker.relevance(pairs) == pytest.approx(expected, abs=1e-4)


def test_a_two_label_model_gives_its_second_label(save_cased_bert, cache):
    folder, model = save_cased_bert(
        transformers.BertForSequenceClassification, initializer_range=1.0
    )
    logits = model(torch.tensor([[2, 6, 3, 9, 3]]), token_type_ids=torch.tensor([[0, 0, 0, 1, 1]]))
    expected = logits.logits.softmax(1)[0, 1].item()
    reranker = Reranker(Checkpoint(folder, backend="torch"), cache)
    assert reranker.relevance([("the", "gene")]) == pytest.approx([expected], abs=1e-5)
